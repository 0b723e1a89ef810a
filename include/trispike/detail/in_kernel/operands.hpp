// The Views of an in-kernel call, as pointers and strides. Device code cannot throw, so the checks
// give a verdict.
#pragma once

#include <trispike/detail/tile/problem.hpp>

namespace trispike::detail {

/// Rows by columns. A View of rank 1 has one column.
template <class T>
struct Table {
  T* data;
  Index rows, columns;
  Index row_stride, column_stride;

  TRISPIKE_INLINE T& operator()(Index row, Index column) const {
    return data[row * row_stride + column * column_stride];
  }
  TRISPIKE_INLINE Strided<T> strided() const { return {data, row_stride, {column_stride, 0, 0}}; }
};

template <class T, class View>
TRISPIKE_INLINE Table<T> table_of(const View& view, int axis) {
  const auto extent = [&](int along) { return static_cast<Index>(view.extent(along)); };
  const auto stride = [&](int along) {
    return extent(along) > 1 ? static_cast<Index>(view.stride(along)) : 0;
  };
  if constexpr (View::rank == 1) {
    return {view.data(), extent(0), 1, static_cast<Index>(view.stride(0)), 0};
  } else if (axis == 0) {
    return {view.data(), extent(0), extent(1), stride(0), stride(1)};
  } else {
    return {view.data(), extent(1), extent(0), stride(1), stride(0)};
  }
}

template <class T>
struct Diagonals {
  Table<T> a, b, c;  ///< Row i of the matrix is at row i of each, also where dl has n-1 rows
  bool valid;
};

/// The most rows that an in-kernel call takes.
inline constexpr Index max_in_kernel_rows = 1 << 26;

template <class T, class Matrix, class X>
TRISPIKE_INLINE Diagonals<T> diagonals_for(const Matrix& matrix, const Table<X>& x, int x_rank, int axis) {
  Diagonals<T> result{table_of<T>(matrix.dl, axis), table_of<T>(matrix.d, axis), table_of<T>(matrix.du, axis),
                      axis >= 0 && axis < x_rank && x.rows <= max_in_kernel_rows};
  const auto suits = [&](const Table<T>& diagonal, int missing_rows) {
    const bool is_x = static_cast<const void*>(diagonal.data) == x.data && diagonal.rows > 0 && x.columns > 0;
    return diagonal.rows <= x.rows && diagonal.rows >= x.rows - missing_rows &&
           (diagonal.columns == 1 || diagonal.columns == x.columns) && !is_x;
  };
  result.valid = result.valid && suits(result.a, 1) && suits(result.b, 0) && suits(result.c, 1);
  if (result.a.rows < x.rows && x.rows > 1) result.a.data -= result.a.row_stride;
  return result;
}

}  // namespace trispike::detail
