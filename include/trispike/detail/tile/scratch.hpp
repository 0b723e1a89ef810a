// A tile's scratch: a node of the merge tree for each lane, and a few words for each line.
#pragma once

#include <trispike/detail/partition/probed_merge.hpp>
#include <trispike/detail/tile/crew.hpp>

namespace trispike::detail {

template <class V, bool Probed = false>
struct LineState {
  std::conditional_t<Probed, ProbedEnds<V>, Ends<V>> ends;
  FlagsOf<V> flags;
  MaskOf<V> decayed[2];  ///< Whether the spike from before, and that from after, dies within its head
};

/// Hands out consecutive arrays of one block, or only counts the bytes that this would take.
template <bool Counting>
class BasicCarver {
 public:
  TRISPIKE_INLINE explicit BasicCarver(char* memory = nullptr) : memory_(memory) {}

  template <class T>
  TRISPIKE_INLINE T* take(std::int64_t count) {
    const std::size_t start = (used_ + alignof(T) - 1) / alignof(T) * alignof(T);
    used_ = start + count * sizeof(T);
    return Counting ? nullptr : reinterpret_cast<T*>(memory_ + start);
  }
  TRISPIKE_INLINE std::size_t used() const { return used_; }

 private:
  char* memory_;
  std::size_t used_ = 0;
};

using Carver = BasicCarver<false>;
using ByteCounter = BasicCarver<true>;

/// Where a kernel's arrays start in scratch. Worked out on the host, these cost a thread no registers.
class ScratchPlan {
 public:
  template <class T>
  TRISPIKE_INLINE T* take(std::int64_t count) {
    counter_.take<T>(count);
    start_[arrays_++] = static_cast<int>(counter_.used() - count * sizeof(T));
    return nullptr;
  }
  std::size_t used() const { return counter_.used(); }

  /// Hands the same arrays out again, in the same order.
  struct Follower {
    const ScratchPlan& plan;
    char* memory;
    int next = 0;

    template <class T>
    TRISPIKE_INLINE T* take(std::int64_t /*count*/) {
      return reinterpret_cast<T*>(memory + plan.start_[next++]);
    }
  };

 private:
  ByteCounter counter_;
  int start_[8] = {};
  int arrays_ = 0;
};

template <class T, class V>
inline constexpr int words_of = static_cast<int>(sizeof(T) / sizeof(V));

template <class V, bool OnlyRhs = false, bool Probed = false>
struct TileScratch {
  using Line = LineState<V, Probed>;

  /// A node holds a tip, or the seam that took the place of a right run's tip. With kept factors it
  /// holds only their right-hand sides. It is odd in size.
  static constexpr int node_words =
      OnlyRhs ? 3 : words_of<typename GivensMerge<V>::Seam, V> + (Probed ? words_of<RhsPair<V>, V> : 0);
  static constexpr int replay_words = words_of<typename GivensMerge<V>::Replay, V>;

  V* nodes;
  Line* lines;
  FlagsOf<V>* flags;
  V* replays = nullptr;  ///< Only for several right-hand sides
  int replay_stride = 0;

  template <class AnyCarver>
  TRISPIKE_INLINE TileScratch(AnyCarver& carver, TileShape shape)
      : nodes(carver.template take<V>(std::int64_t{skewed(shape.lanes())} * node_words)),
        lines(carver.template take<Line>(shape.lines)),
        flags(carver.template take<FlagsOf<V>>(shape.lanes())) {}

  TRISPIKE_INLINE V* node(int index) const { return nodes + skewed(index) * node_words; }
  TRISPIKE_INLINE V* replay(int index) const { return replays + index * replay_stride; }

 private:
  /// A round of the tree reads nodes a power of two apart. A gap after each 128 bytes of banks
  /// spreads them over all banks. A CPU's packs have no gaps.
  TRISPIKE_INLINE static int skewed(int index) {
    if constexpr (std::is_same_v<MaskOf<V>, bool>)
      index += static_cast<int>(static_cast<unsigned>(index) / (128 / sizeof(V)));
    return index;
  }
};

/// Moves a struct of numbers from and to scratch, word by word.
template <class T, class V>
TRISPIKE_INLINE T load_words(const V* words) {
  constexpr int count = words_of<T, V>;
  Kokkos::Array<V, count> copy;
  TRISPIKE_UNROLL
  for (int i = 0; i < count; ++i) copy[i] = words[i];
  return Kokkos::bit_cast<T>(copy);
}

template <class T, class V>
TRISPIKE_INLINE void store_words(V* words, const T& value) {
  constexpr int count = words_of<T, V>;
  const auto copy = Kokkos::bit_cast<Kokkos::Array<V, count>>(value);
  TRISPIKE_UNROLL
  for (int i = 0; i < count; ++i) words[i] = copy[i];
}

}  // namespace trispike::detail
