// Gaussian elimination of a tridiagonal matrix without pivoting, from its first row to its last.
#pragma once

#include <trispike/detail/core/arithmetic.hpp>

namespace trispike::detail {

/// The factors of one row, a x[k-1] + b x[k] + c x[k+1] = f. The elimination turns it into
/// x[k] + upper x[k+1] = y[k], with y[k] = inverse f - lower y[k-1].
template <class V>
struct ThomasRow {
  V pivot, inverse, lower, upper;

  TRISPIKE_INLINE ThomasRow(const V& a, const V& b, const V& c, const V& previous_upper)
      : ThomasRow(a, mul_add(V(-a), previous_upper, b), c) {}
  TRISPIKE_INLINE ThomasRow(const V& a, const V& given_pivot, const V& c)
      : pivot(given_pivot), inverse(reciprocal(pivot)), lower(times(inverse, a)), upper(times(inverse, c)) {}
};

/// |z| to rounding, for a z whose square is a normal number. A product of many moduli would compound the
/// error of magnitude().
template <class V>
TRISPIKE_INLINE RealOf<V> moderate_modulus(const V& z) {
  if constexpr (ComplexNumber<V>) {
    return square_root(square(z));
  } else {
    return magnitude(z);
  }
}

/// Carries y down one row. `size` gathers the sum of |y|, which bounds x, and is NaN if any factor is.
template <class V>
TRISPIKE_INLINE void forward_step(const V& inverse, const V& lower, const V& f, V& y, RealOf<V>& size) {
  y = mul_add(V(-lower), y, times(inverse, f));
  size = size + magnitude(y);
}

}  // namespace trispike::detail
