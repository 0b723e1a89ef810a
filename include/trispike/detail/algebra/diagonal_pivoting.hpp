// One partition by 1x1 and 2x2 diagonal pivoting (Bunch; Erway and Marcia; Chang, Stratton, Kim and Hwu).
#pragma once

#include <trispike/detail/algebra/rows.hpp>
#include <trispike/detail/algebra/spike_merge.hpp>

namespace trispike::detail {

/// Leaves x[k] = g[k] + w[k] x_before + v[k] x_after.
///
/// With kappa = (sqrt 5 - 1) / 2, row k is a 1x1 pivot if |b[k]| sigma >= kappa |c[k] a[k+1]|, and
/// otherwise a 2x2 pivot with row k+1. Sigma bounds the entries nearby, so on scaled rows it is a
/// constant. A 2x2 pivot has |b[k]| < |a[k+1]|, so it is factored by exchanging its rows; its second row
/// then always passes as a 1x1 pivot. Every row therefore takes the same steps, and no thread diverges.
///
/// An M-matrix has |c[k] a[k+1] / b[k]| < |b[k+1]| <= sigma, so its rows are never exchanged.
/// Method::Monotone is the same elimination with an infinite sigma.
template <class V, int M>
class DiagonalPivoting {
  using R = RealOf<V>;
  using Mask = MaskOf<V>;

 public:
  using Merge = SpikeMerge<V>;

  TRISPIKE_INLINE FlagsOf<V> reduce(const Rows<V, M>& rows, const Column<V, M>& f, typename Merge::Tip& tip,
                                    const GuardOf<V>& guard) {
    const Mask dominant = is_dominant(rows);
    const FlagsOf<V> flags = all(dominant)
                                 ? eliminate<false>(rows, f, Mask(true), guard)
                                 : eliminate<true>(rows, f, is_pack ? dominant : Mask(false), guard);
    const auto end = [&](int k) {
      return Spikes<V>{with_positive_zero(w_.at[k]), with_positive_zero(v_.at[k])};
    };
    tip = {{with_positive_zero(g_.at[0]), with_positive_zero(g_.at[M - 1])}, end(0), end(M - 1)};
    return flags | Merge::sign_flags(tip);
  }

  /// The partition's unknowns; without the right-hand side, their response to the ends alone.
  template <bool WithRhs = true>
  TRISPIKE_INLINE Column<V, M> expand(const Ends<V>& ends) const {
    Column<V, M> x;
    TRISPIKE_UNROLL
    for (int k = 0; k < M; ++k)
      x.at[k] = with_positive_zero(spikes(k)(WithRhs ? g_.at[k] : constant<V>(0), ends));
    return x;
  }

 private:
  static constexpr bool is_pack = !std::is_same_v<Mask, bool>;

  /// On dominant rows, eliminate<true>() and eliminate<false>() differ only in the signs of zeros. In a
  /// SIMD pack the choice between them depends on the other systems, so there every zero that is returned
  /// is made positive.
  TRISPIKE_INLINE static V with_positive_zero(const V& value) {
    return is_pack ? V(value + constant<V>(0)) : value;
  }

