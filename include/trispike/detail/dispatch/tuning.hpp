// The tuned numbers of the tridiagonal kernels. docs/benchmarks.md says how to measure your own.
#pragma once

#include <trispike/detail/core/tuning.hpp>

namespace trispike::detail {

/// A staged kernel takes contiguous systems, whose rows go through scratch. A direct one
/// takes interleaved ones.
enum class KernelKind {
  // The lean stage on systems of several tiles. Their partitions have as many rows as `direct`'s.
  lean_staged,
  lean_direct,
  // Both stages on systems of one tile, and the general stage on longer ones
  staged,
  direct,
  tiny  ///< Both stages on plain systems of one short partition, in any layout
};
inline constexpr int kernel_kinds = 5;
inline constexpr const char* kernel_names[kernel_kinds] = {"lean_staged", "lean_direct", "staged", "direct",
                                                           "tiny"};

template <class T>
struct ByKind {
  T entries[kernel_kinds];

  constexpr const T& operator[](KernelKind kind) const { return entries[static_cast<int>(kind)]; }
};
using Tuning = ByKind<KernelTuning>;

/// This tuning leaves a thread all the registers that it can use, so it spills least on any GPU.
constexpr Tuning tuning_without_spills(int scalar_bytes) {
  const int team = scalar_bytes < 16 ? 128 : 64, rows = scalar_bytes < 16 ? 8 : 4;
  return {{{rows, 128, 128, 384},
           {rows, 256, 256, 512},
           {rows, team, team, 256},
           {rows, 128, 256, 256},
           {4, 64, 64, 256}}};
}

// A tuning is selected by the sizes of the scalar and of its real part.
template <int Bytes, int RealBytes>
inline constexpr Tuning default_tuning = tuning_without_spills(Bytes);

/// From trispike_tune on an H100.
template <int Bytes, int RealBytes>
inline constexpr Tuning h100_tuning = default_tuning<Bytes, RealBytes>;
template <>
inline constexpr Tuning h100_tuning<4, 4>{{
    {16, 128, 128, 640},  // lean_staged
    {16, 256, 256, 512},  // lean_direct
    {16, 128, 128, 512},  // staged
    {16, 128, 512, 512},  // direct
    {4, 64, 64, 1024},    // tiny
}};
template <>
inline constexpr Tuning h100_tuning<8, 8>{{
    {8, 128, 128, 640},  // lean_staged
    {8, 256, 256, 512},  // lean_direct
    {8, 128, 128, 512},  // staged
    {8, 128, 512, 512},  // direct
    {4, 64, 64, 768},    // tiny
}};
template <>
inline constexpr Tuning h100_tuning<8, 4>{{
    {8, 128, 128, 640},  // lean_staged
    {8, 256, 256, 512},  // lean_direct
    {8, 128, 128, 512},  // staged
    {8, 128, 512, 512},  // direct
    {4, 64, 64, 768},    // tiny
}};
template <>
inline constexpr Tuning h100_tuning<16, 8>{{
    {8, 64, 64, 320},    // lean_staged
    {8, 128, 128, 256},  // lean_direct
    {8, 64, 64, 256},    // staged
    {8, 128, 256, 256},  // direct
    {4, 64, 64, 512},    // tiny
}};

/// For AMD's GPUs. It follows from their limits, and has not been timed. A thread takes 4 rows, so that a
/// compute unit's 64 KB can stage a wavefront for each of its four SIMDs. The kernels that do not stage the
/// matrix ask for two wavefronts a SIMD, which leaves a thread 256 registers; but in double the general stage
/// needs more. Complex double needs twice the memory and registers, and so gets half the threads.
constexpr Tuning tuning_for_wavefronts(int scalar_bytes) {
  const int rows = 4, team = scalar_bytes < 16 ? 256 : 128, direct = scalar_bytes < 8 ? 512 : 256;
  return {{{rows, team, team, team},
           {rows, 2 * team, 2 * team, 2 * team},
           {rows, team, team, team},
           {rows, team, direct, direct},
           {rows, 64, 64, 2 * team}}};
}

template <int Bytes, int RealBytes>
inline constexpr Tuning amd_tuning = tuning_for_wavefronts(Bytes);

/// The levels above the rows: the tips that a thread merges in registers, and the largest team.
template <class Scalar>
inline constexpr int merge_tips = sizeof(Scalar) > 8 ? 2 : 4;
template <class Scalar>
inline constexpr int merge_threads = sizeof(Scalar) > 8 ? 192 : 256;

/// The tips of a thread where the levels run in the general stage's kernel, which has fewer registers.
inline constexpr int queued_merge_tips = 2;

/// The team size of a level that needs several teams. Each runs a chain of merges, so they are small.
inline constexpr int merge_threads_in_many_teams = 32;

// A reproducible solve has these partitions, tiles and levels on every device. They decide its bits,
// so they are not for tuning.
inline constexpr int reproducible_rows = 8, reproducible_partitions = 128, reproducible_merge_threads = 64;

/// The numbers by which a route is chosen, from an H100.
namespace route_tuning {
/// The narrowest row of a tile of whole interleaved systems. Longer systems take several tiles. A light
/// batch moves few arrays, and so can afford narrower rows, as can one whose teams all run at once.
inline constexpr int least_whole_row_bytes = 64, least_light_row_bytes = 32, least_small_row_bytes = 16;
/// A direct kernel reads contiguous rows too slowly if the scalar has fewer bytes than this.
inline constexpr int least_direct_bytes = 8;
/// The most systems in a tile
inline constexpr int most_whole_lines = 64;
/// Up to this many groups of interleaved lines are made equal in width.
inline constexpr int max_balanced_groups = 4;
/// The most tiles of Exchange::line is half of those that the device holds, within these limits.
inline constexpr int least_line_tiles = 16, most_line_tiles = 128;
/// The most tiles of Exchange::line for which each team solves the reduced system itself: if a tile has one
/// line, and if it has several.
inline constexpr int most_tiles_unshared = 8, most_tiles_of_lines_unshared = 4;
/// The same for a batch that has no more teams than the device has multiprocessors
inline constexpr int most_tiles_of_small_unshared = 48;
/// The most groups of interleaved lines whose tiles run side by side in Exchange::tails. Where rows are not
/// aligned, they share the cache lines at their edges.
inline constexpr int most_in_a_bundle = 6;
/// The general stage's tiles wait for their neighbours if they have at least `least_rows_that_split` rows.
/// With 128 random rows, 3% of the tips do not split, and with 256 hardly any. Interleaved tiles that wait
/// have up to `rows_of_a_waiting_tile` rows of `waiting_row_bytes`.
inline constexpr int least_rows_that_split = 160, rows_of_a_waiting_tile = 256, waiting_row_bytes = 64;
/// In a ring of up to this many tiles, the first and the last wait for one another too.
inline constexpr int most_tiles_of_a_waiting_ring = 32;
/// See has_wild_row().
inline constexpr int rows_of_a_short_line = 48;
/// The share of a step's tiles that the general stage's queue hands out in long tasks; see RedoKernel.
inline constexpr int percent_in_long_tasks = 85;
/// How far ahead teams prefetch, in percent of the teams that the device holds.
inline constexpr int staged_lookahead = 50, direct_lookahead = 48;
}  // namespace route_tuning

// In-kernel calls: the rows of a partition, which decide the bits, and the partitions up to which a team
// takes more columns at once.
inline constexpr int thread_call_rows = 8;
inline constexpr int team_call_rows = 4;
inline constexpr int team_call_partitions = 128;

/// The most columns that a team takes at once, and the largest array that it prefetches.
inline constexpr int team_call_columns = 256, most_prefetched_entries = 8192;

/// The rows of a partition in a team's lean stage, which decide the bits too. One column is fastest with
/// short partitions, whose odd length keeps threads on different banks; several are fastest with fewer
/// merges.
inline constexpr int lean_rows_of_one_column = 5, lean_rows_of_columns = 8;

/// So many smaller teams than this are resident that they would evict what they prefetch.
inline constexpr int least_prefetching_threads = 96;

/// In cyclic reduction, at least this many neighbouring threads take neighbouring columns of a row: the first
/// number if each column has its own matrix, and the second if the columns share a matrix, whose pivot each
/// of those threads then computes again.
inline constexpr int threads_of_own_rows = 16, threads_of_a_shared_row = 8;

/// The stack that an in-kernel call takes on a CPU, to eliminate columns from end to end.
inline constexpr int host_call_bytes = 64 * 1024;

}  // namespace trispike::detail
