// The limits within which an elimination without rotations is trusted, and the flags that are set beyond
// them. docs/algorithm.md derives them.
#pragma once

#include <trispike/detail/algebra/elimination.hpp>
#include <trispike/detail/core/flags.hpp>

namespace trispike::detail {

/// The bound on |w| + |v|, the sum of an unknown's two spikes. Dominant rows stay within 1, or within the
/// square root of 2 as magnitude() measures a complex number.
inline constexpr int spike_limit = 2;

/// The most that one step may subtract from a scaled row, whose size is in [2, 4), unless it only uses up a
/// part of the diagonal entry, as every step in an M-matrix does.
inline constexpr int growth_limit = 2;

/// The guard's limits and flags for one elimination. P is float or double. The same kernels serve every
/// method, so they take a Guard as an argument.
template <std::floating_point P>
struct Guard {
  static constexpr P eps = Limits<P>::eps;
  /// A pivot below this sets Flag::DoubtfulPivot. It is well above what rounding leaves of a zero pivot
  /// in one tile.
  static constexpr P doubtful_pivot = (sizeof(P) == 8 ? 0x1p26 : 0x1p12) * eps;
  /// A rotated pivot below this proves a condition number of 1 / (1000 eps).
  static constexpr P proving_rotated_pivot = 1280 * eps;

  Elimination elimination;
  P pair_ratio;   ///< See DiagonalPivoting. Where it is infinite, no rows are exchanged.
  P least_pivot;  ///< The least pivot, relative to the diagonal entry that it came from
  P least_rotated_pivot = 128 * eps;
  P huge_ratio;  ///< A condition number at which the contract allows Status::NearlySingular
  /// The flags that each kind of failure sets.
  unsigned on_small_pivot, on_breakdown;
  unsigned fallback_flags;  ///< The flags for which the first pass over a tile goes on to rotations

  /// A caller that estimates condition numbers itself turns `checks_solution_size` off.
  TRISPIKE_INLINE Guard(Elimination chosen, std::int64_t rows, bool checks_solution_size = true)
      : elimination(chosen), huge_ratio(checks_solution_size ? 1 / (900 * eps) : Limits<P>::infinity) {
    if (is_monotone()) {
      pair_ratio = Limits<P>::infinity;
      // There is no fallback to check a doubtful pivot, so the limit follows the rounding that this many
      // rows can leave.
      least_pivot = Kokkos::clamp(2 * static_cast<P>(rows) * eps, 128 * eps, 1792 * eps);
      on_small_pivot = Flag::SmallPivot;
      on_breakdown = Flag::NeedsPivoting;
      fallback_flags = 0;
    } else {
      pair_ratio = P(4 / 0.6180339887498949);
      least_pivot = 16 * eps;
      on_small_pivot = on_breakdown = Flag::UsesFallback;
      fallback_flags = Flag::UsesFallback | Flag::DoubtfulPivot;
    }
  }

  TRISPIKE_INLINE bool is_monotone() const { return elimination == Elimination::monotone; }

  /// The flags for a pivot that would be about 1 if nothing had cancelled. A negative one fails, and
  /// so does NaN.
  template <class R>
  TRISPIKE_INLINE FlagsOf<R> pivot_flags(const R& pivot) const {
    if (!unlikely_branch(!all(pivot >= R(doubtful_pivot)))) return FlagsOf<R>(0);
    return flag_if(!(pivot >= R(doubtful_pivot)), Flag::DoubtfulPivot) |
           flag_if(!(pivot >= R(least_pivot)), on_small_pivot) | flag_if(!(pivot > R(0)), on_breakdown);
  }

  /// The flags for the spikes of at most 16 unknowns, given whether all are within spike_limit and the sum of
  /// their sizes. A spike of an M-matrix is a lower bound on its condition number.
  template <class R>
  TRISPIKE_INLINE FlagsOf<R> spike_flags(const MaskOf<R>& bounded, const R& size) const {
    return flag_if(!bounded, Flag::LargeSpike) | flag_if(!(size <= R(1 / (32 * eps))), Flag::SteepSpike) |
           flag_if(!(size <= R(1 / Limits<P>::negligible)), Flag::HugeSpike) |
           flag_if(!(size <= R(Limits<P>::max)), on_breakdown);
  }

