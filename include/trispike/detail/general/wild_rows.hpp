// Quick tests for lines that need rotations, so that they do not pay for a failed elimination first.
#pragma once

#include <trispike/detail/dispatch/tuning.hpp>
#include <trispike/detail/general/row_leaves.hpp>

namespace trispike::detail {

/// Whether some row is far from dominant, and is no row of an M-matrix or of its negative. Rotations are
/// right for any matrix, and lose nothing that the contract promises for a matrix with such a row.
///
/// A tile pays for the elimination if any of its lines is tame. Short lines are many, and have few rows by
/// which to show themselves, so their limit is lower.
template <class V, int M>
TRISPIKE_INLINE bool has_wild_row(const Rows<V, M>& rows, int length) {
  const RealOf<V> limit = length <= route_tuning::rows_of_a_short_line ? 2 : 4;
  bool found = false;
  TRISPIKE_UNROLL
  for (int k = 0; k < M; ++k) {
    const RealOf<V> sign = with_sign_of(RealOf<V>(1), real_part(rows.b[k]));
    bool other_signs = larger(sign * real_part(rows.a[k]), sign * real_part(rows.c[k])) > 0;
    if constexpr (ComplexNumber<V>)
      other_signs |= magnitude(rows.a[k].imag()) + magnitude(rows.c[k].imag()) > 0;
    found |= both(both(k < rows.count, other_signs),
                  magnitude(rows.a[k]) + magnitude(rows.c[k]) > limit * magnitude(rows.b[k]));
  }
  return found;
}

/// Whether |a| v[i-1] + |c| v[i+1] > |b| v[i] in each row of a partition, whose first is row `first` of a
/// line of `length` rows. v is the parabola that vanishes just outside the line. If that holds in the whole
/// line, the Jacobi matrix of the moduli has a spectral radius above 1, so the matrix is no M-matrix. Where a
/// and c also have one sign, its solutions oscillate, as in the Helmholtz equation, and its spikes would fail
/// the guard.
template <class V, int M>
TRISPIKE_INLINE bool oscillates(const Rows<V, M>& rows, int first, int length) {
  using R = RealOf<V>;
  bool holds = true;
  R before = static_cast<R>(first * (length + 1 - first)), rise = static_cast<R>(length - 2 * first);
  TRISPIKE_UNROLL
  for (int k = 0; k < M; ++k) {
    const R own = before + rise, after = own + (rise -= 2);
    const R diagonal = (1 + 16 * Limits<V>::eps) * own * magnitude(rows.b[k]);
    const bool has_one_sign = real_part(rows.a[k]) * real_part(rows.c[k]) >= 0;
    const bool is_weak = mul_add(magnitude(rows.a[k]), before, magnitude(rows.c[k]) * after) > diagonal;
    holds &= both(has_one_sign, is_weak) || k >= rows.count;
    before = own;
  }
  return holds;
}

/// Sends the lines that have a wild row, or that oscillate, to the fallback. The lines' flags must have been
/// initialised. Afterwards only thread l is sure to see those of line l.
template <ThreadGroup Group, RowAccess Access>
TRISPIKE_INLINE void mark_wild_lines(const Group& group, const ScratchOf<Access>& scratch, Access& access) {
  constexpr int M = Access::rows;
  constexpr unsigned wild = Flag::UsesFallback | Flag::NotDominant;
  const auto flag_lines = [&](unsigned flags, const auto& test) TRISPIKE_INLINE_LAMBDA {
    group.for_each_partition(group.shape.parts, [&](PartitionId id) TRISPIKE_INLINE_LAMBDA {
      Rows<typename Access::Number, M> matrix = access.matrix(id);
      complete_rows(access, id, matrix);
      if (test(matrix, id.part * M)) or_in_scratch(&scratch.lines[id.line].flags, flags);
    });
    group.barrier();
  };
  group.barrier();
  flag_lines(wild, [](const auto& matrix, int first)
                       TRISPIKE_INLINE_LAMBDA { return has_wild_row(matrix, first + matrix.count); });
  // With larger partitions, this test would make kernels outgrow nvcc's inliner.
  if constexpr (M * (ComplexNumber<typename Access::Number> ? 2 : 1) <= 8) {
    constexpr unsigned may_be_tame = Flag::RealRows;
    const auto is_undecided = [&](int line) {
      return access.count({line, 0}) > 0 && !has(scratch.lines[line].flags, Flag::UsesFallback);
    };
    if (!group.any(group.shape.lines, is_undecided)) return;
    flag_lines(may_be_tame, [&](const auto& matrix, int first) TRISPIKE_INLINE_LAMBDA {
      return !oscillates(matrix, first, Kokkos::min(first + matrix.count, group.shape.parts * M));
    });
    group.for_each(group.shape.lines, [&](int line) {
      unsigned& flags = scratch.lines[line].flags;
      flags = (flags & ~may_be_tame) | flag_if(is_undecided(line) && !has(flags, may_be_tame), wild);
    });
  }
}

}  // namespace trispike::detail
