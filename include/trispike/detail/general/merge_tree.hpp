// The merge tree over the partitions of a tile.
#pragma once

#include <trispike/detail/general/concepts.hpp>
#include <trispike/detail/general/scratch.hpp>

namespace trispike::detail {

/// Enough for the partitions of the longest tile of a CPU.
inline constexpr int most_rounds_of_path = 12;

/// The round with span s merges the runs that start at partitions 2is and 2is + s. The merged tip takes
/// the left run's node and the seam the right run's, so the tree needs no more room than its leaves,
/// and one barrier a round. Any number of partitions will do. No merge joins two lines.
template <class Merge, class V, class Scratch>
requires TipMerge<Merge, V>
struct MergeTree {
  using Tip = typename Merge::Tip;
  using Seam = typename Merge::Seam;
  using Replay = typename Merge::Replay;

  const Scratch& scratch;
  TileShape shape;

  TRISPIKE_INLINE void set_leaf(PartitionId id, const Tip& leaf, const FlagsOf<V>& flags) const {
    store_words(scratch.node(shape.index(id)), leaf);
    scratch.flags[shape.index(id)] = flags;
  }

  /// A leaf's own flags, which are valid only until the merges overwrite them.
  TRISPIKE_INLINE FlagsOf<V> leaf_flags(PartitionId id) const { return scratch.flags[shape.index(id)]; }

  template <class Group>
  TRISPIKE_INLINE void merge(const Group& group, [[maybe_unused]] bool corners,
                             const GuardOf<V>& guard) const {
    for_each_merge(group, [&](int left, int right) {
      Tip merged, right_tip = load_words<Tip>(scratch.node(right));
      Seam seam;
      Replay replay;
      if constexpr (rotates<Merge>) {
        if (corners) make_padding_exact(right_tip, scratch.flags[right]);
      }
      const FlagsOf<V> flags =
          Merge::merge(load_words<Tip>(scratch.node(left)), right_tip, merged, seam, replay, guard);
      store_words(scratch.node(left), merged);
      store_words(scratch.node(right), seam);
      scratch.flags[left] = flags | joined(scratch.flags[left], scratch.flags[right]);
    });
  }

  TRISPIKE_INLINE Tip root(int line) const { return node_at<Tip>({line, 0}); }
  TRISPIKE_INLINE FlagsOf<V> root_flags(int line) const { return scratch.flags[line]; }

  /// Finds a partition's ends from those of its line. Each thread walks down from the root by itself: that
  /// needs no barrier, and the partitions on the two sides of a seam compute the same bits.
  template <class AnyEnds>
  TRISPIKE_INLINE AnyEnds ends_of(PartitionId id, AnyEnds ends) const {
    const int parts = prevent_hoisting(shape.parts);
    for (int span = static_cast<int>(Kokkos::Experimental::bit_floor_builtin(parts - 1U)); span > 0;
         span >>= 1) {
      descend(id, parts, span, ends);
    }
    return ends;
  }

  /// The same for a CPU's thread that takes the partitions of one line in their order. A walk then starts
  /// where it leaves the one before, whose ends at each round are in `path`.
  template <class AnyEnds>
  TRISPIKE_INLINE AnyEnds next_ends(PartitionId id, const AnyEnds& of_line, AnyEnds* path) const {
    const int rounds = Kokkos::Experimental::bit_width_builtin(shape.parts - 1U);
    assert(shape.lines == 1 && rounds <= most_rounds_of_path);
    const int first =
        id.part == 0 ? rounds - 1 : Kokkos::Experimental::countr_zero_builtin(static_cast<unsigned>(id.part));
    AnyEnds ends = id.part == 0 ? of_line : path[first];
    for (int round = first; round >= 0; --round) {
      path[round] = ends;
      descend(id, shape.parts, 1 << round, ends);
    }
    return ends;
  }

 private:
  template <class AnyEnds>
  TRISPIKE_INLINE void descend(PartitionId id, int parts, int span, AnyEnds& ends) const {
    const int middle = (id.part & -span) | span;
    if (middle >= parts) return;
    const bool to_right = (id.part & span) != 0;
    if constexpr (std::is_same_v<Merge, SpikeMerge<V>>) {
      // Each side needs only one of the seam's two equations.
      const int half = to_right ? 0 : 1;
      const V* seam = scratch.node(shape.index({id.line, middle}));
      Merge::descend(load_words<Spikes<V>>(seam + rhs_words + 2 * half), seam[half], to_right, ends);
    } else {
      Merge::descend(node_at<Seam>({id.line, middle}), to_right, ends);
    }
  }

  static constexpr int rhs_words = words_of<RhsPair<V>, V>;
  template <class Node>
  TRISPIKE_INLINE Node node_at(PartitionId id) const {
    return load_words<Node>(scratch.node(shape.index(id)));
  }

  /// Runs the rounds of the tree. Afterwards, only the thread of each line's first partition is sure to
  /// see the root.
  template <class Group, class Function>
  TRISPIKE_INLINE void for_each_merge(const Group& group, const Function& function) const {
    for (int span = 1, runs = shape.parts; runs > 1; span *= 2, runs = (runs + 1) >> 1) {
      group.for_each_partition(runs >> 1, [&](PartitionId task) {
        const int left = shape.index({task.line, 2 * span * task.part});
        function(left, left + span * shape.lines);
      });
      group.barrier((runs >> 1) * shape.lines);
    }
  }
};

}  // namespace trispike::detail
