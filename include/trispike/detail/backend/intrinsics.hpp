// The CUDA and HIP intrinsics that the kernels use. Each has a portable fallback.
#pragma once

#include <trispike/detail/backend/current_device.hpp>
#include <trispike/detail/core/entries.hpp>

#include <Kokkos_Core.hpp>
#include <concepts>
#include <cstdint>
#include <cstring>

namespace trispike::detail {

/// Returns the value, but makes the compiler compute what depends on it at this point. Otherwise it hoists
/// address arithmetic out of the outermost loop, and spills the results until they are needed.
template <std::integral T>
TRISPIKE_INLINE T prevent_hoisting(T value) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(T) == 8) {
    asm volatile("" : "+l"(value));
  } else {
    asm volatile("" : "+r"(value));
  }
#elif defined(__HIP_DEVICE_COMPILE__)
  asm volatile("" : "+v"(value));
#endif
  return value;
}

/// The same for a pointer. Later offsets are then added to it, and not to the 64-bit index that it came from.
template <class T>
TRISPIKE_INLINE T* prevent_hoisting(T* pointer) {
#ifdef __CUDA_ARCH__
  asm volatile("" : "+l"(pointer));
#elif defined(__HIP_DEVICE_COMPILE__)
  asm volatile("" : "+v"(pointer));
#endif
  return pointer;
}

/// Tells the compiler that the pointer is to global memory. It cannot infer that of a pointer that was kept
/// in scratch, or that passed through prevent_hoisting().
template <class T>
TRISPIKE_INLINE T* assume_global(T* pointer) {
#ifdef __CUDA_ARCH__
  __builtin_assume(__isGlobal(pointer));
#elif defined(__HIP_DEVICE_COMPILE__)
  // The optimiser would cancel two casts between address spaces, but keeps one from an integer.
  using InGlobalMemory = __attribute__((address_space(1))) T*;
  pointer = (T*)(InGlobalMemory) reinterpret_cast<std::uintptr_t>(pointer);
#endif
  return pointer;
}

/// Reads an entry. With `WholeLine`, a CUDA GPU's L2 fetches its whole cache line, for the neighbouring teams
/// that read the rest. That slows a team whose own rows are a cache line wide but not aligned.
template <bool WholeLine = true, class T>
TRISPIKE_INLINE T load_global(const T* global) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 750
  if constexpr (WholeLine && alignof(T) == sizeof(T)) {
    Kokkos::Array<std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>, (sizeof(T) + 7) / 8> bits;
    if constexpr (sizeof(T) == 4) {
      asm volatile("ld.global.L2::128B.b32 %0, [%1];" : "=r"(bits[0]) : "l"(global));
    } else if constexpr (sizeof(T) == 16) {
      asm volatile("ld.global.L2::128B.v2.b64 {%0, %1}, [%2];" : "=l"(bits[0]), "=l"(bits[1]) : "l"(global));
    } else {
      asm volatile("ld.global.L2::128B.b64 %0, [%1];" : "=l"(bits[0]) : "l"(global));
    }
    return Kokkos::bit_cast<T>(bits);
  } else
#endif
  {
    return load_entry(assume_global(global));
  }
}

template <class T>
TRISPIKE_INLINE void store_global(T* global, const T& value) {
  store_entry(assume_global(global), value);
}

/// Like store_global(), but on CUDA an entry of 8 bytes takes no room in L1, and so evicts nothing.
template <class T>
TRISPIKE_INLINE void store_past_cache(T* global, const T& value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
  if constexpr (sizeof(T) == 8 && alignof(T) == 8) {
    asm volatile("st.global.L1::no_allocate.b64 [%0], %1;" ::"l"(global),
                 "l"(Kokkos::bit_cast<std::uint64_t>(value)));
  } else
#endif
  {
    store_global(global, value);
  }
}

/// Reads a word that other teams change atomically, and orders nothing. On a GPU, Kokkos's atomic_load is a
/// compare-and-swap, so all its readers would queue up.
template <class T>
TRISPIKE_INLINE T peek(const T* word) {
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
  return *static_cast<const volatile T*>(word);
#else
  return Kokkos::atomic_load(word);
#endif
}

inline constexpr bool can_prefetch =
#ifdef __CUDA_ARCH__
    true;
#else
    false;
#endif

/// Asks L2 to fetch the entry, and does not wait for it. It does nothing for an entry in scratch.
TRISPIKE_INLINE void prefetch_global([[maybe_unused]] const void* global) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.L2 [%0];" ::"l"(global));
#endif
}

#ifdef __CUDA_ARCH__
/// This thread's warp in its team. All its lanes must exist.
struct CudaWarp {
  static constexpr int lanes = compiled_traits.warp_threads;
  int rank = static_cast<int>((threadIdx.y * blockDim.x + threadIdx.x) / lanes);
  int lane = static_cast<int>((threadIdx.y * blockDim.x + threadIdx.x) % lanes);

