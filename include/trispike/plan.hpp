/// @file
/// Repeated, asynchronous solves of one shape.
#pragma once

#include <trispike/banded.hpp>
#include <trispike/detail/core/shared_state.hpp>
#include <trispike/detail/plan/plan_state.hpp>
#include <trispike/detail/views/type_checks.hpp>

namespace trispike {

/// @addtogroup solving
/// @{

/// Owns the workspace and the statuses for one shape of x, so that a solve neither allocates nor waits.
///
/// A plan runs one solve at a time; use two plans for two execution space instances. Copies of a plan share
/// its memory, as copies of a View do, so a kernel can capture an object that holds one. A constructor that
/// takes x deduces both template arguments: `trispike::Plan plan(exec, A, x)`.
/// @tparam ExecSpace  The @ref spaces "execution space".
/// @tparam Scalar  The scalar type of x.
template <class ExecSpace, class Scalar>
class Plan {
 public:
  /// A View of rank 1 that holds a Status for each system, in the memory of the execution space.
  using StatusView = Kokkos::View<const Status*, typename ExecSpace::memory_space>;

  /// Makes an empty plan, to be assigned to later. Moving from one also leaves it empty.
  Plan() = default;

  /// Allocates the workspace and the statuses.
  ///
  /// Later solves may use any matrix that is no wider than A, and Views of any layout that have the
  /// extents of x.
  /// @param exec  The execution space instance that will solve.
  /// @param A  A matrix in any @ref matrices "form". Its entries are not read, and it is not kept.
  /// @param x  A View of rank 1 to 4 with the extents of the solutions. Its entries are not read.
  /// @param options  The axis and the method of every solve.
  /// @throws std::invalid_argument if the extents of A and x disagree, or if the axis, the method or a pin is
  ///   out of range.
  template <class Matrix, class X>
  Plan(const ExecSpace& exec, const Matrix& A, const X& x, const Options& options = {}) {
    if constexpr (detail::solvable_on<ExecSpace, Scalar, Matrix, X, X>()) {
      allocate(exec, A, detail::operand_of(x), options);
    }
  }

  /// Allocates the workspace and the statuses for an x that does not exist yet.
  /// @param exec  The execution space instance that will solve.
  /// @param A  A matrix in any @ref matrices "form". Its entries are not read, and it is not kept.
  /// @param extents  The extents of the solutions.
  /// @param options  The axis and the method of every solve.
  /// @throws std::invalid_argument if the extents disagree with A, or if they, the axis, the method or a pin
  ///   are out of range.
  template <class Matrix>
  requires(!std::is_same_v<Matrix, Extents>)
      Plan(const ExecSpace& exec, const Matrix& A, const Extents& extents, const Options& options = {}) {
    if constexpr (detail::plannable_on<ExecSpace, Scalar, Matrix>())
      allocate(exec, A, detail::checked_extents(names, extents, sizeof(Scalar)), options);
  }

  /// Allocates the workspace and the statuses for tridiagonal matrices, before A or x exists.
  /// @param exec  The execution space instance that will solve.
  /// @param extents  The extents of the solutions.
  /// @param options  The axis and the method of every solve.
  /// @throws std::invalid_argument if the extents, the axis or the method are out of range.
  Plan(const ExecSpace& exec, const Extents& extents, const Options& options = {})
      : Plan(exec, tridiagonal(0, 1, 0), extents, options) {}

  /// Enqueues the solve of A x = f for every system.
  ///
  /// The call allocates nothing and does not wait, so the Views must stay alive until the work is done. It
  /// rewrites the status of each system that it solves; read them with report() or status().
  /// @param exec  The execution space instance that does the work.
  /// @param A  The matrix, in any @ref matrices "form".
  /// @param f  The right-hand sides: a View with the rank, extents and scalar type of x, which may be const;
  ///   or a product().
  /// @param x  The solutions: a View with the extents that the plan was made for. It may be f itself, but
  ///   must not otherwise @ref aliasing "overlap" f or A.
  /// @param subset  The systems to solve, which by default are all. The others keep their x and their status.
  /// @throws std::invalid_argument if the arguments are @ref errors "refused". Nothing has then been written.
  template <class Matrix, class F, class X>
  requires(!std::is_same_v<X, Subset>) void solve(const ExecSpace& exec, const Matrix& A, const F& f,
                                                  const X& x, const Subset& subset = {}) const {
    if constexpr (detail::solvable_on<ExecSpace, Scalar, Matrix, F, X>()) {
      state_->solve({"trispike::Plan::solve"}, exec, A, detail::operand_of(f), detail::operand_of(x), subset);
    }
  }

  /// Enqueues the solve in place, and is otherwise like the overload that takes f.
  /// @param exec  The execution space instance that does the work.
  /// @param A  The matrix, in any @ref matrices "form".
  /// @param x  A View with the extents that the plan was made for. It holds the right-hand sides, which the
  ///   solutions replace, and must not @ref aliasing "overlap" A.
  /// @param subset  The systems to solve, which by default are all.
  /// @throws std::invalid_argument if the arguments are @ref errors "refused". Nothing has then been written.
  template <class Matrix, class X>
  void solve(const ExecSpace& exec, const Matrix& A, const X& x, const Subset& subset = {}) const {
    solve(exec, A, x, x, subset);
  }

  /// Gives the statuses of the last solve, without waiting for it.
  /// @return One status for each system, in the @ref batches "order of their numbers". The next
  ///   solve overwrites them.
  StatusView status() const { return state_->status; }

  /// Waits for the last solve, and summarises its statuses.
  /// @param exec  The instance on which that solve was enqueued.
  /// @return A summary of the systems' statuses. Any Status can occur.
  Report report(const ExecSpace& exec) const { return state_->report(exec); }

  /// Tells how much memory the plan has allocated.
  /// @return The size in bytes, without the statuses.
  std::size_t workspace_bytes() const { return state_->workspace.size() + state_->computed.bytes(); }

 private:
  using State = detail::PlanState<ExecSpace, Scalar>;
  static constexpr detail::CallNames names{"trispike::Plan"};

  template <class Matrix>
  void allocate(const ExecSpace& exec, const Matrix& A, const detail::Operand& x, const Options& options) {
    state_ = detail::SharedState<State>(
        std::in_place, exec, detail::checked_shape(names, detail::operands_of<Scalar>(A), x, options),
        detail::Statuses::lent, 1, detail::Sharing::products);
    if constexpr (detail::WideMatrix<Matrix>) state_->computed.reserve(exec, state_->shape, A);
    detail::TeamScratch<ExecSpace>::reserve(exec);
  }

  detail::SharedState<State> state_;
};

/// @cond
template <class ExecSpace, class Matrix, class X>
Plan(const ExecSpace&, const Matrix&, const X&, const Options& = {})
    -> Plan<ExecSpace, detail::PlannedScalar<X>>;
/// @endcond

/// @}

}  // namespace trispike
