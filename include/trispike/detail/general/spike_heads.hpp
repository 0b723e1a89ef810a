// Truncated SPIKE. If a line's spikes fall below rounding within their first rows, their heads, then its x is
// g except on those rows, whatever its neighbours turn out to be. So the first pass stores g and the heads,
// and the second only adds spike * neighbour. Cutting a spike off changes A x only in the two rows at the cut
// and in the next tile's first row, so its three entries there bound the error.
#pragma once

#include <trispike/detail/general/recomputed_heads.hpp>
#include <trispike/detail/general/tile.hpp>
#include <trispike/detail/general/tile_output.hpp>

namespace trispike::detail {

/// Stores the heads of each line's spikes, and notes their lengths in the line. A head ends before the first
/// partition at which its spike can be cut. It returns whether some line has both heads.
///
/// If a spike's far end suggests that it would not fit `stored_parts`, it is left to be recomputed. Its head
/// is then made longer than that, which is how the second pass knows.
template <class AnyTile>
TRISPIKE_INLINE bool measure_heads(AnyTile& tile, int stored_parts) {
  using Leaves = typename AnyTile::Leaves;
  using V = typename AnyTile::V;
  const int parts = tile.group.shape.parts;
  const auto is_negligible = [](const V& spike) { return magnitude(spike) <= RealOf<V>(Limits<V>::eps / 8); };
  const auto may_be_cut = [&](int line) {
    const auto root = tile.tree.root(line);
    return Leaves::owns(tile.lines[line].flags) && is_negligible(root.last.before) &&
           is_negligible(root.first.after);
  };
  if (!tile.group.any(tile.group.shape.lines, may_be_cut)) return false;

  tile.group.for_each_partition(parts, [&](PartitionId id) {
    const bool tail = 2 * id.part >= parts;
    const int depth = tail ? parts - 1 - id.part : id.part;
    const V zero = constant<V>(0);
    const Ends<V> unit{constant<V>(tail ? 0 : 1), zero, zero, constant<V>(tail ? 1 : 0)};
    bool is_recomputed = false;
    if constexpr (Leaves::may_recompute_heads) {
      if (depth > Kokkos::max(tile.output.recomputing().parts, stored_parts)) return;
      const auto root = tile.tree.root(id.line);
      is_recomputed = tile.output.recomputing().suits(magnitude(tail ? root.first.after : root.last.before));
      // The rows that pad a system's last tile hide its far end.
      if (!tail && tile.leaves.access.count({id.line, parts - 1}) < Leaves::rows &&
          tile.output.recomputing().parts > 0)
        is_recomputed =
            !is_negligible(tile.tree.template ends_of<false>({id.line, stored_parts}, unit).before);
    }
    const int most_parts = is_recomputed ? tile.output.recomputing().parts : stored_parts;
    if (depth > most_parts || !may_be_cut(id.line)) return;
    const Ends<V> ends = tile.tree.template ends_of<false>(id, unit);
    const auto spike = tile.states[tile.group.shape.index(id)].partition.template expand<false>(ends);
    if (is_negligible(tail ? ends.after : ends.before) &&
        is_negligible(tail ? spike.at[Leaves::rows - 1] : spike.at[0]) &&
        (!is_recomputed || depth > stored_parts)) {
      lower_in_scratch(&tile.lines[id.line].heads.parts[tail], depth);
    } else if (depth < most_parts) {
      is_recomputed ? tile.output.store_beside(id.line, tail, depth, ends)
                    : tile.output.store_head(id.line, tail ? 2 * most_parts - 1 - depth : depth, spike);
    }
  });
  tile.group.barrier();
  bool found = false;
  for (int line = prevent_hoisting(0); line < tile.group.shape.lines; ++line)
    found |= tile.lines[line].heads.exist();
  return found;
}

/// Whether the first pass can finish some line. All right-hand sides share the heads of the first, and a
/// replay has those of the team that made its factors.
template <class AnyTile>
TRISPIKE_INLINE bool find_heads([[maybe_unused]] AnyTile& tile) {
  using Leaves = typename AnyTile::Leaves;
  if constexpr (!Leaves::has_heads || !AnyTile::Group::keeps_all_states ||
                !requires { tile.output.head_rows(); }) {
    return false;
  } else if constexpr (Leaves::uses_kept_factors) {
    return tile.lines[0].heads.exist();
  } else {
    const int most_parts = prevent_hoisting(tile.output.head_rows()) / Leaves::rows;
    return most_parts > 0 && measure_heads(tile, most_parts);
  }
}

/// Each of a line's two heads is added by this many threads, which take its rows in turn, or the partitions
/// that they recompute.
inline constexpr int threads_of_a_head = 4;

/// Adds spike * neighbour to the rows of a line's heads that one of its 2 * threads_of_a_head threads takes,
/// and returns true. If the first pass did not finish the line, it does nothing and returns false.
template <int M, bool MayRecompute, class Scalar>
TRISPIKE_INLINE bool add_heads_of(const Problem<Scalar>& problem, const Level<Scalar>& level,
                                  const TileIndex& tile_index, int line, int thread,
                                  [[maybe_unused]] const GuardOf<Scalar>& guard) {
  using R = RealOf<Scalar>;
  const LineId run = tile_index.run(line);
  Record<Scalar>& record = level[run];
  const bool tail = thread >= threads_of_a_head;
  const unsigned flags = record.flags;
  const int length = record.head_parts[tail] * M, tile_rows = record.rows;
  const bool is_stored = !MayRecompute || length <= level.head_rows;
  const Scalar neighbour = tail ? record.ends().after : record.ends().before;
  if (!has(flags, Flag::Finished)) return false;

  const int first_row = tail ? level.tile_rows - length : 0;
  const int count = Kokkos::min(length, tile_rows - first_row);
  TileIndex first_column = tile_index;
  first_column.move(-tile_index.column());
  const Scalar* spike = level.heads_of(first_column.run(line)) + (tail ? 2 * level.head_rows - length : 0);
  const StridedRows<Scalar> out{tile_index.origin(problem.arrays.x, line) + first_row * problem.arrays.x.row,
                                problem.arrays.x.row};
  const R unit = has(flags, Flag::ScaledDown) ? scale_down_factor<Scalar> : 1;
  const R inverse_unit = has(flags, Flag::ScaledDown) ? 1 / scale_down_factor<Scalar> : 1;

  // A thread reads several rows before it writes any, so that its reads are in flight together.
  R check = 0;
  const auto add = [&]<int Rows>(int first, int step,
                                 const Column<Scalar, Rows>& weights) TRISPIKE_INLINE_LAMBDA {
    Column<Scalar, Rows> x;
    TRISPIKE_UNROLL
    for (int i = 0, k = first; i < Rows; ++i, k += step) x.at[i] = k < count ? out[k] : Scalar(0);
    TRISPIKE_UNROLL
    for (int i = 0, k = first; i < Rows; ++i, k += step) {
      x.at[i] = times(inverse_unit, mul_add(weights.at[i], neighbour, times(unit, x.at[i])));
      check = check_finite(x.at[i], check);
      if (k < count) out.set(k, x.at[i]);
    }
  };
  constexpr int at_once = 8;
  for (int first = thread % threads_of_a_head; is_stored && first < count;
       first += at_once * threads_of_a_head) {
    Column<Scalar, at_once> weights;
    TRISPIKE_UNROLL
    for (int i = 0, k = first; i < at_once; ++i, k += threads_of_a_head)
      weights.at[i] = k < count ? spike[k] : Scalar(0);
    add(first, threads_of_a_head, weights);
  }
  if constexpr (MayRecompute) {
    for (int first = thread % threads_of_a_head * M; !is_stored && first < count;
         first += M * threads_of_a_head) {
      const int depth = (tail ? length - M - first : first) / M, row = first_row + first;
      const int rows = tile_index.rows_of(problem.systems.length(problem.systems.number(run.system)));
      add(first, 1,
          recomputed_spike<M>(problem.arrays, tile_index, line, row, rows - row,
                              level.heads_of(run) + (tail ? level.head_rows : 0) + 2 * depth, guard));
    }
  }
  if (saw_nonfinite(check))
    raise_status(problem.systems.status + problem.systems.number(run.system), Status::Overflow);
  return true;
}

}  // namespace trispike::detail
