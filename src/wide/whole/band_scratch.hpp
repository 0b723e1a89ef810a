// What a team keeps in scratch of its lines of narrow bands.
#pragma once

#include <trispike/detail/backend/scratch_copies.hpp>

#include "systems.hpp"

namespace trispike::detail::wide {

template <class N, int K, int KeptWords, bool Interleaved>
struct BandScratch {
  static constexpr int half_width = K, lines = warp_team_threads, arrays = 2 * K + 2;
  static constexpr int tile_rows = staged_band_bytes / std::max<int>(sizeof(N), 8);
  static constexpr int piece_words = Piece<N>::size, word_pieces = tile_rows / piece_words;

  /// A few rows of f and of each diagonal, or what they leave between the sweeps
  union Tile {
    Piece<N> rows[arrays][lines][word_pieces];
    N interleaved[arrays][tile_rows][lines];
    Piece<N> kept[KeptWords * word_pieces][lines];

    /// Each line's pieces are in an order that keeps neighbouring lines on different banks.
    TRISPIKE_INLINE Piece<N>& piece(int array, int line, int index) {
      return rows[array][line][index ^ (line * word_pieces / 8 % word_pieces)];
    }
    TRISPIKE_INLINE N& entry(int array, int line, int row) {
      return Interleaved ? interleaved[array][row][line]
                         : piece(array, line, row / piece_words).words[row % piece_words];
    }
  };

  /// Whether row i of a line of this many steps has an entry in the array
  TRISPIKE_INLINE static bool has_entry(int array, int i, int steps) {
    const int distance = array == 0 ? 0 : array - 1 - K;
    return i + distance >= 0 && i + Kokkos::max(distance, 0) < steps;
  }

  Tile tiles[band_stages];
  const N* inputs[arrays][lines];  ///< At the start of each system. f comes first.
  N* outputs[lines];
  int steps[lines], written_steps[lines];
};

}  // namespace trispike::detail::wide
