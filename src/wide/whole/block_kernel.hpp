// Whole lines of blocks, with a thread for each row of a block. A thread keeps its row in registers, and the
// others read it from scratch once it is a pivot row.
#pragma once

#include "systems.hpp"

namespace trispike::detail::wide {

/// Smaller blocks are padded to M x M by the identity.
template <class N, int M>
struct BlockKernel {
  using R = RealOf<N>;
  static constexpr int lines = whole_team_threads / M;

  /// The unknown of a row, or what the sweep down makes of its right-hand side; and the same for the probe.
  struct alignas(16) Unknown {
    N x, probe;
  };
  /// A row after its pivot, divided by that. It has a place for each column of its own step and of the next.
  struct alignas(16) PivotRow {
    N upper[2 * M];
    Unknown y;
    R upper_size;
  };
  struct alignas(16) LineScratch {
    PivotRow rows[M];
    Status status;  ///< This also keeps the lines on different banks.
  };
  using Scratch = Kokkos::Array<LineScratch, lines>;

  static TileShape shape() { return {lines, M}; }
  static Index slot_words(Index steps, int live_lines) { return steps * (2 * M + 2) * M * live_lines; }

  WholeSystems<N> batch;
  Diagonals<N, 1> matrix;
  Grid grid;
  ScratchPlan scratch_plan;
  int block;

  template <class Group>
  TRISPIKE_INLINE void operator()(const Group& group, char* memory, int rank, int league) const {
    for_each_team(group, grid, rank, league, [&](int team) TRISPIKE_INLINE_LAMBDA {
      const auto [line, row] = group.partition;
      const int live = static_cast<int>(Kokkos::min(batch.systems.count(), Index{lines}));
      const auto own = batch.system(Index{team} * lines + line);
      const Thread<Group> thread{*this,
                                 group,
                                 reinterpret_cast<LineScratch*>(memory)[line],
                                 own.line,
                                 row,
                                 row < block ? static_cast<int>(own.line.steps) : 0,
                                 batch.slots + rank * batch.slot_words + (row * live + line),
                                 M * live};
      const Status status = thread.solve();
      if (row == 0) own.conclude(status);
    });
  }

 private:
  template <class Group>
  struct Thread {
    const BlockKernel& kernel;
    const Group& group;
    LineScratch& scratch;
    Line line;
    int row;    ///< The threads that fill the team up have rows from M on, and only watch.
    int steps;  ///< Those in which this thread has a row of the matrix
    N* slot;
    int slot_stride;

    TRISPIKE_INLINE Status solve() const {
      if (row < M) scratch.rows[row] = {};
      if (row == 0) scratch.status = Status::Ok;
      barrier();
      if (!sweep_down() && row < M) raise(unfinished);
      barrier();
      const bool holds = scratch.status == Status::Ok;
      barrier();
      const Status status = sweep_up(holds);
      if (holds && status != Status::Ok && steps > 0) raise(status);
      barrier();
      return scratch.status;
    }

    TRISPIKE_INLINE void barrier() const { group.barrier(whole_team_threads); }
    TRISPIKE_INLINE void raise(Status status) const {
      Kokkos::atomic_max(reinterpret_cast<int*>(&scratch.status), static_cast<int>(status));
    }
    TRISPIKE_INLINE int all_steps() const { return static_cast<int>(kernel.batch.systems.rows); }
    TRISPIKE_INLINE N& kept(int step, int word) const {
      return slot[(step * (2 * M + 2) + word) * slot_stride];
    }
    /// Whether the row has an entry after its pivot in this column.
    TRISPIKE_INLINE bool keeps(int step, int column) const {
      return step >= 0 && step < steps && column > row && column % M < kernel.block;
    }

    struct Row {
      N entries[3 * M], f;
    };

    TRISPIKE_INLINE Row read(int step) const {
      Row read;
      TRISPIKE_UNROLL
      for (int d = 0; d < 3; ++d) {
        const Diagonal<N>& diagonal = kernel.matrix.at[d];
        const N* const first = diagonal.array.at(line.at.index, step) + row * diagonal.component;
        const int count = step + d >= 1 && step + d / 2 < steps ? kernel.block : 0;
        TRISPIKE_UNROLL
        for (int c = 0; c < M; ++c)
          read.entries[d * M + c] = c < count ? load_entry(first + c * diagonal.column) : N(0);
      }
      read.f = step < steps ? load_entry(kernel.batch.f.at(line, step, row)) : N(0);
      return read;
    }

