#include "gpu.hpp"

#include "errors.hpp"

#if defined(KOKKOS_ENABLE_CUDA)
#include <cuda.h>
#define TRISPIKE_GPU(name) cuda##name
#elif defined(KOKKOS_ENABLE_HIP)
#define TRISPIKE_GPU(name) hip##name
#endif

namespace trispike::detail::c {

#ifdef TRISPIKE_GPU
namespace {

void check(TRISPIKE_GPU(Error_t) error) {
  if (error != TRISPIKE_GPU(Success))
    throw std::runtime_error(TRISPIKE_GPU(GetErrorString)(TRISPIKE_GPU(GetLastError)()));
}

#ifdef KOKKOS_ENABLE_CUDA
using Attributes = cudaPointerAttributes;
constexpr auto reads_pageable_memory = cudaDevAttrPageableMemoryAccess;
#else
using Attributes = hipPointerAttribute_t;
constexpr auto reads_pageable_memory = hipDeviceAttributePageableMemoryAccess;
#endif

}  // namespace

std::optional<int> chosen_device() {
#ifdef KOKKOS_ENABLE_CUDA
  // From CUDA 12, choosing a device gives the thread a context.
  CUdevice device = 0;
  return cuCtxGetDevice(&device) == CUDA_SUCCESS ? std::optional<int>(device) : std::nullopt;
#else
  // HIP does not tell a chosen device 0 from its default.
  int device = 0;
  return hipGetDevice(&device) == hipSuccess && device != 0 ? std::optional(device) : std::nullopt;
#endif
}

CurrentDeviceKeeper::~CurrentDeviceKeeper() {
  if (device_ && chosen_device() != device_) static_cast<void>(TRISPIKE_GPU(SetDevice)(*device_));
}

Kokkos::DefaultExecutionSpace instance_for(const char* function, void* stream) {
  if (stream == nullptr) return {};
  const Kokkos::DefaultExecutionSpace instance(static_cast<TRISPIKE_GPU(Stream_t)>(stream));
#ifdef KOKKOS_ENABLE_CUDA
  const int device = instance.cuda_device();
#else
  const int device = hipGetStreamDeviceId(instance.hip_stream());
#endif
  if (device != Kokkos::device_id())
    refuse(function, "stream is for GPU ", device, ", but Kokkos uses GPU ", Kokkos::device_id());
  return instance;
}

const char* memory_fault(bool on_device, const void* address) {
  Attributes memory{};
  check(TRISPIKE_GPU(PointerGetAttributes)(&memory, address));
  if (memory.type == TRISPIKE_GPU(MemoryTypeDevice)) {
    if (!on_device) return "is in the GPU's memory, but the solve is on the host";
    return memory.device == Kokkos::device_id() ? nullptr : "is on another GPU than the one that Kokkos uses";
  }
  if (!on_device || memory.type != TRISPIKE_GPU(MemoryTypeUnregistered)) return nullptr;
  int can_read = 0;
  check(TRISPIKE_GPU(DeviceGetAttribute)(&can_read, reads_pageable_memory, Kokkos::device_id()));
  return can_read != 0 ? nullptr : "is in host memory, but the solve is on the GPU";
}

#else

std::optional<int> chosen_device() { return std::nullopt; }

CurrentDeviceKeeper::~CurrentDeviceKeeper() = default;

Kokkos::DefaultExecutionSpace instance_for(const char* function, void* stream) {
  if (stream != nullptr) refuse(function, "stream must be NULL, except on CUDA and HIP");
  return {};
}

const char* memory_fault(bool /*on_device*/, const void* /*address*/) { return nullptr; }

#endif

}  // namespace trispike::detail::c
