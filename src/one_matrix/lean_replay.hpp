// The lean stage of the tridiagonal engine, for columns that share its matrix. A team eliminates the matrix
// once, and then does to each column the operations that the lean stage would do to it, in the same order.
#pragma once

#include <trispike/detail/algebra/lean_partition.hpp>

#include "factors.hpp"

namespace trispike::detail::one_matrix {

/// P is the rows of the lean stage's partitions, of which a thread has a few. The merges are those of
/// LeanTree. Each is kept at the first leaf of its right run.
template <class V, int P = lean_rows<V>>
class LeanReplay {
  static constexpr int L = team_columns<V>, M = partition_rows<V>, per_thread = M / P;
  static_assert(per_thread * P == M && per_thread <= L);
  using Merge = CertifiedMerge<V>;
  using Tip = typename Merge::Tip;

  struct alignas(16) Leaf {
    V inverse[P], lower[P], spike[P], upper[P];
  };
  struct alignas(16) Joint {
    Spikes<V> y, z;
    typename Merge::Base::Replay replay;
  };
  struct alignas(2 * sizeof(RealOf<V>)) Pair : RhsPair<V> {};

 public:
  static constexpr int parts = 1, slot_bytes = 0;

  template <class Allocator>
  TRISPIKE_INLINE LeanReplay(Allocator& allocator, int rows, int threads, bool is_ring)
      : leaves_(allocator.template allocate<Leaf>(threads / L * per_thread)),
        joints_(allocator.template allocate<Joint>(threads / L * per_thread)),
        tips_(allocator.template allocate<Tip>(threads / L * per_thread)),
        pairs_(allocator.template allocate<Pair>(threads)),
        rows_(rows),
        is_ring_(is_ring) {}

  /// Returns whether the matrix is certified. It ends with a barrier.
  template <class Group>
  TRISPIKE_INLINE bool factor(const Group& group, const Stencil<V>& matrix) const {
    const int leaf = group.rank();
    if (has_leaf(leaf)) factor_leaf(matrix, leaf);
    group.barrier();
    TRISPIKE_NO_UNROLL
    for (int span = 1; has_leaf(span); span *= 2) {
      if ((leaf & (2 * span - 1)) == 0 && has_leaf(leaf + span)) {
        const Tip left = tips_[leaf], right = tips_[leaf + span];
        typename Merge::Seam seam;
        Joint& joint = joints_[leaf + span];
        tips_[leaf] = Merge::merge(left, right, seam, joint.replay);
        joint.y = seam.y, joint.z = seam.z;
      }
      group.barrier();
    }
    return is_certified(Merge::close(*tips_, is_ring_).before);
  }

  /// Turns this thread's f into x. The first thread of a column calls refuse() if that x is not certified,
  /// between two barriers.
  template <class Group, class Thread>
  TRISPIKE_INLINE void solve(const Group& group, const Thread& thread, V (&values)[M]) const {
    const int line = thread.line, part = thread.part;
    const int first = part * per_thread;
    RhsPair<V> own[per_thread];
    TRISPIKE_UNROLL
    for (int k = 0; k < per_thread; ++k) own[k] = sweep_down(first + k, values + k * P);
    TRISPIKE_UNROLL
    for (int span = 1; span < per_thread; span *= 2) {
      TRISPIKE_UNROLL
      for (int k = 0; k < per_thread; k += 2 * span) {
        if (has_leaf(first + k + span)) merge(first + k + span, own[k], own[k + span]);
      }
    }

    const auto pair_of = [&](int other) TRISPIKE_INLINE_LAMBDA -> Pair& { return pairs_[other * L + line]; };
    int span = 1;
    TRISPIKE_NO_UNROLL
    for (; has_leaf(span * per_thread); span *= 2) {
      if ((part & (2 * span - 1)) == span) pair_of(part) = {own[0]};
      group.barrier();
      if ((part & (2 * span - 1)) == 0 && has_leaf(first + span * per_thread))
        merge(first + span * per_thread, own[0], pair_of(part + span));
    }
    if (part == 0) {
      Tip root = *tips_;
      root.rhs = own[0];
      const Neighbours<V> ends = Merge::close(root, is_ring_);
      pair_of(0) = {{ends.before, ends.after}};
      if (!is_certified(ends.before)) thread.refuse();
    }
    group.barrier();

    Neighbours<V> ends[per_thread] = {{pair_of(0).upper, pair_of(0).lower}};
    TRISPIKE_NO_UNROLL
    for (span /= 2; span > 0; span /= 2) {
      const int middle = (part & -span) | span;
      if (!has_leaf(middle * per_thread)) continue;
      const Neighbours<V> right = split(middle * per_thread, pair_of(middle), ends[0], ends[0]);
      if ((part & span) != 0) ends[0] = right;
    }
    TRISPIKE_UNROLL
    for (int within = per_thread / 2; within > 0; within /= 2) {
      TRISPIKE_UNROLL
      for (int k = 0; k < per_thread; k += 2 * within) {
        if (has_leaf(first + k + within))
          ends[k + within] = split(first + k + within, own[k + within], ends[k], ends[k]);
      }
    }
    TRISPIKE_UNROLL
    for (int k = 0; k < per_thread; ++k) sweep_up(first + k, ends[k], values + k * P);
  }

