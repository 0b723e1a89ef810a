// Runs a kernel's teams on an execution space.
#pragma once

#include <trispike/detail/backend/host_teams.hpp>
#include <trispike/detail/backend/parallel_loops.hpp>

#include <cassert>
#include <string>

namespace trispike::detail {

/// Calls function(team) for the teams rank, rank + league, .. of the grid, so a league may be smaller
/// than its grid.
template <class Group, class Function>
TRISPIKE_INLINE void for_each_team(const Group& group, const Grid& grid, int rank, int league,
                                   const Function& function) {
  for (;; rank += league) {
    function(rank);
    if (rank >= grid.teams - league) break;
    group.barrier();
  }
}

/// The Kokkos functor that runs a kernel with one GPU thread for each partition of a tile.
template <class Kernel>
struct ThreadPerPartition {
  Kernel kernel;
  int scratch_bytes;

  template <class Member>
  TRISPIKE_INLINE void operator()(const Member& team) const {
    // Given too many uses of a kernel's parameter, nvcc moves it to local memory. A local copy is optimised
    // away instead, unless it is indexed at run time.
    const std::conditional_t < requires { Kernel::is_indexed; }
    , const Kernel&, const Kernel > copy = kernel;
    const auto group = ThreadPerPartitionGroup<Member>::of(team, copy.grid);
    run_and_exit(team, [&](int rank, int league) TRISPIKE_INLINE_LAMBDA {
      copy(group, team_scratch(team, scratch_bytes), rank, league);
    });
  }
};

/// A kernel has a `grid` and a `scratch_plan`, and is called as kernel(group, scratch, rank, league).
template <int MaxThreads, int ResidentThreads, class Exec, class Kernel>
void launch_teams(const std::string& label, const Exec& exec, const Kernel& kernel, int league,
                  [[maybe_unused]] HostScratch host_scratch = {}) {
  assert(league > 0 && league <= kernel.grid.teams);
  assert(kernel.grid.shape.partitions() <= kernel.grid.threads && kernel.grid.threads <= MaxThreads);
  if constexpr (runs_on_host<Exec>) {
    launch_host_teams(label, exec, kernel, league, host_scratch);
  } else {
    const int bytes = static_cast<int>(kernel.scratch_plan.used());
    constexpr int residency = second_launch_bound(MaxThreads, ResidentThreads, compiled_traits);
    Kokkos::TeamPolicy<Exec, Kokkos::LaunchBounds<MaxThreads, residency>> policy(exec, league,
                                                                                 kernel.grid.threads);
    policy.set_scratch_size(0, Kokkos::PerTeam(bytes + scratch_padding));
    Kokkos::parallel_for(label, with_lightweight_hint(policy), ThreadPerPartition<Kernel>{kernel, bytes});
  }
}

}  // namespace trispike::detail
