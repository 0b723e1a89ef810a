// The tuned numbers that all engines share. Each engine has its own in its own tuning.hpp. No tuned number
// affects the accuracy contract.
#pragma once

namespace trispike::detail {

/// What a team kernel asks for. fit_to() lowers it to what an architecture allows.
struct KernelTuning {
  int rows;              ///< The rows that a thread keeps in registers: 4, 8 or 16
  int threads;           ///< The team size to aim for
  int max_threads;       ///< The largest team, which is the kernel's first launch bound
  int resident_threads;  ///< The threads that a multiprocessor must hold, which caps their registers
};

/// Up to this many rows, a system's bits may not depend on its batch. The contract says so.
inline constexpr int rows_with_fixed_bits = 512;

/// The least that a GPU reads from memory, and the width beyond which a wider read gains little.
inline constexpr int sector_bytes = 32;
inline constexpr int cache_line_bytes = 128;

/// The width of all banks of a GPU's shared memory together.
inline constexpr int scratch_bank_bytes = 128;

/// The numbers by which a batch is cut into tiles, fitted to an H100.
namespace schedule_tuning {

/// More contiguous or interleaved lines than these add scratch to a team, and no speed.
inline constexpr int max_contiguous_lines = 32;
inline constexpr int max_interleaved_lines = 64;

/// Up to this many, a system's tiles are made equal in size. Beyond it, whole warps matter more.
inline constexpr int max_balanced_tiles = 16;

/// The penalty on a team for each warp by which it misses its tuned size, as a fraction of busy threads.
inline constexpr double cost_of_a_warp = 0.02;

// The constants of interleaved_cost(), which models the time of a tile of whole interleaved systems.
inline constexpr double share_of_idle_threads = 0.6;  ///< The part of the time that grows when threads idle
inline constexpr double bytes_lost_in_a_read = 4;
inline constexpr double misaligned_bytes_for_one_lost = 6;
inline constexpr double cost_of_a_lone_team = 0.2;  ///< No other team computes while this one loads.

/// The fewest rows in a tile, for interleaved systems that span tiles. Shorter tiles leave too many records.
inline constexpr int rows_of_an_interleaved_tile = 128;
/// If rows are contiguous, a team takes its lines from another axis rather than from one shorter than this.
inline constexpr int short_axis = 32;

}  // namespace schedule_tuning

/// The tuned numbers of kernels that treat each row separately, such as a product or a copy.
namespace loop_tuning {

/// The rows that a GPU's thread takes, and a CPU's.
inline constexpr int device_rows = 16;
inline constexpr int host_rows = 1024;

/// A CPU's bundle has up to `host_lanes` systems, and `host_span` rows of each. A batch with fewer neighbours
/// than `host_least_lanes_of_bundle` has no bundles. Contiguous systems go in bundles if they have at most
/// `host_bundled_rows`.
inline constexpr int host_least_lanes_of_bundle = 8, host_lanes = 128, host_span = 64, host_bundled_rows = 12;

/// The fewest rows of one system that repay a CPU for copying them to a strip.
inline constexpr int host_least_strip_rows = 3;
/// A contiguous system with fewer rows between its ends than this is multiplied beside its neighbours.
inline constexpr int host_least_stencil_rows = 6;
/// Contiguous systems of up to this many rows have their end rows multiplied side by side. Longer ones stream
/// faster in the order of their addresses.
inline constexpr int host_patched_rows = 24;

/// A CPU's thread fills or counts this many items in the time of a launch.
inline constexpr int items_of_a_launch = 2048;

/// On a GPU, one thread takes all of a contiguous system of up to this many rows.
inline constexpr int rows_of_one_thread = 4;

/// How many neighbouring threads read neighbouring rows, in systems up to and beyond `long_rows`.
inline constexpr int narrow_threads = 8, wide_threads = 32, long_rows = 256;

}  // namespace loop_tuning

}  // namespace trispike::detail
