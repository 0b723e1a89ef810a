// The operations of a front's diagonal way on the rows of a band, for one thread.
// It finishes each row as it enters, so that all that the next row needs stays in few registers.
#pragma once

#include <trispike/detail/core/strict.hpp>
#include <trispike/detail/wide/certificate.hpp>
#include <trispike/detail/wide/stairs.hpp>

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

/// The state of one thread's sweep down, which must start as zeros. In an open run, rows also have spikes:
/// entries for the run's first K unknowns.
template <class V, int K, bool IsOpen = false>
struct BandElimination {
  using R = RealOf<V>;
  static constexpr int spikes = IsOpen ? K : 0;

  /// A pivot's row, divided by the pivot
  struct Row {
    V upper[K], spike[IsOpen ? K : 1], y, probe;
    R upper_size;

    TRISPIKE_INLINE void keep(V (&kept)[K + 2]) const {
      kept[0] = y;
      TRISPIKE_UNROLL
      for (int k = 0; k < K; ++k) kept[1 + k] = upper[k];
      kept[K + 1] = probe;
    }
  };

  /// What a row has besides its entries, until it gives a pivot
  struct Sides {
    V spike[IsOpen ? K : 1], rhs, probe;
    R growth;

    /// Eliminates the unknown of a pivot's row, given this row's entry for it and the K entries after that.
    TRISPIKE_INLINE void subtract(const Row& pivot, const V& entry, V* later) {
      const V multiplier = -entry;
      TRISPIKE_UNROLL
      for (int k = 0; k < K; ++k) later[k] = mul_add(multiplier, pivot.upper[k], later[k]);
      TRISPIKE_UNROLL
      for (int s = 0; s < spikes; ++s) spike[s] = mul_add(multiplier, pivot.spike[s], spike[s]);
      growth = mul_add(magnitude(multiplier), pivot.upper_size, growth);
      rhs = mul_add(multiplier, pivot.y, rhs);
      probe = mul_add(multiplier, pivot.probe, probe);
    }
  };

  Row last_rows[K];
  bool has_grown, has_mixed_signs, may_be_doubtful;

  /// Scales a row. In a whole line, one that is near underflow or overflow becomes NaN or zero, and leaves
  /// the line to the phases. Nothing repeats the diagonal way for an open run.
  TRISPIKE_INLINE static Sides enter(V (&entries)[2 * K + 1], const V& f) {
    if constexpr (IsOpen) {
      const RowScale<V> scale(FixedForm<K, 1, true, Way::diagonal>(), {entries, 1}, 2 * K + 1);
      return {{}, scale.scaled(f), constant<V>(0), R(0)};
    } else {
      R size = magnitude(entries[0]);
      TRISPIKE_UNROLL
      for (int d = 1; d <= 2 * K; ++d) size = size + magnitude(entries[d]);
      const R scale = scale_for(exponent_bits(size), R(0));
      TRISPIKE_UNROLL
      for (int d = 0; d <= 2 * K; ++d) entries[d] = times(scale, entries[d]);
      return {{}, times(scale, f), constant<V>(0), R(0)};
    }
  }

  /// Subtracts the latest pivots' rows from the row that lies `distance` after the next.
  TRISPIKE_INLINE void reduce(V (&entries)[2 * K + 1], Sides& sides, int distance = 0) const {
    TRISPIKE_UNROLL
    for (int c = 0; c < K; ++c) {
      if (c + distance < K) sides.subtract(last_rows[c + distance], entries[c], entries + c + 1);
    }
  }

  /// Takes row i.
  TRISPIKE_INLINE Row down(int i, V (&entries)[2 * K + 1], const V& f) {
    Sides sides = enter(entries, f);
    reduce(entries, sides);
    // Open runs serve no reproducible solve.
    const V inverse = IsOpen ? fast_reciprocal(entries[K]) : reciprocal(entries[K]);
    Row own{};
    TRISPIKE_UNROLL
    for (int k = 0; k < K + spikes; ++k) {
      const V factor = times(inverse, k < K ? entries[K + 1 + k % K] : sides.spike[IsOpen ? k % K : 0]);
      (k < K ? own.upper[k % K] : own.spike[IsOpen ? k % K : 0]) = factor;
      own.upper_size = k == 0 ? magnitude(factor) : own.upper_size + magnitude(factor);
      has_mixed_signs |= !(real_part(factor) <= R(0));
    }
    own.y = times(inverse, sides.rhs);
    own.probe = times(inverse, with_probe_entry(sides.probe, R(probe_size(i))));
    has_grown |= !(sides.growth <= R(growth_limit));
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
