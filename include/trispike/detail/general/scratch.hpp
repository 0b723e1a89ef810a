// A tile's scratch: a node of the merge tree for each partition, and a few words for each line.
#pragma once

#include <trispike/detail/algebra/probed_merge.hpp>
#include <trispike/detail/core/tile_grid.hpp>
#include <trispike/detail/core/tuning.hpp>
#include <trispike/detail/core/workspace.hpp>
#include <trispike/detail/general/record.hpp>

namespace trispike::detail {

template <class V, bool Probed = false>
struct LineState {
  std::conditional_t<Probed, ProbedEnds<V>, Ends<V>> ends;
  FlagsOf<V> flags;
};

template <class T, class V>
inline constexpr int words_of = static_cast<int>(sizeof(T) / sizeof(V));

template <class V, bool Probed = false>
struct TileScratch {
  using Line = LineState<V, Probed>;

  /// A node holds a tip, or the seam that took the place of a right run's tip. Its size is odd, which
  /// avoids bank conflicts.
  static constexpr int node_words =
      words_of<typename GivensMerge<V>::Seam, V> + (Probed ? words_of<RhsPair<V>, V> : 0);

  V* nodes;
  Line* lines;
  FlagsOf<V>* flags;

  template <class Allocator>
  TRISPIKE_INLINE constexpr TileScratch(Allocator& allocator, TileShape shape)
      : nodes(allocator.template allocate<V>(std::int64_t{skewed(shape.partitions())} * node_words)),
        lines(allocator.template allocate<Line>(shape.lines)),
        flags(allocator.template allocate<FlagsOf<V>>(shape.partitions())) {}

  TRISPIKE_INLINE V* node(int index) const { return nodes + skewed(index) * node_words; }

 private:
  /// A round of the tree reads nodes a power of two apart. A gap after each row of banks
  /// spreads them over all banks. A CPU's packs have no gaps.
  TRISPIKE_INLINE static constexpr int skewed(int index) {
    if constexpr (std::is_same_v<MaskOf<V>, bool>)
      index += static_cast<int>(static_cast<unsigned>(index) / (scratch_bank_bytes / sizeof(V)));
    return index;
  }
};

/// Packs are not trivially copyable, so a struct of them is moved as an array of their real parts.
template <int Words, class V>
TRISPIKE_INLINE void copy_packs(const void* from, void* to) {
  TRISPIKE_UNROLL
  for (int i = 0; i < Words * words_of<V, RealOf<V>>; ++i)
    static_cast<RealOf<V>*>(to)[i] = static_cast<const RealOf<V>*>(from)[i];
}

/// Moves a struct of numbers from and to scratch, word by word.
template <class T, class V>
TRISPIKE_INLINE T load_words(const V* words) {
  constexpr int count = words_of<T, V>;
  if constexpr (std::is_same_v<MaskOf<V>, bool>) {
    Kokkos::Array<V, count> copy;
    TRISPIKE_UNROLL
    for (int i = 0; i < count; ++i) copy[i] = words[i];
    return Kokkos::bit_cast<T>(copy);
  } else {
    T value;
    copy_packs<count, V>(words, &value);
    return value;
  }
}

template <class T, class V>
TRISPIKE_INLINE void store_words(V* words, const T& value) {
  constexpr int count = words_of<T, V>;
  if constexpr (std::is_same_v<MaskOf<V>, bool>) {
    const auto copy = Kokkos::bit_cast<Kokkos::Array<V, count>>(value);
    TRISPIKE_UNROLL
    for (int i = 0; i < count; ++i) words[i] = copy[i];
  } else {
    copy_packs<count, V>(&value, words);
  }
}

}  // namespace trispike::detail
