// How functions are marked for inlining and loops for unrolling. It needs no Kokkos header, so that code
// without kernels can share its types with the kernels.
#pragma once

// The same as KOKKOS_FORCEINLINE_FUNCTION.
#if defined(__CUDACC__) || defined(__HIPCC__)
#define TRISPIKE_INLINE __host__ __device__ inline __attribute__((always_inline))
#else
#define TRISPIKE_INLINE inline __attribute__((always_inline))
#endif

// Forces a large lambda inline. Otherwise the compiler would call it, and move what it captures to local
// memory.
#define TRISPIKE_INLINE_LAMBDA __attribute__((always_inline))

// A partition's arrays stay in registers only if every index is a constant.
#if defined(__CUDA_ARCH__) || defined(__clang__)
#define TRISPIKE_UNROLL _Pragma("unroll")
#elif defined(__GNUC__) && !defined(__CUDACC__)
#define TRISPIKE_UNROLL _Pragma("GCC unroll 16")
#else
#define TRISPIKE_UNROLL
#endif
