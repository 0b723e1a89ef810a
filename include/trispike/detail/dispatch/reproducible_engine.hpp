// The solve of Options::reproducible, on GPUs and CPUs alike: the row kernel on strict numbers, with tiles
// that depend only on the number of rows.
#pragma once

#include <trispike/detail/dispatch/built_tuning.hpp>
#include <trispike/detail/general/passes.hpp>
#include <trispike/detail/general/row_kernel.hpp>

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
          cut_rows_by_length({rows, {systems, 1, 1}, interleaved}, reproducible_partitions, limits);
      const int tiles = grid.tiles.value();
      const std::size_t for_rows = std::min<Index>(host_threads, systems * tiles) *
                                   host_team_bytes(limits.plan_scratch(grid.shape), grid);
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

  template <EliminationSet built, KernelKind kind = KernelKind::direct>
  struct Solver {
    using AnyForm = Form<Number, AnyFunctors, built>;
    using Kernel = RowKernel<Number, reproducible_rows, kind == KernelKind::staged, AnyForm>;
    static constexpr KernelLimits limits =
        Kernel::limits_for(compiled_traits, reproducible_tuning<sizeof(Number), kind>);

    static KernelLimits limits_on(const Exec& exec) {
      return {limits.tuning, limits.scalar_bytes, limits.plan_scratch, device_traits(exec)};
    }

    static void enqueue(const Exec& exec, const Problem<Number>& problem, const Batch& batch,
                        const AnyForm& form, Elimination elimination, const Workspace& workspace) {
      static const std::string label = "trispike::general";
      const Grid grid = cut_rows_by_length(batch, reproducible_partitions, limits_on(exec));
      run_passes<Number>(exec, problem.systems, {batch.count(), grid.tiles.value(), grid.tile_rows, 0},
                         {form.has_corners(), elimination}, workspace,
                         [&](Pass pass, const Level<Number>& level, const LevelStack& stack) {
                           launch_teams<limits.tuning.max_threads, limits.tuning.resident_threads>(
                               label, exec, Kernel{problem, grid, level, pass, elimination, form}, grid.teams,
                               stack.host_scratch());
                         });
    }
  };
  /// Staging changes no bit. It is compiled for the usual matrices, if a GPU's team has scratch for a tile.
  template <EliminationSet built>
  static constexpr bool may_stage =
      !runs_on_host<Exec> && built == EliminationSet::pivoting && sizeof(Number) < 16 &&
      std::is_same_v<AnyFunctors, ErasedFunctors<Number>>;

  template <EliminationSet built>
  static void launch(const Exec& exec, Problem<Number> problem, const Form<Number, AnyFunctors>& form,
                     Elimination elimination, const Workspace& workspace) {
    Batch batch = join_axes(problem, form);
    batch.interleaved = !suits_staging(problem, batch);
    const auto run = [&]<class Chosen>(Chosen /*solver*/) {
      Chosen::enqueue(exec, problem, batch, {form, form.functors}, elimination, workspace);
    };
    if constexpr (may_stage<built>) {
      using Staged = Solver<built, KernelKind::staged>;
      if (!batch.interleaved &&
          cut_rows_into(one_system(1), {1, reproducible_partitions}, Staged::limits_on(exec)))
        return run(Staged{});
    }
    run(Solver<built>{});
  }
};

}  // namespace trispike::detail
