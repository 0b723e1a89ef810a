// The sweep down a line, by threads that each hold a row of the front in registers. The pivot's row passes
// through scratch. Every thread subtracts it from its own, which moves one column to the left in the same
// step; and the thread that gave the pivot takes a later row.
#pragma once

#include "front_rows.hpp"

namespace trispike::detail::wide {

template <class Rows, Way way>
class FrontElimination {
  using Shape = typename Rows::Shape;
  using V = typename Shape::V;
  using R = RealOf<V>;
  using Row = typename Shape::Row;
  static constexpr bool exchanges = way == Way::exchanges;
  /// The last column in which a pivot's row can have an entry
  static constexpr int last_column = Shape::columns - 1 - (exchanges ? 0 : Shape::size);

 public:
  /// The unknowns before the line are zero, and rows of the identity stand for them.
  TRISPIKE_INLINE explicit FrontElimination(const Rows& rows)
      : rows_(rows),
        is_active_(rows.lane < rows.lag()),
        awaited_(Shape::has_blocks && !is_active_ && rows.lane < 2 * rows.lag() ? rows.lane - rows.lag()
                                                                                : -1) {
    TRISPIKE_UNROLL
    for (int column = 0; column < Shape::size; ++column)
      own_[Row::word_of(column)] = V(rows.lane == column ? 1 : 0);
  }

  /// Takes a staged chunk, and calls release() once its buffer is free. keep(index, row, inverse, probe) gets
  /// the row of each pivot.
  template <class Release, class Keep>
  TRISPIKE_INLINE void take(int chunk, int buffer, const Release& release, const Keep& keep) {
    rows_.for_own_rows(buffer,
                       [&](Row& row, int index) TRISPIKE_INLINE_LAMBDA { prepare(row, chunk, index); });
    rows_.barrier();
    Row* const staged = rows_.own().chunks[buffer];
    if constexpr (Shape::has_blocks) {
      if (awaited_ >= 0) own_.copy(staged[awaited_]), is_active_ = true;
      awaited_ = -1;
      rows_.barrier();
      release();
    }
    TRISPIKE_NO_UNROLL
    for (int index = 0; index < rows_.chunk_rows(); ++index) {
      const int entered = chunk * rows_.chunk_rows() + index;
      Row& pivot = give_pivot(entered, index, staged[index]);
      rows_.barrier();
      const V inverse = reciprocal(pivot[Row::lead]);
      const R gauge = real_part(pivot[Row::gauge]);
      const V probe =
          with_probe_entry(pivot[Row::probe], R(probe_size(entered)) * (exchanges ? gauge : R(1)));
      has_grown_ = has_grown_ || (!exchanges && !(gauge <= R(growth_limit)));
      keep(index, pivot, inverse, probe);
      own_.template eliminate<last_column, !exchanges>(pivot, V(-times(inverse, own_[Row::lead])), probe);
    }
    if constexpr (!Shape::has_blocks) {
      rows_.barrier();
      release();
    }
  }

  TRISPIKE_INLINE bool has_grown() const { return has_grown_; }

 private:
  TRISPIKE_INLINE void prepare(Row& row, int chunk, int index) const {
    const R size = rows_.complete(row, chunk, index);
    row[Row::probe] = V(0);
    row[Row::gauge] = V(exchanges ? size : R(0));
    if constexpr (!exchanges) {
      const R scale = scale_for(exponent_bits(size), R(0));
      TRISPIKE_UNROLL
      for (int word = 0; word < Row::probe + Shape::columns; ++word) row[word] = times(scale, row[word]);
    }
  }

  /// Returns where the pivot's row will be after a barrier. `newest` is the row that enters a band's front.
  TRISPIKE_INLINE Row& give_pivot(int entered, int index, Row& newest) {
    bool gives = false;
    if constexpr (exchanges) {
      const unsigned key = is_active_ ? PivotKey::of(own_[Row::lead], rows_.lane) : 0;
      const unsigned largest =
          PivotKey::largest<Shape>(rows_.group, key, rows_.line_index, rows_.lane, rows_.own().down.keys);
      if (!Shape::has_blocks && PivotKey::of(newest[Row::lead]) > largest) return newest;
      gives = key == largest;
    } else {
      gives = rows_.lane == next_lane_;
      next_lane_ = next_lane_ + 1 < (Shape::has_blocks ? 2 : 1) * rows_.lag() ? next_lane_ + 1 : 0;
    }
    Row& pivot = rows_.own().down.pivots[entered % 2];
    if (gives) {
      pivot.template copy<Row::pieces_to(last_column)>(own_);
      if constexpr (Shape::has_blocks) {
        is_active_ = false, awaited_ = index;
      } else {
        own_.copy(newest);
      }
    }
    return pivot;
  }

  const Rows& rows_;
  Row own_{};
  bool is_active_;  ///< Whether this thread has a row
  int awaited_;     ///< The row of the next step of blocks that it will take, or -1
  int next_lane_ = 0;
  bool has_grown_ = false;
};

}  // namespace trispike::detail::wide
