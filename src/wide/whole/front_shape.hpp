// The sizes and the scratch of a kernel that keeps the front in registers, with a thread for each row.
#pragma once

#include <bit>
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
  /// The pieces that hold the words up to this column.
  TRISPIKE_INLINE static constexpr int pieces_to(int column) { return (probe + column) / Piece<V>::size + 1; }
  static constexpr int used_pieces = pieces_to(Columns - 1);

  /// In scratch, neighbouring rows start on different banks.
  Piece<V> pieces[used_pieces | 1];

  /// For a row in registers, the word must be a constant.
  TRISPIKE_INLINE V& operator[](int word) {
    return pieces[word / Piece<V>::size].words[word % Piece<V>::size];
  }
  TRISPIKE_INLINE V* words() { return reinterpret_cast<V*>(pieces); }

  template <int Pieces = used_pieces>
  TRISPIKE_INLINE void copy(const RegisterRow& from) {
    TRISPIKE_UNROLL
    for (int piece = 0; piece < Pieces; ++piece) pieces[piece] = from.pieces[piece];
  }

  /// Adds a multiple of the pivot's row, which has no entries after `LastColumn`, and drops the lead.
  template <int LastColumn, bool MeasuresGrowth>
  TRISPIKE_INLINE void eliminate(RegisterRow& pivot, const V& multiplier, const V& pivot_probe) {
    RegisterRow& own = *this;
    own[rhs] = mul_add(multiplier, pivot[rhs], own[rhs]);
    own[probe] = mul_add(multiplier, pivot_probe, own[probe]);
    RealOf<V> upper_size(0);
    TRISPIKE_UNROLL
    for (int column = 1; column < Columns; ++column) {
      const V entry = column <= LastColumn ? pivot[word_of(column)] : V(0), later = own[word_of(column)];
      own[word_of(column - 1)] = column <= LastColumn ? mul_add(multiplier, entry, later) : later;
      if (MeasuresGrowth && column <= LastColumn) upper_size += magnitude(entry);
    }
    own[word_of(Columns - 1)] = V(0);
    if constexpr (MeasuresGrowth)
      own[gauge] = V(mul_add(magnitude(multiplier), upper_size, real_part(own[gauge])));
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
  static constexpr int lanes = has_blocks ? 2 * size : size;
  static constexpr int threads = std::max(lanes, warp_team_threads), lines = threads / lanes;
  static constexpr int columns = has_blocks ? 3 * size : 2 * size + 1;
  /// A chunk is the rows that are staged together: a step of blocks, or a few steps of a band.
  static constexpr int chunk_rows = has_blocks ? size : staged_front_rows;
  /// The rows of a band that the sweep up takes together, with a thread for each.
  static constexpr int rows_at_once = std::min(static_cast<int>(std::bit_floor(0U + lanes)), chunk_rows);

  using Row = RegisterRow<V, columns>;
  static constexpr int piece_words = Piece<V>::size, first_kept_piece = Row::rhs / piece_words;

  /// The latest unknowns lie in a ring, at their own index modulo this.
  static constexpr int ring = static_cast<int>(std::bit_ceil(0U + columns + (has_blocks ? 0 : chunk_rows)));

  struct Down {
    Row pivots[2];
    alignas(16) unsigned keys[lanes];
  };
  struct LineArrays {
    Row chunks[buffers][chunk_rows];
    union {
      Down down;
      Unknown<V> known[ring];
      RoughNorms<V> norms[lanes];
    };
    unsigned findings;
  };
  struct LineScratch : LineArrays {
    Piece<V> padding[sizeof(LineArrays) / sizeof(Piece<V>) % 2 + 1];
  };

  /// One column of one line's rows, or its f.
  struct alignas(16) Source {
    const V* data;
    Index step, component;
    int end;  ///< The steps from `first` up to this have an entry.
    signed char first;
    signed char skew;     ///< The row of a chunk that is copied first
    std::uint16_t place;  ///< The word of the team's scratch that row 0 of buffer 0 goes to
  };

  struct Scratch {
    LineScratch of_lines[lines];
    Source sources[lines * (columns + 1)];
  };
};

/// Which entries of a matrix are closest in memory.
enum class Neighbour { rows, columns, systems };

/// The matrix of a FrontKernel.
template <class N>
struct FrontMatrix {
  Matrix<N> entries;
  Stairs stairs;
  Neighbour closest = closest_in(entries);

 private:
  static Neighbour closest_in(const Matrix<N>& matrix) {
    const auto& part = matrix.parts[Matrix<N>::centre];
    const auto apart = [](Index stride) { return stride == 0 ? INT64_MAX : std::abs(stride); };
    const bool has_blocks = matrix.block > 0;
    const Index rows = apart(has_blocks ? part.component : part.array.row),
                columns = apart(has_blocks ? part.column : matrix.diagonal_stride);
    if (apart(part.array.axis[0]) < std::min(rows, columns)) return Neighbour::systems;
    return rows <= columns ? Neighbour::rows : Neighbour::columns;
  }
};

}  // namespace trispike::detail::wide
