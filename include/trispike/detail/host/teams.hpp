// Runs a team kernel on a CPU, where one thread plays a whole team.
#pragma once

#include <trispike/detail/host/threads.hpp>
#include <trispike/detail/launch/tuning.hpp>
#include <trispike/detail/tile/crew.hpp>

namespace trispike::detail {

/// Bounds on what a lane of a team kernel needs: for its state, and of the reduced system's team scratch.
/// Only what a kernel really uses is touched.
inline constexpr std::size_t lane_state_bytes = 2048, lane_scratch_bytes = 1024;

/// The scratch with which this many threads solve the reduced systems of this many tiles each.
template <class Scalar>
std::size_t host_reduction_bytes(Index systems, Index tiles, int threads) {
  if (tiles < 2 || threads == 0) return 0;
  const Index lanes = systems * ((tiles - 1) / merge_tips<Scalar> + 1);
  return std::min(lanes, Index{threads} * merge_threads<Scalar>) * (lane_state_bytes + lane_scratch_bytes) +
         HostScratch::alignment;
}

template <class Kernel>
struct ThreadPerTeam {
  Kernel kernel;
  int league;
  char* memory = nullptr;
  std::size_t team_bytes = HostScratch::rounded(kernel.scratch_plan.used());
  std::size_t slot_bytes = team_bytes + kernel.grid.shape.lanes() * lane_state_bytes;

  void operator()(Index rank, Index slot) const {
    char* const own = memory + slot * slot_bytes;
    kernel(LoopCrew<lane_state_bytes>{kernel.grid.shape, own + team_bytes}, own, static_cast<int>(rank),
           league);
  }
};

/// A plan always gives scratch. Tests and the tuner, which run a GPU's row kernels on a CPU, give none, and
/// then it is allocated for the launch.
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
  share_out(label, exec, league, scratch.slots(teams.slot_bytes, threads), teams);
}

}  // namespace trispike::detail
