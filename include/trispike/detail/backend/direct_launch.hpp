// Launches a kernel's teams through CUDA itself, which gains two things over Kokkos's launch. The kernel may
// start while the one before it ends. And it may have any size: nvcc inlines at most about 15,000
// instructions into Kokkos's entry point, and beyond that every thread copies the kernel's arguments.
#pragma once

#include <trispike/detail/backend/team_launch.hpp>

#include <stdexcept>

namespace trispike::detail {

/// Other spaces than CUDA's launch through Kokkos.
template <int MaxThreads, int ResidentThreads, class Exec, class Kernel>
void launch_directly(const std::string& label, const Exec& exec, const Kernel& kernel, int league) {
  launch_teams<MaxThreads, ResidentThreads>(label, exec, kernel, league);
}

#if defined(KOKKOS_ENABLE_CUDA) && KOKKOS_IMPL_ARCH_NVIDIA_GPU >= 70 && CUDART_VERSION >= 12010

/// What a kernel gets in place of Kokkos's team handle.
struct CudaTeam {
  TRISPIKE_INLINE static int team_rank() {
    int rank = 0;
    KOKKOS_IF_ON_DEVICE((rank = static_cast<int>(threadIdx.x);))
    return rank;
  }
  TRISPIKE_INLINE static int team_size() {
    int size = 1;
    KOKKOS_IF_ON_DEVICE((size = static_cast<int>(blockDim.x);))
    return size;
  }
  TRISPIKE_INLINE static void team_barrier() { KOKKOS_IF_ON_DEVICE((__syncthreads();)) }
};

/// A graph can capture an early start only from CUDA 12.3 on.
inline constexpr bool starts_early = KOKKOS_IMPL_ARCH_NVIDIA_GPU >= 90 && CUDART_VERSION >= 12030;

template <int MaxThreads, int Residency, class Member, class Kernel>
__global__ __launch_bounds__(MaxThreads, Residency) void run_teams(const __grid_constant__ Kernel kernel) {
  extern __shared__ __align__(16) char scratch_of_team[];
  // This waits until the kernel before has ended, and its stores are visible.
  if constexpr (starts_early) asm volatile("griddepcontrol.wait;" ::: "memory");
  const Member team{};
  kernel(ThreadPerPartitionGroup<Member>::of(team, kernel.grid), scratch_of_team,
         static_cast<int>(blockIdx.x), static_cast<int>(gridDim.x));
}

inline void check_cuda(cudaError_t error) {
  if (error != cudaSuccess)
    throw std::runtime_error(std::string("trispike: CUDA: ") + cudaGetErrorString(error));
}

/// One launch on the stream of an execution space, whose device it makes the current one.
class CudaLaunch {
 public:
  /// `cluster` is the number of teams in a cluster.
  template <class Kernel>
  CudaLaunch(const Kokkos::Cuda& exec, const Kernel& kernel, int league, int cluster = 1)
      : exec_(exec), config_{dim3(league),
                             dim3(kernel.grid.threads),
                             kernel.scratch_plan.used(),
                             exec.cuda_stream(),
                             attributes_,
                             0} {
    if (starts_early)
      add(cudaLaunchAttributeProgrammaticStreamSerialization).programmaticStreamSerializationAllowed = 1;
    if (cluster > 1) add(cudaLaunchAttributeClusterDimension).clusterDim = {0U + cluster, 1, 1};
    check_cuda(cudaSetDevice(exec.cuda_device()));
  }
  CudaLaunch(const CudaLaunch&) = delete;
  CudaLaunch& operator=(const CudaLaunch&) = delete;

  const cudaLaunchConfig_t& config() const { return config_; }

  /// Kokkos's profiling tools see the launch as a parallel_for.
  template <class Kernel>
  void enqueue(const std::string& label, void (*function)(Kernel), const Kernel& kernel) const {
    std::uint64_t id = 0;
    const bool is_profiled = Kokkos::Tools::profileLibraryLoaded();
    if (is_profiled)
      Kokkos::Tools::beginParallelFor(label, Kokkos::Tools::Experimental::device_id(exec_), &id);
    check_cuda(cudaLaunchKernelEx(&config_, function, kernel));
    if (is_profiled) Kokkos::Tools::endParallelFor(id);
  }

 private:
  cudaLaunchAttributeValue& add(cudaLaunchAttributeID id) {
    attributes_[config_.numAttrs].id = id;
    return attributes_[config_.numAttrs++].val;
  }

  const Kokkos::Cuda& exec_;
  cudaLaunchAttribute attributes_[2] = {};
  cudaLaunchConfig_t config_;
};

template <int MaxThreads, int ResidentThreads, class Kernel>
void launch_directly(const std::string& label, const Kokkos::Cuda& exec, const Kernel& kernel, int league) {
  assert(league > 0 && league <= kernel.grid.teams && kernel.grid.threads <= MaxThreads);
  CudaLaunch(exec, kernel, league)
      .enqueue(label, run_teams<MaxThreads, ResidentThreads / MaxThreads, CudaTeam, Kernel>, kernel);
}

#endif

}  // namespace trispike::detail
