// The execution spaces that this build of Kokkos has.
#pragma once

#include <trispike/detail/backend/current_device.hpp>

#ifdef TRISPIKE_HAS_DEVICE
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

// The values of TRISPIKE_SCALAR, by their names in TriSpike_SCALARS
namespace trispike::detail::scalars {

using float_type = float;
using double_type = double;
using complex_float_type = Kokkos::complex<float>;
using complex_double_type = Kokkos::complex<double>;

}  // namespace trispike::detail::scalars
