// The tuning that this build's row kernels are compiled with: the library's, or the user's tuning file.
#pragma once

#include <trispike/detail/backend/current_device.hpp>
#include <trispike/detail/core/config.hpp>
#include <trispike/detail/dispatch/tuning.hpp>

namespace trispike::detail {

/// The tuning of every kernel that a tuning file does not name. A build without a GPU takes the H100's, so
/// that its tests cover it.
template <int Bytes, int RealBytes>
inline constexpr Tuning library_tuning =
#if defined(KOKKOS_ENABLE_HIP)
    amd_tuning<Bytes, RealBytes>;
#elif defined(KOKKOS_ARCH_HOPPER90) || !defined(TRISPIKE_HAS_DEVICE)
    h100_tuning<Bytes, RealBytes>;
#else
    default_tuning<Bytes, RealBytes>;
#endif

/// Only the launch bounds depend on the device. They do not affect the bits.
template <int Bytes, KernelKind kind>
inline constexpr KernelTuning reproducible_tuning = [] {
#ifdef KOKKOS_ARCH_HOPPER90
  const int resident = Bytes < 16 ? 512 : 256;
#else
  const int resident = 256;
#endif
  return KernelTuning{reproducible_rows, reproducible_partitions,
                      kind == KernelKind::staged ? reproducible_partitions : resident, resident};
}();

template <int Bytes, int RealBytes, KernelKind kind>
inline constexpr KernelTuning tuning_for = library_tuning<Bytes, RealBytes>[kind];

#define TRISPIKE_TUNE(bytes, real_bytes, kind, ...)                               \
  template <>                                                                     \
  inline constexpr KernelTuning tuning_for<bytes, real_bytes, KernelKind::kind> { \
    __VA_ARGS__                                                                   \
  }

// The build puts a user's tuning here, and installs it: kernels for functors are compiled in users' files.
#include <trispike/detail/dispatch/tuning_file.hpp>
#undef TRISPIKE_TUNE

/// The tuning of this build.
template <int Bytes, int RealBytes>
inline constexpr Tuning built_tuning{{tuning_for<Bytes, RealBytes, KernelKind::lean_staged>,
                                      tuning_for<Bytes, RealBytes, KernelKind::lean_direct>,

                                      tuning_for<Bytes, RealBytes, KernelKind::staged>,
                                      tuning_for<Bytes, RealBytes, KernelKind::direct>,
                                      tuning_for<Bytes, RealBytes, KernelKind::tiny>}};

}  // namespace trispike::detail
