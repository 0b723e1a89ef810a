/// @file
/// Many solves with one stored matrix, as with LAPACK's `gttrf` and `gttrs`.
#pragma once

#include <trispike/detail/plan/factorisation_state.hpp>
#include <trispike/plan.hpp>

namespace trispike {

/// @defgroup repeated Factorisations and error bounds
/// Stored matrices, condition estimates, refinement and products.
///
/// These are the counterparts of LAPACK's computational routines. They follow the rules of @ref solving. The
/// manual's page is @ref manual_factorisation.
/// @{

/// Owns all that its solves need, so the matrix's Views and functors may afterwards change or be freed.
///
/// A matrix that all systems share, of a half-width up to 4, is factored once with pivoting, and so is its
/// transpose. For other bands and for blocks, the object keeps the factors and a copy of the matrix. For
/// other tridiagonal matrices it keeps only a copy, because computing the factors again in registers is
/// faster than reading them. A singular matrix is reported by each solve, and not by the constructor.
///
/// It runs one call at a time, and its copies share its memory, as those of a Plan do. The constructor that
/// takes x deduces both template arguments.
/// @tparam ExecSpace  The @ref spaces "execution space".
/// @tparam Scalar  The scalar type of x.
template <class ExecSpace, class Scalar>
class Factorisation {
 public:
  /// A View of rank 1 that holds a Status for each system, in the memory of the execution space.
  using StatusView = typename Plan<ExecSpace, Scalar>::StatusView;

  /// Makes an empty factorisation, to be assigned to later. Moving from one also leaves it empty.
  Factorisation() = default;

  /// Allocates the memory, and stores a matrix that all systems share, for an x of any rank and size.
  /// @param exec  The execution space instance that does the work. The call may wait for it.
  /// @param A  The matrix, which is not ragged. Its main diagonal is a View, and no View has axes of systems.
  /// @param options  The method of every solve, and the axis unless a solve names another.
  /// @throws std::invalid_argument if the arguments are @ref errors "refused". Nothing has then been written.
  template <class Matrix>
  Factorisation(const ExecSpace& exec, const Matrix& A, const Options& options = {}) {
    static_assert(!detail::has_bounds<Matrix>, "trispike::Factorisation: a ragged matrix needs an x");
    if constexpr (detail::plannable_on<ExecSpace, Scalar, Matrix>()) {
      Options of_column = options;
      of_column.axis = 0;
      allocate(exec, A, detail::checked_column(names, detail::operands_of<Scalar>(A), sizeof(Scalar)),
               of_column, true);
      state_->default_axis = options.axis;
    }
  }

  /// Allocates the memory, and enqueues the copy of the matrix. The call may wait if the matrix is shared.
  /// @param exec  The execution space instance that does the work.
  /// @param A  The matrix, in any @ref matrices "form". Its functors are evaluated and stored. Its Views must
  ///   stay valid until `exec` has made the copy.
  /// @param x  A View of rank 1 to 4 with the extents of the solutions. The copy follows its layout; its
  ///   entries are not read.
  /// @param options  The axis and the method of every solve.
  /// @throws std::invalid_argument if the arguments are @ref errors "refused". Nothing has then been written.
  template <class Matrix, class X>
  requires(!std::is_same_v<X, Options>)
      Factorisation(const ExecSpace& exec, const Matrix& A, const X& x, const Options& options = {}) {
    if constexpr (detail::solvable_on<ExecSpace, Scalar, Matrix, X, X>()) {
      allocate(exec, A, detail::operand_of(x), options);
    }
  }

  /// Allocates the memory, and enqueues the copy of the matrix, for an x that does not exist yet.
  /// @param exec  The execution space instance that does the work.
  /// @param A  The matrix, in any @ref matrices "form". The copy follows its layout.
  /// @param extents  The extents of the solutions.
  /// @param options  The axis and the method of every solve.
  /// @throws std::invalid_argument if the arguments are @ref errors "refused". Nothing has then been written.
  template <class Matrix>
  Factorisation(const ExecSpace& exec, const Matrix& A, const Extents& extents, const Options& options = {}) {
    if constexpr (detail::plannable_on<ExecSpace, Scalar, Matrix>())
      allocate(exec, A, detail::checked_extents(names, extents, sizeof(Scalar)), options);
  }

