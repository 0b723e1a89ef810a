// Brings chunks of a team's lines into scratch, along whichever way they lie in memory. Any thread may copy
// for any line, so that neighbouring threads read neighbours. What the matrix lacks becomes zero.
#pragma once

#include "front_shape.hpp"

namespace trispike::detail::wide {

template <class N, FrontTuning tuning>
struct FrontCopies {
  using Shape = FrontShape<N, tuning>;
  using V = typename Shape::V;
  using Row = typename Shape::Row;
  using LineScratch = typename Shape::LineScratch;

  const FrontMatrix<N>& matrix;
  const Vector<const N>& f;
  typename Shape::Scratch& scratch;
  int thread;
  bool of_residual = false;  ///< Whether each line's `f` points to its residual, whose rows lie together

  /// Notes where a line's matrix lies.
  TRISPIKE_INLINE void describe(const Line& line, LineScratch& own) const {
    const Matrix<N>& entries = matrix.entries;
    TRISPIKE_NO_UNROLL
    for (int d = -centre; d <= centre; ++d) {
      const auto& part = entries.parts[entries.part_of(d)];
      own.diagonals[centre + d] =
          d < -entries.below || d > entries.above || part.array.data == nullptr
              ? nullptr
              : static_cast<const V*>(part.array.data) +
                    (part.origin + part.array.offset_of(line.at) + entries.offset_of(d, 0));
    }
    own.steps = static_cast<int>(line.steps);
  }

  /// Starts this thread's copies of a chunk.
  TRISPIKE_INLINE void fetch(int chunk, int buffer) const {
    if constexpr (Shape::has_blocks) {
      fetch_blocks(chunk, buffer);
    } else {
      const bool by_columns = matrix.closest == Neighbour::columns && matrix.entries.is_one_array;
      if (by_columns)
        for_own_share<Shape::columns>([&](LineScratch& line, int column) TRISPIKE_INLINE_LAMBDA {
          fetch_diagonal(line, column - Shape::size, chunk * rows, line.chunks[buffer]);
        });
      for_own_share<rows>([&](LineScratch& line, int index) TRISPIKE_INLINE_LAMBDA {
        V* const row = line.chunks[buffer][index].words();
        const int step = chunk * rows + index;
        start_copy_or_clear(row + Row::rhs, rhs_of(line, step, 0), step < line.steps);
        if (!by_columns) fetch_row(line, step, row + Row::staged_word_of(Shape::size));
      });
    }
  }

 private:
  static constexpr int centre = Matrix<N>::centre, rows = Shape::chunk_rows;

  TRISPIKE_INLINE const V* rhs_of(const LineScratch& line, int step, int row) const {
    return line.f + (of_residual ? step * matrix.stairs.rows + row : step * f.array.row + row * f.component);
  }

  /// Calls function(line, index) for this thread's share of `Count` indices of each line.
  template <int Count, class Function>
  TRISPIKE_INLINE void for_own_share(const Function& function) const {
    const bool across_lines = matrix.closest == Neighbour::systems;
    TRISPIKE_NO_UNROLL
    for (unsigned item = thread; item < Shape::lines * Count; item += Shape::threads) {
      function(scratch[across_lines ? item % Shape::lines : item / Count],
               static_cast<int>(across_lines ? item / Shape::lines : item % Count));
    }
  }

  /// Copies a band's row, outward from the main diagonal, which goes to `middle`.
  TRISPIKE_INLINE void fetch_row(const LineScratch& line, int step, V* middle) const {
    const Matrix<N>& entries = matrix.entries;
    const int below = step < line.steps ? Kokkos::min(entries.below, step) : 0;
    const int above = Kokkos::min(entries.above, line.steps - 1 - step);
    if constexpr (Shape::size <= widest_unrolled_band) {
      if (!entries.is_one_array) {
        TRISPIKE_NO_UNROLL
        for (int d = -Shape::size; d <= Shape::size; ++d) {
          const int part = centre + Kokkos::clamp(d, -centre, +centre);
          const V* const first = line.diagonals[part];
          start_copy_or_clear(middle + d, first + step * entries.parts[part].array.row,
                              first != nullptr && (d < 0 ? -d <= below : d <= above));
        }
        return;
      }
    }
    const V* right = line.diagonals[centre] + step * entries.parts[centre].array.row;
    const V* left = right;
    start_copy_or_clear(middle, right, above >= 0);
    TRISPIKE_UNROLL
    for (int d = 1; d <= Shape::size; ++d) {
      start_copy_or_clear(middle - d, left += matrix.leftward, d <= below);
      start_copy_or_clear(middle + d, right += matrix.rightward, d <= above);
    }
  }

  /// Copies a chunk of a band's diagonal. In LAPACK's storage the entries of a column are together, so each
  /// diagonal starts at another row.
  TRISPIKE_INLINE void fetch_diagonal(const LineScratch& line, int d, int first_step, Row* staged) const {
    const Matrix<N>& entries = matrix.entries;
    const Index stride = entries.parts[centre].array.row;
    const V* const source = prevent_hoisting(line.diagonals[centre] + first_step * stride +
                                             (d < 0 ? -d * matrix.leftward : d * matrix.rightward));
    const int first = Kokkos::max(-d, 0) - first_step;
    const int end = d < -entries.below || d > entries.above ? 0 : line.steps - Kokkos::max(d, 0) - first_step;
    const unsigned skew = entries.is_stored_by_column(d) ? Shape::size - d : 0;
    TRISPIKE_UNROLL
    for (int turn = 0; turn < rows; ++turn) {
      const auto index = static_cast<int>((turn + skew) % rows);
      start_copy_or_clear(staged[index].words() + Row::staged_word_of(Shape::size + d),
                          source + index * stride, both(index >= first, index < end));
    }
  }

  /// A thread copies from one column of each block if they are stored by rows, and otherwise from one row.
  TRISPIKE_INLINE void fetch_blocks(int step, int buffer) const {
    constexpr int sharers = Shape::lanes / rows;
    const int block = matrix.stairs.rows;
    const bool by_rows = matrix.closest == Neighbour::columns;
    const int along_row = by_rows ? 1 : size_ratio<Row, V>, along_turn = by_rows ? size_ratio<Row, V> : 1;
    for_own_share<Shape::lanes>([&](LineScratch& line, int lane) TRISPIKE_INLINE_LAMBDA {
      const int index = lane % rows, first = lane / rows;
      if (index >= block) return;
      Row* const staged = line.chunks[buffer];
      if (first == 0)
        start_copy_or_clear(staged[index].words() + Row::rhs, rhs_of(line, step, index), step < line.steps);
      TRISPIKE_NO_UNROLL
      for (int d = -1; d <= 1; ++d) {
        const auto& part = matrix.entries.parts[matrix.entries.part_of(d)];
        const Index stride = by_rows ? part.component : part.column;
        const V* source = line.diagonals[centre + d];
        const bool exists = source != nullptr && step + d >= 0 && step + Kokkos::max(d, 0) < line.steps;
        source += step * part.array.row + index * (by_rows ? part.column : part.component) + first * stride;
        V* target =
            staged->words() + Row::staged_word_of((d + 1) * block) + index * along_row + first * along_turn;
        TRISPIKE_UNROLL_BY_4
        for (int turn = first; turn < block; turn += sharers) {
          start_copy_or_clear(target, source, exists);
          source += sharers * stride, target += sharers * along_turn;
        }
      }
    });
  }
};

}  // namespace trispike::detail::wide
