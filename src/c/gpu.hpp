// What the C interface asks of the GPU's runtime. Only CUDA and HIP can be asked; elsewhere the
// caller is trusted.
#pragma once

#include <Kokkos_Core.hpp>
#include <memory>
#include <optional>

namespace trispike::detail::c {

/// The GPU that the application has made current on this thread, if it has chosen one.
std::optional<int> chosen_device();

/// Makes this GPU current again, if another one is.
void restore_device(int device);

/// The instance for a stream, which may be null. Throws if the stream is not for Kokkos's GPU.
Kokkos::DefaultExecutionSpace instance_for(const char* function, void* stream);

/// Why the GPU, or else the host, cannot use this address; or null if it can.
const char* memory_fault(bool on_device, const void* address);

/// An instance for a call that waits for its result, whose work follows all that a stream holds.
///
/// Making an instance for the stream itself takes several allocations, and it could not be kept, since the
/// caller may destroy the stream. So the library lends one on a stream of its own.
class BorrowedInstance {
 public:
  /// Throws if the stream is not for Kokkos's GPU. A null stream gives Kokkos's own instance.
  BorrowedInstance(const char* function, void* stream);
  BorrowedInstance(const BorrowedInstance&) = delete;
  BorrowedInstance& operator=(const BorrowedInstance&) = delete;
  ~BorrowedInstance();

  Kokkos::DefaultExecutionSpace get() const;

  struct Lent;

 private:
  std::unique_ptr<Lent> lent_;
};

}  // namespace trispike::detail::c
