// The tuned numbers of a CPU's tridiagonal solve.
#pragma once

#include <cstddef>

namespace trispike::detail {

/// The rows that are moved into packs at once, and those of a partition in the fallback. The widest vector
/// holds this many real parts.
constexpr int host_block_rows(int real_bytes) { return 64 / real_bytes; }

/// A system up to this long is eliminated whole. It is also the longest tile of the fallback.
inline constexpr int host_whole_rows = 4096;

/// The rows of a longer system's tiles. A panel of them, and the next, should stay in the L2 cache. In float,
/// a tile of Poisson's matrix must also be short enough for its condition number to pass the guard.
constexpr int host_tile_rows(int real_bytes) { return real_bytes == 4 ? 640 : 1024; }

/// Spikes that decay within their heads save a tile its second pass. The two heads take about a quarter of a
/// word a row. Their last block takes the spikes of (-1, 2.1, -1) well below rounding, so that the zeros of
/// an ordinary x cost no pass. A rank's share may be a shorter tile, which keeps no heads if hardly any spike
/// would decay within them.
inline constexpr int host_rows_for_a_head_row = 8;
constexpr int host_head_rows(int real_bytes) { return 16 * real_bytes + host_block_rows(real_bytes); }
constexpr int host_least_head_rows(int real_bytes) { return 4 * real_bytes; }

/// Overlapping tiles start at most this far apart. Each sweep runs for so many further rows before its
/// results count. With uniform random entries, half of all sweeps forget their start in 85 rows, and 99% in
/// 150.
inline constexpr int host_overlapping_tile_rows = 2040, host_forgetting_rows = 256;
/// A long chain is given such tiles only if one of so many rows in its middle is clearly not dominant.
inline constexpr int host_sampled_rows = 16;

/// A panel of interleaved systems reads this much of a row at once, if its scratch stays within the limit.
inline constexpr int host_row_bytes = 2048;
inline constexpr std::size_t host_panel_bytes = std::size_t{3} << 20;

/// A thread keeps the panels of long contiguous systems between its passes, within the same limit. It takes
/// such systems in turns of at least this many rows.
inline constexpr int host_turn_rows = 24000;

/// Any other panel takes enough lines for this many entries, and for their divisions to overlap.
inline constexpr int host_panel_entries = 1024;
constexpr int host_least_lanes(int real_bytes) { return 64 / real_bytes; }

/// Up to this many right-hand sides of one long matrix share a panel, which eliminates the matrix once.
inline constexpr int host_panel_columns = 4;

/// Memory is prefetched this many blocks of one pack before its use.
inline constexpr int host_lookahead = 4;
/// A block of several columns takes longer, and more of the L1 cache.
inline constexpr int host_lookahead_of_columns = 2;

/// The next panel is prefetched whole if it is no larger than this, and so fits L2 beside this one.
inline constexpr std::size_t host_prefetched_panel_bytes = std::size_t{300} << 10;

/// A sweep reads ahead only in a run of at least this many blocks of a pack.
inline constexpr int host_least_inner_blocks = 4;

/// A sweep looks whether any line may still pass the guard once in this many blocks.
inline constexpr int host_blocks_between_checks = 4;

/// Plain real chains up to this long stay in registers. Their sweep prefetches this many lines ahead.
inline constexpr int host_short_rows = 20, host_lookahead_of_short_lines = 32;
/// A pack of interleaved ones reads each entry in another page, and Intel's CPUs slow down with many more.
inline constexpr int host_short_interleaved_rows = 10;

/// Up to this many systems are solved one at a time, without packs.
inline constexpr int host_scalar_systems = 2;

/// From this many right-hand sides, a shared matrix is factored once.
inline constexpr int host_columns_to_share = 32;

}  // namespace trispike::detail
