// The entries of a matrix of bands or blocks, in whatever arrays they are stored.
#pragma once

#include <trispike/detail/core/careful_sum.hpp>
#include <trispike/detail/core/entries.hpp>
#include <trispike/detail/core/matrix_kinds.hpp>
#include <trispike/detail/wide/stairs.hpp>

namespace trispike::detail::wide {

/// One system. Its steps are counted from its start.
struct Line {
  Start at;
  Index steps;
  Index pinned = -1;  ///< The step whose unknowns are held at zero
};

/// Some neighbouring steps of one line; or, `across`, one step of some lines that are neighbours on axis 0.
struct Strip {
  Line line;
  Index step;
  int count;
  bool across;

  TRISPIKE_INLINE Index stride_in(const auto& array) const { return across ? array.axis[0] : array.row; }

  TRISPIKE_INLINE Strip part(int from, int to) const {
    Strip own = *this;
    (across ? own.line.at.system.index[0] : own.step) += from;
    own.count = to - from;
    return own;
  }

  /// The start and the end of the part whose entries in this diagonal couple two steps of a line.
  TRISPIKE_INLINE Kokkos::pair<int, int> with_unknown_inside(int diagonal) const {
    const Index before = -diagonal - step, end = line.steps + before;
    if (across) return {0, before <= 0 && end > 0 ? count : 0};
    const Index from = Kokkos::clamp<Index>(before, 0, count);
    return {static_cast<int>(from), static_cast<int>(Kokkos::clamp<Index>(end, from, count))};
  }
};

/// A vector with a number for each row of each step.
template <class T>
struct Vector {
  Strided<T> array;
  Index component;

  TRISPIKE_INLINE T* at(const Line& line, Index step, int row) const {
    return array.at(line.at, step) + row * component;
  }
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

  int below, above;  ///< The diagonals on each side
  int block;         ///< 0 for bands
  Part parts[2 * centre + 1];
  bool is_one_array;  ///< Whether the central part holds all diagonals, `diagonal_stride` apart
  Index diagonal_stride;
  Part shift;
  bool is_shifted;
  bool open_before, open_after;  ///< Whether entries lie beyond each end: in a ring, or a rank's share
  bool is_ring;
  bool is_transposed;  ///< Whether an entry is stored with the step of its column
  /// Whether only the lower diagonals are stored, each entry with the step of its column; and whether the
  /// upper ones are their conjugates.
  bool is_symmetric, is_hermitian;
  bool conjugated, shift_conjugated;
  Pin pin{-1, -1};
  /// For a rank's share whose entries lie on other ranks: the rows of the steps that it reaches before it and
  /// after it, with their entries together.
  Strided<const N> beyond[2];

  /// Rows that are stored whole, `entry_stride` apart, at steps and systems that `array` gives.
  TRISPIKE_INLINE static Matrix of_rows(Stairs stairs, const Strided<const void>& array, Index entry_stride) {
    Matrix matrix{};
    matrix.below = stairs.steps_below();
    matrix.above = stairs.steps_above();
    matrix.block = stairs.rows > 1 ? stairs.rows : 0;
    matrix.parts[centre] = {
        array, stairs.below * entry_stride, stairs.width() * entry_stride, entry_stride, N(0), false};
    matrix.is_one_array = true;
    matrix.diagonal_stride = stairs.rows * entry_stride;
    return matrix;
  }

  TRISPIKE_INLINE int rows() const { return block > 0 ? block : 1; }
  TRISPIKE_INLINE int reach_in_steps() const { return Kokkos::max(Kokkos::max(below, above), 1); }
  TRISPIKE_INLINE Stairs stairs(Index steps) const {
    const Stairs own = stairs_of(below, above, block, steps);
    return open_before || open_after ? own.symmetric() : own;
  }

  TRISPIKE_INLINE void transpose() {
    if (is_symmetric) {
      conjugated = conjugated != is_hermitian;
      return;
    }
    for (int d = 1; d <= centre; ++d) Kokkos::kokkos_swap(parts[centre - d], parts[centre + d]);
    for (Part& part : parts) Kokkos::kokkos_swap(part.component, part.column);
    Kokkos::kokkos_swap(below, above);
    diagonal_stride = -diagonal_stride;
    is_transposed = !is_transposed;
  }

