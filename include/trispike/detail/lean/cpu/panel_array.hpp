// Where a panel lies in one of the user's arrays.
#pragma once

#include <trispike/detail/backend/simd_rows.hpp>

namespace trispike::detail {

template <class T>
struct PanelArray {
  T* origin;
  Index pack_stride, lane_stride, row_stride;

  /// The lines of a pack, counted from this row.
  TRISPIKE_HOST_INLINE LaneRows<T> block(int pack, int first) const {
    return {origin + (pack * pack_stride + first * row_stride), lane_stride, row_stride};
  }
  /// Whether so many packs are columns that fill each row, and so leave no gap in a line.
  bool interleaves(int columns) const { return columns > 1 && pack_stride == 1 && row_stride == columns; }
  /// A block of all those columns, as one longer block with the entries of each row in turn.
  TRISPIKE_HOST_INLINE LaneRows<T> block_of_columns(int first) const {
    return {origin + first * row_stride, lane_stride, 1};
  }

  PanelArray<const T> as_const() const { return {origin, pack_stride, lane_stride, row_stride}; }
};

}  // namespace trispike::detail
