// Carlson's symmetric integrals over their whole domain: edge values, scaling and principal values.
#pragma once

#include <trispike/detail/elliptic/duplication.hpp>

TRISPIKE_PRECISE_BEGIN
namespace trispike::detail::elliptic {

/// x, y and z in ascending order.
struct SortedArguments {
  double low, middle, high;

  KOKKOS_FORCEINLINE_FUNCTION SortedArguments(double x, double y, double z)
      : low(smaller(smaller(x, y), z)),
        middle(larger(smaller(x, y), smaller(larger(x, y), z))),
        high(larger(larger(x, y), z)) {}
};

/// False for a NaN too.
KOKKOS_FORCEINLINE_FUNCTION bool none_negative(double x, double y, double z) {
  return x >= 0 && y >= 0 && z >= 0;
}

/// The factor on the roots that keeps their products from underflowing, if `largest` is the largest argument.
KOKKOS_FORCEINLINE_FUNCTION double root_scale(double largest) {
  return unit_scale(std::sqrt(smaller(largest, 1.0)));
}

/// RC(a^2, b^2) for a >= 0 and b > 0.
KOKKOS_INLINE_FUNCTION double rc_of_roots(double a, double b) {
  if (a == b) return 1 / a;
  // The roots are rounded, but RC is smooth across a = b, where the error of `gap` cancels in the quotient.
  const double gap = std::sqrt(Kokkos::abs(a - b)) * std::sqrt(a + b);
  if (a < b) return std::atan2(gap, a) / gap;
  if (b < 0x1p-500 * a) return (std::log(2 * a) - std::log(b)) / a;
  return std::log1p(((a - b) + gap) / b) / gap;
}

KOKKOS_INLINE_FUNCTION double carlson_rc(double x, double y) {
  if (!(x >= 0) || is_nan(y)) return not_a_number<double>;
  if (y == 0) return infinity<double>;
  if (!is_finite(x) || !is_finite(y)) return 0;
  const double a = std::sqrt(x), b = std::sqrt(Kokkos::abs(y));
  if (y > 0) return rc_of_roots(a, b);
  // The principal value is sqrt(x / (x - y)) RC(x - y, -y).
  const double h = std::hypot(a, b);
  return rc_of_roots(h, b) * a / h;
}

template <class Real>
KOKKOS_INLINE_FUNCTION double carlson_rf(double x, double y, double z) {
  if (!none_negative(x, y, z)) return not_a_number<double>;
  const SortedArguments s(x, y, z);
  if (s.middle == 0) return infinity<double>;
  if (s.high == infinity<double>) return 0;
  const double scale = root_scale(s.high);
  const double a = scale * std::sqrt(s.low), b = scale * std::sqrt(s.middle), c = scale * std::sqrt(s.high);
  return scale * duplicate<Real, Companion::None, Magnitudes::Any>(a, b, c).rf;
}

/// RJ for p < 0 and ascending roots a, b and c. With x = a^2, y = b^2, z = c^2 and
/// `s = y + (z - y) (y - x) / (y - p)`,
///
///   (y - p) RJ(p) = (s - y) RJ(s) - 3 RF + 3 sqrt(x y z / (x z - p s)) RC(x z - p s, -p s).
template <class Real>
KOKKOS_INLINE_FUNCTION double principal_rj(double a, double b, double c, double p) {
  const double q = std::sqrt(-p);
  const double divisor_root = std::hypot(b, q);
  const double shift = (c - b) * (c + b) * ((b - a) / divisor_root) * ((b + a) / divisor_root);
  const double s = b * b + shift;
  const auto [rf, rj] = duplicate<Real, Companion::RJ, Magnitudes::Any>(a, b, c, s);
  const double w = q * std::sqrt(s);
  const double h = std::hypot(a * c, w);
  return (shift * rj + 3 * (a * c / h * (b * rc_of_roots(h, w)) - rf)) / divisor_root / divisor_root;
}

/// A principal value is computed for arguments within these sizes, or an x, y or z of 0.
KOKKOS_FORCEINLINE_FUNCTION bool suits_principal_value(double x) {
  return x == 0 || (x >= 1e-150 && x <= 1e150);
}

template <class Real>
KOKKOS_INLINE_FUNCTION double carlson_rj(double x, double y, double z, double p) {
  if (!none_negative(x, y, z) || is_nan(p)) return not_a_number<double>;
  const SortedArguments s(x, y, z);
  if (s.middle == 0 || p == 0) return p < 0 ? -infinity<double> : infinity<double>;
  if (s.high == infinity<double> || !is_finite(p)) return 0;
  if (p < 0) {
    const bool in_range = suits_principal_value(x) && suits_principal_value(y) && suits_principal_value(z) &&
                          suits_principal_value(-p);
    if (!in_range) return not_a_number<double>;
  } else if (0x1p-110 * p > s.high) {
    // Duplication gains only two bits a step on so large a p. The next term is smaller by sqrt(z / p).
    return 3 * carlson_rf<Real>(x, y, z) / p;
  }
  const double scale = p < 0 ? 1 : root_scale(larger(s.high, p));
  const double a = scale * std::sqrt(s.low), b = scale * std::sqrt(s.middle), c = scale * std::sqrt(s.high);
  if (p < 0) return principal_rj<Real>(a, b, c, p);
  return duplicate<Real, Companion::RJ, Magnitudes::Any>(a, b, c, p * scale * scale).companion * scale *
         scale * scale;
}

template <class Real>
KOKKOS_INLINE_FUNCTION double carlson_rd(double x, double y, double z) {
  return carlson_rj<Real>(x, y, z, z);
}

}  // namespace trispike::detail::elliptic
TRISPIKE_PRECISE_END
