// A row of a front that one of a GPU's threads holds in registers. Its entries move one column to the left
// with each pivot, so that every index is a constant.
#pragma once

#include <trispike/detail/backend/scratch_copies.hpp>
#include <trispike/detail/wide/certificate.hpp>

#include "device_tuning.hpp"

namespace trispike::detail::wide {

/// The unknown of a row, or what the sweep down makes of its right-hand side; and the same for the probe.
template <class N>
struct alignas(2 * sizeof(N) < 16 ? 2 * sizeof(N) : 16) Unknown {
  N x, probe;
};

template <class V, int Columns>
struct RegisterRow {
  /// `lead` is the entry in the pivot's column, and the later entries follow `probe`. As in Front, the gauge
  /// is the row's growth; or, with exchanges, its size.
  enum Word { lead, gauge, rhs, probe };
  TRISPIKE_INLINE static constexpr int word_of(int column) {
    return column == 0 ? int{lead} : probe + column;
  }
  /// The pieces that hold the words up to this column.
  TRISPIKE_INLINE static constexpr int pieces_to(int column) { return (probe + column) / Piece<V>::size + 1; }
  static constexpr int used_pieces = pieces_to(Columns - 1);

  /// In scratch, neighbouring rows start on different banks.
  Piece<V> pieces[used_pieces | 1];

  /// For a row in registers, the word must be a constant.
  TRISPIKE_INLINE V& operator[](int word) {
    return pieces[word / Piece<V>::size].words[word % Piece<V>::size];
  }
  TRISPIKE_INLINE V* words() { return reinterpret_cast<V*>(pieces); }

  template <int Pieces = used_pieces>
  TRISPIKE_INLINE void copy(const RegisterRow& from) {
    TRISPIKE_UNROLL
    for (int piece = 0; piece < Pieces; ++piece) pieces[piece] = from.pieces[piece];
  }

  /// Adds a multiple of the pivot's row, which has no entries after `LastColumn`, and drops the lead.
  template <int LastColumn, bool MeasuresGrowth>
  TRISPIKE_INLINE void eliminate(RegisterRow& pivot, const V& multiplier, const V& pivot_probe) {
    RegisterRow& own = *this;
    own[rhs] = mul_add(multiplier, pivot[rhs], own[rhs]);
    own[probe] = mul_add(multiplier, pivot_probe, own[probe]);
    // Several partial sums shorten the chain of additions.
    constexpr int sums = LastColumn >= 16 ? 4 : 1;
    RealOf<V> upper_size[sums] = {};
    TRISPIKE_UNROLL
    for (int column = 1; column < Columns; ++column) {
      const V entry = column <= LastColumn ? pivot[word_of(column)] : V(0), later = own[word_of(column)];
      own[word_of(column - 1)] = column <= LastColumn ? mul_add(multiplier, entry, later) : later;
      if (MeasuresGrowth && column <= LastColumn)
        upper_size[column % sums] = upper_size[column % sums] + magnitude(entry);
    }
    own[word_of(Columns - 1)] = V(0);
    if constexpr (MeasuresGrowth) {
      TRISPIKE_UNROLL
      for (int k = 1; k < sums; ++k) upper_size[0] = upper_size[0] + upper_size[k];
      own[gauge] = from_real<V>(mul_add(magnitude(multiplier), upper_size[0], real_part(own[gauge])));
    }
  }
};

/// Keys compare as the magnitudes of entries do, to four digits. Their lowest bits name a lane.
struct PivotKey {
  static constexpr unsigned lane_bits = 127;

  template <class V>
  TRISPIKE_INLINE static unsigned of(const V& entry) {
    return high_word(Kokkos::bit_cast<typename Limits<V>::Precision>(magnitude(entry))) & ~lane_bits;
  }
  template <class V>
  TRISPIKE_INLINE static unsigned of(const V& entry, int lane) {
    return of(entry) | (lane_bits - lane);
  }
  TRISPIKE_INLINE static int lane_of(unsigned key) { return static_cast<int>(lane_bits - (key & lane_bits)); }

  /// The largest among the lanes of a line. All threads of the team call this.
  template <class Shape, class Group>
  TRISPIKE_INLINE static unsigned largest(const Group& group, unsigned key, int line, int lane,
                                          unsigned* keys) {
    unsigned found = 0;
    if constexpr (has_warp_maximum && Shape::threads == warp_team_threads && Shape::lines <= 3) {
      TRISPIKE_UNROLL
      for (int other = 0; other < Shape::lines; ++other) {
        const unsigned of_line = warp_maximum(other == line ? key : 0);
        if (other == line) found = of_line;
      }
    } else {
      if (Shape::lines * Shape::lanes == Shape::threads || lane < Shape::lanes) keys[lane] = key;
      group.barrier(Shape::threads);
      TRISPIKE_UNROLL
      for (int other = 0; other < Shape::lanes; ++other) found = larger(found, keys[other]);
    }
    return found;
  }
};

}  // namespace trispike::detail::wide
