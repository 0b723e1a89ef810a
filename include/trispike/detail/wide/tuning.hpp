// The tuned numbers of the engine for bands and blocks.
#pragma once

namespace trispike::detail::wide {

// The lengths of runs decide the bits of x. On a CPU and in a reproducible solve they depend on nothing but
// the matrix's size.

/// The rows of a run of bands, for each unit of half-width; the blocks of a run of blocks; and the tips that
/// a run of a higher level takes.
inline constexpr int band_run_rows = 64, block_run_steps = 16, tip_run_steps = 8;

/// Above fitted runs, a level with up to `few_tips` tips has shorter runs, since its time is all latency.
inline constexpr int few_tips = 4096, short_tip_run_steps = 4;

/// A system that would have no more runs than this is never cut.
inline constexpr int runs_solved_whole = 8;

/// Bands up to this half-width are padded to as many diagonals on either side, and have unrolled loops.
inline constexpr int widest_unrolled_band = 4;

/// The rows of a run are counted by ints.
inline constexpr int longest_run = 1 << 29;

/// A CPU does not cut a system of up to this many unknowns, since its triangle stays in the cache.
inline constexpr int host_whole_unknowns = 16384;

/// Beyond this half-width or size of blocks, cutting a chain would cost a CPU more than a few threads gain.
inline constexpr int widest_cut_reach = 20;

/// A CPU takes up to this many runs one at a time, and more in SIMD packs.
inline constexpr int host_scalar_runs = 2;

/// A CPU prefetches the next pack's lines if they have up to this many entries of an array. In
/// longer lines it prefetches `prefetched_entries` entries ahead, since a pack reads more streams
/// than the hardware follows.
inline constexpr int longest_prefetched_line = 1024, prefetched_entries = 64;

/// A CPU takes up to this many pivots at a time. A band brings the rows for `band_steps_of_turn` of
/// them.
inline constexpr int most_panel_pivots = 5, band_steps_of_turn = 4;

/// A CPU that takes one chain of blocks at a time has unrolled code for blocks up to this size, each of which
/// is one panel.
inline constexpr int largest_unrolled_panel = 7;
static_assert(largest_unrolled_panel >= most_panel_pivots);

/// The stack that a CPU's thread takes for the transposed entries of some steps, and the bytes by which it
/// prefetches them.
inline constexpr int staged_bytes = 48 << 10, prefetched_bytes = 192;

/// The runs that a call inside a kernel has in work at once, unless it has more columns.
inline constexpr int in_kernel_workers = 32;

}  // namespace trispike::detail::wide
