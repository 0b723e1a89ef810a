// The lean stage of the tridiagonal engine, for Fourier modes: columns that share a real matrix but for a
// real shift. The real and imaginary parts of a column share one elimination, and each gets the bits that the
// lean stage gives a real system. Registers hold only the columns, so the sweep up eliminates once more.
#pragma once

#include <trispike/detail/algebra/lean_partition.hpp>

#include "factors.hpp"

namespace trispike::detail::one_matrix {

/// P is the rows of the lean stage's partitions, of which a thread has a few. The merges are those of
/// LeanTree. The code treats each part as a system of its own, and the compiler shares what they have in
/// common.
template <class V, int P = lean_rows<RealOf<V>>>
class ModeReplay {
  using R = RealOf<V>;
  static constexpr int L = team_columns<V>, M = partition_rows<V>, per_thread = M / P;
  static_assert(per_thread * P == M);

 public:
  static constexpr int parts = size_ratio<V, R>;

 private:
  using Partition = LeanPartition<R, P, false>;
  using Merge = typename Partition::Merge;

  struct alignas(16) Leaf {
    R a[P], b[P], c[P];
  };
  /// A tip; or a seam, whose y and z take the places of `first` and `last`.
  struct alignas(16) [[gnu::may_alias]] Node {
    Spikes<R> first, last;
    RhsPair<R> rhs[parts];
    R first_bound, last_bound;

    TRISPIKE_INLINE typename Merge::Tip tip(int p) const {
      return {{rhs[p], first, last}, first_bound, last_bound};
    }
    TRISPIKE_INLINE void set(int p, const typename Merge::Tip& tip) {
      rhs[p] = tip.rhs, first = tip.first, last = tip.last;
      first_bound = tip.first_bound, last_bound = tip.last_bound;
    }
  };

 public:
  /// A thread keeps its nodes in its slot, whose odd number of pieces keeps neighbours on different banks.
  static constexpr int slot_bytes = 16 * (per_thread * static_cast<int>(sizeof(Node) / 16) | 1);

  template <class Allocator>
  TRISPIKE_INLINE ModeReplay(Allocator& allocator, int rows, int threads, bool is_ring)
      : leaves_(allocator.template allocate<Leaf>(threads / L * per_thread)),
        rows_(rows),
        is_ring_(is_ring) {}

  /// Copies the matrix without its shift. It ends with a barrier.
  template <class Group>
  TRISPIKE_INLINE bool factor(const Group& group, const Stencil<V>& matrix) const {
    static_assert(M == 2 * L);
    TRISPIKE_UNROLL
    for (int half = 0; half < 2; ++half) {
      const int row = 2 * group.rank() + half;
      Leaf& leaf = leaves_[row / P];
      leaf.a[row % P] = entry_or_zero<R>(matrix, row, -1, rows_);
      leaf.b[row % P] = row < rows_ ? real_part(matrix[0].read(Coordinates{}, row)) : R(1);
      leaf.c[row % P] = entry_or_zero<R>(matrix, row, 1, rows_);
    }
    group.barrier();
    return true;
  }

  /// As LeanReplay::solve().
  template <class Group, class Thread>
  TRISPIKE_INLINE void solve(const Group& group, const Thread& thread, V (&values)[M]) const {
    const int first = thread.part * per_thread;
    const auto node = [&](int leaf) TRISPIKE_INLINE_LAMBDA -> Node& {
      const auto own = static_cast<unsigned>(leaf);
      return reinterpret_cast<Node*>(thread.slot_of(own / per_thread))[own % per_thread];
    };
    const Mode mode{real_part(thread.shift()), thread.pinned_row()};
    group.barrier(compiled_traits.warp_threads);
    TRISPIKE_UNROLL
    for (int k = 0; k < per_thread; ++k) node(first + k) = sweep_down(first + k, mode, values + k * P);

    int span = 1;
    TRISPIKE_NO_UNROLL
    for (; has_leaf(span); span *= 2) {
      if (span >= per_thread) group.barrier();
      TRISPIKE_NO_UNROLL
      for (int leaf = (first + 2 * span - 1) & -(2 * span);
           leaf < first + per_thread && has_leaf(leaf + span); leaf += 2 * span)
        merge(node(leaf), node(leaf + span));
    }
    if (thread.part == 0) {
      Node root = node(0);
      TRISPIKE_UNROLL
      for (int p = 0; p < parts; ++p) {
        const Neighbours<R> ends = Merge::close(root.tip(p), is_ring_);
        node(0).rhs[p] = {ends.before, ends.after};
        if (!is_certified(ends.before)) thread.refuse(p);
      }
    }
    group.barrier();

    Neighbours<R> of_thread[parts];
    TRISPIKE_UNROLL
    for (int p = 0; p < parts; ++p) of_thread[p] = {node(0).rhs[p].upper, node(0).rhs[p].lower};
    const auto descend = [&](int leaf, int within, Neighbours<R>(&ends)[parts]) TRISPIKE_INLINE_LAMBDA {
      const int middle = (leaf & -within) | within;
      if (has_leaf(middle)) narrow(node(middle), (leaf & within) != 0, ends);
    };
    TRISPIKE_NO_UNROLL
    for (span /= 2; span >= per_thread; span /= 2) descend(first, span, of_thread);
    TRISPIKE_UNROLL
    for (int k = 0; k < per_thread; ++k) {
      Neighbours<R> ends[parts];
      TRISPIKE_UNROLL
      for (int p = 0; p < parts; ++p) ends[p] = of_thread[p];
      TRISPIKE_UNROLL
      for (int within = per_thread / 2; within > 0; within /= 2) descend(first + k, within, ends);
      sweep_up(prevent_hoisting(first + k), mode, ends, values + k * P);
    }
    group.barrier();
  }

