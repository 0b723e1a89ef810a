// The factors of a matrix that fits one tile, kept in the workspace for all the tiles that share it.
#pragma once

#include <trispike/detail/tile/scratch.hpp>

namespace trispike::detail {

/// For each partition: its state, its node of the merge tree and that node's replay. They are cut into
/// pieces of 16 bytes, and the same piece of neighbouring partitions is adjacent; so a warp's reads are wide
/// and coalesced, at constant offsets, and mostly hit L1.
class KeptFactors {
  struct alignas(16) Piece {
    std::uint64_t halves[2];
  };

  template <class T>
  static constexpr int pieces_of = (sizeof(T) + sizeof(Piece) - 1) / sizeof(Piece);

 public:
  static constexpr int max_parts = 128;

  /// The first piece of each thing. No node or replay has more than 12 scalars.
  enum Shelf { of_flags = 0, of_node = 1, of_replay = 13, of_state = 25 };

  /// Nor has a state more than 12 scalars a row.
  static constexpr std::size_t bytes(std::size_t scalar_bytes, int rows) {
    return max_parts * (of_state * sizeof(Piece) + 12 * rows * scalar_bytes);
  }

  KeptFactors() = default;
  explicit KeptFactors(char* memory) : pieces_(reinterpret_cast<Piece*>(memory)) {}

  TRISPIKE_INLINE bool exist() const { return pieces_ != nullptr; }

  template <class T>
  TRISPIKE_INLINE void keep(Shelf shelf, int part, const T& value) const {
    Piece copy[pieces_of<T>] = {};
    memcpy(copy, &value, sizeof(T));
    TRISPIKE_UNROLL
    for (int i = 0; i < pieces_of<T>; ++i) pieces_[(shelf + i) * max_parts + part] = copy[i];
  }

  /// The compiler reads only the pieces that are used.
  template <class T>
  TRISPIKE_INLINE T recall(Shelf shelf, int part) const {
    const Piece* own = afresh(pieces_ + part);
    Piece copy[pieces_of<T>];
    TRISPIKE_UNROLL
    for (int i = 0; i < pieces_of<T>; ++i) copy[i] = *in_global(own + (shelf + i) * max_parts);
    T value;
    memcpy(static_cast<void*>(&value), copy, sizeof(T));
    return value;
  }

  /// The first or the second of two that were kept together.
  template <class T>
  TRISPIKE_INLINE T recall_either(Shelf shelf, int part, int which) const {
    if constexpr (sizeof(T) % sizeof(Piece) == 0) {
      return recall<T>(shelf, part + which * pieces_of<T> * max_parts);
    } else {
      const auto both = recall<Kokkos::Array<T, 2>>(shelf, part);
      return which == 0 ? both[0] : both[1];
    }
  }

 private:
  Piece* pieces_ = nullptr;
};

}  // namespace trispike::detail
