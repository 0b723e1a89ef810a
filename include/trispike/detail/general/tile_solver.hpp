// The order of the steps in one attempt at a tile. Every kernel, on every level, runs this.
#pragma once

#include <trispike/detail/general/roots.hpp>
#include <trispike/detail/general/sweeps.hpp>

namespace trispike::detail {

template <class Group, class Leaves, class Output>
TRISPIKE_INLINE void attempt_tile(const Group& group, const typename Leaves::Scratch& scratch, Leaves& leaves,
                                  const Output& output) {
  using Mask = MaskOf<typename Leaves::Number>;
  using Flags = FlagsOf<typename Leaves::Number>;
  Tile<Group, Leaves, Output> tile(group, scratch, leaves, output);
  // A second turn, with f scaled down, is for lines near overflow.
  for (bool rescaled = false;; rescaled = true) {
    if (!reduce_tile(tile, rescaled)) return;
    connect_roots(tile, rescaled);
    const bool again =
        tile.any_line([&](const Flags& flags) { return has(flags, Flag::ScaledDown) && !Mask(rescaled); });
    if (!again) break;
  }
  if (output.round() == Round::ShiftTest) return;
  if (output.pass() == Pass::Reduce) {
    if constexpr (requires { output.meets_neighbours(tile); }) {
      if (!output.meets_neighbours(tile) || Leaves::Merge::guarded) return;
    } else {
      return;
    }
  }
  constexpr bool may_own_none = Leaves::Merge::guarded || Leaves::checks_doubtful_pivots;
  if (!may_own_none || tile.any_line([](const Flags& /*flags*/) { return Mask(true); })) expand_tile(tile);
}

}  // namespace trispike::detail
