// The limits within which an elimination without rotations is trusted, and the flags that are set beyond
// them. docs/algorithm.md derives them.
#pragma once

#include <trispike/detail/algebra/elimination.hpp>
#include <trispike/detail/core/flags.hpp>

namespace trispike::detail {

/// The bound on |w| + |v|, the sum of an unknown's two spikes. Dominant rows stay within 1, or within the
/// square root of 2 as magnitude() measures a complex number.
inline constexpr int spike_limit = 2;

/// The most that one step may subtract from a scaled row, whose size is in [2, 4), whatever the signs are.
inline constexpr int harmless_growth = 2;

/// P is float or double. The same kernels serve every method, so they take these as arguments.
template <std::floating_point P>
struct Guard {
  static constexpr P eps = Limits<P>::eps;
  /// Well above what rounding leaves of a zero pivot in one tile.
  static constexpr P surely_a_pivot = (sizeof(P) == 8 ? 0x1p26 : 0x1p12) * eps;

  Elimination elimination;
  P pair_ratio;      ///< See DiagonalPivoting. Where it is infinite, no rows are exchanged.
  P growth_limit;    ///< The most that one step may subtract if all terms have one sign
  P least_pivot;     ///< The least pivot, relative to the diagonal entry that it came from
  P pivot_floor;     ///< The least pivot of a scaled row that is not dominant
  P doubtful_pivot;  ///< A pivot below this sets Flag::DoubtfulPivot.
  P least_rotated_pivot = 128 * eps;
  P huge_ratio;  ///< A condition number at which the contract allows Status::NearlySingular
  /// The flags that each kind of failure sets.
  unsigned on_large_spike, on_small_pivot, on_breakdown;
  unsigned fallback_flags;  ///< The flags for which the first pass over a tile goes on to rotations

  /// A caller that estimates condition numbers itself turns `checks_solution_size` off.
  TRISPIKE_INLINE Guard(Elimination chosen, std::int64_t rows, bool checks_solution_size = true)
      : elimination(chosen), huge_ratio(checks_solution_size ? 1 / (900 * eps) : Limits<P>::infinity) {
    if (is_monotone()) {
      // There is no fallback to check a doubtful pivot, so the limits follow the rounding that this many rows
      // can leave.
      const P rounding = 2 * static_cast<P>(rows) * eps;
      pair_ratio = Limits<P>::infinity;
      growth_limit = 4;  // In an M-matrix a step subtracts less than the diagonal entry.
      least_pivot = Kokkos::clamp(rounding, 128 * eps, 1792 * eps);
      pivot_floor = Limits<P>::min;
      doubtful_pivot = Kokkos::clamp(rounding, 128 * eps, P{surely_a_pivot});
      on_large_spike = Flag::LargeSpike;
      on_small_pivot = Flag::SmallPivot;
      on_breakdown = Flag::NeedsPivoting;
      fallback_flags = 0;
    } else {
      pair_ratio = P(4 / 0.6180339887498949);
      growth_limit = harmless_growth;
      least_pivot = 16 * eps;
      pivot_floor = doubtful_pivot = surely_a_pivot;
      on_large_spike = on_small_pivot = on_breakdown = Flag::UsesFallback;
      fallback_flags = Flag::UsesFallback | Flag::DoubtfulPivot;
    }
  }

  TRISPIKE_INLINE bool is_monotone() const { return elimination == Elimination::monotone; }

  /// The flags for a pivot that would be about 1 if nothing had cancelled. A negative one fails, and so does
  /// NaN.
  template <class R>
  TRISPIKE_INLINE FlagsOf<R> pivot_flags(const R& pivot) const {
    if (!unlikely_branch(!all(pivot >= R(doubtful_pivot)))) return FlagsOf<R>(0);
    return flag_if(!(pivot >= R(doubtful_pivot)), Flag::DoubtfulPivot) |
           flag_if(!(pivot >= R(least_pivot)), on_small_pivot) | flag_if(!(pivot > R(0)), on_breakdown);
  }

  /// The flags for some unknowns' spikes, given whether all are within spike_limit and the sum of their
  /// sizes.
  template <class R>
  TRISPIKE_INLINE FlagsOf<R> spike_flags(const MaskOf<R>& bounded, const R& size) const {
    return flag_if(!bounded, on_large_spike) |
           flag_if(!(size <= R(1 / Limits<P>::negligible)), Flag::HugeSpike);
  }

  /// Whether a large spike could raise an entry of x from underflow to the size of f, and so to that of the
  /// residual's bound.
  template <class R>
  TRISPIKE_INLINE static MaskOf<R> amplifies_underflow(const FlagsOf<R>& flags) {
    const R f = rhs_size_of(flags, R(0));
    return has(flags, Flag::PositiveRhs | Flag::NegativeRhs) &&
           ((has(flags, Flag::LargeSpike) && f < R(Limits<P>::negligible)) ||
            (has(flags, Flag::HugeSpike) && f < R(64)));
  }
};

template <class V>
using GuardOf = Guard<typename Limits<V>::Precision>;

/// Flag::NegativeRhs and Flag::PositiveRhs, gathered over some numbers.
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
