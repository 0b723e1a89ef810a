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

/// The tiles that a team has in scratch. More take room from L1, which must hold every copy that
/// is under way.
inline constexpr int band_stages = 2;

/// L2 fetches a whole cache line for each tile of contiguous rows. With more teams of whole lines than this
/// on a multiprocessor, L2 loses the second half of a cache line before it is used.
inline constexpr int contiguous_band_teams = 4;

/// A kernel for lines of blocks.
struct BlockTuning {
  int smallest, size;  ///< Of the blocks that it takes
  int stages;          ///< The steps that are on their way from memory
  int resident_teams;
};
inline constexpr BlockTuning block_tunings[] = {
    {2, 2, 2, 1},   {3, 3, 1, 16},   {4, 4, 2, 1},   {2, 5, 1, 12},  {6, 6, 1, 12},  {7, 8, 1, 12},
    {9, 10, 1, 12}, {11, 12, 1, 12}, {13, 14, 1, 8}, {15, 16, 1, 8}, {17, 20, 1, 1}, {21, 24, 1, 1}};

/// The batches that a kernel is for. A batch of few lines has at most `few_front_lines`.
enum class Batches { all, interleaved, of_few_lines };
inline constexpr int few_front_lines = 2048;

/// A kernel that keeps the front in registers. Copies of single words wait for room in L1, so a kernel with
/// less scratch is often faster, even if it must then wait for each chunk.
struct FrontTuning {
  bool has_blocks;
  int size;         ///< The largest half-width or block that it takes
  int thread_rows;  ///< With more rows in a thread, fewer threads read each pivot's row, but a line takes
                    ///< longer.
  int chunk_rows;   ///< The rows that are staged together. For blocks they are one step.
  int buffers;      ///< The chunks of each line that it has in scratch
  int crews = 1;    ///< A team of several reads longer stretches of interleaved lines.
  int resident_teams = 1;
  Batches batches = Batches::all;
};

/// The first that suits a batch takes it. All give the same bits.
inline constexpr FrontTuning real_front_tunings[] = {{false, 4, 1, 8, 1, 1, 16, Batches::interleaved},
                                                     {false, 4, 1, 16, 2},
                                                     {false, 6, 1, 12, 2, 1, 1, Batches::of_few_lines},
                                                     {false, 6, 3, 8, 1, 1, 1, Batches::interleaved},
                                                     {false, 6, 3, 16, 1},
                                                     {false, 8, 1, 8, 2, 1, 1, Batches::of_few_lines},
                                                     {false, 8, 2, 8, 1},
                                                     {false, 12, 1, 12, 2, 1, 1, Batches::of_few_lines},
                                                     {false, 12, 3, 8, 1, 2},
                                                     {false, 16, 2, 8, 1, 2},
                                                     {false, 32, 1, 16, 1},
                                                     {true, 2, 1, 2, 3, 1, 1, Batches::of_few_lines},
                                                     {true, 2, 2, 2, 2},
                                                     {true, 3, 1, 3, 3},
                                                     {true, 5, 1, 5, 2, 1, 1, Batches::of_few_lines},
                                                     {true, 5, 2, 5, 1, 1, 12},
                                                     {true, 8, 1, 8, 2, 1, 1, Batches::of_few_lines},
                                                     {true, 8, 2, 8, 1},
                                                     {true, 12, 1, 12, 2, 1, 1, Batches::of_few_lines},
                                                     {true, 12, 2, 12, 1, 2},
                                                     {true, 16, 1, 16, 1, 4, 3, Batches::interleaved},
                                                     {true, 16, 1, 16, 2, 1, 12},
                                                     {true, 32, 1, 32, 1}};
inline constexpr FrontTuning complex_front_tunings[] = {
    {false, 4, 1, 8, 2}, {false, 8, 1, 8, 2}, {false, 16, 1, 8, 2}, {true, 5, 1, 5, 2}, {true, 8, 1, 8, 2}};

/// A multiprocessor with less scratch than this is not asked to hold the tuned numbers of resident teams.
inline constexpr int tuned_shared_bytes = 228 * 1024;

/// After its second step of blocks, and then after this many, a team asks whether all its lines are hopeless.
inline constexpr int steps_between_votes = 8;

/// Factors are kept for blocks up to this size, and for at least least_lines_to_replay() lines. Other blocks
/// are eliminated again at each solve.
inline constexpr int largest_replayed_block = 12;
constexpr int least_lines_to_replay(int block) { return block <= 3 ? 1 : busy_threads; }

/// A solve from kept factors prefetches `prefetched_block_rows` rows ahead, if the size of its blocks is
/// at least `least_prefetched_block`.
inline constexpr int least_prefetched_block = 8, prefetched_block_rows = 3;

/// The offsets of a line's words fit an int up to this many steps.
inline constexpr int longest_whole_line = 1 << 20;

}  // namespace trispike::detail::wide
