// Every tuned number. None affects the contract. docs/benchmarks.md says how to measure your own.
#pragma once

#include <trispike/detail/launch/device_limits.hpp>

namespace trispike::detail {

/// What a kernel asks for. fit_to() cuts that down to what its architecture allows.
struct KernelTuning {
  int rows;              ///< Rows a thread keeps in registers: 4, 8 or 16
  int threads;           ///< The team size to aim for
  int max_threads;       ///< The largest team: its launch bound
  int resident_threads;  ///< Threads a multiprocessor must hold, which caps their registers
  int head_rows = 0;     ///< Spikes that die within this many rows spare a tile its second pass: 0 or 2^k
};

constexpr KernelTuning with_rows(KernelTuning tuning, int rows) {
  tuning.rows = rows;
  return tuning;
}

enum class KernelKind {
  staged,         ///< Contiguous systems: rows go through scratch
  direct,         ///< Interleaved systems: rows go through L1
  tall,           ///< The same, for systems that just outgrow a direct team
  columns,        ///< Several contiguous right-hand sides of one matrix
  staged_replay,  ///< Very many, of a matrix that fits a team of that kernel, and with as many rows a thread
  direct_replay   ///< The same, interleaved
};

template <class T>
struct ByKind {
  T entries[6];

  constexpr const T& operator[](KernelKind kind) const { return entries[static_cast<int>(kind)]; }
};
using Tuning = ByKind<KernelTuning>;

/// This leaves a thread all the registers that it can use, so it spills least on any GPU.
constexpr Tuning tuning_without_spills(int scalar_bytes) {
  const int team = scalar_bytes < 16 ? 128 : 64;
  const KernelTuning staged{8, team, team, 256, 32}, direct{8, 128, 256, 256};
  return {{staged, direct, direct, staged, staged, direct}};
}

// Tunings go by the bytes of the scalar and of its real part.
template <int Bytes, int RealBytes>
inline constexpr Tuning default_tuning = tuning_without_spills(Bytes);

/// From trispike_tune on an H100.
template <int Bytes, int RealBytes>
inline constexpr Tuning h100_tuning = default_tuning<Bytes, RealBytes>;
template <>
inline constexpr Tuning h100_tuning<4, 4>{{
    {16, 128, 128, 512, 32},  // staged
    {16, 128, 512, 512, 0},   // direct
    {16, 128, 512, 512, 0},   // tall
    {8, 128, 128, 384, 32},   // columns
    {8, 128, 128, 1024, 0},   // staged_replay
    {8, 128, 512, 1024, 0},   // direct_replay
}};
template <>
inline constexpr Tuning h100_tuning<8, 8>{{
    {8, 128, 128, 512, 32},   // staged
    {8, 128, 512, 512, 0},    // direct
    {16, 128, 256, 256, 0},   // tall
    {8, 128, 128, 256, 32},   // columns
    {8, 128, 128, 1024, 0},   // staged_replay
    {8, 128, 1024, 1024, 0},  // direct_replay
}};
template <>
inline constexpr Tuning h100_tuning<8, 4>{{
    {8, 128, 128, 512, 32},  // staged
    {8, 128, 512, 512, 0},   // direct
    {8, 128, 512, 512, 0},   // tall
    {4, 128, 128, 384, 0},   // columns
    {4, 128, 128, 1024, 0},  // staged_replay
    {4, 128, 512, 1024, 0},  // direct_replay
}};
template <>
inline constexpr Tuning h100_tuning<16, 8>{{
    {8, 64, 64, 256, 0},    // staged
    {8, 128, 256, 256, 0},  // direct
    {8, 128, 256, 256, 0},  // tall
    {4, 64, 64, 256, 0},    // columns
    {4, 64, 128, 512, 0},   // staged_replay
    {4, 128, 320, 640, 0},  // direct_replay
}};

// A build without a GPU takes the H100's tuning too, so that its tests cover it.
template <int Bytes, int RealBytes, KernelKind kind>
inline constexpr KernelTuning tuning_for =
#if !__has_include(<trispike/detail/launch/tuning_file.hpp>) && \
    (defined(KOKKOS_ARCH_HOPPER90) || !(defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP) || defined(KOKKOS_ENABLE_SYCL)))
    h100_tuning<Bytes, RealBytes>[kind];
#else
    default_tuning<Bytes, RealBytes>[kind];
#endif

#define TRISPIKE_TUNE(bytes, real_bytes, kind, ...)                               \
  template <>                                                                     \
  inline constexpr KernelTuning tuning_for<bytes, real_bytes, KernelKind::kind> { \
    __VA_ARGS__                                                                   \
  }

// The build puts a user's tuning here, and installs it: kernels for functors are compiled in users' files.
#if __has_include(<trispike/detail/launch/tuning_file.hpp>)
#include <trispike/detail/launch/tuning_file.hpp>
#endif
#undef TRISPIKE_TUNE

/// The tuning of this build.
template <int Bytes, int RealBytes>
inline constexpr Tuning built_tuning{
    {tuning_for<Bytes, RealBytes, KernelKind::staged>, tuning_for<Bytes, RealBytes, KernelKind::direct>,
     tuning_for<Bytes, RealBytes, KernelKind::tall>, tuning_for<Bytes, RealBytes, KernelKind::columns>,
     tuning_for<Bytes, RealBytes, KernelKind::staged_replay>,
     tuning_for<Bytes, RealBytes, KernelKind::direct_replay>}};

/// Tiles that a team looks after in a second pass that may find them finished.
inline constexpr int finish_tiles = 16;

/// The levels above the rows: the tips that a thread merges in registers, and the largest team.
template <class Scalar>
inline constexpr int merge_tips = sizeof(Scalar) > 8 ? 2 : 4;
template <class Scalar>
inline constexpr int merge_threads = sizeof(Scalar) > 8 ? 192 : 256;

/// The least that a GPU reads from memory, and the width beyond which a wider read gains little.
inline constexpr int sector_bytes = 32;
inline constexpr int cache_line_bytes = 128;

/// A team takes fewer right-hand sides of its matrix rather than leave fewer teams than this.
inline constexpr int teams_to_fill_device = 1024;

/// The rows in all beyond which it pays to stage them.
inline constexpr int rows_to_stage = 256;

/// The rows in all from which it pays to factor a shared matrix in a launch of its own.
inline constexpr int rows_to_keep_factors = 1 << 21;

/// The rows that a thread takes in a kernel that does not couple them.
inline constexpr int stretch_rows = 16;

// In-kernel calls: the rows of a partition, and the partitions up to which a team takes more columns at once.
inline constexpr int thread_call_rows = 8;
inline constexpr int team_call_rows = 4;
inline constexpr int team_call_lanes = 128;

// A CPU's tile: its partitions' state, a few hundred KB with the widest SIMD, should stay in the L2 cache.
template <class Scalar>
inline constexpr int host_partition_rows = sizeof(Scalar) == 4 ? 16 : 8;
inline constexpr int host_tile_rows = 1024;
inline constexpr int host_max_lines = 8;
inline constexpr int host_head_rows = 32;
/// What the unpivoted attempt reads at once of a row of its longest interleaved systems.
inline constexpr int host_row_bytes = 256;

}  // namespace trispike::detail
