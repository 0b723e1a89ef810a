// The tuned numbers of a GPU's kernels for bands and blocks, from an H100.
#pragma once

namespace trispike::detail::wide {

// The phases

/// The teams that a multiprocessor should hold. That limits their registers, and a crew's scratch.
inline constexpr int resident_phase_teams = 14;

/// It takes this many threads, each with a line or a run of its own, to keep the memory busy.
inline constexpr int busy_threads = 4096;

/// A crew has too little to share in a run whose front is no larger than this, if there are so many runs.
inline constexpr int small_front_words = 200;

// The kernels for whole systems

/// A team stages this many bytes of each of its lines at a time: of each diagonal and f, and of f alone.
inline constexpr int staged_band_bytes = 64, staged_column_bytes = 128;

/// The tiles that it has in scratch. More take room from L1, which must hold every copy that is under way.
inline constexpr int band_stages = 2;

/// A kernel for lines of blocks.
struct BlockTuning {
  int smallest, size;  ///< Of the blocks that it takes
  int stages;          ///< The steps that are on their way from memory
  int resident_teams;
};
inline constexpr BlockTuning block_tunings[] = {
    {2, 2, 3, 1}, {3, 3, 2, 16}, {2, 5, 1, 12}, {6, 8, 1, 12}, {9, 12, 1, 12}};

/// A multiprocessor with less scratch than this is not asked to hold those teams.
inline constexpr int tuned_shared_bytes = 228 * 1024;

/// After this many steps of blocks, a team asks whether all its lines have failed.
inline constexpr int steps_between_votes = 8;

/// Fewer lines of blocks than this are eliminated again, though their factors were kept.
constexpr int least_lines_to_replay(int block) { return block <= 3 ? 1 : busy_threads; }

/// A solve from kept factors of blocks of at least that size prefetches this many rows ahead.
inline constexpr int least_prefetched_block = 8, prefetched_block_rows = 3;

// Windows

/// A window has some steps of its own, and shares `overlap` more on either side.
struct WindowSize {
  int own_steps, overlap;
};

/// The second size is for the systems whose spikes reach across the overlap of the first.
inline constexpr int window_tries = 2;
inline constexpr WindowSize band_windows[window_tries] = {{512, 96}, {2048, 768}},
                            block_windows[window_tries] = {{128, 32}, {512, 192}};

/// A batch of bands with this many rows has enough windows even if the first are twice as long.
inline constexpr int rows_for_longer_windows = 12 << 20;

/// A shorter ring of bands would be nearly all overlap.
inline constexpr int least_rows_of_a_ring_in_windows = 64;

}  // namespace trispike::detail::wide
