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
      : pivot(mul_add(V(-a), previous_upper, b)),
        inverse(reciprocal(pivot)),
        lower(times(inverse, a)),
        upper(times(inverse, c)) {}
};

/// |z| to rounding, for a z whose square is a normal number. A product of many would compound the error of
/// magnitude().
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

/// Decides whether the factors of a line can be trusted.
///
/// If every |upper| is at most 1, a row of |L| |U| is at most three times that of A, so the solve is backward
/// stable. A row's size is then at most (2 + 2 |lower|) |pivot|. With z[k] = 1 + |lower[k]| z[k-1], the sum
/// of z is therefore at least a quarter of the row-scaled condition number; so a small sum proves that the
/// rows are not singular to working precision. The rows are not scaled, so the pivots must also be of
/// moderate size.
template <class V>
class ThomasGuard {
  using R = RealOf<V>;

 public:
  static constexpr int most_rows = 4096;

  TRISPIKE_INLINE void see(const ThomasRow<V>& row) {
    upper_squared_ = larger(upper_squared_, square(row.upper));
    pivot_range_ = add_square(row.inverse, add_square(row.pivot, pivot_range_));
    z_ = mul_add(moderate_modulus(row.lower), z_, R(1));
    sum_of_z_ = sum_of_z_ + z_;
  }

  /// `growth` is the factor by which closing a ring may raise the condition number. NaN fails.
  TRISPIKE_INLINE MaskOf<V> holds(const R& growth = R(1)) const {
    constexpr auto negligible = Limits<V>::negligible;
    // The slack on `upper` is for the rounding that gathers where rows sum to zero. Over the longest line it
    // compounds to an eighth.
    return upper_squared_ <= R(1 + 0.25 / most_rows) && pivot_range_ <= R(1 / (negligible * negligible)) &&
           sum_of_z_ * growth <= R(1 / (64 * Limits<V>::eps));
  }

 private:
  R upper_squared_{0}, pivot_range_{0}, z_{0}, sum_of_z_{0};
};

}  // namespace trispike::detail
