// The merges above the tile also solve for a probe: a second right-hand side, with entries no larger than
// their rows, whose signs are chosen on the way up to make its solution grow. The size of that solution
// is a lower bound on the condition number, as in LINPACK's estimate. A test on pivots cannot do this,
// because the rounding error in a zero pivot grows with the number of rows. The probe's solution grows
// with the number of rows too.
#pragma once

#include <trispike/detail/algebra/periodic_padding.hpp>

namespace trispike::detail {

/// A tip or a seam, with the probe's right-hand side beside its own.
template <class AnyTip, class V>
struct WithProbe {
  AnyTip base;
  RhsPair<V> probe;
};

template <class V>
struct ProbedEnds : Ends<V> {
  Ends<V> probe;
};

/// z / |z| to a few digits, or 1 if z is next to zero.
template <class V>
TRISPIKE_INLINE V phase_of(const V& z) {
  if constexpr (ComplexNumber<V>) {
    if (!(magnitude(z) >= 2 * Limits<V>::min)) return constant<V>(1);
    const V moderate = times(scale_for(exponent_bits(z), RealOf<V>(0)), z);
    return times(rough_rsqrt(square(moderate)), moderate);
  } else {
    return with_sign_of(V(1), z);
  }
}

/// The number of modulus 1 by which `other` is to be multiplied, so that its sum with `one` is longest.
template <class V>
TRISPIKE_INLINE V aligning_phase(const RhsPair<V>& one, const RhsPair<V>& other) {
  return phase_of(mul_add(one.lower, conjugate(other.lower), times(one.upper, conjugate(other.upper))));
}

template <class V>
TRISPIKE_INLINE RhsPair<V> sum_with_phase(const RhsPair<V>& one, const V& phase, const RhsPair<V>& other) {
  return {mul_add(phase, other.upper, one.upper), mul_add(phase, other.lower, one.lower)};
}

/// The probe's right-hand side for the tip of a lowest tile. It is made from the tip alone, so the row kernel
/// does no work for it.
///
/// An equation of a rotated tip is a unit vector times the tile's rows, so that vector, taken as a source,
/// gives the equation the right-hand side 1. A spike is the response to a source in an end row, and that
/// source is at most half the size of a dominant row. Dominant rows also form a chain of conductances, whose
/// sum times the sum of their resistances is at least rows^2. So a source in every row acts like a source at
/// the ends of rows^2 times the smaller far-end spike. The probe takes a small fraction of that.
template <class V>
TRISPIKE_INLINE RhsPair<V> first_probe(const Tip<V>& tip, unsigned flags, int rows) {
  using R = RealOf<V>;
  if (has(flags, Flag::UsesFallback)) return {constant<V>(0.25), constant<V>(0.25)};
  const RhsPair<V> w{tip.upper.before, tip.lower.before}, v{tip.upper.after, tip.lower.after};
  const RhsPair<V> sum = sum_with_phase(w, aligning_phase(w, v), v);
  const R of_all_rows = square(static_cast<R>(rows) / 8) * smaller(magnitude(w.lower), magnitude(v.upper));
  const R size = has(flags, Flag::NotDominant) ? 1 : of_all_rows > 2 ? of_all_rows : 2;
  return {times(size, sum.upper), times(size, sum.lower)};
}

/// `Base` is SpikeMerge or GivensMerge. Bounded spikes keep an unknown within a few times its neighbours and
/// its seam's right-hand side, so with SpikeMerge the probe's size is checked on the way up the tree. With
/// rotations, and past large spikes, it is checked on the way down.
template <class Base, class V>
struct ProbedMerge {
  using Tip = WithProbe<typename Base::Tip, V>;
  using Seam = WithProbe<typename Base::Seam, V>;
  using Replay = typename Base::Replay;
  static constexpr bool guarded = Base::guarded;

  TRISPIKE_INLINE static unsigned merge(const Tip& left, const Tip& right, Tip& merged, Seam& seam,
                                        Replay& replay, const GuardOf<V>& guard) {
    const unsigned flags = Base::merge(left.base, right.base, merged.base, seam.base, replay, guard);
    if constexpr (guarded) {
      const V phase = phase_of(times(left.probe.lower, conjugate(times(replay.y_on_z, right.probe.upper))));
      replay(left.probe, {times(phase, right.probe.upper), times(phase, right.probe.lower)}, merged.probe,
             seam.probe);
      // The seam's right-hand side is its unknown less what the spikes bring.
      return flags | size_flag(seam.probe.upper, guard, 1 + seam.base.y.size()) |
             size_flag(seam.probe.lower, guard, 1 + seam.base.z.size());
    } else {
      // Rotations keep the 2-norm, so a sign that enlarges the seam's probe shrinks the tip's. The sign is
      // chosen to enlarge the tip's.
      RhsPair<V> left_tip, left_seam, right_tip, right_seam;
      replay.left_column(left.probe.upper, left.probe.lower, left_tip.upper, left_tip.lower, left_seam.upper,
                         left_seam.lower);
      replay.right_column(right.probe.upper, right.probe.lower, right_tip.upper, right_tip.lower,
                          right_seam.upper, right_seam.lower);
      const V phase = aligning_phase(left_tip, right_tip);
      merged.probe = sum_with_phase(left_tip, phase, right_tip);
      seam.probe = sum_with_phase(left_seam, phase, right_seam);
      return flags;
    }
  }

  TRISPIKE_INLINE static void descend(Seam seam, bool to_right, ProbedEnds<V>& ends) {
    Base::descend(seam.base, to_right, ends);
    seam.base.rhs = seam.probe;
    Base::descend(seam.base, to_right, ends.probe);
  }

  TRISPIKE_INLINE static unsigned close(Tip tip, bool periodic, ProbedEnds<V>& ends,
                                        const GuardOf<V>& guard) {
    const unsigned flags = Base::close(tip.base, periodic, ends, guard);
    if (guarded && !periodic) return flags;
    tip.base.rhs = tip.probe;
    Base::close(tip.base, periodic, ends.probe, guard);
    return flags | size_flag(ends.probe.before, guard) | size_flag(ends.probe.after, guard);
  }

  /// Returns Flag::IllConditioned if `value` proves the probe's solution huge. `value` is at most `allowance`
  /// times an entry of that solution.
  TRISPIKE_INLINE static unsigned size_flag(const V& value, const GuardOf<V>& guard,
                                            RealOf<V> allowance = 1) {
    return flag_if(square(value) > square(allowance * guard.huge_ratio), Flag::IllConditioned);
  }

  TRISPIKE_INLINE static auto general(const Tip& tip) {
    return WithProbe<detail::Tip<V>, V>{Base::general(tip.base), tip.probe};
  }
  TRISPIKE_INLINE static Tip transparent() { return {Base::transparent(), {0, 0}}; }
};

template <class Base, class V>
inline constexpr bool rotates<ProbedMerge<Base, V>> = rotates<Base>;

template <class V>
TRISPIKE_INLINE void make_padding_exact(WithProbe<Tip<V>, V>& tip, unsigned flags) {
  make_padding_exact(tip.base, flags);
  if (!has(flags, Flag::RealRows)) tip.probe = {0, 0};
}

}  // namespace trispike::detail
