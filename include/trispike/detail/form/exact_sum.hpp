// The one entry of a ring of one row is the sum of its three diagonals and its shift, which may cancel.
#pragma once

#include <trispike/detail/core/careful_sum.hpp>

namespace trispike::detail {

/// a + b + c + d to rounding, however the terms cancel. Each term is carried through those before it, which
/// leaves terms that have the same sum, increase in size and share no digit.
template <RealNumber R>
TRISPIKE_INLINE R sum_of_four(R a, R b, R c, R d) {
  // If a partial sum overflows, the whole is huge or all its terms are; so scaling the terms down
  // loses no digit.
  constexpr typename Limits<R>::Precision room = 4;
  const bool overflows = !(magnitude((a + b) + c) <= Limits<R>::max);
  const R unit = overflows ? 1 / room : 1;
  a = a * unit, b = b * unit, c = c * unit, d = d * unit;
  split_sum(a, b);
  split_sum(a, c);
  split_sum(b, c);
  split_sum(a, d);
  split_sum(b, d);
  split_sum(c, d);
  return (((a + b) + c) + d) * (overflows ? room : 1);
}

template <ComplexNumber Z>
TRISPIKE_INLINE Z sum_of_four(const Z& a, const Z& b, const Z& c, const Z& d) {
  return {sum_of_four(a.real(), b.real(), c.real(), d.real()),
          sum_of_four(a.imag(), b.imag(), c.imag(), d.imag())};
}

}  // namespace trispike::detail
