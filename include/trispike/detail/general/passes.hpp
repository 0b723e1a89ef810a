// The launches of a whole solve, one for each of LevelStack::steps().
#pragma once

#include <trispike/detail/dispatch/engine.hpp>
#include <trispike/detail/general/record_kernel.hpp>

namespace trispike::detail {

/// The records that a step's tiles hand their tips to, or take their ends from.
template <class Scalar>
Level<Scalar> level_above(const LevelStack& levels, Step step) {
  const LevelStack::Level& above = levels[step.level + 1];
  return {static_cast<Record<Scalar>*>(above.records), above.tiles, 0, step.round, levels.needs()};
}

template <class Scalar, class Merge, class Exec>
void launch_level(const Exec& exec, const Systems& systems, const LevelStack& levels, Reduction reduction,
                  Step step) {
  static const std::string label = "trispike::reduced_system";
  constexpr int threads = merge_threads<Scalar>;
  const LevelStack::Level& own = levels[step.level];
  const RecordKernel<Scalar, Merge> kernel{
      systems,
      own.grid,
      {static_cast<Record<Scalar>*>(own.records), own.tiles},
      level_above<Scalar>(levels, step),
      step.pass,
      reduction.has_corners,
      {reduction.elimination, systems.rows, systems.checks_solution_size}};
  launch_teams<threads, threads>(label, exec, kernel, kernel.grid.teams, levels.host_scratch());
}

/// How the rows of a batch are cut into the tiles of the lowest level.
struct RowTiles {
  Index systems;
  int tiles, tile_rows;
  std::size_t side_bytes;  ///< The workspace of a tile besides its record
};

/// Calls row_pass(pass, level) for each step on the rows, and takes the other steps itself. On a CPU and over
/// MPI ranks, the host skips the rounds that no system needs. Otherwise a GPU launches every round, and each
/// tile tests whether it takes part.
template <class Scalar, class Exec, class RowPass>
void run_passes(const Exec& exec, const Systems& systems, const LevelStack& levels, int tile_rows,
                Reduction reduction, const Workspace& workspace, const RowPass& row_pass) {
  const bool has_ranks = workspace.rank_records != nullptr;
  const auto is_needed = [&](Round round) {
    if (has_ranks) return workspace.ranks_take && workspace.ranks_take(round);
    return !runs_on_host<Exec> || !host_launches_are_synchronous ||
           has(levels.needs().of_any(), Need::of(round));
  };
  bool takes_round = true;
  for (const Step& step : levels.steps(later_rounds(reduction.elimination, has_ranks))) {
    if (step.round != Round::First) {
      if (step.level == Step::rows) takes_round = is_needed(step.round);
      if (!takes_round) continue;
    }
    if (step.level == Step::rows) {
      Level<Scalar> level = level_above<Scalar>(levels, step);
      level.tile_rows = tile_rows;
      row_pass(step.pass, level);
    } else if (step.level == Step::ranks) {
      workspace.exchange(step.round);
    } else {
      Engine<Exec, Scalar>::solve_level(exec, systems, levels, reduction, step);
    }
  }
}

/// Lays out the levels in the workspace, and runs the passes on them. It calls row_pass(pass, level, levels).
template <class Scalar, class Exec, class RowPass>
void run_passes(const Exec& exec, const Systems& systems, const RowTiles& rows, Reduction reduction,
                const Workspace& workspace, const RowPass& row_pass) {
  const LevelStack levels(workspace, tip_level_limits<Scalar>, rows.systems, rows.tiles, rows.side_bytes);
  run_passes<Scalar>(exec, systems, levels, rows.tile_rows, reduction, workspace,
                     [&](Pass pass, const Level<Scalar>& level) { row_pass(pass, level, levels); });
}

}  // namespace trispike::detail
