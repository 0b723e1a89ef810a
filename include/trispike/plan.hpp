// Repeated, asynchronous solves of one shape.
#pragma once

#include <trispike/detail/core/move_only.hpp>
#include <trispike/detail/plan/plan_state.hpp>
#include <trispike/detail/views/type_checks.hpp>
#include <trispike/matrix.hpp>

namespace trispike {

/// Owns the workspace and the statuses for one shape of x, and runs one solve at a time.
template <class ExecSpace, class Scalar>
class Plan {
 public:
  using StatusView = Kokkos::View<const Status*, typename ExecSpace::memory_space>;

  /// A plan for nothing, to be assigned to. So is a plan that has been moved from.
  Plan() = default;

  /// Takes only extents from A and x; later solves may use any Views with the extents of x.
  template <class Matrix, class X>
  Plan(const ExecSpace& exec, const Matrix& A, const X& x, const Options& options = {}) {
    if constexpr (detail::solvable_on<ExecSpace, Scalar, Matrix, X, X>()) {
      *state_ = State(exec, detail::checked_shape({"trispike::Plan"}, detail::operands_of<Scalar>(A),
                                                  detail::operand_of(x), options));
      detail::TeamScratch<ExecSpace>::reserve(exec);
    }
  }

  /// Enqueues the solve of A x = f on `exec`. It allocates nothing and does not wait.
  template <class Matrix, class F, class X>
  void solve(const ExecSpace& exec, const Matrix& A, const F& f, const X& x) {
    if constexpr (detail::solvable_on<ExecSpace, Scalar, Matrix, F, X>()) {
      state_->solve({"trispike::Plan::solve"}, exec, A, detail::operand_of(f), detail::operand_of(x));
    }
  }

  /// The same in place: x holds f.
  template <class Matrix, class X>
  void solve(const ExecSpace& exec, const Matrix& A, const X& x) {
    solve(exec, A, x, x);
  }

  /// One status for each system, numbered over x's other indices with the last fastest.
  StatusView status() const { return state_->status; }

  /// Waits for `exec`, and sums up the statuses of the last solve on it.
  Report report(const ExecSpace& exec) const { return state_->report(exec); }

  /// What the plan has allocated besides the statuses.
  std::size_t workspace_bytes() const { return state_->workspace.size(); }

 private:
  using State = detail::PlanState<ExecSpace, Scalar>;
  detail::MoveOnly<State> state_;
};

template <class ExecSpace, class Matrix, class X>
Plan(const ExecSpace&, const Matrix&, const X&, const Options& = {})
    -> Plan<ExecSpace, detail::PlannedScalar<X>>;

}  // namespace trispike
