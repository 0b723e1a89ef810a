// Moves tiles of narrow bands between memory and scratch, along whichever way they lie in memory. What an
// array lacks at the ends of a line becomes zero.
#pragma once

#include "band_scratch.hpp"
#include "skewed_rows.hpp"

namespace trispike::detail::wide {

/// `TakesSkews` says whether arrays that start within a piece are copied in pieces too.
template <class Tiles, class Group, bool TakesSkews>
struct BandCopies {
  using N = typename Tiles::Number;
  using Scratch = typename Tiles::Scratch;
  using Tile = typename Scratch::Tile;
  static constexpr int lines = Scratch::lines, arrays = Scratch::arrays, tile_rows = Scratch::tile_rows;
  static constexpr int piece_words = Scratch::piece_words, word_pieces = Scratch::word_pieces;

  const Tiles& kernel;
  const Group& group;
  Scratch& scratch;
  int lane;
  int end_of_pieces = 0;   ///< This line can be copied in whole pieces, from its second tile up to this one.
  bool is_skewed = false;  ///< Whether any of its arrays starts within a piece

  /// Follows the description of this thread's line in scratch.
  TRISPIKE_INLINE void plan(int steps, int tiles) {
    bool has_pieces = kernel.rows_fastest;
    is_skewed = false;
    TRISPIKE_UNROLL
    for (int array = 0; array < arrays; ++array) {
      const Strided<const N>& input = kernel.input(array);
      const N* const first = scratch.inputs[array][lane];
      if (input.data == nullptr) continue;
      has_pieces &=
          input.row == 1 &&
          reinterpret_cast<std::uintptr_t>(first) % (TakesSkews ? sizeof(N) : sizeof(Piece<N>)) == 0;
      is_skewed |= TakesSkews && steps > 0 && skew_of(first) > 0;
    }
    const int beyond = Scratch::half_width + (is_skewed ? piece_words - 1 : 0);
    end_of_pieces = steps == 0 ? tiles : has_pieces ? (steps - beyond) / tile_rows : 0;
  }

  /// Every copy of single words that is under way holds a cache line of L1, and scratch leaves L1 few cache
  /// lines. So inner tiles are copied in pieces of 16 bytes where they can be, since such copies bypass L1.
  TRISPIKE_INLINE void fetch(int tile, Tile& buffer) const {
    if (!comes_in_pieces(tile)) return fetch_words(tile, buffer);
    TRISPIKE_UNROLL
    for (int turn = 0; turn < word_pieces; ++turn) {
      const int line = lane / word_pieces + turn * (lines / word_pieces), index = lane % word_pieces;
      if (scratch.steps[line] == 0) continue;
      const N* sources[arrays];
      TRISPIKE_UNROLL
      for (int array = 0; array < arrays; ++array)
        sources[array] = scratch.inputs[array][line] + tile * tile_rows;
      TRISPIKE_UNROLL
      for (int array = 0; array < arrays; ++array) {
        if (kernel.input(array).data != nullptr)
          start_copy_of_input(
              &buffer.piece(array, line, index),
              sources[array] + (TakesSkews ? skew_of(sources[array]) : 0) + index * piece_words);
      }
    }
  }

  /// Shifts a tile that was copied from an unaligned array into place, and fills in its first rows. Those
  /// are loaded before refill() is called, or the loads would wait for its copies.
  template <class Refill>
  TRISPIKE_INLINE void receive(int tile, Tile& buffer, const Refill& refill) const {
    const bool is_needed = TakesSkews && comes_in_pieces(tile) && is_skewed;
    SkewedRows<N> skewed[arrays]{};
    if (is_needed) {
      TRISPIKE_UNROLL
      for (int array = 0; array < arrays; ++array) {
        if (kernel.input(array).data != nullptr)
          skewed[array].read(scratch.inputs[array][lane] + tile * tile_rows);
      }
    }
    refill();
    if (is_needed) {
      TRISPIKE_UNROLL
      for (int array = 0; array < arrays; ++array)
        skewed[array].template straighten<tile_rows>(
            [&](int row) -> N& { return buffer.entry(array, lane, row); });
    }
  }

  /// Stores a tile of x by way of the buffer, which is overwritten. The unknowns lie `lag` rows behind the
  /// rows of the tile.
  TRISPIKE_INLINE void write(int tile, Tile& buffer, const N (&x)[tile_rows], int lag = 0) const {
    group.barrier(lines);
    TRISPIKE_UNROLL
    for (int row = 0; row < tile_rows; ++row) buffer.entry(0, lane, row) = x[row] + N(0);
    group.barrier(lines);
    for_each_entry(tile, [&](int line, int row, int i) TRISPIKE_INLINE_LAMBDA {
      if (both(i >= lag, i - lag < scratch.written_steps[line]))
        store_entry(assume_global(scratch.outputs[line]) + (i - lag) * kernel.batch.x.array.row,
                    buffer.entry(0, line, row));
    });
  }

 private:
  TRISPIKE_INLINE bool comes_in_pieces(int tile) const {
    return kernel.rows_fastest && tile > 0 && !group.vote(tile >= end_of_pieces);
  }

  TRISPIKE_INLINE void fetch_words(int tile, Tile& buffer) const {
    for_each_entry(tile, [&](int line, int row, int i) TRISPIKE_INLINE_LAMBDA {
      const int steps = scratch.steps[line];
      const N* sources[arrays];
      TRISPIKE_UNROLL
      for (int array = 0; array < arrays; ++array)
        sources[array] = scratch.inputs[array][line] + i * kernel.input(array).row;
      TRISPIKE_UNROLL
      for (int array = 0; array < arrays; ++array)
        start_copy_or_clear(&buffer.entry(array, line, row), sources[array],
                            kernel.input(array).data != nullptr && Scratch::has_entry(array, i, steps));
    });
  }

  /// Calls function(line, row of the tile, row of the line) for this thread's share of a tile. Neighbouring
  /// threads get neighbours in memory.
  template <class Function>
  TRISPIKE_INLINE void for_each_entry(int tile, const Function& function) const {
    const int first = tile * tile_rows, own = prevent_hoisting(lane);
    if (kernel.rows_fastest) {
      TRISPIKE_UNROLL
      for (int turn = 0; turn < tile_rows; ++turn)
        function(own / tile_rows + turn * (lines / tile_rows), own % tile_rows, first + own % tile_rows);
    } else {
      TRISPIKE_UNROLL
      for (int row = 0; row < tile_rows; ++row) function(own, row, first + row);
    }
  }
};

}  // namespace trispike::detail::wide
