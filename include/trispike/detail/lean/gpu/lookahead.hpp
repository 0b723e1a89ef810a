// A team that waits for tips holds its registers, and reads nothing. So that memory stays busy meanwhile, its
// idle warps fetch a later team's rows into L2.
#pragma once

#include <trispike/detail/backend/intrinsics.hpp>
#include <trispike/detail/core/tile_index.hpp>

namespace trispike::detail {

/// Prefetches one entry of each cache line of a tile. `thread` is one of `threads`.
template <bool Staged, class Scalar>
TRISPIKE_INLINE void prefetch_rows(const TileIndex& tile, const Problem<Scalar>& problem, int thread,
                                   int threads) {
  const int rows = Kokkos::min(tile.rows_of(problem.systems.rows), tile.grid().tile_rows);
  constexpr int step = Staged ? cache_line_bytes / static_cast<int>(sizeof(Scalar)) : 1;
  const auto prefetch = [&](const Strided<const Scalar>& array) TRISPIKE_INLINE_LAMBDA {
    if (array.data == nullptr) return;
    const Scalar* origin = tile.origin(array);
    TRISPIKE_NO_UNROLL
    for (int row = thread * step; row < rows; row += threads * step)
      prefetch_global(origin + row * array.row);
  };
  prefetch(problem.arrays.a), prefetch(problem.arrays.b), prefetch(problem.arrays.c),
      prefetch(problem.arrays.f);
}

}  // namespace trispike::detail
