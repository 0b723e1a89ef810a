// Where a CPU sets a spike to zero, and what it notes of the part that it drops.
#pragma once

#include <trispike/detail/algebra/thomas.hpp>
#include <trispike/detail/backend/simd_pack.hpp>

namespace trispike::detail {

/// One of a line's two spikes, as a sweep carries it away from its own end.
///
/// The sweep carries the right-hand side's solution by the same multipliers. So a cut changes each entry of x
/// by the same share of what that solution brings to it, and the two need to be compared only in the row of
/// the cut.
template <class V>
struct CarriedSpike {
  using R = RealOf<V>;

  V kept;            ///< Zero once the spike has been cut
  MaskOf<V> is_cut;  ///< Whether that happened before it underflowed
  R rows;            ///< The rows from its own end after which `kept` is zero
  R reach_of_one;    ///< reach() for a solution of 1

  TRISPIKE_HOST_INLINE void start() {
    kept = constant<V>(1);
    is_cut = MaskOf<V>(false);
    rows = reach_of_one = R(0);
  }

  /// Carries `solution` on by a row, as far as the cut. It is the largest term that a right-hand side has
  /// brought to that row.
  TRISPIKE_HOST_INLINE void follow(R& solution, const V& multiplier, const V& value) const {
    solution = select(is_cut, solution, larger(magnitude(value), moderate_modulus(multiplier) * solution));
  }

  /// The largest neighbour for which the dropped term cannot change an entry of x.
  TRISPIKE_HOST_INLINE R reach(const R& solution) const {
    return select(is_cut, solution * reach_of_one, R(Limits<V>::infinity));
  }
};

/// Subnormal numbers are slow, and as spikes they have too few digits to matter.
template <class V>
TRISPIKE_HOST_INLINE V flushed(const V& spike) {
  return select(magnitude(spike) <= RealOf<V>(Limits<V>::min), constant<V>(0), spike);
}

/// Each spike at the other end of its tile. Whether or not it is cut, the tip needs that, to pass a tail on.
/// Both are products of the elimination's multipliers, and so are found on the way down the rows.
template <class V>
struct FarSpikes {
  V w, v;
  RealOf<V> dropped_w;  ///< The sum of |w| over the rows beyond its cut

  TRISPIKE_HOST_INLINE void start() {
    w = v = constant<V>(1);
    dropped_w = RealOf<V>(0);
  }

  /// The far end of a line with corners is its last real row, so its padding changes nothing.
  TRISPIKE_HOST_INLINE void see(const V& lower, const V& upper, const MaskOf<V>& is_real = MaskOf<V>(true)) {
    const V next = times(V(-lower), w);
    dropped_w = dropped_w + magnitude(next);
    w = select(is_real, next, w);
    v = times(V(-upper), v);
  }

  /// `w_was_cut` tells of the start of the block.
  TRISPIKE_HOST_INLINE FarSpikes after_block(const MaskOf<V>& w_was_cut) const {
    return {flushed(w), flushed(v), select(w_was_cut, dropped_w, RealOf<V>(0))};
  }
};

/// A spike that is cut within its head saves a tile its second pass. Beyond the head it is carried to
/// underflow.
struct SpikeCut {
  int head_rows = 0;

  TRISPIKE_HOST_INLINE bool is_in_head(int distance) const { return distance <= head_rows; }

  /// Ends a block, after which the spike has this value, this many rows from its own end. The limits are
  /// relative to `size`. A cut at eps / 16 changes A x by less than a quarter of an eps. While the head has
  /// room the limit is lower, so that an ordinary neighbour is well within reach.
  template <class V>
  TRISPIKE_HOST_INLINE void apply(CarriedSpike<V>& spike, const V& value, int distance,
                                  const RealOf<V>& size) const {
    using R = RealOf<V>;
    constexpr auto eps = Limits<V>::eps;
    spike.rows = select(magnitude(spike.kept) > R(0), R(distance), spike.rows);
    spike.kept = flushed(value);
    if (!is_in_head(distance)) return;
    const R left = magnitude(spike.kept);
    const MaskOf<V> cut = left > R(0) && left <= size * R(distance < head_rows ? eps / 512 : eps / 16);
    if (!any(cut)) return;
    spike.reach_of_one = select(cut, R(eps / 4) * reciprocal(left), spike.reach_of_one);
    spike.is_cut = spike.is_cut || cut;
    spike.kept = select(cut, constant<V>(0), spike.kept);
  }
};

}  // namespace trispike::detail
