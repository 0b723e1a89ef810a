/// @file
/// Systems whose rows are spread over MPI ranks.
///
/// @namespace trispike::mpi
/// Solves of systems whose rows are spread over MPI ranks.
#pragma once

#include <trispike/detail/mpi/distributed_plan_state.hpp>
#include <trispike/plan.hpp>

namespace trispike::mpi {

/// @defgroup ranks Solving over MPI ranks
/// Systems whose rows are spread over the ranks of a communicator.
///
/// Include `trispike/mpi.hpp`, which `trispike.hpp` leaves out, and link to `TriSpike::mpi`. The rules of
/// @ref solving hold on each rank. The manual's page is @ref manual_mpi.
///
/// @section rank_rows What each rank passes
/// Each rank passes its own rows, which follow those of the rank before it. It may have none. The other
/// extents of x, the axis and the form of the matrix are the same on every rank, and there are fewer than
/// 2^31 systems. Method::Monotone is chosen on all ranks or on none.
///
/// Every View among the diagonals has this rank's number of rows: `dl[0]` couples to the rank before, and
/// `du[n-1]` to the rank after. A functor gets this rank's row index, but a pinned row is counted over the
/// whole system. A ragged() matrix does not compile.
///
/// @section rank_errors Errors over ranks
/// Every call that takes a matrix is collective and blocks. If the arguments of one rank are
/// @ref errors "refused", or the ranks disagree, all ranks throw `std::invalid_argument` before anything is
/// written. If one rank cannot allocate, all throw `std::runtime_error`. A rank throws alone only if it
/// cannot reach the others: its plan is empty, MPI is not running, or the communicator is `MPI_COMM_NULL` or
/// an inter-communicator. Once a plan has its communicator, an error of MPI is fatal.
/// @{

/// How a GPU's messages reach MPI.
enum class Transport {
  Detect,  ///< Chooses Direct if the MPI library says that it is GPU-aware, and otherwise Staged.
  Direct,  ///< Messages stay in device memory, which needs a GPU-aware MPI.
  Staged   ///< Messages pass through pinned host memory.
};

/// Owns a duplicate of the communicator, the workspace and the statuses for one shape of x on each rank.
///
/// A plan runs one solve at a time, and its copies share its memory. Destroying the last of them is
/// collective, as `MPI_Comm_free` is. The constructor deduces both template arguments.
/// @tparam ExecSpace  The @ref spaces "execution space".
/// @tparam Scalar  The scalar type of x.
template <class ExecSpace, class Scalar>
class Plan {
 public:
  /// A View of rank 1 that holds a Status for each system, in the memory of the execution space.
  using StatusView = typename trispike::Plan<ExecSpace, Scalar>::StatusView;

  /// Makes an empty plan, to be assigned to later. Moving from one also leaves it empty.
  Plan() = default;

  /// Allocates the workspace and the statuses. The call is collective.
  /// @param exec  The execution space instance that will solve.
  /// @param communicator  The ranks that hold the rows, in their order.
  /// @param A  The @ref rank_rows "rows of the matrix" that this rank holds. Its entries are not read, and it
  ///   is not kept.
  /// @param x  A View of rank 1 to 4 with the extents of this rank's part of the solutions. Its entries
  ///   are not read.
  /// @param options  The axis and the method of every solve.
  /// @param transport  How a GPU's messages reach MPI.
  /// @throws std::invalid_argument if the arguments of any rank are @ref rank_errors "refused". Nothing has
  ///   then been written.
  /// @throws std::runtime_error if any rank cannot allocate its workspace.
  template <class Matrix, class X>
  Plan(const ExecSpace& exec, MPI_Comm communicator, const Matrix& A, const X& x, const Options& options = {},
       Transport transport = Transport::Detect) {
    if constexpr (detail::solvable_on<ExecSpace, Scalar, Matrix, X, X>()) {
      const bool staged = transport == Transport::Detect ? !detail::mpi_reads_device_memory()
                                                         : transport == Transport::Staged;
      state_ = detail::SharedState<State>(std::in_place, detail::CallNames{"trispike::mpi::Plan"}, exec,
                                          communicator, detail::distributed_operands_of<Scalar>(A),
                                          detail::operand_of(x), options, staged);
    }
  }

  /// Solves A x = f for every system. The call is collective.
  ///
  /// It allocates no array, and returns with x and the statuses complete. x has the extents that the plan
  /// was made for.
  /// @param exec  The execution space instance that does the work.
  /// @param A  The @ref rank_rows "rows of the matrix" that this rank holds.
  /// @param f  The right-hand sides: a View with the rank, extents and scalar type of x, which may be const;
  ///   or a product() whose B has a half-width up to 4. The ranks exchange the rows of u that B needs.
  /// @param x  This rank's rows of the solutions: a View of rank 1 to 4. It may be f itself, but must not
  ///   otherwise @ref aliasing "overlap" f or A.
  /// @param subset  The systems to solve, which by default are all. It is the same on every rank. The others
  ///   keep their x and their status.
  /// @throws std::invalid_argument if the arguments of any rank are @ref rank_errors "refused". Nothing has
  ///   then been written.
  template <class Matrix, class F, class X>
  requires(!std::is_same_v<X, Subset>) void solve(const ExecSpace& exec, const Matrix& A, const F& f,
                                                  const X& x, const Subset& subset = {}) const {
    if constexpr (detail::solvable_on<ExecSpace, Scalar, Matrix, F, X>()) {
      constexpr detail::CallNames names{"trispike::mpi::Plan::solve"};
      if (!state_) detail::check_not_empty(names, {});
      state_->solve(names, exec, A, detail::operand_of(f), detail::operand_of(x), subset);
    }
  }

