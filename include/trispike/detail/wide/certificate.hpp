// The certificate of bands and blocks, which proves an x without a residual, and the row scaling and the
// probe that it needs. docs/algorithm.md gives the reasons.
#pragma once

#include <trispike/detail/core/arithmetic.hpp>
#include <trispike/detail/wide/workers.hpp>

namespace trispike::detail::wide {

/// The most that all eliminations together may subtract from a scaled row, whose size is in [2, 4). A row of
/// w entries then has a backward error below 5 w eps.
inline constexpr double growth_limit = 12;

/// A border row is rounded once for each pivot, until its entry in the pivot's column has decayed. Those
/// errors add up as a random walk does, with steps of the size of its spikes. This function gives what one
/// pivot adds to the row's growth.
template <class V>
TRISPIKE_INLINE RealOf<V> drift_of_border(const V& entry, const RealOf<V>& size) {
  using R = RealOf<V>;
  return smaller(magnitude(entry) * R(1 / (16 * Limits<V>::eps)), size * size * R(0x1p-8));
}

/// The sweep down must leave nothing larger than this. If the sweep up then comes near overflow, it has
/// multiplied by far more than 1 / eps, and the probe shows that.
template <class V>
inline constexpr auto moderate_size = 1 / Limits<V>::negligible;

/// A probe's solution above this raises the doubt that the matrix is singular. For a singular matrix, the
/// probe's solution is near 1 / eps.
template <class V>
inline constexpr auto doubtful_size = typename Limits<V>::Precision(Limits<V>::eps < 1e-10 ? 0x1p36 : 0x1p11);

/// The size of the probe's entry for an unknown, in [1/2, 1). Equal sizes would cancel against the null
/// vectors of stencils.
TRISPIKE_INLINE float probe_size(int unknown) {
  std::uint32_t bits = static_cast<std::uint32_t>(unknown) * 0x9e3779b1U;
  bits = (bits ^ (bits >> 15)) * 0x85ebca77U;
  return Kokkos::bit_cast<float>((bits >> 9) | 0x3f000000U);
}

/// The probe is a second right-hand side. Each entry takes the sign that adds to what the earlier rows
/// contribute, so that the solution is huge if the matrix is nearly singular.
template <class V>
TRISPIKE_INLINE V with_probe_entry(const V& earlier, const RealOf<V>& size) {
  using R = RealOf<V>;
  return earlier + from_real<V>(select(real_part(earlier) < R(0), R(-size), size));
}

/// Whether the probe's unknown cannot be doubtful unless a later one is, given what the sweep down left of it
/// and the size of its row's entries after the pivot. If that holds in every row, no sweep up is needed.
template <class V>
TRISPIKE_INLINE MaskOf<V> is_beyond_doubt(const V& probe, const RealOf<V>& upper_size) {
  const RealOf<V> limit(doubtful_size<V> / 2);
  return mul_add(upper_size, limit, magnitude(probe)) <= limit;
}

/// A correction near underflow has no digits, and could change the sign of an entry.
template <class V>
TRISPIKE_INLINE V as_correction(const V& value) {
  return select(magnitude(value) < RealOf<V>(Limits<V>::min / Limits<V>::eps), constant<V>(0), value);
}

/// The two powers of two that bring a row's size into [2, 4), even if the size is subnormal or overflows.
template <class V>
struct RowScale {
  using R = RealOf<V>;

  R size;  ///< The sum of the row's magnitudes, times `lift`
  R lift{1}, scale;

  /// Scales the row.
  template <class Known>
  TRISPIKE_INLINE RowScale(Known /*form*/, const Slab<V>& entries, int width)
      : size(size_of<Known>(entries, width)), scale(scale_for(exponent_bits(size), R(0))) {
    const R least(Limits<V>::min), most(Limits<V>::max);
    if (unlikely_branch(!all(least <= size && size <= most))) {
      lift = select(size < least, R(1 / Limits<V>::eps), select(size <= most, R(1), R(0x1p-32)));
      repeat<Known>(0, width, [&](int c) TRISPIKE_INLINE_LAMBDA { entries[c] = times(lift, entries[c]); });
      size = size_of<Known>(entries, width);
      scale = select(size > R(0), scale_for(exponent_bits(size), R(0)), R(1));
    }
    repeat<Known>(0, width, [&](int c) TRISPIKE_INLINE_LAMBDA { entries[c] = times(scale, entries[c]); });
  }

  TRISPIKE_INLINE V scaled(const V& value) const { return times(scale, times(lift, value)); }
  TRISPIKE_INLINE V unscaled(const V& value) const {
    return times(reciprocal(lift), times(reciprocal(scale), value));
  }

  template <class Known>
  TRISPIKE_INLINE static R size_of(const Slab<V>& entries, int width) {
    R sum = magnitude(entries[0]);
    repeat<Known>(1, width, [&](int c) TRISPIKE_INLINE_LAMBDA { sum = sum + magnitude(entries[c]); });
    return sum;
  }
};

}  // namespace trispike::detail::wide
