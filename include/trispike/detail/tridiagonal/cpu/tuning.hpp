// The tuned numbers of a CPU's tridiagonal solve.
#pragma once

namespace trispike::detail {

// A CPU's tile: its partitions' state, a few hundred KB with the widest SIMD, should stay in the L2 cache.
template <class Scalar>
inline constexpr int host_partition_rows = sizeof(Scalar) == 4 ? 16 : 8;
inline constexpr int host_tile_rows = 1024;
inline constexpr int host_max_lines = 8;
inline constexpr int host_head_rows = 32;
/// What the unpivoted attempt reads at once of a row of its longest interleaved systems.
inline constexpr int host_row_bytes = 256;

}  // namespace trispike::detail