    /// Returns whether the guard holds for this thread's rows.
    TRISPIKE_INLINE bool sweep_down() const {
      const N shift = kernel.matrix.shift_of(line);
      R growth(0), sizes(0);
      Row next = read(0);
      for (int step = 0; step < all_steps(); ++step) {
        N entries[3 * M];
        R size(0);
        const N added = step < steps ? shift : N(1);
        TRISPIKE_UNROLL
        for (int c = 0; c < 3 * M; ++c) {
          entries[c] = kernel.matrix.conjugated ? conjugate(next.entries[c]) : next.entries[c];
          if (c / M == 1 && c - M == row) entries[c] = entries[c] + added;
          size = size + magnitude(entries[c]);
        }
        const R scale = scale_for(exponent_bits(size), R(0));
        TRISPIKE_UNROLL
        for (int c = 0; c < 3 * M; ++c) entries[c] = times(scale, entries[c]);
        Unknown y{times(scale, next.f), N(0)};

        TRISPIKE_UNROLL
        for (int c = 0; c < M; ++c) {
          growth = larger(growth, magnitude(entries[c]) * scratch.rows[c].upper_size);
          subtract(entries, c, y);
        }
        next = read(step + 1);
        barrier();
        eliminate_own_step(entries + M, y, step < steps);

        size = 0;
        TRISPIKE_UNROLL
        for (int c = 1; c < 2 * M; ++c) {
          if (c > row) size = size + magnitude(entries[M + c]);
          if (keeps(step, c)) kept(step, c) = entries[M + c];
        }
        if (step < steps) kept(step, 2 * M) = y.x, kept(step, 2 * M + 1) = y.probe;
        if (row < M) scratch.rows[row].upper_size = size;
        sizes = sizes + size + magnitude(y.x) + magnitude(y.probe);
        barrier();
        TRISPIKE_UNROLL
        for (int c = 0; c + 1 < M; ++c) {
          if (c < row) growth = larger(growth, magnitude(entries[M + c]) * scratch.rows[c].upper_size);
        }
      }
      return growth <= R(growth_limit<N>) && sizes <= R(moderate_size<N>);
    }

    /// Eliminates unknown c of a step by its pivot row. `entries` start at that step's columns.
    TRISPIKE_INLINE void subtract(N* entries, int c, Unknown& y) const {
      const PivotRow& pivot = scratch.rows[c];
      const N multiplier = -entries[c];
      TRISPIKE_UNROLL
      for (int later = 1; later < 2 * M; ++later) {
        if (later > c) entries[later] = mul_add(multiplier, pivot.upper[later], entries[later]);
      }
      y = {mul_add(multiplier, pivot.y.x, y.x), mul_add(multiplier, pivot.y.probe, y.probe)};
    }

    TRISPIKE_INLINE void eliminate_own_step(N* entries, Unknown& y, bool is_real) const {
      TRISPIKE_UNROLL
      for (int c = 0; c < M; ++c) {
        if (row == c) {
          const N inverse = reciprocal(entries[c]);
          TRISPIKE_UNROLL
          for (int later = 1; later < 2 * M; ++later) {
            if (later > c) scratch.rows[c].upper[later] = entries[later] = times(inverse, entries[later]);
          }
          const N chosen = from_real<N>(with_sign_of(R(is_real ? 1 : 0), real_part(y.probe)));
          scratch.rows[c].y = y = {times(inverse, y.x), times(inverse, N(chosen + y.probe))};
        }
        barrier();
        if (row > c) subtract(entries, c, y);
      }
    }

    TRISPIKE_INLINE PivotRow read_kept(int step) const {
      PivotRow own;
      TRISPIKE_UNROLL
      for (int c = 1; c < 2 * M; ++c) own.upper[c] = keeps(step, c) ? kept(step, c) : N(0);
      const bool is_real = step >= 0 && step < steps;
      own.y = {is_real ? kept(step, 2 * M) : N(0), is_real ? kept(step, 2 * M + 1) : N(0)};
      return own;
    }

    /// The unknowns of a step take the place of the pivot rows' y.
    TRISPIKE_INLINE Status sweep_up(bool writes) const {
      if (row < M) scratch.rows[row].y = {};
      barrier();
      R size(0);
      bool probe_is_huge = false;
      PivotRow next = read_kept(all_steps() - 1);
      for (int step = all_steps() - 1; step >= 0; --step) {
        const PivotRow own = next;
        next = read_kept(step - 1);
        Unknown unknown = own.y;
        const auto substitute = [&](int column) {
          const Unknown known = scratch.rows[column % M].y;
          const N multiplier = -own.upper[column];
          unknown = {mul_add(multiplier, known.x, unknown.x),
                     mul_add(multiplier, known.probe, unknown.probe)};
        };
        TRISPIKE_UNROLL
        for (int c = 2 * M - 1; c >= M; --c) substitute(c);
        barrier();
        TRISPIKE_UNROLL
        for (int c = M - 1; c >= 0; --c) {
          if (row == c) scratch.rows[c].y = unknown;
          barrier();
          if (c > 0 && row < c) substitute(c);
        }
        if (writes && step < steps) store_entry(kernel.batch.x.at(line, step, row), N(unknown.x + N(0)));
        size = size + magnitude(unknown.x);
        probe_is_huge = probe_is_huge || !(magnitude(unknown.probe) <= R(huge_probe<N>));
      }
      return status_of_finished(size, probe_is_huge);
    }
  };
};

}  // namespace trispike::detail::wide
