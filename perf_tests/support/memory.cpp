#include "memory.hpp"

#include <unistd.h>

#include <Kokkos_Core.hpp>
#include <sstream>

namespace perf {
namespace {
double limit = INFINITY;
}

double memory_bytes([[maybe_unused]] bool on_host) {
  double bytes = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
#ifdef KOKKOS_ENABLE_CUDA
  if (!on_host) bytes = static_cast<double>(Kokkos::Cuda().cuda_device_prop().totalGlobalMem);
#elif defined(KOKKOS_ENABLE_HIP)
  if (!on_host) bytes = static_cast<double>(Kokkos::HIP::hip_device_prop().totalGlobalMem);
#endif
  return std::min(bytes, limit);
}

void limit_memory(double bytes) { limit = bytes; }

void require_memory(bool on_host, double bytes) {
  if (bytes <= memory_bytes(on_host)) return;
  std::ostringstream message;
  message.precision(3);
  message << "needs " << bytes / 1e9 << " GB of " << memory_bytes(on_host) / 1e9;
  throw DoesNotFit(message.str());
}

}  // namespace perf
