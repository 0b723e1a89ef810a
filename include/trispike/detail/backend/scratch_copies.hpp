// Copies between global memory and a team's scratch. Each has a portable fallback.
#pragma once

#include <trispike/detail/backend/intrinsics.hpp>

namespace trispike::detail {

#ifdef __HIP_DEVICE_COMPILE__
/// What a copy that is not wanted reads instead of its source.
template <std::size_t Bytes>
alignas(16) static __device__ char unwanted_source[Bytes];
#endif

/// Starts a copy from global memory to level-0 scratch; finish_copies() waits for it. From sm_80 on it passes
/// through no register.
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
#elif defined(__HIP_DEVICE_COMPILE__)
  // Behind a branch, each copy would wait for its load before the next could start. So an unwanted copy is
  // made too, between two dummies, and the compiler can issue all of a thread's loads first.
  alignas(16) __shared__ char unwanted_target[sizeof(T)];
  const T* source = wanted ? global : reinterpret_cast<const T*>(unwanted_source<sizeof(T)>);
  *(wanted ? scratch : reinterpret_cast<T*>(unwanted_target)) = *assume_global(source);
#else
  if (wanted) *scratch = *global;
#endif
}

/// Like start_copy(), but the target of a copy that is not wanted becomes zero. L2 fetches the source's
/// whole cache line.
template <class T>
TRISPIKE_INLINE void start_copy_or_clear(T* scratch, const T* global, bool wanted) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  // The instruction needs addresses that are aligned to its size. Without Kokkos's option COMPLEX_ALIGN, a
  // complex number is aligned only as its parts are.
  const auto address = static_cast<unsigned>(__cvta_generic_to_shared(scratch));
  TRISPIKE_UNROLL
  for (unsigned at = 0; at < sizeof(T); at += alignof(T)) {
    asm volatile(
        "{ .reg .pred p; setp.eq.b32 p, %3, 0; cp.async.ca.shared.global.L2::128B [%0], [%1], %2, p; }" ::"r"(
            address + at),
        "l"(reinterpret_cast<const char*>(global) + at), "n"(alignof(T)), "r"(int{wanted}));
  }
#elif defined(__HIP_DEVICE_COMPILE__)
  *scratch = *assume_global(wanted ? global : reinterpret_cast<const T*>(unwanted_source<sizeof(T)>));
#else
  *scratch = wanted ? *global : T{};
#endif
}

/// The most numbers that a thread can move at once.
template <class T>
struct alignas(16) Piece {
  static constexpr int size = 16 / sizeof(T);

  T words[size];
};

/// A copy that needs no room in L1. The source must be this thread's own earlier write.
template <class T>
TRISPIKE_INLINE void start_copy(Piece<T>* scratch, const Piece<T>* global) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(
                   static_cast<unsigned>(__cvta_generic_to_shared(scratch))),
               "l"(global)
               : "memory");
#else
  *scratch = *global;
#endif
}

/// Starts the copy of a piece of a user's array, which must be aligned as a piece. L2 fetches its
/// whole cache line.
template <class T>
TRISPIKE_INLINE void start_copy_of_input(Piece<T>* scratch, const T* global) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], 16;" ::"r"(
                   static_cast<unsigned>(__cvta_generic_to_shared(scratch))),
               "l"(global));
#else
  for (int k = 0; k < Piece<T>::size; ++k) scratch->words[k] = assume_global(global)[k];
#endif
}

/// Waits for the copies that this thread started.
TRISPIKE_INLINE void finish_copies() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

/// Closes the group of copies that this thread has started since the last, which may be none.
TRISPIKE_INLINE void close_copies() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

/// Waits for all of this thread's closed groups but the latest few.
template <int Latest>
TRISPIKE_INLINE void finish_copies_but() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group %0;" ::"n"(Latest) : "memory");
#endif
}

/// Copies from scratch to global memory if `wanted`. nvcc would compile a plain condition to a branch.
template <class T>
TRISPIKE_INLINE void store_if(bool wanted, T* global, const T* scratch) {
#ifdef __CUDA_ARCH__
  if constexpr (alignof(T) == sizeof(T) && sizeof(T) <= 8) {
    const auto address = static_cast<unsigned>(__cvta_generic_to_shared(scratch));
    asm volatile(
        "{ .reg .pred p; .reg .b%3 v; setp.ne.b32 p, %2, 0; mov.b%3 v, 0; @p ld.shared.b%3 v, [%1]; @p "
        "st.global.b%3 [%0], v; }" ::"l"(global),
        "r"(address), "r"(int{wanted}), "n"(8 * sizeof(T)));
  } else if (wanted) {
    *global = *scratch;
  }
#else
  if (wanted) *assume_global(global) = *scratch;
#endif
}

}  // namespace trispike::detail
