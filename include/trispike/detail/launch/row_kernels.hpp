// The row kernel of each kind, and its tuning cut down to what an architecture can launch.
#pragma once

#include <trispike/detail/launch/kernel_choice.hpp>
#include <trispike/detail/launch/kernels.hpp>

namespace trispike::detail {

constexpr bool is_replay(KernelKind kind) {
  return kind == KernelKind::staged_replay || kind == KernelKind::direct_replay;
}
constexpr bool is_staged(KernelKind kind) {
  return kind == KernelKind::staged || kind == KernelKind::columns || kind == KernelKind::staged_replay;
}

/// A replay kernel reads the factors that any form has left.
template <class Scalar, KernelKind kind, int rows, class AnyForm>
using RowKernelOf = RowKernel<Scalar, rows, is_staged(kind), kind == KernelKind::columns,
                              std::conditional_t<is_replay(kind), FactoredForm, AnyForm>>;

/// Launch bounds that are valid for the architecture: whole warps, and no more teams than a multiprocessor
/// has threads, slots and shared memory for. The compiler then caps the registers to match.
///
/// `thread_bytes` need only estimate a thread's scratch, since the schedule shrinks any team that takes more.
constexpr KernelTuning fit_to(const DeviceLimits& architecture, KernelTuning tuning, int thread_bytes) {
  const int largest =
      std::clamp(tuning.max_threads / warp_threads * warp_threads, warp_threads, max_team_threads);
  const int most_teams =
      std::min({architecture.threads / largest, architecture.teams,
                architecture.shared_bytes / std::min(largest * thread_bytes, architecture.team_bytes)});
  tuning.max_threads = largest;
  tuning.threads = std::clamp(tuning.threads, warp_threads, largest);
  if (tuning.resident_threads / largest > most_teams) tuning.resident_threads = most_teams * largest;
  tuning.resident_threads = std::max(tuning.resident_threads, largest);
  return tuning;
}

/// The limits of a kernel that is compiled for an architecture, on a device of just that architecture.
template <class Scalar, KernelKind kind, KernelTuning tuning, class AnyForm>
constexpr KernelLimits kernel_limits(const DeviceLimits& architecture) {
  // A thread has a node of the tree and its staged rows. An eighth more, and 12 bytes, cover the rest.
  constexpr int staged_words = is_staged(kind) ? (is_replay(kind) ? 1 : 4) * tuning.rows + 1 : 0;
  constexpr int words = TileScratch<Scalar, is_replay(kind)>::node_words + staged_words;
  constexpr int scalar_bytes = sizeof(Scalar);
  KernelTuning fitted = fit_to(architecture, tuning, words * scalar_bytes * 9 / 8 + 12);
  // Only a kernel that stages its matrix adds heads.
  if (!is_staged(kind) || is_replay(kind)) fitted.head_rows = 0;
  return {fitted,
          scalar_bytes,
          RowKernelOf<Scalar, kind, tuning.rows, AnyForm>::plan_scratch,
          is_replay(kind),
          kind == KernelKind::columns,
          architecture};
}

/// The row kernels of one scalar type and form, under one tuning.
template <class Scalar, class AnyForm, const Tuning& tuning>
struct RowKernels {
  /// A functor's matrix is never known to be shared, and a shared ring takes the general form. So neither
  /// compiles the kernels for shared matrices, which saves the user's compile time.
  static constexpr bool shares_matrices = !reads_corners<AnyForm> && !requires(AnyForm form) {
    form.functors.any;
  };

  /// A replay takes the partitions that the kernel for many columns has factored.
  static constexpr KernelTuning tuning_of(KernelKind kind) {
    return is_replay(kind) ? with_rows(tuning[kind], tuning[KernelKind::columns].rows) : tuning[kind];
  }

  static KernelSet on(const DeviceLimits& device, const DeviceLimits& architecture = compiled_limits) {
    return {
        {{limits<KernelKind::staged>(device, architecture), limits<KernelKind::direct>(device, architecture),
          limits<KernelKind::tall>(device, architecture), limits<KernelKind::columns>(device, architecture),
          limits<KernelKind::staged_replay>(device, architecture),
          limits<KernelKind::direct_replay>(device, architecture)}},
        shares_matrices};
  }

 private:
  template <KernelKind kind>
  static KernelLimits limits(const DeviceLimits& device, const DeviceLimits& architecture) {
    KernelLimits result = kernel_limits<Scalar, kind, tuning_of(kind), AnyForm>(architecture);
    result.device = device;
    return result;
  }
};

}  // namespace trispike::detail
