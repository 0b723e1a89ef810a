// The tuned numbers of the engine for bands and blocks.
#pragma once

#include <cstddef>

namespace trispike::detail::wide {

// The lengths of runs decide the bits of x, so they depend on nothing but the matrix's size.

/// The rows of a run of bands, for each unit of half-width; the blocks of a run of blocks; and the tips that
/// a run of a higher level takes.
inline constexpr int band_run_rows = 64, block_run_steps = 16, tip_run_steps = 16;

/// A system that would have no more runs than this is solved as one.
inline constexpr int runs_solved_whole = 8;

/// A GPU solves as many systems at once as this much workspace allows, and at least one.
inline constexpr std::size_t device_chunk_bytes = std::size_t{4} << 30;

// A GPU's kernels for whole systems

/// The threads of a team. It is one warp, so that its barriers cost nearly nothing.
inline constexpr int whole_team_threads = 32;

/// The bytes of one line that a team stages at a time: of each diagonal and f, and of f alone.
inline constexpr int staged_band_bytes = 64, staged_column_bytes = 128;

/// What a team keeps between its two sweeps stays in L2 if all teams together keep no more than this. So
/// there are only as many teams as that allows, but at least enough on each multiprocessor to keep its memory
/// busy.
inline constexpr std::size_t cached_slot_bytes = std::size_t{24} << 20;
inline constexpr int least_band_teams = 8, least_kept_band_teams = 16, least_block_teams = 32;

/// A solve from kept factors of large blocks prefetches this many rows ahead.
inline constexpr int prefetched_block_rows = 4;

/// A CPU takes up to this many runs one at a time, and more in SIMD packs.
inline constexpr int host_scalar_runs = 2;

}  // namespace trispike::detail::wide