  /// The flags for the large spikes of a run, which may be a whole system.
  ///
  /// Large spikes fail the guard if they meet terms of both signs, or if the rows are dominant, since
  /// there only a pivot that is mostly rounding error can make them. A whole system with large spikes
  /// also goes to the fallback if f is next to underflow: that is the one case in which underflow_flags()
  /// could refuse a well-conditioned system. Large spikes that pass may hide a null vector from every
  /// pivot, so they set Flag::DoubtfulPivot.
  template <class R>
  TRISPIKE_INLINE FlagsOf<R> large_spike_flags(const FlagsOf<R>& flags, bool is_whole) const {
    const MaskOf<R> large = has(flags, Flag::LargeSpike);
    if (!unlikely_branch(any(large))) return FlagsOf<R>(0);
    return flag_if(large, Flag::DoubtfulPivot) |
           flag_if(may_cancel(flags) || (large && !has(flags, Flag::NotDominant)), on_breakdown) |
           flag_if(large && MaskOf<R>(is_whole) && has_rhs_below<R>(flags, tiny_rhs),
                   fallback_flags & Flag::UsesFallback);
  }

  /// The flags for an unknown at a seam, in a system with these flags. An unknown that underflows has lost
  /// digits. The loss matters if a spike could amplify it to the size of f, and so to the size of the bound
  /// on the residual.
  template <class V>
  TRISPIKE_INLINE FlagsOf<V> underflow_flags(const V& unknown, const FlagsOf<V>& flags) const {
    using R = RealOf<V>;
    const MaskOf<R> amplified =
        (has(flags, Flag::LargeSpike) && has_rhs_below<R>(flags, tiny_rhs)) ||
        (has(flags, Flag::SteepSpike) && has_rhs_below<R>(flags, Limits<P>::negligible)) ||
        (has(flags, Flag::HugeSpike) && has_rhs_below<R>(flags, 64));
    return flag_if(amplified && magnitude(unknown) < R(4 * Limits<P>::min),
                   is_monotone() ? Flag::NeedsPivoting : Flag::SmallPivot);
  }

 private:
  static constexpr P tiny_rhs = Limits<P>::min / eps;

  /// Whether the scaled f is below this size, and is not zero.
  template <class R>
  TRISPIKE_INLINE static MaskOf<R> has_rhs_below(const FlagsOf<R>& flags, P size) {
    return has(flags, Flag::PositiveRhs | Flag::NegativeRhs) && rhs_size_of(flags, R(0)) < R(size);
  }
};

template <class V>
using GuardOf = Guard<typename Limits<V>::Precision>;

/// Flag::NegativeRhs, Flag::PositiveRhs and Flag::NegativeSpike, gathered over some numbers.
template <class V>
class SignTracker {
  using R = RealOf<V>;

 public:
  TRISPIKE_INLINE void see_rhs(const V& g) {
    if constexpr (ComplexNumber<V>) see_part(g.imag());
    see_part(real_part(g));
  }
  TRISPIKE_INLINE void see_spike(const V& spike) {
    negative_spike_ = negative_spike_ || real_part(spike) < R(0);
    if constexpr (ComplexNumber<V>) negative_spike_ = negative_spike_ || magnitude(spike.imag()) > R(0);
  }
  TRISPIKE_INLINE FlagsOf<V> flags() const {
    return flag_if(negative_, Flag::NegativeRhs) | flag_if(positive_, Flag::PositiveRhs) |
           flag_if(negative_spike_, Flag::NegativeSpike);
  }

 private:
  TRISPIKE_INLINE void see_part(const R& part) {
    negative_ = negative_ || part < R(0);
    positive_ = positive_ || part > R(0);
  }

  MaskOf<V> negative_{false}, positive_{false}, negative_spike_{false};
};

}  // namespace trispike::detail
