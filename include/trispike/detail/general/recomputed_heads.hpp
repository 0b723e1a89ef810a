// Heads that are too long to store. The first pass keeps only the spike's two values beside each partition,
// and the second eliminates that partition again. It does the same operations, and so finds the same spike.
#pragma once

#include <trispike/detail/algebra/diagonal_pivoting.hpp>
#include <trispike/detail/core/tile_index.hpp>
#include <trispike/detail/dispatch/tuning.hpp>
#include <trispike/detail/form/problem.hpp>

#include <cmath>

namespace trispike::detail {

/// Which lines of a level have such heads.
template <class Scalar>
struct Recomputing {
  using Precision = typename Limits<Scalar>::Precision;

  int parts = 0;  ///< The most that a head has
  Precision least = 0, most = 0;

  /// For tiles of this many partitions of M rows, with room for `head_rows` numbers of each head.
  static Recomputing within(int tile_parts, int M, int head_rows) {
    const int parts =
        std::min({head_rows / 2, tile_parts / parts_for_a_recomputed_head, choice_tuning::max_head_parts});
    // What is left at a tile's far end of a spike that decays evenly, and falls to eps / 8 in this many
    // partitions
    const auto at_far_end = [&](int head_parts) {
      using Range = std::numeric_limits<Precision>;
      return std::ldexp(Precision(1),
                        std::max(-(Range::digits + 2) * tile_parts / head_parts, Range::min_exponent));
    };
    return head_rows < M || parts * M <= head_rows
               ? Recomputing{}
               : Recomputing{parts, at_far_end(head_rows / M), at_far_end(parts)};
  }

  TRISPIKE_INLINE bool suits(const RealOf<Scalar>& far_end) const {
    return far_end > least && far_end <= most;
  }
};

/// A spike in the partition that starts at `row` of a plain matrix's line, which has `count` rows from there
/// on. `beside` has its values before and after the partition.
template <int M, class Scalar>
TRISPIKE_INLINE Column<Scalar, M> recomputed_spike(const Arrays<Scalar>& arrays, const TileIndex& tile_index,
                                                   int line, int row, int count, const Scalar* beside,
                                                   const GuardOf<Scalar>& guard) {
  const auto rows_of = [&](const Strided<const Scalar>& array) {
    return StridedRows<const Scalar>{tile_index.origin(array, line) + row * array.row, array.row};
  };
  const auto a = rows_of(arrays.a), b = rows_of(arrays.b), c = rows_of(arrays.c);
  const bool opens_system = tile_index.first_row() + row == 0;
  Rows<Scalar, M> matrix;
  matrix.count = count;
  TRISPIKE_UNROLL
  for (int k = 0; k < M; ++k) {
    matrix.a[k] = k < count && (k > 0 || !opens_system) ? a[k] : Scalar(0);
    matrix.b[k] = k < count ? b[k] : Scalar(1);
    matrix.c[k] = k + 1 < count ? c[k] : Scalar(0);
  }
  const Ends<Scalar> ends{beside[0], Scalar(0), Scalar(0), beside[1]};
  RowScales<Scalar, M>().scale_matrix(matrix);
  DiagonalPivoting<Scalar, M, false> partition;
  typename SpikeMerge<Scalar>::Tip unused;
  partition.reduce(matrix, {}, unused, guard);
  return partition.template expand<false>(ends);
}

}  // namespace trispike::detail