  TRISPIKE_INLINE bool is_pinned() const { return pin.row >= 0; }
  TRISPIKE_INLINE bool is_shared() const {
    bool shared = shift.is_shared() && (!is_pinned() || pin.system < 0);
    for (const Part& part : parts) shared = shared && part.is_shared();
    return shared;
  }

  /// Whether every entry is a stored number or a constant, but for a shift and a conjugation of all.
  TRISPIKE_INLINE bool has_plain_entries() const {
    bool plain = !is_pinned() && !(ComplexNumber<N> && is_hermitian);
    for (const Part& part : parts) plain = plain && !(ComplexNumber<N> && part.is_real);
    return plain;
  }

  /// A system of this length and number. Without a valid length it has no steps.
  TRISPIKE_INLINE Line line(const Start& at, Index length, Index number) const {
    const bool has_pin = (pin.system < 0 || pin.system == number) && pin.row >= at.row;
    return {at, Kokkos::max(length, Index{0}), has_pin ? pin.row - at.row : -1};
  }

  TRISPIKE_INLINE int part_of(int diagonal) const { return is_one_array ? centre : centre + diagonal; }
  TRISPIKE_INLINE bool is_stored_by_column(int diagonal) const {
    return is_symmetric ? diagonal < 0 : is_transposed;
  }
  TRISPIKE_INLINE bool is_conjugated(int diagonal) const {
    return conjugated != (is_hermitian && diagonal > 0);
  }

  /// Where a part keeps the first entry that a row has in a diagonal, from that row's own step.
  TRISPIKE_INLINE Index offset_of(int diagonal, int row) const {
    const Part& part = parts[part_of(diagonal)];
    return row * part.component + (is_symmetric && diagonal < 0 ? -diagonal : diagonal) * diagonal_stride +
           (is_stored_by_column(diagonal) ? diagonal * part.array.row : 0);
  }

  TRISPIKE_INLINE N shift_of(const Line& line) const {
    const N value = shift.read(line.at.system.dot(shift.array.axis));
    return shift_conjugated ? conjugate(value) : value;
  }

  /// Whether the system is a ring so short that a row has several entries in one column.
  TRISPIKE_INLINE bool entries_meet(const Line& line) const {
    return is_ring && line.steps <= 2 * Index{reach_in_steps()};
  }

  /// The diagonal in which read_entry() gives the entries that couple a step to another.
  TRISPIKE_INLINE Index diagonal_between(const Line& line, Index step, Index other) const {
    if (!is_ring) return other - step;
    const Index first = first_diagonal(line, step), diagonal = other - step;
    return diagonal + (diagonal < first ? line.steps : diagonal >= first + line.steps ? -line.steps : 0);
  }

  /// A row's entry in a diagonal, at the place `within` of that step. It is zero outside the matrix. Where
  /// several entries of a short ring meet in one column, one diagonal gives their sum and the others give
  /// zero. In a ring no longer than its half-width, the sum is in the diagonal that does not wrap around.
  TRISPIKE_INLINE N read_entry(const Line& line, Index step, int row, int diagonal, int within) const {
    const bool is_main = diagonal == 0 && within == row;
    if (step == line.pinned) return N(is_main ? 1 : 0);
    if (!entries_meet(line)) {
      const N value = stored_entry(line, step, row, diagonal, within);
      return is_main && is_shifted ? value + shift_of(line) : value;
    }
    const Index first = first_diagonal(line, step);
    if (diagonal < first || diagonal >= first + line.steps) return N(0);
    CarefulSum<N> sum;
    for (Index same = ((diagonal + below) % line.steps + line.steps) % line.steps - below; same <= above;
         same += line.steps)
      sum.add(stored_entry(line, step, row, static_cast<int>(same), within));
    if (is_main && is_shifted) sum.add(shift_of(line));
    return sum.value();
  }

  /// A row's entry in a column of these stairs, which are the stairs of bands or blocks, and not of tips.
  TRISPIKE_INLINE N read_entry(const Stairs& stairs, const Line& line, Index step, int row,
                               int column) const {
    return stairs.rows == 1 ? read_entry(line, step, 0, column - stairs.below, 0)
                            : read_entry(line, step, row, column / stairs.rows - 1, column % stairs.rows);
  }

