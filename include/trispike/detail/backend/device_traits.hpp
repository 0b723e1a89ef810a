// What a GPU and Kokkos allow a team kernel.
#pragma once

#include <algorithm>
#include <cstddef>

namespace trispike::detail {

inline constexpr int max_team_threads = 1024;

/// The shared memory that every GPU gives a team. Kokkos 4 never asks for more.
inline constexpr int portable_team_bytes = 48 * 1024;

struct DeviceTraits {
  // What one multiprocessor holds
  int threads, teams, shared_bytes;

  int team_bytes = portable_team_bytes;  ///< The shared memory of one team
  int multiprocessors = 1;
  int warp_threads = 32;
};

/// By NVIDIA's compute capability, such as 86. Any other GPU gets the least of each limit.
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

/// What a launch adds to a kernel's scratch, so that the kernel can align it.
inline constexpr int scratch_padding = 16;

/// The scratch that a kernel may use in a team of this size. `resident_teams` is its second launch bound:
/// Kokkos refuses the launch unless a multiprocessor has shared memory for that many teams. From each
/// team's share Kokkos takes 16 static bytes, and 8 (threads + 2) for reductions.
constexpr std::size_t team_scratch_limit(int threads, int resident_teams, const DeviceTraits& device) {
  const int share = std::min(device.team_bytes, device.shared_bytes / resident_teams);
  return std::max(0, share - 16 - 8 * (threads + 2) - scratch_padding);
}

}  // namespace trispike::detail
