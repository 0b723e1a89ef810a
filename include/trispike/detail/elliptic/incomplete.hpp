// Legendre's incomplete integrals. The amplitude is phi = n pi + theta with |theta| <= pi/2, and each
// integral is 2 n times the complete one plus its value at theta. With s = sin theta, c = cos theta, kc^2 = 1
// - k^2 and delta^2 = c^2 + kc^2 s^2, that value is a sum of Carlson's integrals at (c^2, delta^2, 1),
// arranged so that all terms have one sign. Float is computed in double too, with fewer steps.
#pragma once

#include <trispike/detail/elliptic/duplication.hpp>
#include <trispike/detail/elliptic/landen.hpp>
#include <trispike/detail/elliptic/log_form.hpp>

TRISPIKE_PRECISE_BEGIN
namespace trispike::detail::elliptic {

struct Amplitude {
  double quarter_periods;  ///< 2 n
  double s;
  double c;  ///< Positive, since no double is an odd multiple of pi/2
  double kc_squared;
  double delta;

  KOKKOS_FORCEINLINE_FUNCTION Amplitude(double k, double phi) : kc_squared((1 - k) * (1 + k)) {
    const double sine = std::sin(phi), cosine = std::cos(phi);
    s = std::copysign(1.0, cosine) * sine;
    c = Kokkos::abs(cosine);
    // s is within 0.6 of theta, so n agrees with the sign of the cosine even next to pi/2.
    quarter_periods = 2 * std::rint((phi - s) * std::numbers::inv_pi);
    delta = std::sqrt(c * c + kc_squared * (s * s));
  }
};

/// F = s RF.
template <class Real>
KOKKOS_INLINE_FUNCTION double incomplete_first_kind(double k, double phi) {
  if (!(Kokkos::abs(k) <= 1) || is_nan(phi)) return not_a_number<double>;
  if (!is_finite(phi)) return phi;
  const Amplitude at(k, phi);
  const double part = at.s * duplicate<Real, Companion::None>(at.c, at.delta, 1).rf;
  return at.quarter_periods == 0 ? part : part + at.quarter_periods * first_kind(from_modulus(k));
}

/// E = kc^2 s RF + k^2 kc^2 s^3 RD(c^2, 1, delta^2) / 3 + k^2 s c / delta.
template <class Real>
KOKKOS_INLINE_FUNCTION double incomplete_second_kind(double k, double phi) {
  if (!(Kokkos::abs(k) <= 1) || is_nan(phi)) return not_a_number<double>;
  if (!is_finite(phi)) return phi;
  const Amplitude at(k, phi);
  const auto [rf, rd] = duplicate<Real, Companion::RD>(at.c, 1, at.delta);
  const double ks = k * at.s;
  const double part = at.s * (at.kc_squared * (rf + ks * ks * rd * (1.0 / 3)) + k * k * (at.c / at.delta));
  return at.quarter_periods == 0 ? part : part + at.quarter_periods * second_kind(from_modulus(k));
}

/// 1 - nu sin^2 phi for |phi| <= pi/2. Near the pole it cancels, so the sine's series is summed in
/// DoubleWord.
KOKKOS_INLINE_FUNCTION double distance_to_pole(double nu, double phi) {
  const DoubleWord one(1), angle(phi);
  DoubleWord sinc = one;
  for (int n = 34; n > 0; n -= 2) sinc = one - angle * angle * sinc / DoubleWord(n * (n + 1));
  const DoubleWord sine = angle * sinc;
  return static_cast<double>(one - DoubleWord(nu) * sine * sine);
}

/// For nu >= 0, Pi = s RF + nu s^3 RJ(p) / 3 with p = 1 - nu s^2. For nu < 0 those terms cancel, and a change
/// of characteristic to (k^2 - nu) / (1 - nu) gives, with h = 1 / (1 - nu), g = -nu h and w = s c / delta,
///
///   Pi = h s RF + g h kc^2 s^3 RJ(c^2 + h kc^2 s^2) / 3 + g w RC(1, 1 + g (k^2 - nu) w^2).
template <class Real>
KOKKOS_INLINE_FUNCTION double incomplete_third_kind(double k, double nu, double phi) {
  if (!(Kokkos::abs(k) <= 1) || !(nu < infinity<double>) || is_nan(phi)) return not_a_number<double>;
  if (nu > 1 && Kokkos::abs(phi) > half_pi<double>) return not_a_number<double>;
  if (!is_finite(phi)) return phi;
  const Amplitude at(k, phi);
  const double s = at.s, c = at.c;

  double part = 0 * s;
  if (nu > -infinity<double>) {
    double rf_factor = 1, rj_factor = nu, elementary = 0, p = 0;
    if (nu < 0) {
      const double h = 1 / (1 - nu), g = -nu / (1 - nu), w = s * c / at.delta;
      const double e = g * (k * k - nu) * w * w;
      rf_factor = h;
      rj_factor = g * h * at.kc_squared;
      elementary = g * w * unit_rc(e, 1 + e);
      p = c * c + h * at.kc_squared * (s * s);
    } else if (nu <= 1) {
      p = c * c + (1 - nu) * (s * s);
    } else {
      p = distance_to_pole(nu, phi);
      if (!(p > 0)) return not_a_number<double>;
    }
    const auto [rf, rj] = duplicate<Real, Companion::RJ>(c, at.delta, 1, p);
    part = s * (rf_factor * rf + rj_factor * s * s * rj * (1.0 / 3)) + elementary;
  }
  if (at.quarter_periods == 0) return part;
  return part + at.quarter_periods * third_kind_of_modulus(static_cast<Real>(k), static_cast<Real>(nu));
}

}  // namespace trispike::detail::elliptic
TRISPIKE_PRECISE_END
