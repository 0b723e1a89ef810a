// K and E as  constant + log_factor L + x (P(x) + Q(x) L),  with x = 1 - k^2 and L = -log(x).
// One formula covers the whole domain, so the threads of a warp never diverge. Every term is positive
// and the largest is added last, which leaves the error of the logarithm and about two roundings.
#pragma once

#include <trispike/detail/elliptic/log_form_fits.hpp>
#include <trispike/detail/elliptic/real.hpp>

namespace trispike::detail::elliptic {

template <class Real>
inline constexpr Real log_4 = 2 * std::numbers::ln2_v<Real>;

/// L is +inf at the singularity and NaN outside the domain; x alone may underflow to 0.
template <class Real>
struct LogArgument {
  Real x;
  Real L;
};

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION LogArgument<Real> from_modulus(Real k) {
  const Real x = (1 - k) * (1 + k);  // 1 - k*k would cancel as |k| -> 1.
  return {x, -Kokkos::log(x)};
}

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION LogArgument<Real> from_complement(Real kc) {
  const Real size = Kokkos::abs(kc);
  return {kc * kc, size <= 1 ? -2 * Kokkos::log(size) : not_a_number<Real>};
}

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real first_kind(LogArgument<Real> at) {
  const Real K = at.L / 2 + (log_4<Real> + first_kind_remainder(at.x, at.L));
  return at.L == 0 ? half_pi<Real> : at.L == infinity<Real> ? infinity<Real> : K;
}

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real second_kind(LogArgument<Real> at) {
  const Real E = 1 + second_kind_remainder(at.x, at.L);
  return at.L == 0 ? half_pi<Real> : at.L == infinity<Real> ? 1 : E;
}

}  // namespace trispike::detail::elliptic
