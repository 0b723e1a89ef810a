// Brings chunks of a team's lines into scratch, along whichever way they lie in memory, and makes
// rows of them.
#pragma once

#include "front_shape.hpp"

namespace trispike::detail::wide {

/// What one thread knows of its line.
template <class N, FrontTuning tuning, class Group>
struct FrontRows {
  using Shape = FrontShape<N, tuning>;
  using V = typename Shape::V;
  using R = RealOf<V>;
  using Row = typename Shape::Row;

  const Group& group;
  const FrontMatrix<N>& matrix;
  typename Shape::Scratch& scratch;
  Line line;
  int thread, line_index;
  int lane;  ///< A thread that only fills up the team has lane Shape::lanes, and only copies.
  V shift = matrix.entries.is_shifted && line.steps > 0 ? Kokkos::bit_cast<V>(matrix.entries.shift_of(line))
                                                        : V(0);

  TRISPIKE_INLINE void barrier() const { group.barrier(Shape::threads); }
  TRISPIKE_INLINE bool is_working() const {
    return Shape::lines * Shape::lanes == Shape::threads || lane < Shape::lanes;
  }
  TRISPIKE_INLINE typename Shape::LineScratch& own() const { return scratch.of_lines[line_index]; }
  TRISPIKE_INLINE int chunk_rows() const {
    return Shape::has_blocks ? matrix.stairs.rows : Shape::chunk_rows;
  }
  /// Unknown i is eliminated when row i + lag() has entered.
  TRISPIKE_INLINE int lag() const { return Shape::has_blocks ? matrix.stairs.rows : Shape::size; }

  /// Notes where this line's columns lie. They are ordered so that neighbouring threads read neighbours.
  TRISPIKE_INLINE void describe(const Vector<const N>& f) const {
    TRISPIKE_NO_UNROLL
    for (int column = lane; is_working() && column <= Shape::columns; column += Shape::lanes) {
      typename Shape::Source source =
          column < Shape::columns ? source_of(column)
                                  : typename Shape::Source{reinterpret_cast<const V*>(f.at(line, 0, 0)),
                                                           f.array.row,
                                                           f.component,
                                                           static_cast<int>(line.steps),
                                                           0,
                                                           0,
                                                           0};
      const int word = column < Shape::columns ? Row::word_of(column) : Row::rhs;
      source.place = static_cast<std::uint16_t>(own().chunks[0][0].words() + word - words());
      scratch.sources[matrix.closest == Neighbour::systems ? column * Shape::lines + line_index
                                                           : line_index * (Shape::columns + 1) + column] =
          source;
    }
  }

  /// Starts this thread's copies of a chunk, for all lines. What the matrix lacks becomes zero.
  TRISPIKE_INLINE void fetch(int chunk, int buffer) const {
    constexpr int rows = Shape::chunk_rows, count = Shape::lines * (Shape::columns + 1);
    const auto copy = [&](const typename Shape::Source& source, int row) TRISPIKE_INLINE_LAMBDA {
      const int step = Shape::has_blocks ? chunk : chunk * rows + row;
      start_copy_or_clear(words() + source.place + (buffer * rows + row) * size_ratio<Row, V>,
                          source.data + step * source.step + (Shape::has_blocks ? row * source.component : 0),
                          both(both(step >= source.first, step < source.end), row < chunk_rows()));
    };
    if (matrix.closest == Neighbour::rows) {
      constexpr int at_once = Shape::threads / rows;
      if (thread >= at_once * rows) return;
      TRISPIKE_UNROLL_BY_4
      for (int index = thread / rows; index < count; index += at_once) {
        const typename Shape::Source source = scratch.sources[index];
        copy(source, thread % rows);
      }
      return;
    }
    TRISPIKE_NO_UNROLL
    for (int index = thread; index < count; index += Shape::threads) {
      const typename Shape::Source source = scratch.sources[index];
      TRISPIKE_UNROLL_BY_4
      for (int turn = 0; turn < rows; ++turn)
        copy(source, Shape::has_blocks ? turn : (turn + source.skew) & (rows - 1));
    }
  }

  /// Completes a staged row, and returns the sum of its entries' magnitudes. Rows beyond the line are those
  /// of the identity.
  TRISPIKE_INLINE R complete(Row& row, int chunk, int index) const {
    const Matrix<N>& entries = matrix.entries;
    const int step = Shape::has_blocks ? chunk : chunk * Shape::chunk_rows + index;
    // Only a pentadiagonal matrix can have constants.
    if constexpr (!Shape::has_blocks && Shape::size <= widest_unrolled_band) {
      constexpr int centre = Matrix<N>::centre;
      TRISPIKE_UNROLL
      for (int d = -centre; d <= centre; ++d) {
        const auto& part = entries.parts[centre + d];
        if (!entries.is_one_array && part.array.data == nullptr && step + d >= 0 &&
            step + Kokkos::max(d, 0) < line.steps)
          row[Row::word_of(Shape::size + d)] = Kokkos::bit_cast<V>(part.constant);
      }
    }
    if constexpr (ComplexNumber<V>) {
      for (int column = 0; entries.conjugated && column < Shape::columns; ++column)
        row.words()[Row::word_of(column)] = conjugate(row.words()[Row::word_of(column)]);
    }
    if (step >= line.steps || entries.is_shifted) {
      V& diagonal = row.words()[Row::probe + lag() + (Shape::has_blocks ? index : 0)];
      diagonal = diagonal + (step < line.steps ? shift : V(1));
    }
    R size(0);
    TRISPIKE_UNROLL
    for (int column = 0; column < Shape::columns; ++column) size += magnitude(row[Row::word_of(column)]);
    return size;
  }

  /// Calls function(row, its index) for this thread's share of a staged chunk.
  template <class Function>
  TRISPIKE_INLINE void for_own_rows(int buffer, const Function& function) const {
    TRISPIKE_NO_UNROLL
    for (int index = lane; is_working() && index < chunk_rows(); index += Shape::lanes)
      function(own().chunks[buffer][index], index);
  }

 private:
  TRISPIKE_INLINE V* words() const { return reinterpret_cast<V*>(&scratch); }

  TRISPIKE_INLINE typename Shape::Source source_of(int column) const {
    const Matrix<N>& entries = matrix.entries;
    const int block = matrix.stairs.rows;
    const int diagonal = Shape::has_blocks ? column / block - 1 : column - Shape::size;
    if (diagonal < -entries.below || diagonal > entries.above) return {};
    const auto& part = entries.parts[entries.part_of(diagonal)];
    if (part.array.data == nullptr) return {};
    const Index offset = part.origin + part.array.offset_of(line.at) + entries.offset_of(diagonal, 0) +
                         (Shape::has_blocks ? column % block * part.column : 0);
    // In LAPACK's storage, the entries of a column are together.
    const int skew =
        entries.is_stored_by_column(diagonal) && matrix.closest == Neighbour::columns ? -diagonal : 0;
    return {static_cast<const V*>(part.array.data) + offset,
            part.array.row,
            part.component,
            static_cast<int>(line.steps) - Kokkos::max(diagonal, 0),
            static_cast<signed char>(Kokkos::max(-diagonal, 0)),
            static_cast<signed char>(skew),
            0};
  }
};

}  // namespace trispike::detail::wide