  /// Enqueues the replacement of the stored matrix. The call does not wait, and allocates only if the first
  /// matrix was factored once for all systems and the new matrix cannot be.
  /// @param exec  The execution space instance that does the work.
  /// @param A  A matrix that fits the first x, and whose copy takes no more memory than that of the first
  ///   matrix. It is tridiagonal if and only if the first matrix was.
  /// @throws std::invalid_argument if A takes more memory, or is @ref errors "refused" for another reason.
  ///   The stored matrix is then unchanged.
  template <class Matrix>
  void refactor(const ExecSpace& exec, const Matrix& A) const {
    if constexpr (detail::plannable_on<ExecSpace, Scalar, Matrix>())
      state_->refactor({"trispike::Factorisation::refactor"}, exec, A);
  }

  /// Enqueues the solve with the stored matrix. It does not wait, and allocates only if x has more systems
  /// than any before it.
  ///
  /// Systems outside the subset keep their x and their status. Read the statuses with report() or status().
  /// @param exec  The execution space instance that does the work.
  /// @param f  The right-hand sides: a View with the rank, extents and scalar type of x, which may be const;
  ///   or a product().
  /// @param x  The solutions: a View with the rank and the number of rows of the first x. Where the matrix is
  ///   shared, it may have fewer systems. If there was no first x, only its rows count. It may be f itself,
  ///   but must not otherwise @ref aliasing "overlap" f.
  /// @param selection  Whether to transpose the matrix, which systems to solve, and along which axis.
  /// @throws std::invalid_argument if the arguments are @ref errors "refused". Nothing has then been written.
  template <class F, class X>
  requires(!std::is_same_v<X, Selection>) void solve(const ExecSpace& exec, const F& f, const X& x,
                                                     const Selection& selection = {}) const {
    if constexpr (detail::solvable_on<ExecSpace, Scalar, detail::Tridiagonal<int, int, int>, F, X>())
      state_->solve({"trispike::Factorisation::solve"}, exec, detail::operand_of(f), detail::operand_of(x),
                    selection);
  }

  /// Enqueues the solve in place, and is otherwise like the overload that takes f.
  /// @param exec  The execution space instance that does the work.
  /// @param x  A View that holds the right-hand sides, which the solutions replace.
  /// @param selection  Whether to transpose the matrix, which systems to solve, and along which axis.
  /// @throws std::invalid_argument if the arguments are @ref errors "refused". Nothing has then been written.
  template <class X>
  void solve(const ExecSpace& exec, const X& x, const Selection& selection = {}) const {
    solve(exec, x, x, selection);
  }

  /// Gives the statuses, without waiting for a solve.
  /// @return One status for each system of the last x. It is that of the system's latest solve, or Status::Ok
  ///   if it has had none.
  StatusView status() const {
    return Kokkos::subview(state_->plan.status, std::pair<std::int64_t, std::int64_t>(0, state_->systems));
  }

  /// Waits for the last solve, and summarises status().
  /// @param exec  The instance on which that solve was enqueued.
  /// @return A summary of the systems' statuses. Any Status can occur.
  Report report(const ExecSpace& exec) const {
    return detail::Reporter<ExecSpace>::summarise(exec, state_->plan.status.data(), state_->systems);
  }

  /// Tells how much memory the workspace, the copy of the matrix and any factors take.
  /// @return The size in bytes, without the statuses.
  std::size_t workspace_bytes() const { return state_->bytes(); }

 private:
  using State = detail::FactorisationState<ExecSpace, Scalar>;
  static constexpr detail::CallNames names{"trispike::Factorisation"};

  template <class Matrix>
  void allocate(const ExecSpace& exec, const Matrix& A, const detail::Operand& x, const Options& options,
                bool takes_any_x = false) {
    state_ = detail::SharedState<State>(
        std::in_place,
        State{detail::checked_shape(names, detail::operands_of<Scalar>(A), x, options), takes_any_x});
    state_->start(names, exec, A, x);
  }

  detail::SharedState<State> state_;
};

/// @cond
template <class ExecSpace, class Matrix, class X>
Factorisation(const ExecSpace&, const Matrix&, const X&, const Options& = {})
    -> Factorisation<ExecSpace, detail::PlannedScalar<X>>;
/// @endcond

/// @}

}  // namespace trispike
