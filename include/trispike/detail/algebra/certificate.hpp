// The proof that an elimination without exchanges can be trusted. The lean stages of GPUs, CPUs and in-kernel
// calls all use it.
#pragma once

#include <trispike/detail/algebra/thomas.hpp>

namespace trispike::detail {

/// moderate_modulus() to five digits, which is faster on a GPU.
template <class V>
TRISPIKE_INLINE RealOf<V> rough_modulus(const V& z) {
  if constexpr (ComplexNumber<V> && has_fast_rsqrt) {
    const RealOf<V> squared = add_square(z, RealOf<V>(Limits<V>::min));
    return squared * rough_rsqrt(squared);
  } else {
    return moderate_modulus(z);
  }
}

/// The largest bound on the condition number that proves a matrix not to be singular to working precision.
/// The factors of a singular matrix are exact for one within about 2 eps of it, so its bound is at least 8
/// times this limit.
template <class V>
inline constexpr auto largest_certified_condition = 1 / (16 * Limits<V>::eps);

inline constexpr int most_rows_of_a_sweep = 4096;

/// Follows a sweep down a run of at most `MostRows` rows, which leaves
/// x[k] = y[k] + spike[k] x_before - upper[k] x[k+1].
///
/// If every |upper| + |spike| is at most 1, a row of |L| |U| is at most three times that of A, so the solve
/// is backward stable. A row's size is then at most (2 + 2 |lower|) |pivot|. With z[k] = 1 + |lower[k]|
/// z[k-1], substituting z back therefore gives at least a quarter of the row-scaled condition number. The
/// rows are not scaled, so the pivots must also be of moderate size.
template <class V, int MostRows = most_rows_of_a_sweep>
class Certificate {
  using R = RealOf<V>;

 public:
  /// For a sweep that checks its spike later, or has none.
  TRISPIKE_INLINE void see(const ThomasRow<V>& row) {
    largest_coupling_ = larger(largest_coupling_, square(row.upper));
    see_condition(row);
  }
  /// `weight` is the factor by which this row's y enters the run's first unknown.
  TRISPIKE_INLINE void see(const ThomasRow<V>& row, const V& spike, const V& weight) {
    largest_coupling_ = larger(largest_coupling_, rough_modulus(row.upper) + rough_modulus(spike));
    see_condition(row);
    first_bound_ = mul_add(magnitude(weight), z_, first_bound_);
  }

  /// For the diffusion form, which is stable whatever its condition.
  TRISPIKE_INLINE void see_pivot(const ThomasRow<V>& row) {
    pivot_range_ = add_square(row.inverse, add_square(row.pivot, pivot_range_));
  }

  TRISPIKE_INLINE void require(const MaskOf<V>& condition) {
    largest_coupling_ = select(condition, largest_coupling_, R(Limits<V>::infinity));
  }

  /// The bounds on the run's first and last unknown, if every row has a source of its pivot's size.
  TRISPIKE_INLINE const R& first_bound() const { return first_bound_; }
  TRISPIKE_INLINE const R& last_bound() const { return z_; }

  /// `growth` is the factor by which closing a ring may raise the condition number. NaN fails.
  TRISPIKE_INLINE MaskOf<V> holds(const R& growth = R(1)) const {
    constexpr auto negligible = Limits<V>::negligible;
    // The slack on the couplings compounds to less than 2 over a run. It is for the rounding that gathers
    // where rows sum to zero, and lets short runs be not quite dominant.
    return largest_coupling_ <= R(1 + 0.5 / MostRows) && pivot_range_ <= R(1 / (negligible * negligible)) &&
           any_bound_ * growth <= R(largest_certified_condition<V>);
  }

 private:
  TRISPIKE_INLINE void see_condition(const ThomasRow<V>& row) {
    see_pivot(row);
    z_ = mul_add(rough_modulus(row.lower), z_, R(1));
    any_bound_ = any_bound_ + z_;
  }

  R largest_coupling_{0}, pivot_range_{0}, z_{0}, first_bound_{0};
  /// The bound on every unknown. A nearly singular stretch of rows need not affect the first or the last.
  R any_bound_{0};
};

/// A bound on the ratio of a ring's x to its g, for spikes that sum to at most `spikes`. The ends come from a
/// 2 x 2 system, whose inverse is at most 1 + 2 spikes over its determinant.
template <class Tip, class R>
R ring_growth(const Tip& tip, const R& spikes) {
  using V = decltype(tip.first.before);
  const V one = constant<V>(1);
  const V determinant = mul_add(V(-tip.first.before), tip.last.after,
                                times(V(one + -tip.first.after), V(one + -tip.last.before)));
  return mul_add(spikes * mul_add(R(2), spikes, R(1)), reciprocal(moderate_modulus(determinant)), R(1));
}

}  // namespace trispike::detail
