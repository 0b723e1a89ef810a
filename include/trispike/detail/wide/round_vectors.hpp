// What a round's elimination solves for, and where its unknowns go.
#pragma once

#include <trispike/detail/wide/runs.hpp>

namespace trispike::detail::wide {

/// f, or in a refinement the residual
template <class Lanes, class N>
TRISPIKE_INLINE VectorRows<Lanes> rhs_rows(const Stage<N>& stage, const Runs<Lanes>& runs) {
  return stage.round.task == Task::refine ? VectorRows<Lanes>(runs, stage.by_slot(stage.layout.change), true)
                                          : VectorRows<Lanes>(runs, stage.problem.f, false);
}

/// The factor on rhs_rows()
template <class Lanes, class N>
TRISPIKE_INLINE RealOf<typename Lanes::V> rhs_unit(const Stage<N>& stage, const Runs<Lanes>& runs) {
  return stage.round.task == Task::refine ? RealOf<typename Lanes::V>(1) : units_of(stage, runs);
}

/// solver.for_each_unknown(function) calls function(step, row, value). A thread that has a whole system knows
/// whether it is certified, and then needs no candidate.
template <bool IsSerial, class Lanes, class N, class Solver>
TRISPIKE_INLINE void store_unknowns(const Stage<N>& stage, const Runs<Lanes>& runs, const Solver& solver) {
  using V = typename Lanes::V;
  bool is_final = IsSerial && stage.layout.depth == 1;
  runs.for_each([&](int /*lane*/, const Run& run) TRISPIKE_INLINE_LAMBDA {
    is_final = is_final && is_certified(stage.round, stage.findings(run.slot));
  });
  const VectorRows<Lanes> x(runs, is_final ? stage.problem.x : stage.by_slot(stage.layout.candidate),
                            !is_final);
  solver.for_each_unknown([&](int step, int a, const V& value)
                              TRISPIKE_INLINE_LAMBDA { x.write(step, a, value); });
  runs.for_each([&](int /*lane*/, const Run& run) TRISPIKE_INLINE_LAMBDA {
    if (is_final) stage.findings(run.slot) |= Finding::Written;
  });
}

/// Takes the unknowns of a refinement, as store_unknowns() takes those of a solve.
template <class Lanes, class N, class Solver>
TRISPIKE_INLINE void add_correction(const Stage<N>& stage, const Runs<Lanes>& runs, const Solver& solver) {
  using V = typename Lanes::V;
  const VectorRows<Lanes> x(runs, stage.by_slot(stage.layout.candidate), true),
      change(runs, stage.by_slot(stage.layout.change), true);
  solver.for_each_unknown([&](int step, int a, const V& value) TRISPIKE_INLINE_LAMBDA {
    const V correction = as_correction(value);
    change.write(step, a, correction);
    x.write(step, a, x.read(step, a) + correction);
  });
}

}  // namespace trispike::detail::wide
