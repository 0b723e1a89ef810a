// The driver that runs the phases of one chunk on a GPU.
#pragma once

#include "chunk_work.hpp"
#include "device_kernels.hpp"
#include "device_tuning.hpp"
#include "schedule.hpp"

namespace trispike::detail::wide {

template <class Exec, class N>
struct DeviceLauncher : ChunkWork<N> {
  using ChunkWork<N>::layout;

  const Exec& exec;

  /// Whether no system has several runs, so that one launch can do all the work of all chunks.
  bool has_lone_runs() const { return layout.levels[0].runs == 1 && this->ranks == nullptr; }

  void run_all(Task task) const {
    const Index front_words = std::max(front_words_of(0), front_words_of(layout.depth - 1));
    launch(Phase::begin, 0, {.task = task}, true, layout.shape.lines, layout.shape.by_teams, front_words);
  }

  void run(Phase phase, int level, Round round) const {
    if (is_for_systems(phase)) return launch(phase, level, round, false, layout.shape.lines, false, 0);
    const Level& own = layout.levels[level];
    const bool by_teams =
        level == 0 ? layout.shape.by_teams : !layout.shape.replays && needs_teams(own, layout.items(own));
    launch(phase, level, round, false, own.workers, by_teams, front_words_of(level));
  }

  /// Always true on a GPU: checking would need a fence.
  static bool may_have_work(Phase /*phase*/, Round /*round*/) { return true; }

 private:
  /// The kernels are bounded as one team of this size, which caps their registers. A bound on the number of
  /// small teams would cap their scratch too.
  static constexpr int most_threads = resident_teams_for(resident_phase_teams) * warp_team_threads;

  Index front_words_of(int level) const { return layout.levels[level].form(Way::exchanges).front_words(); }

  void launch(Phase phase, int level, Round round, bool takes_systems, Index workers, bool by_teams,
              Index front_words) const {
    const Job<N> job{this->problem, layout, this->chunk};
    if (!by_teams)
      return launch(PhaseKernel<N, false>{job, phase, level, round, takes_systems, workers},
                    (workers - 1) / warp_team_threads + 1, 0);
    const bool fits =
        sizeof(job) + front_words * sizeof(N) <=
        team_scratch_limit(warp_team_threads, most_threads, least_resident_teams, device_traits(exec));
    launch(PhaseKernel<N, true>{job, phase, level, round, takes_systems, workers, fits}, workers,
           fits ? front_words : 0);
  }

  template <class Kernel>
  void launch(Kernel kernel, Index teams, Index front_words) const {
    static const std::string label = "trispike::solve_wide";
    kernel.grid = warp_grid(teams);
    kernel.scratch_plan.template allocate<Job<N>>(1);
    kernel.scratch_plan.template allocate<N>(front_words);
    launch_teams<most_threads, most_threads>(label, exec, kernel, kernel.grid.teams);
  }
};

}  // namespace trispike::detail::wide
