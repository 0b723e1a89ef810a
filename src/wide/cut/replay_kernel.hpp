// Sweeps right-hand sides through the factors of merged_factors.hpp, one level in each launch. A team takes
// one run of some columns, with a thread for each column. It stages the factors of a merge, which all its
// threads then read alike.
#pragma once

#include "merge_shape.hpp"
#include "merged_factors.hpp"

namespace trispike::detail::wide {

/// Starts a solve from factors, which serve every column or none.
struct StartReplay {
  const unsigned* kept_findings;
  Outcome* outcomes;

  KOKKOS_FUNCTION void operator()(Index id) const {
    outcomes[id] = *kept_findings == 0 ? Outcome::solved : Outcome::refused;
  }
};

/// One level of some consecutive columns. The arrays of the workspace have their columns fastest.
template <class N>
struct ReplayedLevel {
  Vector<const N> f;
  Vector<N> x;
  Systems systems;
  Pin pin;
  Outcome* outcomes;
  Index first, lines;
  Level level;
  const N* triangles;
  Index lower_offset;           ///< From a merge's triangle to its MergedLower
  N *rows, *tips, *tips_below;  ///< The lowest level has no tips below it.
  bool descends, ascends;
};

/// `Size` is the most rows that a tip may have. A column that the sweep down finds immoderate is refused, and
/// keeps its f.
template <class N, int Size>
struct ReplayKernel {
  static constexpr int threads = warp_team_threads, resident_teams = 1;
  static constexpr bool is_indexed = true;

  struct Scratch {
    /// A MergedLower on the way down; a triangle and its spikes on the way up. Unrolled loops also read stale
    /// words beyond them, into sums that are discarded.
    N factors[Size * (5 * Size / 2 + 2)];
    N values[5 * Size / 2][threads];
  };

  ReplayedLevel<N> job;
  Grid grid{};
  ScratchPlan scratch_plan{};

  TRISPIKE_INLINE Index teams_of_a_run() const { return (job.lines - 1) / threads + 1; }

  template <class Group>
  TRISPIKE_INLINE void operator()(const Group& group, char* memory, int rank, int league) const {
    for_each_team(group, grid, rank, league, [&](int team) TRISPIKE_INLINE_LAMBDA {
      const int lane = group.partition.part;
      const Index slot = team % teams_of_a_run() * threads + lane;
      const bool is_live = slot < job.lines && job.outcomes[job.first + slot] == Outcome::solved;
      if (!group.vote(is_live)) return;
      // The last run is the longest, and so goes first.
      Column<Group> column{job,
                           group,
                           *reinterpret_cast<Scratch*>(memory),
                           lane,
                           is_live,
                           Kokkos::min(slot, job.lines - 1),
                           job.level.runs - 1 - team / teams_of_a_run()};
      if (job.descends) column.descend();
      if (job.ascends) column.ascend();
    });
  }

 private:
  /// A thread's values are those of a merge's rows by their places, on the way down. On the way up they are
  /// its unknowns by their columns, and then the run's first K.
  template <class Group>
  struct Column {
    const ReplayedLevel<N>& job;
    const Group& group;
    Scratch& scratch;
    int lane;
    bool is_live;
    Index slot, run;
    int reach = job.level.stairs.reach(), count = 2 * reach;
    int rows =
        (run + 1 < job.level.runs ? job.level.run_steps : job.level.last_run_steps()) * job.level.stairs.rows;
    int chunks = (rows - 1) / count + 1;
    Index first_step = run * job.level.run_steps;
    Line line{{job.systems.coordinates(job.first + slot), 0}, job.level.steps};

    TRISPIKE_INLINE void descend() {
      for (int chunk = 0; chunk < chunks; ++chunk) {
        const int first_new = chunk == 0 ? 0 : count;
        fetch_sides(chunk, first_new);
        stage(triangle_of(chunk) + job.lower_offset, chunk == 0 ? count : lower().words(), 0);
        await_copies();
        if (is_lowest()) scale_sides(chunk, first_new);
        if (chunk == 0) continue;
        eliminate(chunk, rows_of(chunk));
        reduce_rest(rows_of(chunk));
      }
      if (job.level.is_open) {
        for (int i = 0; is_live && i < count; ++i) store_global(tip_word(job.tips, run, i), value(i));
      } else {
        for (int i = 0; i < reach; ++i) value(count + i) = value(i);
        stage(triangle_of(0) + job.lower_offset, lower().words(), 0);
        await_copies();
        eliminate(0, count);
      }
    }

