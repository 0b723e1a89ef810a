// Brings one column of a step's rows from the user's arrays to scratch.
#pragma once

#include <trispike/detail/backend/scratch_copies.hpp>

#include "level.hpp"

namespace trispike::detail::wide::crews {

template <class N, int Size>
class StepSource {
 public:
  TRISPIKE_INLINE StepSource(const Problem<N>& problem, const Level<N>& level, Index line, int column)
      : problem_(problem), level_(level), line_(line), column_(column) {
    if (level.below != nullptr || line >= level.lines) return;
    const Line own = own_line();
    length_ = own.steps;
    column < level.columns.rhs() ? locate_entries(own) : locate_rhs(own);
  }

  /// Starts to fill the first K words of `to`. Whole steps away from the ends and from a pin are plain
  /// copies.
  TRISPIKE_INLINE void fetch(Index step, bool is_past_the_end, N* to) {
    const Stepping& stepping = level_.stepping;
    const Index first = stepping.first_row(step);
    is_copied_ = first_ != nullptr && step > stepping.short_steps &&
                 (first + 2 * stepping.rows <= length_ || length_ == 0);
    if (is_copied_ && unlikely_branch(problem_.matrix.is_pinned())) {
      const Index pin = own_line().pinned - first;
      is_copied_ = pin < 0 || pin >= stepping.rows;
    }
    if (unlikely_branch(!is_copied_)) return read(step, is_past_the_end, to);
    const N* source = first_ + first * stride_of_x_;
    TRISPIKE_UNROLL
    for (int row = 0; row < Size; source += strides_[row < turn_ ? 0 : 1], ++row) {
      if (row < level_.columns.size)
        start_copy_or_clear(to + row, source, both(row >= first_stored_, row < end_stored_));
    }
  }

  /// Once the copies have arrived, it conjugates and shifts them.
  TRISPIKE_INLINE void complete(N* to) const {
    const Matrix<N>& matrix = problem_.matrix;
    const int size = level_.columns.size;
    if (!is_copied_ || column_ >= level_.columns.rhs()) return;
    for (int row = 0; ComplexNumber<N> && matrix.conjugated && row < size; ++row)
      to[row] = conjugate(to[row]);
    if (matrix.is_shifted && side() == 0) to[within()] = to[within()] + matrix.shift_of(own_line());
  }

 private:
  /// The step that this column is for, counted from its rows' own; and its place in that step.
  TRISPIKE_INLINE int side() const {
    return column_ < level_.columns.own() ? -1 : column_ < level_.columns.after() ? 0 : 1;
  }
  TRISPIKE_INLINE int within() const { return column_ - (side() + 1) * level_.columns.size; }

  /// A right-hand side past the last system has no steps.
  TRISPIKE_INLINE Line own_line() const {
    const StepColumns columns = level_.columns;
    const bool is_f = column_ >= columns.rhs() && column_ < columns.probe();
    const Index system = level_.system_of(line_, is_f ? column_ - columns.rhs() : 0);
    return system < problem_.systems.count() ? problem_.line(system) : Line{{{}, 0}, 0};
  }

  /// The probe and the growth start as zeros.
  TRISPIKE_INLINE void locate_rhs(const Line& line) {
    first_ = problem_.f.at(line, 0, 0), stride_of_x_ = problem_.f.array.row;
    strides_[0] = strides_[1] = problem_.matrix.block > 0 ? problem_.f.component : stride_of_x_;
    end_stored_ = column_ < level_.columns.probe() && line.steps > 0 ? Size : 0;
  }

  TRISPIKE_INLINE void locate_entries(const Line& line) {
    const Matrix<N>& matrix = problem_.matrix;
    const auto& part = matrix.parts[matrix.part_of(side())];
    if ((matrix.block == 0 && !matrix.is_one_array) || part.array.data == nullptr ||
        (ComplexNumber<N> && (part.is_real || matrix.is_hermitian)))
      return;
    first_ = static_cast<const N*>(part.array.data) + (part.origin + part.array.offset_of(line.at));
    stride_of_x_ = part.array.row;
    if (matrix.block > 0) {
      first_ += matrix.offset_of(side(), 0) + within() * part.column;
      strides_[0] = strides_[1] = part.component;
      return;
    }
    // Row r has this column in diagonal `turn_ - r`. Symmetric storage has other strides below the main one.
    turn_ = side() * level_.columns.size + within();
    first_ += matrix.offset_of(turn_, 0);
    strides_[0] = part.array.row + matrix.offset_of(0, 0) - matrix.offset_of(1, 0);
    strides_[1] = part.array.row + matrix.offset_of(-1, 0) - matrix.offset_of(0, 0);
    first_stored_ = turn_ - matrix.above, end_stored_ = turn_ + matrix.below + 1;
  }

  /// Reads any step, entry by entry. A chain's step after its last has only rows of the identity.
  TRISPIKE_INLINE void read(Index step, bool is_past_the_end, N* to) const {
    const Matrix<N>& matrix = problem_.matrix;
    const Stepping& stepping = level_.stepping;
    const Line line = own_line();
    const bool has_blocks = matrix.block > 0;
    const int size = level_.columns.size, own_rows = stepping.rows_of(step);
    const Index first = stepping.first_row(step),
                end = is_past_the_end && !matrix.is_ring ? 0 : Kokkos::min(first + own_rows, line.steps);
    // The last step of a ring is full, and the one after it is the first.
    const int other_rows = side() < 0 && step == 0
                               ? stepping.rows
                               : stepping.rows_of(side() > 0 && end == line.steps ? 0 : step + side());
    const int diagonal = within() + (side() < 0 ? -other_rows : side() > 0 ? own_rows : 0);
    TRISPIKE_NO_UNROLL
    for (int row = 0; row < size; ++row) {
      const Index of_x = has_blocks ? first : first + row;
      const int component = has_blocks ? row : 0;
      N value(0);
      if (of_x >= end) {
        value = N(column_ == size + row ? 1 : 0);
      } else if (column_ >= level_.columns.rhs()) {
        if (column_ < level_.columns.probe() && of_x != line.pinned)
          value = load_entry(problem_.f.at(line, of_x, component));
      } else if (has_blocks || within() < other_rows) {
        value = matrix.read_entry(line, of_x, component, has_blocks ? side() : diagonal - row,
                                  has_blocks ? within() : 0);
      }
      to[row] = value;
    }
  }

  const Problem<N>& problem_;
  const Level<N>& level_;
  Index line_;
  int column_;
  Index length_ = 0;
  const N* first_ = nullptr;  ///< Of the line's first step, or null unless the column is stored as it is
  Index stride_of_x_ = 0;
  Index strides_[2] = {};  ///< From one row to the next, before row `turn_` and from there on
  int turn_ = 0, first_stored_ = 0, end_stored_ = Size;
  bool is_copied_ = false;
};

}  // namespace trispike::detail::wide::crews
