// Carlson's duplication, which gives RF(x, y, z) and RD(x, y, z) or RJ(x, y, z, p) from one iteration.
// With a, b, c and q the square roots of x, y, z and p, and lambda = a b + b c + c a,
//
//   RF(x, y, z)    = 2 RF(x + lambda, y + lambda, z + lambda),
//   RJ(x, y, z, p) = 2 RJ(x + lambda, y + lambda, z + lambda, p + lambda) + 6 RC(1, 1 + e) / d,
//
// where d = (q + a) (q + b) (q + c) and e = (q - a) (q - b) (q - c) / d; RD is RJ with p = z. The arguments
// keep their differences and grow fourfold, until a Taylor series about their mean can finish.
// Float is computed in double too, with fewer steps.
#pragma once

#include <trispike/detail/elliptic/carlson_series.hpp>
#include <trispike/detail/elliptic/elementary.hpp>

TRISPIKE_PRECISE_BEGIN
namespace trispike::detail::elliptic {

/// RC(1, 1 + e), which is atan(sqrt e) / sqrt e. The caller gives 1 + e too, since that sum cancels near -1.
KOKKOS_INLINE_FUNCTION double unit_rc(double e, double one_plus_e) {
  if (Kokkos::abs(e) <= 0x1p-5) {
    return polynomial(-e, 1.0, 1.0 / 3, 1.0 / 5, 1.0 / 7, 1.0 / 9, 1.0 / 11, 1.0 / 13, 1.0 / 15, 1.0 / 17,
                      1.0 / 19);
  }
  const double t = std::sqrt(Kokkos::abs(e));
  return (e > 0 ? std::atan(t) : std::log1p(2 * t * (1 + t) / one_plus_e) / 2) / t;
}

/// The integral that is wanted beside RF.
enum class Companion { None, RD, RJ };

/// Moderate arguments are near 1, or small but not tiny. Any others must be in ascending order, with z at
/// least 2^-120; each step then divides them by 4, and no product of three roots is formed.
enum class Magnitudes { Moderate, Any };

struct CarlsonPair {
  double rf;
  double companion;
};

/// The spread of the arguments, relative to the smallest, at which the series are within eps / 8.
template <class Real>
inline constexpr double series_reach = std::is_same_v<Real, float> ? 0.375 : 0.075;

/// The most distant doubles take 13 steps, and a p of 2^110 z takes 58.
inline constexpr int max_duplications = 64;

/// RC(1, 1 + e) / d, given next_p = p + lambda, or a quarter of that for Magnitudes::Any.
/// 1 + e = 2 q (p + lambda) / d does not cancel.
template <Magnitudes magnitudes>
KOKKOS_FORCEINLINE_FUNCTION double rj_term(double a, double b, double c, double q, double next_p) {
  if constexpr (magnitudes == Magnitudes::Moderate) {
    const double over_d = 1 / ((q + a) * (q + b) * (q + c));
    return unit_rc((q - a) * (q - b) * (q - c) * over_d, 2 * q * next_p * over_d) * over_d;
  } else {
    const double e = (q - a) / (q + a) * ((q - b) / (q + b)) * ((q - c) / (q + c));
    const double one_plus_e = 8 * (q / (q + a)) * (next_p / (q + c) / (q + b));
    // Where the bound takes effect, the whole term underflows.
    return unit_rc(e, larger(one_plus_e, 0x1p-1000)) / (q + c) / (q + a) / (q + b);
  }
}

/// RJ from its series, times `weight`.
KOKKOS_FORCEINLINE_FUNCTION double rj_near_mean(double x, double y, double z, double p, double weight) {
  const double mean = p + ((x - p) + (y - p) + (z - p)) * 0.2;
  const double over_mean = 1 / mean;
  const double X = (mean - x) * over_mean, Y = (mean - y) * over_mean, Z = (mean - z) * over_mean;
  const double P = -(X + Y + Z) / 2;
  const double PP = P * P, XYZ = X * Y * Z;
  const double E2 = X * Y + (X + Y) * Z - 3 * PP;
  const double E3 = XYZ + P * (2 * E2 + 4 * PP);
  const double E4 = P * (2 * XYZ + P * (E2 + 3 * PP));
  const double leading = weight * over_mean * std::sqrt(over_mean);
  return leading + leading * rj_remainder(E2, E3, E4, XYZ * PP);
}

/// RF from its series.
KOKKOS_FORCEINLINE_FUNCTION double rf_near_mean(double x, double y, double z) {
  const double mean = z + ((x - z) + (y - z)) * (1.0 / 3);
  const double leading = Kokkos::rsqrt(mean);
  const double X = (mean - x) * leading * leading, Y = (mean - y) * leading * leading;
  const double Z = -(X + Y);
  return leading + leading * rf_remainder(X * Y - Z * Z, X * Y * Z);
}

/// The integrals at (a^2, b^2, c^2, p), to the precision of Real. a is the smallest of the roots for RF and
/// RJ, and the smaller of a and b for RD. Only RJ reads p.
template <class Real, Companion companion, Magnitudes magnitudes = Magnitudes::Moderate>
KOKKOS_INLINE_FUNCTION CarlsonPair duplicate(double a, double b, double c, double p = 0) {
  constexpr double shrink = magnitudes == Magnitudes::Any ? 0.5 : 1;  // Applied to the roots in each step.
  double rf_weight = 1, weight = 1, sum = 0;
  double x = 0, y = 0, z = 0;
  for (int step = 0; step < max_duplications; ++step) {
    const double ab = shrink * (a + b), bc = shrink * (b + c), ca = shrink * (c + a);
    x = ab * ca;
    y = ab * bc;
    z = bc * ca;
    double low = x, high = larger(y, z);
    if constexpr (companion == Companion::RD) {
      static_assert(magnitudes == Magnitudes::Moderate);
      sum += weight / (2 * c * z);
      low = smaller(low, z);
    } else if constexpr (companion == Companion::RJ) {
      const double q = std::sqrt(p);
      p = shrink * shrink * p + (shrink * a * (shrink * (b + c)) + shrink * b * (shrink * c));
      sum += weight * rj_term<magnitudes>(a, b, c, q, p);
      low = smaller(low, p);
      high = larger(high, p);
    }
    rf_weight *= 2 * shrink;
    weight *= 2 * shrink * shrink * shrink;
    if (high - low <= series_reach<Real> * low) break;
    a = std::sqrt(x);
    b = std::sqrt(y);
    c = std::sqrt(z);
  }
  const double rf = rf_weight * rf_near_mean(x, y, z);
  if constexpr (companion == Companion::None) {
    return {rf, 0};
  } else {
    return {rf, 6 * sum + rj_near_mean(x, y, z, companion == Companion::RD ? z : p, weight)};
  }
}

}  // namespace trispike::detail::elliptic
TRISPIKE_PRECISE_END
