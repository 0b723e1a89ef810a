// Whole lines of blocks from kept factors, with a thread for each line. The factors of neighbouring lines are
// neighbours in memory, and none of their reads depends on the sweep, so one thread keeps many in flight.
#pragma once

#include "kept_steps.hpp"

namespace trispike::detail::wide {

/// Smaller blocks are padded to M x M by zeros.
template <class N, int M>
struct KeptBlockKernel {
  static constexpr int lines = warp_team_threads, resident_teams = 1;
  struct Scratch {};

  Index slot_words() const { return Index{batch.steps} * M * batch.live_lines(lines); }

  WholeSystems<N> batch;
  KeptMemory kept;
  int block;
  Grid grid{};
  ScratchPlan scratch_plan{};

  template <class Group>
  TRISPIKE_INLINE void operator()(const Group& group, char* /*memory*/, int rank, int league) const {
    for_each_team(group, grid, rank, league, [&](int team) TRISPIKE_INLINE_LAMBDA {
      const int lane = group.partition.part;
      const auto own = batch.line(Index{team} * lines + lane);
      if (own.exists)
        batch.conclude(own, solve(own, kept.of<N>(own.id), batch.slots + rank * batch.slot_words + lane));
    });
  }

 private:
  using R = RealOf<N>;

  /// Returns the line's findings.
  TRISPIKE_INLINE unsigned solve(const typename WholeSystems<N>::Own& own, const KeptMemory::Of<N>& factored,
                                 N* slot) const {
    if (*factored.findings != 0) return *factored.findings;
    const Line& line = own.line;
    const int live = batch.live_lines(lines);
    const auto y_at = [&](int step, int row) -> N& { return slot[(step * M + row) * live]; };
    const KeptSteps<N, M, M> steps{factored.factors, {block, block, block}};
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
    if (!(size <= R(moderate_size<N>))) return Finding::Immoderate;

    TRISPIKE_UNROLL
    for (int row = 0; row < M; ++row) known[row] = N(0);
    for (int step = static_cast<int>(line.steps) - 1; step >= 0; --step) {
      TRISPIKE_UNROLL
      for (int row = 0; row < M; ++row) values[row] = row < block ? y_at(step, row) : N(0);
      steps.up(step, known, values);
      TRISPIKE_UNROLL
      for (int row = 0; row < M; ++row) {
        known[row] = values[row];
        if (row < block) store_entry(batch.x.at(line, step, row), N(values[row] + N(0)));
      }
    }
    return 0;
  }
};

}  // namespace trispike::detail::wide
