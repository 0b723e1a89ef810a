// Truncated SPIKE. If a line's spikes fall below rounding within their first rows, their heads, then its x is
// g except on those rows, whatever its neighbours turn out to be. So the first pass stores g and the heads,
// and the second only adds spike * neighbour. Cutting a spike off changes A x only in the two rows at the cut
// and in the next tile's first row, so its three entries there bound the error.
#pragma once

#include <trispike/detail/tridiagonal/form/problem.hpp>
#include <trispike/detail/tridiagonal/tile/tile.hpp>
#include <trispike/detail/tridiagonal/tile/tile_output.hpp>

namespace trispike::detail {

/// Stores the heads of each line's spikes, and notes in the line whether they decay. It returns whether both
/// do in some line. All right-hand sides share the heads of the first.
template <class AnyTile>
TRISPIKE_INLINE bool find_heads([[maybe_unused]] AnyTile& tile) {
  using Leaves = typename AnyTile::Leaves;
  if constexpr (Leaves::has_heads && AnyTile::Group::keeps_all_states &&
                requires { tile.output.head_rows(); }) {
    using V = typename AnyTile::V;
    const int head_parts = prevent_hoisting(tile.output.head_rows()) / Leaves::rows,
              parts = tile.group.shape.parts;
    const auto is_negligible = [](const V& spike) {
      return magnitude(spike) <= RealOf<V>(Limits<V>::eps / 8);
    };
    const auto stays_in_tile = [&](int line) {
      const auto root = tile.tree.root(line);
      return is_negligible(root.last.before) && is_negligible(root.first.after);
    };
    bool may_truncate = false;
    for (int line = 0; head_parts > 0 && line < tile.group.shape.lines; ++line)
      may_truncate |= any(stays_in_tile(line));
    if (!may_truncate) return false;

    tile.group.for_each_partition(parts, [&](PartitionId id) {
      const bool tail = id.part >= parts - head_parts;
      if (id.part >= head_parts && !tail) return;
      const V zero = constant<V>(0);
      const Ends<V> unit{constant<V>(tail ? 0 : 1), zero, zero, constant<V>(tail ? 1 : 0)};
      const Ends<V> ends = tile.tree.template ends_of<false>(id, unit);
      const auto spike = tile.states[tile.group.shape.index(id)].partition.template expand<false>(ends);
      tile.output.store_head(id.line, Leaves::owns(tile.lines[id.line].flags),
                             tail ? id.part - parts + 2 * head_parts : id.part, spike);
      if (id.part == (tail ? parts - head_parts : head_parts - 1)) {
        tile.lines[id.line].decayed[tail] = is_negligible(tail ? spike.at[0] : spike.at[Leaves::rows - 1]) &&
                                            is_negligible(tail ? ends.before : ends.after) &&
                                            stays_in_tile(id.line);
      }
    });
    tile.group.barrier();
    may_truncate = false;
    for (int line = prevent_hoisting(0); line < tile.group.shape.lines; ++line)
      may_truncate |= any(tile.lines[line].decayed[0] && tile.lines[line].decayed[1]);
    return may_truncate;
  } else {
    return false;
  }
}

/// A tile's two heads are added in pieces of this many rows, which divides a head.
inline constexpr int head_piece_rows = 8;

/// Adds spike * neighbour to one piece of a tile's heads, and returns true. If the first pass did not finish
/// the tile, it does nothing and returns false.
template <class Scalar>
TRISPIKE_INLINE bool add_head_piece(const Problem<Scalar>& problem, const Level<Scalar>& level,
                                    const TileIndex& tile_index, int piece) {
  using R = RealOf<Scalar>;
  const LineId run = tile_index.run(0);
  Record<Scalar>& record = level[run];
  const unsigned flags = record.flags;
  if (!has(flags, Flag::Finished)) return false;

  // The pieces of a head interleave, so that neighbouring threads touch neighbouring rows.
  const int step = level.head_rows / head_piece_rows;
  const bool tail = piece >= step;
  const int first = tail ? level.head_rows + piece - step : piece;
  const int row = first + (tail ? tile_index.grid().tile_rows - 2 * level.head_rows : 0);
  const Index number = problem.systems.number(run.system);
  const int count = tile_index.rows_of(problem.systems.length(number)) - row;
  const Scalar neighbour = tail ? record.ends().after : record.ends().before;
  TileIndex first_column = tile_index;
  first_column.move(-tile_index.column());
  const Scalar* spike = level.heads + level.index(first_column.run(0)) * 2 * level.head_rows + first;
  const StridedRows<Scalar> out{tile_index.origin(problem.arrays.x) + row * problem.arrays.x.row,
                                problem.arrays.x.row};
  const R unit = has(flags, Flag::ScaledDown) ? scale_down_factor<Scalar> : 1;
  const R inverse_unit = has(flags, Flag::ScaledDown) ? 1 / scale_down_factor<Scalar> : 1;

  Column<Scalar, head_piece_rows> x;
  R check = 0;
  TRISPIKE_UNROLL
  for (int i = 0, k = 0; i < head_piece_rows; ++i, k += step) {
    x.at[i] = times(inverse_unit, mul_add(spike[k], neighbour, times(unit, k < count ? out[k] : Scalar(0))));
    check = check_finite(x.at[i], check);
  }
  TRISPIKE_UNROLL
  for (int i = 0, k = 0; i < head_piece_rows; ++i, k += step) {
    if (k < count) out.set(k, x.at[i]);
  }
  if (saw_nonfinite(check)) raise_status(problem.systems.status + number, Status::Overflow);
  return true;
}

}  // namespace trispike::detail
