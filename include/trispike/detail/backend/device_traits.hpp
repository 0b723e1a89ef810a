// What a GPU and Kokkos allow a team kernel.
#pragma once

#include <algorithm>
#include <cstddef>

namespace trispike::detail {

inline constexpr int max_team_threads = 1024;

/// The shared memory that every GPU gives a team. Kokkos 4 never asks for more.
inline constexpr int portable_team_bytes = 48 * 1024;

/// CUDA and HIP read the second launch bound differently, and Kokkos refuses different launches on each.
enum class LaunchRules { cuda, hip };

struct DeviceTraits {
  // What one multiprocessor holds. AMD calls that a compute unit, and its shared memory LDS.
  int threads, teams, shared_bytes;

  int team_bytes = portable_team_bytes;  ///< The shared memory of one team
  int multiprocessors = 1;
  int warp_threads = 32;
  LaunchRules rules = LaunchRules::cuda;
};

/// The traits of an NVIDIA compute capability, such as 86. An unknown one gets the least of each limit.
constexpr DeviceTraits traits_of_architecture(int capability) {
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

/// The traits of AMD's GPUs. Wavefronts have 64 threads on Instinct GPUs, and 32 on Radeons. One team may
/// take all of a compute unit's 64 KB.
constexpr DeviceTraits traits_of_amd(int wavefront_threads) {
  return {32 * wavefront_threads, 16, 64 * 1024, 64 * 1024, 1, wavefront_threads, LaunchRules::hip};
}

/// The second launch bound of a kernel that wants this many threads resident on a multiprocessor. CUDA counts
/// teams of `max_threads`. HIP counts the wavefronts on each of a compute unit's four SIMDs, and ignores a
/// bound that is too low for one such team.
constexpr int second_launch_bound(int max_threads, int resident_threads, const DeviceTraits& device) {
  if (device.rules == LaunchRules::cuda) return resident_threads / max_threads;
  const int threads_of_a_round = 4 * device.warp_threads;
  return (resident_threads + threads_of_a_round - 1) / threads_of_a_round;
}

/// The bytes that a launch adds to a kernel's scratch, so that the kernel can align it.
inline constexpr int scratch_padding = 16;

/// A bound on the static shared memory of a HIP kernel: 256 bytes for votes, and the dummy of start_copy().
inline constexpr int hip_static_bytes = 288;

/// The scratch that a kernel may use in a team of `threads`, so that a multiprocessor has shared memory for
/// `resident_teams`. On CUDA, Kokkos refuses the launch otherwise. Each team's share also holds the kernel's
/// static bytes, and 8 (threads + 2) bytes for Kokkos's reductions. On HIP, Kokkos tries only `max_threads`
/// and its halves as sizes for the team, so those bytes are counted for `max_threads`.
constexpr std::size_t team_scratch_limit(int threads, int max_threads, int resident_teams,
                                         const DeviceTraits& device) {
  const int share = std::min(device.team_bytes, device.shared_bytes / resident_teams);
  const int reserved =
      device.rules == LaunchRules::cuda ? 16 + 8 * (threads + 2) : hip_static_bytes + 8 * (max_threads + 2);
  return std::max(0, share - reserved - scratch_padding);
}

}  // namespace trispike::detail
