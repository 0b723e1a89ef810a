// The wide engine's sweeps without exchanges, for columns that share a chain of bands. A team eliminates the
// matrix once, and then does to each column the operations of BandElimination, in the same order. So the
// threads of a column take turns.
#pragma once

#include <trispike/detail/core/strict.hpp>

#include "../wide/whole/band_elimination.hpp"
#include "factors.hpp"

namespace trispike::detail::one_matrix {

template <class V, int K>
class BandReplay {
  static constexpr int L = team_columns<V>, M = partition_rows<V>;
  using N = StrictOf<V>;
  using R = RealOf<N>;
  using Elimination = wide::BandElimination<N, K>;

  struct Factors {
    N multipliers[K], upper[K], inverse, probe;
    R scale;
  };
  union alignas(16) Row {
    N entries[2 * K + 1];
    Factors factors;
  };
  /// What a thread passes to the next: its last few y or first few x, and the sum of all |y|.
  struct Carry {
    N window[K];
    R size;
  };

 public:
  static constexpr int parts = 1, slot_bytes = 0;

  template <class Allocator>
  TRISPIKE_INLINE BandReplay(Allocator& allocator, int rows, int threads, bool /*is_ring*/)
      : kept_(allocator.template allocate<Row>(threads / L * M)),
        carries_(allocator.template allocate<Carry>(L)),
        rows_(rows) {}

  /// Returns whether the matrix is certified. It ends with a barrier.
  template <class Group>
  TRISPIKE_INLINE bool factor(const Group& group, const Stencil<V>& matrix) const {
    static_assert(M == 2 * L);
    TRISPIKE_UNROLL
    for (int half = 0; half < 2; ++half) {
      const int row = 2 * group.rank() + half;
      TRISPIKE_UNROLL
      for (int distance = -K; distance <= K; ++distance)
        kept_[row].entries[K + distance] = Kokkos::bit_cast<N>(
            row >= rows_ && distance == 0 ? V(1) : entry_or_zero<V>(matrix, row, distance, rows_));
    }
    group.barrier();
    return group.any(1, [&](int /*first*/) TRISPIKE_INLINE_LAMBDA { return eliminate(); });
  }

  /// As LeanReplay::solve(), but any one thread of a column may call refuse().
  template <class Group, class Thread>
  TRISPIKE_INLINE void solve(const Group& group, const Thread& thread, V (&values)[M]) const {
    const int line = thread.line, part = thread.part;
    const Row* const own = kept_ + part * M;
    const int last = (rows_ - 1) / M;
    const auto for_each_turn = [&](int first, int step, const auto& run) TRISPIKE_INLINE_LAMBDA {
      TRISPIKE_NO_UNROLL
      for (int turn = 0; turn <= last; ++turn) {
        if (part == first + turn * step) {
          Carry carry = turn == 0 ? Carry{} : carries_[line];
          run(carry);
          carries_[line] = carry;
        }
        group.barrier();
      }
    };
    TRISPIKE_UNROLL
    for (int i = 0; i < M; ++i)
      values[i] = Kokkos::bit_cast<V>(times(own[i].factors.scale, Kokkos::bit_cast<N>(values[i])));
    for_each_turn(0, 1, [&](Carry& carry) TRISPIKE_INLINE_LAMBDA {
      TRISPIKE_UNROLL
      for (int i = 0; i < M; ++i) {
        N y = Kokkos::bit_cast<N>(values[i]);
        TRISPIKE_UNROLL
        for (int c = 0; c < K; ++c) y = mul_add(own[i].factors.multipliers[c], carry.window[c], y);
        wide::push_back(carry.window, y = times(own[i].factors.inverse, y));
        carry.size = carry.size + magnitude(y);
        values[i] = Kokkos::bit_cast<V>(y);
      }
      if (part == last && !(carry.size <= R(wide::moderate_size<N>))) thread.refuse();
    });
    for_each_turn(last, -1, [&](Carry& carry) TRISPIKE_INLINE_LAMBDA {
      TRISPIKE_UNROLL
      for (int i = M - 1; i >= 0; --i) {
        wide::push_front(carry.window,
                         Elimination::up(Kokkos::bit_cast<N>(values[i]), own[i].factors.upper, carry.window));
        values[i] = Kokkos::bit_cast<V>(carry.window[0]);
      }
    });
    TRISPIKE_UNROLL
    for (int i = 0; i < M; ++i) values[i] = Kokkos::bit_cast<V>(N(Kokkos::bit_cast<N>(values[i]) + N(0)));
  }

 private:
  /// Replaces the entries by their factors, and tells whether the wide engine would find nothing against
  /// them.
  TRISPIKE_INLINE bool eliminate() const {
    const int padded = ((rows_ - 1) / M + 1) * M;
    Elimination elimination{};
    TRISPIKE_UNROLL_BY_4
    for (int i = 0; i < padded; ++i) {
      Row row = kept_[i], scaled = row;
      Factors factors;
      factors.scale = real_part(Elimination::enter(scaled.entries, constant<N>(1)).rhs);
      const typename Elimination::Row pivot = elimination.down(i, row.entries, N(0));
      TRISPIKE_UNROLL
      for (int c = 0; c < K; ++c) factors.multipliers[c] = -row.entries[c], factors.upper[c] = pivot.upper[c];
      factors.inverse = reciprocal(row.entries[K]), factors.probe = pivot.probe;
      kept_[i].factors = factors;
    }
    bool is_certified = !elimination.has_grown;
    N later[K] = {};
    TRISPIKE_UNROLL_BY_4
    for (int i = elimination.may_be_doubtful ? padded - 1 : -1; i >= 0; --i) {
      wide::push_front(later, Elimination::up(kept_[i].factors.probe, kept_[i].factors.upper, later));
      is_certified = both(is_certified, magnitude(later[0]) <= R(wide::doubtful_size<N>));
    }
    return is_certified;
  }

  Row* kept_;
  Carry* carries_;
  int rows_;
};

}  // namespace trispike::detail::one_matrix
