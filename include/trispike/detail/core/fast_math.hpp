// Refuses, at compile time, to put the solver's arithmetic in a file that is compiled with fast math.
// Statuses depend on NaN and infinity, and the error bound on subnormal numbers and the order of sums.
#pragma once

#include <trispike/detail/core/arithmetic.hpp>

#define TRISPIKE_FAST_MATH_MESSAGE                                                            \
  "trispike: in-kernel calls, and functors on a GPU, cannot be compiled with fast math; add " \
  "-fno-fast-math or -fp-model=precise for this file"

#if defined(__CUDA_ARCH__) && defined(__NVCC__)
extern "C" __device__ int __nvvm_reflect(const char*);  // NOLINT(bugprone-reserved-identifier)
#endif

namespace trispike::detail {

/// Whether the compiler's macros announce fast math. It is a template so that a call is refused, and an
/// #include is not.
template <class Dependent>
inline constexpr bool has_fast_math =
#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) || \
    (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
    true;
#else
    false;
#endif

/// Whether fast math is announced for device code. nvcc gives the flags that define the macros to the
/// host's compiler alone.
template <class Dependent>
inline constexpr bool device_has_fast_math =
#ifdef __NVCC__
    false;
#else
    has_fast_math<Dependent>;
#endif

/// nvcc's --ftz=true and --use_fast_math define no macro, so this stops the assembler with an instruction
/// whose name is the message. Both flags leave double precision alone.
template <class Scalar>
TRISPIKE_INLINE void refuse_flushing_device() {
#if defined(__CUDA_ARCH__) && defined(__NVCC__)
  if constexpr (sizeof(RealOf<Scalar>) == sizeof(float)) {
    if (__nvvm_reflect("__CUDA_FTZ") != 0)
      asm volatile("trispike_in_single_precision_cannot_be_compiled_with_ftz_or_use_fast_math;");
  }
#endif
}

#if defined(__clang__) && !defined(__NVCC__) && __has_attribute(error)
[[gnu::error(TRISPIKE_FAST_MATH_MESSAGE)]] void fast_math_was_found();

/// Clang and icpx have kinds of fast math that define no macro. Only under those can the optimiser fold these
/// values to constants; the call to fast_math_was_found() then survives, and is a compile error. Without the
/// optimiser those flags do no harm.
[[gnu::noinline]] inline void refuse_unannounced_fast_math() {
  const volatile double unknown = 0;
  const double y = unknown, sum = (1 + y) - y;
  const bool is_nan = __builtin_isnan(y), is_infinite = __builtin_isinf(y);
  if (__builtin_constant_p(sum) || __builtin_constant_p(is_nan) || __builtin_constant_p(is_infinite))
    fast_math_was_found();
}
#else
inline void refuse_unannounced_fast_math() {}
#endif

/// Whether an in-kernel call may be compiled. If not, a static_assert has said why.
template <class Dependent>
constexpr bool math_is_strict() {
  static_assert(!has_fast_math<Dependent>, TRISPIKE_FAST_MATH_MESSAGE);
  return !has_fast_math<Dependent>;
}

template <class Dependent>
inline constexpr bool has_strict_math = math_is_strict<Dependent>();

/// Refuses the kinds of fast math that show only when code is generated.
template <class Scalar>
TRISPIKE_INLINE void refuse_hidden_fast_math() {
  refuse_flushing_device<Scalar>();
  KOKKOS_IF_ON_HOST((refuse_unannounced_fast_math();))
}

}  // namespace trispike::detail
