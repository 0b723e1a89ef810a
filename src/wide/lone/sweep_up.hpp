// The back substitution through groups of rows. Each number goes through the operations that
// wide/triangle.hpp gives it, in their order.
#pragma once

#include "row_groups.hpp"

namespace trispike::detail::wide::lone {

/// Subtracts the unknowns of one group, from column `first` on, from a group's rows. With `IsOwn`, the rows
/// are those of the unknowns, which are found on the way. They stay in registers, since each unknown
/// depends on the next.
template <bool IsOwn, class R, std::size_t Count>
TRISPIKE_HOST_INLINE void subtract_columns(const Pack<R>* upper, int first, int columns, int reach, int group,
                                           const GroupedVector<R> (&vectors)[Count],
                                           Pack<R> (&unknowns)[pack_width<R>][Count]) {
  using V = Pack<R>;
  const V own_column = Groups<R>::rows(0) + V(group * pack_width<R> - first),
          last_column = own_column + V(reach);
  V sums[Count];
  for (std::size_t i = 0; i < Count; ++i) sums[i] = vectors[i][group];
  TRISPIKE_UNROLL
  for (int column = pack_width<R> - 1; column >= 0; --column) {
    if (column >= columns) continue;
    V entries = V(column).lanes <= last_column.lanes ? upper[column].lanes : V(0).lanes;
    if (IsOwn) entries = own_column.lanes < V(column).lanes ? entries.lanes : V(0).lanes;
    for (std::size_t i = 0; i < Count; ++i) {
      if (IsOwn) unknowns[column][i] = V(sums[i].lanes[column]);
      sums[i] = mul_add(-entries, unknowns[column][i], sums[i]);
    }
  }
  for (std::size_t i = 0; i < Count; ++i) vectors[i][group] = sums[i];
}

/// Subtracts each unknown from the rows above it, in several vectors at once. upper.from(group, column) gives
/// packs of U, of whose lanes only those count that are up to `reach` columns after the diagonal.
template <class R, class Upper, std::size_t Count>
TRISPIKE_HOST_INLINE void sweep_up(const Upper upper, int rows, int reach,
                                   const GroupedVector<R> (&vectors)[Count]) {
  using Group = Groups<R>;
  for (int group = Group::count(rows) - 1; group >= 0; --group) {
    const int first = group * Group::width;
    Pack<R> unknowns[Group::width][Count] = {};
    subtract_columns<true>(upper.from(group, first), first, rows - first, reach, group, vectors, unknowns);
    for (int other = group - 1; other >= Group::of(std::max(first - reach, 0)); --other) {
      const int columns = std::min((other + 1) * Group::width + reach, rows) - first;
      subtract_columns<false>(upper.from(other, first), first, columns, reach, other, vectors, unknowns);
    }
  }
}

}  // namespace trispike::detail::wide::lone
