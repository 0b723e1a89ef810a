// The wide engine's nested dissection, for columns that share a real pentadiagonal chain. A team merges the
// matrix once, and then does to each column the operations of ElementMerge, in the same order. If the
// dissection refuses the matrix, the wide engine would sweep it from end to end, and so does this.
#pragma once

#include "../wide/leaves/leaf.hpp"
#include "../wide/leaves/tuning.hpp"
#include "../wide/route_tuning.hpp"
#include "band_replay.hpp"

namespace trispike::detail::one_matrix {

template <class V>
class DissectedReplay {
  static constexpr int K = 2, S = wide::leaves::pentadiagonal_steps;
  static constexpr int L = team_columns<V>, M = partition_rows<V>, thread_steps = M / K;
  using N = StrictOf<V>;
  using Leaf = wide::leaves::Leaf<N, K, false, S>;
  using Element = wide::leaves::Element<N, K>;
  using Merge = wide::leaves::ElementMerge<N, K>;
  using Seam = wide::leaves::Seam<N, K>;

  /// The merge that eliminates a step. The first step has the closing one.
  struct alignas(16) Joint {
    N scales[K];
    wide::leaves::MergeFactors<N, K> factors;
    Seam seam;
  };
  /// A number for each row of a step
  struct alignas(sizeof(N) * K) Pair {
    N at[K];
  };
  /// The right-hand sides of an element
  struct Sides {
    Pair left, right;
  };

 public:
  static constexpr int parts = 1, slot_bytes = 0;

  static bool takes(Index rows) {
    return rows >= wide::shortest_dissected_band && rows <= wide::longest_dissected_chain;
  }

  template <class Allocator>
  TRISPIKE_INLINE DissectedReplay(Allocator& allocator, int rows, int threads, bool /*is_ring*/)
      : joints_(allocator.template allocate<Joint>(threads / L * thread_steps)),
        elements_(allocator.template allocate<Element>(threads / L * thread_steps / S)),
        sides_(allocator.template allocate<Sides>(threads)),
        rows_(rows),
        threads_(threads) {}

  /// Returns whether the matrix is certified. It ends with a barrier.
  template <class Group>
  TRISPIKE_INLINE bool factor(const Group& group, const Stencil<V>& matrix) const {
    const int leaf = group.rank();
    if (has_step(leaf * S)) factor_leaf(matrix, leaf);
    group.barrier();
    TRISPIKE_NO_UNROLL
    for (int span = 1; has_step(span * S); span *= 2) {
      if ((leaf & (2 * span - 1)) == 0 && has_step((leaf + span) * S)) {
        Joint& joint = joints_[(leaf + span) * S];
        joint.seam = Merge(elements_[leaf], elements_[leaf + span], &joint.factors).seam();
      }
      group.barrier();
    }
    const bool is_dissected = group.any(1, [&](int /*first*/) TRISPIKE_INLINE_LAMBDA {
      N unused[K];
      if (Merge::close(*elements_, unused, &joints_->factors, &joints_->seam)) return true;
      elements_->refuse();
      return false;
    });
    return is_dissected || sweeps().factor(group, matrix);
  }

  /// As BandReplay::solve().
  template <class Group, class Thread>
  TRISPIKE_INLINE void solve(const Group& group, const Thread& thread, V (&values)[M]) const {
    if (unlikely_branch(elements_->is_refused())) return sweeps().solve(group, thread, values);
    const int part = thread.part, first = part * thread_steps;
    const auto shared = [&](int other)
                            TRISPIKE_INLINE_LAMBDA -> Sides& { return sides_[other * L + thread.line]; };
    bool is_moderate = true;
    // Each step's f becomes its y, and then its x. One more is the first of the next thread.
    Pair steps[thread_steps + 1];
    Sides own = reduce(first, values, steps, is_moderate);
    int span = 1;
    TRISPIKE_NO_UNROLL
    for (; has_step(span * thread_steps); span *= 2) {
      if ((part & (2 * span - 1)) == span) shared(part) = own;
      group.barrier();
      if ((part & (2 * span - 1)) == 0 && has_step(first + span * thread_steps))
        shared(part + span).left = merge(first + span * thread_steps, own, shared(part + span), is_moderate);
    }
    if (part == 0) shared(0).left = substituted(0, pivots(0, own.left, own.right, is_moderate), {}, {});
    if (!is_moderate) thread.refuse();
    group.barrier();

    Pair left = shared(0).left, right = left;
    TRISPIKE_NO_UNROLL
    for (span /= 2; span > 0; span /= 2) {
      const int middle = (part & -span) | span;
      if (!has_step(middle * thread_steps)) continue;
      const Pair x = substituted(middle * thread_steps, shared(middle).left, left, right);
      left = chosen((part & span) != 0, x, left), right = chosen((part & span) != 0, right, x);
    }
    steps[0] = left, steps[thread_steps] = right;
    expand(first, steps);
    TRISPIKE_UNROLL
    for (int i = 0; i < M; ++i) values[i] = Kokkos::bit_cast<V>(N(steps[i / K].at[i % K] + N(0)));
  }

 private:
  TRISPIKE_INLINE bool has_step(int step) const { return step * K < rows_; }

  /// It takes the scratch of the joints.
  TRISPIKE_INLINE BandReplay<V, K> sweeps() const {
    BumpAllocator allocator(reinterpret_cast<char*>(joints_));
    return {allocator, rows_, threads_, false};
  }

