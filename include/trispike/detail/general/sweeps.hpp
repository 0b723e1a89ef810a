// The sweeps over a tile: up from its leaves to each line's root, and down again.
#pragma once

#include <trispike/detail/general/tile.hpp>

namespace trispike::detail {

/// Whether a partition is sure to send its line to the fallback, and the fallback needs none of
/// its other flags.
template <class Flags>
TRISPIKE_INLINE auto is_unstable(const Flags& flags) {
  return has(flags, Flag::UsesFallback) && has(flags, Flag::NotDominant);
}

/// Whether every line in use has an unstable partition. This is a barrier.
template <class AnyTile>
TRISPIKE_INLINE bool all_lines_are_unstable(const AnyTile& tile) {
  const TileShape shape = tile.group.shape;
  return !tile.group.any(shape.lines, [&](int line) {
    typename AnyTile::Mask stable = tile.output.live(line);
    TRISPIKE_NO_UNROLL
    for (int part = 0; part < shape.parts && any(stable); ++part)
      stable = stable && !is_unstable(tile.tree.leaf_flags({line, part}));
    return any(stable);
  });
}

/// Reduces every leaf, and merges the tips up to the root of each line. It returns false, before the merges,
/// if every line has already failed the guard.
template <class AnyTile>
TRISPIKE_INLINE bool reduce_tile(AnyTile& tile, bool rescaled) {
  using Group = typename AnyTile::Group;
  using Merge = typename AnyTile::Merge;
  using Mask = typename AnyTile::Mask;
  using Flags = typename AnyTile::Flags;
  // The lanes of a pack that are not in use count as failed.
  Mask unstable(false);
  if constexpr (!std::is_same_v<Mask, bool>) unstable = !tile.output.live(0);
  tile.states.forget();
  tile.group.for_each_partition(tile.group.shape.parts, [&](PartitionId id) TRISPIKE_INLINE_LAMBDA {
    if constexpr (Merge::guarded && Group::is_serial) {
      if (tile.group.shape.lines == 1 && all(unstable)) return;
    }
    auto& state = tile.states[tile.group.shape.index(id)];
    typename Merge::Tip tip;
    const Flags flags = tile.leaves.reduce(id, tile.is_scaled_down(id, rescaled), state, tip);
    tile.tree.set_leaf(id, tip, flags);
    unstable = unstable || is_unstable(flags);
  });
  if constexpr (Merge::guarded) {
    const int lines = tile.group.shape.lines;
    if (tile.group.vote(all(unstable)) && (lines == 1 || all_lines_are_unstable(tile))) {
      tile.group.for_each(
          lines, [&](int line) { tile.lines[line].flags = Flags(Flag::UsesFallback | Flag::NotDominant); });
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
  // Only a CPU has packs, and a tile of them has one line.
  constexpr bool has_packs = !std::is_same_v<Mask, bool>;
  [[maybe_unused]] std::remove_cvref_t<decltype(tile.lines[0].ends)>
      path[has_packs ? most_rounds_of_path : 1];
  tile.group.for_each_partition(tile.group.shape.parts, [&](PartitionId id) TRISPIKE_INLINE_LAMBDA {
    const auto& line = tile.lines[id.line];
    const Flags flags = line.flags;
    const Mask wanted = Leaves::owns(flags);
    const auto ends = has_packs ? tile.tree.next_ends(id, line.ends, path) : tile.tree.ends_of(id, line.ends);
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
