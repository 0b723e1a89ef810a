// Takes columns of up to one partition through the factors on a GPU. A team copies its columns to scratch in
// the order of memory, and a thread then takes a whole column.
#pragma once

#include <trispike/detail/backend/scratch_copies.hpp>
#include <trispike/detail/backend/team_launch.hpp>
#include <trispike/detail/core/tile_index.hpp>
#include <trispike/detail/lean/gpu/outcome_log.hpp>
#include <trispike/detail/wide/certificate.hpp>

#include "factors.hpp"

namespace trispike::detail::one_matrix {

template <class V, class C, int K>
struct ShortColumnKernel {
  static constexpr int M = partition_rows<V>;

  Columns<V> columns;
  MultiplierRows<C> multiplier;
  Table<C, K, M> table;
  bool is_ring, is_interleaved;
  OutcomeLog log;
  Grid grid;  ///< It has a line for each thread.
  Divisor by_rows{table.rows};
  int pitch = pitch_of(table.rows);
  ScratchPlan scratch_plan = plan_scratch(grid.threads, table.rows);

  /// It is odd, which keeps neighbours on different banks.
  static int pitch_of(int rows) { return rows | 1; }
  static ScratchPlan plan_scratch(int threads, int rows) {
    ScratchPlan plan;
    plan.allocate<V>(threads * pitch_of(rows));
    return plan;
  }

  template <class Group>
  TRISPIKE_INLINE void operator()(const Group& group, char* memory, int rank, int /*league*/) const {
    V* const words = reinterpret_cast<V*>(memory);
    const TileIndex tile(grid, rank);
    const int own = group.rank(), live = tile.live_lines();
    const V* const input = tile.origin(columns.input);
    V* const x = tile.origin(columns.x);
    const auto for_each_entry = [&](const auto& function) TRISPIKE_INLINE_LAMBDA {
      TRISPIKE_NO_UNROLL
      for (int turn = 0; turn < table.rows; ++turn) {
        int line = is_interleaved ? own : turn * grid.threads + own;
        const int row = is_interleaved ? turn : by_rows.divide_in_place(line);
        if (line < live) function(words + line * pitch + row, line, row);
      }
    };
    const auto rhs_of = [&](int line, int row) TRISPIKE_INLINE_LAMBDA {
      return rhs_of_row<V, C>(multiplier, {input + line * columns.input.axis[0], columns.input.row},
                              {tile.origin(multiplier.weights, line), multiplier.weights.row}, row,
                              table.rows);
    };

    if (own == 0 && rank == 0) log.open();
    if (multiplier.exists()) {
      for_each_entry([&](V* word, int line, int row) { *word = rhs_of(line, row); });
    } else {
      for_each_entry([&](V* word, int line, int row) {
        start_copy_or_clear(word, input + (line * columns.input.axis[0] + row * columns.input.row), true);
      });
    }
    finish_copies();
    group.barrier();
    if (own < live) {
      const bool is_solved = solve(words + own * pitch);
      TRISPIKE_NO_UNROLL
      for (int row = 0; unlikely_branch(!is_solved) && row < table.rows; ++row)
        words[own * pitch + row] = rhs_of(own, row);
      log.template note<false>(columns.systems, tile.run(own),
                               is_solved ? Outcome::solved : Outcome::refused);
    }
    group.barrier();
    for_each_entry([&](const V* word, int line, int row) {
      store_global(x + (line * columns.x.axis[0] + row * columns.x.row), *word);
    });
  }

 private:
  TRISPIKE_INLINE V conjugate_if_wanted(const V& value) const {
    return columns.conjugated ? conjugate(value) : value;
  }

  /// Turns f into x, and returns whether that is certified.
  TRISPIKE_INLINE bool solve(V* column) const {
    const Summary<C, K>& summary = *assume_global(table.summary);
    const Partition<C, K, M>& own = *assume_global(table.partitions);
    V window[K], ends[K], later[2 * K] = {};
    RealOf<V> size(0);
    TRISPIKE_UNROLL
    for (int r = 0; r < K; ++r) {
      size += magnitude(ends[r] = times(summary.first_scale[r], conjugate_if_wanted(column[r])));
      window[r] = is_ring ? V(0) : ends[r];
    }
    TRISPIKE_UNROLL_BY_4
    for (int i = 0; i < table.rows; ++i) {
      const V w =
          own.template down<true>(i, i + K < table.rows ? conjugate_if_wanted(column[i + K]) : V(0), window);
      size += magnitude(column[i] = w);
      TRISPIKE_UNROLL
      for (int b = 0; b < K; ++b) ends[b] = is_ring ? add_term(own.border[i][b], w, ends[b]) : ends[b];
    }
    if (is_ring) close_ring(summary.closing, ends);
    TRISPIKE_UNROLL_BY_4
    for (int i = table.rows - 1; i >= 0; --i)
      column[i] = conjugate_if_wanted(
          own.up(i, is_ring ? add_terms(own.spike[i], ends, column[i]) : column[i], later));
    TRISPIKE_UNROLL
    for (int r = 0; r < K; ++r) {
      if (is_ring) column[r] = conjugate_if_wanted(ends[r]);
    }
    return summary.findings.is_certified && size <= wide::moderate_size<V>;
  }
};

}  // namespace trispike::detail::one_matrix
