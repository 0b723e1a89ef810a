// The reduced system of systems that span tiles: its workspace, and its recursive solve.
#pragma once

#include <trispike/detail/launch/engine.hpp>
#include <trispike/detail/launch/kernels.hpp>
#include <trispike/detail/launch/schedule.hpp>
#include <trispike/detail/launch/team_launch.hpp>

namespace trispike::detail {

template <class Scalar>
class Levels {
 public:
  /// Lays the levels out in the workspace, below the level of ranks if there is one.
  Levels(const Workspace<Scalar>& workspace, Index systems, int tiles, int head_rows) {
    Carver carver(workspace.memory);
    lay_out(carver, systems, tiles, head_rows);
    host_scratch_ = HostScratch{workspace.memory, workspace.bytes}.after(carver.used());
    if (workspace.tips == nullptr) return;
    levels_[depth_].records = workspace.tips;
    levels_[depth_].tiles = 1;
    exchange_ = &workspace.exchange;
  }

  static std::size_t bytes(Index systems, int tiles, int head_rows) {
    ByteCounter counter;
    Levels().lay_out(counter, systems, tiles, head_rows);
    return counter.used();
  }

  const Level<Scalar>& lowest() const { return levels_[0]; }
  /// The rest of the workspace, which a CPU's kernels use in turn.
  HostScratch host_scratch() const { return host_scratch_; }

  template <class Exec>
  void solve(const Exec& exec, const Systems& systems, Reduction reduction) const {
    reduction.diffusion ? solve_by<DiffusionMerge<Scalar>>(exec, systems, reduction)
                        : solve_by<GivensMerge<Scalar>>(exec, systems, reduction);
  }

 private:
  Levels() = default;

  template <bool Counting>
  void lay_out(BasicCarver<Counting>& carver, Index systems, int tiles, int head_rows) {
    levels_[0].head_rows = head_rows;
    levels_[0].heads = carver.template take<Scalar>(systems * tiles * 2 * head_rows);
    for (; tiles > 1; tiles = grids_[depth_++].tiles.value()) {
      levels_[depth_].tiles = tiles;
      levels_[depth_].records = carver.template take<Record<Scalar>>(systems * tiles);
      grids_[depth_] = cut_records(systems, tiles, limits);
    }
  }

  template <class Merge, class Exec>
  void solve_by(const Exec& exec, const Systems& systems, Reduction reduction) const {
    static const std::string label = "trispike::reduced_system";
    const GuardOf<Scalar> guard(reduction.method, systems.rows, systems.judges_size);
    const auto launch = [&](int level, Pass pass) {
      const RecordKernel<Scalar, Merge> kernel{
          systems, grids_[level], levels_[level], levels_[level + 1], pass, reduction.periodic, guard};
      launch_teams<threads, threads>(label, exec, kernel, kernel.grid.teams, host_scratch_);
    };
    const int top = exchange_ != nullptr ? depth_ : depth_ - 1;
    for (int level = 0; level < top; ++level) launch(level, Pass::Reduce);
    exchange_ != nullptr ? (*exchange_)() : launch(top, Pass::Whole);
    for (int level = top - 1; level >= 0; --level) launch(level, Pass::Finish);
  }

  static constexpr int threads = merge_threads<Scalar>;
  static constexpr KernelLimits limits{{merge_tips<Scalar>, 32, threads, threads},
                                       sizeof(Scalar),
                                       RecordKernel<Scalar, GivensMerge<Scalar>>::plan_scratch};
  /// Each level has 64 times fewer tiles at least, and the lowest has under 2^31.
  static constexpr int max_depth = 6;

  Level<Scalar> levels_[max_depth + 1];
  Grid grids_[max_depth];
  int depth_ = 0;
  HostScratch host_scratch_;
  const std::function<void()>* exchange_ = nullptr;
};

/// The whole solve, given what makes a pass over the rows.
template <class Scalar, class Exec, class AnyForm, class RowPass>
void run_passes(const Exec& exec, const Systems& systems, const AnyForm& form, Method method,
                const Levels<Scalar>& levels, const RowPass& row_pass) {
  if (levels.lowest().records == nullptr) return row_pass(Pass::Whole);
  row_pass(Pass::Reduce);
  Engine<Exec, Scalar>::solve_levels(exec, systems, levels,
                                     {form.is_periodic(), form.is_diffusion(), method});
  row_pass(Pass::Finish);
}

}  // namespace trispike::detail