  /// Solves in place, and is otherwise like the overload that takes f.
  /// @param exec  The execution space instance that does the work.
  /// @param A  The @ref rank_rows "rows of the matrix" that this rank holds.
  /// @param x  A View of rank 1 to 4 that holds this rank's rows of the right-hand sides, which the solutions
  ///   replace. It must not @ref aliasing "overlap" A.
  /// @param subset  The systems to solve, which by default are all. It is the same on every rank. The others
  ///   keep their x and their status.
  /// @throws std::invalid_argument if the arguments of any rank are @ref rank_errors "refused". Nothing has
  ///   then been written.
  template <class Matrix, class X>
  void solve(const ExecSpace& exec, const Matrix& A, const X& x, const Subset& subset = {}) const {
    solve(exec, A, x, x, subset);
  }

  /// Gives the statuses of the last solve. It does not communicate.
  /// @return One status for each whole system, the same on every rank.
  StatusView status() const { return state_ ? StatusView(state_->status()) : StatusView(); }

  /// Summarises the statuses of the last solve. It neither waits nor communicates; it takes an execution
  /// space instance only to match trispike::Plan::report().
  /// @return The summary, which is the same on every rank.
  Report report(const ExecSpace& /*exec*/) const { return state_ ? state_->report() : Report{}; }

  /// Tells where this rank's rows lie in the whole system.
  /// @return The number of rows that the ranks before this one hold.
  std::int64_t first_row() const { return state_ ? state_->ranks().first_row() : 0; }

  /// Tells how much memory the plan has allocated on this rank.
  /// @return The size in bytes, without the statuses.
  std::size_t workspace_bytes() const { return state_ ? state_->workspace_bytes() : 0; }

  /// Tells how long this rank has spent in MPI for the plan so far.
  /// @return The time in seconds, which includes waiting for other ranks.
  double communication_seconds() const { return state_ ? state_->ranks().seconds() : 0; }

 private:
  using State = detail::DistributedPlanState<ExecSpace, Scalar>;
  detail::SharedState<State> state_;
};

/// @cond
template <class ExecSpace, class Matrix, class X>
Plan(const ExecSpace&, MPI_Comm, const Matrix&, const X&, const Options& = {}, Transport = {})
    -> Plan<ExecSpace, detail::PlannedScalar<X>>;
/// @endcond

/// Solves A x = f once for every system. The call is collective.
///
/// Each call duplicates the communicator and allocates a workspace. To solve repeatedly, keep an mpi::Plan.
/// @param exec  The execution space instance that does the work.
/// @param communicator  The ranks that hold the rows, in their order.
/// @param A  The @ref rank_rows "rows of the matrix" that this rank holds.
/// @param f  The right-hand sides: a View with the rank, extents and scalar type of x. It may be const.
/// @param x  This rank's rows of the solutions: a View of rank 1 to 4. It may be f itself, but must not
///   otherwise @ref aliasing "overlap" f or A.
/// @param options  The axis along which rows run, and the method.
/// @return A summary of the statuses of the whole systems, which is the same on every rank.
/// @throws std::invalid_argument if the arguments of any rank are @ref rank_errors "refused". Nothing has
///   then been written.
/// @throws std::runtime_error if any rank cannot allocate its workspace.
template <class ExecSpace, class Matrix, class F, class X>
requires(!std::is_same_v<X, Options>) [[nodiscard]] Report
    solve(const ExecSpace& exec, MPI_Comm communicator, const Matrix& A, const F& f, const X& x,
          const Options& options = {}) {
  if constexpr (detail::solvable_on<ExecSpace, void, Matrix, F, X>()) {
    constexpr detail::CallNames names{"trispike::mpi::solve"};
    const auto matrix = detail::distributed_operands_of<detail::ScalarOf<X>>(A);
    detail::DistributedPlanState<ExecSpace, detail::ScalarOf<X>> plan(names, exec, communicator, matrix,
                                                                      detail::operand_of(x), options,
                                                                      !detail::mpi_reads_device_memory());
    plan.solve(names, exec, A, detail::operand_of(f), detail::operand_of(x));
    return plan.report();
  } else {
    return {};
  }
}

/// Solves once in place. The call is collective.
/// @param exec  The execution space instance that does the work.
/// @param communicator  The ranks that hold the rows, in their order.
/// @param A  The @ref rank_rows "rows of the matrix" that this rank holds.
/// @param x  A View of rank 1 to 4 that holds this rank's rows of the right-hand sides, which the solutions
///   replace. It must not @ref aliasing "overlap" A.
/// @param options  The axis along which rows run, and the method.
/// @return A summary of the statuses of the whole systems, which is the same on every rank.
/// @throws std::invalid_argument if the arguments of any rank are @ref rank_errors "refused". Nothing has
///   then been written.
/// @throws std::runtime_error if any rank cannot allocate its workspace.
template <class ExecSpace, class Matrix, class X>
[[nodiscard]] Report solve(const ExecSpace& exec, MPI_Comm communicator, const Matrix& A, const X& x,
                           const Options& options = {}) {
  return mpi::solve(exec, communicator, A, x, x, options);
}

/// @}

}  // namespace trispike::mpi
