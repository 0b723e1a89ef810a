// The operations of Attempt on the rows of a band, for a line or a SIMD pack of lines that is solved from end
// to end. All that the next row needs stays in registers.
#pragma once

#include <trispike/detail/wide/attempt.hpp>

namespace trispike::detail::wide {

/// The sweep down must leave nothing larger than this. If the sweep up then comes near overflow, it has
/// multiplied by far more than 1 / eps, and the matrix is singular to working precision.
template <class V>
inline constexpr auto moderate_size = 1 / Limits<V>::negligible;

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

/// It starts as zeros.
template <class V, int K>
struct BandElimination {
  using R = RealOf<V>;

  struct Row {
    V upper[K], y, probe;
    R upper_size;
    R weight;  ///< A bound on the sum of this row's column in the inverse of U
  };

  Row last_rows[K];
  R growth, probe_bound;

  /// Takes the next row. probe_rhs(sum) adds the probe's entry to what the earlier rows contribute.
  template <class ProbeRhs>
  TRISPIKE_INLINE Row down(V (&entries)[2 * K + 1], const V& f, const ProbeRhs& probe_rhs) {
    R size = magnitude(entries[0]);
    TRISPIKE_UNROLL
    for (int d = 1; d <= 2 * K; ++d) size = size + magnitude(entries[d]);
    const R scale = scale_for(exponent_bits(size), R(0));
    TRISPIKE_UNROLL
    for (int d = 0; d <= 2 * K; ++d) entries[d] = times(scale, entries[d]);

    V sum = times(scale, f), probe = constant<V>(0);
    Row own;
    own.weight = R(1);
    TRISPIKE_UNROLL
    for (int c = 0; c < K; ++c) {
      const Row& earlier = last_rows[c];
      const V multiplier = -entries[c];
      TRISPIKE_UNROLL
      for (int k = 0; k < K; ++k)
        entries[c + 1 + k] = mul_add(multiplier, earlier.upper[k], entries[c + 1 + k]);
      growth = larger(growth, magnitude(multiplier) * earlier.upper_size);
      sum = mul_add(multiplier, earlier.y, sum);
      probe = mul_add(multiplier, earlier.probe, probe);
      own.weight = mul_add(magnitude(earlier.upper[K - 1 - c]), earlier.weight, own.weight);
    }
    const V inverse = reciprocal(entries[K]);
    TRISPIKE_UNROLL
    for (int k = 0; k < K; ++k) {
      own.upper[k] = times(inverse, entries[K + 1 + k]);
      own.upper_size = k == 0 ? magnitude(own.upper[k]) : own.upper_size + magnitude(own.upper[k]);
    }
    own.y = times(inverse, sum);
    own.probe = times(inverse, V(probe_rhs(probe)));
    probe_bound = mul_add(own.weight, magnitude(own.probe), probe_bound);
    push_back(last_rows, own);
    return own;
  }

  TRISPIKE_INLINE MaskOf<V> is_stable() const { return growth <= R(growth_limit<V>); }

  /// The weights make a bound on the sum of the probe's solution. In dominant rows that settles the matter,
  /// and the probe need not be swept up.
  TRISPIKE_INLINE MaskOf<V> is_surely_regular() const { return probe_bound <= R(huge_probe<V> / 2); }

  /// Turns a row's y into its x, given its K factors and the x after it.
  TRISPIKE_INLINE static V up(V x, const V* upper, const V (&later)[K]) {
    TRISPIKE_UNROLL
    for (int k = K - 1; k >= 0; --k) x = mul_add(V(-upper[k]), later[k], x);
    return x;
  }
};

}  // namespace trispike::detail::wide
