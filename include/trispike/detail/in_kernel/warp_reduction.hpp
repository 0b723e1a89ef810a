// The middle rounds of a column's cyclic reduction, in the registers of a warp. They have few rows each, so
// in memory their time would be that of their barriers.
#pragma once

#include <trispike/detail/in_kernel/unit_rows.hpp>

namespace trispike::detail {

/// Solves the rows stride - 1, 2 stride - 1, .., which are coupled only to one another. Each lane has one of
/// them, or none, and gets its unknown in x and its last mark in `row`.
///
/// `Warp` has this thread's `lane`, and from(value, distance), which all lanes call together, and which gives
/// the value of lane `lane + distance`.
template <class Warp, class Scalar>
TRISPIKE_INLINE void reduce_in_warp(const Warp& warp, int rows, int stride, MarkedRow<Scalar>& row,
                                    Scalar& x) {
  const auto place = [&](int distance) {
    return RowPlace{(warp.lane + 1) * stride - 1, distance * stride, rows};
  };
  const auto row_from = [&](int distance) {
    return MarkedRow<Scalar>{warp.from(row.a, distance), warp.from(row.c, distance),
                             warp.from(row.mark, distance)};
  };
  int distance = 1;
  TRISPIKE_NO_UNROLL
  for (; 2 * distance * stride <= rows; distance *= 2) {
    const HeldRows<Scalar> near{{row_from(-distance), row, row_from(distance)},
                                {warp.from(x, -distance), x, warp.from(x, distance)}};
    if (((warp.lane + 1) & (2 * distance - 1)) != 0) continue;
    const auto reduced = ReducedRow<Scalar>::of(near, place(distance));
    row = reduced.marked(near, place(distance));
    x = reduced.rhs(near, place(distance));
  }
  TRISPIKE_NO_UNROLL
  for (; distance > 0; distance /= 2) {
    const HeldRows<Scalar> near{{row, row, row}, {warp.from(x, -distance), x, warp.from(x, distance)}};
    if (((warp.lane + 1) & (2 * distance - 1)) == distance)
      x = SolvedRow<Scalar>::of(near, place(distance)).unknown(near, place(distance));
  }
}

}  // namespace trispike::detail