  /// For dominant rows only the pivots are checked: they keep the signs of their diagonal entries unless they
  /// are mostly rounding error. Other rows get the whole guard. A SIMD pack may hold both kinds.
  template <bool MayPair>
  TRISPIKE_INLINE FlagsOf<V> eliminate(const Rows<V, M>& rows, const Column<V, M>& f, const Mask& dominant,
                                       const GuardOf<V>& guard) {
    const V zero = constant<V>(0);
    V pivot = rows.b[0], upper = rows.c[0], rhs = f.at[0], spike = -rows.a[0];
    // The guard's ratio is for sigma = 4, which bounds a scaled real entry and each part of a complex one.
    const R sigma_over_kappa(guard.pair_ratio * (ComplexNumber<V> ? 2 : 1));
    // reciprocal() squares a complex pivot.
    const R floor(ComplexNumber<V> ? Limits<V>::negligible : Limits<V>::min);
    Least<R> least_of_dominant, least_of_others;
    R update(0);
    Mask pivots_hold(true), growth_holds(true);
    const auto check_pivot = [&](int k) {
      if constexpr (!MayPair || is_pack)
        least_of_dominant.see(ComplexNumber<V> ? magnitude(pivot) : real_part(pivot) * real_part(rows.b[k]));
      if constexpr (MayPair) {
        least_of_others.see(magnitude(pivot));
        pivots_hold = both(pivots_hold, magnitude(pivot) >= mul_add(R(guard.least_pivot), update, floor));
      }
    };
    Step steps[M - 1];
    TRISPIKE_UNROLL
    for (int k = 0; k + 1 < M; ++k) {
      Step& step = steps[k];
      V second = zero, next_pivot = rows.b[k + 1], next_upper = rows.c[k + 1];
      step.below = rows.a[k + 1];
      step.paired =
          MayPair
              ? magnitude(pivot) * sigma_over_kappa < magnitude(upper) * magnitude(step.below) && !dominant
              : Mask(false);
      if (any(step.paired)) {
        exchange_if(step.paired, pivot, step.below);
        exchange_if(step.paired, upper, next_pivot);
        exchange_if(step.paired, second, next_upper);
      }
      check_pivot(k);
      step.inverse = reciprocal(pivot);
      step.upper = times(step.inverse, upper);
      step.second = MayPair ? times(step.inverse, second) : zero;
      pivot = mul_add(V(-step.below), step.upper, next_pivot);
      if constexpr (MayPair) {
        update = magnitude(step.below) * (magnitude(step.upper) + magnitude(step.second));
        // The diagonal entry of |L| |U| is update + |pivot|. The slack is for rounding.
        growth_holds = both(growth_holds, update <= R(growth_limit) ||
                                              update + magnitude(pivot) <= R(1.0625) * magnitude(next_pivot));
      }
      upper = MayPair ? mul_add(V(-step.below), step.second, next_upper) : next_upper;
      g_.at[k] = step.eliminate(rhs, f.at[k + 1]);
      w_.at[k] = step.eliminate(spike, zero);
    }
    check_pivot(M - 1);
    const V last_inverse = reciprocal(pivot);
    g_.at[M - 1] = times(last_inverse, rhs);
    w_.at[M - 1] = times(last_inverse, spike);
    v_.at[M - 1] = times(last_inverse, V(-upper));
    TRISPIKE_UNROLL
    for (int k = M - 2; k >= 0; --k) {
      const Step& step = steps[k];
      g_.at[k] = step.template substitute<MayPair>(g_.at[k], g_.at[k + 1], two_ahead(g_, k, zero));
      w_.at[k] = step.template substitute<MayPair>(w_.at[k], w_.at[k + 1], two_ahead(w_, k, zero));
      v_.at[k] = step.template substitute<MayPair>(zero, v_.at[k + 1], two_ahead(v_, k, constant<V>(1)));
    }
    const FlagsOf<V> of_dominant = guard.pivot_flags(least_of_dominant.value());
    if constexpr (MayPair) {
      const FlagsOf<V> of_others =
          FlagsOf<V>(Flag::NotDominant) | spike_flags(guard) |
          flag_if(least_of_others.value() < R(GuardOf<V>::doubtful_pivot), Flag::DoubtfulPivot) |
          flag_if(!pivots_hold, guard.on_small_pivot) | flag_if(!growth_holds, guard.on_breakdown);
      return only_if(dominant, of_dominant) | only_if(!dominant, of_others);
    } else {
      return of_dominant;
    }
  }

  /// Large spikes fail at once if the partition itself has terms of both signs.
  TRISPIKE_INLINE FlagsOf<V> spike_flags(const GuardOf<V>& guard) const {
    Mask bounded(true);
    TRISPIKE_UNROLL
    for (int k = 0; k < M; ++k) bounded = both(bounded, spikes(k).bounded());
    if (!unlikely_branch(!all(bounded))) return FlagsOf<V>(0);
    SignTracker<V> signs;
    R total(0);
    TRISPIKE_UNROLL
    for (int k = 0; k < M; ++k) {
      total = total + spikes(k).size();
      signs.see_rhs(g_.at[k]);
      signs.see_spike(w_.at[k]);
      signs.see_spike(v_.at[k]);
    }
    const FlagsOf<V> flags = only_if(!bounded, guard.spike_flags(bounded, total) | signs.flags());
    return flags | flag_if(may_cancel(flags), guard.on_breakdown);
  }

  /// The elimination of x[k], which leaves x[k] + upper x[k+1] + second x[k+2] = y.
  struct Step {
    V inverse, upper, second, below;
    Mask paired;

    /// Gives y, and turns the right-hand side of row k into that of row k+1.
    TRISPIKE_INLINE V eliminate(V& rhs, V next_rhs) const {
      if (any(paired)) exchange_if(paired, rhs, next_rhs);
      const V y = times(inverse, rhs);
      rhs = mul_add(V(-below), y, next_rhs);
      return y;
    }

    template <bool MayPair = true>
    TRISPIKE_INLINE V substitute(const V& y, const V& next, const V& after_next) const {
      return mul_add(V(-upper), next, MayPair ? mul_add(V(-second), after_next, y) : y);
    }
  };

  TRISPIKE_INLINE static V two_ahead(const Column<V, M>& column, int k, const V& after) {
    return k + 2 < M ? column.at[(k + 2) % M] : after;
  }

  TRISPIKE_INLINE Spikes<V> spikes(int k) const { return {w_.at[k], v_.at[k]}; }

  Column<V, M> g_, w_, v_;
};

}  // namespace trispike::detail
