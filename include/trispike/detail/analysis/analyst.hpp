// The steps of an analysis, for operands that have been checked.
#pragma once

#include <trispike/detail/analysis/estimator.hpp>
#include <trispike/detail/analysis/results.hpp>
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
  Array<SystemNorms> norms;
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
        norms(zeroed_items<SystemNorms>("trispike::norms", exec, shape.systems())),
        order(dense_like(x, x)) {
    // The estimator chooses right-hand sides that make x as large as it can be, so a huge x must not be
    // reported by the solver.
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

  /// Estimates each system's condition number; that in the 1-norm is the adjoint's in the infinity norm. If
  /// any system then looks singular, the estimate is repeated with the rows scaled, and decides its status.
  void estimate_condition(bool one_norm) const {
    const bool diffusion = form().is_diffusion();
    const unsigned traits = one_norm ? unsigned{Trait::Adjoint} : 0U;
    measure_rows(exec_, arrays_, form(traits), false);
    estimate(traits, false);
    store_condition(exec_, arrays_, results_, false, diffusion);
    if (state_.report(exec_).ok()) return;
    measure_rows(exec_, arrays_, form(), true);
    estimate(0, true);
    store_condition(exec_, arrays_, results_, true, diffusion);
  }

  void solve(const Operand& f, const Operand& x) const {
    state_.plan.enqueue(exec_, Indexing(state_.plan.shape, x), matrix_, functors_, f, x);
    merge_solve_status(exec_, arrays_, results_);
  }

  /// Refines x in at most this many steps, and bounds its errors.
  void refine(const Operand& f, const Operand& x, int steps, bool with_status) const {
    for (int step = 0;; ++step) {
      measure_residual(exec_, arrays_, form(), indexing_.strided<const Scalar>(f),
                       indexing_.strided<const Scalar>(x));
      if (step == steps || count_refining(exec_, arrays_, step == 0) == 0) break;
      solve_for_work(0);
      add_correction(exec_, arrays_, form(), indexing_.strided<Scalar>(x));
    }
    measure_rows(exec_, arrays_, form(), false);
    estimate(0, true);
    store_error_bounds(exec_, arrays_, results_, with_status);
  }

 private:
  Form<Scalar, AnyFunctors> form(unsigned toggled = 0) const {
    return {make_sources<Scalar>(indexing_, matrix_.toggled(toggled)), functors_};
  }

  void solve_for_work(unsigned toggled) const {
    state_.plan.enqueue(exec_, indexing_, matrix_.toggled(toggled), functors_, work_, work_);
  }

  void estimate(unsigned traits, bool weighted) const {
    estimate_inverse(exec_, arrays_, weighted, [&](unsigned toggled) { solve_for_work(traits ^ toggled); });
  }

  const Exec& exec_;
  const AnalysisState<Exec, Scalar>& state_;
  MatrixOperands matrix_;
  AnyFunctors functors_;
  Operand work_ = state_.operand(state_.work);
  Indexing indexing_{state_.plan.shape, work_};
  AnalysisArrays<Scalar> arrays_{indexing_.systems(matrix_.lengths, state_.plan.status.data()),
                                 indexing_.rows_fastest(), state_.norms.data(),
                                 indexing_.strided<Scalar>(work_),
                                 indexing_.strided<R>(state_.operand(state_.weights))};
  AnalysisResults<R> results_{state_.reciprocal_condition.data(), state_.backward_error.data(),
                              state_.forward_error.data(), state_.status.data()};
};

/// Analyst's steps as the library has compiled them, so that the user's file instantiates no kernel.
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
