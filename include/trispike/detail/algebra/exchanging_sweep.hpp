// Gaussian elimination of a whole chain that exchanges two rows only where it must, and the proof that its
// result can be trusted.
//
// Let the waiting row have become p x[k-1] + q x[k], and let the next row be a x[k-1] + b x[k] + c x[k+1], of
// size s. The two are exchanged if |a q| > s |p|. Without an exchange, at most s is subtracted from the next
// row; with one, at most |q| is subtracted from the waiting row. So a row of |L| |U| is at most three times
// that of A. An M-matrix has a q < b p, and so keeps the order of its rows and its signs.
#pragma once

#include <trispike/detail/algebra/certificate.hpp>

namespace trispike::detail {

/// x[k-1] + next x[k] + after_next x[k+1] = y
template <class V>
struct SweptRow {
  V y, next, after_next;

  /// Turns x[k] and x[k+1] into x[k-1] and x[k].
  TRISPIKE_INLINE void substitute(V& x, V& after) const {
    const V partial = mul_add(V(-after_next), after, y);
    after = x;
    x = mul_add(V(-next), x, partial);
  }
};

/// All that a sweep's later rows take from its earlier ones. Two sweeps that have the same memory at a row
/// do the same operations from there on.
template <class V>
struct SweepMemory {
  V p, q, rhs, last_next, last_after_next;
  RealOf<V> source, weight, last_weight, has_exchanged;

  bool operator==(const SweepMemory&) const = default;
};

/// What a sweep has gathered for its proof. That of a chain is the sum of those of its parts.
template <class V>
struct SweepBounds {
  RealOf<V> condition, rhs_size;

  /// Whether the matrix is not singular to working precision, and x cannot overflow. NaN fails.
  TRISPIKE_INLINE MaskOf<V> hold() const {
    using R = RealOf<V>;
    return both(condition <= R(largest_certified_condition<V>),
                condition * rhs_size <= R(Limits<V>::max / 8));
  }
};

template <class V>
class ExchangingSweep {
  using R = RealOf<V>;
  using Mask = MaskOf<V>;

 public:
  /// Takes row k, and returns the equation for x[k-1]. The first row's a must be zero.
  TRISPIKE_INLINE SweptRow<V> step(const V& given_a, const V& given_b, const V& given_c, const V& given_f) {
    // A row whose size is not a normal number gets a scale that makes NaN.
    const R given_size = magnitude(given_a) + magnitude(given_c) + magnitude(given_b);
    const R scale = scale_for(exponent_bits(given_size), R(0)), size = scale * given_size;
    V a = times(scale, given_a), b = times(scale, given_b), c = times(scale, given_c),
      f = times(scale, given_f);
    rhs_size_ = rhs_size_ + magnitude(f);

    // A second exchange in succession could only be due to rounding.
    const Mask exchanges = both(!has_exchanged_, magnitude(a) * magnitude(q_) > size * magnitude(p_));
    V pivot = p_, next = q_, after_next = constant<V>(0), rhs = rhs_;
    R source = source_, other_source = size;
    exchange_if(exchanges, pivot, a);
    exchange_if(exchanges, next, b);
    exchange_if(exchanges, after_next, c);
    exchange_if(exchanges, rhs, f);
    exchange_if(exchanges, source, other_source);

    const V inverse = reciprocal(pivot);
    const SweptRow<V> row{times(inverse, rhs), times(inverse, next), times(inverse, after_next)};
    p_ = mul_add(V(-a), row.next, b);
    q_ = mul_add(V(-a), row.after_next, c);
    rhs_ = mul_add(V(-a), row.y, f);

    source_ = mul_add(moderate_modulus(V(times(inverse, a))), source, other_source);
    condition_ = mul_add(weight_, magnitude(inverse) * source, condition_);
    see_weight(row, exchanges);
    return row;
  }

  /// Takes the row of the identity that follows a chain, and so returns its last unknown.
  TRISPIKE_INLINE V finish() {
    const V zero = constant<V>(0);
    return step(zero, constant<V>(1), zero, zero).y;
  }

  TRISPIKE_INLINE SweepBounds<V> bounds() const { return {condition_, rhs_size_}; }

  TRISPIKE_INLINE Mask keeps_order() const { return !has_ever_exchanged_; }

  TRISPIKE_INLINE SweepMemory<V> memory() const {
    return {p_,
            q_,
            rhs_,
            last_next_,
            last_after_next_,
            source_,
            weight_,
            last_weight_,
            select(has_exchanged_, R(1), R(0))};
  }

  /// Goes on where a sweep had this memory.
  TRISPIKE_INLINE void resume(const SweepMemory<V>& from) {
    p_ = from.p, q_ = from.q, rhs_ = from.rhs;
    last_next_ = from.last_next, last_after_next_ = from.last_after_next;
    source_ = from.source, weight_ = from.weight, last_weight_ = from.last_weight;
    has_exchanged_ = from.has_exchanged > R(0);
  }

 private:
  /// After an exchange, two entries of U lead to the same unknown. They are added with their signs, or the
  /// bound would grow with every exchange.
  TRISPIKE_INLINE void see_weight(const SweptRow<V>& row, const Mask& exchanges) {
    const V coupling =
        select(has_exchanged_, V(mul_add(V(-last_next_), row.next, last_after_next_)), row.next);
    const R own = weight_;
    weight_ = mul_add(moderate_modulus(coupling), select(has_exchanged_, last_weight_, own), R(1));
    last_weight_ = own;
    last_next_ = row.next;
    last_after_next_ = row.after_next;
    has_exchanged_ = exchanges;
    has_ever_exchanged_ = has_ever_exchanged_ || exchanges;
  }

  // The waiting row, which has been read and is not yet a pivot. At first it is a row of the identity.
  V p_ = constant<V>(1), q_ = constant<V>(0), rhs_ = constant<V>(0);

  // The sum of all entries of |inverse(U)| |inverse(L)|, with each row's size for its source, is at least the
  // row-scaled condition number. `source_` is the waiting row's sum in |inverse(L)|, and `weight_` is the
  // next pivot's column sum in |inverse(U)|.
  R source_{0}, weight_{1}, condition_{0}, rhs_size_{0};

  Mask has_exchanged_{false}, has_ever_exchanged_{false};
  V last_next_ = constant<V>(0), last_after_next_ = constant<V>(0);
  R last_weight_{0};
};

}  // namespace trispike::detail
