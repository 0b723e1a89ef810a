// One thread's way down and up the rows of a band: with its matrix, or with kept factors. BandKernel moves
// the data.
//
// Each has `diagonals` arrays to read besides f, and keeps `kept_words` of each row between the sweeps. The
// first of those is y.
#pragma once

#include "kept_steps.hpp"

namespace trispike::detail::wide {

/// Drops the first of a few values and appends another, or the reverse.
template <class T, int K>
TRISPIKE_INLINE void push_back(T (&window)[K], const T& value) {
  TRISPIKE_UNROLL
  for (int k = 0; k + 1 < K; ++k) window[k] = window[k + 1];
  window[K - 1] = value;
}
template <class T, int K>
TRISPIKE_INLINE void push_front(T (&window)[K], const T& value) {
  TRISPIKE_UNROLL
  for (int k = K - 1; k > 0; --k) window[k] = window[k - 1];
  window[0] = value;
}

template <class N, int K>
class EliminatedBand {
  using R = RealOf<N>;

 public:
  using Source = Diagonals<N, K>;
  static constexpr int diagonals = 2 * K + 1, kept_words = K + 1, staged_bytes = staged_band_bytes;
  static constexpr bool may_be_ring = false;

  TRISPIKE_INLINE EliminatedBand(const Source& matrix, Index /*id*/, const Line& line)
      : matrix_(matrix), shift_(matrix.shift_of(line)), steps_(static_cast<int>(line.steps)) {}

  /// staged(d) is the row's entry of diagonal d, wherever that is stored. Rows beyond the system are those of
  /// the identity.
  template <class Staged>
  TRISPIKE_INLINE void down(int i, const Staged& staged, const N& f, N (&kept)[kept_words]) {
    N entries[diagonals];
    R size(0);
    TRISPIKE_UNROLL
    for (int d = 0; d < diagonals; ++d) {
      N entry = matrix_.at[d].array.data != nullptr ? staged(d) : matrix_.at[d].constant;
      if (matrix_.conjugated) entry = conjugate(entry);
      if (d == K) entry = entry + shift_;
      entries[d] = i + d >= K && i + Kokkos::max(d - K, 0) < steps_ ? entry : N(d == K ? 1 : 0);
      size = size + magnitude(entries[d]);
    }
    const R scale = scale_for(exponent_bits(size), R(0));
    TRISPIKE_UNROLL
    for (int d = 0; d < diagonals; ++d) entries[d] = times(scale, entries[d]);

    N sum = times(scale, f), probe(0);
    Row own{};
    own.weight = 1;
    TRISPIKE_UNROLL
    for (int c = 0; c < K; ++c) {
      const Row& earlier = rows_[c];
      const N multiplier = -entries[c];
      TRISPIKE_UNROLL
      for (int k = 0; k < K; ++k)
        entries[c + 1 + k] = mul_add(multiplier, earlier.upper[k], entries[c + 1 + k]);
      growth_ = larger(growth_, magnitude(multiplier) * earlier.upper_size);
      sum = mul_add(multiplier, earlier.y, sum);
      probe = mul_add(multiplier, earlier.probe, probe);
      own.weight = mul_add(magnitude(earlier.upper[K - 1 - c]), earlier.weight, own.weight);
    }
    const N inverse = reciprocal(entries[K]);
    TRISPIKE_UNROLL
    for (int k = 0; k < K; ++k) {
      kept[1 + k] = own.upper[k] = times(inverse, entries[K + 1 + k]);
      own.upper_size = own.upper_size + magnitude(own.upper[k]);
    }
    kept[0] = own.y = times(inverse, sum);
    own.probe = times(inverse, N(from_real<N>(with_sign_of(R(1), real_part(probe))) + probe));
    probe_bound_ = mul_add(own.weight, magnitude(own.probe), probe_bound_);
    push_back(rows_, own);
  }

