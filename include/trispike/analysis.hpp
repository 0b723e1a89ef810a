// How good an answer is: what LAPACK's gtcon, gtrfs and gtsvx tell, for each system of a batch.
#pragma once

#include <trispike/detail/analysis/analyst.hpp>
#include <trispike/plan.hpp>

namespace trispike {

enum class Norm { One, Infinity };

/// Owns the workspace and the figures for one shape of x: a plan's, and two more numbers a row. No call
/// allocates an array. Each waits for `exec`, rewrites the statuses and gives their Report. f and x must
/// share no element.
template <class ExecSpace, class Scalar>
class Analysis {
 public:
  using StatusView = typename Plan<ExecSpace, Scalar>::StatusView;
  using FigureView = Kokkos::View<const detail::RealOf<Scalar>*, typename ExecSpace::memory_space>;

  /// An analysis of nothing, to be assigned to. So is one that has been moved from.
  Analysis() = default;

  /// Takes only extents from A and x, as a Plan does.
  template <class Matrix, class X>
  Analysis(const ExecSpace& exec, const Matrix& A, const X& x, const Options& options = {}) {
    if constexpr (suits<Matrix, X, detail::Writable<X>>) {
      const detail::Operand operand = detail::operand_of(x);
      *state_ = {
          exec,
          detail::checked_shape({"trispike::Analysis"}, detail::operands_of<Scalar>(A), operand, options),
          operand};
      detail::TeamScratch<ExecSpace>::reserve(exec);
    }
  }

  /// Sets reciprocal_condition(). A system is NearlySingular if its condition number is 1/eps or more, even
  /// with its rows scaled.
  template <class Matrix>
  Report estimate_condition(const ExecSpace& exec, const Matrix& A, Norm norm = Norm::One) {
    constexpr bool valid =
        detail::matrix_suits<Matrix, Scalar> && detail::can_access_matrix<ExecSpace, Matrix>;
    static_assert(valid, "trispike: A must suit the analysis's scalar type and execution space");
    if constexpr (valid) {
      detail::check_matrix({"trispike::Analysis::estimate_condition"}, detail::operands_of<Scalar>(A),
                           state_->plan.shape);
      if (has_rows(exec)) analyst(exec, A, detail::functors_of(A)).estimate_condition(norm == Norm::One);
    }
    return state_->report(exec);
  }

  /// Sets backward_error() and forward_error() for the given x.
  template <class Matrix, class F, class X>
  Report bound_errors(const ExecSpace& exec, const Matrix& A, const F& f, const X& x) {
    if constexpr (suits<Matrix, F, detail::Writable<X>>) {
      check("trispike::Analysis::bound_errors", A, f, x);
      if (has_rows(exec))
        analyst(exec, A, detail::functors_of(A))
            .refine(detail::operand_of(f), detail::operand_of(x), 0, true);
    }
    return state_->report(exec);
  }

  /// Improves x until its backward error is eps or stops halving, in five steps at most; then as
  /// bound_errors.
  template <class Matrix, class F, class X>
  Report refine(const ExecSpace& exec, const Matrix& A, const F& f, const X& x) {
    if constexpr (suits<Matrix, F, X>) {
      check("trispike::Analysis::refine", A, f, x);
      if (has_rows(exec))
        analyst(exec, A, detail::functors_of(A))
            .refine(detail::operand_of(f), detail::operand_of(x), detail::max_refinements, true);
    }
    return state_->report(exec);
  }

  /// Solves, refines, and sets all three figures. The diffusion form is not refined: its x is already
  /// more accurate than a residual can tell.
  template <class Matrix, class F, class X>
  Report solve(const ExecSpace& exec, const Matrix& A, const F& f, const X& x, Norm norm = Norm::One) {
    if constexpr (suits<Matrix, F, X>) {
      check("trispike::Analysis::solve", A, f, x);
      if (has_rows(exec)) {
        const auto functors = detail::functors_of(A);
        const auto steps = analyst(exec, A, functors);
        steps.estimate_condition(norm == Norm::One);
        steps.solve(detail::operand_of(f), detail::operand_of(x));
        steps.refine(detail::operand_of(f), detail::operand_of(x),
                     (Matrix::traits & detail::Trait::Diffusion) != 0 ? 0 : detail::max_refinements, false);
      }
    }
    return state_->report(exec);
  }

  // One figure for each system, numbered as a plan's statuses are.

  /// An estimate of 1 / (|A| |inverse(A)|), which errs upwards. Zero for a matrix that cannot be solved.
  FigureView reciprocal_condition() const { return state_->reciprocal_condition; }
  /// The least relative change in each entry of A and f that makes x exact.
  FigureView backward_error() const { return state_->backward_error; }
  /// An estimated bound on max |x - exact| / max |x|.
  FigureView forward_error() const { return state_->forward_error; }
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
      return detail::Analyst<ExecSpace, Scalar, AnyFunctors>(exec, *state_, matrix, functors);
    } else {
      return detail::CompiledAnalyst<ExecSpace, Scalar>{
          exec, *state_, matrix, detail::for_compiled_kernels<ExecSpace, Scalar>(functors)};
    }
  }

  detail::MoveOnly<detail::AnalysisState<ExecSpace, Scalar>> state_;
};

template <class ExecSpace, class Matrix, class X>
Analysis(const ExecSpace&, const Matrix&, const X&, const Options& = {})
    -> Analysis<ExecSpace, detail::PlannedScalar<X>>;

}  // namespace trispike
