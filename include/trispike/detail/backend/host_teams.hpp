// Runs a team kernel on a CPU, where one thread does the work of a whole team.
#pragma once

#include <trispike/detail/backend/host_threads.hpp>
#include <trispike/detail/backend/schedule.hpp>
#include <trispike/detail/backend/thread_group.hpp>

namespace trispike::detail {

/// The scratch of a thread that does a team's work: that of the team, and the states of its partitions.
inline std::size_t host_team_bytes(const ScratchPlan& plan, const Grid& grid) {
  return HostScratch::rounded(plan.used()) + grid.threads * partition_state_bytes;
}

template <class Kernel>
struct ThreadPerTeam {
  Kernel kernel;
  int league;
  char* memory = nullptr;
  std::size_t team_bytes = HostScratch::rounded(kernel.scratch_plan.used());
  std::size_t slot_bytes = host_team_bytes(kernel.scratch_plan, kernel.grid);

  void operator()(Index rank, Index slot) const {
    char* const own = memory + slot * slot_bytes;
    kernel(SerialGroup<partition_state_bytes>{kernel.grid.shape, own + team_bytes}, own,
           static_cast<int>(rank), league);
  }
};

/// Runs a kernel's teams on a CPU. A plan always passes `scratch`. Tests and the tuner, which run a GPU's row
/// kernels on a CPU, pass none, and then the scratch is allocated for the launch.
template <class Exec, class Kernel>
void launch_host_teams(const std::string& label, const Exec& exec, const Kernel& kernel, int league,
                       HostScratch scratch) {
  ThreadPerTeam<Kernel> teams{kernel, league};
  const int threads = host_threads(exec);
  Kokkos::View<char*, Kokkos::HostSpace> allocated;
  if (scratch.bytes < teams.slot_bytes) {
    allocated = decltype(allocated)(Kokkos::view_alloc(Kokkos::WithoutInitializing, "trispike::team_scratch"),
                                    threads * teams.slot_bytes);
    scratch = {allocated.data(), allocated.size()};
  }
  teams.memory = scratch.memory;
  parallel_for_shares(label, exec, league, scratch.slots(teams.slot_bytes, threads), teams);
}

}  // namespace trispike::detail
