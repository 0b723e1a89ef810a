// Gaussian elimination of one band on scaled rows, a partition at a time. It is certified as the diagonal way
// of wide/front.hpp is: by the growth of each row, and by a probe.
#pragma once

#include <trispike/detail/wide/certificate.hpp>

#include "factors.hpp"

namespace trispike::detail::one_matrix {

/// All that the elimination of some rows hands on to the next.
template <class C, int K>
struct Front {
  struct Row {
    C entries[2 * K + 1];  ///< From the column of the next pivot on
    C spikes[K];
    C probe, growth;
  };

  Row waiting[K], border[K];
};

/// What some steps have shown.
struct Sign {
  enum : unsigned {
    Grew = 1U << 0,
    Mixed = 1U << 1,     ///< A row of U has not the signs of an M-matrix.
    Opposite = 1U << 2,  ///< The same for L.
    Exchanged = 1U << 3,
    Positive = 1U << 4,  ///< Some pivot is.
    Negative = 1U << 5,
    WildDown = 1U << 6,
    WildUp = 1U << 7
  };
};

template <class C, int K, int M, bool IsRing>
class Elimination {
  using R = RealOf<C>;
  using Row = typename Front<C, K>::Row;
  static constexpr int width = 2 * K + 1;

 public:
  const Table<C, K, M>& table;
  int pinned_row;
  bool exchanges;

  /// The front before step 0.
  TRISPIKE_INLINE Front<C, K> start() const {
    Front<C, K> front{};
    TRISPIKE_UNROLL
    for (int r = 0; r < K; ++r) {
      const R scale = scale_of(r);
      table.summary->first_scale[r] = r == pinned_row ? 0 : scale;
      TRISPIKE_UNROLL
      for (int column = 0; column <= r + K; ++column) {
        const C entry = times(scale, entry_of(r, column - r));
        front.waiting[r].entries[column] = IsRing ? C(column == r ? 1 : 0) : entry;
        if (IsRing && column < K) front.border[r].spikes[column % K] = entry;
      }
    }
    return front;
  }

  /// Returns the signs of this partition. With `stores`, it leaves its factors in the table.
  TRISPIKE_INLINE unsigned eliminate(int index, Front<C, K>& front, bool stores) const {
    unsigned signs = 0;
    Partition<C, K, M>& partition = table.partitions[index];
    R scale;
    Row next = entering(index * M + K, scale);
    TRISPIKE_NO_UNROLL
    for (int i = 0; i < M; ++i) {
      const int row = index * M + i;
      Row pivot = front.waiting[0];
      TRISPIKE_UNROLL
      for (int r = 0; r < K; ++r) front.waiting[r] = r + 1 < K ? front.waiting[(r + 1) % K] : next;
      if (stores) partition.scale[i] = scale;
      // Its loads are under way during this step.
      next = entering(row + K + 1, scale);
      const int place = exchanges ? exchange(pivot, front.waiting) : 0;
      Step found;
      signs |= step(found, row, pivot, front) | (place > 0 ? Sign::Exchanged : 0U);
      if (!stores) continue;
      partition.exchange[i] = static_cast<signed char>(place);
      partition.inverse[i] = found.inverse, partition.probe[i] = found.probe;
      TRISPIKE_UNROLL
      for (int k = 0; k < K; ++k) {
        partition.lower[i][k] = found.lower[k];
        partition.upper[0][i][k] = found.upper[k], partition.upper[1][i][k] = found.upper[K + k];
        if (IsRing) partition.border[i][k] = found.border[k], partition.spike[i][k] = found.spike[k];
      }
    }
    return signs;
  }

