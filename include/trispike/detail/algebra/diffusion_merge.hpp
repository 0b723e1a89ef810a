// The merge of SPIKE for the diffusion form, without a subtraction.
#pragma once

#include <trispike/detail/algebra/spike_merge.hpp>

namespace trispike::detail {

/// A pivot of the diffusion form is a sum of terms that are not negative. It is accurate however small it is,
/// until those terms underflow.
template <class V>
TRISPIKE_INLINE V invert_sum(const V& pivot, FlagsOf<V>& flags) {
  using R = RealOf<V>;
  const MaskOf<V> zero = magnitude(real_part(pivot)) < R(Limits<V>::min);
  flags = flags | flag_if(zero, Flag::ZeroPivot) |
          flag_if(real_part(pivot) < R(Limits<V>::min / Limits<V>::eps), Flag::SmallPivot);
  return times(reciprocal(select(zero, R(1), real_part(pivot))), constant<V>(1));
}

/// In this form an unknown's spikes w and v, and its slack 1 - w - v, are never negative. Since A times a
/// vector of ones is H, the slack is the g of the right-hand side H, and is merged as a right-hand side is.
/// Every 1 - w that SPIKE needs is then computed as v + slack.
template <class V>
struct DiffusionMerge {
  using Spike = SpikeMerge<V>;
  using Seam = typename Spike::Seam;
  using Replay = typename Spike::Replay;
  static constexpr bool guarded = false;

  struct Tip {
    RhsPair<V> rhs;
    Spikes<V> first, last;
    RhsPair<V> slack;
  };

  /// The pivot 1 - v w is (1 - v) + v (1 - w).
  TRISPIKE_INLINE static FlagsOf<V> merge(const Tip& left, const Tip& right, Tip& merged, Seam& seam,
                                          Replay& replay, const GuardOf<V>& /*guard*/) {
    FlagsOf<V> flags(0);
    const V pivot = mul_add(left.last.after, V(right.first.after + right.slack.upper),
                            V(left.last.before + left.slack.lower));
    Spike::merge_by(invert_sum(pivot, flags), left, right, merged, seam, replay);
    RhsPair<V> of_seam;
    replay(left.slack, right.slack, merged.slack, of_seam);
    return flags;
  }

  TRISPIKE_INLINE static void descend(const Seam& seam, bool to_right, Ends<V>& ends) {
    const V y = seam.y(seam.rhs.upper, ends), z = seam.z(seam.rhs.lower, ends);
    ends.before = to_right ? y : ends.before;
    ends.after = to_right ? ends.after : z;
  }

  /// The ends of a whole system. In a ring, `before` is the last unknown and `after` the first. A chain has
  /// no neighbours, so its ends are zero.
  TRISPIKE_INLINE static FlagsOf<V> close(const Tip& tip, bool periodic, Ends<V>& ends,
                                          const GuardOf<V>& /*guard*/) {
    const V zero = constant<V>(0);
    ends = {zero, zero, zero, zero};
    FlagsOf<V> flags(0);
    if (!periodic) return flags;
    const V inverse = invert_sum(V(tip.first.before + tip.slack.upper), flags);
    const V weight = times(tip.last.after, inverse);
    ends.before = times(invert_sum(mul_add(weight, tip.slack.upper, tip.slack.lower), flags),
                        mul_add(weight, tip.rhs.upper, tip.rhs.lower));
    ends.after = times(inverse, mul_add(tip.first.before, ends.before, tip.rhs.upper));
    return flags;
  }

  // A Record holds the ten numbers of a general tip, so the slack is stored in two coefficients that SPIKE's
  // format leaves constant.
  TRISPIKE_INLINE static detail::Tip<V> general(const Tip& tip) {
    const V zero = constant<V>(0);
    return {tip.rhs,
            {tip.first.before, tip.slack.upper, zero, tip.first.after},
            {tip.last.before, zero, tip.slack.lower, tip.last.after}};
  }
  TRISPIKE_INLINE static Tip from_general(const detail::Tip<V>& tip) {
    return {tip.rhs,
            {tip.upper.before, tip.upper.after},
            {tip.lower.before, tip.lower.after},
            {tip.upper.first, tip.lower.last}};
  }

  TRISPIKE_INLINE static Tip transparent() { return {{0, 0}, {0, 1}, {1, 0}, {0, 0}}; }
};

}  // namespace trispike::detail
