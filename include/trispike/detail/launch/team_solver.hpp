// A whole solve with one build of the row kernel.
#pragma once

#include <trispike/detail/launch/levels.hpp>

#include <algorithm>

namespace trispike::detail {

/// The tuning's `rows`, `max_threads` and `resident_threads` are compiled into the kernel.
template <class Exec, class Scalar, KernelKind kind, KernelTuning tuning, class AnyForm = PlainForm>
struct TeamSolver {
  static constexpr int rows = tuning.rows;
  static constexpr bool many_columns = kind == KernelKind::columns;
  static constexpr bool staged =
      many_columns || kind == KernelKind::staged || kind == KernelKind::staged_replay;
  using Kernel = RowKernel<Scalar, tuning.rows, staged, many_columns, AnyForm>;

  int threads = tuning.threads;
  /// Only a staged kernel adds heads.
  int head_rows = kind == KernelKind::staged || many_columns ? tuning.head_rows : 0;

  Grid cut(const Batch& batch) const {
    KernelLimits limits{tuning, sizeof(Scalar), Kernel::plan_scratch, is_factored<AnyForm>};
    limits.tuning.threads = threads;
    return cut_rows(batch, many_columns, limits);
  }

  bool keeps_heads(const Grid& grid) const { return head_rows_of(grid, head_rows) > 0; }

  std::size_t workspace_bytes(const Batch& batch) const {
    const Grid grid = cut(batch);
    return Levels<Scalar>::bytes(batch.count(), grid.tiles.value(), head_rows_of(grid, head_rows));
  }

  /// With `factors`, the kernel for many columns only keeps them, and that of a factored form uses them.
  void enqueue(const Exec& exec, const Problem<Scalar>& problem, const AnyForm& form, const Batch& batch,
               const Grid& grid, Method method, const Workspace<Scalar>& workspace,
               KeptFactors factors = {}) const {
    static const std::string labels[] = {"trispike::solve_tiles", "trispike::reduce_tiles",
                                         "trispike::finish_tiles"};
    const Levels<Scalar> all_levels(workspace, batch.count(), grid.tiles.value(),
                                    head_rows_of(grid, head_rows));
    Level<Scalar> level = all_levels.lowest();
    if (!cuts_spikes(method)) level.head_rows = 0;
    level.tile_rows = grid.tile_rows;
    level.factors = factors;
    run_passes(exec, problem.systems, form, method, all_levels, [&](Pass pass) {
      const bool adds_heads = pass == Pass::Finish && level.head_rows > 0;
      launch_teams<tuning.max_threads, tuning.resident_threads>(
          labels[static_cast<int>(pass)], exec, Kernel{problem, grid, level, pass, method, form},
          adds_heads ? league_for_heads(exec, grid) : grid.teams);
    });
  }

 private:
  /// Whole waves of resident teams, so that none is left to run alone at the end.
  static int league_for_heads(const Exec& exec, const Grid& grid) {
    const int multiprocessors = exec.concurrency() / threads_per_multiprocessor;
    const int wave = std::max(1, multiprocessors * (tuning.resident_threads / grid.threads));
    const Index waves = (grid.teams - 1) / (wave * finish_tiles) + 1;
    return static_cast<int>(std::min(Index{grid.teams}, waves * wave));
  }
};

}  // namespace trispike::detail
