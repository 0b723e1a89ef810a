// The tuned numbers of a GPU's kernels for bands and blocks, from an H100.
#pragma once

#include <cstddef>

namespace trispike::detail::wide {

/// The threads of a team. They are one warp, so that their barriers cost nearly nothing.
inline constexpr int warp_team_threads = 32;

/// It takes this many threads, each with a line or a run of its own, to keep the memory busy.
inline constexpr int busy_threads = 4096;

// The phases

/// The teams that a multiprocessor should hold, which limits their registers.
inline constexpr int resident_phase_teams = 16;

/// A front of more than `warp_front_words` words gets a team of `large_team_threads` threads.
inline constexpr int warp_front_words = 1500, large_team_threads = 128;

/// The teams that have workspace. The device holds about as many at once.
inline constexpr int device_teams = 2048;

/// A thread takes a run whose front has up to this many words, if there are enough runs.
inline constexpr int thread_front_words = 200;

/// The workspace is about as large as the matrix and f, but within these sizes unless one system needs more.
inline constexpr std::size_t least_device_bytes = std::size_t{32} << 20;
inline constexpr std::size_t most_device_bytes = std::size_t{4} << 30;

// Cut systems and rings

/// A kernel that merges tips in registers.
struct MergeTuning {
  int reach;  ///< The largest half-width or block that it takes
  int resident_teams;
  bool takes_complex = false;
};
inline constexpr MergeTuning merge_tunings[] = {{2, 16},       {4, 16, true}, {6, 12},       {8, 10, true},
                                                {12, 4, true}, {16, 4, true}, {24, 1, true}, {32, 1, true}};

/// From this many rows in a tip on, it pays to branch around the halves of a pivot's row that are zero.
inline constexpr int least_skipping_size = 8;

/// Whether a row of a merge is too large for one thread's registers.
constexpr bool splits_rows(int reach, int number_bytes) { return reach > (number_bytes <= 8 ? 16 : 8); }

/// The teams with split rows that have workspace. The device holds about as many at once.
inline constexpr int split_merge_teams = 288;

/// The most tasks in one step of a merging kernel
inline constexpr int merge_tasks = 4096;

/// A narrow band's run has from `shortest_narrow_run` to `longest_narrow_run` rows. Within those limits, its
/// length is chosen to give `narrow_threads` threads a run each.
inline constexpr int shortest_narrow_run = 32, longest_narrow_run = 256, narrow_threads = 32768;

/// Any other run has from `least_run_chunks` to `most_run_chunks` chunks of 2K rows, chosen to give
/// `wanted_runs` runs. In a run of more than `longest_narrow_run` rows, the border's rounding errors would
/// count as growth; see drift_of_border().
inline constexpr int least_run_chunks = 4, most_run_chunks = 16, wanted_runs = 4096;

/// A system of up to this many steps is solved alike in every batch.
inline constexpr int fixed_band_rows = 512, fixed_block_steps = 128;

// The kernels for whole systems

/// A team stages this many bytes of each of its lines at a time, of each diagonal and f.
inline constexpr int staged_band_bytes = 64;

/// A multiprocessor with less scratch than this is not asked to hold the tuned numbers of resident teams.
inline constexpr int tuned_shared_bytes = 228 * 1024;

/// The offsets of a line's words fit an int up to this many steps.
inline constexpr int longest_whole_line = 1 << 20;

}  // namespace trispike::detail::wide
