// Every back-end intrinsic of the solver, each with its portable twin.
#pragma once

#include <trispike/detail/core/compiler.hpp>

#include <Kokkos_Core.hpp>
#include <concepts>
#include <cstdint>

namespace trispike::detail {

/// The value, such that the compiler computes what depends on it here and now. Otherwise it hoists
/// address arithmetic out of the outermost loop, and spills it to keep it until it is needed.
template <std::integral T>
TRISPIKE_INLINE T prevent_hoisting(T value) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(T) == 8) {
    asm volatile("" : "+l"(value));
  } else {
    asm volatile("" : "+r"(value));
  }
#endif
  return value;
}

/// A pointer whose offsets are added to it as they come, and not to the 64-bit index that it came from.
template <class T>
TRISPIKE_INLINE T* prevent_hoisting(T* pointer) {
#ifdef __CUDA_ARCH__
  asm volatile("" : "+l"(pointer));
#endif
  return pointer;
}

/// Tells the compiler what it forgot about a pointer that was kept in scratch.
template <class T>
TRISPIKE_INLINE T* assume_global(T* pointer) {
#ifdef __CUDA_ARCH__
  __builtin_assume(__isGlobal(pointer));
#endif
  return pointer;
}

/// Has L2 fetch the entry's whole cache line, whose rest the neighbouring teams want.
template <bool SparesL1, class T>
TRISPIKE_INLINE T load_global(const T* global) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 750
  if constexpr (alignof(T) == sizeof(T)) {
    Kokkos::Array<std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>, (sizeof(T) + 7) / 8> bits;
    if constexpr (sizeof(T) == 4) {
      asm volatile("ld.global.L2::128B.b32 %0, [%1];" : "=r"(bits[0]) : "l"(global));
    } else if constexpr (sizeof(T) == 16) {
      asm volatile("ld.global.L2::128B.v2.b64 {%0, %1}, [%2];" : "=l"(bits[0]), "=l"(bits[1]) : "l"(global));
    } else if constexpr (SparesL1) {
      asm volatile("ld.global.L1::no_allocate.L2::128B.b64 %0, [%1];" : "=l"(bits[0]) : "l"(global));
    } else {
      asm volatile("ld.global.L2::128B.b64 %0, [%1];" : "=l"(bits[0]) : "l"(global));
    }
    return Kokkos::bit_cast<T>(bits);
  } else
#endif
  {
    return *assume_global(global);
  }
}

template <bool SparesL1, class T>
TRISPIKE_INLINE void store_global(T* global, const T& value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 750
  if constexpr (SparesL1 && alignof(T) == 8 && sizeof(T) == 8) {
    asm volatile("st.global.L1::no_allocate.b64 [%0], %1;" ::"l"(global),
                 "l"(Kokkos::bit_cast<std::uint64_t>(value)));
  } else
#endif
  {
    *assume_global(global) = value;
  }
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

/// Copies from scratch to global memory. Written as a condition, each such store would be a branch.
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
  if (wanted) *global = *scratch;
#endif
}

/// Waits for the copies that this thread started.
TRISPIKE_INLINE void finish_copies() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

/// A barrier for the whole team, or one that need only make the writes of its first warp visible within that
/// warp. All threads of the team call it, and the team has one vector lane.
template <class Member>
TRISPIKE_INLINE void barrier_among([[maybe_unused]] const Member& team,
                                   [[maybe_unused]] bool only_first_warp) {
#ifdef __CUDA_ARCH__
  only_first_warp ? __syncwarp() : __syncthreads();
#else
  team.team_barrier();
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

/// Calls work(rank, league), which must take the teams rank, rank + league, .. in turn, as the thread's last
/// act. Kokkos's own loop over the league would hold three registers throughout, and make the kernel spill.
template <class Member, class Work>
TRISPIKE_INLINE void run_and_exit([[maybe_unused]] const Member& team, const Work& work) {
#ifdef __CUDA_ARCH__
  work(static_cast<int>(blockIdx.x), static_cast<int>(gridDim.x));
  asm volatile("exit;");
  __builtin_unreachable();
#else
  work(team.league_rank(), team.league_size());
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
