// What a GPU and Kokkos allow a team kernel.
#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>

namespace trispike::detail {

inline constexpr int warp_threads = 32;
inline constexpr int max_team_threads = 1024;

/// The shared memory that every GPU gives a team. Kokkos 4 never asks for more.
inline constexpr int portable_team_bytes = 48 * 1024;

struct DeviceLimits {
  // What one multiprocessor holds
  int threads, teams, shared_bytes;

  int team_bytes = portable_team_bytes;  ///< The shared memory of one team
  int multiprocessors = 1;
};

/// By NVIDIA's compute capability, such as 86. Any other GPU gets the least of each limit.
constexpr DeviceLimits limits_of_architecture(int capability) {
  switch (capability) {
    case 70:
    case 72:
      return {2048, 32, 96 * 1024};
    case 80:
      return {2048, 32, 164 * 1024};
    case 87:
      return {1536, 16, 164 * 1024};
    case 86:
    case 89:
    case 120:
    case 121:
      return {1536, 16, 100 * 1024};
    case 90:
    case 100:
    case 103:
      return {2048, 32, 228 * 1024};
    default:
      return {1024, 16, 64 * 1024};
  }
}

/// The architecture that launch bounds are compiled for. A build without a GPU plays an H100 in its tests.
#if defined(KOKKOS_ENABLE_CUDA)
inline constexpr DeviceLimits compiled_limits = limits_of_architecture(KOKKOS_IMPL_ARCH_NVIDIA_GPU);
#elif defined(KOKKOS_ENABLE_HIP) || defined(KOKKOS_ENABLE_SYCL)
inline constexpr DeviceLimits compiled_limits = limits_of_architecture(0);
#else
inline constexpr DeviceLimits compiled_limits = limits_of_architecture(90);
#endif

/// The device that runs the kernels. It may have less than they were compiled for, as sm_86 has beside sm_80.
template <class Exec>
DeviceLimits device_limits(const Exec& exec) {
  DeviceLimits limits = compiled_limits;
  // HIP and SYCL count about this many threads for each multiprocessor.
  limits.multiprocessors = Kokkos::max(1, exec.concurrency() / 2048);
  return limits;
}

#ifdef KOKKOS_ENABLE_CUDA
inline DeviceLimits device_limits(const Kokkos::Cuda& exec) {
  const cudaDeviceProp& device = exec.cuda_device_prop();
  return {device.maxThreadsPerMultiProcessor, device.maxBlocksPerMultiProcessor,
          static_cast<int>(device.sharedMemPerMultiprocessor), static_cast<int>(device.sharedMemPerBlock),
          device.multiProcessorCount};
}
#endif

/// What a launch adds to a kernel's scratch, so that the kernel can align it.
inline constexpr int scratch_padding = 16;

/// The scratch that a kernel may use in a team of this size. `resident_teams` is its second launch bound:
/// Kokkos refuses the launch unless a multiprocessor has shared memory for that many teams. From each
/// team's share Kokkos takes 16 static bytes, and 8 (threads + 2) for reductions.
constexpr std::size_t team_scratch_limit(int threads, int resident_teams = 1,
                                         const DeviceLimits& device = compiled_limits) {
  const int share = std::min(device.team_bytes, device.shared_bytes / resident_teams);
  return std::max(0, share - 16 - 8 * (threads + 2) - scratch_padding);
}

}  // namespace trispike::detail