    TRISPIKE_INLINE void ascend() const {
      const bool is_open = job.level.is_open;
      if (!is_open) substitute(0, count, false);
      // A ring's ends are each other's neighbours, and a chain has no entries for the unknowns beyond it.
      const auto around_start = [&](int i) { return is_open ? *tip_word(job.tips, run, i) : value(i); };
      for (int i = 0; i < reach; ++i) value(2 * count + i) = around_start(reach + i);
      for (int i = 0; is_live && !is_lowest() && i < count; ++i)
        store_global(tip_word(job.tips_below, first_step, i), around_start(i));
      for (int i = 0; is_open && i < count; ++i) value(i) = *tip_word(job.tips, run, count + i);
      for (int i = 0; is_lowest() && i < reach; ++i) {
        store_x(0, i, value(2 * count + i));
        store_x(chunks - 1, rows_of(chunks - 1) - reach + i, value(i));
      }
      for (int chunk = chunks - 1; chunk > 0; --chunk) {
        const int pivots = rows_of(chunk);
        for (int i = count - 1; i >= 0; --i) value(pivots + i) = value(i);
        substitute(chunk, pivots, true);
        for (int i = 0; is_lowest() && i < pivots; ++i) store_x(chunk, i - reach, value(i));
        for (int i = 0; is_live && !is_lowest() && i < 2 * count; ++i)
          store_global(tip_word(job.tips_below, first_step + chunk, i), value(i));
      }
      for (int i = 0; is_live && !is_lowest() && i < count; ++i)
        store_global(tip_word(job.tips_below, first_step, count + i), value(i));
      if (is_live && is_lowest() && run == 0)
        job.systems.status[line.at.system.dot(job.systems.number_stride)] = Status::Ok;
    }

    TRISPIKE_INLINE bool is_lowest() const { return job.tips_below == nullptr; }
    TRISPIKE_INLINE MergedLower lower() const { return {count}; }
    TRISPIKE_INLINE int rows_of(int chunk) const { return Kokkos::min(rows - chunk * count, count); }
    TRISPIKE_INLINE N& value(int index) const { return scratch.values[index][lane]; }
    TRISPIKE_INLINE N* tip_word(N* tips, Index tip, int word) const {
      return assume_global(tips + (tip * 2 * count + word) * job.lines + slot);
    }
    /// What the sweep down leaves of a merge's first pivot
    TRISPIKE_INLINE N* left_by(int chunk) const {
      return job.rows + (first_step * job.level.stairs.rows + chunk * count) * job.lines + slot;
    }
    TRISPIKE_INLINE const N* triangle_of(int chunk) const {
      return job.triangles + run * MergedTriangles::run_words(job.level, job.level.run_steps) +
             Index{chunk} * MergedTriangles::chunk_words(reach);
    }
    template <class T>
    TRISPIKE_INLINE T* at(const Vector<T>& vector, int chunk, int within) const {
      return RunVector<T>::of(vector.at(line, first_step, 0), vector.array.row, vector.component,
                              job.level.stairs)
          .at(chunk, within, reach);
    }
    TRISPIKE_INLINE bool is_pinned(int chunk, int within) const {
      return job.pin.row >= 0 && first_step + (chunk * count + within) / job.level.stairs.rows == job.pin.row;
    }

    /// Starts the team's copy of some factors, once all its threads are done with the earlier ones.
    TRISPIKE_INLINE void stage(const N* words, int size, int target) const {
      group.barrier(threads);
      TRISPIKE_UNROLL_BY_4
      for (int i = lane; i < size; i += threads) start_copy(scratch.factors + target + i, words + i);
    }
    TRISPIKE_INLINE void await_copies() const {
      finish_copies();
      group.barrier(threads);
    }

