// Whether Kokkos and CUDA accept a team launch on a given GPU. This shares no code with the library's
// schedule.
#pragma once

#include <algorithm>
#include <cstddef>

namespace gpu_model {

/// What cudaGetDeviceProperties reports. Threads, blocks and shared bytes are those of one multiprocessor.
struct Gpu {
  const char* name;
  int capability, multiprocessors;
  int threads, blocks, shared_bytes;
};

inline constexpr Gpu v100{"V100", 70, 80, 2048, 32, 98304};
inline constexpr Gpu t4{"T4", 75, 40, 1024, 16, 65536};
inline constexpr Gpu a100{"A100", 80, 108, 2048, 32, 167936};
inline constexpr Gpu sm_86{"sm_86", 86, 84, 1536, 16, 102400};
inline constexpr Gpu h100{"H100", 90, 132, 2048, 32, 233472};
inline constexpr Gpu b200{"B200", 100, 148, 2048, 32, 233472};

// All of them have these.
inline constexpr int block_shared_bytes = 49152, block_threads = 1024, registers = 65536;

struct Launch {
  int max_threads, min_blocks;  ///< The launch bounds
  int threads;
  std::size_t scratch_bytes;  ///< As given to set_scratch_size
};

/// Gives the reason for a refusal, or nothing.
inline const char* refusal(const Gpu& gpu, const Launch& launch) {
  // The compiler ignores bounds that it cannot meet, and then takes any number of registers.
  if (launch.max_threads > block_threads || launch.min_blocks < 1 || launch.min_blocks > gpu.blocks ||
      launch.max_threads * launch.min_blocks > gpu.threads)
    return "the launch bounds are beyond the architecture";
  // Otherwise it shares out the registers of each quarter of a multiprocessor among that quarter's warps.
  const int warps_a_quarter = ((launch.max_threads + 31) / 32 * launch.min_blocks + 3) / 4;
  const int thread_registers = std::min(256, registers / 4 / (32 * warps_a_quarter) / 8 * 8);

  // Kokkos looks for the largest block, in steps of a warp, of which min_blocks are resident at once. A block
  // has 16 static bytes, and a double for each thread and two more.
  for (int block = launch.max_threads; block >= std::max(launch.threads, 1); block -= 32) {
    const std::size_t shared = 16 + sizeof(double) * (block + 2) + launch.scratch_bytes;
    const int by_shared = shared > block_shared_bytes ? 0 : static_cast<int>(gpu.shared_bytes / shared);
    const int by_registers = 4 * (registers / (4 * 32 * thread_registers)) * 32 / block;
    if (std::min({by_shared, by_registers, gpu.threads / block, gpu.blocks}) >= launch.min_blocks)
      return nullptr;
  }
  return "the team is too large";
}

}  // namespace gpu_model
