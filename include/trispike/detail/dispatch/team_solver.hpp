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
  /// The most common batches earn the build time of a kernel that has no code for other passes.
  static constexpr bool has_whole_kernel =
      std::is_same_v<AnyForm, PlainForm> && !is_strict<Scalar> &&
      (kind == KernelKind::staged || kind == KernelKind::direct || kind == KernelKind::tall);
  using Kernel = RowKernelOf<Scalar, kind, tuning.rows, AnyForm,
                             has_whole_kernel ? Passes::reduce_and_finish : Passes::all>;

  static KernelLimits limits_on(const Exec& exec) {
    KernelLimits limits = kernel_limits<Scalar, kind, tuning, AnyForm>(compiled_traits);
    limits.device = device_traits(exec);
    return limits;
  }

  /// A replay kernel calls prepare(pass, level) before each pass, to put the factors and the heads there.
  template <class Prepare = AnyCallable>
  static void enqueue(const Exec& exec, const Problem<Scalar>& problem, const AnyForm& form,
                      const KernelChoice& choice, Elimination elimination, const Workspace& workspace,
                      const Prepare& prepare = {}) {
    static const std::string labels[] = {"trispike::solve_tiles", "trispike::reduce_tiles",
                                         "trispike::finish_tiles"};
    assert(choice.kind == kind && choice.grid.tile_rows == choice.grid.shape.parts * built.rows);
    const auto row_pass = [&](Pass pass, Level<Scalar> level, const LevelStack& levels) {
      level.heads = static_cast<Scalar*>(levels.side_memory());
      if (Kernel::may_recompute_heads)
        level.recomputing = Recomputing<Scalar>::within(choice.grid.shape.parts, built.rows, level.head_rows);
      prepare(pass, level);
      if constexpr (has_whole_kernel) {
        using Whole = RowKernelOf<Scalar, kind, tuning.rows, AnyForm, Passes::whole>;
        if (pass == Pass::Whole)
          return launch(labels[0], exec, Whole{problem, choice.grid, level, pass, elimination, form},
                        choice.grid.teams, levels.host_scratch());
      }
      const bool adds_heads = pass == Pass::Finish && level.head_rows > 0;
      launch(labels[static_cast<int>(pass)], exec,
             Kernel{problem, choice.grid, level, pass, elimination, form},
             adds_heads ? choice.finish_teams : choice.grid.teams, levels.host_scratch());
    };
    run_passes<Scalar>(exec, problem.systems, tiles_of(choice), {form.has_corners(), elimination}, workspace,
                       row_pass);
  }

  template <class AnyKernel = Kernel>
  static void launch(const std::string& label, const Exec& exec, const AnyKernel& kernel, int league,
                     HostScratch host_scratch = {}) {
    launch_teams<built.max_threads, built.resident_threads>(label, exec, kernel, league, host_scratch);
  }

 private:
  /// The heads of a replay are kept with its factors.
  static RowTiles tiles_of(const KernelChoice& choice) {
    const Grid& grid = choice.grid;
    return {grid.extent[0] * grid.extent[1] * grid.extent[2], grid.tiles.value(), grid.tile_rows,
            choice.head_rows, is_replay(kind) ? 0 : head_bytes(choice.head_rows, sizeof(Scalar))};
  }
};

}  // namespace trispike::detail
