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

/// A part of the next panel in each of the four arrays. If a panel's lines follow one another in memory, a
/// sweep fetches the next one into L2 in the order of its addresses, `StepBytes` for each row of a pack.
template <int StepBytes>
struct NextPanel {
  std::uintptr_t arrays[4] = {};  ///< They need not point to valid memory.
  bool is_wanted = false;

  /// Takes so many rows of one array, and moves on to the next.
  TRISPIKE_HOST_INLINE void prefetch_block(int array, int rows) {
    if (!is_wanted) return;
    TRISPIKE_UNROLL
    for (int at = 0; at < rows * StepBytes; at += line_bytes) prefetch_line(arrays[array] + at);
    arrays[array] += rows * StepBytes;
  }

  TRISPIKE_HOST_INLINE void prefetch(int row) const {
    if (!is_wanted) return;
    TRISPIKE_UNROLL
    for (int at = (row * StepBytes + line_bytes - 1) / line_bytes * line_bytes; at < (row + 1) * StepBytes;
         at += line_bytes) {
      for (const std::uintptr_t array : arrays) prefetch_line(array + at);
    }
  }

 private:
  static constexpr int line_bytes = 64;

  TRISPIKE_HOST_INLINE static void prefetch_line(std::uintptr_t address) {
    __builtin_prefetch(reinterpret_cast<void*>(address), 0, 2);  // NOLINT(performance-no-int-to-ptr)
  }
};

}  // namespace trispike::detail
