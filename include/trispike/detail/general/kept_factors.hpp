// The factors of a matrix, kept in the workspace for all the right-hand sides that share it.
#pragma once

#include <trispike/detail/backend/intrinsics.hpp>
#include <trispike/detail/core/flags.hpp>
#include <trispike/detail/core/tile_grid.hpp>
#include <trispike/detail/dispatch/tuning.hpp>
#include <trispike/detail/general/record.hpp>

namespace trispike::detail {

/// What is kept of a tile's line as a whole.
struct KeptLine {
  unsigned flags;
  HeadLengths heads;
};

/// For each partition of a tile: its state, its node of the merge tree and that node's replay. They are cut
/// into pieces of 16 bytes, and the same piece of neighbouring partitions is adjacent; so a warp's reads are
/// wide and coalesced, at constant offsets, and mostly hit L1.
class KeptFactors {
  struct alignas(16) Piece {
    std::uint64_t halves[2];
  };

  template <class T>
  static constexpr int pieces_of = (sizeof(T) + sizeof(Piece) - 1) / sizeof(Piece);

 public:
  static constexpr int max_parts = max_kept_partitions;

  /// The index of each section's first piece. No node or replay has more than 12 scalars.
  enum Section { line_section = 0, node_section = 1, replay_section = 13, state_section = 25 };

  static_assert(state_section * sizeof(Piece) == kept_bytes_before_state);

  KeptFactors() = default;
  KeptFactors(char* memory, std::size_t tile_bytes)
      : pieces_(reinterpret_cast<Piece*>(memory)),
        tile_pieces_(static_cast<int>(tile_bytes / sizeof(Piece))) {}

  /// The factors of a later tile.
  TRISPIKE_INLINE KeptFactors of_tile(int tile) const {
    KeptFactors factors = *this;
    factors.pieces_ += Index{tile} * tile_pieces_;
    return factors;
  }

  TRISPIKE_INLINE bool exist() const { return pieces_ != nullptr; }

  template <class T>
  TRISPIKE_INLINE void store(Section section, int part, const T& value) const {
    Piece copy[pieces_of<T>] = {};
    copy_bytes<sizeof(T)>(copy, &value);
    TRISPIKE_UNROLL
    for (int i = 0; i < pieces_of<T>; ++i) pieces_[(section + i) * max_parts + part] = copy[i];
  }

  /// The compiler reads only the pieces that are used.
  template <class T>
  TRISPIKE_INLINE T load(Section section, int part) const {
    const Piece* own = prevent_hoisting(pieces_ + part);
    Piece copy[pieces_of<T>];
    TRISPIKE_UNROLL
    for (int i = 0; i < pieces_of<T>; ++i) copy[i] = *assume_global(own + (section + i) * max_parts);
    T value;
    copy_bytes<sizeof(T)>(&value, copy);
    return value;
  }

  /// Loads one of two values of type T that were stored together.
  template <class T>
  TRISPIKE_INLINE T load_one_of_two(Section section, int part, int which) const {
    if constexpr (sizeof(T) % sizeof(Piece) == 0) {
      return load<T>(section, part + which * pieces_of<T> * max_parts);
    } else {
      const auto both = load<Kokkos::Array<T, 2>>(section, part);
      return which == 0 ? both[0] : both[1];
    }
  }

 private:
  Piece* pieces_ = nullptr;
  int tile_pieces_ = 0;
};

/// If the output has room for kept factors, leaves those of the tile's one line there and returns true. The
/// fallback overwrites them all; rotations that only check a doubtful pivot overwrite the flags.
template <class AnyTile>
TRISPIKE_INLINE bool keep_factors([[maybe_unused]] AnyTile& tile) {
  using Leaves = typename AnyTile::Leaves;
  if constexpr (Leaves::many_columns && std::is_same_v<typename AnyTile::Mask, bool>) {
    static_assert(sizeof(typename Leaves::State) <=
                  kept_scalars_a_row * Leaves::rows * sizeof(typename AnyTile::V));
    const KeptFactors factors = tile.output.factors();
    if (!factors.exist()) return false;
    tile.group.for_each_partition(tile.group.shape.parts, [&](PartitionId id) TRISPIKE_INLINE_LAMBDA {
      const HeadLengths heads = tile.output.pass() == Pass::Reduce ? tile.lines[0].heads : HeadLengths{};
      factors.store(KeptFactors::line_section, id.part,
                    KeptLine{tile.lines[0].flags & Flag::OfMatrix, heads});
      if (!Leaves::owns(tile.lines[0].flags)) return;
      tile.tree.keep(id.part);
      factors.store(KeptFactors::state_section, id.part, tile.states[id.part]);
    });
    return true;
  } else {
    return false;
  }
}

}  // namespace trispike::detail
