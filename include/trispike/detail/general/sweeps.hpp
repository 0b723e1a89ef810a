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
  tile.tree.template merge<AnyTile::Leaves::many_columns>(tile.group, tile.leaves.has_corners(),
                                                          tile.leaves.guard);
  return true;
}

/// The same for another right-hand side, with the factors that are in the states or have been kept.
template <class AnyTile>
TRISPIKE_INLINE void replay_tile([[maybe_unused]] AnyTile& tile, [[maybe_unused]] bool second_round) {
  using Leaves = typename AnyTile::Leaves;
  if constexpr (Leaves::many_columns || Leaves::uses_kept_factors) {
    if constexpr (Leaves::uses_kept_factors) tile.states.forget();
    tile.group.for_each_partition(tile.group.shape.parts, [&](PartitionId id) TRISPIKE_INLINE_LAMBDA {
      auto& state = tile.states[tile.group.shape.index(id)];
      RhsPair<typename AnyTile::V> rhs;
      const auto flags = tile.leaves.replay(id, tile.is_scaled_down(id, second_round), state, rhs);
      tile.tree.set_leaf(id, rhs, flags);
    });
    tile.group.barrier();
    tile.tree.replay(tile.group);
  }
}

/// Hands each line's ends down to its leaves, which store their unknowns. A first pass comes here only if
/// find_heads() says so.
template <class AnyTile>
TRISPIKE_INLINE void expand_tile(AnyTile& tile) {
  using Leaves = typename AnyTile::Leaves;
  using Mask = typename AnyTile::Mask;
  using Flags = typename AnyTile::Flags;
  tile.group.for_each_partition(tile.group.shape.parts, [&](PartitionId id) TRISPIKE_INLINE_LAMBDA {
    const auto& line = tile.lines[id.line];
    const Flags flags = line.flags;
    Mask wanted = Leaves::owns(flags) && !has(flags, Flag::Finished);
    if (tile.output.pass() == Pass::Reduce) {
      if constexpr (Leaves::has_heads && std::is_same_v<Mask, bool>) {
        wanted = wanted && !has(flags, Flag::ScaledDown) && line.heads.exist();
        if (id.part == 0 && wanted) tile.output.mark_finished(id.line, line.heads);
      }
    }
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
