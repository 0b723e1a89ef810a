// The tuned numbers of the solver for one matrix.
#pragma once

#include <trispike/detail/core/tuning.hpp>

namespace trispike::detail::one_matrix {

/// A GPU's team takes this many columns: a cache line of each row.
template <class Scalar>
inline constexpr int team_columns = cache_line_bytes / static_cast<int>(sizeof(Scalar));

/// The rows that a GPU's thread keeps in registers. They decide the bits of x.
template <class Scalar>
inline constexpr int partition_rows = 2 * team_columns<Scalar>;

inline constexpr int most_team_threads = 256, resident_team_threads = 512;

/// The teams for longer columns that no cluster takes. The longest are often few, and smaller teams spread
/// them more evenly.
inline constexpr int threads_of_a_few_tiles = 192, threads_of_many_tiles = 128;

/// A cluster's teams have at least this many threads.
inline constexpr int least_shared_threads = 128;

/// A cluster has up to `most_shared_tiles` teams. To beat one team, or a cluster of up to
/// `usual_shared_tiles`, a larger one must keep this many times as many threads busy.
inline constexpr int usual_shared_tiles = 8, most_shared_tiles = 16;
inline constexpr double cost_of_a_larger_cluster = 1.25;

/// The threads that factor one matrix on a GPU.
inline constexpr int factoring_threads = 256;

/// A CPU takes up to this many columns one at a time, and more in SIMD packs.
inline constexpr int host_scalar_columns = 2;

/// A CPU's thread takes this much of a row of interleaved columns at once, if its scratch stays within the
/// limit.
inline constexpr int host_row_bytes = 2048, host_scratch_bytes = 1 << 20;

/// A CPU prefetches its next contiguous columns if they have up to this many rows, and otherwise that many
/// rows ahead in its own.
inline constexpr int longest_prefetched_column = 512, prefetched_rows = 64;

}  // namespace trispike::detail::one_matrix
