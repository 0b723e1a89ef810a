// What BandCopies does, in fewer instructions, where the next line is closer in memory than the next row. A
// piece then holds one row of a few lines, whose threads take turns to copy it.
#pragma once

#include "band_scratch.hpp"

namespace trispike::detail::wide {

template <class Tiles, class Group>
struct InterleavedBandCopies {
  using N = typename Tiles::Number;
  using Scratch = typename Tiles::Scratch;
  using Tile = typename Scratch::Tile;
  static constexpr int arrays = Scratch::arrays, tile_rows = Scratch::tile_rows,
                       piece_words = Scratch::piece_words;

  const Tiles& kernel;
  const Group& group;
  Scratch& scratch;
  int lane;
  /// From the second tile up to this one, no row of the lines that share this thread's pieces lacks an entry.
  int end_of_inner_tiles = 0;
  bool has_pieces = false;  ///< Whether this line and its neighbours fill whole pieces, in every row

  /// Follows the description of this thread's line in scratch. All threads call it.
  TRISPIKE_INLINE void plan(int steps, int /*tiles*/) {
    group.barrier(Scratch::lines);
    const int first_line = lane - lane % piece_words;
    bool fits = true;
    TRISPIKE_UNROLL
    for (int array = 0; array < arrays; ++array) {
      const Strided<const N>& input = kernel.input(array);
      const auto address = [&](int line) {
        return reinterpret_cast<std::uintptr_t>(scratch.inputs[array][line]);
      };
      fits &= input.data == nullptr ||
              (input.row % piece_words == 0 && address(first_line) % sizeof(Piece<N>) == 0 &&
               address(lane) == address(first_line) + lane % piece_words * sizeof(N));
    }
    has_pieces = !group.vote(steps != scratch.steps[first_line] || (steps > 0 && !fits));
    end_of_inner_tiles = (steps - Scratch::half_width) / tile_rows;
  }

  TRISPIKE_INLINE void fetch(int tile, Tile& buffer) const {
    const int first = tile * tile_rows;
    if (tile == 0 || tile >= end_of_inner_tiles) return fetch_at_an_end(first, buffer);
    if (has_pieces) {
      const int turn = lane % piece_words;
      for_each_source<piece_words>(
          first + turn, [&](int array, int row, const N* source) TRISPIKE_INLINE_LAMBDA {
            start_copy_of_input(reinterpret_cast<Piece<N>*>(&buffer.entry(array, lane - turn, row + turn)),
                                source - turn);
          });
    } else {
      for_each_source<1>(first, [&](int array, int row, const N* source) TRISPIKE_INLINE_LAMBDA {
        start_copy_or_clear(&buffer.entry(array, lane, row), source, true);
      });
    }
  }

  template <class Refill>
  TRISPIKE_INLINE static void receive(int /*tile*/, Tile& /*buffer*/, const Refill& refill) {
    refill();
  }

  /// The unknowns lie `lag` rows behind the rows of the tile.
  TRISPIKE_INLINE void write(int tile, Tile& /*buffer*/, const N (&x)[tile_rows], int lag = 0) const {
    const int first = tile * tile_rows - lag, end = scratch.written_steps[lane];
    const Index stride = kernel.batch.x.array.row;
    N* const output = assume_global(scratch.outputs[lane]);
    TRISPIKE_UNROLL
    for (int row = 0; row < tile_rows; ++row) {
      if (both(first + row >= 0, first + row < end))
        store_entry(output + (first + row) * stride, N(x[row] + N(0)));
    }
  }

 private:
  /// Calls function(array, row, address) for every Gap-th of a tile's rows, with row 0 at row `first` of the
  /// line.
  template <int Gap, class Function>
  TRISPIKE_INLINE void for_each_source(int first, const Function& function) const {
    TRISPIKE_UNROLL
    for (int array = 0; array < arrays; ++array) {
      const Strided<const N>& input = kernel.input(array);
      if (input.data == nullptr) continue;
      const N* source = scratch.inputs[array][lane] + first * input.row;
      TRISPIKE_UNROLL
      for (int row = 0; row < tile_rows; row += Gap, source += Gap * input.row) function(array, row, source);
    }
  }

  TRISPIKE_INLINE void fetch_at_an_end(int first, Tile& buffer) const {
    const int steps = scratch.steps[lane];
    for_each_source<1>(first, [&](int array, int row, const N* source) TRISPIKE_INLINE_LAMBDA {
      start_copy_or_clear(&buffer.entry(array, lane, row), source,
                          Scratch::has_entry(array, first + row, steps));
    });
  }
};

}  // namespace trispike::detail::wide
