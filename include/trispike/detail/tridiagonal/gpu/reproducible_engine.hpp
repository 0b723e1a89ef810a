// The solve of Options::reproducible, on GPUs and CPUs alike: the direct row kernel on strict numbers, with
// tiles that depend only on the number of rows.
#pragma once

#include <trispike/detail/tridiagonal/gpu/built_tuning.hpp>
#include <trispike/detail/tridiagonal/gpu/team_solver.hpp>

namespace trispike::detail {

template <class Exec, class Number, class AnyFunctors = ErasedFunctors<Number>>
class ReproducibleEngine {
  static_assert(is_strict<Number>);

 public:
  static std::size_t workspace_bytes(Index rows, Index systems, int host_threads) {
    std::size_t most = 0;
    for (const bool interleaved : {false, true}) {
      const KernelLimits limits = Solver<EliminationSet::pivoting>::limits_on(Exec());
      const Grid grid =
          cut_rows_by_length({rows, {systems, 1, 1}, -1, interleaved}, reproducible_partitions, limits);
      const int tiles = grid.tiles.value();
      const std::size_t for_rows = std::min<Index>(host_threads, systems * tiles) *
                                   host_team_bytes(limits.plan_scratch(grid.shape), grid.shape);
      const std::size_t for_levels = LevelStack::host_scratch_bytes(levels, systems, tiles, host_threads);
      most = std::max(most, HostScratch::rounded(LevelStack::bytes(levels, systems, tiles)) +
                                std::max(for_rows, for_levels));
    }
    return most;
  }

  static void enqueue(const Exec& exec, const Problem<Number>& problem, const Form<Number, AnyFunctors>& form,
                      Elimination elimination, const Workspace& workspace) {
    if (form.is_diffusion())
      return launch<EliminationSet::diffusion>(exec, problem, form, elimination, workspace);
    // On the dominant rows that cyclic reduction is for, diagonal pivoting does not pivot either.
    if (elimination == Elimination::cyclic_reduction) elimination = Elimination::diagonal_pivoting;
    launch<EliminationSet::pivoting>(exec, problem, form, elimination, workspace);
  }

 private:
  static constexpr LevelLimits levels = tip_level_limits<Number>;

  template <EliminationSet built>
  using Solver = TeamSolver<Exec, Number, KernelKind::direct, reproducible_tuning<sizeof(Number)>,
                            Form<Number, AnyFunctors, built>>;

  template <EliminationSet built>
  static void launch(const Exec& exec, Problem<Number> problem, const Form<Number, AnyFunctors>& form,
                     Elimination elimination, const Workspace& workspace) {
    Batch batch = join_axes(problem, form);
    batch.interleaved = !suits_staging(problem.arrays, batch);
    const Grid grid = cut_rows_by_length(batch, reproducible_partitions, Solver<built>::limits_on(exec));
    Solver<built>::enqueue(exec, problem, {form, form.functors}, {KernelKind::direct, grid, 0, grid.teams, 0},
                           elimination, workspace);
  }
};

}  // namespace trispike::detail
