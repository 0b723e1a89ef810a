// What a team keeps in scratch while it takes columns through the factors.
#pragma once

#include "tile_mail.hpp"
#include "tile_rows.hpp"

namespace trispike::detail::one_matrix {

/// How the teams of a launch take their columns.
struct TeamShape {
  int threads, tiles;
  bool is_staged, is_ring;
  bool has_clusters;  ///< Whether each cluster has a team for each tile
};

/// Where a team is in its work.
struct Progress {
  int team;  ///< Its columns, as a team of the grid
  int turn;  ///< How many tiles it has taken
  int last;  ///< The turn on which it starts to go up
  int tile;
  int first, count;  ///< The partitions of the tile
  int teams;         ///< How many share the columns

  TRISPIKE_INLINE bool is_shared() const { return teams > 1; }
};

/// A read from L1 waits behind those of other teams that missed it. So with `HasFactors`, the tile's factors
/// are in scratch too, which needs more of it than Kokkos gives.
template <class V, class C, int K, bool HasProduct, bool HasFactors>
struct ColumnScratch {
  static constexpr int L = team_columns<V>;
  static_assert(2 * K <= L && K * K <= L);

  /// What the first thread of a column keeps.
  struct Carry {
    V later[2 * K];
    V ends[K];  ///< Of a ring; on the way down, the right-hand sides of its border
    V size;     ///< The sum of all |w|
    FirstRows<V, C, K, HasProduct> first_rows;
  };
  struct Window {
    V values[K];
  };
  struct Notes {
    Findings findings;
    Progress progress;
    Gate gates[letter_kinds];
    C closing[K][K];
    RealOf<C> first_scale[K];
    unsigned solved;  ///< A bit for each column
  };
  /// Unlike a Piece, this is copied through L1. All teams read the same few lines, and would queue up at L2.
  struct alignas(16) Block {
    unsigned char bytes[16];
  };

  /// Each thread has a slot, whose odd size keeps neighbours on different banks.
  TRISPIKE_INLINE static constexpr int slot_words(bool is_staged) { return is_staged ? L + 1 : 2 * K + 1; }
  TRISPIKE_INLINE static constexpr int partition_blocks(bool is_ring) {
    return Partition<C, K, partition_rows<V>>::read_bytes(is_ring) / static_cast<int>(sizeof(Block));
  }

  Notes* notes;
  V* slots;
  Carry* carries;
  Window* starts;  ///< For each tile, and the one after the last
  Block* factors;
  Joints<C, K>* spans;  ///< Table::within for each partition of the tile, and then Table::across
  V* letters;

  template <class Allocator>
  TRISPIKE_INLINE ColumnScratch(Allocator& allocator, const TeamShape& shape)
      : notes(allocator.template allocate<Notes>(1)),
        slots(allocator.template allocate<V>(shape.threads * slot_words(shape.is_staged))),
        carries(allocator.template allocate<Carry>(L)),
        starts(allocator.template allocate<Window>((shape.tiles + 1) * L)),
        factors(allocator.template allocate<Block>(
            HasFactors ? shape.threads / L * partition_blocks(shape.is_ring) : 0)),
        spans(allocator.template allocate<Joints<C, K>>(shape.has_clusters ? shape.threads / L + shape.tiles
                                                                           : 0)),
        letters(allocator.template allocate<V>(
            shape.has_clusters ? (start_of<K>(Letter::border) + (shape.is_ring ? K : 0)) * shape.tiles * L
                               : 0)) {}

  static ScratchPlan plan(const TeamShape& shape) {
    ScratchPlan planned;
    [[maybe_unused]] const ColumnScratch scratch(planned, shape);
    return planned;
  }
};

}  // namespace trispike::detail::one_matrix
