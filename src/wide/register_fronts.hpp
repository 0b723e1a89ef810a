// What the kernels have in common that hold each row of a front in one thread's registers.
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