  TRISPIKE_INLINE void factor_leaf(const Stencil<V>& matrix, int index) const {
    Joint* const joints = joints_ + index * S;
    bool is_wild = false;
    const auto enter = [&](int step) TRISPIKE_INLINE_LAMBDA {
      wide::leaves::Step<N, K> rows{};
      TRISPIKE_UNROLL
      for (int r = 0; r < K; ++r) {
        const int row = (index * S + step) * K + r;
        TRISPIKE_UNROLL
        for (int d = -K; d <= K; ++d)
          rows.entries[r][K + r + d] =
              row >= rows_ && d == 0 ? V(1) : entry_or_zero<V>(matrix, row, d, rows_);
        if (step < S) joints[step].scales[r] = Leaf::scale_of(rows.entries[r][K + r]);
      }
      if (step < wide::leaves::sampled_steps) is_wild |= Leaf::is_wild(Leaf::scaled(rows));
      return rows;
    };
    Leaf leaf;
    elements_[index] = leaf.reduce(
        enter, [&](int step) { return has_step(index * S + step); },
        [&](int step) { return &joints[step].factors; });
    if (is_wild && index == wide::leaves::sampled_leaf) elements_[index].refuse();
    TRISPIKE_UNROLL
    for (int step = 1; step < S; ++step) joints[step].seam = leaf.seam(step);
  }

  TRISPIKE_INLINE static Pair chosen(bool condition, const Pair& yes, const Pair& no) {
    return {{select(condition, yes.at[0], no.at[0]), select(condition, yes.at[1], no.at[1])}};
  }

  /// The y of a step, from what the elements on its two sides add to its right-hand side.
  TRISPIKE_INLINE Pair pivots(int step, const Pair& one, const Pair& other, bool& is_moderate) const {
    const auto& factors = joints_[step].factors;
    const N first = times(factors.inverses[0], N(one.at[0] + other.at[0]));
    const N second =
        times(factors.inverses[1], mul_add(factors.multipliers[1][0], first, N(one.at[1] + other.at[1])));
    const N limit(wide::moderate_size<N>);
    is_moderate = both(is_moderate, both(magnitude(first) <= limit, magnitude(second) <= limit));
    return {{first, second}};
  }

  /// Returns the y of the step between two elements. The merged element replaces the left one.
  TRISPIKE_INLINE Pair merge(int step, Sides& left, const Sides right, bool& is_moderate) const {
    const Pair y = pivots(step, left.right, right.left, is_moderate);
    const auto& multipliers = joints_[step].factors.multipliers;
    left.right = right.right;
    TRISPIKE_UNROLL
    for (int r = 0; r < 2 * K; ++r) {
      N& rhs = r < K ? left.left.at[r % K] : left.right.at[r % K];
      rhs = mul_add(multipliers[K + r][1], y.at[1], mul_add(multipliers[K + r][0], y.at[0], rhs));
    }
    return y;
  }

  TRISPIKE_INLINE Pair substituted(int step, const Pair& y, const Pair& left, const Pair& right) const {
    Seam seam = joints_[step].seam;
    seam.rows[0].rhs = y.at[0], seam.rows[1].rhs = y.at[1];
    Pair x;
    seam.solve(left.at, right.at, x.at);
    return x;
  }

  /// Merges this thread's steps: those of each leaf in their order, and then the leaves as a tree.
  TRISPIKE_INLINE Sides reduce(int first, const V (&values)[M], Pair (&steps)[thread_steps + 1],
                               bool& is_moderate) const {
    Sides leaves[thread_steps / S] = {};
    TRISPIKE_UNROLL
    for (int step = 0; step < thread_steps; ++step) {
      steps[step] = {};
      if (!has_step(first + step)) continue;
      const N(&scales)[K] = joints_[first + step].scales;
      const Sides own{{{times(scales[0], N(values[K * step])), times(scales[1], N(values[K * step + 1]))}},
                      {}};
      if (step % S == 0) leaves[step / S] = own;
      if (step % S != 0) steps[step] = merge(first + step, leaves[step / S], own, is_moderate);
    }
    TRISPIKE_UNROLL
    for (int span = S; span < thread_steps; span *= 2) {
      TRISPIKE_UNROLL
      for (int step = span; step < thread_steps; step += 2 * span) {
        if (has_step(first + step))
          steps[step] = merge(first + step, leaves[(step - span) / S], leaves[step / S], is_moderate);
      }
    }
    return leaves[0];
  }

  /// A step past the line's end stands for the one that would come after it.
  TRISPIKE_INLINE void expand(int first, Pair (&steps)[thread_steps + 1]) const {
    const auto solve_step = [&](int step, int left, int right) TRISPIKE_INLINE_LAMBDA {
      steps[step] = has_step(first + step) ? substituted(first + step, steps[step], steps[left], steps[right])
                                           : steps[right];
    };
    TRISPIKE_UNROLL
    for (int span = thread_steps / 2; span >= S; span /= 2) {
      TRISPIKE_UNROLL
      for (int step = span; step < thread_steps; step += 2 * span) solve_step(step, step - span, step + span);
    }
    TRISPIKE_UNROLL
    for (int step = thread_steps - 1; step > 0; --step) {
      if (step % S != 0) solve_step(step, step / S * S, step + 1);
    }
  }

  Joint* joints_;
  Element* elements_;
  Sides* sides_;
  int rows_, threads_;
};

}  // namespace trispike::detail::one_matrix
