// Runs a kernel's teams on an execution space.
#pragma once

#include <trispike/detail/host/teams.hpp>
#include <trispike/detail/launch/tuning.hpp>
#include <trispike/detail/tile/site.hpp>

#include <string>

namespace trispike::detail {

template <class Kernel>
struct ThreadPerLane {
  Kernel kernel;
  int scratch_bytes;

  template <class Member>
  TRISPIKE_INLINE void operator()(const Member& team) const {
    // Given too many uses of a kernel's parameter, nvcc moves it to local memory. A copy dissolves instead.
    const Kernel copy = kernel;
    Lane own{0, team.team_rank()};
    own.line = copy.grid.by_lines.peel(own.part);
    work_and_retire(team, [&](int rank, int league) TRISPIKE_INLINE_LAMBDA {
      copy(ThreadCrew<Member>{team, copy.grid.shape, own}, team_scratch(team, scratch_bytes), rank, league);
    });
  }
};

/// Without this hint, Kokkos passes a large kernel through constant memory, and waits for the last one.
template <class Policy>
auto light_weight(const Policy& policy) {
  return Kokkos::Experimental::require(policy, Kokkos::Experimental::WorkItemProperty::HintLightWeight);
}

template <int MaxThreads, int ResidentThreads, class Exec, class Kernel>
void launch_teams(const std::string& label, const Exec& exec, const Kernel& kernel, int league,
                  [[maybe_unused]] HostScratch host_scratch = {}) {
  if constexpr (runs_on_host<Exec>) {
    launch_host_teams(label, exec, kernel, league, host_scratch);
  } else {
    const int bytes = static_cast<int>(kernel.scratch_plan.used());
    Kokkos::TeamPolicy<Exec, Kokkos::LaunchBounds<MaxThreads, ResidentThreads / MaxThreads>> policy(
        exec, league, kernel.grid.threads);
    policy.set_scratch_size(0, Kokkos::PerTeam(bytes + scratch_padding));
    Kokkos::parallel_for(label, light_weight(policy), ThreadPerLane<Kernel>{kernel, bytes});
  }
}

}  // namespace trispike::detail
