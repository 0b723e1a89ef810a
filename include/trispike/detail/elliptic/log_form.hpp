// K and E as  constant + log_factor L + x (P(x) + Q(x) L),  with x = 1 - k^2 and L = -log(x).
// One formula covers the whole domain, so the threads of a warp never diverge. Every term is positive
// and the largest is added last, which leaves the error of the logarithm and about two roundings.
#pragma once

#include <trispike/detail/elliptic/elementary.hpp>
#include <trispike/detail/elliptic/log_form_fits.hpp>

TRISPIKE_PRECISE_BEGIN
namespace trispike::detail::elliptic {

template <class Real>
inline constexpr Real log_4 = 2 * std::numbers::ln2_v<Real>;

/// x is NaN outside the domain, and may underflow to 0. L is finite even at the singularity, so that E raises
/// no floating-point exception there.
template <class Real>
struct LogArgument {
  Real x;
  Real L;
  bool singular;
};

/// From x = 1 - k^2, which is at most 1.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION LogArgument<Real> from_complementary_parameter(Real x) {
  return {x >= 0 ? x : not_a_number<Real>, -logarithm(x > 0 ? x : Real(0.5)), x == 0};
}

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION LogArgument<Real> from_modulus(Real k) {
  return from_complementary_parameter((1 - k) * (1 + k));  // 1 - k*k would cancel as |k| -> 1.
}

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION LogArgument<Real> from_complement(Real kc) {
  const Real size = Kokkos::abs(kc);
  return {size <= 1 ? kc * kc : not_a_number<Real>, -2 * logarithm(size > 0 && size <= 1 ? size : Real(0.5)),
          size == 0};
}

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real first_kind(LogArgument<Real> at) {
  const Real K = at.L / 2 + (log_4<Real> + first_kind_remainder(at.x, at.L));
  return at.L == 0 ? half_pi<Real> : at.singular ? infinity<Real> : K;
}

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real second_kind(LogArgument<Real> at) {
  const Real E = 1 + second_kind_remainder(at.x, at.L);
  return at.L == 0 ? half_pi<Real> : E;
}

}  // namespace trispike::detail::elliptic
TRISPIKE_PRECISE_END
