// Elementary functions that stay accurate under nvcc's --use_fast_math, which approximates division,
// sqrt and log in float, and changes nothing in double.
//
// The functions of <cmath> are called directly: Kokkos's wrappers lie outside TRISPIKE_PRECISE_BEGIN, where
// Clang and icpx may approximate them.
#pragma once

#include <trispike/detail/core/real_operations.hpp>
#include <trispike/detail/elliptic/logarithm_fit.hpp>
#include <trispike/detail/elliptic/real.hpp>

#include <cmath>
#include <cstdint>

TRISPIKE_PRECISE_BEGIN
namespace trispike::detail::elliptic {

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION bool is_finite(Real x) {
  return Kokkos::abs(x) < infinity<Real>;
}

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION bool is_nan(Real x) {
  return x != x;
}

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real larger(Real x, Real y) {
  return x < y ? y : x;
}

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real smaller(Real x, Real y) {
  return y < x ? y : x;
}

/// The power of two that takes `length` >= 0 near 1, so that its square neither overflows nor underflows.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real unit_scale(Real length) {
  using Bits = std::conditional_t<std::is_same_v<Real, float>, std::uint32_t, std::uint64_t>;
  constexpr Real smallest = smallest_normal<Real>;
  constexpr Real largest = 1 / smallest;
  const Real normal = length < smallest ? smallest : length < largest ? length : largest;
  const Bits exponent = Kokkos::bit_cast<Bits>(normal) & Kokkos::bit_cast<Bits>(Real{infinity<Real>});
  return Kokkos::bit_cast<Real>(2 * Kokkos::bit_cast<Bits>(Real(1)) - exponent);
}

KOKKOS_FORCEINLINE_FUNCTION double divide(double x, double y) { return x / y; }

KOKKOS_FORCEINLINE_FUNCTION float divide(float x, float y) {
#ifdef __CUDA_ARCH__
  return __fdiv_rn(x, y);
#else
  return x / y;
#endif
}

/// 1 / x to rounding, if x and 1 / x are normal. On a GPU it is quicker than a division.
KOKKOS_FORCEINLINE_FUNCTION double normal_reciprocal(double x) {
  KOKKOS_IF_ON_HOST((return 1 / x;))
  KOKKOS_IF_ON_DEVICE((return reciprocal(x);))
}

KOKKOS_FORCEINLINE_FUNCTION double square_root(double x) { return std::sqrt(x); }

KOKKOS_FORCEINLINE_FUNCTION float square_root(float x) {
#ifdef __CUDA_ARCH__
  return __fsqrt_rn(x);
#else
  return ::sqrtf(x);
#endif
}

/// log(x) for 0 < x < inf.
KOKKOS_FORCEINLINE_FUNCTION double logarithm(double x) { return std::log(x); }

/// log(x) for 0 < x <= 2^100, from x = 2^n (1 + f) with |f| <= 1/3.
KOKKOS_FORCEINLINE_FUNCTION float logarithm(float x) {
  constexpr int fraction_bits = 23;
  const auto bits = Kokkos::bit_cast<std::int32_t>(x * 0x1p24F);  // The factor makes a subnormal x normal.
  const std::int32_t exponent = (bits - Kokkos::bit_cast<std::int32_t>(2.0F / 3)) >> fraction_bits;
  const float f = Kokkos::bit_cast<float>(bits - exponent * (1 << fraction_bits)) - 1;
  const auto n = static_cast<float>(exponent - 24);
  // The leading part of log 2 is short, so its product with n is exact.
  constexpr float ln2_head = 0x1.62e4p-1F;
  constexpr auto ln2_tail = static_cast<float>(std::numbers::ln2 - ln2_head);
  return n * ln2_head + (f + (f * f * logarithm_remainder(f) + n * ln2_tail));
}

}  // namespace trispike::detail::elliptic
TRISPIKE_PRECISE_END