  /// The value that lane `lane + distance` passes, modulo the size of the warp.
  template <class T>
  __device__ __forceinline__ T from(const T& value, int distance) const {
    auto words = Kokkos::bit_cast<Kokkos::Array<int, sizeof(T) / sizeof(int)>>(value);
    TRISPIKE_UNROLL
    for (std::size_t k = 0; k < sizeof(T) / sizeof(int); ++k)
      words[k] = __shfl_sync(~0U, words[k], (lane + distance) & (lanes - 1));
    return Kokkos::bit_cast<T>(words);
  }
};
#endif

/// Whether warp_maximum() may be called.
inline constexpr bool has_warp_maximum =
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    true;
#else
    false;
#endif

/// The largest value among the threads of a warp, all of which call this.
TRISPIKE_INLINE unsigned warp_maximum(unsigned value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  value = __reduce_max_sync(~0U, value);
#endif
  return value;
}

/// Among the threads of a team, makes words[0] the union of their bits, and words[1] the largest
/// of their sizes.
TRISPIKE_INLINE void join_in_scratch(unsigned* words, unsigned bits, unsigned size) {
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
  atomicOr(words, bits);
  atomicMax(words + 1, size);
#else
  Kokkos::atomic_or(words, bits);
  Kokkos::atomic_max(words + 1, size);
#endif
}

TRISPIKE_INLINE void or_in_scratch(unsigned* word, unsigned bits) {
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
  atomicOr(word, bits);
#else
  Kokkos::atomic_or(word, bits);
#endif
}

#ifdef __HIP_DEVICE_COMPILE__
/// A wavefront runs in lockstep, so this only stops the compiler from moving memory accesses across it.
__device__ inline void wavefront_barrier() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}
#endif

/// A barrier for the whole team. With `only_first_warp` it need only make the writes of the first warp
/// visible within that warp. All threads and vector lanes of the team call it. The teams that tests run on a
/// CPU have a barrier for a warp too.
template <class Member>
TRISPIKE_INLINE void barrier_among([[maybe_unused]] const Member& team,
                                   [[maybe_unused]] bool only_first_warp) {
#ifdef __CUDA_ARCH__
  only_first_warp ? __syncwarp() : __syncthreads();
#elif defined(__HIP_DEVICE_COMPILE__)
  only_first_warp ? wavefront_barrier() : __syncthreads();
#else
  if constexpr (requires { team.warp_barrier(); }) {
    if (only_first_warp) return team.warp_barrier();
  }
  team.team_barrier();
#endif
}

/// The threads of a team times their vector lanes. Where a kernel cannot ask for its lanes, they
/// count as one.
template <class Member>
TRISPIKE_INLINE int workers_of([[maybe_unused]] const Member& team) {
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
  return static_cast<int>(blockDim.x * blockDim.y);
#else
  return team.team_size();
#endif
}

/// Whether team_vote() is one instruction, and counts every vector lane.
inline constexpr bool has_native_vote =
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
    true;
#else
    false;
#endif

/// A team barrier that tells whether any thread voted yes. Unless the vote is native, the team has
/// one vector lane.
template <class Member>
TRISPIKE_INLINE bool team_vote([[maybe_unused]] const Member& team, bool vote) {
#ifdef __CUDA_ARCH__
  return __syncthreads_or(vote) != 0;
#elif defined(__HIP_DEVICE_COMPILE__)
  // In a team of one wavefront, HIP's vote has no fence.
  const bool any = __syncthreads_or(vote) != 0;
  wavefront_barrier();
  return any;
#else
  int any = vote ? 1 : 0;
  team.team_reduce(Kokkos::Max<int>(any));
  team.team_barrier();
  return any != 0;
#endif
}

/// Calls work(rank, league) and then ends the thread. `work` must take the teams rank, rank + league, .. in
/// turn. Kokkos's own loop over the league would hold three registers throughout, and make the kernel spill.
template <class Member, class Work>
TRISPIKE_INLINE void run_and_exit([[maybe_unused]] const Member& team, const Work& work) {
#ifdef __CUDA_ARCH__
  work(static_cast<int>(blockIdx.x), static_cast<int>(gridDim.x));
  asm volatile("exit;");
  __builtin_unreachable();
#elif defined(__HIP_DEVICE_COMPILE__)
  work(static_cast<int>(blockIdx.x), static_cast<int>(gridDim.x));
  __builtin_amdgcn_endpgm();
#else
  work(team.league_rank(), team.league_size());
#endif
}

/// Without this hint, every access to scratch takes a 64-bit generic address.
template <class T>
TRISPIKE_INLINE T* assume_scratch(T* memory) {
#ifdef __CUDA_ARCH__
  __builtin_assume(__isShared(memory));
#elif defined(__HIP_DEVICE_COMPILE__)
  using InLocalMemory = __attribute__((address_space(3))) T*;
  auto local = (InLocalMemory)memory;
  asm volatile("" : "+v"(local));
  memory = (T*)local;
#endif
  return memory;
}

/// All of a team's level-0 scratch, aligned to 16 bytes.
template <class Member>
TRISPIKE_INLINE char* team_scratch(const Member& team, int bytes) {
  return assume_scratch(static_cast<char*>(team.team_scratch(0).get_shmem_aligned(bytes, 16)));
}

}  // namespace trispike::detail
