// Whole bands, with a thread for each. A team stages a few rows of its lines at a time, so that it reads and
// writes them along whichever way they lie in memory, and the next rows arrive while it works on these.
#pragma once

#include "band_rows.hpp"

namespace trispike::detail::wide {

/// `Band` is EliminatedBand or KeptBand, of half-width K.
template <class N, int K, class Band>
struct BandKernel {
  static constexpr int lines = whole_team_threads, arrays = Band::diagonals + 1;
  static constexpr int tile_rows = Band::staged_bytes / std::max<int>(sizeof(N), 8);

  struct Scratch {
    /// Two tiles, by array, row and line. The padding keeps the rows of a line on different banks.
    N tiles[2][arrays][tile_rows][lines + 1];
    const N* inputs[arrays][lines];  ///< f comes first.
    N* outputs[lines];
    int steps[lines];  ///< For the sweep up, 0 if the line is unfinished
  };

  static TileShape shape() { return {lines, 1}; }
  static Index slot_words(Index steps, int live_lines) {
    return ((steps - 1) / tile_rows + 1) * tile_rows * Band::kept_words * live_lines;
  }

  WholeSystems<N> batch;
  typename Band::Source source;
  Grid grid;
  ScratchPlan scratch_plan;
  bool rows_fastest = batch.x.array.row < batch.x.array.axis[0];

  template <class Group>
  TRISPIKE_INLINE void operator()(const Group& group, char* memory, int rank, int league) const {
    for_each_team(group, grid, rank, league, [&](int team) TRISPIKE_INLINE_LAMBDA {
      solve(group, *reinterpret_cast<Scratch*>(memory), Index{team} * lines + group.partition.line,
            batch.slots + rank * batch.slot_words);
    });
  }

 private:
  using R = RealOf<N>;

  template <class Group>
  TRISPIKE_INLINE void solve(const Group& group, Scratch& scratch, Index id, N* slots) const {
    const int lane = group.partition.line, tiles = (static_cast<int>(batch.systems.rows) - 1) / tile_rows + 1;
    const int live = static_cast<int>(Kokkos::min(batch.systems.count(), Index{lines}));
    const auto own = batch.system(id);
    const int steps = static_cast<int>(own.line.steps);
    describe(scratch, lane, own.line);
    Band band(source, Kokkos::min(id, batch.systems.count() - 1), own.line);
    const auto slot = [&](int i, int word) { return slots + ((i * Band::kept_words + word) * live + lane); };

    R size(0);
    const auto sweep_down = [&](int tile, auto& staged) TRISPIKE_INLINE_LAMBDA {
      N kept[tile_rows][Band::kept_words];
      TRISPIKE_UNROLL
      for (int row = 0; row < tile_rows; ++row) {
        const int i = tile * tile_rows + row;
        band.down(
            i, [&](int d) { return staged[1 + d][row][lane]; }, i < steps ? staged[0][row][lane] : N(0),
            kept[row]);
        size = size + magnitude(kept[row][0]);
      }
      for_each_kept([&](int row, int word) {
        if (lane < live) *slot(tile * tile_rows + row, word) = kept[row][word];
      });
    };
    pipeline(
        group, scratch, tiles, [&](int tile, auto& staged) { stage_inputs(scratch, lane, tile, staged); },
        sweep_down);
    const bool holds = band.holds() && size <= R(moderate_size<N>);
    scratch.steps[lane] = holds ? steps : 0;

    // A ring is swept up twice, since its x depends on the first rows of g.
    bool is_ring = false;
    if constexpr (Band::may_be_ring) is_ring = band.is_ring();
    for (bool writes = !is_ring;; writes = true) {
      N later[K] = {};
      size = 0;
      const auto stage_slot = [&](int turn, auto& staged) TRISPIKE_INLINE_LAMBDA {
        for_each_kept([&](int row, int word) {
          start_copy(&staged[word][row][lane], slot((tiles - 1 - turn) * tile_rows + row, word), lane < live);
        });
      };
      const auto sweep_up = [&](int turn, auto& staged) TRISPIKE_INLINE_LAMBDA {
        const int first = (tiles - 1 - turn) * tile_rows;
        N x[tile_rows];
        TRISPIKE_UNROLL
        for (int row = tile_rows - 1; row >= 0; --row) {
          N kept[Band::kept_words];
          TRISPIKE_UNROLL
          for (int word = 0; word < Band::kept_words; ++word) kept[word] = staged[word][row][lane];
          x[row] = band.up(first + row, kept, later);
          push_front(later, x[row]);
        }
        if (!writes) return;
        if constexpr (Band::may_be_ring) {
          if (is_ring) {
            TRISPIKE_UNROLL
            for (int row = 0; row < tile_rows; ++row) x[row] = band.with_spikes(first + row, x[row]);
          }
        }
        TRISPIKE_UNROLL
        for (int row = 0; row < tile_rows; ++row) {
          staged[0][row][lane] = x[row] + N(0);
          size = size + magnitude(x[row]);
        }
        group.barrier(lines);
        for_each_entry(lane, [&](int line, int row) {
          if (first + row < scratch.steps[line])
            store_entry(assume_global(scratch.outputs[line]) + (first + row) * batch.x.array.row,
                        staged[0][row][line]);
        });
      };
      pipeline(group, scratch, tiles, stage_slot, sweep_up);
      if (writes) break;
      if constexpr (Band::may_be_ring) band.close(later);
    }
    own.conclude(holds ? status_of_finished(size, band.probe_is_huge()) : unfinished);
  }

