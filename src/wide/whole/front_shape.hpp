// The sizes and the scratch of a kernel that keeps the front in registers, with a thread for each row.
#pragma once

#include <bit>
#include <trispike/detail/backend/scratch_copies.hpp>

#include "systems.hpp"

namespace trispike::detail::wide {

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

  /// The largest of each over the rows that a thread has seen, which are scaled to size 1.
  struct Norms {
    RealOf<V> x, residual, f;
  };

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
      Norms norms[lanes];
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

/// The matrix of such a kernel.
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
