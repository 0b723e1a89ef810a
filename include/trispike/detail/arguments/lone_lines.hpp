// The arrays of one plain tridiagonal system, reduced to what a CPU's short cut must know of them. Operands,
// C's descriptions and Fortran's descriptors all come straight to this.
#pragma once

#include <trispike/detail/arguments/operands.hpp>

#include <functional>

namespace trispike::detail {

/// An array that is one contiguous line. Any other array, and any that is invalid, has no rows here.
struct LoneLine {
  const void* data = nullptr;
  Index rows = 0;

  /// Whether it shares no memory with so many entries from `first` on.
  template <class Scalar>
  bool is_apart_from(const Scalar* first, Index count) const {
    const auto* const own = static_cast<const Scalar*>(data);
    return std::less_equal()(first + count, own) || std::less_equal()(own + rows, first);
  }
};

inline LoneLine line_along(const Operand& array, int axis) {
  const bool is_line = array.data != nullptr && array.stride[axis] == 1 && array.size() == array.extent[axis];
  return {array.data, is_line ? array.extent[axis] : 0};
}

/// A right-hand side and its solution.
struct LoneColumn {
  LoneLine f, x;

  template <class Scalar>
  bool is_valid() const {
    return x.rows > 0 && f.rows == x.rows &&
           (f.data == x.data || x.is_apart_from(static_cast<const Scalar*>(f.data), f.rows));
  }
};

struct LoneLines {
  LoneLine dl, d, du;
  LoneColumn column;
};

/// An Array has a rank. line(array, axis) gives its LoneLine along one of its own axes.
template <class Array, class Line>
[[gnu::always_inline]] inline LoneColumn lone_column_of(const Array& f, const Array& x, int axis,
                                                        const Line& line) {
  if (axis < 0 || axis >= x.rank || x.rank > max_rank || f.rank != x.rank) return {};
  return {line(f, axis), line(x, axis)};
}

template <class Array, class Line>
[[gnu::always_inline]] inline LoneLines lone_lines_of(const Array& dl, const Array& d, const Array& du,
                                                      const Array& f, const Array& x, int axis,
                                                      const Line& line) {
  const LoneColumn column = lone_column_of(f, x, axis, line);
  if (column.x.rows == 0) return {};
  const auto diagonal = [&](const Array& array) {
    return array.rank == 1 || array.rank == x.rank ? line(array, array.rank == 1 ? 0 : axis) : LoneLine{};
  };
  return {diagonal(dl), diagonal(d), diagonal(du), column};
}

}  // namespace trispike::detail