  /// Calls use(turn, tile) for each turn, once stage(turn, tile) has filled that tile.
  template <class Group, class Stage, class Use>
  TRISPIKE_INLINE static void pipeline(const Group& group, Scratch& scratch, int turns, const Stage& stage,
                                       const Use& use) {
    for (int turn = -1; turn < turns; ++turn) {
      finish_copies();
      group.barrier(lines);
      if (turn + 1 < turns) stage(turn + 1, scratch.tiles[(turn + 1) & 1]);
      if (turn >= 0) use(turn, scratch.tiles[turn & 1]);
    }
    group.barrier(lines);
  }

  TRISPIKE_INLINE const Strided<const N>& input(int array) const {
    if constexpr (Band::diagonals > 0) {
      if (array > 0) return source.at[array - 1].array;
    }
    return batch.f.array;
  }

  TRISPIKE_INLINE void describe(Scratch& scratch, int lane, const Line& line) const {
    TRISPIKE_UNROLL
    for (int array = 0; array < arrays; ++array)
      scratch.inputs[array][lane] = input(array).at(line.at.index, 0);
    scratch.outputs[lane] = batch.x.array.at(line.at.index, 0);
    scratch.steps[lane] = static_cast<int>(line.steps);
  }

  template <class Tile>
  TRISPIKE_INLINE void stage_inputs(const Scratch& scratch, int lane, int tile, Tile& staged) const {
    for_each_entry(lane, [&](int line, int row) TRISPIKE_INLINE_LAMBDA {
      const int i = tile * tile_rows + row, steps = scratch.steps[line];
      TRISPIKE_UNROLL
      for (int array = 0; array < arrays; ++array) {
        const int distance = array == 0 ? 0 : array - 1 - K;
        start_copy(&staged[array][row][line], scratch.inputs[array][line] + i * input(array).row,
                   input(array).data != nullptr && i + distance >= 0 && i + Kokkos::max(distance, 0) < steps);
      }
    });
  }

  /// Calls function(line, row) for this thread's share of a tile. Neighbouring threads get neighbours in
  /// memory.
  template <class Function>
  TRISPIKE_INLINE void for_each_entry(int lane, const Function& function) const {
    const int line = rows_fastest ? lane / tile_rows : lane, row = rows_fastest ? lane % tile_rows : 0;
    const int line_step = rows_fastest ? lines / tile_rows : 0, row_step = rows_fastest ? 0 : 1;
    TRISPIKE_UNROLL
    for (int turn = 0; turn < tile_rows; ++turn) function(line + turn * line_step, row + turn * row_step);
  }

  template <class Function>
  TRISPIKE_INLINE static void for_each_kept(const Function& function) {
    TRISPIKE_UNROLL
    for (int row = 0; row < tile_rows; ++row) {
      TRISPIKE_UNROLL
      for (int word = 0; word < Band::kept_words; ++word) function(row, word);
    }
  }
};

}  // namespace trispike::detail::wide
