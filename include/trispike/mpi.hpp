// Systems whose rows are spread over MPI ranks. Link to TriSpike::mpi; trispike.hpp leaves this out.
//
// Each rank passes its own rows, which follow those of the rank before; it may have none. All other extents
// of x, the axis and the matrix's form are the same on every rank. Every call that takes a matrix is
// collective and blocks. If it refuses the arguments of one rank, it throws on all.
#pragma once

#include <trispike/detail/mpi/distributed_plan_state.hpp>
#include <trispike/plan.hpp>

#include <memory>

namespace trispike::mpi {

/// How a GPU's messages reach MPI.
enum class Transport {
  Detect,  ///< Direct if Open MPI or MPICH says that it is CUDA-aware
  Direct,  ///< In device memory
  Staged   ///< Through pinned host memory
};

/// Owns a duplicate of the communicator, the workspace and the statuses for one shape of x on each rank.
template <class ExecSpace, class Scalar>
class Plan {
 public:
  using StatusView = typename trispike::Plan<ExecSpace, Scalar>::StatusView;

  /// A plan for nothing, to be assigned to. So is a plan that has been moved from.
  Plan() = default;

  template <class Matrix, class X>
  Plan(const ExecSpace& exec, MPI_Comm communicator, const Matrix& A, const X& x, const Options& options = {},
       Transport transport = Transport::Detect) {
    if constexpr (detail::solvable_on<ExecSpace, Scalar, Matrix, X, X>()) {
      const bool staged = transport == Transport::Detect ? !detail::mpi_reads_device_memory()
                                                         : transport == Transport::Staged;
      state_ = std::make_unique<State>(detail::CallNames{"trispike::mpi::Plan"}, exec, communicator,
                                       detail::distributed_operands_of<Scalar>(A), detail::operand_of(x),
                                       options, staged);
    }
  }

  /// Solves A x = f on `exec`. It allocates no array, and returns with x and the statuses complete.
  template <class Matrix, class F, class X>
  void solve(const ExecSpace& exec, const Matrix& A, const F& f, const X& x) {
    if constexpr (detail::solvable_on<ExecSpace, Scalar, Matrix, F, X>()) {
      constexpr detail::CallNames names{"trispike::mpi::Plan::solve"};
      if (!state_) detail::check_not_empty(names, {});
      state_->solve(names, exec, detail::distributed_operands_of<Scalar>(A), detail::functors_of(A),
                    detail::operand_of(f), detail::operand_of(x));
    }
  }

  /// The same in place: x holds f.
  template <class Matrix, class X>
  void solve(const ExecSpace& exec, const Matrix& A, const X& x) {
    solve(exec, A, x, x);
  }

  /// One status for each whole system, the same on every rank.
  StatusView status() const { return state_ ? StatusView(state_->status()) : StatusView(); }
  /// The summary of the last solve, the same on every rank. It does not communicate.
  Report report(const ExecSpace& /*exec*/) const { return state_ ? state_->report() : Report{}; }

  /// How many rows the ranks before this one hold.
  std::int64_t first_row() const { return state_ ? state_->ranks().first_row() : 0; }
  /// What the plan has allocated on this rank besides the statuses.
  std::size_t workspace_bytes() const { return state_ ? state_->workspace_bytes() : 0; }
  /// How long this rank has spent in MPI for the plan so far, waits for other ranks included.
  double communication_seconds() const { return state_ ? state_->ranks().seconds() : 0; }

 private:
  using State = detail::DistributedPlanState<ExecSpace, Scalar>;
  std::unique_ptr<State> state_;
};

template <class ExecSpace, class Matrix, class X>
Plan(const ExecSpace&, MPI_Comm, const Matrix&, const X&, const Options& = {}, Transport = {})
    -> Plan<ExecSpace, detail::PlannedScalar<X>>;

/// Solves once. To solve repeatedly, keep a Plan.
template <class ExecSpace, class Matrix, class F, class X>
requires(!std::is_same_v<X, Options>) [[nodiscard]] Report
    solve(const ExecSpace& exec, MPI_Comm communicator, const Matrix& A, const F& f, const X& x,
          const Options& options = {}) {
  if constexpr (detail::solvable_on<ExecSpace, void, Matrix, F, X>()) {
    constexpr detail::CallNames names{"trispike::mpi::solve"};
    const detail::MatrixOperands matrix = detail::distributed_operands_of<detail::ScalarOf<X>>(A);
    detail::DistributedPlanState<ExecSpace, detail::ScalarOf<X>> plan(names, exec, communicator, matrix,
                                                                      detail::operand_of(x), options,
                                                                      !detail::mpi_reads_device_memory());
    plan.solve(names, exec, matrix, detail::functors_of(A), detail::operand_of(f), detail::operand_of(x));
    return plan.report();
  } else {
    return {};
  }
}

/// The same in place: x holds f.
template <class ExecSpace, class Matrix, class X>
[[nodiscard]] Report solve(const ExecSpace& exec, MPI_Comm communicator, const Matrix& A, const X& x,
                           const Options& options = {}) {
  return mpi::solve(exec, communicator, A, x, x, options);
}

}  // namespace trispike::mpi
