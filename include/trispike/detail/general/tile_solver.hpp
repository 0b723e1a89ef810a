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
  // A second round, with f scaled down, is for lines near overflow.
  for (bool second_round = false;; second_round = true) {
    if (!reduce_tile(tile, second_round)) return;
    connect_roots(tile, second_round);
    const bool again = tile.any_line(
        [&](const Flags& flags) { return has(flags, Flag::ScaledDown) && !Mask(second_round); });
    if (!again) break;
  }
  if (output.pass() == Pass::Reduce) return;
  if (!Leaves::Merge::guarded || tile.any_line([](const Flags& /*flags*/) { return Mask(true); }))
    expand_tile(tile);
}

}  // namespace trispike::detail
