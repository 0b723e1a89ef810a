// The tuned numbers of the solver for one matrix.
#pragma once

#include <trispike/detail/core/arithmetic.hpp>
#include <trispike/detail/dispatch/built_tuning.hpp>

namespace trispike::detail::one_matrix {

/// A GPU's team takes this many columns: a cache line of each row.
template <class Scalar>
inline constexpr int team_columns = cache_line_bytes / static_cast<int>(sizeof(Scalar));

/// The rows that a GPU's thread keeps in registers. They decide the bits of x.
template <class Scalar>
inline constexpr int partition_rows = 2 * team_columns<Scalar>;

/// The rows of a partition in the tridiagonal engine's lean stage, which a replay must follow.
template <class Scalar>
inline constexpr int lean_rows =
    built_tuning<sizeof(Scalar), sizeof(RealOf<Scalar>)>[KernelKind::direct].rows;

inline constexpr int most_team_threads = 256, resident_team_threads = 512;

/// The scratch that a GPU takes for each resident team, beside what the team asks for.
inline constexpr int reserved_team_bytes = 1024;

constexpr int whole_warps(int threads) {
  return (threads + compiled_traits.warp_threads - 1) / compiled_traits.warp_threads *
         compiled_traits.warp_threads;
}

/// The teams for longer columns that no cluster takes. The longest are often few, and smaller teams spread
/// them more evenly.
inline constexpr int threads_of_a_few_tiles = 192, threads_of_many_tiles = 128;

/// A cluster's teams have at least this many threads.
inline constexpr int least_shared_threads = 128;

/// A cluster has up to `most_shared_tiles` teams. To beat one team, or a cluster of up to
/// `usual_shared_tiles`, a larger one must keep this many times as many threads busy.
inline constexpr int usual_shared_tiles = 8, most_shared_tiles = 16;
inline constexpr double cost_of_a_larger_cluster = 1.25;

/// A thread that replays modes has registers and scratch for this many of the lean stage's partitions.
inline constexpr int most_leaves_of_modes = 4;

/// Columns up to this length are faster without a replay.
inline constexpr int longest_unreplayed_column = 32;

/// Teams that replay interleaved columns share cache lines, and drift apart as they take turn after turn. So
/// if there would be `least_turns_of_waves` turns, fresh teams take over in this many waves. That is not
/// worth factoring a band again. Teams that each write a part of a sector must stay closer together, which
/// repays their start from `least_rows_of_split_waves` rows on.
inline constexpr int replay_waves = 3, least_turns_of_waves = 12, waves_of_split_sectors = 8,
                     least_rows_of_split_waves = 256;

/// A team that takes columns through the factors prefetches the tile that comes this many threads for each
/// multiprocessor after its own.
inline constexpr int prefetched_column_threads = 160;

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
