// Tells an M-matrix that is singular to working precision from one whose columns only differ in scale.
//
// Every diagonal entry is moved toward zero by a few eps of itself. If the result is still a nonsingular
// M-matrix, up to the signs of its rows, then no rounding of the entries could make the matrix singular. Only
// the signs of pivots decide that, so the scales of rows and columns do not matter.
#pragma once

#include <trispike/detail/algebra/rows.hpp>
#include <trispike/detail/algebra/spike_merge.hpp>

namespace trispike::detail {

/// The relative shift. It is well above the rounding that an elimination and its merges add to an entry.
template <class V>
inline constexpr auto diagonal_shift = 64 * Limits<V>::eps;

/// Whether a run of shifted rows has failed, in a partition or in the SpikeMerge of its tips.
template <class Flags>
TRISPIKE_INLINE auto fails_shift_test(const Flags& flags) {
  return has(flags, Flag::NegativeSpike | Flag::UsesFallback | Flag::SmallPivot | Flag::NeedsPivoting);
}

/// Finds the tip of a partition's scaled and shifted rows for f = 0, by adding a row at a time to the tip of
/// no rows. It skips the padding. Returns Flag::NegativeSpike unless those rows are an M-matrix.
template <class V, int M>
TRISPIKE_INLINE FlagsOf<V> reduce_shifted(const Rows<V, M>& rows, typename SpikeMerge<V>::Tip& tip) {
  using R = RealOf<V>;
  const V zero = constant<V>(0), one = constant<V>(1);
  tip = {{zero, zero}, {zero, one}, {one, zero}};
  SignTracker<V> signs;
  MaskOf<V> pivots_hold(true);
  TRISPIKE_UNROLL
  for (int k = 0; k < M; ++k) {
    const MaskOf<V> real = CountOf<V>(k) < rows.count;
    const R sign = with_sign_of(R(1), real_part(rows.b[k]));
    const V below = select(real, times(-sign, rows.a[k]), zero),
            above = select(real, times(-sign, rows.c[k]), zero);
    const V diagonal = select(real, times(sign * R(1 - diagonal_shift<V>), rows.b[k]), one);
    signs.see_spike(below);
    signs.see_spike(diagonal);
    signs.see_spike(above);
    const R pivot = real_part(mul_add(V(-below), tip.last.after, diagonal)), inverse = reciprocal(pivot);
    pivots_hold = pivots_hold && pivot > R(0);
    const Spikes<V> last{times(inverse, times(below, tip.last.before)), times(inverse, above)};
    tip.first = {select(real, mul_add(tip.first.after, last.before, tip.first.before), tip.first.before),
                 select(real, times(tip.first.after, last.after), tip.first.after)};
    tip.last = {select(real, last.before, tip.last.before), select(real, last.after, tip.last.after)};
  }
  return signs.flags() | flag_if(!pivots_hold, Flag::NegativeSpike);
}

}  // namespace trispike::detail
