// A whole solve with one build of the row kernel.
#pragma once

#include <trispike/detail/dispatch/kernel_set.hpp>
#include <trispike/detail/general/passes.hpp>

namespace trispike::detail {

/// The tuning's `rows`, and the launch bounds that it gets on this architecture, are compiled into the
/// kernel.
template <class Exec, class Scalar, KernelKind kind, KernelTuning tuning, class AnyForm = PlainForm>
struct TeamSolver {
  static constexpr KernelKind own_kind = kind;
  static constexpr KernelTuning built = kernel_limits<Scalar, kind, tuning, AnyForm>(compiled_traits).tuning;
  using Kernel = RowKernelOf<Scalar, kind, tuning.rows, AnyForm>;

  static KernelLimits limits_on(const Exec& exec) {
    KernelLimits limits = kernel_limits<Scalar, kind, tuning, AnyForm>(compiled_traits);
    limits.device = device_traits(exec);
    return limits;
  }

  static void enqueue(const Exec& exec, const Problem<Scalar>& problem, const AnyForm& form,
                      const KernelChoice& choice, Elimination elimination, const Workspace& workspace) {
    static const std::string labels[] = {"trispike::solve_tiles", "trispike::reduce_tiles",
                                         "trispike::finish_tiles"};
    assert(choice.kind == kind && choice.grid.tile_rows == choice.grid.shape.parts * built.rows);
    const Grid& grid = choice.grid;
    const auto row_pass = [&](Pass pass, const Level<Scalar>& level, const LevelStack& levels) {
      launch_teams<built.max_threads, built.resident_threads>(
          labels[static_cast<int>(pass)], exec, Kernel{problem, grid, level, pass, elimination, form},
          grid.teams, levels.host_scratch());
    };
    run_passes<Scalar>(exec, problem.systems,
                       {problem.systems.count(), grid.tiles.value(), grid.tile_rows, 0},
                       {form.has_corners(), elimination}, workspace, row_pass);
  }
};

}  // namespace trispike::detail
