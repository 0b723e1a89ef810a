/// @file
/// Condition estimates, error bounds and refinement, as with LAPACK's `gtcon`, `gtrfs` and `gtsvx`, and
/// their `gb` namesakes.
#pragma once

#include <trispike/detail/analysis/analyst.hpp>
#include <trispike/plan.hpp>

namespace trispike {

/// @addtogroup repeated
/// @{

/// The matrix norm in which a condition number is estimated.
enum class Norm {
  One,      ///< The largest sum of magnitudes in a column.
  Infinity  ///< The largest sum of magnitudes in a row.
};

/// Estimates the condition number and the errors of each system of a batch.
///
/// It owns the workspace and the results for one shape of x. The workspace is that of a Plan, plus two
/// numbers for each row. No call but the constructor allocates an array. Each call that takes a matrix waits
/// for `exec` and rewrites status(). Unlike a Plan, it cannot work in place: f and x must share no element.
///
/// It runs one call at a time, and its copies share its memory, as those of a Plan do. The constructor
/// deduces both template arguments.
/// @tparam ExecSpace  The @ref spaces "execution space".
/// @tparam Scalar  The scalar type of x.
template <class ExecSpace, class Scalar>
class Analysis {
 public:
  /// A View of rank 1 that holds a Status for each system, in the memory of the execution space.
  using StatusView = typename Plan<ExecSpace, Scalar>::StatusView;

  /// A View of rank 1 that holds a real number for each system, in the memory of the execution space.
  using FigureView = Kokkos::View<const detail::RealOf<Scalar>*, typename ExecSpace::memory_space>;

  /// Makes an empty analysis, to be assigned to later. Moving from one also leaves it empty.
  Analysis() = default;

  /// Allocates the workspace and the results.
  /// @param exec  The execution space instance that will do the work.
  /// @param A  A matrix in any @ref matrices "form". Its entries are not read, and it is not kept.
  /// @param x  A View of rank 1 to 4 with the extents of the solutions. Its entries are not read.
  /// @param options  The axis and the method of every call.
  /// @throws std::invalid_argument if the extents of A and x disagree, or if the axis, the method or a pin is
  ///   out of range.
  template <class Matrix, class X>
  Analysis(const ExecSpace& exec, const Matrix& A, const X& x, const Options& options = {}) {
    if constexpr (suits<Matrix, X, detail::Writable<X>>) {
      const detail::Operand operand = detail::operand_of(x);
      state_ = decltype(state_)(
          std::in_place, exec,
          detail::checked_shape({"trispike::Analysis"}, detail::operands_of<Scalar>(A), operand, options),
          operand);
      detail::TeamScratch<ExecSpace>::reserve(exec);
    }
  }

  /// Sets reciprocal_condition(), as LAPACK's `gtcon` does.
  ///
  /// A system is Status::NearlySingular if its condition number is 1/eps or more even after its rows are
  /// scaled. A matrix that is only badly scaled stays Status::Ok.
  /// @param exec  The execution space instance that does the work.
  /// @param A  The matrix, in any @ref matrices "form".
  /// @param norm  The norm of the condition number.
  /// @return A summary of the matrices' statuses.
  /// @throws std::invalid_argument if the arguments are @ref errors "refused". Nothing has then been written.
  template <class Matrix>
  Report estimate_condition(const ExecSpace& exec, const Matrix& A, Norm norm = Norm::One) {
    constexpr bool valid =
        detail::matrix_suits<Matrix, Scalar> && detail::can_access_matrix<ExecSpace, Matrix>;
    static_assert(valid, "trispike: A must suit the analysis's scalar type and execution space");
    if constexpr (valid) {
      detail::check_matrix({"trispike::Analysis::estimate_condition"}, detail::operands_of<Scalar>(A),
                           state_->plan.shape);
      if (has_rows(exec)) analyst(exec, A, computed_parts(A)).estimate_condition(norm == Norm::One);
    }
    return state_->report(exec);
  }

  /// Sets backward_error() and forward_error() for a solution from any source.
  /// @param exec  The execution space instance that does the work.
  /// @param A  The matrix, in any @ref matrices "form".
  /// @param f  The right-hand sides: a View with the rank, extents and scalar type of x. It may be const.
  /// @param x  The solutions to judge: a View with the extents that the analysis was made for. It may be
  ///   const, and must share no element with f or A.
  /// @return A summary of the statuses of the solves with A that estimate the bound. Status::Ok does not say
  ///   that x is accurate; the two errors do.
  /// @throws std::invalid_argument if the arguments are @ref errors "refused". Nothing has then been written.
  template <class Matrix, class F, class X>
  Report bound_errors(const ExecSpace& exec, const Matrix& A, const F& f, const X& x) {
    if constexpr (suits<Matrix, F, detail::Writable<X>>) {
      check("trispike::Analysis::bound_errors", A, f, x);
      if (has_rows(exec))
        analyst(exec, A, computed_parts(A)).refine(detail::operand_of(f), detail::operand_of(x), 0, true);
    }
    return state_->report(exec);
  }

