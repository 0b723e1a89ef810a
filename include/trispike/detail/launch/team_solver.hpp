// A whole solve with one build of the row kernel.
#pragma once

#include <trispike/detail/launch/levels.hpp>

#include <algorithm>

namespace trispike::detail {

/// The tuning's `rows`, `max_threads` and `resident_threads` are compiled into the kernel.
template <class Exec, class Scalar, KernelKind kind, KernelTuning tuning>
struct TeamSolver {
  using Kernel = RowKernel<Scalar, tuning.rows, kind.staged, kind.many_columns>;

  int threads = tuning.threads;
  int head_rows = tuning.head_rows;

  Grid cut(const Batch& batch) const {
    KernelLimits limits{tuning, sizeof(Scalar), Kernel::scratch_bytes};
    limits.tuning.threads = threads;
    return cut_rows(batch, kind, limits);
  }

  std::size_t workspace_bytes(const Batch& batch) const {
    ByteCounter counter;
    levels(counter, batch, cut(batch));
    return counter.used();
  }

  void enqueue(const Exec& exec, const Problem<Scalar>& problem, const Batch& batch, const Grid& grid,
               Method method, char* workspace) const {
    static const std::string labels[] = {"trispike::solve_tiles", "trispike::reduce_tiles",
                                         "trispike::finish_tiles"};
    Carver carver(workspace);
    const Levels<Scalar> all_levels = levels(carver, batch, grid);
    Level<Scalar> level = all_levels.lowest();
    if (method == Method::Givens) level.head_rows = 0;
    run_passes(exec, problem.systems, all_levels, [&](Pass pass) {
      const bool after_heads = pass == Pass::Finish && level.head_rows > 0;
      if (after_heads) add_heads(exec, problem, batch, grid, level);
      launch_teams<tuning.max_threads, tuning.resident_threads>(
          labels[static_cast<int>(pass)], exec, Kernel{problem, grid, level, pass, method},
          after_heads ? league_after_heads(exec, grid) : grid.teams);
    });
  }

 private:
  template <bool Counting>
  Levels<Scalar> levels(BasicCarver<Counting>& carver, const Batch& batch, const Grid& grid) const {
    return {carver, batch.count(), grid.tiles.value(), head_rows_of(grid, batch, kind, head_rows)};
  }

  static void add_heads(const Exec& exec, const Problem<Scalar>& problem, const Batch& batch,
                        const Grid& grid, const Level<Scalar>& level) {
    static const std::string label = "trispike::add_spike_heads";
    const HeadKernel<Scalar> heads{problem.arrays.x,
                                   problem.systems,
                                   level,
                                   {batch.extent[0], batch.extent[1], batch.extent[2]},
                                   grid.tile_rows};
    const Index entries = batch.count() * level.tiles * 2 * level.head_rows;
    Kokkos::parallel_for(
        label, light_weight(Kokkos::RangePolicy<Exec, Kokkos::IndexType<Index>>(exec, 0, entries)), heads);
  }

  /// Whole waves of resident teams, so that none is left to run alone at the end.
  static int league_after_heads(const Exec& exec, const Grid& grid) {
    const int wave = std::max(
        1, exec.concurrency() / threads_per_multiprocessor * (tuning.resident_threads / grid.threads));
    const int waves = (grid.teams - 1) / (wave * finish_tiles) + 1;
    return static_cast<int>(std::min(Index{grid.teams}, Index{waves} * wave));
  }
};

}  // namespace trispike::detail
