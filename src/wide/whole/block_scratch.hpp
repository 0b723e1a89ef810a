// What the threads of one line of blocks keep in scratch.
#pragma once

#include <numeric>
#include <trispike/detail/backend/scratch_copies.hpp>

#include "systems.hpp"

namespace trispike::detail::wide {

template <class N, BlockTuning tuning>
struct BlockArrays {
  static constexpr int M = tuning.size, piece_words = Piece<N>::size;

  /// Whether blocks of this size have row or column c
  TRISPIKE_INLINE static bool is_used(int c, int block) { return c < tuning.smallest || c < block; }

  /// A staged step has its 3 M columns and f. The padding keeps a row's entries on different banks.
  static constexpr int column_words = M | 1;

  /// Two neighbouring columns of a pivot row, which a thread moves together.
  struct alignas(Unknown<N>) Pair {
    N words[2];
  };

  /// A pivot row has the pairs with its entries after the pivot, divided by the pivot, and then its y and the
  /// probe's y. The rows of a step follow one another, so that they go to memory and back as they are.
  TRISPIKE_INLINE static constexpr int first_pair(int row) { return (row + 1) / 2; }
  /// The words before a row
  TRISPIKE_INLINE static constexpr int row_start(int row) { return 2 * (row * (M + 1) - row * row / 4); }
  /// The address of a row's pair 0, if it had one. Its y is in pair M.
  TRISPIKE_INLINE static Pair* row_in(Piece<N>* rows, int row) {
    return reinterpret_cast<Pair*>(rows) + (row_start(row) / 2 - first_pair(row));
  }

  static constexpr int row_pieces = (row_start(M) - 1) / piece_words + 1;
  /// Half of a staged step fits as well.
  static constexpr int step_pieces =
      std::max(row_pieces, ((3 * M + 1) * column_words - 1) / (2 * piece_words) + 1);
  static constexpr int upward_stages = 2 * tuning.stages + 1;

  struct Downward {
    N staged[tuning.stages][2 * step_pieces * piece_words];
    Piece<N> pivot_rows[step_pieces];
  };
  union {
    Downward down;
    Piece<N> kept_rows[upward_stages][step_pieces];
  };
  Unknown<N> known[M];
  RealOf<N> upper_sizes[M];
  unsigned findings;
};

/// Each line starts on the bank after those that the threads of the line before it read together. It starts
/// a piece later if lines would otherwise share a bank needlessly, since all read their pivot rows at once.
template <class N, BlockTuning tuning>
struct BlockScratch : BlockArrays<N, tuning> {
  static constexpr std::size_t bank_bytes = 128, together = (tuning.size * sizeof(N) + 15) / 16 * 16;
  static constexpr std::size_t different_starts = bank_bytes / std::gcd(together, bank_bytes);
  static constexpr std::size_t shift =
      different_starts < warp_team_threads / tuning.size ? together | 16 : together;

  alignas(16) char padding[bank_bytes -
                           (sizeof(BlockArrays<N, tuning>) + bank_bytes - shift % bank_bytes) % bank_bytes];
};

}  // namespace trispike::detail::wide
