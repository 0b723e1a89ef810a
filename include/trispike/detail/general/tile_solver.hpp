// The order of the steps in one attempt at a tile. Every kernel, on every level, runs this.
#pragma once

#include <trispike/detail/general/roots.hpp>
#include <trispike/detail/general/spike_heads.hpp>
#include <trispike/detail/general/sweeps.hpp>

namespace trispike::detail {

template <class Group, class Leaves, class Output>
TRISPIKE_INLINE void attempt_tile(const Group& group, const typename Leaves::Scratch& scratch, Leaves& leaves,
                                  const Output& output) {
  using Mask = MaskOf<typename Leaves::Number>;
  using Flags = FlagsOf<typename Leaves::Number>;
  Tile<Group, Leaves, Output> tile(group, scratch, leaves, output);
  bool factored = false, stores = false;
  // Reset the states here; otherwise nvcc keeps them live from the kernel's entry.
  if constexpr (Leaves::many_columns) tile.states.forget();
  do {
    const bool first_column = !factored;
    // The next f is prefetched over the matrix in scratch, so the first column does that only after it has
    // factored the matrix.
    if (!first_column) leaves.prefetch_column();
    // A second round, with f scaled down, is for lines near overflow.
    for (bool second_round = false;; second_round = true) {
      if (Leaves::uses_kept_factors || (Leaves::many_columns && factored)) {
        replay_tile(tile, second_round);
      } else if constexpr (!Leaves::uses_kept_factors) {
        if (!reduce_tile(tile, second_round)) return;
      }
      factored = true;
      connect_roots(tile, second_round);
      const bool again = tile.any_line(
          [&](const Flags& flags) { return has(flags, Flag::ScaledDown) && !Mask(second_round); });
      if (!again) break;
    }
    if (first_column) {
      leaves.prefetch_column();
      const bool owns_any = !Leaves::Merge::guarded || Leaves::uses_kept_factors ||
                            tile.any_line([](const Flags& /*flags*/) { return Mask(true); });
      stores = owns_any && (output.pass() != Pass::Reduce || find_heads(tile));
      if (keep_factors(tile) || !owns_any) return;
    }
    if (stores) expand_tile(tile);
  } while (leaves.next_column());
}

}  // namespace trispike::detail
