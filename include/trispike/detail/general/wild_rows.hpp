// A quick test for lines that need rotations, so that they do not pay for a failed elimination first.
#pragma once

#include <trispike/detail/general/row_leaves.hpp>

namespace trispike::detail {

/// Whether some row is far from dominant, and is no row of an M-matrix or of its negative. Rotations are
/// right for any matrix, and lose nothing that the contract promises for a matrix with such a row.
template <class V, int M>
TRISPIKE_INLINE bool has_wild_row(const Rows<V, M>& rows) {
  bool found = false;
  TRISPIKE_UNROLL
  for (int k = 0; k < M; ++k) {
    const RealOf<V> sign = with_sign_of(RealOf<V>(1), real_part(rows.b[k]));
    bool other_signs = larger(sign * real_part(rows.a[k]), sign * real_part(rows.c[k])) > 0;
    if constexpr (ComplexNumber<V>)
      other_signs |= magnitude(rows.a[k].imag()) + magnitude(rows.c[k].imag()) > 0;
    found |= both(both(k < rows.count, other_signs),
                  magnitude(rows.a[k]) + magnitude(rows.c[k]) > 4 * magnitude(rows.b[k]));
  }
  return found;
}

/// Sends the lines that have a wild row to the fallback. The lines' flags must have been initialised. The
/// call ends with a barrier.
template <ThreadGroup Group, RowAccess Access>
TRISPIKE_INLINE void mark_wild_lines(const Group& group, const ScratchOf<Access>& scratch, Access& access) {
  group.barrier();
  group.for_each_partition(group.shape.parts, [&](PartitionId id) TRISPIKE_INLINE_LAMBDA {
    Rows<typename Access::Number, Access::rows> matrix = access.matrix(id);
    complete_rows(access, id, matrix);
    if (has_wild_row(matrix))
      or_in_scratch(&scratch.lines[id.line].flags, Flag::UsesFallback | Flag::NotDominant);
  });
  group.barrier();
}

}  // namespace trispike::detail
