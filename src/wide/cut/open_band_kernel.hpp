// The lowest level of narrow bands that are cut, or are rings, with a thread for each run. It reads and
// leaves what MergeKernel would, which takes several times as long there.
#pragma once

#include "../whole/band_tiles.hpp"
#include "merge_shape.hpp"
#include "open_band.hpp"
#include "pivoted_open_band.hpp"

namespace trispike::detail::wide {

/// The batch's lines are the level's items, its steps cover the triangle of the longest run, and its x is
/// where the unknowns go: x itself, or the candidate.
template <class N, int K, Way way, Phase phase>
struct OpenBandKernel : BandTiles<N, K, way == Way::exchanges ? 2 * K : K> {
  static constexpr bool exchanges = way == Way::exchanges, expands = phase == Phase::expand;
  using Tiles = BandTiles<N, K, exchanges ? 2 * K : K>;
  using Band = std::conditional_t<exchanges, PivotedOpenBand<N, K, expands>,
                                  std::conditional_t<expands, ExpandedBand<N, K>, ReducedBand<N, K>>>;
  /// The rows that a triangle has beyond its run's
  static constexpr int extra_rows = exchanges && expands ? 2 * K : 0;
  static constexpr bool is_indexed = true;

  Job<N> job;
  int round;

  template <class Group>
  TRISPIKE_INLINE void operator()(const Group& group, char* memory, int rank, int league) const {
    const Stage<N> stage{job.problem, job.layout, job.chunk, 0, {way, Task::solve, round}};
    if ((peek(&Queues::of(stage).agenda) >> round) % 2 == 0) return;
    auto& scratch = *reinterpret_cast<typename Tiles::Scratch*>(memory);
    bool sweeps_probe = exchanges;
    for_each_team(group, this->grid, rank, league, [&](int team) TRISPIKE_INLINE_LAMBDA {
      // The last runs are the longest, and so go first.
      const Index first = Index{team} * Tiles::lines, slots = stage.shape().lines;
      const Index item = this->batch.lines - 1 - first - group.partition.part;
      const Run run =
          item >= 0 && stage.is_wanted(Wanted::not_given_up, item % slots) ? stage.run_at(item) : Run{};
      if (!group.vote(run.span > 0)) return;
      const int tiles =
          Tiles::tiles_of(first < slots ? this->batch.steps : stage.level().run_steps + extra_rows);
      const Alone worker{};
      Band band(this->source, stage, run, worker);
      typename Tiles::template Sweeps<Band, Group> sweeps{*this,        group, scratch, band,
                                                          run.span > 0, tiles, rank,    sweeps_probe};
      const bool stores_x = stores_x_at_once(stage);
      sweeps.describe(run.line, run.first_step, run.span,
                      this->batch.x.at(stores_x ? run.line : line_of_slot(run.slot), run.first_step, 0));
      unsigned findings = sweeps.template sweep_down<expands>();
      if constexpr (expands) {
        scratch.written_steps[sweeps.lane] = run.span;
        findings |= sweeps.sweep_up(true) | (stores_x ? Finding::Written : 0U);
      } else {
        if (run.span > 0 && !band.has_given_up()) band.store_tip();
      }
      if (run.span > 0) report_and_note(stage, run.slot, findings);
    });
  }
};

}  // namespace trispike::detail::wide
