// A double that carries its rounding error with it, to first order.
#pragma once

#include <trispike/detail/elliptic/fast_math.hpp>

#include <Kokkos_Core.hpp>

#include <cmath>

TRISPIKE_PRECISE_BEGIN
namespace trispike::detail::elliptic {

/// The number value + error. The pair is never renormalised: over the hundred or so operations of an
/// integral, error stays within a few eps of value and the neglected terms are of order eps^2.
struct DoubleWord {
  double value;
  double error;

  KOKKOS_FORCEINLINE_FUNCTION explicit DoubleWord(double leading, double trailing = 0)
      : value(leading), error(trailing) {}

  KOKKOS_FORCEINLINE_FUNCTION explicit operator double() const { return value + error; }
};

/// The rounded product. A compiler may fuse a plain x * y into a later sum, whose error term would
/// then describe a rounding that never happened.
KOKKOS_FORCEINLINE_FUNCTION double unfused_product(double x, double y) {
  TRISPIKE_KEEP_ORDER
  return std::fma(x, y, 0.0);
}

/// Knuth's two-sum.
KOKKOS_FORCEINLINE_FUNCTION DoubleWord exact_sum(double x, double y) {
  TRISPIKE_KEEP_ORDER
  const double sum = x + y;
  const double y_part = sum - x;
  return DoubleWord(sum, (x - (sum - y_part)) + (y - y_part));
}

KOKKOS_FORCEINLINE_FUNCTION DoubleWord exact_product(double x, double y) {
  TRISPIKE_KEEP_ORDER
  const double product = unfused_product(x, y);
  return DoubleWord(product, std::fma(x, y, -product));
}

KOKKOS_FORCEINLINE_FUNCTION DoubleWord operator+(DoubleWord x, DoubleWord y) {
  TRISPIKE_KEEP_ORDER
  const DoubleWord sum = exact_sum(x.value, y.value);
  return DoubleWord(sum.value, sum.error + (x.error + y.error));
}

KOKKOS_FORCEINLINE_FUNCTION DoubleWord operator-(DoubleWord x, DoubleWord y) {
  return x + DoubleWord(-y.value, -y.error);
}

KOKKOS_FORCEINLINE_FUNCTION DoubleWord operator*(DoubleWord x, DoubleWord y) {
  TRISPIKE_KEEP_ORDER
  const DoubleWord product = exact_product(x.value, y.value);
  return DoubleWord(product.value, product.error + x.value * y.error + x.error * y.value);
}

/// Divides by way of the reciprocal, so that quotients with the same divisor can share it.
KOKKOS_FORCEINLINE_FUNCTION DoubleWord operator/(DoubleWord x, DoubleWord y) {
  TRISPIKE_KEEP_ORDER
  const double reciprocal = 1 / y.value;
  const double quotient = unfused_product(x.value, reciprocal);
  const double remainder = std::fma(-quotient, y.value, x.value);
  return DoubleWord(quotient, (remainder + x.error - quotient * y.error) * reciprocal);
}

/// One Newton step from x / sqrt(x), for x > 0.
KOKKOS_FORCEINLINE_FUNCTION DoubleWord sqrt(DoubleWord x) {
  TRISPIKE_KEEP_ORDER
  const double reciprocal = Kokkos::rsqrt(x.value);
  const double root = unfused_product(x.value, reciprocal);
  return DoubleWord(root, (std::fma(-root, root, x.value) + x.error) * (reciprocal / 2));
}

KOKKOS_FORCEINLINE_FUNCTION DoubleWord twice(DoubleWord x) { return DoubleWord(2 * x.value, 2 * x.error); }

}  // namespace trispike::detail::elliptic
TRISPIKE_PRECISE_END
