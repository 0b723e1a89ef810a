// Recognises one plain tridiagonal system in C's descriptions, so that a small solve need not turn them into
// operands. Nothing here refuses: what it does not recognise goes on to all the checks.
#pragma once

#include <trispike/detail/arguments/lone_lines.hpp>

#include "arrays.hpp"

namespace trispike::detail::c {

/// The line of `rows` scalars, or an empty line unless its memory is known to be good. In a build with a GPU
/// the line is always empty, since only the GPU's runtime can tell where the memory lies.
inline LoneLine aligned_line(const void* data, int64_t rows, int scalar) {
  const bool is_good = data != nullptr && rows > 0 && rows <= most_elements && !has_device &&
                       is_aligned(data, alignment_of(scalar, false));
  return {data, is_good ? rows : 0};
}

inline LoneLine line_along(const trispike_array& array, int axis, int scalar) {
  if (array.type != scalar || array.strides[axis] != 1) return {};
  for (int other = 0; other < array.rank; ++other) {
    const int64_t stride = array.strides[other];
    if (other != axis && (array.extents[other] != 1 || stride < 0 || stride > most_elements)) return {};
  }
  return aligned_line(array.data, array.extents[axis], scalar);
}

/// A null f stands for x. The lines hold the type of x.
inline LoneLines lone_lines_of(const trispike_matrix& A, const trispike_array* f, const trispike_array& x,
                               int axis) {
  static_assert(sizeof(trispike_matrix) == 2 * sizeof(int) + 9 * sizeof(trispike_array) + 4 * sizeof(int64_t),
                "is_plain must look at every member that changes the matrix");
  const bool is_plain = A.form == TRISPIKE_TRIDIAGONAL && A.flags == 0 && A.below == 0 && A.above == 0 &&
                        is_absent(A.dll) && is_absent(A.duu) && is_absent(A.shift) && is_absent(A.lengths) &&
                        is_absent(A.begins) && is_absent(A.ends);
  if (!is_plain || !is_scalar_type(x.type)) return {};
  return detail::lone_lines_of(
      A.dl, A.d, A.du, f != nullptr ? *f : x, x, axis,
      [&](const trispike_array& array, int own_axis) { return line_along(array, own_axis, x.type); });
}

}  // namespace trispike::detail::c
