// The Views of an in-kernel call, as pointers and strides. Device code cannot throw, so the checks return
// whether the arguments are valid.
#pragma once

#include <trispike/detail/tridiagonal/form/sources.hpp>
#include <trispike/detail/views/matrix_traits.hpp>

namespace trispike::detail {

/// A two-dimensional array of rows and columns. A View of rank 1 has one column.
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

/// The most rows that an in-kernel call takes.
inline constexpr Index max_in_kernel_rows = 1 << 26;

template <class Given, class X>
TRISPIKE_INLINE bool diagonal_suits([[maybe_unused]] const Given& given, [[maybe_unused]] const Table<X>& x,
                                    [[maybe_unused]] int axis, [[maybe_unused]] int missing_rows) {
  if constexpr (Kokkos::is_view_v<Given>) {
    const auto diagonal = table_of<const ScalarOf<Given>>(given, axis);
    const bool is_x = static_cast<const void*>(diagonal.data) == x.data && diagonal.rows > 0 && x.columns > 0;
    return diagonal.rows <= x.rows && diagonal.rows >= x.rows - missing_rows &&
           (diagonal.columns == 1 || diagonal.columns == x.columns) && !is_x;
  } else {
    return true;
  }
}

/// A shift of rank 1 has an entry for each column.
template <class Shift>
TRISPIKE_INLINE auto table_of_shift(const Shift& shift, int axis) {
  auto table = table_of<const ScalarOf<Shift>>(shift, axis);
  if (Shift::rank == 1) table = {table.data, 1, table.rows, 0, table.rows > 1 ? table.row_stride : 0};
  return table;
}

template <class Matrix, class X>
TRISPIKE_INLINE bool matrix_suits_x(const Matrix& A, const Table<X>& x, int x_rank, int axis) {
  constexpr int missing_rows = (Matrix::traits & Trait::Periodic) != 0 ? 0 : 1;
  bool valid = axis >= 0 && axis < x_rank && x.rows <= max_in_kernel_rows &&
               diagonal_suits(A.dl, x, axis, missing_rows) && diagonal_suits(A.d, x, axis, 0) &&
               diagonal_suits(A.du, x, axis, missing_rows);
  if constexpr (Kokkos::is_view_v<decltype(A.shift)>) {
    const auto shift = table_of_shift(A.shift, axis);
    valid = valid && shift.rows == 1 && (shift.columns == 1 || shift.columns == x.columns);
  }
  return valid && ((Matrix::traits & Trait::Pinned) == 0 || x.rows * x.columns == 0 ||
                   A.pin.is_within(x.rows, x.columns));
}

template <class Scalar, bool IsShift = false, class Given>
TRISPIKE_INLINE Source<Scalar> source_of([[maybe_unused]] const Given& given, [[maybe_unused]] int axis) {
  Source<Scalar> source{kind_of<Scalar, Given>};
  if constexpr (Kokkos::is_view_v<Given>) {
    const auto table = IsShift ? table_of_shift(given, axis) : table_of<const ScalarOf<Given>>(given, axis);
    source.array = {table.data, table.row_stride, {table.column_stride, 0, 0}};
  } else if constexpr (is_number<Given>) {
    source.constant = static_cast<Scalar>(given);
  }
  return source;
}

template <class Scalar, class Matrix>
TRISPIKE_INLINE Sources<Scalar> sources_of(const Matrix& A, Index rows, int axis) {
  Source<Scalar> dl = source_of<Scalar>(A.dl, axis);
  if constexpr (Kokkos::is_view_v<typename Matrix::Lower>) {
    if (table_of<const ScalarOf<typename Matrix::Lower>>(A.dl, axis).rows < rows && rows > 1) dl.offset = -1;
  }
  return {dl,
          source_of<Scalar>(A.d, axis),
          source_of<Scalar>(A.du, axis),
          source_of<Scalar, true>(A.shift, axis),
          Matrix::traits,
          A.pin};
}

/// Whether a matrix of this type is three stored diagonals, with no shift and no traits other than these.
template <class Scalar, class Matrix, unsigned traits>
inline constexpr bool is_three_arrays =
    kind_of<Scalar, typename Matrix::Lower> ==
        SourceKind::stored&& kind_of<Scalar, typename Matrix::Diagonal> ==
        SourceKind::stored&& kind_of<Scalar, typename Matrix::Upper> ==
        SourceKind::stored&& std::is_same_v<decltype(Matrix::shift), None> &&
    (Matrix::traits & ~traits) == 0;

}  // namespace trispike::detail
