// Where the spikes of a run of rows die out within it, its tip splits into an equation at each end.
// A seam between two such runs is then a 2x2 system, whatever the other rows hold.
#pragma once

#include <trispike/detail/algebra/givens_merge.hpp>

namespace trispike::detail {

/// on_left y + on_right z = rhs, where y is the last unknown before a seam and z the first after it.
template <class V>
struct SeamEquation {
  V on_left, on_right, rhs;
};

template <class V>
struct SplitTip {
  using R = RealOf<V>;
  /// The most that an equation may drop. It is a unit combination of rows whose sizes are at least 2, so the
  /// backward error grows by at most half of this. The tip's own rounding leaves about eps.
  static constexpr R largest_dropped = 6 * Limits<V>::eps;

  SeamEquation<V> first, last;
  bool holds;

  /// Each equation is the combination that lacks the larger column of the other end. Together they must still
  /// be a well-conditioned basis of the tip's equations.
  TRISPIKE_INLINE static SplitTip of(const Tip<V>& tip) {
    const Ends<V>&upper = tip.upper, &lower = tip.lower;
    const RhsPair<V> before{upper.before, lower.before}, first{upper.first, lower.first};
    const RhsPair<V> last{upper.last, lower.last}, after{upper.after, lower.after};
    const Rotation<V, V> at_first = without_larger(last, after), at_last = without_larger(before, first);
    const auto entry = [](const Rotation<V, V>& rotation, const RhsPair<V>& column)
                           TRISPIKE_INLINE_LAMBDA { return rotation.rest(column.upper, column.lower); };
    const R first_drops = magnitude(entry(at_first, last)) + magnitude(entry(at_first, after));
    const R last_drops = magnitude(entry(at_last, before)) + magnitude(entry(at_last, first));
    const R sine = magnitude(entry(at_first, {at_last.c, at_last.s}));
    return {{entry(at_first, before), entry(at_first, first), entry(at_first, tip.rhs)},
            {entry(at_last, last), entry(at_last, after), entry(at_last, tip.rhs)},
            both(both(first_drops <= largest_dropped, last_drops <= largest_dropped), sine >= R(0.9))};
  }

 private:
  TRISPIKE_INLINE static Rotation<V, V> without_larger(const RhsPair<V>& one, const RhsPair<V>& other) {
    const bool takes_one =
        add_square(one.upper, square(one.lower)) >= add_square(other.upper, square(other.lower));
    R length;
    return rotation_of(nonzero(select(takes_one, one.upper, other.upper)),
                       select(takes_one, one.lower, other.lower), length);
  }
};

/// Solves for y and z from the equations of the runs on a seam's left and right. It returns false if a pivot
/// is small.
template <class V>
TRISPIKE_INLINE bool solve_seam(const SeamEquation<V>& left, const SeamEquation<V>& right,
                                const GuardOf<V>& guard, V& y, V& z) {
  const V zero = constant<V>(0);
  const Tip<V> system{{left.rhs, right.rhs},
                      {zero, left.on_left, left.on_right, zero},
                      {zero, right.on_left, right.on_right, zero}};
  Ends<V> solution;
  const unsigned flags = GivensMerge<V>::close(system, false, solution, guard);
  y = solution.first, z = solution.last;
  return flags == 0;
}

}  // namespace trispike::detail