  /// Calls put(diagonal, within, entry) for every entry of a row of these stairs, from left to right.
  template <class Put>
  TRISPIKE_INLINE void read_row(const Stairs& stairs, const Line& line, Index step, int row,
                                const Put& put) const {
    for (int diagonal = -stairs.steps_below(); diagonal <= stairs.steps_above(); ++diagonal) {
      const bool is_stored = step != line.pinned && !entries_meet(line) && diagonal >= -below &&
                             diagonal <= above && step + diagonal >= 0 && step + diagonal < line.steps;
      if (!is_stored || (diagonal == 0 && is_shifted)) {
        for (int within = 0; within < stairs.rows; ++within)
          put(diagonal, within, read_entry(line, step, row, diagonal, within));
        continue;
      }
      const Part& part = parts[part_of(diagonal)];
      const Index first = offset_of(line, step, row, diagonal, 0);
      TRISPIKE_UNROLL_BY_4
      for (int within = 0; within < stairs.rows; ++within)
        put(diagonal, within, entry_of(part.read(first + within * part.column), diagonal));
    }
  }

  /// Calls put(k, entry) with read_entry() of each step of a strip. Each of those entries must couple two
  /// steps of a line, and entries must not meet. A pin is ignored.
  template <class Put>
  TRISPIKE_INLINE void read_strip(const Strip& strip, int row, int diagonal, int within,
                                  const Put& put) const {
    const Part& part = parts[part_of(diagonal)];
    const Index start = offset_of(strip.line, strip.step, row, diagonal, within),
                stride = strip.stride_in(part.array);
    const bool has_shift = is_shifted && diagonal == 0 && within == row;
    const bool is_changed = ComplexNumber<N> && (part.is_real || is_hermitian || conjugated);
    const int count = strip.count;
    if (part.array.data == nullptr || has_shift || is_changed) {
      for (int k = 0; k < count; ++k) {
        const N value = entry_of(part.read(start + k * stride), diagonal);
        put(k, has_shift ? value + shift_of(strip.part(k, k + 1).line) : value);
      }
    } else if (const N* const entries = static_cast<const N*>(part.array.data) + (part.origin + start);
               stride != 0) {
      for (int k = 0; k < count; ++k) put(k, load_entry(entries + k * stride));
    } else if (count > 0) {
      const N shared = load_entry(entries);
      for (int k = 0; k < count; ++k) put(k, shared);
    }
  }

 private:
  /// A ring's diagonals from this one on reach each of its steps once.
  TRISPIKE_INLINE Index first_diagonal(const Line& line, Index step) const {
    return line.steps <= reach_in_steps() ? -step : -((line.steps - 1) / 2);
  }

  TRISPIKE_INLINE N stored_entry(const Line& line, Index step, int row, int diagonal, int within) const {
    const Index other = step + diagonal;
    if (diagonal < -below || diagonal > above || (other < 0 && !open_before) ||
        (other >= line.steps && !open_after))
      return N(0);
    if (is_stored_by_column(diagonal) && (other < 0 || other >= line.steps)) {
      if (!is_ring) return entry_beyond(line, other, row, diagonal, within);
      step = (other % line.steps + line.steps) % line.steps - diagonal;
    }
    return entry_of(parts[part_of(diagonal)].read(offset_of(line, step, row, diagonal, within)), diagonal);
  }

  TRISPIKE_INLINE Index offset_of(const Line& line, Index step, int row, int diagonal, int within) const {
    const Part& part = parts[part_of(diagonal)];
    return part.array.offset_of(line.at) + step * part.array.row + offset_of(diagonal, row) +
           within * part.column;
  }

  /// The entry that a stored value stands for.
  TRISPIKE_INLINE N entry_of(const N& value, int diagonal) const {
    if (is_hermitian && diagonal == 0) return from_real<N>(real_part(value));
    return is_conjugated(diagonal) ? conjugate(value) : value;
  }

  /// The rows beyond are those of the stored matrix, without any conjugation.
  TRISPIKE_INLINE N entry_beyond(const Line& line, Index other, int row, int diagonal, int within) const {
    const int reach = reach_in_steps();
    const N* const step =
        other < 0 ? beyond[0].at(line.at, other + reach) : beyond[1].at(line.at, other - line.steps);
    const N value = step[(within * (2 * reach + 1) + reach - diagonal) * rows() + row];
    return conjugated ? conjugate(value) : value;
  }
};

}  // namespace trispike::detail::wide
