// The tuned numbers of a GPU's kernels for whole systems, from an H100.
#pragma once

#include "../device_tuning.hpp"

namespace trispike::detail::wide {

/// The tiles that a team has in scratch. More take room from L1, which must hold every copy that
/// is under way.
inline constexpr int band_stages = 2;

/// L2 fetches a whole cache line for each tile of contiguous rows. With more teams of whole lines than this
/// on a multiprocessor, L2 loses the second half of a cache line before it is used. A team takes
/// short lines so soon that they need no such limit.
inline constexpr int contiguous_band_teams = 4, longest_unlimited_band = 32;

/// The batches that a kernel is for. A batch of few lines has at most `few_front_lines`.
enum class Batches { all, interleaved, of_few_lines };
inline constexpr int few_front_lines = 2048;

/// A kernel for lines of blocks.
struct BlockTuning {
  int smallest, size;  ///< Of the blocks that it takes
  int stages;          ///< The steps that are on their way from memory
  int resident_teams;
  int crews = 1;  ///< A team of several warps is for interleaved lines, and reads longer stretches of them.
};
inline constexpr BlockTuning real_block_tunings[] = {
    {2, 2, 2, 1},      {3, 3, 1, 16},   {4, 4, 2, 1},      {5, 5, 1, 6, 2},   {5, 5, 1, 12},
    {6, 6, 1, 6, 2},   {6, 6, 1, 12},   {7, 7, 1, 3, 4},   {7, 7, 1, 12},     {8, 8, 1, 6, 2},
    {8, 8, 1, 12},     {9, 9, 1, 3, 4}, {9, 9, 1, 12},     {10, 10, 1, 6, 2}, {10, 10, 1, 12},
    {11, 11, 1, 6, 2}, {11, 11, 1, 12}, {12, 12, 1, 6, 2}, {12, 12, 1, 12},   {13, 14, 1, 8},
    {15, 16, 1, 8},    {17, 20, 1, 1},  {21, 24, 1, 1}};
inline constexpr BlockTuning complex_block_tunings[] = {{2, 2, 2, 1}, {3, 3, 1, 12}, {2, 5, 1, 12}};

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
inline constexpr FrontTuning real_front_tunings[] = {{false, 2, 1, 8, 1, 1, 16},
                                                     {false, 4, 1, 8, 1, 1, 16, Batches::interleaved},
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
                                                     {true, 4, 1, 4, 2, 1, 1, Batches::of_few_lines},
                                                     {true, 4, 2, 4, 1},
                                                     {true, 5, 1, 5, 2, 1, 1, Batches::of_few_lines},
                                                     {true, 5, 2, 5, 1, 1, 12},
                                                     {true, 6, 1, 6, 2, 1, 1, Batches::of_few_lines},
                                                     {true, 6, 2, 6, 1},
                                                     {true, 8, 1, 8, 2, 1, 1, Batches::of_few_lines},
                                                     {true, 8, 2, 8, 1},
                                                     {true, 10, 1, 10, 2, 1, 1, Batches::of_few_lines},
                                                     {true, 10, 2, 10, 1},
                                                     {true, 12, 1, 12, 2, 1, 1, Batches::of_few_lines},
                                                     {true, 12, 2, 12, 1, 2},
                                                     {true, 16, 1, 16, 1, 4, 3, Batches::interleaved},
                                                     {true, 16, 1, 16, 2, 1, 12},
                                                     {true, 32, 1, 32, 1}};
inline constexpr FrontTuning complex_front_tunings[] = {
    {false, 4, 1, 8, 2}, {false, 8, 1, 8, 2}, {false, 16, 1, 8, 2}, {true, 2, 1, 2, 2},  {true, 3, 1, 3, 2},
    {true, 5, 1, 5, 2},  {true, 8, 1, 8, 2},  {true, 12, 1, 12, 1}, {true, 16, 1, 16, 1}};

/// After its second step of blocks, and then after this many, a team asks whether all its lines are hopeless.
/// Once one is, it asks after each step.
inline constexpr int steps_between_votes = 8;

/// Factors are kept for blocks up to this size, and for at least least_lines_to_replay() lines. Other blocks
/// are eliminated again at each solve.
inline constexpr int largest_replayed_block = 12;
constexpr int least_lines_to_replay(int block) { return block <= 3 ? 1 : busy_threads; }

/// A solve from kept factors reads this many steps before it stores any, so that it waits for memory less
/// often.
template <int Block>
inline constexpr int kept_steps_at_once = Block <= 2   ? 8
                                          : Block <= 3 ? 4
                                          : Block <= 4 ? 2
                                                       : 1;

/// A solve from kept factors prefetches `prefetched_block_rows` rows ahead, if the size of its blocks is
/// at least `least_prefetched_block`.
inline constexpr int least_prefetched_block = 8, prefetched_block_rows = 3;

}  // namespace trispike::detail::wide
