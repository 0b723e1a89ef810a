/// @file
/// Many solves with one stored matrix, as with LAPACK's `gttrf` and `gttrs`.
#pragma once

#include <trispike/detail/plan/wide_factors.hpp>
#include <trispike/detail/rowwise/matrix_copy.hpp>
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
/// Of bands and blocks it keeps the factors, and a copy. Of a tridiagonal matrix it stores only a copy,
/// because computing the factors again in registers is faster than reading them. There a Plan is just as
/// fast, if the matrix's Views stay alive. A singular matrix is reported by each solve, and not by the
/// constructor.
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

  /// Allocates the memory, and enqueues the copy of the matrix.
  /// @param exec  The execution space instance that does the work.
  /// @param A  The matrix, in any @ref matrices "form". Its functors are evaluated and stored. Its Views must
  ///   stay valid until `exec` has made the copy.
  /// @param x  A View of rank 1 to 4 with the extents of the solutions. The copy follows its layout; its
  ///   entries are not read.
  /// @param options  The axis and the method of every solve.
  /// @throws std::invalid_argument if the arguments are @ref errors "refused". Nothing has then been written.
  template <class Matrix, class X>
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
      allocate(exec, A, detail::checked_extents({"trispike::Factorisation"}, extents, sizeof(Scalar)),
               options);
  }

  /// Enqueues the change to another matrix. It allocates nothing and does not wait.
  /// @param exec  The execution space instance that does the work.
  /// @param A  A matrix that fits the first x, and whose copy takes no more memory than that of the first
  ///   matrix. It is tridiagonal if and only if that was.
  /// @throws std::invalid_argument if A takes more memory, or is @ref errors "refused" for another reason.
  ///   The stored matrix is then unchanged.
  template <class Matrix>
  void refactor(const ExecSpace& exec, const Matrix& A) const {
    if constexpr (detail::plannable_on<ExecSpace, Scalar, Matrix>()) {
      constexpr detail::CallNames names{"trispike::Factorisation::refactor"};
      detail::check_not_empty(names, state_->plan.shape);
      detail::check_same_engine(names, detail::WideMatrix<Matrix>, static_cast<bool>(state_->wide));
      assign(names, exec, A);
    }
  }

  /// Enqueues the solve with the stored matrix. It allocates nothing and does not wait.
  ///
  /// Systems outside the subset keep their x and their status. Read the statuses with report() or status().
  /// @param exec  The execution space instance that does the work.
  /// @param f  The right-hand sides: a View with the rank, extents and scalar type of x. It may be const.
  /// @param x  The solutions: a View with the rank and the number of rows of the first x. Where the matrix is
  ///   shared, it may have fewer systems. It may be f itself, but must not otherwise @ref aliasing "overlap"
  ///   f.
  /// @param selection  Whether to transpose the matrix, and which systems to solve.
  /// @throws std::invalid_argument if the arguments are @ref errors "refused". Nothing has then been written.
  template <class F, class X>
  requires(!std::is_same_v<X, Selection>) void solve(const ExecSpace& exec, const F& f, const X& x,
                                                     const Selection& selection = {}) const {
    if constexpr (detail::solvable_on<ExecSpace, Scalar, detail::Tridiagonal<int, int, int>, F, X>()) {
      using detail::Trait;
      constexpr detail::CallNames names{"trispike::Factorisation::solve"};
      const detail::Operand input = detail::operand_of(f), output = detail::operand_of(x);
      if constexpr (detail::has_wide) {
        if (state_->wide) {
          state_->systems = state_->wide.solve(names, exec, state_->plan, input, output, selection);
          return;
        }
      }
      const detail::Shape shape = detail::checked_shape_within(names, state_->plan.shape, output);
      const detail::MatrixOperands matrix =
          state_->matrix.operands().toggled(selection.transpose == Transpose::No    ? 0U
                                            : selection.transpose == Transpose::Yes ? Trait::Transposed
                                                                                    : Trait::Adjoint);
      detail::check_solve(names, shape, matrix, input, output);
      const Subset subset = detail::checked_subset(names, shape, selection.subset);
      state_->systems = shape.systems();
      if (shape.empty() || subset.first >= shape.extent[subset.axis]) return;
      state_->plan.enqueue(exec, {shape, output, subset}, matrix, detail::NoFunctors{}, input, output);
    }
  }

  /// Enqueues the solve in place, and is otherwise like the overload that takes f.
  /// @param exec  The execution space instance that does the work.
  /// @param x  A View that holds the right-hand sides, which the solutions replace.
  /// @param selection  Whether to transpose the matrix, and which systems to solve.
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
  std::size_t workspace_bytes() const {
    return state_->plan.workspace.size() + state_->plan.computed.bytes() + state_->matrix.bytes() +
           state_->wide.bytes();
  }

 private:
  struct State {
    detail::PlanState<ExecSpace, Scalar> plan;
    detail::MatrixCopy<ExecSpace, Scalar> matrix;
    detail::WideFactors<ExecSpace, Scalar> wide;
    std::int64_t systems = 0;
  };

  template <class Matrix>
  void allocate(const ExecSpace& exec, const Matrix& A, const detail::Operand& x, const Options& options) {
    constexpr detail::CallNames names{"trispike::Factorisation"};
    const auto matrix = detail::operands_of<Scalar>(A);
    const detail::Shape shape = detail::checked_shape(names, matrix, x, options);
    state_ = detail::SharedState<State>(std::in_place, State{{exec, shape}, {}, {}, shape.systems()});
    if constexpr (detail::WideMatrix<Matrix>) {
      state_->wide = {exec, state_->plan, matrix, detail::lines_of(shape, x)};
    } else {
      state_->matrix = {exec, matrix, x};
    }
    assign(names, exec, A);
    detail::TeamScratch<ExecSpace>::reserve(exec);
  }

  template <class Matrix>
  void assign(const detail::CallNames& names, const ExecSpace& exec, const Matrix& A) const {
    if constexpr (detail::WideMatrix<Matrix>) {
      state_->wide.assign(names, exec, state_->plan, A);
    } else {
      state_->matrix.assign(names, exec, state_->plan.shape, A);
    }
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
