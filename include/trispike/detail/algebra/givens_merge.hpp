// The merge of general tips: two unknowns are rotated out of four equations.
#pragma once

#include <trispike/detail/algebra/rotation.hpp>
#include <trispike/detail/algebra/tip.hpp>

namespace trispike::detail {

/// The unknowns at the seam are y, the left run's last, and z, the right run's first. One rotation in each
/// tip leaves y in two equations, and a third rotation leaves it in one. Two more rotations leave z in one
/// other equation. The two equations that hold neither y nor z are the merged tip. This is a step of a QR
/// factorisation, so it is backward stable whatever the blocks are.
template <class V>
struct GivensMerge {
  using R = RealOf<V>;
  using Tip = detail::Tip<V>;
  static constexpr bool guarded = false;

  /// The equations y + y_on_z z + dot(Seam::y, ends) = rhs.upper and z + dot(Seam::z, ends) = rhs.lower.
  struct Seam {
    RhsPair<V> rhs;
    Ends<V> y, z;
    V y_on_z;
  };

  /// All that a merge does to a right-hand side. Scratch holds it as words of V.
  struct alignas(sizeof(V)) Replay {
    Rotation<V, V> left, right, first_z;
    Rotation<R, V> second_z;
    Rotation<R, R> both_y;
    R y_inverse, z_inverse;

    TRISPIKE_INLINE void operator()(const RhsPair<V>& l, const RhsPair<V>& r, RhsPair<V>& merged,
                                    RhsPair<V>& seam) const {
      column(left.kept(l.upper, l.lower), left.rest(l.upper, l.lower), right.kept(r.upper, r.lower),
             right.rest(r.upper, r.lower), merged.upper, merged.lower, seam.upper, seam.lower);
    }

    /// Applies the last three rotations to one column of the four equations, after each tip's own rotation.
    TRISPIKE_INLINE void column(const V& left_y, const V& left_z, const V& right_y, const V& right_z,
                                V& upper, V& lower, V& y, V& z) const {
      y = both_y.scaled(y_inverse).kept(left_y, right_y);
      upper = first_z.rest(left_z, right_z);
      finish(first_z.kept(left_z, right_z), both_y.rest(left_y, right_y), lower, z);
    }

    /// Applies all rotations to a column that only the left tip has.
    TRISPIKE_INLINE void left_column(const V& in_upper, const V& in_lower, V& upper, V& lower, V& y,
                                     V& z) const {
      const V with_y = left.kept(in_upper, in_lower), with_z = left.rest(in_upper, in_lower);
      y = both_y.scaled(y_inverse).kept_of_upper(with_y);
      upper = first_z.rest_of_upper(with_z);
      finish(first_z.kept_of_upper(with_z), both_y.rest_of_upper(with_y), lower, z);
    }

    TRISPIKE_INLINE void right_column(const V& in_upper, const V& in_lower, V& upper, V& lower, V& y,
                                      V& z) const {
      const V with_y = right.kept(in_upper, in_lower), with_z = right.rest(in_upper, in_lower);
      y = both_y.scaled(y_inverse).kept_of_lower(with_y);
      upper = first_z.rest_of_lower(with_z);
      finish(first_z.kept_of_lower(with_z), both_y.rest_of_lower(with_y), lower, z);
    }

    TRISPIKE_INLINE void finish(const V& with_z, const V& without_y, V& lower, V& z) const {
      z = second_z.scaled(z_inverse).kept(with_z, without_y);
      lower = second_z.rest(with_z, without_y);
    }
  };

