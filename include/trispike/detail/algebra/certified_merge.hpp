// The lean stage's merges. A tip that fails the certificate has NaN for its upper right-hand side, which
// every merge passes on; so the root of a tree tells whether all of it held.
#pragma once

#include <trispike/detail/algebra/certificate.hpp>
#include <trispike/detail/algebra/diffusion_merge.hpp>

namespace trispike::detail {

/// The unknowns on either side of a run of rows. `before` is NaN if they are not certified.
template <class V>
struct Neighbours {
  V before, after;

  TRISPIKE_INLINE Ends<V> ends() const { return {before, constant<V>(0), constant<V>(0), after}; }
};

template <class V>
TRISPIKE_INLINE V certified_if(bool holds, const V& value) {
  return select(holds, value, constant<V>(Limits<V>::not_a_number));
}
template <class V>
TRISPIKE_INLINE bool is_certified(const V& value) {
  return magnitude(real_part(value)) <= Limits<V>::infinity;
}

/// SPIKE's merge, which also carries the Certificate's bound on the condition number up the tree.
template <class V>
struct CertifiedMerge {
  using R = RealOf<V>;
  using Base = SpikeMerge<V>;
  using Seam = typename Base::Seam;
  struct Tip : Base::Tip {
    R first_bound, last_bound;
  };

  TRISPIKE_INLINE static Tip merge(const Tip& left, const Tip& right, Seam& seam) {
    typename Base::Replay unused;
    return merge(left, right, seam, unused);
  }
  TRISPIKE_INLINE static Tip merge(const Tip& left, const Tip& right, Seam& seam,
                                   typename Base::Replay& factors) {
    Tip merged;
    Base::merge_by(reciprocal(Base::pivot_of(left, right)), left, right, merged, seam, factors);
    const R y_bound =
        magnitude(factors.inverse) * mul_add(magnitude(factors.y_on_z), right.first_bound, left.last_bound);
    const R z_bound = mul_add(magnitude(factors.z_on_y), y_bound, right.first_bound);
    merged.first_bound = mul_add(magnitude(factors.first_on_z), z_bound, left.first_bound);
    merged.last_bound = mul_add(magnitude(factors.last_on_y), y_bound, right.last_bound);
    const bool bounded =
        both(both(seam.y.bounded(), seam.z.bounded()), both(merged.first.bounded(), merged.last.bounded()));
    merged.rhs.upper = certified_if(both(bounded, is_moderate(y_bound, z_bound)), merged.rhs.upper);
    return merged;
  }

  /// The neighbours of a whole system; see SpikeMerge::close().
  TRISPIKE_INLINE static Neighbours<V> close(const Tip& tip, bool periodic) {
    Ends<V> ends;
    Base::close(tip, periodic, ends, {Elimination::diagonal_pivoting, 0});
    bool holds = is_certified(tip.rhs.upper) && is_moderate(tip.first_bound, tip.last_bound);
    if (periodic) {
      const V one = constant<V>(1), inverse = reciprocal(V(one + -tip.first.after));
      const V spike = times(inverse, tip.first.before);
      const V pivot = mul_add(V(-tip.last.after), spike, V(one + -tip.last.before));
      const R first_bound = magnitude(inverse) * tip.first_bound;
      const R last_bound =
          magnitude(reciprocal(pivot)) * mul_add(magnitude(tip.last.after), first_bound, tip.last_bound);
      holds = holds && magnitude(spike) <= spike_limit && is_moderate(first_bound, last_bound);
    }
    return {certified_if(holds, ends.before), ends.after};
  }

 private:
  TRISPIKE_INLINE static bool is_moderate(const R& one, const R& other) {
    return both(one <= largest_certified_condition<V>, other <= largest_certified_condition<V>);
  }
};

/// The diffusion form is solved well whatever its condition, so only the range of its numbers is checked.
template <class V>
struct CertifiedDiffusionMerge {
  using Base = DiffusionMerge<V>;
  using Seam = typename Base::Seam;
  using Tip = typename Base::Tip;

  TRISPIKE_INLINE static Tip merge(const Tip& left, const Tip& right, Seam& seam) {
    Tip merged;
    typename Base::Replay unused;
    const unsigned flags = Base::merge(left, right, merged, seam, unused, {Elimination::diffusion, 0});
    merged.rhs.upper = certified_if(both(flags == 0, is_moderate(seam.rhs.upper)), merged.rhs.upper);
    return merged;
  }

  TRISPIKE_INLINE static Neighbours<V> close(const Tip& tip, bool periodic) {
    Ends<V> ends;
    const unsigned flags = Base::close(tip, periodic, ends, {Elimination::diffusion, 0});
    const bool holds =
        flags == 0 && is_certified(tip.rhs.upper) && is_moderate(ends.before) && is_moderate(ends.after);
    return {certified_if(holds, ends.before), ends.after};
  }

 private:
  /// Spikes sum to at most 1, so x is at most the sum of such terms over the levels of the tree.
  TRISPIKE_INLINE static bool is_moderate(const V& term) {
    return magnitude(term) <= Limits<V>::max * Limits<V>::eps;
  }
};

}  // namespace trispike::detail
