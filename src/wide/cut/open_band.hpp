// One thread's elimination of an open run of a narrow band, in the diagonal way. The first K rows are the
// border, the last K give no pivot either, and the rows between are staged as a whole line's are.
#pragma once

#include "open_run.hpp"

namespace trispike::detail::wide {

template <class N, int K>
class OpenBand : public OpenRun<N, K> {
 public:
  TRISPIKE_INLINE OpenBand(const Diagonals<N, K>& matrix, const Stage<N>& stage, const Run& run)
      : OpenRun<N, K>(matrix, stage, run) {}

  /// Whether all of these rows give pivots.
  TRISPIKE_INLINE bool are_inner(int first, int count) const {
    return both(first >= K, first + count <= this->span_ - K);
  }

 protected:
  using Elimination = BandElimination<N, K, true>;

  /// Before the first pivot come the equations that say which spike each of the first K unknowns is.
  TRISPIKE_INLINE void start_pivots() {
    elimination_ = {};
    TRISPIKE_UNROLL
    for (int s = 0; s < K; ++s) elimination_.last_rows[s].spike[s] = N(-1);
  }

  template <class Staged>
  TRISPIKE_INLINE auto take_pivot(int i, const Staged& staged, const N& f) {
    N entries[2 * K + 1];
    TRISPIKE_UNROLL
    for (int d = 0; d <= 2 * K; ++d) entries[d] = this->matrix_.entry(d, staged, this->shift_);
    return elimination_.down(i, entries, f);
  }

  Elimination elimination_{};
};

/// The pass that leaves the run's tip.
template <class N, int K>
class ReducedBand : public OpenBand<N, K> {
  using Base = OpenBand<N, K>;
  using R = RealOf<N>;
  using Sides = typename Base::Elimination::Sides;
  using Base::store;

 public:
  TRISPIKE_INLINE ReducedBand(const Diagonals<N, K>& matrix, const Stage<N>& stage, const Run& run,
                              const Alone& /*worker*/)
      : Base(matrix, stage, run) {}

  /// The border's entries for the unknowns before the run never change, and go to the tip at once.
  TRISPIKE_INLINE void start() {
    this->start_pivots();
    if (this->span_ == 0) return;
    TRISPIKE_UNROLL
    for (int b = 0; b < K; ++b) {
      N entries[2 * K + 1];
      border_[b] = scaled_row(b, entries);
      TRISPIKE_UNROLL
      for (int c = 0; c < K; ++c) {
        store(b, c, c >= b ? entries[c >= b ? c - b : 0] : N(0));
        border_[b].spike[c] = entries[K + c - b];
        windows_[b][c] = c <= b ? entries[c <= b ? 2 * K + c - b : 0] : N(0);
      }
    }
  }

  template <bool IsInner = false, class Staged>
  TRISPIKE_INLINE void down(int i, const Staged& staged, const N& f, N (&kept)[K + 2]) {
    kept[0] = N(0);
    if (!IsInner && !this->are_inner(i, 1)) return;
    const auto pivot = this->take_pivot(i, staged, f);
    kept[0] = pivot.y;
    TRISPIKE_UNROLL
    for (int b = 0; b < K; ++b) {
      const N entry = windows_[b][0];
      R size = magnitude(border_[b].spike[0]);
      TRISPIKE_UNROLL
      for (int s = 1; s < K; ++s) size = size + magnitude(border_[b].spike[s]);
      border_[b].growth = border_[b].growth + drift_of_border(entry, size);
      push_back(windows_[b], N(0));
      border_[b].subtract(pivot, entry, windows_[b]);
    }
  }

  TRISPIKE_INLINE unsigned findings() const {
    return (this->elimination_.has_grown ? Finding::Grew : 0U) |
           (this->elimination_.has_mixed_signs ? Finding::MixedSigns : 0U);
  }
  TRISPIKE_INLINE bool has_given_up() const { return wide::has_given_up(this->problem_.method, findings()); }

  TRISPIKE_INLINE void store_tip() const {
    TRISPIKE_UNROLL
    for (int a = 0; a < K; ++a) {
      N entries[2 * K + 1];
      Sides last = scaled_row(this->span_ - K + a, entries);
      this->elimination_.reduce(entries, last, a);
      store_sides(a, border_[a]);
      store_sides(K + a, last);
      TRISPIKE_UNROLL
      for (int c = 0; c < K; ++c) {
        store(a, 2 * K + c, windows_[a][c]);
        store(a, 3 * K + c, N(0));
        store(K + a, c, N(0));
        store(K + a, 2 * K + c, entries[K - a + c]);
        store(K + a, 3 * K + c, c <= a ? entries[c <= a ? 2 * K - a + c : 0] : N(0));
      }
    }
  }

 private:
  TRISPIKE_INLINE Sides scaled_row(int i, N (&entries)[2 * K + 1]) const {
    const N f = this->read_row(i, entries);
    return Base::Elimination::enter(entries, f);
  }

  TRISPIKE_INLINE void store_sides(int row, const Sides& sides) const {
    TRISPIKE_UNROLL
    for (int s = 0; s < K; ++s) store(row, K + s, sides.spike[s]);
    store(row, 4 * K, sides.rhs);
    store(row, 4 * K + 1, sides.probe);
    store(row, 4 * K + 2, from_real<N>(sides.growth));
  }

  Sides border_[K] = {};
  N windows_[K][K] = {};  ///< The border's entries, from the column of the next pivot on
};

/// The pass after the level above has found the run's ends. It repeats the pivots, with the same bits, and
/// makes each row look like one of a whole line: the spikes' terms go into y, and an end's row is its value.
template <class N, int K>
class ExpandedBand : public OpenBand<N, K> {
 public:
  TRISPIKE_INLINE ExpandedBand(const Diagonals<N, K>& matrix, const Stage<N>& stage, const Run& run,
                               const Alone& /*worker*/)
      : OpenBand<N, K>(matrix, stage, run) {}

  TRISPIKE_INLINE void start() {
    this->start_pivots();
    TRISPIKE_UNROLL
    for (int s = 0; s < K; ++s) first_[s] = this->span_ > 0 ? this->end_at(K + s) : Unknown<N>{};
  }

  template <bool IsInner = false, class Staged>
  TRISPIKE_INLINE void down(int i, const Staged& staged, const N& f, N (&kept)[K + 2]) {
    typename OpenBand<N, K>::Elimination::Row row{};
    if (IsInner || this->are_inner(i, 1)) {
      row = this->take_pivot(i, staged, f);
      TRISPIKE_UNROLL
      for (int s = 0; s < K; ++s) {
        row.y = mul_add(N(-row.spike[s]), first_[s].x, row.y);
        row.probe = mul_add(N(-row.spike[s]), first_[s].probe, row.probe);
      }
    } else if (i < this->span_) {
      const Unknown<N> end = this->end_at(i < K ? K + i : 3 * K + i - this->span_);
      row.y = end.x, row.probe = end.probe;
    }
    needs_probe_ |= !is_beyond_doubt(row.probe, row.upper_size);
    row.keep(kept);
  }

  TRISPIKE_INLINE static unsigned findings() { return 0; }
  TRISPIKE_INLINE static bool has_given_up() { return false; }
  TRISPIKE_INLINE bool needs_probe() const { return needs_probe_; }

 private:
  Unknown<N> first_[K] = {};
  bool needs_probe_ = false;
};

}  // namespace trispike::detail::wide
