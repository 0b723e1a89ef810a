// A whole solve with one build of the row kernel.
#pragma once

#include <trispike/detail/launch/levels.hpp>
#include <trispike/detail/launch/row_kernels.hpp>

namespace trispike::detail {

/// The tuning's `rows`, and the launch bounds that it gets on this architecture, are compiled into the
/// kernel.
template <class Exec, class Scalar, KernelKind kind, KernelTuning tuning, class AnyForm = PlainForm>
struct TeamSolver {
  static constexpr KernelTuning built = kernel_limits<Scalar, kind, tuning, AnyForm>(compiled_limits).tuning;
  using Kernel = RowKernelOf<Scalar, kind, tuning.rows, AnyForm>;

  static KernelLimits limits_on(const Exec& exec) {
    KernelLimits limits = kernel_limits<Scalar, kind, tuning, AnyForm>(compiled_limits);
    limits.device = device_limits(exec);
    return limits;
  }

  /// With `factors`, the kernel for many columns only keeps them, and that of a factored form uses them.
  static void enqueue(const Exec& exec, const Problem<Scalar>& problem, const AnyForm& form,
                      const Batch& batch, const Grid& grid, Method method, const Workspace<Scalar>& workspace,
                      KeptFactors factors = {}) {
    static const std::string labels[] = {"trispike::solve_tiles", "trispike::reduce_tiles",
                                         "trispike::finish_tiles"};
    const Levels<Scalar> all_levels(workspace, batch.count(), grid.tiles.value(),
                                    head_rows_of(grid, built.head_rows));
    Level<Scalar> level = all_levels.lowest();
    if (!cuts_spikes(method)) level.head_rows = 0;
    level.tile_rows = grid.tile_rows;
    level.factors = factors;
    run_passes(exec, problem.systems, form, method, all_levels, [&](Pass pass) {
      const bool adds_heads = pass == Pass::Finish && level.head_rows > 0;
      launch_teams<built.max_threads, built.resident_threads>(
          labels[static_cast<int>(pass)], exec, Kernel{problem, grid, level, pass, method, form},
          adds_heads ? league_for_heads(grid, limits_on(exec)) : grid.teams);
    });
  }
};

}  // namespace trispike::detail
