// How a batch of bands or blocks is cut into chunks, and which threads work on each chunk.
#pragma once

#include "routes.hpp"

namespace trispike::detail::wide {

struct Schedule {
  Layout layout;
  Index chunks;
  int copies;  ///< The chunks that a CPU has in work at once. If it is 1, all threads work on each.
  bool has_narrow_runs = false;   ///< Whether a GPU's runs are fitted to OpenBandKernel
  int reduced_levels = 0;         ///< Unless it is 0, a GPU's factoring stops after this many levels.
  std::size_t pivoted_bytes = 0;  ///< Unless it is 0, each copy ends in the memory of a PivotedLayout.

  std::size_t copy_bytes() const { return layout.work_bytes + pivoted_bytes; }
  std::size_t work_bytes() const { return copies * copy_bytes(); }
  std::size_t kept_bytes() const;
};

/// The schedules for factoring and for replaying agree on where the factors lie, but merged factors are
/// replayed by the first. A solve cuts a system into the same runs as they do, unless a GPU fits the length
/// of its runs to the batch. With `has_outcomes`, it takes only what a lean stage has left.
Schedule make_schedule(Task task, const MatrixShape& matrix, const Settings& settings, const Machine& machine,
                       bool has_outcomes = false);

/// Whether the schedule of a solve is that of a ragged batch, and does not suit its shortest systems.
bool sorts_by_length(const Schedule& schedule);

/// The schedule that then takes the systems of fewer than least_merged_steps().
Schedule unmerged_schedule(const MatrixShape& matrix, const Settings& settings, const Machine& machine);

/// Whether a GPU gives each item of this level to a team, and not to a thread.
bool needs_teams(const Level& level, Index items);

/// The workspace starts with an Outcome for each system.
inline std::size_t outcome_bytes(const Settings& settings) {
  return (settings.planned_systems + 127) / 128 * 128;
}

/// The most that a solve takes for any matrix that is no wider.
std::size_t most_workspace_bytes(Stairs widest, Index steps, const Settings& settings, int holders,
                                 const Machine& machine);

}  // namespace trispike::detail::wide
