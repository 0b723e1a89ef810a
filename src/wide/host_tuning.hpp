// The tuned numbers by which a CPU chooses among its kernels for bands and blocks. None of them changes the
// bits of x.
#pragma once

namespace trispike::detail::wide {

/// Beyond these half-widths or sizes of blocks, a front of packs is too large for the second cache.
inline constexpr int widest_packed_open_run = 20, widest_packed_chain = 64;

/// From this many chunks for each thread, a shared matrix that needs exchanges is eliminated once.
inline constexpr int chunks_to_share_pivots = 3;

/// Stands for the number of threads in a choice that must not depend on it.
inline constexpr int typical_host_threads = 8;

/// One whole chain up to this half-width is fastest with neighbouring rows in the lanes of packs, unless it
/// has unrolled code. Wider bands are faster with several pivots at a time.
inline constexpr int widest_grouped_band = 256;

/// With exchanges, unrolled code is slower, and a front leaves the first cache sooner.
inline constexpr int narrowest_grouped_exchanges = 3, widest_grouped_exchanges = 48;

/// The residual of a real chain is found in groups up to this half-width. A group's entries are on the stack.
inline constexpr int widest_grouped_residual = 128;

/// The residual of any other whole chain is found in runs of up to this many rows, unless they would be
/// shorter than `shortest_measured_run` for each unit of reach.
inline constexpr int longest_measured_run = 520, shortest_measured_run = 4;

}  // namespace trispike::detail::wide
