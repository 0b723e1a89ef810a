// The sweeps over a tile, as one thread sees them. It runs its partition from zero, the first thread of the
// column joins the partitions in their order, and then each adds the response to its true start.
//
// If a cluster shares the column, the join starts from zero too. The tiles then exchange what they have left,
// and each thread adds the response to its tile's true start.
#pragma once

#include <trispike/detail/wide/certificate.hpp>

#include "column_scratch.hpp"

namespace trispike::detail::one_matrix {

template <class V, class C, int K, bool HasProduct, bool HasFactors, class Group>
struct TileSweeps {
  static constexpr int L = team_columns<V>, M = partition_rows<V>;
  using R = RealOf<V>;
  using Scratch = ColumnScratch<V, C, K, HasProduct, HasFactors>;

  const Group& group;
  const Scratch& scratch;
  const TeamShape& shape;
  const Table<C, K, M>& table;
  const Progress& at;
  int line, part;
  const Findings& findings = scratch.notes->findings;

  template <int Count>
  TRISPIKE_INLINE static void copy(const V* from, V* to) {
    TRISPIKE_UNROLL
    for (int k = 0; k < Count; ++k) to[k] = from[k];
  }

  /// Turns right-hand sides into w. After a column's last tile, it decides whether x can overflow.
  template <class IsLive>
  TRISPIKE_INLINE void down(V (&values)[M], const IsLive& is_live) const {
    const auto judge = [&](const V& size) TRISPIKE_INLINE_LAMBDA {
      if (findings.is_certified && real_part(size) <= wide::moderate_size<V> && is_live())
        or_in_scratch(&scratch.notes->solved, 1U << line);
    };
    V window[K] = {};
    if (unlikely_branch(!findings.is_tame_down)) {
      take_turns<1>(scratch.starts[at.tile * L + line].values, window,
                    [&](V(&state)[K]) TRISPIKE_INLINE_LAMBDA {
                      const Partition<C, K, M>& own = partition(part);
                      TRISPIKE_UNROLL
                      for (int i = 0; i < M; ++i) own.template down<true>(i, values[i], state);
                    });
    }
    const R size = findings.has_exchanges ? run_down<true>(values, window) : run_down<false>(values, window);
    copy<K>(window, slot(part));
    slot(part)[K] = V(size);
    group.barrier();
    if (part == 0) {
      join_down();
      if (!at.is_shared() && at.turn == at.last) judge(carry().size);
    }
    group.barrier();
    if (!findings.is_tame_down || (at.turn < at.last && !shape.is_ring) || part >= at.count) return;
    copy<K>(slot(part), window);
    if constexpr (ClusteredGroup<Group>) {
      if (at.is_shared()) {
        add_other_tiles<1>(window);
        if (part == 0) judge(mail().sum(Letter::down, K));
      }
    }
    const Partition<C, K, M>& own = partition(part);
    TRISPIKE_UNROLL
    for (int i = 0; i < M; ++i) values[i] = add_terms(own.from_window[i], window, values[i]);
  }

  /// Adds this tile's w to the border of a ring. After the last tile, it finds the ring's ends.
  TRISPIKE_INLINE void feed_border(const V (&values)[M]) const {
    V sums[K] = {};
    if (part < at.count) {
      const Partition<C, K, M>& own = partition(part);
      TRISPIKE_UNROLL
      for (int i = 0; i < M; ++i) {
        TRISPIKE_UNROLL
        for (int b = 0; b < K; ++b) sums[b] = add_term(own.border[i][b], values[i], sums[b]);
      }
      copy<K>(sums, slot(part));
    }
    group.barrier();
    if (part == 0) {
      copy<K>(carry().ends, sums);
      TRISPIKE_UNROLL_BY_4
      for (int other = 0; other < at.count; ++other) {
        TRISPIKE_UNROLL
        for (int b = 0; b < K; ++b) sums[b] += slot(other)[b];
      }
    }
    if constexpr (ClusteredGroup<Group>) {
      if (at.is_shared()) {
        if (part == 0) mail().send(Letter::border, sums);
        group.barrier(compiled_traits.warp_threads);
        if (part == 0) {
          mail().await(Letter::border);
          TRISPIKE_UNROLL
          for (int b = 0; b < K; ++b) sums[b] = mail().sum(Letter::border, b);
        }
      }
    }
    if (part == 0) {
      if (at.turn == at.last) close_ring(scratch.notes->closing, sums);
      copy<K>(sums, carry().ends);
    }
    group.barrier();
  }

