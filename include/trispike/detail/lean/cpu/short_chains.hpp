// A CPU's first attempt at plain chains of a few rows. It does what EndToEnd does, with the same bits, but
// takes a pack from its loads to its stores in registers. EndToEnd's set-up would cost more than these rows.
#pragma once

#include <trispike/detail/lean/cpu/panel_rows.hpp>
#include <trispike/detail/lean/cpu/whole_systems.hpp>

namespace trispike::detail {

/// Stores x in the lanes where the attempt succeeds, and sets the others in each pack's `failed`. The lines
/// have at least `Count` rows, and at most host_short_rows.
template <int Count = 1, class Scalar>
[[gnu::noinline]] void attempt_short_chains(const PanelRows<Scalar>& lines, MaskOf<PackOf<Scalar>>* failed) {
  if constexpr (Count < host_short_rows) {
    if (lines.tile_rows() > Count) return attempt_short_chains<Count + 1>(lines, failed);
  }
  using V = PackOf<Scalar>;
  for (int pack = 0, packs = lines.packs(); pack < packs; ++pack) {
    V a[Count], b[Count], c[Count], x[Count], uppers[Count];
    lines.read_short(pack, a, b, c, x);
    Certificate<V> guard;
    V upper(0), y(0), size(0);
    TRISPIKE_UNROLL
    for (int k = 0; k < Count; ++k) {
      const ThomasRow<V> row(a[k], b[k], c[k], upper);
      guard.see(row);
      forward_step(row.inverse, row.lower, x[k], y, size);
      uppers[k] = upper = row.upper;
      x[k] = y;
    }
    V next(0);
    TRISPIKE_UNROLL
    for (int k = Count - 1; k >= 0; --k) x[k] = next = mul_add(-uppers[k], next, x[k]);
    const MaskOf<V> wanted = guard.holds() && stays_finite(size);
    failed[pack] = lines.live(pack) && !wanted;
    lines.write_short(pack, wanted, x);
  }
}

}  // namespace trispike::detail
