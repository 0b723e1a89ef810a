// The sizes and the scratch of a kernel that keeps the front in registers, with a thread for each row or few
// rows.
#pragma once

#include <algorithm>
#include <trispike/detail/backend/scratch_copies.hpp>

#include "rough_norms.hpp"
#include "systems.hpp"

namespace trispike::detail::wide {

/// A row of the front. Its entries move one column to the left with each pivot, so that every index
/// is a constant.
template <class V, int Columns>
struct RegisterRow {
  /// `lead` is the entry in the pivot's column, and the later entries follow `probe`. As in Front, the gauge
  /// is the row's growth; or, with exchanges, its size.
  enum Word { lead, gauge, rhs, probe };
  TRISPIKE_INLINE static constexpr int word_of(int column) {
    return column == 0 ? int{lead} : probe + column;
  }
  /// A row arrives with all its entries together, and so with its lead in place of the probe.
  TRISPIKE_INLINE static constexpr int staged_word_of(int column) { return probe + column; }
  /// The pieces that hold the words up to this column.
  TRISPIKE_INLINE static constexpr int pieces_to(int column) { return (probe + column) / Piece<V>::size + 1; }
  static constexpr int used_pieces = pieces_to(Columns - 1);

  /// In scratch, neighbouring rows start on different banks.
  Piece<V> pieces[used_pieces | 1];

  /// For a row in registers, the word must be a constant.
  TRISPIKE_INLINE V& operator[](int word) {
    return pieces[word / Piece<V>::size].words[word % Piece<V>::size];
  }
  TRISPIKE_INLINE const V& operator[](int word) const {
    return pieces[word / Piece<V>::size].words[word % Piece<V>::size];
  }
  TRISPIKE_INLINE V* words() { return reinterpret_cast<V*>(pieces); }

  template <int Pieces = used_pieces>
  TRISPIKE_INLINE void copy(const RegisterRow& from) {
    TRISPIKE_UNROLL
    for (int piece = 0; piece < Pieces; ++piece) pieces[piece] = from.pieces[piece];
  }
};

/// Narrower bands and smaller blocks are padded with zeros in registers, but not in memory.
template <class N, FrontTuning tuning>
struct FrontShape {
  /// These kernels do not serve reproducible solves, and so take the faster reciprocal.
  using V = PlainOf<N>;
  static constexpr bool has_blocks = tuning.has_blocks;
  static constexpr int size = tuning.size, buffers = tuning.buffers;

  /// The front of a band has one more row, the newest, which stays in scratch until a thread is free.
  static constexpr int front_rows = has_blocks ? 2 * size : size;
  static constexpr int thread_rows = tuning.thread_rows, lanes = front_rows / thread_rows;
  /// A crew is the threads that sweep in step: a warp with its lines, or the threads of one wider line.
  struct Crew {
    static constexpr int lanes = FrontShape::lanes;
    static constexpr int threads = std::max(lanes, warp_team_threads), lines = threads / lanes;
  };
  static constexpr int crews = tuning.crews;
  static constexpr int threads = crews * Crew::threads, lines = crews * Crew::lines;
  static constexpr int columns = has_blocks ? 3 * size : 2 * size + 1;
  /// A chunk is the rows that are staged together: a step of blocks, or a few steps of a band.
  static constexpr int chunk_rows = tuning.chunk_rows;
  /// The most rows that the sweep up takes together, with a thread for each. They divide a chunk.
  static constexpr int rows_at_once = [] {
    int rows = std::min(lanes, chunk_rows);
    while (chunk_rows % rows != 0) --rows;
    return rows;
  }();
  static_assert(lanes * thread_rows == front_rows && (!has_blocks || rows_at_once == size));

  using Row = RegisterRow<V, columns>;
  static constexpr int piece_words = Piece<V>::size, first_kept_piece = Row::rhs / piece_words;

  struct Down {
    Row pivots[2];
    alignas(16) unsigned keys[lanes];
  };
  struct LineArrays {
    Row chunks[buffers][chunk_rows];
    union {
      Down down;
      Unknown<V> known[chunk_rows + 2 * size];  ///< Those of the chunk in hand, and then the later ones
      RoughNorms<V> rough_norms[lanes];
      Norms norms;
    };
    const V* diagonals[2 * Matrix<N>::centre + 1];  ///< The line's start in those near the main one, or null
    const V* f;
    int steps;
    unsigned findings;
  };
  /// Neighbouring lines start on different banks.
  struct LineScratch : LineArrays {
    Piece<V> padding[sizeof(LineArrays) / sizeof(Piece<V>) % 2 + 1];
  };
  using Scratch = Kokkos::Array<LineScratch, lines>;
};

/// The matrix of a FrontKernel.
template <class N>
struct FrontMatrix {
  Matrix<N> entries;
  Stairs stairs;
  Neighbour closest = closest_in(entries);
  /// In a band that is one array, the distance in memory from a row's entry to the next one further out
  Index leftward = entries.offset_of(-1, 0), rightward = entries.offset_of(1, 0);
};

}  // namespace trispike::detail::wide
