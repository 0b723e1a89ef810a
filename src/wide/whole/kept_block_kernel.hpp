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
    const int count = static_cast<int>(line.steps);
    R size(0);
    sweep(
        count,
        [&](int step, int row) TRISPIKE_INLINE_LAMBDA { return load_entry(batch.f.at(line, step, row)); },
        [&](int step, const auto& known, auto& values)
            TRISPIKE_INLINE_LAMBDA { steps.down(step, known, values); },
        [&](int step, int row, const N& y)
            TRISPIKE_INLINE_LAMBDA { size = size + magnitude(y_at(step, row) = y); });
    if (!(size <= R(moderate_size<N>))) return Finding::Immoderate;
    const int last = count - 1;
    sweep(
        count, [&](int turn, int row) TRISPIKE_INLINE_LAMBDA { return y_at(last - turn, row); },
        [&](int turn, const auto& known, auto& values)
            TRISPIKE_INLINE_LAMBDA { steps.up(last - turn, known, values); },
        [&](int turn, int row, const N& x)
            TRISPIKE_INLINE_LAMBDA { store_entry(batch.x.at(line, last - turn, row), N(x + N(0))); });
    return 0;
  }

  /// Takes a line's steps in turn: reads a step's values, calls take(turn, those of the turn before, them),
  /// and writes them. No read may pass a write, so a few steps are read and taken before any is written.
  /// Turns beyond the line repeat its last, and are dropped.
  template <class Read, class Take, class Write>
  TRISPIKE_INLINE void sweep(int turns, const Read& read, const Take& take, const Write& write) const {
    constexpr int at_once = kept_steps_at_once<M>;
    N known[M] = {};
    TRISPIKE_NO_UNROLL
    for (int first = 0; first < turns; first += at_once) {
      N values[at_once][M];
      TRISPIKE_UNROLL
      for (int k = 0; k < at_once; ++k) {
        const int turn = Kokkos::min(first + k, turns - 1);
        TRISPIKE_UNROLL
        for (int row = 0; row < M; ++row) values[k][row] = row < block ? read(turn, row) : N(0);
        take(turn, known, values[k]);
        TRISPIKE_UNROLL
        for (int row = 0; row < M; ++row) known[row] = values[k][row];
      }
      TRISPIKE_UNROLL
      for (int k = 0; k < at_once; ++k) {
        TRISPIKE_UNROLL
        for (int row = 0; row < M; ++row) {
          if (first + k < turns && row < block) write(first + k, row, values[k][row]);
        }
      }
    }
  }
};

}  // namespace trispike::detail::wide