 private:
  TRISPIKE_INLINE bool has_leaf(int leaf) const { return leaf * P < rows_; }

  TRISPIKE_INLINE void factor_leaf(const Stencil<V>& matrix, int leaf) const {
    Rows<V, P> rows;
    rows.count = rows_ - leaf * P;
    TRISPIKE_UNROLL
    for (int k = 0; k < P; ++k) {
      const auto entry = [&](int distance) TRISPIKE_INLINE_LAMBDA {
        return entry_or_zero<V>(matrix, leaf * P + k, distance, rows_);
      };
      rows.a[k] = entry(-1), rows.b[k] = k < rows.count ? entry(0) : V(1), rows.c[k] = entry(1);
    }
    if (is_ring_) PeriodicPadding<typename Merge::Base, V, P>::pad(rows);
    // In a chain, the tip's `last` is the last row of the padding.
    if (!is_ring_) rows.count = P;
    LeanPartition<V, P, false> partition;
    RealOf<V> unused;
    tips_[leaf] = partition.template reduce<true>(rows, {}, unused);
    Leaf& own = leaves_[leaf];
    V upper(0);
    TRISPIKE_UNROLL
    for (int k = 0; k < P; ++k) {
      const ThomasRow<V> row(rows.a[k], rows.b[k], rows.c[k], upper);
      own.inverse[k] = row.inverse, own.lower[k] = row.lower, own.upper[k] = upper = row.upper;
      own.spike[k] = partition.kept(P + k);
    }
  }

  /// Turns f into y, as LeanPartition::reduce() does, and gives the right-hand sides of the tip.
  TRISPIKE_INLINE RhsPair<V> sweep_down(int leaf, V* values) const {
    const Leaf& own = leaves_[leaf];
    const int count = is_ring_ ? rows_ - leaf * P : P;
    V y(0), weight(1);
    RhsPair<V> rhs{V(0), V(0)};
    RealOf<V> size(0);
    TRISPIKE_UNROLL
    for (int k = 0; k < P; ++k) {
      forward_step(own.inverse[k], own.lower[k], values[k], y, size);
      values[k] = y;
      rhs = {mul_add(weight, y, rhs.upper), select(k < count, y, rhs.lower)};
      weight = times(V(-own.upper[k]), weight);
    }
    return {certified_if(size <= Limits<V>::max * scale_down_factor<V>, rhs.upper), rhs.lower};
  }

  TRISPIKE_INLINE void sweep_up(int leaf, const Neighbours<V>& ends, V* values) const {
    const Leaf& own = leaves_[leaf];
    const V before = ends.before + V(0);
    V next = ends.after + V(0);
    TRISPIKE_UNROLL
    for (int k = P - 1; k >= 0; --k)
      values[k] = next = mul_add(V(-own.upper[k]), next, mul_add(own.spike[k], before, values[k]));
  }

  /// The merged run's right-hand sides replace the left one's, and the seam's replace the right one's.
  TRISPIKE_INLINE void merge(int joint, RhsPair<V>& left, RhsPair<V>& right) const {
    joints_[joint].replay(RhsPair<V>(left), RhsPair<V>(right), left, right);
  }

  /// From the neighbours of a merged run, gives those of its right half, and leaves those of its left.
  TRISPIKE_INLINE Neighbours<V> split(int joint, RhsPair<V> seam, Neighbours<V> merged,
                                      Neighbours<V>& left) const {
    const Joint& own = joints_[joint];
    left = {merged.before, own.z(seam.lower, merged.ends())};
    return {own.y(seam.upper, merged.ends()), merged.after};
  }

  Leaf* leaves_;
  Joint* joints_;
  Tip* tips_;
  Pair* pairs_;
  int rows_;
  bool is_ring_;
};

}  // namespace trispike::detail::one_matrix
