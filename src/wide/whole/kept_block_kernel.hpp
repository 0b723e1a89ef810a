// Whole lines of blocks from kept factors, with a thread for each line. The factors of neighbouring lines are
// neighbours in memory, and none of their reads depends on the sweep, so one thread keeps many in flight.
#pragma once

#include "kept_steps.hpp"

namespace trispike::detail::wide {

/// Smaller blocks are padded to M x M by zeros.
template <class N, int M>
struct KeptBlockKernel {
  static constexpr int lines = whole_team_threads;
  struct Scratch {};

  static TileShape shape() { return {lines, 1}; }
  static Index slot_words(Index steps, int live_lines) { return steps * M * live_lines; }

  WholeSystems<N> batch;
  KeptMemory kept;
  Grid grid;
  ScratchPlan scratch_plan;
  int block;

  template <class Group>
  TRISPIKE_INLINE void operator()(const Group& group, char* /*memory*/, int rank, int league) const {
    for_each_team(group, grid, rank, league, [&](int team) TRISPIKE_INLINE_LAMBDA {
      const Index id = Index{team} * lines + group.partition.line;
      if (id >= batch.systems.count()) return;
      const auto own = batch.system(id);
      own.conclude(
          solve(own.line, kept.of<N>(id), batch.slots + rank * batch.slot_words + group.partition.line));
    });
  }

 private:
  using R = RealOf<N>;

  TRISPIKE_INLINE Status solve(const Line& line, const KeptMemory::Of<N>& own, N* slot) const {
    if ((own.findings & Finding::Unstable) != 0) return unfinished;
    const int live = static_cast<int>(Kokkos::min(batch.systems.count(), Index{lines}));
    const auto y_at = [&](int step, int row) -> N& { return slot[(step * M + row) * live]; };
    const KeptSteps<N, M, M> steps{own.factors, {block, block}};
    N known[M] = {}, values[M];
    R size(0);
    for (int step = 0; step < line.steps; ++step) {
      TRISPIKE_UNROLL
      for (int row = 0; row < M; ++row)
        values[row] = row < block ? load_entry(batch.f.at(line, step, row)) : N(0);
      steps.down(step, known, values);
      TRISPIKE_UNROLL
      for (int row = 0; row < M; ++row) {
        known[row] = values[row];
        size = size + magnitude(values[row]);
        if (row < block) y_at(step, row) = values[row];
      }
    }
    if (!(size <= R(moderate_size<N>))) return unfinished;

    size = 0;
    TRISPIKE_UNROLL
    for (int row = 0; row < M; ++row) known[row] = N(0);
    for (int step = static_cast<int>(line.steps) - 1; step >= 0; --step) {
      TRISPIKE_UNROLL
      for (int row = 0; row < M; ++row) values[row] = row < block ? y_at(step, row) : N(0);
      steps.up(step, known, values);
      TRISPIKE_UNROLL
      for (int row = 0; row < M; ++row) {
        known[row] = values[row];
        size = size + magnitude(values[row]);
        if (row < block) store_entry(batch.x.at(line, step, row), N(values[row] + N(0)));
      }
    }
    return status_of_finished(size, (own.findings & Finding::ProbeIsHuge) != 0);
  }
};

}  // namespace trispike::detail::wide
