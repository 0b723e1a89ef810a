// The solve as team kernels: the engine of every GPU. It picks the kernel for a problem's layout.
#pragma once

#include <trispike/detail/launch/team_solver.hpp>

namespace trispike::detail {

template <class Exec, class Scalar>
class TeamEngine {
 public:
  /// Enough for any layout and any sharing of the matrix.
  static std::size_t workspace_bytes(Index rows, Index systems) {
    const Batch along{rows, {systems, 1, 1}, -1, false}, across{rows, {systems, 1, 1}, -1, true};
    const std::size_t staged = Staged{}.workspace_bytes(along);
    return std::max({staged, Direct{}.workspace_bytes(across),
                     systems > 1 && staged > 0 ? Columns{}.workspace_bytes(along) : 0});
  }

  static void enqueue(const Exec& exec, Problem<Scalar> problem, Method method, char* workspace) {
    Batch batch = join_axes(problem);
    batch.interleaved = !suits_staging(problem.arrays, batch);
    const auto run = [&](const auto& solver, const Grid& grid) {
      solver.enqueue(exec, problem, batch, grid, method, workspace);
    };
    if (batch.interleaved) {
      // Neighbouring threads read a shared matrix by broadcast, so here it is faster to factor it anew.
      const auto reads_sectors = [&](const Grid& grid) {
        return grid.shape.lines >= std::min<Index>(sector_bytes / sizeof(Scalar), batch.extent[0]);
      };
      const Grid grid = Direct{}.cut(batch);
      if (reads_sectors(grid)) return run(Direct{}, grid);
      const Grid tall = Tall{}.cut(batch);
      return tall.tiles.value() == 1 && reads_sectors(tall) ? run(Tall{}, tall) : run(Direct{}, grid);
    }
    const Grid grid = Staged{}.cut(batch);
    if (batch.shared_axis >= 0) {
      // Few teams of the kernel for many columns are resident, so it pays only if they are nearly full, and
      // if its tiles, which may be smaller, cost no second pass.
      const Grid many = Columns{}.cut(batch);
      const bool full = 8 * many.shape.lanes() >= 7 * Columns{}.threads;
      const bool as_few_passes =
          many.tiles.value() == 1 ||
          (grid.tiles.value() > 1 && Columns{}.keeps_heads(many) >= Staged{}.keeps_heads(grid));
      if (many.columns > 1 && full && as_few_passes) return run(Columns{}, many);
    }
    // A direct team holds more rows. Its reads of contiguous systems are slower, but beat a second pass,
    // and the extra launches of a small problem.
    if (grid.tiles.value() > 1 && (!Staged{}.keeps_heads(grid) || grid.teams < teams_to_fill_device / 4)) {
      const Grid whole = Direct{}.cut(batch);
      if (whole.tiles.value() == 1) return run(Direct{}, whole);
    }
    run(Staged{}, grid);
  }

 private:
  template <KernelKind kind>
  using Solver = TeamSolver<Exec, Scalar, kind, tuning_for<sizeof(Scalar), sizeof(RealOf<Scalar>), kind>>;
  using Staged = Solver<KernelKind::staged>;
  using Direct = Solver<KernelKind::direct>;
  using Tall = Solver<KernelKind::tall>;
  using Columns = Solver<KernelKind::columns>;
};

}  // namespace trispike::detail
