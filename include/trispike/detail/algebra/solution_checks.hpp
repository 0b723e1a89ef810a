// What the unknowns of a partition show about their system.
#pragma once

#include <trispike/detail/algebra/guard.hpp>
#include <trispike/detail/algebra/rows.hpp>

namespace trispike::detail {

/// This factor keeps the sum of a partition's |x| finite.
inline constexpr double size_weight = 1.0 / 64;

template <class V, int M>
TRISPIKE_INLINE RealOf<V> size_of(const Column<V, M>& x) {
  RealOf<V> size(0);
  TRISPIKE_UNROLL
  for (int k = 0; k < M; ++k) size = add_magnitude(x.at[k], RealOf<V>(size_weight), size);
  return size;
}

template <class R>
TRISPIKE_INLINE FlagsOf<R> overflow_flag(const R& size) {
  return flag_if(!(size <= R(Limits<R>::max)), Flag::Overflow);
}

/// The flags for M unknowns whose size_of() is `size`. The ratio of x to f is a lower bound on the condition
/// number. Sums over a partition stand for both, so the limit allows for an x that is spread over the
/// partition, and for Flag::RhsSize being rounded down.
template <int M, class R>
TRISPIKE_INLINE FlagsOf<R> size_flags(const R& size, const FlagsOf<R>& flags, const GuardOf<R>& guard) {
  const FlagsOf<R> overflow = overflow_flag(size);
  constexpr typename Limits<R>::Precision factor = 5.0 * (M < 8 ? 8 : M) * size_weight;
  const R limit = (rhs_size_of(flags, R(0)) + R(Limits<R>::min)) * R(factor * guard.huge_ratio);
  if (!unlikely_branch(!all(size < limit))) return FlagsOf<R>(0);
  return overflow | ill_conditioned_if(size > limit, flags);
}

}  // namespace trispike::detail
