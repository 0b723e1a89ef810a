// The tips of an item's runs, and what a higher level reads and writes of them. A tip's columns are the
// `reach` unknowns before its run, the run's first and last `reach`, and those after it.
#pragma once

#include <trispike/detail/wide/runs.hpp>

namespace trispike::detail::wide {

/// The unknown of a run of this many rows that a column of its tip stands for.
TRISPIKE_INLINE int unknown_of_column(int reach, int rows, int column) {
  return column < 2 * reach ? column - reach : rows + column - 3 * reach;
}

/// Each lane's tips, from one step on.
template <class Lanes>
class Tips {
  using N = typename Lanes::Number;
  using V = typename Lanes::V;

 public:
  /// The steps of a higher level's runs.
  TRISPIKE_APART static Tips within(const Stage<N>& stage, const Runs<Lanes>& runs) {
    return {stage, stage.level(), runs,
            [&](const Run& run) { return stage.tip(stage.level(), run.first_step, run.slot); }};
  }
  /// The tips that open runs leave.
  TRISPIKE_APART static Tips above(const Stage<N>& stage, const Runs<Lanes>& runs) {
    return {stage, stage.above(), runs, [&](const Run& run) { return stage.tip_of(run); }};
  }

  TRISPIKE_APART V read(int step, Index word) const { return offsets_.load(data_ + step * step_ + word); }
  TRISPIKE_APART void write(int step, Index word, const V value) const {
    runs_.for_each([&](int lane, const Run& /*run*/) TRISPIKE_INLINE_LAMBDA {
      offsets_.store_lane(data_ + step * step_ + word, value, lane);
    });
  }

 private:
  template <class TipOf>
  TRISPIKE_INLINE Tips(const Stage<N>& stage, const Level& level, const Runs<Lanes>& runs,
                       const TipOf& tip_of)
      : runs_(runs), data_(stage.tip(level, 0, 0)), step_(stage.tip(level, 1, 0) - data_) {
    offsets_.set([&](int lane) { return tip_of(runs[lane]) - data_; });
  }

  const Runs<Lanes>& runs_;
  N* data_;
  Index step_;
  typename Lanes::Offsets offsets_;
};

/// Gives each step of a higher level's run its unknowns and their neighbours, from this word of its tip on.
/// unknown(k) is the run's unknown k. The tip of a whole ring is its own neighbour.
template <class Lanes, class Workers, class Unknown>
TRISPIKE_INLINE void hand_down(const Level& level, const Tips<Lanes>& tips, const Workers& workers, int steps,
                               int first_word, const Unknown& unknown) {
  const Stairs stairs = level.stairs;
  for (int step = 0; step < steps; ++step) {
    workers.for_each(stairs.width(), [&](int c) TRISPIKE_INLINE_LAMBDA {
      const int k = step * stairs.rows - stairs.below + c;
      tips.write(step, first_word + c, unknown(level.closes_ring ? (k + stairs.rows) % stairs.rows : k));
    });
  }
}

}  // namespace trispike::detail::wide
