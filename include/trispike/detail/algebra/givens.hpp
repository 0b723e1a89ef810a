// One partition by Givens rotations.
#pragma once

#include <trispike/detail/algebra/givens_merge.hpp>
#include <trispike/detail/algebra/rows.hpp>

namespace trispike::detail {

/// Rows 0 and 1 are a tip. Each further row is added to the tip by rotating the tip's last unknown out of the
/// three equations that hold it; the equation that keeps it is saved for the way back.
template <class V, int M>
class Givens {
  static_assert(M > 2);
  using R = RealOf<V>;
  using Mask = MaskOf<V>;

 public:
  using Merge = GivensMerge<V>;

  TRISPIKE_INLINE FlagsOf<V> reduce(const Rows<V, M>& rows, const Column<V, M>& f, Tip<V>& tip,
                                    const GuardOf<V>& guard) {
    const V zero = constant<V>(0);
    Ends<V> p{rows.a[0], rows.b[0], rows.c[0], zero};
    Ends<V> q{zero, rows.a[1], rows.b[1], rows.c[1]};
    tip.rhs = {f.at[0], f.at[1]};
    PivotCheck<R> pivots(guard);
    TRISPIKE_UNROLL
    for (int k = 2; k < M; ++k) {
      Step step;
      SolvedRow& saved = solved_[k - 2];
      // Rounding errors in the rows that pad a ring would add up in its corner, so those rows
      // are eliminated exactly.
      const Mask padding = Mask(rows.pads_ring) && !(CountOf<V>(k) < rows.count);
      const Ends<V> old_p = p, old_q = q;
      if (std::is_same_v<Mask, bool> && any(padding)) {
        step = {};
        saved = {};
        skip_padding_row(Mask(true), old_p, old_q, p, q, step, saved);
        continue;
      }
      R length, pivot;
      step.within_tip = rotation_of(nonzero(q.last), p.last, length);
      const Rotation<V, V>& first = step.within_tip;
      const V before = first.kept(q.before, p.before);
      const V first_unknown = first.kept(q.first, p.first);
      const V next = first.kept_of_upper(q.after);
      p = {first.rest(q.before, p.before), first.rest(q.first, p.first), first.rest_of_upper(q.after), zero};

      step.with_row = rotation_of(length, rows.a[k], pivot);
      const Rotation<R, V>& second = step.with_row;
      q = {second.rest_of_upper(before), second.rest_of_upper(first_unknown), second.rest(next, rows.b[k]),
           second.rest_of_lower(rows.c[k])};

      pivots.see(pivot);
      step.inverse = reciprocal(pivot);
      const Rotation<R, V> solved = second.scaled(step.inverse);
      saved.row = {solved.kept_of_upper(before), solved.kept_of_upper(first_unknown),
                   solved.kept(next, rows.b[k]), solved.kept_of_lower(rows.c[k])};
      if (rows.pads_ring && any(padding)) skip_padding_row(padding, old_p, old_q, p, q, step, saved);
      saved.rhs = step.take_in(tip.rhs, f.at[k]);
    }
    tip.upper = p;
    tip.lower = q;
    return pivots.flags() | FlagsOf<V>(Flag::NegativeSpike);
  }

  TRISPIKE_INLINE Column<V, M> expand(const Ends<V>& ends) const {
    Column<V, M> x;
    x.at[0] = ends.first;
    x.at[M - 1] = ends.last;
    TRISPIKE_UNROLL
    for (int k = M - 2; k > 0; --k) {
      const SolvedRow& step = solved_[k - 1];
      V sum = mul_add(V(-step.row.before), ends.before, step.rhs);
      sum = mul_add(V(-step.row.first), ends.first, sum);
      sum = mul_add(V(-step.row.after), k + 2 < M ? x.at[(k + 2) % M] : ends.after, sum);
      x.at[k] = mul_add(V(-step.row.last), x.at[k + 1], sum);
    }
    return x;
  }

 private:
  /// x[k] + row . (x_before, x[0], x[k+1], x[k+2]) = rhs
  struct SolvedRow {
    Ends<V> row;
    V rhs;
  };

  /// The elimination of x[k]
  struct Step {
    Rotation<V, V> within_tip;
    Rotation<R, V> with_row;
    R inverse;

    /// Gives the right-hand side of the solved row.
    TRISPIKE_INLINE V take_in(RhsPair<V>& tip, const V& f) {
      const V kept = within_tip.kept(tip.lower, tip.upper);
      tip = {within_tip.rest(tip.lower, tip.upper), with_row.rest(kept, f)};
      return with_row.scaled(inverse).kept(kept, f);
    }
  };

  /// The step for the row x[k-1] = x[k+1]: the tip's last unknown and the one after it change places, and its
  /// right-hand side stays.
  TRISPIKE_INLINE static void skip_padding_row(const Mask& padding, const Ends<V>& old_p,
                                               const Ends<V>& old_q, Ends<V>& p, Ends<V>& q, Step& step,
                                               SolvedRow& saved) {
    const V zero = constant<V>(0), one = constant<V>(1), minus_one = constant<V>(-1);
    const auto set = [&](auto& value, const auto& exact) { value = select(padding, exact, value); };
    const auto set_all = [&](Ends<V>& ends, const Ends<V>& exact) {
      set(ends.before, exact.before);
      set(ends.first, exact.first);
      set(ends.last, exact.last);
      set(ends.after, exact.after);
    };
    set_all(p, {old_p.before, old_p.first, old_p.after, old_p.last});
    set_all(q, {old_q.before, old_q.first, old_q.after, old_q.last});
    set_all(saved.row, {zero, zero, zero, minus_one});
    set(step.within_tip.c, one);
    set(step.within_tip.s, zero);
    set(step.with_row.c, R(0));
    set(step.with_row.s, minus_one);
    set(step.inverse, R(0));
  }

  SolvedRow solved_[M - 2];
};

}  // namespace trispike::detail