  /// Turns w into x.
  TRISPIKE_INLINE void up(V (&values)[M]) const {
    if (shape.is_ring) {
      const Partition<C, K, M>& own = partition(part);
      V ends[K];
      copy<K>(carry().ends, ends);
      TRISPIKE_UNROLL
      for (int i = 0; i < M; ++i) values[i] = add_terms(own.spike[i], ends, values[i]);
    }
    findings.has_exchanges || !findings.is_tame_up ? run_up<2 * K>(values) : run_up<K>(values);
    if (shape.is_ring && at.first + part == 0) copy<K>(carry().ends, values);
  }

 private:
  TRISPIKE_INLINE auto mail() const {
    return TileMail<V, K, std::remove_cvref_t<decltype(group.team)>>{group.team, scratch.letters,
                                                                     scratch.notes->gates, shape.tiles, line};
  }
  TRISPIKE_INLINE V* slot(int of_part) const {
    return scratch.slots + (of_part * L + line) * Scratch::slot_words(shape.is_staged);
  }
  TRISPIKE_INLINE typename Scratch::Carry& carry() const { return scratch.carries[line]; }

  /// A thread without a partition runs the last one, since a branch around a sweep would cost registers.
  TRISPIKE_INLINE const Partition<C, K, M>& partition(int of_part) const {
    const int index = Kokkos::min(of_part, at.count - 1);
    if constexpr (HasFactors) {
      return *reinterpret_cast<const Partition<C, K, M>*>(scratch.factors +
                                                          index * Scratch::partition_blocks(shape.is_ring));
    } else {
      return *assume_global(table.partitions + (at.first + index));
    }
  }

  /// Finds the true state at the start of this thread's partition, by running the partitions one by one.
  template <int Direction, int Size, class Run>
  TRISPIKE_INLINE void take_turns(const V* start, V (&state)[Size], const Run& run) const {
    const int own_turn = Direction > 0 ? part : at.count - 1 - part;
    TRISPIKE_NO_UNROLL
    for (int turn = 0; turn < at.count; ++turn) {
      if (turn == own_turn) {
        V next[Size];
        copy<Size>(turn == 0 ? start : slot(part - Direction), state);
        copy<Size>(state, next);
        run(next);
        copy<Size>(next, slot(part));
      }
      group.barrier();
    }
  }

  template <bool Exchanges>
  TRISPIKE_INLINE R run_down(V (&values)[M], V (&window)[K]) const {
    const Partition<C, K, M>& own = partition(part);
    R size(0);
    TRISPIKE_UNROLL
    for (int i = 0; i < M; ++i)
      size += magnitude(values[i] = own.template down<Exchanges>(i, values[i], window));
    TRISPIKE_UNROLL
    for (int r = 0; r < K; ++r) size += magnitude(window[r]);
    return size;
  }

  template <int Later>
  TRISPIKE_INLINE void run_up(V (&values)[M]) const {
    const bool is_tame = Later == K || findings.is_tame_up;
    const Partition<C, K, M>& own = partition(part);
    V later[Later] = {};
    if (unlikely_branch(!is_tame)) {
      take_turns<-1>(carry().later, later, [&](V(&state)[Later]) TRISPIKE_INLINE_LAMBDA {
        TRISPIKE_UNROLL
        for (int i = M - 1; i >= 0; --i) own.up(i, values[i], state);
      });
    }
    TRISPIKE_UNROLL
    for (int i = M - 1; i >= 0; --i) values[i] = own.up(i, values[i], later);
    copy<Later>(later, slot(part));
    group.barrier();
    if (part == 0) {
      copy<Later>(carry().later, later);
      join<-1>(later, is_tame);
      copy<Later>(later, carry().later);
      if constexpr (ClusteredGroup<Group>) {
        if (at.is_shared()) mail().send(Letter::up, later);
      }
    }
    group.barrier();
    if (!is_tame || part >= at.count) return;
    copy<Later>(slot(part), later);
    if constexpr (ClusteredGroup<Group>) {
      if (at.is_shared()) add_other_tiles<-1>(later);
    }
    TRISPIKE_UNROLL
    for (int i = 0; i < M; ++i) values[i] = own.with_later(i, values[i], later);
  }

