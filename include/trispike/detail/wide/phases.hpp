// The phases of a round, and their order. A driver runs each phase on all its items, and finishes it before
// the next: by launching a kernel, or by a loop in the calling thread or team.
#pragma once

#include <trispike/detail/wide/residual.hpp>
#include <trispike/detail/wide/run_solver.hpp>

namespace trispike::detail::wide {

enum class Phase {
  // For each item of a level
  reduce,
  expand,
  measure,
  deliver,
  // For each system
  begin,
  store_edges,
  decide
};

TRISPIKE_INLINE constexpr bool is_for_systems(Phase phase) { return phase >= Phase::begin; }

/// Whether a phase has anything to do for a system.
template <class N>
TRISPIKE_INLINE bool has_work(const Stage<N>& stage, Phase phase, Index slot) {
  if (phase == Phase::begin) return true;
  if (phase == Phase::deliver) return stage.is_wanted(Wanted::to_deliver, slot);
  return stage.is_wanted(
      phase == Phase::measure || phase == Phase::store_edges ? Wanted::measured : Wanted::in_round, slot);
}

/// What MPI ranks must have from one another before a phase.
enum class Shared { tips, findings, edges, norms };

template <class Lanes, class Known, class Workers>
TRISPIKE_INLINE void work_on_item(const Stage<typename Lanes::Number>& stage, Phase phase, Index item,
                                  const Workers& workers) {
  if (phase == Phase::measure) return Residual<Lanes, Known, Workers>::run(stage, item, workers);
  if (phase == Phase::deliver) return Delivery<Lanes, Workers>::run(stage, item, workers);
  RunSolver<Lanes, Known, Workers>::run(stage, item, workers, phase == Phase::reduce);
}

template <class N>
TRISPIKE_INLINE void begin_system(const Stage<N>& stage, Index slot) {
  stage.findings(slot) = 0;
  stage.norms(slot) = {};
  stage.progress(slot) = {Progress::finished, 0, false};
  if (slot >= stage.chunk.live) return;
  const Systems& systems = stage.problem.systems;
  const Index id = stage.chunk.first + slot, number = systems.number(id), length = systems.span_of(id).length;
  const Task task = stage.round.task;
  if (task == Task::solve && stage.chunk.outcomes != nullptr) {
    const Outcome outcome = stage.chunk.outcomes[id];
    if (outcome == Outcome::solved || (outcome == Outcome::deferred && stage.shape().merges)) return;
  }
  if (length > 0) {
    stage.progress(slot).round = 0;
  } else if (task == Task::solve) {
    systems.status[number] = length < 0 ? Status::InvalidArgument : Status::Ok;
  } else if (task == Task::replay) {
    stage.chunk.outcomes[id] = Outcome::refused;
  }
}

/// For a live slot.
template <class N>
TRISPIKE_INLINE Verdict<N> verdict_on(const Stage<N>& stage, Index slot) {
  const Systems& systems = stage.problem.systems;
  return {stage.problem.method,
          stage.round,
          stage.shape().stairs.width(),
          stage.findings(slot),
          stage.norms(slot),
          stage.progress(slot),
          systems.status[systems.number(stage.chunk.first + slot)]};
}

template <class N>
TRISPIKE_INLINE void decide_on_system(const Stage<N>& stage, Index slot) {
  const unsigned findings = stage.findings(slot);
  if (stage.round.task == Task::factor) {
    stage.kept_findings(slot) = lasting(findings);
    return;
  }
  const Verdict<N> verdict = verdict_on(stage, slot);
  if (stage.round.task == Task::replay) {
    const bool is_solved = (findings | stage.kept_findings(slot)) == 0;
    stage.chunk.outcomes[stage.chunk.first + slot] = is_solved ? Outcome::solved : Outcome::refused;
    if (is_solved) verdict.status = Status::Ok;
    return;
  }
  verdict.reach();
  stage.findings(slot) = 0;
  stage.norms(slot) = {};
}

template <class N>
TRISPIKE_INLINE void work_on_system(const Stage<N>& stage, Phase phase, Index slot) {
  if (!has_work(stage, phase, slot)) return;
  if (phase == Phase::begin) begin_system(stage, slot);
  if (phase == Phase::store_edges) store_edges(stage, slot);
  if (phase == Phase::decide) decide_on_system(stage, slot);
}

/// A driver has run(phase, level, round), share(what, level), and may_have_work(phase, round), which is false
/// only if no system has work in that phase.
TRISPIKE_ON_EITHER_SIDE
template <class Driver>
TRISPIKE_INLINE void work_on_round(const Driver& driver, const Layout& layout, Round round, bool solves) {
  for (int level = 0; level + 1 < layout.depth; ++level) {
    driver.run(Phase::reduce, level, round);
    if (layout.levels[level + 1].spans_ranks) driver.share(Shared::tips, level + 1);
  }
  for (int level = layout.depth - 1; level >= 0; --level) driver.run(Phase::expand, level, round);
  driver.share(Shared::findings, 0);
  if (solves && driver.may_have_work(Phase::measure, round)) {
    if (layout.shape.holders > 1) driver.run(Phase::store_edges, 0, round);
    driver.share(Shared::edges, 0);
    driver.run(Phase::measure, 0, round);
    driver.share(Shared::norms, 0);
  }
  driver.run(Phase::decide, 0, round);
}

/// Solves a chunk, factors it or replays it.
TRISPIKE_ON_EITHER_SIDE
template <class Driver>
TRISPIKE_INLINE void work_on_chunk(const Driver& driver, const Layout& layout, Method method, Task task) {
  const bool solves = task == Task::solve;
  const Round first = solves ? round_at(method, 0) : Round{Way::diagonal, task};
  driver.run(Phase::begin, 0, first);
  for (int index = 0; index < (solves ? round_count(method) : 1); ++index) {
    const Round round = index == 0 ? first : round_at(method, index);
    if (driver.may_have_work(Phase::expand, round)) work_on_round(driver, layout, round, solves);
  }
  if (solves && driver.may_have_work(Phase::deliver, first)) driver.run(Phase::deliver, 0, first);
}

}  // namespace trispike::detail::wide
