// Bands, blocks and the tips of runs, as one kind of matrix. It is a staircase: each step has some rows,
// which hold their own unknowns and `reach` more on either side.
#pragma once

#include <trispike/detail/core/entries.hpp>
#include <trispike/detail/core/strict.hpp>

namespace trispike::detail::wide {

/// A band has one row in a step. Blocks have as many as they reach, and tips twice as many.
struct Stairs {
  int reach, rows;

  /// The entries of a row. Entry `reach + a` of a step's row a is on the diagonal.
  TRISPIKE_INLINE constexpr int width() const { return rows + 2 * reach; }
};

/// The same with constants, for which the loops are unrolled.
template <int Reach, int Rows>
struct FixedStairs {
  static constexpr int reach = Reach, rows = Rows;

  TRISPIKE_INLINE constexpr FixedStairs(Stairs /*same*/) {}
  TRISPIKE_INLINE static constexpr int width() { return Rows + 2 * Reach; }
  static bool suit(Stairs stairs) { return stairs.reach == Reach && stairs.rows == Rows; }
};

template <class AnyStairs>
inline constexpr bool is_fixed = !std::is_same_v<AnyStairs, Stairs>;

/// One system, or its tips.
struct Line {
  Coordinates at;
  Index steps;
};

/// A vector with a number for each row of each step.
template <class T>
struct Vector {
  Strided<T> array;
  Index component;

  TRISPIKE_INLINE T* at(const Line& line, Index step, int row) const {
    return array.at(line.at.index, step) + row * component;
  }
};

/// A sum whose error is that of twice the precision.
template <class N>
class CarefulSum {
 public:
  TRISPIKE_INLINE void add(const N& term) {
    const N total = sum_ + term, of_term = total + -sum_;
    lost_ = lost_ + ((sum_ + -(total + -of_term)) + (term + -of_term));
    sum_ = total;
  }
  TRISPIKE_INLINE N value() const { return sum_ + lost_; }

 private:
  N sum_{0}, lost_{0};
};

/// N is a strict number. "Diagonal d" holds the entries that couple a step to the step d after it.
template <class N>
struct Matrix {
  static constexpr int centre = 2;

  /// An array of numbers or of their real parts; or, without data, a constant.
  struct Part {
    Strided<const void> array;  ///< Its rows are steps.
    Index origin, component, column;
    N constant;
    bool is_real;

    TRISPIKE_INLINE N read(Index offset) const {
      if (array.data == nullptr) return constant;
      if constexpr (ComplexNumber<N>) {
        if (is_real) return static_cast<const RealOf<N>*>(array.data)[origin + offset];
      }
      return load_entry(static_cast<const N*>(array.data) + (origin + offset));
    }
    TRISPIKE_INLINE bool is_shared() const {
      return array.axis[0] == 0 && array.axis[1] == 0 && array.axis[2] == 0;
    }
  };

  Stairs stairs;
  int below, above;
  Part parts[2 * centre + 1];
  bool is_one_array;  ///< Whether the central part holds all diagonals, `diagonal_stride` apart
  Index diagonal_stride;
  Part shift;
  bool is_shifted;
  bool open_before, open_after;  ///< Whether entries lie beyond each end: in a ring, or a rank's share
  bool is_ring;
  bool is_transposed;  ///< Whether an entry is stored with the step of its column
  bool conjugated, shift_conjugated;
  /// For the transpose of a rank's share: the rows of the reach_in_steps() steps before it and after it, with
  /// their entries together.
  Strided<const N> beyond[2];

  /// Rows that are stored whole, `entry_stride` apart, at steps and systems that `array` gives.
  TRISPIKE_INLINE static Matrix of_rows(Stairs stairs, const Strided<const void>& array, Index entry_stride) {
    Matrix matrix{};
    matrix.stairs = stairs;
    matrix.below = matrix.above = (stairs.reach - 1) / stairs.rows + 1;
    matrix.parts[centre] = {
        array, stairs.reach * entry_stride, stairs.width() * entry_stride, entry_stride, N(0), false};
    matrix.is_one_array = true;
    matrix.diagonal_stride = stairs.rows * entry_stride;
    return matrix;
  }

