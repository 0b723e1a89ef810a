// The execution spaces that this build of Kokkos has.
#pragma once

#include <Kokkos_Core.hpp>

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP) || defined(KOKKOS_ENABLE_SYCL)
#define TRISPIKE_FOR_DEVICE_SPACE(APPLY) APPLY(Kokkos::DefaultExecutionSpace)
#else
#define TRISPIKE_FOR_DEVICE_SPACE(APPLY)
#endif

// Serial is the default host space unless a parallel one is enabled beside it.
#if defined(KOKKOS_ENABLE_SERIAL) && \
    (defined(KOKKOS_ENABLE_OPENMP) || defined(KOKKOS_ENABLE_THREADS) || defined(KOKKOS_ENABLE_HPX))
#define TRISPIKE_FOR_HOST_SPACES(APPLY) APPLY(Kokkos::DefaultHostExecutionSpace) APPLY(Kokkos::Serial)
#else
#define TRISPIKE_FOR_HOST_SPACES(APPLY) APPLY(Kokkos::DefaultHostExecutionSpace)
#endif

namespace trispike::detail {

// The values of TRISPIKE_SCALAR
using Float = float;
using Double = double;
using ComplexFloat = Kokkos::complex<float>;
using ComplexDouble = Kokkos::complex<double>;

}  // namespace trispike::detail
