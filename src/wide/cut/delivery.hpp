// Stores the candidates of a chunk as x, with neighbouring threads on neighbours in memory.
#pragma once

#include <trispike/detail/backend/intrinsics.hpp>
#include <trispike/detail/wide/stage.hpp>

namespace trispike::detail::wide {

/// A tile is some rows of a few systems, and is one team's work.
struct DeliveryTiles {
  static constexpr int loads_at_once = 8, turns = 4;

  int threads, slots;  ///< Of a tile
  Index across, count;

  template <class N>
  TRISPIKE_INLINE DeliveryTiles(const Stage<N>& stage, int team_threads) : threads(team_threads), slots(1) {
    const ChunkShape& shape = stage.shape();
    while (stage.chunk.is_interleaved && threads % (2 * slots) == 0 && slots < shape.lines) slots *= 2;
    across = (shape.lines - 1) / slots + 1;
    count = across * ((shape.steps * shape.stairs.rows - 1) / rows() + 1);
  }

  TRISPIKE_INLINE int rows() const { return threads / slots * loads_at_once * turns; }

  template <class N>
  TRISPIKE_APART void deliver(const Stage<N>& stage, Index tile, int thread) const {
    const Index slot = tile % across * slots + thread % slots;
    if (slot >= stage.chunk.live || !stage.is_wanted(Wanted::to_deliver, slot)) return;
    const Line line = stage.problem.line(stage.chunk.first + slot);
    const int block = stage.shape().stairs.rows, apart = threads / slots;
    const Index first = tile / across * rows() + thread / slots, first_step = first / block;
    const auto count_left = static_cast<int>(Kokkos::min(line.steps * block - first, Index{rows()}));
    const auto within = static_cast<int>(first - first_step * block);
    const Vector<N> candidate = stage.by_slot(stage.layout.candidate), x = stage.problem.x;
    const N* const from = candidate.at(line_of_slot(slot), first_step, within);
    N* const to = x.at(line, first_step, 0);
    const RealOf<N> factor = reciprocal(unit_of<N>(stage.progress(slot)));
    TRISPIKE_NO_UNROLL
    for (int start = 0; start < Kokkos::min(count_left, rows() - apart + 1); start += loads_at_once * apart) {
      N values[loads_at_once];
      TRISPIKE_UNROLL
      for (int k = 0; k < loads_at_once; ++k) {
        const int row = start + k * apart;
        values[k] = row < count_left ? load_global(from + row * candidate.component) : N(0);
      }
      TRISPIKE_UNROLL
      for (int k = 0; k < loads_at_once; ++k) {
        const int row = start + k * apart, step = block == 1 ? row : (row + within) / block;
        if (row < count_left)
          store_global(to + step * x.array.row + (row + within - step * block) * x.component,
                       times(factor, values[k]));
      }
    }
  }
};

}  // namespace trispike::detail::wide