  TRISPIKE_INLINE void transpose() {
    for (int d = 1; d <= centre; ++d) Kokkos::kokkos_swap(parts[centre - d], parts[centre + d]);
    for (Part& part : parts) Kokkos::kokkos_swap(part.component, part.column);
    Kokkos::kokkos_swap(below, above);
    diagonal_stride = -diagonal_stride;
    is_transposed = !is_transposed;
  }

  TRISPIKE_INLINE bool is_shared() const {
    bool shared = shift.is_shared();
    for (const Part& part : parts) shared = shared && part.is_shared();
    return shared;
  }

  TRISPIKE_INLINE int part_of(int diagonal) const { return is_one_array ? centre : centre + diagonal; }

  /// Where a part keeps the first entry that a row has in a diagonal, from that row's own step.
  TRISPIKE_INLINE Index offset_of(int diagonal, int row) const {
    const Part& part = parts[part_of(diagonal)];
    return row * part.component + diagonal * (diagonal_stride + (is_transposed ? part.array.row : 0));
  }

  TRISPIKE_INLINE N shift_of(const Line& line) const {
    const N value = shift.read(line.at.dot(shift.array.axis));
    return shift_conjugated ? conjugate(value) : value;
  }

  /// Calls put(column, entry) for every entry of a row, with zero for those outside the matrix. In a ring so
  /// small that entries meet, the one nearest the diagonal gets their sum.
  template <class Put>
  TRISPIKE_INLINE void read_row(const Line& line, Index step, int row, const Put& put) const {
    if (!entries_meet(line)) return read_distinct(stairs, line, step, row, put);
    for (int column = 0; column < stairs.width(); ++column) put(column, read_entry(line, step, row, column));
  }

  /// One of those entries.
  TRISPIKE_INLINE N read_entry(const Line& line, Index step, int row, int column) const {
    const int width = stairs.width();
    const int unknowns = entries_meet(line) ? static_cast<int>(line.steps) * stairs.rows : width;
    const int first = Kokkos::max(0, stairs.reach - (unknowns - stairs.rows) / 2);
    CarefulSum<N> sum;
    for (int same = column % unknowns; column >= first && column < first + unknowns && same < width;
         same += unknowns) {
      const int place = same - stairs.reach + reach_in_steps() * stairs.rows;
      sum.add(entry(line, step, row, place / stairs.rows - reach_in_steps(), place % stairs.rows));
    }
    if (column == stairs.reach + row && is_shifted) sum.add(shift_of(line));
    return sum.value();
  }

  /// The same for a row whose entries do not meet. `known` is this matrix's stairs, perhaps as constants.
  template <class AnyStairs, class Put>
  TRISPIKE_INLINE void read_distinct(const AnyStairs& known, const Line& line, Index step, int row,
                                     const Put& put) const {
    const int steps = known.rows == 1 ? known.reach : 1;
    int diagonal = -steps, within = steps * known.rows - known.reach;
    for (int column = 0; column < known.width(); ++column) {
      const N value = entry(line, step, row, diagonal, within);
      put(column, column == known.reach + row && is_shifted ? value + shift_of(line) : value);
      if (++within == known.rows) within = 0, ++diagonal;
    }
  }

  TRISPIKE_INLINE int reach_in_steps() const { return stairs.rows == 1 ? stairs.reach : 1; }

 private:
  TRISPIKE_INLINE bool entries_meet(const Line& line) const {
    return is_ring && line.steps * stairs.rows < stairs.width();
  }

  TRISPIKE_INLINE N entry(const Line& line, Index step, int row, int diagonal, int within) const {
    const Index other = step + diagonal;
    if (diagonal < -below || diagonal > above || (other < 0 && !open_before) ||
        (other >= line.steps && !open_after))
      return N(0);
    if (is_transposed && (other < 0 || other >= line.steps)) {
      if (!is_ring) {
        const N* const rows = other < 0 ? beyond[0].at(line.at.index, other + reach_in_steps())
                                        : beyond[1].at(line.at.index, other - line.steps);
        const N value = rows[within * stairs.width() + stairs.reach - diagonal * stairs.rows + row];
        return conjugated ? conjugate(value) : value;
      }
      step = (other % line.steps + line.steps) % line.steps - diagonal;
    }
    const Part& part = parts[part_of(diagonal)];
    const N value = part.read(line.at.dot(part.array.axis) + step * part.array.row +
                              offset_of(diagonal, row) + within * part.column);
    return conjugated ? conjugate(value) : value;
  }
};

}  // namespace trispike::detail::wide
