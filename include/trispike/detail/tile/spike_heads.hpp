// Completes the tiles that the first pass finished: x += spike * neighbour, on the spikes' heads.
#pragma once

#include <trispike/detail/tile/outlet.hpp>

namespace trispike::detail {

/// A tile's two heads are added in pieces of this many rows, which divides a head.
inline constexpr int head_piece_rows = 8;

/// Tells whether the site's line is finished; if it is not, there is nothing to add.
template <class Scalar>
TRISPIKE_INLINE bool add_head_piece(const Problem<Scalar>& problem, const Level<Scalar>& level,
                                    const Site& site, int piece) {
  using R = RealOf<Scalar>;
  const Run run = site.run(0);
  Record<Scalar>& record = level[run];
  const unsigned flags = record.flags;
  if (!has(flags, Flag::Finished)) return false;

  // The pieces of a head interleave, so that neighbouring threads touch neighbouring rows.
  const int step = level.head_rows / head_piece_rows;
  const bool tail = piece >= step;
  const int first = tail ? level.head_rows + piece - step : piece;
  const int row = first + (tail ? site.grid().tile_rows - 2 * level.head_rows : 0);
  const Index number = problem.systems.number(run.system);
  const int count = site.rows_of(problem.systems.length(number)) - row;
  const Scalar neighbour = tail ? record.ends().after : record.ends().before;
  Site first_column = site;
  first_column.move(-site.column());
  const Scalar* spike = level.heads + level.index(first_column.run(0)) * 2 * level.head_rows + first;
  const Cursor<Scalar> out{site.origin(problem.arrays.x) + row * problem.arrays.x.row, problem.arrays.x.row};
  const R unit = has(flags, Flag::Shrunk) ? shrink_factor<Scalar> : 1;
  const R inverse_unit = has(flags, Flag::Shrunk) ? 1 / shrink_factor<Scalar> : 1;

  Column<Scalar, head_piece_rows> x;
  R check = 0;
  TRISPIKE_UNROLL
  for (int i = 0, k = 0; i < head_piece_rows; ++i, k += step) {
    x.at[i] = times(inverse_unit, mul_add(spike[k], neighbour, times(unit, k < count ? out[k] : Scalar(0))));
    check = taint(x.at[i], check);
  }
  TRISPIKE_UNROLL
  for (int i = 0, k = 0; i < head_piece_rows; ++i, k += step) {
    if (k < count) out.set(k, x.at[i]);
  }
  if (is_tainted(check)) raise_status(problem.systems.status + number, Status::Overflow);
  return true;
}

}  // namespace trispike::detail
