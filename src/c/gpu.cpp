#include "gpu.hpp"

#include <mutex>
#include <trispike/detail/backend/compiled_kernels.hpp>
#include <vector>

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

void restore_device(int device) {
  if (chosen_device() != device) static_cast<void>(TRISPIKE_GPU(SetDevice)(device));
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

struct BorrowedInstance::Lent {
  TRISPIKE_GPU(Stream_t) stream = nullptr;
  TRISPIKE_GPU(Event_t) event = nullptr;
  std::optional<Kokkos::DefaultExecutionSpace> instance;

  ~Lent() {
    instance.reset();
    if (event != nullptr) static_cast<void>(TRISPIKE_GPU(EventDestroy)(event));
    if (stream != nullptr) static_cast<void>(TRISPIKE_GPU(StreamDestroy)(stream));
  }
};

namespace {

using LentInstance = std::unique_ptr<BorrowedInstance::Lent>;

std::mutex idle_mutex;

/// The instances that no call is using. Kokkos frees them when it stops. The list itself is never destroyed,
/// since the GPU's runtime may be gone when the program's static objects are.
std::vector<LentInstance>& idle_instances() {
  static std::vector<LentInstance>* const idle = [] {
    Kokkos::push_finalize_hook([] { idle_instances().clear(); });
    return new std::vector<LentInstance>;
  }();
  return *idle;
}

LentInstance take_instance() {
  const std::lock_guard lock(idle_mutex);
  std::vector<LentInstance>& idle = idle_instances();
  if (!idle.empty()) {
    LentInstance lent = std::move(idle.back());
    idle.pop_back();
    return lent;
  }
  auto lent = std::make_unique<BorrowedInstance::Lent>();
  check(TRISPIKE_GPU(SetDevice)(Kokkos::device_id()));
  check(TRISPIKE_GPU(StreamCreateWithFlags)(&lent->stream, TRISPIKE_GPU(StreamNonBlocking)));
  check(TRISPIKE_GPU(EventCreateWithFlags)(&lent->event, TRISPIKE_GPU(EventDisableTiming)));
  TeamScratch<Kokkos::DefaultExecutionSpace>::reserve(lent->instance.emplace(lent->stream));
  return lent;
}

}  // namespace

BorrowedInstance::BorrowedInstance(const char* function, void* stream) {
  if (stream == nullptr) return;
  lent_ = take_instance();
  // An event can be recorded only on a stream of its own GPU.
  if (TRISPIKE_GPU(EventRecord)(lent_->event, static_cast<TRISPIKE_GPU(Stream_t)>(stream)) !=
      TRISPIKE_GPU(Success)) {
    refuse(function, "stream is no stream of GPU ", Kokkos::device_id(),
           ", which Kokkos uses: ", TRISPIKE_GPU(GetErrorString)(TRISPIKE_GPU(GetLastError)()));
  }
  check(TRISPIKE_GPU(StreamWaitEvent)(lent_->stream, lent_->event, 0));
}

BorrowedInstance::~BorrowedInstance() {
  if (!lent_) return;
  const std::lock_guard lock(idle_mutex);
  idle_instances().push_back(std::move(lent_));
}

Kokkos::DefaultExecutionSpace BorrowedInstance::get() const {
  return lent_ ? *lent_->instance : Kokkos::DefaultExecutionSpace();
}

#else

std::optional<int> chosen_device() { return std::nullopt; }

void restore_device(int /*device*/) {}

Kokkos::DefaultExecutionSpace instance_for(const char* function, void* stream) {
  if (stream != nullptr) refuse(function, "stream must be NULL, except on CUDA and HIP");
  return {};
}

const char* memory_fault(bool /*on_device*/, const void* /*address*/) { return nullptr; }

struct BorrowedInstance::Lent {};

BorrowedInstance::BorrowedInstance(const char* function, void* stream) { instance_for(function, stream); }

BorrowedInstance::~BorrowedInstance() = default;

Kokkos::DefaultExecutionSpace BorrowedInstance::get() const { return {}; }

#endif

}  // namespace trispike::detail::c
