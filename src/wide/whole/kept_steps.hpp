// The two sweeps through one step, with the factors that Attempt has kept.
#pragma once

#include <trispike/detail/backend/intrinsics.hpp>

#include "systems.hpp"

namespace trispike::detail::wide {

/// Where the factors of all chunks lie, for the lowest level and for the one that closes a ring.
struct KeptMemory {
  char* memory;
  std::size_t chunk_bytes, flags;
  Index lines;  ///< Of a chunk, or 0 if all systems share the factors
  Level lowest, ring;

  KeptMemory(char* kept, const Layout& layout, bool is_shared)
      : memory(kept),
        chunk_bytes(layout.matrix_bytes),
        flags(layout.matrix_flags),
        lines(is_shared ? 0 : layout.shape.lines),
        lowest(layout.levels[0]),
        ring(layout.levels[1]) {}

  /// One system's findings, factors and spikes.
  template <class N>
  struct Of {
    unsigned* findings;
    Slab<N> factors, spikes, ring_factors;

    TRISPIKE_INLINE unsigned faults() const {
      return (*findings & Finding::Unstable) != 0 ? Fault::Growth : *findings != 0 ? Fault::HugeProbe : 0U;
    }
    TRISPIKE_INLINE void set_faults(unsigned faults) const {
      *findings = (faults & ~Fault::HugeProbe) != 0 ? unsigned{Finding::Unstable}
                  : faults != 0                     ? unsigned{Finding::ProbeIsHuge}
                                                    : 0U;
    }
  };

  template <class N>
  TRISPIKE_INLINE Of<N> of(Index id) const {
    const Index chunk = lines == 0 ? 0 : id / lines, slot = lines == 0 ? 0 : id - chunk * lines;
    char* const own = memory + chunk * chunk_bytes;
    const auto slab = [&](const Level& level, std::size_t offset, int words) {
      return Slab<N>::of(own + offset, slot, Kokkos::max(lines, Index{1}), level.stored_rows() * words)
          .from(level.stairs.reach * words);
    };
    return {reinterpret_cast<unsigned*>(own + flags) + slot,
            slab(lowest, lowest.factors, lowest.factor_words()),
            slab(lowest, lowest.spikes, lowest.spike_words()), slab(ring, ring.factors, ring.factor_words())};
  }
};

/// The stairs may be smaller than Reach and Rows. The unknowns that they lack are zero.
template <class N, int Reach, int Rows>
struct KeptSteps {
  Slab<N> factors;
  Stairs stairs{Reach, Rows};

  /// Turns the step's f into its y, given the y before it.
  TRISPIKE_INLINE void down(int step, const N (&earlier)[Reach], N (&y)[Rows]) const {
    TRISPIKE_UNROLL
    for (int row = 0; row < Rows; ++row) {
      prefetch(step, row, false);
      const auto word = words_of(step, row);
      N sum = times(real_part(word(stairs.width(), true)), y[row]);
      TRISPIKE_UNROLL
      for (int c = 0; c < Reach; ++c) sum = mul_add(N(-word(c, c < stairs.reach)), earlier[c], sum);
      TRISPIKE_UNROLL
      for (int c = 0; c < row; ++c) sum = mul_add(N(-word(stairs.reach + c, true)), y[c], sum);
      y[row] = times(word(stairs.reach + row, true), sum);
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
        x[row] = mul_add(N(-word(stairs.reach + stairs.rows + c, c < stairs.reach)), later[c], x[row]);
      TRISPIKE_UNROLL
      for (int c = Rows - 1; c > row; --c)
        x[row] = mul_add(N(-word(stairs.reach + c, c < stairs.rows)), x[c], x[row]);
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
