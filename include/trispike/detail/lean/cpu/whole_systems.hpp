// The attempt at lines that are whole systems, chains or rings.
#pragma once

#include <trispike/detail/lean/cpu/end_to_end.hpp>

namespace trispike::detail {

/// Whether a chain's x cannot overflow, given the sum of its |y|.
template <class R>
TRISPIKE_HOST_INLINE MaskOf<R> stays_finite(const R& size) {
  return size <= R(Limits<R>::max / 4);
}

/// Leaves the lanes where the attempt succeeds in each pack's `wanted`, and with `stores`, stores their x.
/// Other lanes are untouched. Shared factors must have passed the guard.
template <class Lines, class F>
void attempt_whole_systems(EndToEnd<Lines, F>& solver, int packs, bool periodic, const GuardOf<F>& guard,
                           bool stores = true) {
  using V = typename Lines::V;
  using R = RealOf<V>;
  if (!solver.eliminate(periodic)) return;
  const auto factors_hold = [&](int pack, const R& growth) {
    if constexpr (EndToEnd<Lines, F>::shares_factors) {
      return MaskOf<V>(true);
    } else {
      return solver.factors(pack).guard.holds(growth);
    }
  };
  if (!periodic) {
    for (int pack = 0; pack < packs; ++pack) {
      LineRhs<V>& line = solver.rhs(pack);
      line.wanted = factors_hold(pack, R(1)) && stays_finite(line.size);
    }
    if (stores) solver.substitute_and_store();
    return;
  }

  solver.substitute();
  for (int pack = 0; pack < packs; ++pack) {
    LineRhs<V>& line = solver.rhs(pack);
    const auto tip = solver.tip(pack, true);
    const R spikes = broadcast<R>(solver.factors(pack).spike_size);
    const MaskOf<V> closes =
        !has(SpikeMerge<V>::close(tip, true, line.ends, guard), ~unsigned{Flag::NegativeSpike});
    line.wanted = closes && spikes <= R(spike_limit) && factors_hold(pack, ring_growth(tip, spikes)) &&
                  line.size <= R(Limits<V>::max * scale_down_factor<V>);
  }
  if (stores) solver.expand_and_store();
}

}  // namespace trispike::detail
