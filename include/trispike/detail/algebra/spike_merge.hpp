// The merge of SPIKE: tips whose equations are solved for the first and the last unknown.
#pragma once

#include <trispike/detail/algebra/givens_merge.hpp>

namespace trispike::detail {

/// An unknown is its right-hand side + before * x_before + after * x_after.
template <class V>
struct Spikes {
  V before, after;

  TRISPIKE_INLINE V operator()(const V& rhs, const Ends<V>& ends) const {
    return mul_add(after, ends.after, mul_add(before, ends.before, rhs));
  }

  TRISPIKE_INLINE RealOf<V> size() const { return magnitude(before) + magnitude(after); }
  /// SPIKE's backward error grows with the spikes. NaN fails.
  TRISPIKE_INLINE MaskOf<V> bounded() const { return size() <= RealOf<V>(spike_limit); }
};

template <class V>
struct SpikeMerge {
  static constexpr bool guarded = true;

  struct Tip {
    RhsPair<V> rhs;
    Spikes<V> first, last;
  };

  /// The two unknowns at a seam, the left run's last (y) and the right run's first (z), in terms of
  /// the merged run's neighbours.
  struct Seam {
    RhsPair<V> rhs;
    Spikes<V> y, z;
  };

  /// All that a merge does to a right-hand side. p_on_q is the coefficient of q in the equation for p.
  struct Replay {
    V y_on_z, z_on_y, inverse, first_on_z, last_on_y;

    TRISPIKE_INLINE void operator()(const RhsPair<V>& left, const RhsPair<V>& right, RhsPair<V>& merged,
                                    RhsPair<V>& seam) const {
      seam.upper = times(inverse, mul_add(y_on_z, right.upper, left.lower));
      seam.lower = mul_add(z_on_y, seam.upper, right.upper);
      merged.upper = mul_add(first_on_z, seam.lower, left.upper);
      merged.lower = mul_add(last_on_y, seam.upper, right.lower);
    }
  };

  TRISPIKE_INLINE static V pivot_of(const Tip& left, const Tip& right) {
    return mul_add(V(-left.last.after), right.first.before, constant<V>(1));
  }

  /// Solves y = .. + v z, z = .. + w y for y and z, with the pivot 1 - v w.
  TRISPIKE_INLINE static FlagsOf<V> merge(const Tip& left, const Tip& right, Tip& merged, Seam& seam,
                                          Replay& replay, const GuardOf<V>& guard) {
    const V pivot = pivot_of(left, right);
    merge_by(reciprocal(pivot), left, right, merged, seam, replay);
    const auto bounded =
        both(both(seam.y.bounded(), seam.z.bounded()), both(merged.first.bounded(), merged.last.bounded()));
    if (!unlikely_branch(!all(both(bounded, real_part(pivot) >= RealOf<V>(GuardOf<V>::doubtful_pivot)))))
      return FlagsOf<V>(0);
    const RealOf<V> size = seam.y.size() + seam.z.size() + merged.first.size() + merged.last.size();
    return pivot_flags(pivot, guard) | guard.spike_flags(bounded, size);
  }

  /// The arithmetic of merge() without its guard, given the inverse of the pivot.
  template <class AnyTip>
  TRISPIKE_INLINE static void merge_by(const V& inverse, const AnyTip& left, const AnyTip& right,
                                       AnyTip& merged, Seam& seam, Replay& replay) {
    const V v = left.last.after;
    const V w = right.first.before;
    replay = {v, w, inverse, left.first.after, right.last.before};
    seam.y = {times(replay.inverse, left.last.before), times(replay.inverse, times(v, right.first.after))};
    seam.z = {times(w, seam.y.before), mul_add(w, seam.y.after, right.first.after)};
    merged.first = {mul_add(replay.first_on_z, seam.z.before, left.first.before),
                    times(replay.first_on_z, seam.z.after)};
    merged.last = {times(replay.last_on_y, seam.y.before),
                   mul_add(replay.last_on_y, seam.y.after, right.last.after)};
    replay(left.rhs, right.rhs, merged.rhs, seam.rhs);
  }

