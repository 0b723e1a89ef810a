// The sweeps over a tile: up from its leaves to each line's root, and down again.
#pragma once

#include <trispike/detail/general/tile.hpp>

namespace trispike::detail {

/// Reduces every leaf, and merges the tips up to the root of each line. It returns false, before the merges,
/// if the tile has one line and a partition that is not dominant has already failed the guard.
template <class AnyTile>
TRISPIKE_INLINE bool reduce_tile(AnyTile& tile, bool second_round) {
  using Group = typename AnyTile::Group;
  using Merge = typename AnyTile::Merge;
  using Mask = typename AnyTile::Mask;
  using Flags = typename AnyTile::Flags;
  Mask unstable(false);
  tile.states.forget();
  tile.group.for_each_partition(tile.group.shape.parts, [&](PartitionId id) TRISPIKE_INLINE_LAMBDA {
    if constexpr (Merge::guarded && Group::is_serial) {
      if (tile.group.shape.lines == 1 && all(unstable)) return;
    }
    auto& state = tile.states[tile.group.shape.index(id)];
    typename Merge::Tip tip;
    const Flags flags = tile.leaves.reduce(id, tile.is_scaled_down(id, second_round), state, tip);
    tile.tree.set_leaf(id, tip, flags);
    unstable = unstable || (has(flags, Flag::UsesFallback) && has(flags, Flag::NotDominant));
  });
  if constexpr (Merge::guarded) {
    if (tile.group.vote(tile.group.shape.lines == 1 && all(unstable))) {
      tile.group.for_each(
          1, [&](int line) { tile.lines[line].flags = Flags(Flag::UsesFallback | Flag::NotDominant); });
      return false;
    }
  } else {
    tile.group.barrier();
  }
  tile.tree.merge(tile.group, tile.leaves.has_corners(), tile.leaves.guard);
  return true;
}

/// Hands each line's ends down to its leaves, which store their unknowns.
template <class AnyTile>
TRISPIKE_INLINE void expand_tile(AnyTile& tile) {
  using Leaves = typename AnyTile::Leaves;
  using Mask = typename AnyTile::Mask;
  using Flags = typename AnyTile::Flags;
  tile.group.for_each_partition(tile.group.shape.parts, [&](PartitionId id) TRISPIKE_INLINE_LAMBDA {
    const auto& line = tile.lines[id.line];
    const Flags flags = line.flags;
    const Mask wanted = Leaves::owns(flags);
    const auto ends = tile.tree.ends_of(id, line.ends);
    const int index = tile.group.shape.index(id);
    if constexpr (!AnyTile::Group::keeps_all_states) {
      typename AnyTile::Merge::Tip tip;
      if (!tile.states.holds(index))
        tile.leaves.reduce(id, has(flags, Flag::ScaledDown), tile.states[index], tip);
    }
    const auto& state = tile.states[index];
    const Flags faults = only_if(wanted, tile.leaves.expand(id, wanted, flags, state, ends));
    if (unlikely_branch(any(has(faults, ~0U)))) tile.output.add_faults(id.line, faults);
  });
  tile.leaves.flush();
}

}  // namespace trispike::detail
