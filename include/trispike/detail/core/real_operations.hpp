// The operations on one real number that have a faster form on some hardware.
#pragma once

#include <trispike/detail/core/compiler.hpp>

#include <Kokkos_Core.hpp>
#include <concepts>

namespace trispike::detail {

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(__SYCL_DEVICE_ONLY__) || \
    defined(__FMA__) || defined(__ARM_FEATURE_FMA) || defined(__FP_FAST_FMA)
inline constexpr bool has_fused_multiply_add = true;
#else
inline constexpr bool has_fused_multiply_add = false;
#endif

/// Returns a b + c. Both passes of a solve must round alike, so the algebra writes every fused multiply-add
/// itself, and leaves the compiler no choice of which products to fuse.
template <std::floating_point R>
TRISPIKE_INLINE R mul_add(R a, R b, R c) {
  if constexpr (has_fused_multiply_add) {
    return Kokkos::fma(a, b, c);
  } else {
    return a * b + c;
  }
}

/// Returns 1 / x to rounding, if x and 1 / x are normal. A GPU refines its hardware's estimate by Newton's
/// method, which saves the steps that a division spends on other numbers.
template <std::floating_point R>
TRISPIKE_INLINE R reciprocal(R x) {
#ifdef __CUDA_ARCH__
  R guess;
  if constexpr (sizeof(R) == 8) {
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(x));
    const R error = mul_add(-x, guess, R(1));
    return mul_add(guess, mul_add(error, error, error), guess);
  } else {
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(guess) : "f"(x));
    return mul_add(guess, mul_add(-x, guess, R(1)), guess);
  }
#elif defined(__HIP_DEVICE_COMPILE__)
  if constexpr (sizeof(R) == 8) {
    const R guess = __builtin_amdgcn_rcp(x), error = mul_add(-x, guess, R(1));
    return mul_add(guess, mul_add(error, error, error), guess);
  } else {
    const R guess = __builtin_amdgcn_rcpf(x);
    return mul_add(guess, mul_add(-x, guess, R(1)), guess);
  }
#else
  return R(1) / x;
#endif
}

template <std::floating_point R>
TRISPIKE_INLINE R square_root(R x) {
  return Kokkos::sqrt(x);
}

/// Whether rough_rsqrt() is one instruction.
inline constexpr bool has_fast_rsqrt =
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
    true;
#else
    false;
#endif

/// Returns 1 / sqrt(x) to five digits or better, if x is normal.
template <std::floating_point R>
TRISPIKE_INLINE R rough_rsqrt(R x) {
#ifdef __CUDA_ARCH__
  R root;
  if constexpr (sizeof(R) == 8) {
    asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(root) : "d"(x));
  } else {
    asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(root) : "f"(x));
  }
  return root;
#elif defined(__HIP_DEVICE_COMPILE__)
  if constexpr (sizeof(R) == 8) {
    return __builtin_amdgcn_rsq(x);
  } else {
    return __builtin_amdgcn_rsqf(x);
  }
#else
  return R(1) / Kokkos::sqrt(x);
#endif
}

/// Returns the condition, and keeps the code that depends on it behind a branch. Otherwise the compiler would
/// always run that code and select its result.
TRISPIKE_INLINE bool unlikely_branch(bool condition) {
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
  if (__builtin_expect(static_cast<long>(condition), 0) == 0) return false;
  asm volatile("");
  return true;
#else
  return __builtin_expect(static_cast<long>(condition), 0) != 0;
#endif
}

}  // namespace trispike::detail
