// A front's way with exchanges on the rows of a narrow band, for one thread. Unknown i is eliminated when row
// i + K has entered, so the triangle's tiles lag K rows behind the matrix's.
#pragma once

#include <trispike/detail/wide/front.hpp>

namespace trispike::detail::wide {

template <class N, int K, bool IsOpen>
struct BandExchanges {
  using Known = FixedForm<K, 1, IsOpen, Way::exchanges>;

  Front<N, Known, Alone> front;
  PivotChecks<N> checks;

  /// The worker must lie outside this object. nvcc keeps one that points to itself in memory.
  TRISPIKE_INLINE explicit BandExchanges(const Alone& worker) : front(Known::of(), {}, worker) {}

  /// Takes row i, which may be among the first 2K of an open run if it `is_early`. see(spikes) gets those of
  /// the pivot's row.
  template <class See>
  TRISPIKE_INLINE void down(int i, bool is_early, const N (&entries)[2 * K + 1], const N& f,
                            N (&kept)[2 * K + 2], const See& see) {
    front.widen();
    const Slab<N> newest = front.row(K), top = front.row(0);
    constexpr int words = Known::of().row_words();
    TRISPIKE_UNROLL
    for (int word = 0; word < words; ++word)
      newest[word] = word <= 2 * K ? entries[word % (2 * K + 1)] : N(0);
    newest[front.rhs_word()] = f;
    newest[front.gauge_word()] = from_real<N>(RowScale<N>::template size_of<Known>(newest, 2 * K + 1));
    if (is_early) front.set_start_aside(i);
    front.take_pivot(0, probe_size(i), checks);
    TRISPIKE_UNROLL
    for (int c = 1; c <= 2 * K; ++c) kept[c] = top[c];
    kept[0] = top[front.rhs_word()];
    kept[2 * K + 1] = top[front.probe_word()];
    see(top.from(front.spike_word()));
    front.eliminate(0, IsOpen, [](int /*row*/, const N& /*entry*/) {});
  }

  TRISPIKE_INLINE bool met_zero_pivot() const { return checks.least_pivot <= RealOf<N>(0); }
};

}  // namespace trispike::detail::wide
