// A whole solve with one build of the row kernel.
#pragma once

#include <trispike/detail/tridiagonal/gpu/kernel_set.hpp>
#include <trispike/detail/tridiagonal/levels/passes.hpp>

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

  /// If `factors` are given, the kernel for many columns stores them and solves nothing, and a replay kernel
  /// reads them.
  static void enqueue(const Exec& exec, const Problem<Scalar>& problem, const AnyForm& form,
                      const KernelChoice& choice, Elimination elimination, const Workspace& workspace,
                      KeptFactors factors = {}) {
    static const std::string labels[] = {"trispike::solve_tiles", "trispike::reduce_tiles",
                                         "trispike::finish_tiles"};
    assert(choice.kind == kind && choice.grid.tile_rows == choice.grid.shape.parts * built.rows);
    const auto row_pass = [&](Pass pass, Level<Scalar> level, const LevelStack& levels) {
      level.heads = static_cast<Scalar*>(levels.side_memory());
      level.factors = factors;
      const bool adds_heads = pass == Pass::Finish && level.head_rows > 0;
      launch_teams<built.max_threads, built.resident_threads>(
          labels[static_cast<int>(pass)], exec, Kernel{problem, choice.grid, level, pass, elimination, form},
          adds_heads ? choice.finish_teams : choice.grid.teams, levels.host_scratch());
    };
    const Grid& grid = choice.grid;
    const RowTiles tiles{grid.extent[0] * grid.extent[1] * grid.extent[2], grid.tiles.value(), grid.tile_rows,
                         choice.head_rows, head_bytes(choice.head_rows, sizeof(Scalar))};
    run_passes<Scalar>(exec, problem.systems, tiles, {form.has_corners(), elimination}, workspace, row_pass);
  }
};

}  // namespace trispike::detail
