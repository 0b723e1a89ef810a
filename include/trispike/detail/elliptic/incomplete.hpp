// Legendre's incomplete integrals, in the notation of amplitude.hpp. Each is 2 n times the complete one plus
// its value at theta. That value is a sum of Carlson's integrals at (c^2, delta^2, 1), arranged for each
// range of m so that its terms do not cancel. Float is computed in double too, with fewer steps.
#pragma once

#include <trispike/detail/elliptic/amplitude.hpp>
#include <trispike/detail/elliptic/carlson.hpp>

TRISPIKE_PRECISE_BEGIN
namespace trispike::detail::elliptic {

/// False if no integral is real: for m > 1, the path to an amplitude beyond pi/2 passes the turning point.
template <class Parameter>
KOKKOS_FORCEINLINE_FUNCTION bool may_be_real(Parameter parameter, double phi) {
  return parameter.is_valid() && !is_nan(phi) &&
         !(parameter.exceeds_one() && Kokkos::abs(phi) > half_pi<double>);
}

/// The roots of c^2, delta^2 and 1, the smallest first, each times a power of two. For m < 0, delta can reach
/// 1e154, and that factor keeps the products of three roots in range.
struct CarlsonRoots {
  double scale, smallest, other, one;

  template <class Parameter>
  KOKKOS_FORCEINLINE_FUNCTION CarlsonRoots(Parameter parameter, const Amplitude& at)
      : scale(parameter.is_negative() ? unit_scale(std::sqrt(at.delta)) : 1),
        smallest(scale * smaller(at.c, at.delta)),
        other(scale * larger(at.c, at.delta)),
        one(scale) {}
};

/// F = s RF.
template <class Real, class Parameter>
KOKKOS_INLINE_FUNCTION double incomplete_first_kind(Parameter parameter, double phi) {
  if (!may_be_real(parameter, phi)) return not_a_number<double>;
  if (!is_finite(phi)) return phi;
  const Amplitude at = reduce_amplitude<Real>(parameter, phi);
  if (is_nan(at.delta)) return at.delta;
  const CarlsonRoots roots(parameter, at);
  const double part =
      at.s * (roots.scale * duplicate<Real, Companion::None>(roots.smallest, roots.other, roots.one).rf);
  return at.quarter_periods == 0 ? part : part + at.quarter_periods * parameter.complete_first_kind();
}

/// m < 0:        E = s RF - m s^3 RD(c^2, delta^2, 1) / 3.
/// 0 <= m <= 1:  E = (1 - m) s RF + m (1 - m) s^3 RD(c^2, 1, delta^2) / 3 + m s c / delta.
/// m > 1:        E = (m - 1) s^3 RD(delta^2, 1, c^2) / 3 + s delta / c.
template <class Real, class Parameter>
KOKKOS_INLINE_FUNCTION double incomplete_second_kind(Parameter parameter, double phi) {
  if (!may_be_real(parameter, phi)) return not_a_number<double>;
  if (!is_finite(phi)) return phi;
  const Amplitude at = reduce_amplitude<Real>(parameter, phi);
  if (is_nan(at.delta)) return at.delta;
  const CarlsonRoots roots(parameter, at);
  const bool negative = parameter.is_negative();
  const auto [rf, rd] = duplicate<Real, Companion::RD>(roots.smallest, negative ? roots.other : roots.one,
                                                       negative ? roots.one : roots.other);
  double over_s = 0;
  if (negative) {
    over_s = roots.scale * (rf - parameter.times_square(at.s) * roots.scale * roots.scale * rd * (1.0 / 3));
  } else if (parameter.exceeds_one()) {
    over_s = at.delta / at.c - parameter.complement_times_square(at.s) * rd * (1.0 / 3);
  } else {
    over_s = parameter.complement_times_square(1.0) * (rf + parameter.times_square(at.s) * rd * (1.0 / 3)) +
             parameter.times_square(1.0) * (at.c / at.delta);
  }
  const double part = at.s * over_s;
  return at.quarter_periods == 0 ? part : part + at.quarter_periods * parameter.complete_second_kind();
}

/// For nu >= 0, Pi = s RF + nu s^3 RJ(1 - nu s^2) / 3. For nu < 0 those terms cancel, and a change of
/// characteristic to (m - nu) / (1 - nu) gives, with h = 1 / (1 - nu), g = -nu h and p = h delta^2 + g c^2,
///
///   Pi = h s RF + g h (1 - m) s^3 RJ(p) / 3 + g s c RC(delta^2, (1 - nu s^2) p).
template <class Real, class Parameter>
KOKKOS_INLINE_FUNCTION double incomplete_third_kind(Parameter parameter, double nu, double phi) {
  if (!may_be_real(parameter, phi) || !(nu < infinity<double>)) return not_a_number<double>;
  if (nu > 1 && Kokkos::abs(phi) > half_pi<double>) return not_a_number<double>;
  if (!is_finite(phi)) return phi;
  const Amplitude at = reduce_amplitude<Real>(parameter, phi);
  if (is_nan(at.delta)) return at.delta;
  const double s = at.s, c = at.c;

  double part = 0 * s;
  if (nu > -infinity<double>) {
    double rf_factor = 1, rj_factor = nu * s * s, elementary = 0, p = 0;
    if (nu < 0) {
      const double h = 1 / (1 - nu), g = -nu / (1 - nu);
      rf_factor = h;
      rj_factor = g * (h * parameter.complement_times_square(s));
      p = parameter.exceeds_one() ? h * at.delta * at.delta + g * c * c
                                  : c * c + h * parameter.complement_times_square(s);
      if (parameter.is_negative() || parameter.exceeds_one()) {
        elementary = g * s * c * rc_of_roots(at.delta, std::sqrt(1 - nu * s * s) * std::sqrt(p));
      } else {
        // The same RC as RC(1, 1 + e) / delta, which needs fewer roots.
        const double w = s * c / at.delta, e = g * (parameter.times_square(1.0) - nu) * w * w;
        elementary = g * w * unit_rc(e, 1 + e);
      }
    } else if (nu <= 1) {
      p = c * c + (1 - nu) * (s * s);
    } else {
      p = distance_to_root(OfParameter{nu}, phi);
      if (!(p > 0)) return not_a_number<double>;
    }
    const CarlsonRoots roots(parameter, at);
    const double squared_scale = roots.scale * roots.scale;
    const auto [rf, rj] =
        duplicate<Real, Companion::RJ>(roots.smallest, roots.other, roots.one, p * squared_scale);
    part = s * (roots.scale * (rf_factor * rf + rj_factor * squared_scale * rj * (1.0 / 3))) + elementary;
  }
  if (at.quarter_periods == 0) return part;
  return part + at.quarter_periods * parameter.template complete_third_kind<Real>(nu);
}

}  // namespace trispike::detail::elliptic
TRISPIKE_PRECISE_END
