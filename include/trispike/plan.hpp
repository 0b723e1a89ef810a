// Repeated, asynchronous solves of one shape.
#pragma once

#include <trispike/detail/launch/engine.hpp>
#include <trispike/detail/launch/operands.hpp>
#include <trispike/matrix.hpp>

#include <Kokkos_Profiling_ScopedRegion.hpp>

#include <utility>

namespace trispike {

namespace detail {

template <class Matrix>
MatrixOperands operands_of(const Matrix& matrix) {
  MatrixOperands operands{operand_of(matrix.dl), operand_of(matrix.d), operand_of(matrix.du), {}};
  if constexpr (Matrix::is_ragged) operands.lengths = operand_of(matrix.lengths);
  return operands;
}

/// A plan, for operands whose types have been checked. Errors bear the name of the user's call.
template <class Exec, class Scalar>
struct PlanState {
  Shape shape;
  Kokkos::View<Status*, typename Exec::memory_space> status;
  Kokkos::View<char*, typename Exec::memory_space> workspace;

  PlanState() = default;

  PlanState(const Exec& exec, const Shape& checked)
      : shape(checked), status(Kokkos::view_alloc(exec, "trispike::status"), shape.systems()) {
    if (empty()) return;
    if (const std::size_t bytes = Engine<Exec, Scalar>::workspace_bytes(shape.rows(), shape.systems())) {
      workspace = decltype(workspace)(
          Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, "trispike::workspace"), bytes);
    }
  }

  bool empty() const { return shape.rows() == 0 || shape.systems() == 0; }

  void solve(const char* function, const Exec& exec, const MatrixOperands& matrix, const Operand& f,
             const Operand& x) const {
    check_solve(function, shape, matrix, f, x);
    if (empty()) return;
    static const std::string name = "trispike::solve";
    const Kokkos::Profiling::ScopedRegion region(name);
    Engine<Exec, Scalar>::enqueue(exec, make_problem<Scalar>(shape, matrix, f, x, status.data()),
                                  shape.options.method, workspace.data());
  }

  Report report(const Exec& exec) const {
    return Reporter<Exec>::summarise(exec, status.data(), static_cast<Index>(status.extent(0)));
  }
};

}  // namespace detail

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
      state_ = State(exec, detail::checked_shape("trispike::Plan", detail::operands_of(A),
                                                 detail::operand_of(x), options));
      detail::TeamScratch<ExecSpace>::reserve(exec);
    }
  }

  Plan(Plan&& other) noexcept : state_(std::exchange(other.state_, {})) {}
  Plan& operator=(Plan&& other) noexcept {
    state_ = std::exchange(other.state_, {});
    return *this;
  }
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  ~Plan() = default;

  /// Enqueues the solve of A x = f on `exec`. It allocates nothing and does not wait.
  template <class Matrix, class F, class X>
  void solve(const ExecSpace& exec, const Matrix& A, const F& f, const X& x) {
    if constexpr (detail::solvable_on<ExecSpace, Scalar, Matrix, F, X>()) {
      state_.solve("trispike::Plan::solve", exec, detail::operands_of(A), detail::operand_of(f),
                   detail::operand_of(x));
    }
  }

  /// The same in place: x holds f.
  template <class Matrix, class X>
  void solve(const ExecSpace& exec, const Matrix& A, const X& x) {
    solve(exec, A, x, x);
  }

  /// One status for each system, numbered over x's other indices with the last fastest.
  StatusView status() const { return state_.status; }

  /// Waits for `exec`, and sums up the statuses of the last solve on it.
  Report report(const ExecSpace& exec) const { return state_.report(exec); }

  /// What the plan has allocated besides the statuses.
  std::size_t workspace_bytes() const { return state_.workspace.size(); }

 private:
  using State = detail::PlanState<ExecSpace, Scalar>;
  State state_;
};

template <class ExecSpace, class Matrix, class X>
Plan(const ExecSpace&, const Matrix&, const X&, const Options& = {}) -> Plan<ExecSpace, detail::ScalarOf<X>>;

}  // namespace trispike
