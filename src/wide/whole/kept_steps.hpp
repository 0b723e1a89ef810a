// The two sweeps through one step, with the factors that a front has kept.
#pragma once

#include <trispike/detail/backend/intrinsics.hpp>

#include "systems.hpp"

namespace trispike::detail::wide {

/// Where the factors of whole chains lie.
struct KeptMemory {
  char* memory;
  Index matrices;  ///< 1 if all systems share the factors
  Level lowest;

  KeptMemory(char* kept, const Layout& layout)
      : memory(kept), matrices(layout.last_slabs()), lowest(layout.levels[0]) {}

  template <class N>
  struct Of {
    unsigned* findings;
    Slab<N> factors;
  };

  template <class N>
  TRISPIKE_INLINE Of<N> of(Index id) const {
    const Index slot = matrices == 1 ? 0 : id;
    return {reinterpret_cast<unsigned*>(memory) + slot,
            Slab<N>::of(memory + lowest.kept, slot, matrices,
                        lowest.steps * lowest.stairs.rows * lowest.kept_words())};
  }
};

/// The stairs may be smaller than Reach and Rows. The unknowns that they lack are zero.
template <class N, int Reach, int Rows>
struct KeptSteps {
  Slab<N> factors;
  Stairs stairs{Reach, Reach, Rows};

  /// Turns the step's f into its y, given the y before it.
  TRISPIKE_INLINE void down(int step, const N (&earlier)[Reach], N (&y)[Rows]) const {
    TRISPIKE_UNROLL
    for (int row = 0; row < Rows; ++row) {
      prefetch(step, row, false);
      const auto word = words_of(step, row);
      N sum = times(real_part(word(stairs.width(), true)), y[row]);
      TRISPIKE_UNROLL
      for (int c = 0; c < Reach; ++c) sum = mul_add(N(-word(c, c < stairs.below)), earlier[c], sum);
      TRISPIKE_UNROLL
      for (int c = 0; c < row; ++c) sum = mul_add(N(-word(stairs.below + c, true)), y[c], sum);
      y[row] = times(word(stairs.below + row, true), sum);
    }
  }

  /// Turns the step's y into its x, given the x after it.
  TRISPIKE_INLINE void up(int step, const N (&later)[Reach], N (&x)[Rows]) const {
    TRISPIKE_UNROLL
    for (int row = Rows - 1; row >= 0; --row) {
      prefetch(step, row, true);
      const auto word = words_of(step, row);
      TRISPIKE_UNROLL
      for (int c = Reach - 1; c >= 0; --c)
        x[row] = mul_add(N(-word(stairs.below + stairs.rows + c, c < stairs.below)), later[c], x[row]);
      TRISPIKE_UNROLL
      for (int c = Rows - 1; c > row; --c)
        x[row] = mul_add(N(-word(stairs.below + c, c < stairs.rows)), x[c], x[row]);
    }
  }

 private:
  /// The offsets of a large step's words would take too many registers to keep.
  TRISPIKE_INLINE Slab<N> row_at(int step, int row) const {
    return Slab<N>{factors.data,
                   Rows >= least_prefetched_block ? prevent_hoisting(factors.stride) : factors.stride}
        .from((step * stairs.rows + row) * (stairs.width() + 1));
  }

  /// A thread's registers cannot hold the reads of a large block. So it asks L2 for the words of a row that a
  /// sweep will soon reach, which may be in the next step.
  TRISPIKE_INLINE void prefetch([[maybe_unused]] int step, [[maybe_unused]] int row,
                                [[maybe_unused]] bool upward) const {
    if constexpr (can_prefetch && Rows == Reach && Rows >= least_prefetched_block) {
      const int ahead = row + Rows + (upward ? -prefetched_block_rows : prefetched_block_rows),
                own = ahead % Rows;
      if (own >= stairs.rows) return;
      const Slab<N> words = row_at(step + ahead / Rows - 1, own);
      TRISPIKE_UNROLL
      for (int c = 0; c < Rows; ++c) {
        if (c >= stairs.rows) continue;
        prefetch_global(&words[upward ? 2 * stairs.rows + c : c]);
        if (upward == (c > own)) prefetch_global(&words[stairs.rows + c]);
      }
      if (!upward) prefetch_global(&words[stairs.width()]);
    }
  }

  TRISPIKE_INLINE auto words_of(int step, int row) const {
    const Slab<N> own = row_at(step, row);
    const bool is_real = row < stairs.rows;
    return [=](int word, bool exists) { return is_real && exists ? own[word] : N(0); };
  }
};

}  // namespace trispike::detail::wide
