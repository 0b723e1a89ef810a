// One thread's way down and up the rows of a band. BandKernel moves the data.
#pragma once

#include "systems.hpp"

namespace trispike::detail::wide {

template <class N, int K>
class EliminatedBand {
 public:
  /// Between the sweeps, a row keeps its y, its factors and the probe's y.
  static constexpr int diagonals = 2 * K + 1, kept_words = K + 2;

  TRISPIKE_INLINE EliminatedBand(const Diagonals<N, K>& matrix, const typename WholeSystems<N>::Own& own)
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

  TRISPIKE_INLINE unsigned findings() const {
    return elimination_.has_grown ? Finding::Grew | (elimination_.has_mixed_signs ? Finding::MixedSigns : 0U)
                                  : 0U;
  }
  TRISPIKE_INLINE bool needs_probe() const { return !elimination_.has_grown && elimination_.may_be_doubtful; }

  /// `y` is the row's own, or the probe's.
  TRISPIKE_INLINE static N up(const N& y, const N (&kept)[kept_words], const N (&later)[K]) {
    return BandElimination<N, K>::up(y, kept + 1, later);
  }

 private:
  const Diagonals<N, K>& matrix_;
  N shift_;
  int steps_;
  BandElimination<N, K> elimination_;
};

}  // namespace trispike::detail::wide