  /// Replaces the state that each partition has left by the one that it starts with. Reads do not depend on
  /// the state, so those of several partitions are under way at once.
  template <int Direction, int Size>
  TRISPIKE_INLINE void join(V (&state)[Size], bool is_tame) const {
    constexpr int at_once = Size == 1 ? 4 : Size == 2 ? 2 : 1;
    const int count = at.count;
    const auto place = [&](int turn) {
      return Direction > 0 ? Kokkos::min(turn, count - 1) : Kokkos::max(count - 1 - turn, 0);
    };
    TRISPIKE_NO_UNROLL
    for (int turn = 0; turn < count; turn += at_once) {
      V left[at_once][Size];
      C responses[at_once][Size][Size];
      TRISPIKE_UNROLL
      for (int k = 0; k < at_once; ++k) {
        const Partition<C, K, M>& own = partition(place(turn + k));
        copy<Size>(slot(place(turn + k)), left[k]);
        TRISPIKE_UNROLL
        for (int e = 0; e < Size * Size; ++e) {
          const int r = e / Size, c = e % Size;
          responses[k][r][c] = !is_tame        ? C(0)
                               : Direction > 0 ? own.transfer[r % K][c % K]
                                               : own.from_later[c / K][r][c % K];
        }
      }
      TRISPIKE_UNROLL
      for (int k = 0; k < at_once; ++k) {
        if (turn + k >= count) break;
        copy<Size>(state, slot(place(turn + k)));
        TRISPIKE_UNROLL
        for (int r = 0; r < Size; ++r) left[k][r] = add_terms(responses[k][r], state, left[k][r]);
        copy<Size>(left[k], state);
      }
    }
  }

  TRISPIKE_INLINE void join_down() const {
    V window[K];
    copy<K>(scratch.starts[at.tile * L + line].values, window);
    R size = real_part(carry().size);
    TRISPIKE_UNROLL_BY_4
    for (int other = 0; other < at.count; ++other) size += real_part(slot(other)[K]);
    join<1>(window, findings.is_tame_down);
    if (at.turn > at.last) return;
    copy<K>(window, scratch.starts[(at.tile + 1) * L + line].values);
    carry().size = V(size);
    if constexpr (ClusteredGroup<Group>) {
      V letter[K + 1];
      copy<K>(window, letter);
      letter[K] = V(size);
      if (at.is_shared()) mail().send(Letter::down, letter);
    }
  }

  /// Takes the state with which this partition starts if its tile starts from zero, and adds the response to
  /// the tile's true start.
  template <int Direction, int Size>
  TRISPIKE_INLINE void add_other_tiles(V (&state)[Size]) const {
    constexpr Letter letter = Direction > 0 ? Letter::down : Letter::up;
    const auto add = [&](const Joints<C, K>& joints, const V(&from)[Size],
                         V(&to)[Size]) TRISPIKE_INLINE_LAMBDA {
      TRISPIKE_UNROLL
      for (int e = 0; e < Size * Size; ++e) {
        const int r = e / Size, c = e % Size;
        to[r] = add_term(Direction > 0 ? joints.down[r % K][c % K] : joints.up[r][c], from[c], to[r]);
      }
    };
    mail().await(letter);
    V start[Size] = {};
    TRISPIKE_NO_UNROLL
    for (int other = Direction > 0 ? 0 : shape.tiles - 1; other != at.tile; other += Direction) {
      V next[Size];
      TRISPIKE_UNROLL
      for (int r = 0; r < Size; ++r) next[r] = mail().word(letter, other, r);
      add(scratch.spans[shape.threads / L + other], start, next);
      copy<Size>(next, start);
    }
    add(scratch.spans[part], start, state);
  }
};

}  // namespace trispike::detail::one_matrix
