// How functions are marked for inlining and loops for unrolling. It needs no Kokkos header, so that code
// without kernels can share its types with the kernels.
#pragma once

// TRISPIKE_INLINE is the same as KOKKOS_FORCEINLINE_FUNCTION. TRISPIKE_INLINE_LAMBDA marks a lambda so large
// that the compiler would call it, and so move what it captures to local memory. A file that defines
// TRISPIKE_NO_FORCED_INLINING leaves the choice to the compiler, and compiles much faster.
#ifdef TRISPIKE_NO_FORCED_INLINING
#define TRISPIKE_INLINE_LAMBDA
#else
#define TRISPIKE_INLINE_LAMBDA __attribute__((always_inline))
#endif
#if defined(__CUDACC__) || defined(__HIPCC__)
#define TRISPIKE_INLINE __host__ __device__ inline TRISPIKE_INLINE_LAMBDA
#else
#define TRISPIKE_INLINE inline TRISPIKE_INLINE_LAMBDA
#endif

// A function that nvcc must call. Other compilers inline a kernel of any size, and a call would need a stack.
#ifdef __NVCC__
#define TRISPIKE_OUT_OF_LINE __host__ __device__ __noinline__
#else
#define TRISPIKE_OUT_OF_LINE TRISPIKE_INLINE
#endif

// A partition's arrays stay in registers only if every index is a constant.
#if defined(__CUDA_ARCH__) || defined(__clang__)
#define TRISPIKE_UNROLL _Pragma("unroll")
#elif defined(__GNUC__) && !defined(__CUDACC__)
#define TRISPIKE_UNROLL _Pragma("GCC unroll 16")
#else
#define TRISPIKE_UNROLL
#endif

// Marks a loop in which no iteration reads what another writes, so that a CPU can take several at once.
#if defined(__GNUC__) && !defined(__clang__) && !defined(__CUDA_ARCH__)
#define TRISPIKE_INDEPENDENT _Pragma("GCC ivdep")
#else
#define TRISPIKE_INDEPENDENT
#endif

// Marks a template that calls what it is given, which may be host code. nvcc would warn of that call.
#ifdef __NVCC__
#define TRISPIKE_ON_EITHER_SIDE _Pragma("nv_exec_check_disable")
#else
#define TRISPIKE_ON_EITHER_SIDE
#endif

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define TRISPIKE_NO_UNROLL _Pragma("unroll 1")
#else
#define TRISPIKE_NO_UNROLL
#endif

// HIP's compiler warns of a loop that it cannot unroll in part.
#ifdef __CUDA_ARCH__
#define TRISPIKE_UNROLL_BY_4 _Pragma("unroll 4")
#else
#define TRISPIKE_UNROLL_BY_4
#endif
