// A View of rank 1 or 2 as a pointer and strides, for the calls that are made inside a kernel.
#pragma once

#include <trispike/detail/core/arithmetic.hpp>
#include <trispike/detail/core/problem.hpp>
#include <trispike/detail/views/packs.hpp>

namespace trispike::detail {

/// The most rows that an in-kernel call takes.
inline constexpr Index max_in_kernel_rows = 1 << 26;

/// The coordinates of a column of an x whose packs have this many lanes.
template <int Lanes>
TRISPIKE_INLINE Coordinates column_coordinates(Index column) {
  return Lanes == 1 ? Coordinates{{column, 0, 0}} : Coordinates{{column % Lanes, column / Lanes, 0}};
}

/// Rows by columns. If x holds packs, each of its elements is `Lanes` columns; an array of plain scalars then
/// gives all those lanes the same entry.
template <class T, int Lanes = 1>
struct Table {
  T* data;
  Index rows, width;  ///< In the View's own elements. A View of rank 1 has width 1.
  Index row_stride, element_stride, lane_stride;

  TRISPIKE_INLINE Strided<T> strided() const {
    return Lanes == 1 ? Strided<T>{data, row_stride, {element_stride, 0, 0}}
                      : Strided<T>{data, row_stride, {lane_stride, element_stride, 0}};
  }
  TRISPIKE_INLINE T& operator()(Index row, Index column) const {
    return *strided().at(column_coordinates<Lanes>(column).index, row);
  }
  /// Whether all columns have the same entries.
  TRISPIKE_INLINE bool is_shared() const { return width == 1 && lane_stride == 0; }
};

/// T is the View's scalar, or a strict number in its place.
template <class T, int Lanes = 1, class View>
TRISPIKE_INLINE Table<T, Lanes> table_of(const View& view, int axis) {
  constexpr Index scalars = size_ratio<typename View::value_type, T>,
                  lane_stride = lanes_of < View >> 1 ? 1 : 0;
  const auto extent = [&](int along) { return static_cast<Index>(view.extent(along)); };
  const auto stride = [&](int along) {
    return extent(along) > 1 ? static_cast<Index>(view.stride(along)) * scalars : 0;
  };
  T* const data = reinterpret_cast<T*>(view.data());
  if constexpr (View::rank == 1) {
    return {data, extent(0), 1, static_cast<Index>(view.stride(0)) * scalars, 0, lane_stride};
  } else if (axis == 0) {
    return {data, extent(0), extent(1), stride(0), stride(1), lane_stride};
  } else {
    return {data, extent(1), extent(0), stride(1), stride(0), lane_stride};
  }
}

/// The number of columns that a call solves, or -1 if it asks for more than x has.
template <class T, int Lanes>
TRISPIKE_INLINE Index used_columns(const Table<T, Lanes>& x, const Columns& columns) {
  const Index all = x.width * Lanes;
  return columns.used == -1 ? all : columns.used >= 0 && columns.used <= all ? columns.used : -1;
}

}  // namespace trispike::detail