  /// Factors what the last step has left of a ring's border, and solves it for the probe.
  TRISPIKE_INLINE unsigned close(Front<C, K> front, C (&ends)[K]) const {
    Summary<C, K>& summary = *table.summary;
    unsigned signs = 0;
    TRISPIKE_UNROLL
    for (int c = 0; c < K; ++c) {
      const Row& pivot = front.border[c];
      const C inverse = summary.closing[c][c] = reciprocal(pivot.spikes[c]);
      ends[c] = times(inverse, wide::with_probe_entry(pivot.probe, R(wide::probe_size(c))));
      signs |= has_grown(pivot) | sign_of(inverse);
      for (int r = c + 1; r < K; ++r) {
        Row& own = front.border[r];
        const C multiplier = summary.closing[r][c] = -own.spikes[c];
        own.probe = mul_add(multiplier, ends[c], own.probe);
        for (int later = c + 1; later < K; ++later) {
          const C upper = times(inverse, pivot.spikes[later]);
          summary.closing[c][later] = -upper;
          own.spikes[later] = mul_add(multiplier, upper, own.spikes[later]);
          own.growth += magnitude(multiplier) * magnitude(upper);
        }
      }
    }
    for (int r = K - 2; r >= 0; --r) {
      for (int c = r + 1; c < K; ++c) ends[r] = mul_add(summary.closing[r][c], ends[c], ends[r]);
    }
    return signs;
  }

 private:
  /// One row of a Partition
  struct Step {
    C inverse, probe, lower[K], upper[2 * K], border[K], spike[K];
  };

  TRISPIKE_INLINE C entry_of(int row, int distance) const { return table.entry(row, distance); }

  /// A row whose size is not a normal number gets a scale that makes NaN.
  TRISPIKE_INLINE R scale_of(int row) const {
    R size(0);
    TRISPIKE_UNROLL
    for (int distance = -K; distance <= K; ++distance) size += magnitude(entry_of(row, distance));
    return scale_for(exponent_bits(size), R(0));
  }

  /// `rhs_scale` gets the factor on its right-hand side. Rows of the identity follow the matrix.
  TRISPIKE_INLINE Row entering(int row, R& rhs_scale) const {
    Row own{};
    const bool exists = row < table.rows;
    const int read = exists ? row : 0;
    const R scale = scale_of(read);
    rhs_scale = exists && row != pinned_row ? scale : 0;
    TRISPIKE_UNROLL
    for (int c = 0; c < width; ++c)
      own.entries[c] = exists ? times(scale, entry_of(read, c - K)) : C(c == K ? 1 : 0);
    if (IsRing && unlikely_branch(exists && (row < 2 * K || row + K >= table.rows))) {
      TRISPIKE_UNROLL
      for (int c = 0; c < width; ++c) {
        const auto column = static_cast<int>(Stencil<C>::wrapped(row + c - K, table.rows));
        TRISPIKE_UNROLL
        for (int s = 0; s < K; ++s) own.spikes[s] = select(column == s, own.entries[c], own.spikes[s]);
        own.entries[c] = select(column < K, C(0), own.entries[c]);
      }
    }
    return own;
  }

  /// Keeps the oldest row as the pivot's unless it would subtract more than a row's size, since a row that
  /// waits long gathers growth. Otherwise it takes the row with the largest entry, and returns its place.
  TRISPIKE_INLINE static int exchange(Row& pivot, Row (&waiting)[K]) {
    int place = 0;
    R largest = magnitude(pivot.entries[0]);
    TRISPIKE_UNROLL
    for (int r = 0; r < K; ++r) {
      const R size = magnitude(waiting[r].entries[0]);
      if (size > largest) largest = size, place = r + 1;
    }
    R upper_size(0);
    TRISPIKE_UNROLL
    for (int c = 1; c < width; ++c) upper_size += magnitude(pivot.entries[c]);
    if (largest * upper_size < 4 * magnitude(pivot.entries[0]) && largest < 16 * magnitude(pivot.entries[0]))
      place = 0;
    TRISPIKE_UNROLL
    for (int r = 0; r < K; ++r) {
      const Row first = pivot;
      if (prevent_hoisting(place) == r + 1) pivot = waiting[r], waiting[r] = first;
    }
    return place;
  }

