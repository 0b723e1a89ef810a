// How a batch of bands or blocks is cut into chunks, and which threads work on each chunk.
#pragma once

#include <trispike/detail/wide/engine.hpp>

namespace trispike::detail::wide {

/// What the schedule must know of a scalar type and an execution space.
struct Machine {
  int number_bytes;
  int pack_lanes;          ///< 0 on a GPU
  bool packs_round_alike;  ///< Whether a lane of a pack rounds as a strict number does
  /// The largest reaches for which a GPU has MergeKernel and OpenBandKernel
  int widest_merged = 0, widest_narrow = 0;

  bool is_gpu() const { return pack_lanes == 0; }
};

struct Schedule {
  Layout layout;
  Index chunks;
  int copies;  ///< The chunks that a CPU has in work at once. If it is 1, all threads work on each.

  std::size_t work_bytes() const { return copies * layout.work_bytes; }
  std::size_t kept_bytes() const { return (layout.shape.shares_factors ? 1 : chunks) * layout.kept_bytes; }
};

/// The schedules for factoring and for replaying agree on where the factors lie. A solve cuts a system into
/// the same runs as they do, unless a GPU fits the length of its runs to the batch.
Schedule make_schedule(Task task, const MatrixShape& matrix, const Settings& settings,
                       const Machine& machine);

/// Whether a GPU first tries its kernels for whole systems.
bool tries_whole_kernels(const MatrixShape& matrix, const Settings& settings, const Machine& machine);

/// Whether a GPU's runs are fitted to OpenBandKernel, which has this many diagonals on each side.
bool has_narrow_runs(const MatrixShape& matrix, int widest_narrow);

/// Whether a GPU solves faster by merging tips than from the factors that all systems share.
bool outruns_kept_factors(const MatrixShape& matrix, const Settings& settings, const Machine& machine);

/// Whether a GPU gives each item of this level to a team, and not to a thread.
bool needs_teams(const Level& level, Index items);

/// Whether a solve without kept factors first factors the matrix that its systems share.
bool factors_once(const MatrixShape& matrix, const Settings& settings, const Machine& machine);

/// The workspace starts with an Outcome for each system.
inline std::size_t outcome_bytes(const Settings& settings) {
  return (settings.planned_systems + 127) / 128 * 128;
}

/// The most that a solve takes for any matrix that is no wider.
std::size_t most_workspace_bytes(Stairs widest, Index steps, const Settings& settings, int holders,
                                 const Machine& machine);

}  // namespace trispike::detail::wide
