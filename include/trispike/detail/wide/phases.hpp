// The phases of a solve, and their order. A driver runs each phase on all its items, and finishes it before
// the next: by launching a kernel, or by a loop in the calling thread or team.
#pragma once

#include <trispike/detail/wide/attempt.hpp>
#include <trispike/detail/wide/fallback.hpp>
#include <trispike/detail/wide/one_run.hpp>

namespace trispike::detail::wide {

enum class Phase {
  // For each pack of runs
  factor,
  sweep,
  expand,
  // For each run
  survey,
  reduce_by_reflections,
  expand_by_reflections,
  measure,
  deliver,
  // For each system
  clear_matrix,
  clear,
  store_edges,
  conclude
};

TRISPIKE_INLINE constexpr bool is_of_attempt(Phase phase) { return phase <= Phase::expand; }
TRISPIKE_INLINE constexpr bool is_for_systems(Phase phase) { return phase >= Phase::clear_matrix; }

/// What MPI ranks must have from one another before a phase.
enum class Shared { tips, rhs, rotated_tips, edges, matrix_flags, flags, norms };

TRISPIKE_INLINE Index items_of(Phase phase, const Layout& layout, int level) {
  const Index lines =
      phase == Phase::factor || phase == Phase::clear_matrix ? layout.shape.matrix_lines : layout.shape.lines;
  return is_of_attempt(phase)    ? layout.packs(layout.levels[level], lines)
         : is_for_systems(phase) ? lines
                                 : layout.levels[level].runs * lines;
}

template <class Runs, class AnyStairs, class AnyCrew = Alone>
TRISPIKE_INLINE void run_attempt(const Stage<typename Runs::Number>& stage, Phase phase, Index item,
                                 const AnyCrew& crew = {}) {
  Attempt<Runs, AnyStairs> attempt(stage, item,
                                   phase == Phase::factor ? stage.shape.matrix_lines : stage.shape.lines);
  if (phase == Phase::factor) return attempt.factor(crew);
  crew.for_each(1, [&](int /*first*/) TRISPIKE_INLINE_LAMBDA {
    if (!attempt.is_in_vain()) phase == Phase::sweep ? attempt.sweep() : attempt.expand();
  });
}

/// Whether these fixed stairs can run a phase. Only the attempt has them for runs that leave tips.
template <class Fixed, class N>
bool may_run_with(const Stage<N>& stage, Phase phase) {
  return Fixed::suit(stage.level.stairs) &&
         (is_of_attempt(phase) || (stage.is_lowest && !stage.level.is_open && !stage.shape.is_ring));
}

/// Every phase that is not the attempt's.
template <class AnyStairs = Stairs, class N, class AnyCrew = Alone>
TRISPIKE_INLINE void run_checks(const Stage<N>& stage, Phase phase, int round, Index item,
                                const AnyCrew& crew = {}) {
  const Judge<N, AnyStairs> judge(stage, round);
  switch (phase) {
    case Phase::survey:
      return judge.survey(item, crew);
    case Phase::reduce_by_reflections:
      return Fallback<N, AnyStairs, AnyCrew>(stage, round, item, crew).reduce();
    case Phase::expand_by_reflections:
      return Fallback<N, AnyStairs, AnyCrew>(stage, round, item, crew).expand();
    case Phase::measure:
      return judge.measure(item, crew);
    case Phase::deliver:
      return judge.deliver(item, crew);
    default:
      crew.for_each(1, [&](int /*first*/) TRISPIKE_INLINE_LAMBDA {
        if (phase == Phase::clear_matrix) stage.matrix_flags[item] = 0;
        if (phase == Phase::clear) judge.clear(item);
        if (phase == Phase::store_edges) judge.store_edges(item);
        if (phase == Phase::conclude) judge.conclude(item);
      });
  }
}

/// A driver has run(phase, level, round), share(what, level), and may_need_residuals(), which is false only
/// if no system does.
TRISPIKE_ON_EITHER_SIDE
template <class Driver>
TRISPIKE_INLINE void factor_chunk(const Driver& driver, const Layout& layout, Method method) {
  if (method == Method::Givens) return;
  driver.run(Phase::clear_matrix, 0, 0);
  for (int level = 0; level < layout.depth; ++level) {
    if (layout.levels[level].spans_ranks) driver.share(Shared::tips, level);
    driver.run(Phase::factor, level, 0);
  }
  driver.share(Shared::matrix_flags, 0);
}

/// The chunk's matrices have been factored.
TRISPIKE_ON_EITHER_SIDE
template <class Driver>
TRISPIKE_INLINE void solve_chunk(const Driver& driver, const Layout& layout, Method method) {
  driver.run(Phase::clear, 0, 0);
  if (method != Method::Givens) {
    for (int level = 0; level < layout.depth; ++level) {
      if (layout.levels[level].spans_ranks) driver.share(Shared::rhs, level);
      driver.run(Phase::sweep, level, 0);
    }
    driver.share(Shared::flags, 0);
    for (int level = layout.depth - 1; level >= 0; --level) driver.run(Phase::expand, level, 0);
  }
  if (driver.may_need_residuals()) {
    driver.run(Phase::survey, 0, 0);
    driver.share(Shared::flags, 0);
    // The second round refines. Method::Monotone has only the attempt's candidate.
    const int levels = method == Method::Monotone ? 0 : layout.depth;
    for (int round = 0; round < (method == Method::Monotone ? 1 : 2); ++round) {
      for (int level = 0; level < levels; ++level) {
        if (layout.levels[level].spans_ranks) driver.share(Shared::rotated_tips, level);
        driver.run(Phase::reduce_by_reflections, level, round);
      }
      for (int level = levels - 1; level >= 0; --level)
        driver.run(Phase::expand_by_reflections, level, round);
      if (layout.shape.holders > 1) {
        driver.run(Phase::store_edges, 0, round);
        driver.share(Shared::edges, 0);
      }
      driver.run(Phase::measure, 0, round);
      driver.share(Shared::norms, 0);
    }
    driver.share(Shared::flags, 0);
    driver.run(Phase::deliver, 0, 0);
  }
  driver.run(Phase::conclude, 0, 0);
}

}  // namespace trispike::detail::wide
