// The steps of an analysis, for operands that have been checked.
#pragma once

#include <trispike/detail/analysis/estimator.hpp>
#include <trispike/detail/analysis/verdicts.hpp>
#include <trispike/detail/plan/plan_state.hpp>

namespace trispike::detail {

template <class Exec, class Scalar>
struct AnalysisState {
  using R = RealOf<Scalar>;
  template <class T>
  using Array = Kokkos::View<T*, typename Exec::memory_space>;

  PlanState<Exec, Scalar> plan;
  Array<Scalar> work;
  Array<R> weights, reciprocal_condition, backward_error, forward_error;
  Array<Status> status;
  Array<Tally> tallies;
  Operand order;  ///< The extents and strides of work and weights

  AnalysisState() = default;

  AnalysisState(const Exec& exec, const Shape& shape, const Operand& x)
      : plan(exec, shape),
        work(Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, "trispike::work"), x.size()),
        weights(Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, "trispike::weights"), x.size()),
        reciprocal_condition(zeroed_items<R>("trispike::reciprocal_condition", exec, shape.systems())),
        backward_error(zeroed_items<R>("trispike::backward_error", exec, shape.systems())),
        forward_error(zeroed_items<R>("trispike::forward_error", exec, shape.systems())),
        status(zeroed_items<Status>("trispike::status", exec, shape.systems())),
        tallies(zeroed_items<Tally>("trispike::tallies", exec, shape.systems())),
        order(dense_like(x, x)) {
    // The estimator chooses right-hand sides that make x as large as it can be, and judges that itself.
    plan.shape.checks_solution_size = false;
  }

  template <class T>
  Operand operand(const Array<T>& array) const {
    return {array.data(), sizeof(T), order.rank, order.extent, order.stride};
  }

  Report report(const Exec& exec) const {
    return Reporter<Exec>::summarise(exec, status.data(), plan.shape.systems());
  }
};

template <class Exec, class Scalar, class AnyFunctors>
class Analyst {
  using R = RealOf<Scalar>;

 public:
  Analyst(const Exec& exec, const AnalysisState<Exec, Scalar>& state, const MatrixOperands& matrix,
          const AnyFunctors& functors)
      : exec_(exec), state_(state), matrix_(matrix), functors_(functors) {}

  /// The 1-norm's condition number is that of the adjoint in the infinity norm.
  void estimate_condition(bool one_norm) const {
    const bool diffusion = form().is_diffusion();
    const unsigned traits = one_norm ? unsigned{Trait::Adjoint} : 0U;
    measure_rows(exec_, bench_, form(traits), false);
    estimate(traits, false);
    judge_condition(exec_, bench_, verdicts_, false, diffusion);
    if (state_.report(exec_).ok()) return;
    measure_rows(exec_, bench_, form(), true);
    estimate(0, true);
    judge_condition(exec_, bench_, verdicts_, true, diffusion);
  }

  void solve(const Operand& f, const Operand& x) const {
    state_.plan.enqueue(exec_, Indexing(state_.plan.shape, x), matrix_, functors_, f, x);
    judge_solve(exec_, bench_, verdicts_);
  }

  /// Refines x in at most this many steps, and bounds its errors.
  void refine(const Operand& f, const Operand& x, int steps, bool with_status) const {
    for (int step = 0;; ++step) {
      measure_residual(exec_, bench_, form(), indexing_.strided<const Scalar>(f),
                       indexing_.strided<const Scalar>(x));
      if (step == steps || count_refining(exec_, bench_, step == 0) == 0) break;
      solve_for_work(0);
      add_correction(exec_, bench_, form(), indexing_.strided<Scalar>(x));
    }
    measure_rows(exec_, bench_, form(), false);
    estimate(0, true);
    judge_errors(exec_, bench_, verdicts_, with_status);
  }

 private:
  Form<Scalar, AnyFunctors> form(unsigned toggled = 0) const {
    return {make_sources<Scalar>(indexing_, matrix_.toggled(toggled)), functors_};
  }

  void solve_for_work(unsigned toggled) const {
    state_.plan.enqueue(exec_, indexing_, matrix_.toggled(toggled), functors_, work_, work_);
  }

  void estimate(unsigned traits, bool weighted) const {
    estimate_inverse(exec_, bench_, weighted, [&](unsigned toggled) { solve_for_work(traits ^ toggled); });
  }

  const Exec& exec_;
  const AnalysisState<Exec, Scalar>& state_;
  MatrixOperands matrix_;
  AnyFunctors functors_;
  Operand work_ = state_.operand(state_.work);
  Indexing indexing_{state_.plan.shape, work_};
  Bench<Scalar> bench_{indexing_.systems(matrix_.lengths, state_.plan.status.data()),
                       indexing_.rows_fastest(), state_.tallies.data(), indexing_.strided<Scalar>(work_),
                       indexing_.strided<R>(state_.operand(state_.weights))};
  Verdicts<R> verdicts_{state_.reciprocal_condition.data(), state_.backward_error.data(),
                        state_.forward_error.data(), state_.status.data()};
};

/// The same steps, as the library has compiled them.
template <class Exec, class Scalar>
struct CompiledAnalyst {
  const Exec& exec;
  const AnalysisState<Exec, Scalar>& state;
  MatrixOperands matrix;
  CompiledFunctors<Exec, Scalar> functors;

  void estimate_condition(bool one_norm) const;
  void solve(const Operand& f, const Operand& x) const;
  void refine(const Operand& f, const Operand& x, int steps, bool with_status) const;
};

}  // namespace trispike::detail