  /// The probe is not swept up. The weights make a bound on the sum of its solution instead, and a system for
  /// which that does not settle the matter is left unfinished.
  TRISPIKE_INLINE bool holds() const {
    return growth_ <= R(growth_limit<N>) && probe_bound_ <= R(huge_probe<N> / 2);
  }
  TRISPIKE_INLINE static bool probe_is_huge() { return false; }

  TRISPIKE_INLINE static N up(int /*i*/, const N (&kept)[kept_words], const N (&later)[K]) {
    N x = kept[0];
    TRISPIKE_UNROLL
    for (int k = K - 1; k >= 0; --k) x = mul_add(N(-kept[1 + k]), later[k], x);
    return x;
  }

 private:
  struct Row {
    N upper[K], y, probe;
    R upper_size;
    R weight;  ///< A bound on the sum of this row's column in the inverse of U
  };

  const Source& matrix_;
  N shift_;
  int steps_;
  Row rows_[K] = {};
  R growth_{0}, probe_bound_{0};
};

template <class N, int K>
class KeptBand {
 public:
  using Source = KeptMemory;
  static constexpr int diagonals = 0, kept_words = 1, staged_bytes = staged_column_bytes;
  static constexpr bool may_be_ring = true;

  TRISPIKE_INLINE KeptBand(const Source& memory, Index id, const Line& /*line*/)
      : own_(memory.of<N>(id)),
        last_(static_cast<int>(memory.lowest.steps) - 1),
        is_ring_(memory.lowest.is_open) {}

  template <class Staged>
  TRISPIKE_INLINE void down(int i, const Staged& /*staged*/, const N& f, N (&kept)[1]) {
    kept[0] = f;
    steps().down(Kokkos::min(i, last_), earlier_, kept);
    if (i > last_) kept[0] = N(0);
    if (i <= last_) push_back(earlier_, kept[0]);
  }

  TRISPIKE_INLINE bool holds() const { return (own_.findings & Finding::Unstable) == 0; }
  TRISPIKE_INLINE bool probe_is_huge() const { return (own_.findings & Finding::ProbeIsHuge) != 0; }

  TRISPIKE_INLINE N up(int i, const N (&kept)[1], const N (&later)[K]) const {
    N x[1] = {kept[0]};
    steps().up(Kokkos::min(i, last_), later, x);
    return x[0];
  }

  TRISPIKE_INLINE bool is_ring() const { return is_ring_; }

  /// Solves a ring's tip, given the first rows of g. The last follow from the y that the sweep down ended
  /// with.
  TRISPIKE_INLINE void close(const N (&first)[K]) {
    N later[K] = {};
    const N none[K] = {};
    TRISPIKE_UNROLL
    for (int k = K - 1; k >= 0; --k) push_front(later, up(last_ + 1 - K + k, {earlier_[k]}, later));
    TRISPIKE_UNROLL
    for (int k = 0; k < K; ++k) ends_[k] = first[k], ends_[K + k] = later[k];
    const KeptSteps<N, K, 2 * K> tip{own_.ring_factors};
    tip.down(0, none, ends_);
    tip.up(0, none, ends_);
  }

  /// The x of a ring that is closed: before its first row come its last unknowns, and after its last its
  /// first.
  TRISPIKE_INLINE N with_spikes(int i, N g) const {
    const Slab<N> spikes = own_.spikes.from(Kokkos::min(i, last_) * (2 * K + 2));
    TRISPIKE_UNROLL
    for (int k = 0; k < 2 * K; ++k) g = mul_add(spikes[1 + k], ends_[(k + K) % (2 * K)], g);
    return g;
  }

 private:
  TRISPIKE_INLINE KeptSteps<N, K, 1> steps() const { return {own_.factors}; }

  KeptMemory::Of<N> own_;
  int last_;
  bool is_ring_;
  N earlier_[K] = {}, ends_[2 * K] = {};
};

}  // namespace trispike::detail::wide