  /// Improves x by iterative refinement, and then bounds its errors, as LAPACK's `gtrfs` does.
  ///
  /// Refinement ends when the backward error reaches eps or stops halving, and after five steps at most. The
  /// call sets backward_error() and forward_error().
  /// @param exec  The execution space instance that does the work.
  /// @param A  The matrix, in any @ref matrices "form".
  /// @param f  The right-hand sides: a View with the rank, extents and scalar type of x. It may be const.
  /// @param x  The solutions to improve: a View with the extents that the analysis was made for. It must
  ///   share no element with f or A.
  /// @return A summary of the statuses of the solves with A that estimate the bound. Status::Ok does not say
  ///   that x is accurate; the two errors do.
  /// @throws std::invalid_argument if the arguments are @ref errors "refused". Nothing has then been written.
  template <class Matrix, class F, class X>
  Report refine(const ExecSpace& exec, const Matrix& A, const F& f, const X& x) {
    if constexpr (suits<Matrix, F, X>) {
      check("trispike::Analysis::refine", A, f, x);
      if (has_rows(exec))
        analyst(exec, A, computed_parts(A))
            .refine(detail::operand_of(f), detail::operand_of(x), detail::max_refinements, true);
    }
    return state_->report(exec);
  }

  /// Solves, refines, and sets the condition estimate and both errors, as LAPACK's `gtsvx` does.
  ///
  /// A diffusion() matrix is not refined, because its x is already more accurate than a residual can show.
  /// @param exec  The execution space instance that does the work.
  /// @param A  The matrix, in any @ref matrices "form".
  /// @param f  The right-hand sides: a View with the rank, extents and scalar type of x. It may be const.
  /// @param x  The solutions: a View with the extents that the analysis was made for. It must share no
  ///   element with f or A.
  /// @param norm  The norm of the condition number.
  /// @return A summary of the statuses. Each system gets the worse of those from estimate_condition() and
  ///   from the solve.
  /// @throws std::invalid_argument if the arguments are @ref errors "refused". Nothing has then been written.
  template <class Matrix, class F, class X>
  Report solve(const ExecSpace& exec, const Matrix& A, const F& f, const X& x, Norm norm = Norm::One) {
    if constexpr (suits<Matrix, F, X>) {
      check("trispike::Analysis::solve", A, f, x);
      if (has_rows(exec)) {
        const auto functors = computed_parts(A);
        const auto steps = analyst(exec, A, functors);
        steps.estimate_condition(norm == Norm::One);
        steps.solve(detail::operand_of(f), detail::operand_of(x));
        steps.refine(detail::operand_of(f), detail::operand_of(x),
                     (Matrix::traits & detail::Trait::Diffusion) != 0 ? 0 : detail::max_refinements, false);
      }
    }
    return state_->report(exec);
  }

  /// Gives the estimates of `1 / (norm(A) norm(inverse(A)))` from the last estimate_condition() or solve().
  /// @return One value for each system, in the @ref batches "order of their numbers". It errs upwards, and is
  ///   zero for a matrix that cannot be solved.
  FigureView reciprocal_condition() const { return state_->reciprocal_condition; }

  /// Gives the backward errors from the last bound_errors(), refine() or solve().
  /// @return For each system, the least relative change in each entry of A and f that makes x exact.
  FigureView backward_error() const { return state_->backward_error; }

  /// Gives the forward error bounds from the last bound_errors(), refine() or solve().
  /// @return For each system, an estimated bound on `max abs(x - exact) / max abs(x)`. It is infinite for a
  ///   matrix that cannot be solved.
  FigureView forward_error() const { return state_->forward_error; }

  /// Gives the statuses of the last call.
  /// @return One status for each system, in the @ref batches "order of their numbers".
  StatusView status() const { return state_->status; }

 private:
  template <class Matrix, class F, class X>
  static constexpr bool suits = detail::solvable_on<ExecSpace, Scalar, Matrix, F, X>();

  template <class Matrix, class F, class X>
  void check(const char* function, const Matrix& A, const F& f, const X& x) const {
    detail::check_solve({function, "f", "x", false}, state_->plan.shape, detail::operands_of<Scalar>(A),
                        detail::operand_of(f), detail::operand_of(x));
  }

  /// A system without rows has the condition number 1, and no error.
  bool has_rows(const ExecSpace& exec) const {
    if (state_->plan.shape.empty()) detail::fill_items(exec, state_->reciprocal_condition, 1);
    return !state_->plan.shape.empty();
  }

  /// The result may point to `functors`.
  template <class Matrix, class AnyFunctors>
  auto analyst(const ExecSpace& exec, const Matrix& A, const AnyFunctors& functors) const {
    const detail::MatrixOperands matrix = detail::operands_of<Scalar>(A);
    if constexpr (detail::needs_own_kernels<ExecSpace, AnyFunctors>) {
      return detail::Analyst<detail::TridiagonalSubject<ExecSpace, Scalar, AnyFunctors>>{
          {exec, *state_, matrix, functors}};
    } else {
      return detail::CompiledAnalyst<ExecSpace, Scalar>{
          exec, *state_, matrix, detail::for_compiled_kernels<ExecSpace, Scalar>(functors)};
    }
  }

  template <detail::WideMatrix Matrix>
  auto analyst(const ExecSpace& exec, const Matrix& A, detail::None /*functors*/) const {
    const auto& plan = state_->plan;
    return detail::WideAnalyst<ExecSpace, Scalar>{
        exec, *state_,
        plan.computed.evaluate(exec, plan.shape, detail::lines_of(plan.shape, state_->order), A)};
  }

  /// The functors of bands are evaluated into arrays instead.
  template <class Matrix>
  static auto computed_parts(const Matrix& A) {
    if constexpr (detail::WideMatrix<Matrix>) {
      return detail::None{};
    } else {
      return detail::functors_of(A);
    }
  }

  detail::SharedState<detail::AnalysisState<ExecSpace, Scalar>> state_;
};

/// @cond
template <class ExecSpace, class Matrix, class X>
Analysis(const ExecSpace&, const Matrix&, const X&, const Options& = {})
    -> Analysis<ExecSpace, detail::PlannedScalar<X>>;
/// @endcond

/// @}

}  // namespace trispike
