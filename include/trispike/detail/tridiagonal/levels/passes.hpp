// The launches of a whole solve: a pass over the rows, the levels above the tiles, and a second pass.
#pragma once

#include <trispike/detail/tridiagonal/engine.hpp>
#include <trispike/detail/tridiagonal/levels/record_kernel.hpp>

namespace trispike::detail {

template <class Scalar>
Level<Scalar> tips_of(const LevelStack::Level& level) {
  return {.records = static_cast<Record<Scalar>*>(level.records), .tiles = level.tiles};
}

template <class Scalar, class Merge, class Exec>
void solve_tip_levels(const Exec& exec, const Systems& systems, const LevelStack& levels,
                      Reduction reduction) {
  static const std::string label = "trispike::reduced_system";
  constexpr int threads = merge_threads<Scalar>;
  const GuardOf<Scalar> guard(reduction.elimination, systems.rows, systems.checks_solution_size);
  levels.solve([&](int level, Pass pass) {
    const Level<Scalar> below = tips_of<Scalar>(levels[level]), above = tips_of<Scalar>(levels[level + 1]);
    const RecordKernel<Scalar, Merge> kernel{systems, levels[level].grid,    below, above,
                                             pass,    reduction.has_corners, guard};
    launch_teams<threads, threads>(label, exec, kernel, kernel.grid.teams, levels.host_scratch());
  });
}

/// Calls row_pass(pass, level, host_scratch) once if the grid's tiles are whole systems, and otherwise before
/// and after the levels above them. The workspace has room for heads of `head_rows`.
template <class Scalar, class Exec, class RowPass>
void run_passes(const Exec& exec, const Systems& systems, const Grid& grid, int head_rows,
                Reduction reduction, const Workspace& workspace, const RowPass& row_pass) {
  const Index count = grid.extent[0] * grid.extent[1] * grid.extent[2];
  const LevelStack levels(workspace, tip_level_limits<Scalar>, count, grid.tiles.value(),
                          head_bytes(head_rows, sizeof(Scalar)));
  Level<Scalar> level = tips_of<Scalar>(levels[0]);
  level.heads = static_cast<Scalar*>(levels.side_memory());
  level.head_rows = cuts_spikes(reduction.elimination) ? head_rows : 0;
  level.tile_rows = grid.tile_rows;
  if (levels.is_empty()) return row_pass(Pass::Whole, level, levels.host_scratch());
  row_pass(Pass::Reduce, level, levels.host_scratch());
  Engine<Exec, Scalar>::solve_levels(exec, systems, levels, reduction);
  row_pass(Pass::Finish, level, levels.host_scratch());
}

}  // namespace trispike::detail
