// Makes rows of the chunks that a line has in scratch.
#pragma once

#include "front_shape.hpp"

namespace trispike::detail::wide {

/// A sum of magnitudes. It is taken in four parts, since one sum would wait for each of its additions.
template <class V>
struct MagnitudeSum {
  RealOf<V> parts[4] = {};

  /// The terms are numbered from 0, in their order.
  TRISPIKE_INLINE void add(int number, const V& term) {
    parts[number % 4] = number < 4 ? magnitude(term) : parts[number % 4] + magnitude(term);
  }
  TRISPIKE_INLINE RealOf<V> total() const { return (parts[0] + parts[1]) + (parts[2] + parts[3]); }
};

/// What one thread knows of its line.
template <class N, FrontTuning tuning, class Group>
struct FrontRows {
  using Shape = FrontShape<N, tuning>;
  using Crew = typename Shape::Crew;
  using V = typename Shape::V;
  using R = RealOf<V>;
  using Row = typename Shape::Row;

  const Group& group;
  const FrontMatrix<N>& matrix;
  typename Shape::LineScratch& scratch;
  Line line;
  int line_index;  ///< Within its crew
  int lane;        ///< A thread that only fills up the crew has lane Shape::lanes, and only copies.
  /// For a kernel with exchanges that refines: whether this line makes none, and whether the right-hand side
  /// is its residual
  bool keeps_diagonal, is_refining;
  V shift = matrix.entries.is_shifted && line.steps > 0 ? Kokkos::bit_cast<V>(matrix.entries.shift_of(line))
                                                        : V(0);

  TRISPIKE_INLINE void barrier() const { group.barrier(Crew::threads); }
  TRISPIKE_INLINE void team_barrier() const { group.barrier(Shape::threads); }
  TRISPIKE_INLINE bool is_working() const {
    return Crew::lines * Shape::lanes == Crew::threads || lane < Shape::lanes;
  }

  /// Adds to the line's findings, and ends with a barrier.
  TRISPIKE_INLINE void raise(unsigned findings) const {
    if (is_working() && findings != 0) or_in_scratch(&scratch.findings, findings);
    barrier();
  }

  TRISPIKE_INLINE int chunk_rows() const {
    return Shape::has_blocks ? matrix.stairs.rows : Shape::chunk_rows;
  }
  /// Unknown i is eliminated when row i + lag() has entered.
  TRISPIKE_INLINE int lag() const { return Shape::has_blocks ? matrix.stairs.rows : Shape::size; }

  /// The column of the diagonal entry in a chunk's row, and the unknowns that the row holds on the way up.
  TRISPIKE_INLINE int main_column(int index) const { return lag() + (Shape::has_blocks ? index : 0); }
  TRISPIKE_INLINE const Unknown<V>* known_of(int index) const {
    return scratch.known + (Shape::has_blocks ? 0 : index);
  }

  /// The rows of a chunk that enter before the first pivot, and so have no row of the triangle.
  TRISPIKE_INLINE int early_rows(int chunk) const {
    return Kokkos::clamp(lag() - chunk * chunk_rows(), 0, chunk_rows());
  }

  /// Completes a staged row. Rows beyond the line are those of the identity.
  TRISPIKE_INLINE void complete(Row& row, int chunk, int index) const {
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
          row[Row::staged_word_of(Shape::size + d)] = Kokkos::bit_cast<V>(part.constant);
      }
    }
    if constexpr (Shape::has_blocks) {
      TRISPIKE_NO_UNROLL
      for (int column = 3 * lag(); column < Shape::columns; ++column)
        row.words()[Row::staged_word_of(column)] = V(0);
    }
    if constexpr (ComplexNumber<V>) {
      for (int column = 0; entries.conjugated && column < Shape::columns; ++column)
        row.words()[Row::staged_word_of(column)] = conjugate(row.words()[Row::staged_word_of(column)]);
    }
    if (step >= line.steps || entries.is_shifted) {
      V& diagonal = row.words()[Row::staged_word_of(main_column(index))];
      diagonal = diagonal + (step < line.steps ? shift : V(1));
    }
  }

  /// The sum of the magnitudes of a staged row's entries.
  TRISPIKE_INLINE static R size_of(const Row& staged) {
    Row row;
    row.copy(staged);
    MagnitudeSum<V> size;
    TRISPIKE_UNROLL
    for (int column = 0; column < Shape::columns; ++column)
      size.add(column, row[Row::staged_word_of(column)]);
    return size.total();
  }

  /// Calls function(row, its index) for this thread's share of a staged chunk. With neighbouring rows in one
  /// share, the threads of neighbouring lines read different banks.
  template <class Function>
  TRISPIKE_INLINE void for_own_rows(int buffer, const Function& function) const {
    constexpr int share = (Shape::chunk_rows - 1) / Shape::lanes + 1;
    const int end = Kokkos::min((lane + 1) * share, chunk_rows());
    TRISPIKE_NO_UNROLL
    for (int index = lane * share; index < end; ++index) function(scratch.chunks[buffer][index], index);
  }
};

}  // namespace trispike::detail::wide
