// Every back-end intrinsic of the solver, each with its portable twin.
#pragma once

#include <Kokkos_Core.hpp>

#include <concepts>
#include <cstdint>

#define TRISPIKE_INLINE KOKKOS_FORCEINLINE_FUNCTION

// A partition's arrays stay in registers only if every index is a constant.
#if defined(__CUDA_ARCH__) || defined(__clang__)
#define TRISPIKE_UNROLL _Pragma("unroll")
#elif defined(__GNUC__) && !defined(__CUDACC__)
#define TRISPIKE_UNROLL _Pragma("GCC unroll 16")
#else
#define TRISPIKE_UNROLL
#endif

namespace trispike::detail {

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(__SYCL_DEVICE_ONLY__) || \
    defined(__FMA__) || defined(__ARM_FEATURE_FMA) || defined(__FP_FAST_FMA)
inline constexpr bool has_fused_multiply_add = true;
#else
inline constexpr bool has_fused_multiply_add = false;
#endif

/// a b + c. Both passes of a solve must round alike, so the algebra leaves the compiler no sum of
/// products to fuse as it likes.
template <std::floating_point R>
TRISPIKE_INLINE R mul_add(R a, R b, R c) {
  if constexpr (has_fused_multiply_add) {
    return Kokkos::fma(a, b, c);
  } else {
    return a * b + c;
  }
}

/// 1 / x to rounding, where x and 1 / x are normal. Division would branch to handle the rest.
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
#else
  return R(1) / x;
#endif
}

/// 1 / sqrt(x) to five digits or better, for normal x.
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
#else
  return R(1) / Kokkos::sqrt(x);
#endif
}

/// The value, such that the compiler computes what depends on it here and now. Otherwise it hoists
/// address arithmetic out of the outermost loop, and spills it to keep it until it is needed.
template <std::integral T>
TRISPIKE_INLINE T afresh(T value) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(T) == 8) {
    asm volatile("" : "+l"(value));
  } else {
    asm volatile("" : "+r"(value));
  }
#endif
  return value;
}

/// Tells the compiler what it forgot about a pointer that was kept in scratch.
template <class T>
TRISPIKE_INLINE T* in_global(T* pointer) {
#ifdef __CUDA_ARCH__
  __builtin_assume(__isGlobal(pointer));
#endif
  return pointer;
}

/// Starts a copy from global memory to level-0 scratch that passes through no register.
template <class T>
TRISPIKE_INLINE void start_copy(T* scratch, const T* global, bool wanted = true) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  if constexpr (alignof(T) == sizeof(T)) {
    const auto address = static_cast<unsigned>(__cvta_generic_to_shared(scratch));
    asm volatile(
        "{ .reg .pred p; setp.ne.b32 p, %3, 0; @p cp.async.ca.shared.global [%0], [%1], %2; }" ::"r"(address),
        "l"(global), "n"(sizeof(T)), "r"(int{wanted}));
  } else if (wanted) {
    *scratch = *global;
  }
#else
  if (wanted) *scratch = *global;
#endif
}

/// Waits for the copies that this thread started.
TRISPIKE_INLINE void finish_copies() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

/// A team barrier that tells whether any thread voted yes. The team has one vector lane.
template <class Member>
TRISPIKE_INLINE bool team_vote([[maybe_unused]] const Member& team, bool vote) {
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
  return __syncthreads_or(vote) != 0;
#else
  int any = vote ? 1 : 0;
  team.team_reduce(Kokkos::Max<int>(any));
  team.team_barrier();
  return any != 0;
#endif
}

/// All of a team's level-0 scratch, aligned to 16 bytes.
template <class Member>
TRISPIKE_INLINE char* team_scratch(const Member& team, int bytes) {
  auto* memory = static_cast<char*>(team.team_scratch(0).get_shmem_aligned(bytes, 16));
#ifdef __CUDA_ARCH__
  // Without this, every access takes a 64-bit generic address.
  __builtin_assume(__isShared(memory));
#endif
  return memory;
}

}  // namespace trispike::detail
