// One thread's elimination of an open run of a narrow band, with exchanges. Both passes take the same pivots.
// The first 2K rows are read directly, and the others are staged as a whole line's are.
#pragma once

#include "../whole/band_exchanges.hpp"
#include "open_run.hpp"

namespace trispike::detail::wide {

/// The pass that `Expands` makes each row look like one of a whole line, as ExpandedBand does.
template <class N, int K, bool Expands>
class PivotedOpenBand : OpenRun<N, K> {
 public:
  TRISPIKE_INLINE PivotedOpenBand(const Diagonals<N, K>& matrix, const Stage<N>& stage, const Run& run,
                                  const Alone& worker)
      : OpenRun<N, K>(matrix, stage, run), unit_(unit_of<N>(stage.progress(run.slot))), exchanges_(worker) {}

  /// No tile brings the entries for the unknowns after the run, so they are read now.
  TRISPIKE_INLINE void start() {
    if (this->span_ == 0) return;
    N entries[2 * K + 1], unused[2 * K + 2];
    TRISPIKE_NO_UNROLL
    for (int i = 0; i < 2 * K; ++i) {
      const N f = this->read_row(i, entries);
      exchanges_.down(i, true, entries, times(unit_, f), unused, AnyCallable{});
    }
    TRISPIKE_UNROLL
    for (int a = 0; a < K; ++a) {
      this->read_row(this->span_ - K + a, entries);
      TRISPIKE_UNROLL
      for (int c = 0; c <= a; ++c) after_[a][c] = entries[2 * K - c];
    }
  }

  template <class Staged>
  TRISPIKE_INLINE void down(int i, const Staged& staged, const N& f, N (&kept)[2 * K + 2]) {
    if (i < 2 * K || i >= this->span_) return take_end(i, kept);
    N entries[2 * K + 1];
    TRISPIKE_UNROLL
    for (int d = 0; d <= 2 * K; ++d) entries[d] = this->matrix_.entry(d, staged, this->shift_);
    TRISPIKE_UNROLL
    for (int a = 0; a < K; ++a) {
      TRISPIKE_UNROLL
      for (int c = 0; c <= a; ++c)
        entries[2 * K - c] = i == this->span_ - K + a ? after_[a][c] : entries[2 * K - c];
    }
    exchanges_.down(i, false, entries, times(unit_, f), kept,
                    [&](const Slab<N>& spikes) TRISPIKE_INLINE_LAMBDA {
                      TRISPIKE_UNROLL
                      for (int s = 0; s < (Expands ? 2 * K : 0); ++s) {
                        const Unknown<N> known = this->end_at(column_of(s));
                        kept[0] = mul_add(N(-spikes[s]), known.x, kept[0]);
                        kept[2 * K + 1] = mul_add(N(-spikes[s]), known.probe, kept[2 * K + 1]);
                      }
                    });
  }

  TRISPIKE_INLINE unsigned findings() const { return exchanges_.met_zero_pivot() ? Finding::ZeroPivot : 0U; }
  TRISPIKE_INLINE static bool has_given_up() { return false; }
  TRISPIKE_INLINE static bool needs_probe() { return true; }

  TRISPIKE_INLINE void store_tip() const {
    const auto& front = exchanges_.front;
    TRISPIKE_UNROLL
    for (int r = 0; r < 2 * K; ++r) {
      const Slab<N> own = r < K ? front.border_row(r) : front.row(r - K);
      TRISPIKE_UNROLL
      for (int c = 0; c < 2 * K; ++c) {
        this->store(r, column_of(c), own[front.spike_word() + c]);
        this->store(r, 2 * K + c, front.entries(own)[c]);
      }
      this->store(r, 4 * K, own[front.rhs_word()]);
      this->store(r, 4 * K + 1, own[front.probe_word()]);
      this->store(r, 4 * K + 2, own[front.gauge_word()]);
    }
  }

 private:
  /// The tip's column for a spike of the front.
  TRISPIKE_INLINE static int column_of(int spike) { return (spike + K) % (2 * K); }

  /// The row of the triangle for an unknown that the level above has found, or for none.
  TRISPIKE_INLINE void take_end(int i, N (&kept)[2 * K + 2]) const {
    const bool is_end = Expands && this->span_ > 0 && i < this->span_ + 2 * K;
    const Unknown<N> end = is_end ? this->end_at(i < 2 * K ? i : 2 * K + i - this->span_) : Unknown<N>{};
    TRISPIKE_UNROLL
    for (int c = 1; c <= 2 * K; ++c) kept[c] = N(0);
    kept[0] = end.x, kept[2 * K + 1] = end.probe;
  }

  RealOf<N> unit_;
  N after_[K][K] = {};  ///< Of the last K rows, from their last entries backwards
  BandExchanges<N, K, true> exchanges_;
};

}  // namespace trispike::detail::wide
