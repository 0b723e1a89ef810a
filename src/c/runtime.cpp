// Starting and stopping Kokkos.
#include "runtime.hpp"

#include <atomic>
#include <trispike/detail/backend/host_threads.hpp>

#include "gpu.hpp"

namespace trispike::detail::c {
namespace {

bool started_kokkos = false;
std::atomic<int> live_objects = 0;

void check_not_finalized(const char* function) {
  if (Kokkos::is_finalized())
    refuse<OutOfOrder>(function, "Kokkos has been finalized, and cannot start again");
}

}  // namespace

const bool has_device = !runs_on_host<Kokkos::DefaultExecutionSpace>;

std::string& last_error() {
  thread_local std::string message;
  return message;
}

void check_outside_parallel_region(const char* function) {
  if (in_parallel_region())
    refuse<OutOfOrder>(function, "it was called in an OpenMP parallel region; call it outside");
}

CallScope::CallScope(const char* function) {
  if (!Kokkos::is_initialized()) {
    check_not_finalized(function);
    refuse<OutOfOrder>(function, "call trispike_initialize first");
  }
  if (has_device) device_ = chosen_device();
}

CallScope::~CallScope() {
  if (device_) restore_device(*device_);
}

Counted::Counted() { ++live_objects; }
Counted::~Counted() { --live_objects; }

int destroy(const char* function, const Counted* object) noexcept {
  if (object == nullptr) return TRISPIKE_OK;
  return while_running(function, [&] {
    delete object;
    return TRISPIKE_OK;
  });
}

}  // namespace trispike::detail::c

using namespace trispike::detail::c;

int trispike_initialize(int device) {
  const char* const function = __func__;
  return guarded(function, [&] {
    check_not_finalized(function);
    if (Kokkos::is_initialized()) return TRISPIKE_OK;
    check_outside_parallel_region(function);
    Kokkos::InitializationSettings settings;
    if (device != TRISPIKE_ANY_DEVICE) {
      const int devices = std::max(Kokkos::num_devices(), 0);
      if (device < 0 || device >= devices)
        refuse(function, "device is ", device, ", but Kokkos has ", devices, " GPUs");
      settings.set_device_id(device);
    } else if (const std::optional<int> chosen = chosen_device()) {
      settings.set_device_id(*chosen);
    }
    Kokkos::initialize(settings);
    started_kokkos = true;
    return TRISPIKE_OK;
  });
}

int trispike_finalize() {
  const char* const function = __func__;
  return guarded(function, [&] {
    check_outside_parallel_region(function);
    if (const int objects = live_objects)
      refuse<OutOfOrder>(function, "destroy all plans first; there are ", objects,
                         ", with factorisations and analyses");
    if (started_kokkos && !Kokkos::is_finalized()) Kokkos::finalize();
    return TRISPIKE_OK;
  });
}

int trispike_has_device() { return has_device ? 1 : 0; }

const char* trispike_last_error() { return last_error().c_str(); }