 private:
  struct Mode {
    R shift;
    int pinned_row;
  };

  TRISPIKE_INLINE bool has_leaf(int leaf) const { return leaf * P < rows_; }

  TRISPIKE_INLINE Rows<R, P> rows_of(int leaf, const Mode& mode) const {
    const Leaf own = leaves_[leaf];
    Rows<R, P> rows;
    rows.count = rows_ - leaf * P;
    TRISPIKE_UNROLL
    for (int k = 0; k < P; ++k) rows.a[k] = own.a[k], rows.b[k] = own.b[k] + mode.shift, rows.c[k] = own.c[k];
    if (const int pinned = mode.pinned_row - leaf * P;
        unlikely_branch(rows.count < P || (pinned >= 0 && pinned < P))) {
      set_entry(rows.a, pinned, 0), set_entry(rows.b, pinned, 1), set_entry(rows.c, pinned, 0);
      is_ring_ ? PeriodicPadding<typename Merge::Base, R, P>::pad(rows) : set_padding(rows, 0, 1, 0);
    }
    return rows;
  }

  /// Turns f into y.
  TRISPIKE_INLINE Node sweep_down(int leaf, const Mode& mode, V* values) const {
    Rows<R, P> rows = rows_of(leaf, mode);
    // In a chain, the tip's `last` is the last row of the padding.
    if (!is_ring_) rows.count = P;
    Node tip;
    TRISPIKE_UNROLL
    for (int p = 0; p < parts; ++p) {
      Column<R, P> f;
      TRISPIKE_UNROLL
      for (int k = 0; k < P; ++k) f.at[k] = leaf * P + k == mode.pinned_row ? R(0) : component(values[k], p);
      Partition partition;
      R unused;
      tip.set(p, partition.template reduce<true>(rows, f, unused));
      TRISPIKE_UNROLL
      for (int k = 0; k < P; ++k) set_component(values[k], p, partition.kept(k));
    }
    return tip;
  }

  TRISPIKE_INLINE void sweep_up(int leaf, const Mode& mode, const Neighbours<R> (&ends)[parts],
                                V* values) const {
    Partition partition;
    R unused;
    partition.template reduce<false>(rows_of(leaf, mode), {}, unused);
    TRISPIKE_UNROLL
    for (int p = 0; p < parts; ++p) {
      TRISPIKE_UNROLL
      for (int k = 0; k < P; ++k) partition.kept(k) = component(values[k], p);
      const Column<R, P> x = partition.expand(ends[p]);
      TRISPIKE_UNROLL
      for (int k = 0; k < P; ++k) set_component(values[k], p, x.at[k]);
    }
  }

  /// The merged tip replaces the left one, and the seam the right one.
  TRISPIKE_INLINE static void merge(Node& left, Node& right) {
    const Node one = left, other = right;
    Node merged, seams{};
    TRISPIKE_UNROLL
    for (int p = 0; p < parts; ++p) {
      typename Merge::Seam seam;
      merged.set(p, Merge::merge(one.tip(p), other.tip(p), seam));
      seams.rhs[p] = seam.rhs, seams.first = seam.y, seams.last = seam.z;
    }
    left = merged, right = seams;
  }

  /// Narrows the neighbours of a merged run to those of one of its halves.
  TRISPIKE_INLINE static void narrow(const Node& seam, bool to_right, Neighbours<R> (&ends)[parts]) {
    const Spikes<R> spikes = to_right ? seam.first : seam.last;
    TRISPIKE_UNROLL
    for (int p = 0; p < parts; ++p) {
      const R value = spikes(to_right ? seam.rhs[p].upper : seam.rhs[p].lower, ends[p].ends());
      ends[p] = {select(to_right, value, ends[p].before), select(to_right, ends[p].after, value)};
    }
  }

  Leaf* leaves_;
  int rows_;
  bool is_ring_;
};

}  // namespace trispike::detail::one_matrix