    TRISPIKE_INLINE void fetch_sides(int chunk, int target) const {
      for (int i = 0; i < rows_of(chunk); ++i)
        start_copy<N>(&value(target + i),
                      is_lowest() ? at(job.f, chunk, i) : tip_word(job.tips_below, first_step + chunk, i));
    }
    TRISPIKE_INLINE void scale_sides(int chunk, int target) const {
      for (int i = 0; i < rows_of(chunk); ++i) {
        const auto scale = real_part(scratch.factors[MergedLower::scale(i)]);
        value(target + i) = is_pinned(chunk, i) ? N(0) : times(scale, value(target + i));
      }
    }

    /// Adds to each sum its factor times `known`.
    template <int Count>
    TRISPIKE_INLINE static void add(N (&sums)[Count], const N* factors, const N known, int first = 0,
                                    int end = Count) {
      TRISPIKE_UNROLL
      for (int i = 0; i < Count; ++i) {
        if (i >= first && i < end) sums[i] = mul_add(factors[i], known, sums[i]);
      }
    }

    TRISPIKE_INLINE void eliminate(int chunk, int pivots) {
      N sums[Size];
      TRISPIKE_UNROLL
      for (int turn = 0; turn < Size; ++turn) sums[turn] = value(reach + turn);
      N* left = left_by(chunk);
      bool is_moderate = true;
      TRISPIKE_UNROLL
      for (int turn = 0; turn < Size; ++turn, left += job.lines) {
        if (turn >= pivots) continue;
        add(sums, scratch.factors + lower().multiplier(turn, reach), sums[turn], turn + 1);
        value(reach + turn) = sums[turn];
        const N y = times(scratch.factors[lower().inverse(turn)], sums[turn]);
        is_moderate = both(is_moderate, magnitude(y) <= RealOf<N>(moderate_size<N>));
        if (is_live) store_global(left, y);
      }
      if (is_moderate || !is_live) return;
      job.outcomes[job.first + slot] = Outcome::refused;
      is_live = false;
    }

    /// The border and the rows after the pivots become the new tip.
    TRISPIKE_INLINE void reduce_rest(int pivots) const {
      N border[Size / 2], last[Size / 2];
      TRISPIKE_UNROLL
      for (int i = 0; i < Size / 2; ++i) border[i] = value(i), last[i] = value(reach + pivots + i);
      TRISPIKE_NO_UNROLL
      for (int turn = 0; turn < pivots; ++turn) {
        add(border, scratch.factors + lower().multiplier(turn, 0), value(reach + turn));
        add(last, scratch.factors + lower().multiplier(turn, reach + pivots), value(reach + turn));
      }
      TRISPIKE_UNROLL
      for (int i = 0; i < Size / 2; ++i) {
        if (i < reach) value(i) = border[i], value(reach + i) = last[i];
      }
    }

    /// Finds a merge's first `pivots` unknowns. The closing merge has no others. Without exchanges, only the
    /// spikes for the run's first K unknowns are not zero.
    TRISPIKE_INLINE void substitute(int chunk, int pivots, bool has_others) const {
      const N* const triangle = triangle_of(chunk);
      N* const spikes = scratch.factors + 2 * count * count;
      stage(triangle + count, (has_others ? count + pivots : count) * count, 0);
      if (has_others) stage(triangle + (2 * count + 1 + reach) * count, reach * count, 2 * count * count);
      N sums[Size];
      const N* left = assume_global(left_by(chunk));
      TRISPIKE_UNROLL
      for (int turn = 0; turn < Size; ++turn, left += job.lines) sums[turn] = turn < pivots ? *left : N(0);
      await_copies();
      TRISPIKE_NO_UNROLL
      for (int term = 0; has_others && term < reach + count; ++term) {
        const int column = pivots + count - 1 - (term - reach);
        add(sums, term < reach ? spikes + term * count : scratch.factors + column * count,
            N(-value(term < reach ? 2 * count + term : column)));
      }
      TRISPIKE_UNROLL
      for (int column = Size - 1; column >= 0; --column) {
        if (column >= pivots) continue;
        add(sums, scratch.factors + column * count, N(-sums[column]), 0, column);
        value(column) = sums[column];
      }
    }

    TRISPIKE_INLINE void store_x(int chunk, int within, const N& found) const {
      if (is_live) store_global(at(job.x, chunk, within), is_pinned(chunk, within) ? N(0) : N(found + N(0)));
    }
  };
};

}  // namespace trispike::detail::wide
