// Horner's rule over coefficients given as arguments, so that each becomes an immediate on a device.
#pragma once

#include <trispike/detail/elliptic/fast_math.hpp>

#include <Kokkos_Macros.hpp>

TRISPIKE_PRECISE_BEGIN
namespace trispike::detail::elliptic {

/// c0 + c1 x + c2 x^2 + ...
template <class Real, class... Reals>
KOKKOS_FORCEINLINE_FUNCTION Real polynomial([[maybe_unused]] Real x, Real c0, Reals... higher) {
  if constexpr (sizeof...(higher) == 0) {
    return c0;
  } else {
    return c0 + x * polynomial(x, higher...);
  }
}

}  // namespace trispike::detail::elliptic
TRISPIKE_PRECISE_END
