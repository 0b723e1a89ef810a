// Words in global memory by which the teams of one launch tell one another what they have written.
#pragma once

#include <trispike/detail/backend/intrinsics.hpp>
#include <trispike/detail/core/postcard.hpp>

namespace trispike::detail {

template <class T>
inline constexpr int postcards_for = (sizeof(T) + 7) / 8;

/// Writes the content to postcards that lie `stride` apart.
template <class T>
TRISPIKE_INLINE void post(Postcard* cards, int stride, Signal stamp, const T& content) {
  constexpr int count = sizeof(T) / 4;
  const auto words = Kokkos::bit_cast<Kokkos::Array<std::uint32_t, count>>(content);
  TRISPIKE_UNROLL
  for (int k = 0; k < count; k += 2, cards += stride) {
    const std::uint64_t low = stamp << 32 | words[k], high = stamp >> 32 << 32 | words[(k + 1) % count];
#ifdef __CUDA_ARCH__
    asm volatile("st.relaxed.gpu.global.v2.u64 [%0], {%1, %2};" ::"l"(cards), "l"(low), "l"(high) : "memory");
#else
    Kokkos::atomic_store(&cards->halves[0], low);
    Kokkos::atomic_store(&cards->halves[1], high);
#endif
  }
}

/// Reads what post() wrote, and returns whether all of it has this stamp.
template <class T>
TRISPIKE_INLINE bool collect(Postcard* cards, int stride, Signal stamp, T& content) {
  constexpr int count = sizeof(T) / 4;
  Kokkos::Array<std::uint32_t, count> words;
  std::uint32_t differences = 0;
  TRISPIKE_UNROLL
  for (int k = 0; k < count; k += 2, cards += stride) {
    std::uint64_t low, high;
#ifdef __CUDA_ARCH__
    asm volatile("ld.relaxed.gpu.global.v2.u64 {%0, %1}, [%2];"
                 : "=l"(low), "=l"(high)
                 : "l"(cards)
                 : "memory");
#else
    low = peek(&cards->halves[0]), high = peek(&cards->halves[1]);
#endif
    words[k] = static_cast<std::uint32_t>(low);
    if (k + 1 < count) words[(k + 1) % count] = static_cast<std::uint32_t>(high);
    differences |=
        static_cast<std::uint32_t>(low >> 32 ^ stamp) | static_cast<std::uint32_t>((high ^ stamp) >> 32);
  }
  content = Kokkos::bit_cast<T>(words);
  return differences == 0;
}

/// Waits until a counter has reached a value. The thread then sees what the teams that raised the counter had
/// written before their fences.
TRISPIKE_INLINE void await_signal(Signal* counter, Signal value) {
  // A load that acquires empties L1 each time, and so would slow the teams that are working.
  while (peek(counter) < value) {
#ifdef __CUDA_ARCH__
    __nanosleep(100);
#endif
  }
  Kokkos::memory_fence();
}

/// Stores a hint: a word that many teams set to one value, and that orders nothing. On CUDA the word stays in
/// L1, so a team may see only what its own multiprocessor has written during the launch.
TRISPIKE_INLINE void set_hint(Signal* word, Signal value) {
#ifdef __CUDA_ARCH__
  asm volatile("st.relaxed.cta.u64 [%0], %1;" ::"l"(word), "l"(value));
#else
  Kokkos::atomic_store(word, value);
#endif
}

TRISPIKE_INLINE Signal get_hint(Signal* word) {
#ifdef __CUDA_ARCH__
  Signal value;
  asm volatile("ld.relaxed.cta.u64 %0, [%1];" : "=l"(value) : "l"(word));
  return value;
#else
  return peek(word);
#endif
}

}  // namespace trispike::detail