  TRISPIKE_INLINE static FlagsOf<V> merge(const Tip& l, const Tip& r, Tip& merged, Seam& seam, Replay& q,
                                          const GuardOf<V>& guard) {
    R left_y, right_y, y_pivot, first_z, z_pivot;
    q.left = rotation_of(nonzero(l.upper.last), l.lower.last, left_y);
    q.right = rotation_of(nonzero(r.upper.before), r.lower.before, right_y);
    q.both_y = rotation_of(left_y, right_y, y_pivot);
    q.y_inverse = reciprocal(y_pivot);

    const V z_left = q.left.kept(l.upper.after, l.lower.after);
    const V z_right = q.right.kept(r.upper.first, r.lower.first);
    seam.y_on_z = q.both_y.scaled(q.y_inverse).kept(z_left, z_right);
    q.first_z = rotation_of(nonzero(q.left.rest(l.upper.after, l.lower.after)),
                            q.right.rest(r.upper.first, r.lower.first), first_z);
    q.second_z = rotation_of(first_z, q.both_y.rest(z_left, z_right), z_pivot);
    q.z_inverse = reciprocal(z_pivot);

    Ends<V>&upper = merged.upper, &lower = merged.lower;
    q.left_column(l.upper.before, l.lower.before, upper.before, lower.before, seam.y.before, seam.z.before);
    q.left_column(l.upper.first, l.lower.first, upper.first, lower.first, seam.y.first, seam.z.first);
    q.right_column(r.upper.last, r.lower.last, upper.last, lower.last, seam.y.last, seam.z.last);
    q.right_column(r.upper.after, r.lower.after, upper.after, lower.after, seam.y.after, seam.z.after);
    q(l.rhs, r.rhs, merged.rhs, seam.rhs);

    PivotCheck<R> pivots(guard);
    pivots.see(y_pivot);
    pivots.see(z_pivot);
    return pivots.flags();
  }

  /// Narrows the ends of a merged run to those of its left or right half.
  TRISPIKE_INLINE static void descend(const Seam& seam, bool to_right, Ends<V>& ends) {
    const V z = remainder(seam.rhs.lower, seam.z, ends);
    const V y = mul_add(V(-seam.y_on_z), z, remainder(seam.rhs.upper, seam.y, ends));
    ends = to_right ? Ends<V>{y, z, ends.last, ends.after} : Ends<V>{ends.before, ends.first, y, z};
  }

  /// The ends of a whole system, which has no unknown before or after it; in a ring, those neighbours are its
  /// last and its first unknown.
  TRISPIKE_INLINE static FlagsOf<V> close(Tip tip, bool periodic, Ends<V>& ends, const GuardOf<V>& guard) {
    if (periodic) {
      tip.upper.first = tip.upper.first + tip.upper.after;
      tip.upper.last = tip.upper.last + tip.upper.before;
      tip.lower.first = tip.lower.first + tip.lower.after;
      tip.lower.last = tip.lower.last + tip.lower.before;
    }
    R first_pivot;
    const auto rotation = rotation_of(nonzero(tip.upper.first), tip.lower.first, first_pivot);
    const V last_pivot = nonzero(rotation.rest(tip.upper.last, tip.lower.last));
    ends.last = times(reciprocal(last_pivot), rotation.rest(tip.rhs.upper, tip.rhs.lower));
    ends.first =
        times(reciprocal(first_pivot), mul_add(V(-rotation.kept(tip.upper.last, tip.lower.last)), ends.last,
                                               rotation.kept(tip.rhs.upper, tip.rhs.lower)));
    ends.before = periodic ? ends.last : constant<V>(0);
    ends.after = periodic ? ends.first : constant<V>(0);
    PivotCheck<R> pivots(guard);
    pivots.see(first_pivot);
    pivots.see(magnitude(last_pivot));
    return pivots.flags();
  }

  TRISPIKE_INLINE static Tip general(const Tip& tip) { return tip; }
  TRISPIKE_INLINE static Tip from_general(const Tip& tip) { return tip; }

  /// The tip of no rows: first = after, and last = before.
  TRISPIKE_INLINE static Tip transparent() { return {{0, 0}, {0, 1, 0, -1}, {-1, 0, 1, 0}}; }

 private:
  TRISPIKE_INLINE static V remainder(const V& rhs, const Ends<V>& coefficients, const Ends<V>& ends) {
    V sum = mul_add(V(-coefficients.before), ends.before, rhs);
    sum = mul_add(V(-coefficients.first), ends.first, sum);
    sum = mul_add(V(-coefficients.last), ends.last, sum);
    return mul_add(V(-coefficients.after), ends.after, sum);
  }
};

}  // namespace trispike::detail
