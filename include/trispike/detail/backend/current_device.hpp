// The traits of the GPU that the kernels are compiled for, and of the one that runs them.
#pragma once

#include <trispike/detail/backend/device_traits.hpp>

#include <Kokkos_Core.hpp>

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP) || defined(KOKKOS_ENABLE_SYCL)
#define TRISPIKE_HAS_DEVICE
#endif

namespace trispike::detail {

/// The architecture that launch bounds are compiled for. A build without a GPU tests the H100's.
#if defined(KOKKOS_ENABLE_CUDA)
inline constexpr DeviceTraits compiled_traits = traits_of_architecture(KOKKOS_IMPL_ARCH_NVIDIA_GPU);
#elif defined(KOKKOS_ENABLE_HIP)
inline constexpr DeviceTraits compiled_traits = traits_of_amd(Kokkos::Impl::HIPTraits::WarpSize);
#elif defined(KOKKOS_ENABLE_SYCL)
inline constexpr DeviceTraits compiled_traits = traits_of_architecture(0);
#else
inline constexpr DeviceTraits compiled_traits = traits_of_architecture(90);
#endif

/// The device that runs the kernels. Its limits may be lower than those of the architecture that they were
/// compiled for, as when sm_86 runs code for sm_80.
template <class Exec>
DeviceTraits device_traits(const Exec& exec) {
  DeviceTraits limits = compiled_traits;
  // SYCL counts about this many threads for each multiprocessor.
  limits.multiprocessors = Kokkos::max(1, exec.concurrency() / 2048);
  return limits;
}

#ifdef KOKKOS_ENABLE_CUDA
inline DeviceTraits device_traits(const Kokkos::Cuda& exec) {
  const cudaDeviceProp& device = exec.cuda_device_prop();
  return {device.maxThreadsPerMultiProcessor,
          device.maxBlocksPerMultiProcessor,
          static_cast<int>(device.sharedMemPerMultiprocessor),
          static_cast<int>(device.sharedMemPerBlock),
          device.multiProcessorCount,
          device.warpSize};
}
#elif defined(KOKKOS_ENABLE_HIP)
/// HIP kernels run only on the architecture that they were compiled for.
inline DeviceTraits device_traits(const Kokkos::HIP& /*exec*/) {
  DeviceTraits limits = compiled_traits;
  limits.multiprocessors = Kokkos::HIP::hip_device_prop().multiProcessorCount;
  return limits;
}
#endif

}  // namespace trispike::detail
