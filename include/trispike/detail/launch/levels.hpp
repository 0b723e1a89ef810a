// The reduced system of systems that span tiles: its workspace, and its recursive solve.
#pragma once

#include <trispike/detail/launch/kernels.hpp>
#include <trispike/detail/launch/schedule.hpp>
#include <trispike/detail/launch/team_launch.hpp>

namespace trispike::detail {

template <class Scalar>
class Levels {
 public:
  /// Lays the levels out in the workspace, or counts their bytes.
  template <bool Counting>
  Levels(BasicCarver<Counting>& carver, Index systems, int tiles, int head_rows) {
    levels_[0].head_rows = head_rows;
    levels_[0].heads = carver.template take<Scalar>(systems * tiles * 2 * head_rows);
    for (; tiles > 1; tiles = grids_[depth_++].tiles.value()) {
      levels_[depth_].tiles = tiles;
      levels_[depth_].records = carver.template take<Record<Scalar>>(systems * tiles);
      grids_[depth_] = cut_records(systems, tiles, limits);
    }
  }

  const Level<Scalar>& lowest() const { return levels_[0]; }

  /// Turns the tips of the lowest level into its ends, and writes the statuses.
  template <class Merge, class Exec>
  void solve(const Exec& exec, const Systems& systems, bool periodic) const {
    static const std::string label = "trispike::reduced_system";
    const auto launch = [&](int level, Pass pass) {
      const RecordKernel<Scalar, Merge> kernel{systems, grids_[level], levels_[level], levels_[level + 1],
                                               pass,    periodic};
      launch_teams<threads, threads>(label, exec, kernel, kernel.grid.teams);
    };
    for (int level = 0; level + 1 < depth_; ++level) launch(level, Pass::Reduce);
    launch(depth_ - 1, Pass::Whole);
    for (int level = depth_ - 2; level >= 0; --level) launch(level, Pass::Finish);
  }

 private:
  static constexpr int threads = merge_threads<Scalar>;
  static constexpr KernelLimits limits{{merge_tips<Scalar>, 32, threads, threads},
                                       sizeof(Scalar),
                                       RecordKernel<Scalar, GivensMerge<Scalar>>::plan_scratch};
  /// Each level has 64 times fewer tiles at least, and the lowest has under 2^31.
  static constexpr int max_depth = 6;

  Level<Scalar> levels_[max_depth + 1];
  Grid grids_[max_depth];
  int depth_ = 0;
};

/// The whole solve, given what makes a pass over the rows.
template <class Scalar, class Exec, class AnyForm, class RowPass>
void run_passes(const Exec& exec, const Systems& systems, const AnyForm& form, const Levels<Scalar>& levels,
                const RowPass& row_pass) {
  if (levels.lowest().records == nullptr) return row_pass(Pass::Whole);
  row_pass(Pass::Reduce);
  if (!form.is_diffusion()) {
    levels.template solve<GivensMerge<Scalar>>(exec, systems, form.is_periodic());
  } else if constexpr (AnyForm::general) {
    levels.template solve<DiffusionMerge<Scalar>>(exec, systems, form.is_periodic());
  }
  row_pass(Pass::Finish);
}

}  // namespace trispike::detail