  /// Narrows the ends of a merged run to those of its left or right half, given the seam's equation for
  /// the unknown on its other side.
  TRISPIKE_INLINE static void descend(const Spikes<V>& spikes, const V& rhs, bool to_right, Ends<V>& ends) {
    const V neighbour = spikes(rhs, ends);
    ends.before = to_right ? neighbour : ends.before;
    ends.after = to_right ? ends.after : neighbour;
  }

  TRISPIKE_INLINE static void descend(const Seam& seam, bool to_right, Ends<V>& ends) {
    descend(to_right ? seam.y : seam.z, to_right ? seam.rhs.upper : seam.rhs.lower, to_right, ends);
  }

  /// The ends of a whole system. A partition with spikes needs only its two neighbours. In a ring, `before`
  /// is the last unknown and `after` the first; the first equation gives first = g + spike last, and the
  /// second then gives last.
  TRISPIKE_INLINE static FlagsOf<V> close(const Tip& tip, bool periodic, Ends<V>& ends,
                                          const GuardOf<V>& guard) {
    const V zero = constant<V>(0), one = constant<V>(1);
    ends = {zero, zero, zero, zero};
    if (!periodic) return FlagsOf<V>(0);
    const V first_pivot = one + -tip.first.after, inverse = reciprocal(first_pivot);
    const V g = times(inverse, tip.rhs.upper), spike = times(inverse, tip.first.before);
    const V last_pivot = mul_add(V(-tip.last.after), spike, V(one + -tip.last.before));
    ends.before = times(reciprocal(last_pivot), mul_add(tip.last.after, g, tip.rhs.lower));
    ends.after = mul_add(spike, ends.before, g);
    return pivot_flags(first_pivot, guard) | pivot_flags(last_pivot, guard) |
           guard.spike_flags(Spikes<V>{spike, zero}.bounded(), magnitude(spike));
  }

  TRISPIKE_INLINE static detail::Tip<V> general(const Tip& tip) {
    const V zero = constant<V>(0);
    const V one = constant<V>(1);
    return {tip.rhs,
            {-tip.first.before, one, zero, -tip.first.after},
            {-tip.last.before, zero, one, -tip.last.after}};
  }
  TRISPIKE_INLINE static Tip from_general(const detail::Tip<V>& tip) {
    return {tip.rhs, {-tip.upper.before, -tip.upper.after}, {-tip.lower.before, -tip.lower.after}};
  }

  /// The tip of no rows: first = after, and last = before.
  TRISPIKE_INLINE static Tip transparent() { return {{0, 0}, {0, 1}, {1, 0}}; }

  /// The signs of a tip's terms. They are all that the merges above a run with bounded spikes must know of
  /// its signs, since the run's own rounding is within the error bound for any signs.
  TRISPIKE_INLINE static FlagsOf<V> sign_flags(const Tip& tip) {
    SignTracker<V> signs;
    signs.see_rhs(tip.rhs.upper);
    signs.see_rhs(tip.rhs.lower);
    signs.see_spike(tip.first.before);
    signs.see_spike(tip.first.after);
    signs.see_spike(tip.last.before);
    signs.see_spike(tip.last.after);
    return signs.flags();
  }

 private:
  /// If no spike of either tip is negative and the pivot is positive, no merged spike is negative. So a real
  /// pivot fails unless it is positive. A complex pivot whose real part is not positive only sets
  /// Flag::NegativeSpike, except under Method::Monotone.
  TRISPIKE_INLINE static FlagsOf<V> pivot_flags(const V& pivot, const GuardOf<V>& guard) {
    if (RealNumber<V> || guard.is_monotone()) return guard.pivot_flags(real_part(pivot));
    return guard.pivot_flags(magnitude(pivot)) |
           flag_if(real_part(pivot) <= RealOf<V>(0), Flag::NegativeSpike);
  }
};

}  // namespace trispike::detail
