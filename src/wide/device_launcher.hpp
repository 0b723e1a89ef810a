// The driver that runs the phases of one chunk on a GPU. Most of them usually find nothing to do, so it joins
// as many as it can into one launch.
#pragma once

#include <optional>

#include "device_tuning.hpp"
#include "phase_kernels.hpp"

namespace trispike::detail::wide {

/// The grid of this many teams of one warp.
inline Grid warp_grid(Index teams) {
  Grid grid{};
  grid.shape = {1, warp_team_threads};
  grid.threads = warp_team_threads;
  grid.teams = static_cast<int>(teams);
  return grid;
}

template <class Exec, class N>
class DeviceLauncher {
 public:
  DeviceLauncher(const Exec& exec, const ChunkWork<N>& work, bool only_unfinished)
      : exec_(exec), work_(work), only_unfinished_(only_unfinished) {}

  void run(Phase phase, int level, int round) const {
    const bool rotated = level > 0 && !is_of_attempt(phase);
    const Stage<N> stage = work_.stage(level, rotated);
    const Kind kind{level, rotated, items_of(phase, work_.layout, level), workers_for(stage, phase)};
    if (kind != kind_ || stage.level.runs > 1) flush();
    if (!pending_) pending_.emplace(Phases<N>{stage, only_unfinished_});
    kind_ = kind;
    pending_->add(phase, round);
  }

  /// A GPU is not asked, since that would wait for it.
  static bool may_need_residuals() { return true; }

  void share(Shared what, int level) const {
    if (work_.ranks != nullptr) flush();
    work_.share(what, level);
  }

  /// Launches what is pending. It must be the last call.
  void flush() const {
    if (!pending_) return;
    const Grid grid = warp_grid((kind_.items - 1) / warp_team_threads + 1);
    switch (kind_.workers) {
      case Workers::pentadiagonal_threads:
        launch(ThreadKernel<N, Pentadiagonal>{*pending_, kind_.items, grid}, grid.teams);
        break;
      case Workers::threads:
        launch(ThreadKernel<N, Stairs>{*pending_, kind_.items, grid}, grid.teams);
        break;
      case Workers::crews:
        launch_crews(*pending_);
    }
    pending_.reset();
  }

 private:
  enum class Workers { pentadiagonal_threads, threads, crews };

  /// What the phases of one launch have in common.
  struct Kind {
    int level;
    bool rotated;
    Index items;
    Workers workers;

    bool operator==(const Kind&) const = default;
  };

  Workers workers_for(const Stage<N>& stage, Phase phase) const {
    if (may_run_with<Pentadiagonal>(stage, phase)) return Workers::pentadiagonal_threads;
    // Without scratch, a crew has only the memory of the front.
    if (!fits_scratch(stage.level) && stage.level.crew_words() > stage.level.front_words())
      return Workers::threads;
    // The few systems that are unfinished then take one launch on this level.
    if (only_unfinished_ && stage.level.runs == 1) return Workers::crews;
    if (stage.level.runs * stage.shape.lines >= busy_threads &&
        stage.level.front_words() <= small_front_words)
      return Workers::threads;
    const bool has_work_to_share =
        is_of_attempt(phase) ? phase == Phase::factor && stage.level.stairs.rows > 1 : !is_for_systems(phase);
    return has_work_to_share ? Workers::crews : Workers::threads;
  }

  bool fits_scratch(const Level& level) const {
    return level.crew_words() * sizeof(N) <=
           team_scratch_limit(warp_team_threads, warp_team_threads, resident_phase_teams, device_);
  }

  void launch_crews(const Phases<N>& phases) const {
    const Level& level = phases.stage.level;
    ScratchPlan scratch;
    scratch.allocate<N>(fits_scratch(level) ? level.crew_words() : 1);
    launch(CrewKernel<N>{phases, warp_grid(kind_.items), scratch, fits_scratch(level)},
           std::min(kind_.items, Index{device_.teams} * device_.multiprocessors));
  }

  template <class Kernel>
  void launch(const Kernel& kernel, Index league) const {
    static const std::string label = "trispike::solve_wide";
    launch_teams<warp_team_threads, resident_phase_teams * warp_team_threads>(label, exec_, kernel,
                                                                              static_cast<int>(league));
  }

  const Exec& exec_;
  DeviceTraits device_ = device_traits(exec_);
  ChunkWork<N> work_;
  bool only_unfinished_;
  mutable std::optional<Phases<N>> pending_;
  mutable Kind kind_{};
};

}  // namespace trispike::detail::wide
