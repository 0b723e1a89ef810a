// With exchanges no certificate is at hand, so the kernels for whole systems read the matrix again, and
// accept x by its residual. The residual is computed in working precision, which may hide w/2 eps in a row of
// w entries: a tenth of the bound.
#pragma once

#include <trispike/detail/wide/verdict.hpp>

namespace trispike::detail::wide {

/// The largest |x|, residual and |f| over the rows that a thread has seen, each row scaled to size 1. The
/// norms must start as zeros.
template <class V>
struct RoughNorms {
  using R = RealOf<V>;

  R x, residual, f;

  /// Takes a row whose entries' magnitudes add up to `size`. Returns whether its residual is a number.
  template <int Columns, class Entry, class Known>
  TRISPIKE_INLINE bool see(const Entry& entry, const Known& unknown, const V& rhs, const R& size) {
    const R scale = scale_for(exponent_bits(size), R(0));
    const V scaled_rhs = times(scale, rhs);
    V sum = scaled_rhs;
    TRISPIKE_UNROLL
    for (int column = 0; column < Columns; ++column)
      sum = mul_add(times(R(-scale), entry(column)), unknown(column), sum);
    const R unit = reciprocal(scale * size), own = unit * magnitude(sum);
    residual = larger(residual, own);
    f = larger(f, unit * magnitude(scaled_rhs));
    return own <= Limits<V>::max;
  }

  TRISPIKE_INLINE void join(const RoughNorms& other) {
    *this = {larger(x, other.x), larger(residual, other.residual), larger(f, other.f)};
  }

  /// Whether x passes the test by which Verdict accepts a candidate without refining it.
  TRISPIKE_INLINE bool are_accepted(int width) const {
    const R limit = R(residual_to_refine(width)) * Limits<V>::eps;
    return residual / larger(x, R(Limits<V>::min)) <= limit && x / doubtful_size<V> <= f;
  }
};

}  // namespace trispike::detail::wide
