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
  Array<std::uint64_t> norm_words;
  Array<Index> unknowns;  ///< The begin and the end of each system of blocks, counted in unknowns
  Operand order;          ///< The extents and strides of work and weights

  AnalysisState() = default;

  AnalysisState(const Exec& exec, const Shape& shape, const Operand& x)
      : plan(exec, shape),
        work(Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, "trispike::work"), x.size()),
        weights(Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, "trispike::weights"), x.size()),
        reciprocal_condition(zeroed_items<R>("trispike::reciprocal_condition", exec, shape.systems())),
        backward_error(zeroed_items<R>("trispike::backward_error", exec, shape.systems())),
        forward_error(zeroed_items<R>("trispike::forward_error", exec, shape.systems())),
        status(zeroed_items<Status>("trispike::status", exec, shape.systems())),
        norm_words(
            zeroed_items<std::uint64_t>("trispike::norms", exec, NormArrays::words_for(shape.systems()))),
        unknowns(zeroed_items<Index>("trispike::unknowns", exec, shape.block > 0 ? 2 * shape.systems() : 0)),
        order(dense_like(x, shape.block > 0 ? with_unknowns_together(x, shape.options.axis) : x)) {
    // The estimator chooses right-hand sides that make x as large as it can be, so a huge x must not be
    // reported by the solver.
    plan.shape.checks_solution_size = false;
  }

  template <class T>
  Operand operand(const Array<T>& array) const {
    return {array.data(), sizeof(T), order.rank, order.extent, order.stride};
  }

  NormArrays norms() const { return {norm_words.data(), plan.shape.systems()}; }

  Report report(const Exec& exec) const {
    return Reporter<Exec>::summarise(exec, status.data(), plan.shape.systems());
  }

 private:
  /// The estimator counts the unknowns of a line of blocks as rows, so they must be equally far apart.
  static Operand with_unknowns_together(Operand x, int axis) {
    for (Index& stride : x.stride) stride += 3;
    x.stride[x.rank - 1] = 1;
    x.stride[axis] = 2;
    return x;
  }
};

/// What the steps of an analysis ask of a tridiagonal matrix. `traits` are toggled in it.
template <class Exec, class Scalar, class AnyFunctors>
struct TridiagonalSubject {
  const Exec& exec;
  const AnalysisState<Exec, Scalar>& state;
  MatrixOperands matrix;
  AnyFunctors functors;
  Operand work = state.operand(state.work);
  Indexing indexing{state.plan.shape, work};
  AnalysisArrays<Scalar> arrays{indexing.systems(matrix.bounds, state.plan.status.data()),
                                indexing.rows_fastest(), state.norms(), indexing.strided<Scalar>(work),
                                indexing.strided<RealOf<Scalar>>(state.operand(state.weights))};

  Form<Scalar, AnyFunctors> form(unsigned traits = 0) const {
    return {make_sources<Scalar>(indexing, matrix.toggled(traits)), functors};
  }
  bool is_diffusion() const { return form().is_diffusion(); }

  void solve(unsigned traits, const Operand& f, const Operand& x) const {
    state.plan.enqueue(exec, Indexing(state.plan.shape, x), matrix.toggled(traits), functors, f, x);
  }
  void sum_rows(unsigned traits, bool as_weights) const {
    measure_rows(exec, arrays, form(traits), as_weights);
  }
  void find_residual(const Operand& f, const Operand& x) const {
    measure_residual(exec, arrays, form(), indexing.strided<const Scalar>(f),
                     indexing.strided<const Scalar>(x));
  }
  void correct(const Operand& x) const { add_correction(exec, arrays, form(), indexing.strided<Scalar>(x)); }
};

/// `Subject` is a TridiagonalSubject, or its like for bands and blocks.
template <class Subject>
struct Analyst {
  Subject subject;

  /// Estimates each system's condition number; the condition number in the 1-norm is that of the adjoint in
  /// the infinity norm. If any system then looks singular, the estimate is repeated with the rows scaled, and
  /// decides its status.
  void estimate_condition(bool one_norm) const {
    const unsigned traits = one_norm ? unsigned{Trait::Adjoint} : 0U;
    subject.sum_rows(traits, false);
    estimate(traits, false);
    store_condition(subject.exec, subject.arrays, results(), false, subject.is_diffusion());
    if (subject.state.report(subject.exec).ok()) return;
    subject.sum_rows(0, true);
    estimate(0, true);
    store_condition(subject.exec, subject.arrays, results(), true, subject.is_diffusion());
  }

  void solve(const Operand& f, const Operand& x) const {
    subject.solve(0, f, x);
    merge_solve_status(subject.exec, subject.arrays, results());
  }

  /// Refines x in at most this many steps, and bounds its errors.
  void refine(const Operand& f, const Operand& x, int steps, bool with_status) const {
    for (int step = 0;; ++step) {
      subject.find_residual(f, x);
      if (step == steps || count_refining(subject.exec, subject.arrays, step == 0) == 0) break;
      subject.solve(0, subject.work, subject.work);
      subject.correct(x);
    }
    subject.sum_rows(0, false);
    estimate(0, true);
    store_error_bounds(subject.exec, subject.arrays, results(), with_status);
  }

 private:
  auto results() const {
    const auto& state = subject.state;
    return AnalysisResults<typename std::remove_cvref_t<decltype(state)>::R>{
        state.reciprocal_condition.data(), state.backward_error.data(), state.forward_error.data(),
        state.status.data()};
  }

  void estimate(unsigned traits, bool weighted) const {
    estimate_inverse(subject.exec, subject.arrays, weighted,
                     [&](unsigned toggled) { subject.solve(traits ^ toggled, subject.work, subject.work); });
  }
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

/// The compiled steps for bands and blocks, whose functors have been evaluated.
template <class Exec, class Scalar>
struct WideAnalyst {
  const Exec& exec;
  const AnalysisState<Exec, Scalar>& state;
  WideOperands matrix;

  void estimate_condition(bool one_norm) const;
  void solve(const Operand& f, const Operand& x) const;
  void refine(const Operand& f, const Operand& x, int steps, bool with_status) const;
};

}  // namespace trispike::detail
