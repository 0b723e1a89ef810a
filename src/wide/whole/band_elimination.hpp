// The operations of a front's diagonal way on the rows of a band, for a line that is solved from end to end.
// It finishes each row as it enters, so that all that the next row needs stays in few registers.
#pragma once

#include <trispike/detail/wide/certificate.hpp>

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

/// It starts as zeros.
template <class V, int K>
struct BandElimination {
  using R = RealOf<V>;

  struct Row {
    V upper[K], y, probe;
    R upper_size;
  };

  Row last_rows[K];
  bool has_grown, has_mixed_signs, may_be_doubtful;

  /// Takes row i.
  TRISPIKE_INLINE Row down(int i, V (&entries)[2 * K + 1], const V& f) {
    R size = magnitude(entries[0]);
    TRISPIKE_UNROLL
    for (int d = 1; d <= 2 * K; ++d) size = size + magnitude(entries[d]);
    const R scale = scale_for(exponent_bits(size), R(0));
    TRISPIKE_UNROLL
    for (int d = 0; d <= 2 * K; ++d) entries[d] = times(scale, entries[d]);

    V sum = times(scale, f), probe = constant<V>(0);
    Row own;
    R growth(0);
    TRISPIKE_UNROLL
    for (int c = 0; c < K; ++c) {
      const Row& earlier = last_rows[c];
      const V multiplier = -entries[c];
      TRISPIKE_UNROLL
      for (int k = 0; k < K; ++k)
        entries[c + 1 + k] = mul_add(multiplier, earlier.upper[k], entries[c + 1 + k]);
      growth = mul_add(magnitude(multiplier), earlier.upper_size, growth);
      sum = mul_add(multiplier, earlier.y, sum);
      probe = mul_add(multiplier, earlier.probe, probe);
    }
    const V inverse = reciprocal(entries[K]);
    TRISPIKE_UNROLL
    for (int k = 0; k < K; ++k) {
      own.upper[k] = times(inverse, entries[K + 1 + k]);
      own.upper_size = k == 0 ? magnitude(own.upper[k]) : own.upper_size + magnitude(own.upper[k]);
      has_mixed_signs |= !(real_part(own.upper[k]) <= R(0));
    }
    own.y = times(inverse, sum);
    own.probe = times(inverse, with_probe_entry(probe, R(probe_size(i))));
    has_grown = has_grown || !(growth <= R(growth_limit));
    may_be_doubtful = may_be_doubtful || !is_beyond_doubt(own.probe, own.upper_size);
    push_back(last_rows, own);
    return own;
  }

  /// Turns a row's y into its x, given its K factors and the x after it.
  TRISPIKE_INLINE static V up(V x, const V* upper, const V (&later)[K]) {
    TRISPIKE_UNROLL
    for (int k = K - 1; k >= 0; --k) x = mul_add(V(-upper[k]), later[k], x);
    return x;
  }
};

}  // namespace trispike::detail::wide
