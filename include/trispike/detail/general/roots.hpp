// What happens at the root of each line's merge tree, between the sweep up and the sweep down.
#pragma once

#include <trispike/detail/general/tile.hpp>

namespace trispike::detail {

/// The faults that rotations find in a line that keeps SPIKE's answer but has a doubtful pivot. The line's
/// spikes are bounded or have one sign, so if its own diagonal block is singular, so is its system.
/// `of_attempt` are the flags that SPIKE found, and `flags` include those of the rotations.
template <class AnyTile>
TRISPIKE_INLINE typename AnyTile::Flags singularity_flags(const AnyTile& tile,
                                                          const typename AnyTile::Merge::Tip& root,
                                                          const typename AnyTile::Flags& of_attempt,
                                                          const typename AnyTile::Flags& flags) {
  Ends<typename AnyTile::V> unused;
  const typename AnyTile::Flags found = flags | AnyTile::Merge::close(root, false, unused, tile.leaves.guard);
  // The last pivots gather the rounding of all rows. If the shift test will decide the status, these pivots
  // are held to the largest limit that still proves the matrix ill-conditioned.
  auto wary = tile.leaves.guard;
  wary.least_rotated_pivot = wary.proving_rotated_pivot;
  const auto is_suspect =
      needs_shift_test(of_attempt) && has(AnyTile::Merge::close(root, false, unused, wary), Flag::SmallPivot);
  return ill_conditioned_if(has(found, Flag::SmallPivot) || is_suspect, of_attempt) |
         flag_if(has(found, Flag::ZeroPivot) && !needs_shift_test(of_attempt), Flag::ZeroPivot);
}

/// Sets each line's flags and ends. A whole system is solved for its ends, and gets its status. Otherwise the
/// first pass hands the root's tip to the level above, and the second takes the ends from there.
template <class AnyTile>
TRISPIKE_INLINE void connect_roots(const AnyTile& tile, bool rescaled) {
  using Leaves = typename AnyTile::Leaves;
  using Merge = typename AnyTile::Merge;
  using Mask = typename AnyTile::Mask;
  using Flags = typename AnyTile::Flags;
  tile.group.for_each(tile.group.shape.lines, [&](int line) {
    // The large spikes of a failed attempt are gone. Those of the tiles below come back with their flags.
    const Flags kept = tile.lines[line].flags &
                       Flags((rescaled ? ~0U : unsigned{Flag::OfMatrix}) & ~unsigned{Flag::SpikeSize});
    Flags flags = joined(joined(kept, tile.tree.root_flags(line)), tile.output.first_pass_flags(line));
    const auto root = tile.tree.root(line);
    decltype(AnyTile::Scratch::Line::ends) ends{};
    if (tile.output.pass() == Pass::Finish) {
      tile.output.load_ends(line, ends);
    } else {
      const bool whole = tile.output.pass() == Pass::Whole;
      if (whole) flags = flags | Merge::close(root, tile.leaves.has_corners(), ends, tile.leaves.guard);
      if constexpr (Merge::guarded) {
        flags =
            flags | tile.leaves.guard.template large_spike_flags<RealOf<typename AnyTile::V>>(flags, whole);
        // Dominant rows fail the guard only if a pivot is mostly rounding error, so the system is reported.
        flags = flags |
                flag_if(has(flags, Flag::UsesFallback) && !has(flags, Flag::NotDominant), Flag::SmallPivot);
      }
      const Mask owned = Leaves::owns(flags);
      if (whole) {
        tile.output.store_status(line, owned, flags);
      } else {
        tile.output.store_tip(line, owned, Merge::general(root), flags);
      }
      if constexpr (Leaves::checks_doubtful_pivots) {
        const Mask doubtful = has(flags, Flag::DoubtfulPivot) && !owned;
        if (unlikely_branch(any(doubtful)) && !rescaled) {
          const Flags faults = only_if(doubtful, singularity_flags(tile, root, kept, flags));
          tile.output.add_faults(line, faults);
          flags = flags | faults;
        }
      }
    }
    tile.lines[line].ends = ends;
    tile.lines[line].flags = flags;
  });
}

}  // namespace trispike::detail
