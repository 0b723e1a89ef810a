// One partition of the diffusion form, whose rows hold G[k-1], H[k] and G[k] as a, b and c.
#pragma once

#include <trispike/detail/algebra/diffusion_merge.hpp>
#include <trispike/detail/algebra/rows.hpp>

namespace trispike::detail {

/// Gaussian elimination leaves x[k] = g + w x_before + u x[k+1]. With the slack s = 1 - w - u, the next
/// pivot a + H + c - a u is (a s + H) + a w + c. Nothing is subtracted, so for f >= 0 every number
/// has a small relative error.
template <class V, int M>
class Diffusion {
 public:
  using Merge = DiffusionMerge<V>;

  TRISPIKE_INLINE FlagsOf<V> reduce(const Rows<V, M>& rows, const Column<V, M>& f, typename Merge::Tip& tip,
                                    const GuardOf<V>& /*guard*/) {
    FlagsOf<V> flags(0);
    RealOf<V> least(0);
    V spike = constant<V>(1), slack = constant<V>(0);
    Step steps[M];
    TRISPIKE_UNROLL
    for (int k = 0; k < M; ++k) {
      least =
          smaller(smaller(least, real_part(rows.b[k])), smaller(real_part(rows.a[k]), real_part(rows.c[k])));
      spike = times(rows.a[k], spike);
      slack = mul_add(rows.a[k], slack, rows.b[k]);
      const V inverse = invert_sum(V(slack + spike + rows.c[k]), flags);
      steps[k] = {inverse, rows.a[k], times(inverse, rows.c[k])};
      w_.at[k] = spike = times(inverse, spike);
      slack_.at[k] = slack = times(inverse, slack);
      v_.at[k] = k + 1 < M ? constant<V>(0) : steps[k].upper;
    }
    substitute(steps, w_);
    substitute(steps, v_);
    substitute(steps, slack_);
    tip = {solve(steps, f), spikes(0), spikes(M - 1), {slack_.at[0], slack_.at[M - 1]}};
    return flags | flag_if(least < RealOf<V>(0), Flag::NeedsPivoting);
  }

  /// The partition's unknowns; without the right-hand side, their response to the ends alone.
  template <bool WithRhs = true>
  TRISPIKE_INLINE Column<V, M> expand(const Ends<V>& ends) const {
    Column<V, M> x;
    TRISPIKE_UNROLL
    for (int k = 0; k < M; ++k) x.at[k] = spikes(k)(WithRhs ? g_.at[k] : constant<V>(0), ends);
    return x;
  }

  TRISPIKE_INLINE const Column<V, M>& slack() const { return slack_; }

 private:
  struct Step {
    V inverse, below, upper;
  };

  TRISPIKE_INLINE static void substitute(const Step (&steps)[M], Column<V, M>& column) {
    TRISPIKE_UNROLL
    for (int k = M - 2; k >= 0; --k) column.at[k] = mul_add(steps[k].upper, column.at[k + 1], column.at[k]);
  }

  TRISPIKE_INLINE RhsPair<V> solve(const Step (&steps)[M], const Column<V, M>& f) {
    V previous = constant<V>(0);
    TRISPIKE_UNROLL
    for (int k = 0; k < M; ++k)
      g_.at[k] = previous = times(steps[k].inverse, mul_add(steps[k].below, previous, f.at[k]));
    substitute(steps, g_);
    return {g_.at[0], g_.at[M - 1]};
  }

  TRISPIKE_INLINE Spikes<V> spikes(int k) const { return {w_.at[k], v_.at[k]}; }

  Column<V, M> g_, w_, v_, slack_;
};

}  // namespace trispike::detail
