// Compensated sums, which are as accurate as if they were computed in twice the precision.
#pragma once

#include <trispike/detail/core/strict.hpp>

namespace trispike::detail {

/// Leaves the rounded sum in `large`, and what its rounding lost in `small` (Knuth's two-sum).
template <class V>
TRISPIKE_INLINE void split_sum(V& small, V& large) {
  const V sum = small + large, of_large = sum + -small;
  small = (small + -(sum + -of_large)) + (large + -of_large);
  large = sum;
}

/// a b + c with one rounding, on any hardware.
template <class R>
TRISPIKE_INLINE Strict<R> fused_mul_add(Strict<R> a, Strict<R> b, Strict<R> c) {
  return mul_add(a, b, c);
}

/// V is a strict number, or a SIMD pack.
template <class V>
class CarefulSum {
  using R = RealOf<V>;

 public:
  TRISPIKE_INLINE void add(V term) {
    split_sum(term, sum_);
    lost_ = lost_ + term;
  }

  TRISPIKE_INLINE void add_product(const V& a, const V& b) {
    if constexpr (ComplexNumber<V>) {
      add_multiple(a.real(), b);
      add_multiple(a.imag(), V{-b.imag(), b.real()});
    } else {
      add_multiple(a, b);
    }
  }

  TRISPIKE_INLINE V value() const { return sum_ + lost_; }

 private:
  /// A compiler may fuse a plain product into the sum that follows, but leaves mul_add() as it is.
  TRISPIKE_INLINE void add_multiple(const R& a, const V& b) {
    const V product = mul_add(a, b, constant<V>(0));
    if constexpr (ComplexNumber<V>) {
      lost_ =
          lost_ + V{fused_mul_add(a, b.real(), -product.real()), fused_mul_add(a, b.imag(), -product.imag())};
    } else {
      lost_ = lost_ + fused_mul_add(a, b, -product);
    }
    add(product);
  }

  V sum_ = constant<V>(0), lost_ = constant<V>(0);
};

}  // namespace trispike::detail
