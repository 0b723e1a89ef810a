// The words that one worker keeps in the workspace.
#pragma once

#include <trispike/detail/core/problem.hpp>

#include <Kokkos_Core.hpp>

/// For code that is large, rare or called in many places, on a CPU as on a GPU.
#define TRISPIKE_APART [[gnu::noinline]] KOKKOS_FUNCTION

namespace trispike::detail::wide {

/// On a GPU, the words of neighbouring threads alternate.
template <class V>
struct Slab {
  V* data;
  int stride;

  TRISPIKE_INLINE V& operator[](Index word) const {
    KOKKOS_IF_ON_HOST((return data[word];))
    KOKKOS_IF_ON_DEVICE((return data[word * stride];))
  }
  TRISPIKE_INLINE Slab from(Index word) const {
    KOKKOS_IF_ON_HOST((return {data + word, 1};))
    KOKKOS_IF_ON_DEVICE((return {data + word * stride, stride};))
  }

  /// The slab of one of `count` threads, each of which has this many words.
  TRISPIKE_INLINE static Slab of(char* memory, Index index, [[maybe_unused]] Index count,
                                 [[maybe_unused]] Index words) {
    KOKKOS_IF_ON_HOST((return {reinterpret_cast<V*>(memory) + index * words, 1};))
    KOKKOS_IF_ON_DEVICE((return {reinterpret_cast<V*>(memory) + index, static_cast<int>(count)};))
  }
};

}  // namespace trispike::detail::wide
