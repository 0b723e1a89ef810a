// Pi and cel by Bulirsch's iteration. With t = cot(theta), cel(kc, q^2, a, b q) is
//
//   integral over t > 0 of  (a t^2 + b q) / ((t^2 + q^2) sqrt((t^2 + m^2) (t^2 + g^2))),   m = 1, g = kc.
//
// The substitution t <- t - m g / t keeps this form and replaces m and g by twice their arithmetic and
// geometric means. Once they agree, the integral is (pi/2) (a m + b) / (m (m + q)).
#pragma once

#include <trispike/detail/elliptic/elementary.hpp>
#include <trispike/detail/elliptic/wide.hpp>

TRISPIKE_PRECISE_BEGIN
namespace trispike::detail::elliptic {

/// The smallest positive double as kc takes 13 steps.
inline constexpr int max_landen_steps = 16;

/// A precision beyond double's, for integrals that are then subtracted.
struct Extended;

/// A relative gap between m and g leaves, one step later, an error of gap^2 / 16.
template <class Real>
inline constexpr double landen_gap = std::is_same_v<Real, float>    ? 0x1p-12
                                     : std::is_same_v<Real, double> ? 0x1p-26
                                                                    : 0x1p-32;

/// pi/2 - half_pi<double>.
inline constexpr double half_pi_tail = 6.123233995736766e-17;

/// cel to the precision of Real, for kc > 0 and p > 0.
template <class Real, class Wide>
KOKKOS_INLINE_FUNCTION Wide landen(Wide kc, Wide p, Wide a, Wide b) {
  using Kokkos::sqrt;
  Wide m(1);
  Wide g = kc;
  Wide product = kc;
  Wide q = sqrt(p);
  b = b / q;
  for (int step = 0; step < max_landen_steps; ++step) {
    const Wide q_increment = product / q;
    const Wide a_increment = b / q;
    b = twice(b + a * q_increment);
    a = a + a_increment;
    q = q + q_increment;
    const auto rounded_m = static_cast<double>(m);
    const double gap = Kokkos::abs(rounded_m - static_cast<double>(g));
    m = m + g;
    if (gap <= landen_gap<Real> * rounded_m) break;
    g = twice(sqrt(product));
    product = m * g;
  }
  return (Wide(half_pi<double>) + Wide(half_pi_tail)) * (a * m + b) / (m * (m + q));
}

/// cel for kc > 0 and p < 0. The principal value is
/// cel(kc, (kc^2 - p) / (1 - p), a - b, a kc^2 - b) / (1 - p), which has no pole.
template <class Real, class Wide>
KOKKOS_INLINE_FUNCTION Wide principal_value(Wide kc, Wide p, Wide a, Wide b) {
  const Wide scale = Wide(1) - p;
  return landen<Real>(kc, (kc * kc - p) / scale, a - b, a * kc * kc - b) / scale;
}

template <class Real>
KOKKOS_INLINE_FUNCTION Real general_integral(Real kc, Real p, Real a, Real b) {
  if (!(is_finite(kc) && is_finite(p) && is_finite(a) && is_finite(b))) return not_a_number<Real>;
  if (p == 0 && b == 0) {  // cos^2 cancels, leaving a K.
    p = 1;
    b = a;
  }
  // At theta = pi/2 the integrand is b / (p kc).
  if ((kc == 0 || p == 0) && b != 0) return (b < 0) == (p < 0) ? infinity<Real> : -infinity<Real>;
  // With b = 0 the integral is continuous at kc = 0, where the means would never meet.
  const Real size = kc == 0 ? smallest_normal<Real> : Kokkos::abs(kc);
  return in_wide_arithmetic<Real>([=](auto one) {
    using Wide = decltype(one);
    return p > 0 ? landen<Real>(Wide(size), Wide(p), Wide(a), Wide(b))
                 : principal_value<Real>(Wide(size), Wide(p), Wide(a), Wide(b));
  });
}

}  // namespace trispike::detail::elliptic
TRISPIKE_PRECISE_END
