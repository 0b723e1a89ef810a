// Lets the library launch its team kernels on fibers.
#pragma once

#include <trispike/detail/backend/team_launch.hpp>

#include "fiber_team.hpp"

namespace support {

/// launch_teams() finds this by its second argument.
template <std::derived_from<Fibers> Space, class Kernel>
void launch_host_teams(const std::string& /*label*/, const Space& /*space*/, const Kernel& kernel, int league,
                       trispike::detail::HostScratch /*scratch*/) {
  using namespace trispike::detail;
  for (int rank = 0; rank < league; ++rank) {
    // What a team reads before it is written is NaN.
    std::vector<Kokkos::complex<double>> scratch(
        kernel.scratch_plan.used() / 16 + 1, {std::bit_cast<double>(~0ULL), std::bit_cast<double>(~0ULL)});
    FiberTeam::run(kernel.grid.threads, compiled_traits.warp_threads, Fibers::reversed,
                   [&](const FiberTeam& team) {
                     kernel(ThreadPerPartitionGroup<FiberTeam>::of(team, kernel.grid),
                            reinterpret_cast<char*>(scratch.data()), rank, league);
                   });
  }
}

}  // namespace support
