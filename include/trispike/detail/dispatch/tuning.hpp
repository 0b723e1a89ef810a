// The tuned numbers of the tridiagonal kernels. docs/benchmarks.md says how to measure your own.
#pragma once

#include <trispike/detail/core/tuning.hpp>

namespace trispike::detail {

constexpr KernelTuning with_rows(KernelTuning tuning, int rows) {
  tuning.rows = rows;
  return tuning;
}

enum class KernelKind {
  staged,         ///< Contiguous systems: rows go through scratch
  direct,         ///< Interleaved systems: rows go through L1
  tall,           ///< The same with more rows a thread, for systems too long to need fixed bits
  columns,        ///< Several contiguous right-hand sides of one matrix
  staged_replay,  ///< Very many, of a matrix that one `columns` team has factored; rows go through scratch
  direct_replay,  ///< The same, interleaved
  tiny            ///< As direct, for systems of one short partition in any layout
};

inline constexpr int kernel_kinds = 7;

template <class T>
struct ByKind {
  T entries[kernel_kinds];

  constexpr const T& operator[](KernelKind kind) const { return entries[static_cast<int>(kind)]; }
};
using Tuning = ByKind<KernelTuning>;

/// This tuning leaves a thread all the registers that it can use, so it spills least on any GPU.
constexpr Tuning tuning_without_spills(int scalar_bytes) {
  const int team = scalar_bytes < 16 ? 128 : 64;
  const KernelTuning staged{8, team, team, 256, 256}, direct{8, 128, 256, 256, 256};
  return {{staged, direct, direct, staged, staged, direct, with_rows(direct, 4)}};
}

// A tuning is selected by the sizes of the scalar and of its real part.
template <int Bytes, int RealBytes>
inline constexpr Tuning default_tuning = tuning_without_spills(Bytes);

/// From trispike_tune on an H100. The kernels for shared matrices have the rows of the direct kernel, without
/// which they would not take short systems; except in double, those three entries have not been timed.
template <int Bytes, int RealBytes>
inline constexpr Tuning h100_tuning = default_tuning<Bytes, RealBytes>;
template <>
inline constexpr Tuning h100_tuning<4, 4>{{
    {16, 128, 128, 512, 256},  // staged
    {16, 128, 512, 512, 256},  // direct
    {16, 128, 512, 512, 256},  // tall
    {16, 128, 128, 256, 256},  // columns
    {16, 128, 128, 768, 256},  // staged_replay
    {16, 128, 512, 512, 256},  // direct_replay
    {4, 64, 64, 1024, 0},      // tiny
}};
template <>
inline constexpr Tuning h100_tuning<8, 8>{{
    {8, 128, 128, 512, 256},    // staged
    {8, 128, 512, 512, 256},    // direct
    {16, 128, 256, 256, 256},   // tall
    {8, 128, 128, 256, 256},    // columns
    {8, 128, 128, 1024, 256},   // staged_replay
    {8, 128, 1024, 1024, 256},  // direct_replay
    {4, 64, 64, 768, 0},        // tiny
}};
template <>
inline constexpr Tuning h100_tuning<8, 4>{{
    {8, 128, 128, 512, 256},   // staged
    {8, 128, 512, 512, 256},   // direct
    {8, 128, 512, 512, 256},   // tall
    {8, 128, 128, 256, 256},   // columns
    {8, 128, 128, 1024, 256},  // staged_replay
    {8, 128, 512, 1024, 256},  // direct_replay
    {4, 64, 64, 768, 0},       // tiny
}};
template <>
inline constexpr Tuning h100_tuning<16, 8>{{
    {8, 64, 64, 256, 256},    // staged
    {8, 128, 256, 256, 256},  // direct
    {8, 128, 256, 256, 256},  // tall
    {8, 64, 64, 256, 256},    // columns
    {8, 64, 128, 384, 256},   // staged_replay
    {8, 128, 384, 384, 256},  // direct_replay
    {4, 64, 64, 512, 0},      // tiny
}};

/// For AMD's GPUs. It follows from their limits, and has not been timed. A thread takes 4 rows, so that a
/// compute unit's 64 KB can stage a wavefront for each of its four SIMDs. The kernels that do not stage the
/// matrix ask for two wavefronts a SIMD, which leaves a thread 256 registers. Complex double needs twice the
/// memory and registers, and so gets half the threads.
constexpr Tuning tuning_for_wavefronts(int scalar_bytes) {
  const int rows = 4, team = scalar_bytes < 16 ? 256 : 128;
  const KernelTuning staged{rows, team, team, team, 256};
  const KernelTuning direct{rows, team, 2 * team, 2 * team, 256},
      staged_replay{rows, team, team, 2 * team, 256};
  return {{staged, direct, direct, staged, staged_replay, direct, direct}};
}

template <int Bytes, int RealBytes>
inline constexpr Tuning amd_tuning = tuning_for_wavefronts(Bytes);

/// The levels above the rows: the tips that a thread merges in registers, and the largest team.
template <class Scalar>
inline constexpr int merge_tips = sizeof(Scalar) > 8 ? 2 : 4;
template <class Scalar>
inline constexpr int merge_threads = sizeof(Scalar) > 8 ? 192 : 256;

/// The team size of a level that needs several teams. Each runs a chain of merges, so they are small.
inline constexpr int merge_threads_in_many_teams = 32;

// A reproducible solve has these partitions, tiles, levels and heads on every device. They decide its bits,
// so they are not for tuning.
inline constexpr int reproducible_rows = 8, reproducible_partitions = 128, reproducible_merge_threads = 64;
inline constexpr int reproducible_parts_for_a_head = 8;

/// Recomputing heads that are longer than this share of a tile would take as long as a second pass.
inline constexpr int parts_for_a_recomputed_head = 3;

/// The room for the kept factors of a shared matrix: the most partitions, and for each its flags, its node of
/// the merge tree with that node's replay, and its state.
inline constexpr int max_kept_partitions = 128, kept_bytes_before_state = 400, kept_scalars_a_row = 12;

/// The numbers by which a row kernel is chosen, from an H100.
namespace choice_tuning {

/// The limit on the workspace, for each row of the batch.
inline constexpr int workspace_tenths_of_a_word = 3;

/// Hardly any spike decays within fewer rows than these for each byte of the scalar. A record counts a head's
/// partitions in one byte.
inline constexpr int least_head_rows_for_a_byte = 2, max_head_parts = 254;

/// Two staged tiles shorter than this are slower than one direct tile, even with heads.
inline constexpr int rows_of_a_full_tile = 768;

/// Staging pays only if the whole batch has more rows than this.
inline constexpr int rows_to_stage = 256;

/// If the whole batch has this many rows, it pays to factor a shared matrix in a launch of its own.
inline constexpr int rows_to_keep_factors = 1 << 21;

/// The kernel for many columns pays only if this share of its tuned team has a partition.
inline constexpr double least_share_for_columns = 7.0 / 8;

/// With more rows a thread than these, or half as many complex ones, nvcc gives that kernel a stack frame of
/// over 1 KB. It then only makes the factors for a replay.
inline constexpr int most_real_rows_for_columns = 8;

/// With fewer teams than this, a problem's time is mostly that of its launches.
inline constexpr int teams_of_a_small_problem = 256;

/// A staged team of more threads than this is replaced by a direct one, unless this percentage of its threads
/// have a partition.
inline constexpr int threads_of_a_small_team = 64, least_percent_for_staged = 70;

}  // namespace choice_tuning

// In-kernel calls: the rows of a partition, which decide the bits, and the partitions up to which a team
// takes more columns at once.
inline constexpr int thread_call_rows = 8;
inline constexpr int team_call_rows = 4;
inline constexpr int team_call_partitions = 128;

/// The most columns that a team takes at once, and the largest array that it prefetches.
inline constexpr int team_call_columns = 256, most_prefetched_entries = 8192;

/// Beyond this many rows, partitions are faster for a few columns of one matrix than two threads a column
/// are.
inline constexpr int most_rows_of_shared_columns = 256;

/// In cyclic reduction, at least this many neighbouring threads take neighbouring columns of a row: if each
/// has its own matrix, and if they share one, whose pivot each of those threads computes again.
inline constexpr int threads_of_own_rows = 16, threads_of_a_shared_row = 8;

/// The stack that an in-kernel call takes on a CPU, to eliminate columns from end to end.
inline constexpr int host_call_bytes = 64 * 1024;

}  // namespace trispike::detail
