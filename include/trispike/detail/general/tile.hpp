// All that the steps of one attempt at a tile share.
#pragma once

#include <trispike/detail/general/concepts.hpp>
#include <trispike/detail/general/merge_tree.hpp>

namespace trispike::detail {

/// One attempt at a tile with one kind of elimination.
///
/// All lines are computed, but only those that the leaves own have any effect: the lines whose guard held,
/// or, in the fallback, those whose guard failed. So what becomes of a line never depends on the others.
template <ThreadGroup AnyGroup, TileLeaves AnyLeaves, LineOutput<typename AnyLeaves::Number> Output>
struct Tile {
  using Group = AnyGroup;
  using Leaves = AnyLeaves;
  using V = typename Leaves::Number;
  using Merge = typename Leaves::Merge;
  using Scratch = typename Leaves::Scratch;
  using Mask = MaskOf<V>;
  using Flags = FlagsOf<V>;

  const Group& group;
  typename Scratch::Line* lines;
  MergeTree<Merge, V, Scratch> tree;
  Leaves& leaves;
  const Output& output;
  typename Group::template States<typename Leaves::State> states;

  TRISPIKE_INLINE Tile(const Group& threads, const Scratch& scratch, Leaves& own_leaves,
                       const Output& own_output)
      : group(threads),
        lines(scratch.lines),
        tree{scratch, threads.shape},
        leaves(own_leaves),
        output(own_output) {
    if constexpr (Group::is_serial && Group::keeps_all_states) states.place(threads);
  }

  /// Whether the flags of some line that the leaves own pass the test. This is a barrier.
  template <class Test>
  TRISPIKE_INLINE bool any_line(const Test& test) const {
    return group.any(group.shape.lines, [&](int line) {
      const Flags flags = lines[line].flags;
      return any(Leaves::owns(flags) && test(flags));
    });
  }

  /// Whether a partition's f is to be scaled down. That happens only in attempt_tile()'s second turn.
  TRISPIKE_INLINE Mask is_scaled_down(PartitionId id, bool rescaled) const {
    return rescaled ? has(lines[id.line].flags, Flag::ScaledDown) : Mask(false);
  }
};

}  // namespace trispike::detail
