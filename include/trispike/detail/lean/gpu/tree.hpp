// The lean stage's merge tree, over the partitions of a tile or over the tiles of a system.
#pragma once

#include <trispike/detail/algebra/certified_merge.hpp>
#include <trispike/detail/core/tile_grid.hpp>
#include <trispike/detail/core/tuning.hpp>

namespace trispike::detail {

/// A value that a thread moves to and from scratch 16 bytes at a time.
template <class T>
struct alignas(16) [[gnu::may_alias]] Aligned {
  T value;
};

/// The round with span s merges the runs that start at leaves 2is and 2is + s. The merged tip takes the left
/// run's node, and the seam the right run's. The order of operations depends only on the leaves' positions,
/// so a tree over tiles of a power of two partitions continues the trees within them.
template <class Merge, class V>
struct LeanTree {
  using Tip = typename Merge::Tip;
  using Piece = Aligned<char>;
  /// One of a seam's unknowns
  struct Equation {
    Spikes<V> spikes;
    V rhs;
  };
  /// An odd size avoids bank conflicts.
  static constexpr int node_pieces = static_cast<int>(sizeof(Aligned<Tip>) / sizeof(Piece)) | 1;
  static_assert(2 * sizeof(Aligned<Equation>) <= node_pieces * sizeof(Piece));

  Piece* nodes;
  TileShape shape;
  const Divisor& by_lines;

  TRISPIKE_INLINE static constexpr int pieces_for(TileShape leaves) {
    return skewed(leaves.partitions()) * node_pieces;
  }

  TRISPIKE_INLINE void set_leaf(PartitionId id, const Tip& tip) const { *at<Tip>(shape.index(id)) = {tip}; }
  TRISPIKE_INLINE Tip leaf(PartitionId id) const { return Aligned<Tip>(*at<Tip>(shape.index(id))).value; }
  TRISPIKE_INLINE Tip root(int line) const { return leaf({line, 0}); }

  /// The leaves must be visible. Afterwards, only thread l is sure to see the root of line l.
  template <class Group>
  TRISPIKE_INLINE void merge(const Group& group) const {
    TRISPIKE_NO_UNROLL
    for (int distance = shape.lines, runs = shape.parts; runs > 1; distance *= 2, runs = (runs + 1) >> 1) {
      const int merges = (runs >> 1) * shape.lines;
      group.for_each_once(merges, [&](int pair) TRISPIKE_INLINE_LAMBDA {
        const int line = by_lines.divide_in_place(pair), left = 2 * distance * pair + line;
        const Aligned<Tip> one = *at<Tip>(left), other = *at<Tip>(left + distance);
        typename Merge::Seam seam;
        *at<Tip>(left) = {Merge::merge(one.value, other.value, seam)};
        at<Equation>(left + distance)[0] = {{seam.z, seam.rhs.lower}};
        at<Equation>(left + distance)[1] = {{seam.y, seam.rhs.upper}};
      });
      group.barrier(merges);
    }
  }

  /// Finds a leaf's neighbours from those of its line. Each thread walks down from the root by itself: that
  /// needs no barrier, and the leaves on the two sides of a seam compute the same bits.
  TRISPIKE_INLINE Neighbours<V> descend(PartitionId id, Neighbours<V> neighbours) const {
    TRISPIKE_NO_UNROLL
    for (int span = static_cast<int>(Kokkos::Experimental::bit_floor_builtin(shape.parts - 1U)); span > 0;
         span >>= 1) {
      const int middle = (id.part & -span) | span;
      const bool exists = middle < shape.parts, to_right = (id.part & span) != 0;
      // Each half of a run needs only the unknown on the seam's other side.
      const Aligned<Equation> other =
          at<Equation>(exists ? shape.index({id.line, middle}) : 0)[to_right ? 1 : 0];
      const V value = other.value.spikes(other.value.rhs, neighbours.ends());
      neighbours = {select(to_right, value, neighbours.before),
                    select(both(exists, !to_right), value, neighbours.after)};
    }
    return neighbours;
  }

 private:
  template <class T>
  TRISPIKE_INLINE Aligned<T>* at(int index) const {
    return reinterpret_cast<Aligned<T>*>(nodes + skewed(index) * node_pieces);
  }

  /// A round reads nodes a power of two apart. A gap after each row of banks spreads them over all banks.
  TRISPIKE_INLINE static constexpr int skewed(int index) {
    return index + static_cast<int>(static_cast<unsigned>(index) / (scratch_bank_bytes / sizeof(Piece)));
  }
};

}  // namespace trispike::detail
