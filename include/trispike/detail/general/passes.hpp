// The launches of a whole solve: a pass over the rows, the levels above the tiles, and a second pass.
#pragma once

#include <trispike/detail/dispatch/engine.hpp>
#include <trispike/detail/general/record_kernel.hpp>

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

/// Calls row_pass(pass) once if the tiles are whole systems, and otherwise before and after the levels above
/// them.
template <class Scalar, class Exec, class RowPass>
void run_passes(const Exec& exec, const Systems& systems, const LevelStack& levels, Reduction reduction,
                const RowPass& row_pass) {
  if (levels.is_empty()) return row_pass(Pass::Whole);
  row_pass(Pass::Reduce);
  Engine<Exec, Scalar>::solve_levels(exec, systems, levels, reduction);
  row_pass(Pass::Finish);
}

/// How the rows of a batch are cut into the tiles of the lowest level.
struct RowTiles {
  Index systems;
  int tiles, tile_rows;
  std::size_t side_bytes;  ///< The workspace of a tile besides its record
};

/// The same, on levels that it lays out in the workspace. It calls row_pass(pass, level, levels).
template <class Scalar, class Exec, class RowPass>
void run_passes(const Exec& exec, const Systems& systems, const RowTiles& rows, Reduction reduction,
                const Workspace& workspace, const RowPass& row_pass) {
  const LevelStack levels(workspace, tip_level_limits<Scalar>, rows.systems, rows.tiles, rows.side_bytes);
  Level<Scalar> level = tips_of<Scalar>(levels[0]);
  level.tile_rows = rows.tile_rows;
  run_passes<Scalar>(exec, systems, levels, reduction, [&](Pass pass) { row_pass(pass, level, levels); });
}

}  // namespace trispike::detail
