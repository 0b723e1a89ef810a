// One thread's way down and up the rows of a band: with its matrix, or with kept factors. BandKernel moves
// the data.
//
// Each has `diagonals` arrays to read besides f, and keeps `kept_words` of each row between the sweeps. The
// first of those is y. If it `has_probe`, the last is the probe's.
#pragma once

#include "kept_steps.hpp"

namespace trispike::detail::wide {

template <class N, int K>
class EliminatedBand {
 public:
  using Source = Diagonals<N, K>;
  static constexpr int diagonals = 2 * K + 1, kept_words = K + 2, staged_bytes = staged_band_bytes;
  static constexpr bool has_probe = true;

  TRISPIKE_INLINE EliminatedBand(const Source& matrix, const typename WholeSystems<N>::Own& own)
      : matrix_(matrix), shift_(matrix.shift_of(own.line)), steps_(static_cast<int>(own.line.steps)) {}

  TRISPIKE_INLINE void start() { elimination_ = {}; }

  /// staged(d) is the row's entry of diagonal d, wherever that is stored. Rows beyond the system are those of
  /// the identity.
  template <class Staged>
  TRISPIKE_INLINE void down(int i, const Staged& staged, const N& f, N (&kept)[kept_words]) {
    N entries[diagonals];
    TRISPIKE_UNROLL
    for (int d = 0; d < diagonals; ++d) {
      N entry = matrix_.at[d].array.data != nullptr ? staged(d) : matrix_.at[d].constant;
      if (matrix_.conjugated) entry = conjugate(entry);
      if (d == K) entry = entry + shift_;
      entries[d] = i + d >= K && i + Kokkos::max(d - K, 0) < steps_ ? entry : N(d == K ? 1 : 0);
    }
    const auto row = elimination_.down(i, entries, f);
    kept[0] = row.y;
    TRISPIKE_UNROLL
    for (int k = 0; k < K; ++k) kept[1 + k] = row.upper[k];
    kept[K + 1] = row.probe;
  }

  TRISPIKE_INLINE static void finish_down() {}
  TRISPIKE_INLINE unsigned findings() const { return elimination_.has_grown ? Finding::Grew : 0U; }
  TRISPIKE_INLINE bool needs_probe() const { return !elimination_.has_grown && elimination_.may_be_doubtful; }

  /// `y` is the row's own, or the probe's.
  TRISPIKE_INLINE static N up(int /*i*/, const N& y, const N (&kept)[kept_words], const N (&later)[K]) {
    return BandElimination<N, K>::up(y, kept + 1, later);
  }

 private:
  const Source& matrix_;
  N shift_;
  int steps_;
  BandElimination<N, K> elimination_;
};

/// All systems have one matrix.
template <class N, int K>
class KeptBand {
 public:
  using Source = KeptMemory;
  static constexpr int diagonals = 0, kept_words = 1, staged_bytes = staged_column_bytes;
  static constexpr bool has_probe = false;

  TRISPIKE_INLINE KeptBand(const Source& memory, const typename WholeSystems<N>::Own& /*own*/)
      : own_(memory.of<N>(0)),
        findings_(*own_.findings),
        rows_(static_cast<int>(memory.lowest.steps)),
        row_words_(memory.lowest.kept_words()),
        is_ring_(memory.lowest.is_open) {}

  TRISPIKE_INLINE static void start() {}

  template <class Staged>
  TRISPIKE_INLINE void down(int i, const Staged& /*staged*/, const N& f, N (&kept)[1]) {
    kept[0] = N(0);
    if (i >= rows_) return;
    const Slab<N> words = row(i);
    if (is_end_of_ring(i)) return take_end_row(i, words, f);
    kept[0] = f;
    KeptSteps<N, K, 1>{words}.down(0, earlier_, kept);
    push_back(earlier_, kept[0]);
    if (!is_ring_) return;
    TRISPIKE_UNROLL
    for (int b = 0; b < K; ++b) ends_[b] = mul_add(N(-words[width + 1 + K + b]), kept[0], ends_[b]);
  }

  /// Solves a ring's tip, for its first and last unknowns.
  TRISPIKE_INLINE void finish_down() {
    if (!is_ring_) return;
    const N none[K] = {};
    const KeptSteps<N, K, 2 * K> tip{own_.ring_factors};
    tip.down(0, none, ends_);
    TRISPIKE_UNROLL
    for (int k = 0; k < 2 * K; ++k)
      findings_ |= magnitude(ends_[k]) <= RealOf<N>(moderate_size<N>) ? 0U : Finding::Immoderate;
    tip.up(0, none, ends_);
  }

  TRISPIKE_INLINE unsigned findings() const { return findings_; }

  TRISPIKE_INLINE N up(int i, const N& y, const N (&/*kept*/)[1], const N (&later)[K]) const {
    N x[1] = {y};
    if (i >= rows_) return y;
    if (is_end_of_ring(i)) {
      TRISPIKE_UNROLL
      for (int k = 0; k < 2 * K; ++k) x[0] = select(k == place_in_tip(i), ends_[k], x[0]);
      return x[0];
    }
    const Slab<N> words = row(i);
    if (is_ring_) {
      TRISPIKE_UNROLL
      for (int s = 0; s < K; ++s) x[0] = mul_add(N(-words[width + 1 + s]), ends_[s], x[0]);
    }
    KeptSteps<N, K, 1>{words}.up(0, later, x);
    return x[0];
  }

 private:
  static constexpr int width = 2 * K + 1;

  /// The factors of one matrix are contiguous.
  TRISPIKE_INLINE Slab<N> row(int i) const { return {own_.factors.data + i * row_words_, 1}; }

  /// A ring has at least 2 K rows, and its first and last K give no pivot.
  TRISPIKE_INLINE bool is_end_of_ring(int i) const { return is_ring_ && (i < K || i >= rows_ - K); }
  TRISPIKE_INLINE int place_in_tip(int i) const { return i < K ? i : i - rows_ + 2 * K; }

  TRISPIKE_INLINE void take_end_row(int i, const Slab<N>& words, const N& f) {
    N sum = times(real_part(words[width]), f);
    TRISPIKE_UNROLL
    for (int c = 0; c < K; ++c) {
      if (i >= K && i + c < rows_) sum = mul_add(N(-words[c]), earlier_[c], sum);
    }
    push_back(earlier_, N(0));
    TRISPIKE_UNROLL
    for (int k = 0; k < 2 * K; ++k) ends_[k] = select(k == place_in_tip(i), sum, ends_[k]);
  }

  KeptMemory::Of<N> own_;
  unsigned findings_;
  int rows_, row_words_;
  bool is_ring_;
  N earlier_[K] = {}, ends_[2 * K] = {};
};

}  // namespace trispike::detail::wide
