// One partition by cyclic reduction in registers, without pivoting (Chang and Hwu, 2014).
#pragma once

#include <trispike/detail/algebra/rows.hpp>
#include <trispike/detail/algebra/spike_merge.hpp>

namespace trispike::detail {

/// The round with stride s = 1, 2, 4, .. solves rows k = s-1, 3s-1, .. for
/// x[k] = y[k] + low[k] x[k-s] + high[k] x[k+s], and puts that into rows k-s and k+s. Index -1 is
/// x_before. The last row is left in x_before and x_after.
template <class V, int M>
class CyclicReduction {
  static_assert((M & (M - 1)) == 0, "cyclic reduction needs a power of two");
  using R = RealOf<V>;

 public:
  using Merge = SpikeMerge<V>;

  TRISPIKE_INLINE FlagsOf<V> reduce(Rows<V, M> rows, const Column<V, M>& f, typename Merge::Tip& tip,
                                    const GuardOf<V>& /*guard*/) {
    MaskOf<V> stable(true), dominant(true);
    y_ = f;
    each_forward([&](int k, int s) {
      Step& step = steps_[k];
      step.inverse = reciprocal(rows.b[k]);
      step.low = times(step.inverse, V(-rows.a[k]));
      step.high = times(step.inverse, V(-rows.c[k]));
      const R couplings = magnitude(step.low) + magnitude(step.high);
      stable = both(
          stable, both(magnitude(rows.b[k]) >= R(1024 * Limits<V>::eps), couplings <= R(dominance_limit<V>)));
      dominant = both(dominant, couplings <= R(1 + 64 * Limits<V>::eps));
      if (k + s < M) {
        step.in_next = rows.a[k + s];
        rows.b[k + s] = mul_add(step.in_next, step.high, rows.b[k + s]);
        rows.a[k + s] = times(step.in_next, step.low);
      }
      if (k - s >= 0) {
        step.in_previous = rows.c[k - s];
        rows.b[k - s] = mul_add(step.in_previous, step.low, rows.b[k - s]);
        rows.c[k - s] = times(step.in_previous, step.high);
      }
      eliminate(k, s);
    });
    tip.rhs = tip_rhs();
    tip.last = {steps_[M - 1].low, steps_[M - 1].high};
    tip.first = tip.last;
    TRISPIKE_UNROLL
    for (int round = rounds - 2; round >= 0; --round) {
      const Step& step = steps_[(1 << round) - 1];
      tip.first = {mul_add(step.high, tip.first.before, step.low), times(step.high, tip.first.after)};
    }
    // Cyclic reduction does not track signs, so Flag::NegativeSpike forbids large spikes in the merges above.
    return flag_if(!(stable && tip.first.bounded()), Flag::UsesFallback) |
           flag_if(!dominant, Flag::NotDominant) | FlagsOf<V>(Flag::NegativeSpike);
  }

  /// The partition's unknowns; without the right-hand side, their response to the ends alone.
  template <bool WithRhs = true>
  TRISPIKE_INLINE Column<V, M> expand(const Ends<V>& ends) const {
    Column<V, M> x;
    TRISPIKE_UNROLL
    for (int round = rounds - 1; round >= 0; --round) {
      const int s = 1 << round;
      TRISPIKE_UNROLL
      for (int k = s - 1; k < M; k += 2 * s) {
        const V low = mul_add(steps_[k].low, k - s >= 0 ? x.at[(k + M - s) % M] : ends.before,
                              WithRhs ? y_.at[k] : constant<V>(0));
        x.at[k] = mul_add(steps_[k].high, k + s < M ? x.at[(k + s) % M] : ends.after, low);
      }
    }
    return x;
  }

 private:
  static constexpr int rounds = Kokkos::bit_width(unsigned{M});

  struct Step {
    V inverse, low, high;
    V in_next, in_previous;  ///< The coefficients of x[k] in rows k+s and k-s
  };

  template <class Function>
  TRISPIKE_INLINE static void each_forward(const Function& function) {
    TRISPIKE_UNROLL
    for (int round = 0; round < rounds; ++round) {
      TRISPIKE_UNROLL
      for (int k = (1 << round) - 1; k < M; k += 2 << round) function(k, 1 << round);
    }
  }

  TRISPIKE_INLINE void eliminate(int k, int s) {
    const Step& step = steps_[k];
    y_.at[k] = times(step.inverse, y_.at[k]);
    if (k + s < M) y_.at[k + s] = mul_add(V(-step.in_next), y_.at[k], y_.at[k + s]);
    if (k - s >= 0) y_.at[k - s] = mul_add(V(-step.in_previous), y_.at[k], y_.at[k - s]);
  }

  TRISPIKE_INLINE RhsPair<V> tip_rhs() const {
    V first = y_.at[M - 1];
    TRISPIKE_UNROLL
    for (int round = rounds - 2; round >= 0; --round) {
      const int k = (1 << round) - 1;
      first = mul_add(steps_[k].high, first, y_.at[k]);
    }
    return {first, y_.at[M - 1]};
  }

  Step steps_[M];
  Column<V, M> y_;
};

}  // namespace trispike::detail
