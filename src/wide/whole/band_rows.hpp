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
  using R = RealOf<N>;

 public:
  using Source = Diagonals<N, K>;
  static constexpr int diagonals = 2 * K + 1, kept_words = K + 2, staged_bytes = staged_band_bytes;
  static constexpr bool has_probe = true, may_be_ring = false;

  TRISPIKE_INLINE EliminatedBand(const Source& matrix, const WholeSystems<N>& batch,
                                 const typename WholeSystems<N>::Own& own)
      : matrix_(matrix),
        batch_(batch),
        shift_(matrix.shift_of(own.line)),
        steps_(static_cast<int>(own.line.steps)) {}

  TRISPIKE_INLINE void start() {
    elimination_ = {};
    probe_sum_ = 0;
  }

  /// staged(d) is the row's entry of diagonal d, wherever that is stored. Rows beyond the system are those of
  /// the identity.
  template <class Staged>
  TRISPIKE_INLINE void down(int i, const Staged& staged, const N& f, const R& probe_entry,
                            N (&kept)[kept_words]) {
    N entries[diagonals];
    TRISPIKE_UNROLL
    for (int d = 0; d < diagonals; ++d) {
      N entry = matrix_.at[d].array.data != nullptr ? staged(d) : matrix_.at[d].constant;
      if (matrix_.conjugated) entry = conjugate(entry);
      if (d == K) entry = entry + shift_;
      entries[d] = i + d >= K && i + Kokkos::max(d - K, 0) < steps_ ? entry : N(d == K ? 1 : 0);
    }
    const auto row = elimination_.down(
        entries, f, [&](const N& earlier) { return batch_.add_probe_entry(probe_entry, earlier); });
    kept[0] = row.y;
    TRISPIKE_UNROLL
    for (int k = 0; k < K; ++k) kept[1 + k] = row.upper[k];
    kept[K + 1] = row.probe;
    probe_sum_ = probe_sum_ + magnitude(row.probe);
  }

  TRISPIKE_INLINE unsigned faults() const {
    return !elimination_.is_stable()           ? Fault::Growth
           : probe_sum_ <= R(moderate_size<N>) ? 0U
                                               : Fault::Immoderate;
  }
  TRISPIKE_INLINE bool needs_probe() const { return faults() == 0 && !elimination_.is_surely_regular(); }

  /// `y` is the row's own, or the probe's.
  TRISPIKE_INLINE static N up(int /*i*/, const N& y, const N (&kept)[kept_words], const N (&later)[K]) {
    return BandElimination<N, K>::up(y, kept + 1, later);
  }

 private:
  const Source& matrix_;
  const WholeSystems<N>& batch_;
  N shift_;
  int steps_;
  BandElimination<N, K> elimination_;
  R probe_sum_;
};

/// All systems have one matrix.
template <class N, int K>
class KeptBand {
 public:
  using Source = KeptMemory;
  static constexpr int diagonals = 0, kept_words = 1, staged_bytes = staged_column_bytes;
  static constexpr bool has_probe = false, may_be_ring = true;

  TRISPIKE_INLINE KeptBand(const Source& memory, const WholeSystems<N>& /*batch*/,
                           const typename WholeSystems<N>::Own& /*own*/)
      : own_(memory.of<N>(0)),
        faults_(own_.faults()),
        last_(static_cast<int>(memory.lowest.steps) - 1),
        is_ring_(memory.lowest.is_open) {}

  TRISPIKE_INLINE static void start() {}

  template <class Staged>
  TRISPIKE_INLINE void down(int i, const Staged& /*staged*/, const N& f, const RealOf<N>& /*probe_entry*/,
                            N (&kept)[1]) {
    kept[0] = f;
    steps(i).down(0, earlier_, kept);
    if (i > last_) kept[0] = N(0);
    if (i <= last_) push_back(earlier_, kept[0]);
  }

  TRISPIKE_INLINE unsigned faults() const { return faults_; }

  TRISPIKE_INLINE N up(int i, const N& y, const N (&/*kept*/)[1], const N (&later)[K]) const {
    N x[1] = {y};
    steps(i).up(0, later, x);
    return x[0];
  }

  TRISPIKE_INLINE bool is_ring() const { return is_ring_; }

  /// Solves a ring's tip, given the first rows of g. The last follow from the y that the sweep down ended
  /// with.
  TRISPIKE_INLINE void close(const N (&first)[K]) {
    N later[K] = {};
    const N none[K] = {};
    TRISPIKE_UNROLL
    for (int k = K - 1; k >= 0; --k) push_front(later, up(last_ + 1 - K + k, earlier_[k], {}, later));
    TRISPIKE_UNROLL
    for (int k = 0; k < K; ++k) ends_[k] = first[k], ends_[K + k] = later[k];
    const KeptSteps<N, K, 2 * K> tip{own_.ring_factors};
    tip.down(0, none, ends_);
    tip.up(0, none, ends_);
  }

  /// The x of a ring that is closed: before its first row come its last unknowns, and after its last its
  /// first.
  TRISPIKE_INLINE N with_spikes(int i, N g) const {
    const Slab<N> spikes = row_of(own_.spikes, i);
    TRISPIKE_UNROLL
    for (int k = 0; k < 2 * K; ++k) g = mul_add(spikes[1 + k], ends_[(k + K) % (2 * K)], g);
    return g;
  }

 private:
  /// A row has as many words of factors as of spikes, and those of one matrix are together.
  /// The rows that pad a tile get the last one's.
  TRISPIKE_INLINE Slab<N> row_of(const Slab<N>& rows, int i) const {
    return {rows.data + Kokkos::min(i, last_) * (2 * K + 2), 1};
  }
  TRISPIKE_INLINE KeptSteps<N, K, 1> steps(int i) const { return {row_of(own_.factors, i)}; }

  KeptMemory::Of<N> own_;
  unsigned faults_;
  int last_;
  bool is_ring_;
  N earlier_[K] = {}, ends_[2 * K] = {};
};

}  // namespace trispike::detail::wide