  /// With exchanges the growth comes in more and smaller terms, whose errors do not add up in full.
  TRISPIKE_INLINE unsigned has_grown(const Row& row) const {
    return real_part(row.growth) <= R(wide::growth_limit) * (exchanges ? 2 : 1) ? 0U : Sign::Grew;
  }

  TRISPIKE_INLINE static unsigned sign_of(const C& value) {
    return real_part(value) > 0 ? Sign::Positive : Sign::Negative;
  }

  /// Spikes decay, and some CPUs are slow with subnormal numbers.
  TRISPIKE_INLINE static C unless_subnormal(const C& value) {
    return select(magnitude(value) < Limits<C>::min, C(0), value);
  }

  TRISPIKE_INLINE unsigned step(Step& found, int row, Row pivot, Front<C, K>& front) const {
    const C inverse = found.inverse = reciprocal(pivot.entries[0]);
    // The first entries of a partition are positive. Otherwise the probe would never forget its first sign.
    const R probe_entry = wide::probe_size(row);
    pivot.probe = found.probe =
        row % M < K ? pivot.probe + probe_entry : wide::with_probe_entry(pivot.probe, probe_entry);
    const bool is_of_matrix = row < table.rows && (!IsRing || row >= K) && row != pinned_row;
    unsigned signs = has_grown(pivot) | (is_of_matrix ? sign_of(inverse) : 0U);
    R upper_size(0);
    const auto see = [&](const C& entry) TRISPIKE_INLINE_LAMBDA {
      const C upper = -times(inverse, entry);
      upper_size += magnitude(entry);
      signs |= real_part(upper) >= 0 ? 0U : Sign::Mixed;
      return upper;
    };
    TRISPIKE_UNROLL
    for (int c = 0; c < 2 * K; ++c) found.upper[c] = see(pivot.entries[c + 1]);
    TRISPIKE_UNROLL
    for (int s = 0; s < (IsRing ? K : 0); ++s) {
      pivot.spikes[s] = unless_subnormal(pivot.spikes[s]);
      found.spike[s] = -pivot.spikes[s];
      see(pivot.spikes[s]);
    }

    const auto subtract = [&](Row& own) TRISPIKE_INLINE_LAMBDA {
      const C multiplier = -times(inverse, own.entries[0]);
      TRISPIKE_UNROLL
      for (int c = 1; c < width; ++c)
        own.entries[c - 1] = mul_add(multiplier, pivot.entries[c], own.entries[c]);
      own.entries[width - 1] = C(0);
      TRISPIKE_UNROLL
      for (int s = 0; s < (IsRing ? K : 0); ++s)
        own.spikes[s] = mul_add(multiplier, pivot.spikes[s], own.spikes[s]);
      own.probe = mul_add(multiplier, pivot.probe, own.probe);
      own.growth += magnitude(multiplier) * upper_size;
      signs |= real_part(multiplier) >= 0 ? 0U : Sign::Opposite;
      return multiplier;
    };
    TRISPIKE_UNROLL
    for (int r = 0; r < K; ++r) found.lower[r] = subtract(front.waiting[r]);
    TRISPIKE_UNROLL
    for (int b = 0; b < (IsRing ? K : 0); ++b) {
      Row& own = front.border[b];
      own.entries[0] = unless_subnormal(own.entries[0]);
      const int distance = row - b > K ? row - b - table.rows : row - b;
      if (unlikely_branch(row >= K && row < table.rows && distance >= -K))
        own.entries[0] += times(scale_of(b), entry_of(b, distance));
      own.growth += wide::drift_of_border(own.entries[0], magnitude(own.spikes[b]));
      found.border[b] = subtract(own);
    }
    return signs;
  }
};

}  // namespace trispike::detail::one_matrix
