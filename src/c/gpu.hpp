// What the C interface asks of the GPU's runtime. Only CUDA and HIP can be asked; elsewhere the caller is
// trusted.
#pragma once

#include <Kokkos_Core.hpp>
#include <optional>

namespace trispike::detail::c {

/// The GPU that the application has made current on this thread, if it has chosen one.
std::optional<int> chosen_device();

/// The instance for a stream, which may be null. Throws if the stream is not for Kokkos's GPU.
Kokkos::DefaultExecutionSpace instance_for(const char* function, void* stream);

/// Why the GPU, or else the host, cannot use this address; or null if it can.
const char* memory_fault(bool on_device, const void* address);

/// Kokkos makes its own GPU current whenever it uses it. This gives the thread its previous one back.
class CurrentDeviceKeeper {
 public:
  CurrentDeviceKeeper() = default;
  CurrentDeviceKeeper(const CurrentDeviceKeeper&) = delete;
  CurrentDeviceKeeper& operator=(const CurrentDeviceKeeper&) = delete;
  ~CurrentDeviceKeeper();  // NOLINT(performance-trivially-destructible): it has work only with a GPU

 private:
  std::optional<int> device_ = chosen_device();
};

}  // namespace trispike::detail::c
