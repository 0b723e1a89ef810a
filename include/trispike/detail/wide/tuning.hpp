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

/// In a chunk of at least this many systems, the words of a warp's runs start on a cache line.
inline constexpr int lines_to_align = 1024;

/// The threads of a GPU's teams. They are one warp, so that their barriers cost nearly nothing.
inline constexpr int warp_team_threads = 32;

/// A CPU's panel of bands has up to this many packs. Each takes a few rows in turn, and after some more the
/// panel looks which packs have failed.
inline constexpr int panel_packs = 16, rows_of_a_turn = 4, rows_between_looks = 64;

/// A CPU foresees the reads along a longer line by itself.
inline constexpr int longest_prefetched_line = 128;

/// A CPU takes up to this many runs one at a time, and more in SIMD packs.
inline constexpr int host_scalar_runs = 2;

}  // namespace trispike::detail::wide
