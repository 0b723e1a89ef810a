// The arguments of an incomplete integral: its parameter m, given as such or as a modulus, and its amplitude.
#pragma once

#include <trispike/detail/elliptic/parameter.hpp>
#include <trispike/detail/elliptic/third_kind.hpp>

TRISPIKE_PRECISE_BEGIN
namespace trispike::detail::elliptic {

/// m = k^2, kept as k, since that square would round and could overflow.
struct OfModulus {
  double k;

  KOKKOS_FORCEINLINE_FUNCTION bool is_valid() const { return is_finite(k); }
  KOKKOS_FORCEINLINE_FUNCTION static bool is_negative() { return false; }
  KOKKOS_FORCEINLINE_FUNCTION bool exceeds_one() const { return Kokkos::abs(k) > 1; }

  /// m s^2.
  template <class Number>
  KOKKOS_FORCEINLINE_FUNCTION Number times_square(Number s) const {
    return (Number(k) * s) * (Number(k) * s);
  }

  /// (1 - m) s^2.
  template <class Number>
  KOKKOS_FORCEINLINE_FUNCTION Number complement_times_square(Number s) const {
    return ((Number(1) - Number(k)) * s) * ((Number(1) + Number(k)) * s);
  }

  KOKKOS_FORCEINLINE_FUNCTION double complete_first_kind() const { return first_kind(from_modulus(k)); }
  KOKKOS_FORCEINLINE_FUNCTION double complete_second_kind() const { return second_kind(from_modulus(k)); }

  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION double complete_third_kind(double nu) const {
    return third_kind_of_modulus(static_cast<Real>(k), static_cast<Real>(nu));
  }
};

/// m itself, with the members of OfModulus.
struct OfParameter {
  double m;

  KOKKOS_FORCEINLINE_FUNCTION bool is_valid() const { return is_finite(m); }
  KOKKOS_FORCEINLINE_FUNCTION bool is_negative() const { return m < 0; }
  KOKKOS_FORCEINLINE_FUNCTION bool exceeds_one() const { return m > 1; }

  template <class Number>
  KOKKOS_FORCEINLINE_FUNCTION Number times_square(Number s) const {
    return Number(m) * s * s;
  }

  template <class Number>
  KOKKOS_FORCEINLINE_FUNCTION Number complement_times_square(Number s) const {
    return (Number(1) - Number(m)) * s * s;
  }

  KOKKOS_FORCEINLINE_FUNCTION double complete_first_kind() const { return first_kind_of_parameter(m); }
  KOKKOS_FORCEINLINE_FUNCTION double complete_second_kind() const { return second_kind_of_parameter(m); }

  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION double complete_third_kind(double nu) const {
    return third_kind_of_parameter<Real>(m, nu);
  }
};

/// 1 - m sin^2 phi for m > 1 and |phi| <= pi/2. It cancels near its root, so a sine's series is summed in
/// DoubleWord. Near pi/2 the terms of (1 - m) + m cos^2 phi are smaller, and so are their errors.
template <class Parameter>
KOKKOS_INLINE_FUNCTION double distance_to_root(Parameter parameter, double phi) {
  const bool steep = Kokkos::abs(phi) > 1;
  const DoubleWord one(1);
  const DoubleWord angle =
      steep ? exact_sum(half_pi<double> - Kokkos::abs(phi), half_pi_tail) : DoubleWord(phi);
  DoubleWord sinc = one;
  for (int n = 28; n > 0; n -= 2) sinc = one - angle * angle * sinc / DoubleWord(n * (n + 1));
  const DoubleWord term = parameter.times_square(angle * sinc);
  return static_cast<double>(steep ? parameter.complement_times_square(one) + term : one - term);
}

/// phi = n pi + theta with |theta| <= pi/2.
struct Amplitude {
  double quarter_periods;  ///< 2 n
  double s;                ///< sin theta
  double c;                ///< cos theta, which is positive, since no double is an odd multiple of pi/2
  double delta;            ///< sqrt(1 - m s^2); NaN if the integrals are not real
};

/// For m > 1 the integrals are real up to the turning point, where m sin^2 phi = 1. A caller can only round
/// that point, so this many eps of m sin^2 phi beyond it count as the point itself.
inline constexpr double turning_point_tolerance = 4;

template <class Real>
inline constexpr double epsilon = std::numeric_limits<Real>::epsilon();

/// For finite phi, and |phi| <= pi/2 if m > 1.
template <class Real, class Parameter>
KOKKOS_FORCEINLINE_FUNCTION Amplitude reduce_amplitude(Parameter parameter, double phi) {
  const double sine = std::sin(phi), cosine = std::cos(phi);
  const double s = std::copysign(1.0, cosine) * sine, c = Kokkos::abs(cosine);
  if (!unlikely_branch(parameter.exceeds_one())) {
    // s is within 0.6 of theta, so n agrees with the sign of the cosine even next to pi/2.
    return {2 * std::rint((phi - s) * std::numbers::inv_pi), s, c,
            std::sqrt(c * c + parameter.complement_times_square(s))};
  }
  const double delta_squared = distance_to_root(parameter, phi);
  if (delta_squared >= 0) return {0, s, c, std::sqrt(delta_squared)};
  if (!(delta_squared >= -turning_point_tolerance * epsilon<Real>)) return {0, s, c, not_a_number<double>};
  // At the turning point, s^2 = 1 / m and c^2 = (m - 1) / m.
  const double root = std::sqrt(1 - delta_squared);
  return {0, s / root, std::sqrt(c * c - delta_squared) / root, 0};
}

}  // namespace trispike::detail::elliptic
TRISPIKE_PRECISE_END
