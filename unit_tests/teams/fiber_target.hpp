// The GPU's engine on concurrent teams, for the scalar type TRISPIKE_SCALAR. The build compiles this file
// once for each.
#pragma once

#include <support/fiber_team.hpp>
#include <support/solve_by_teams.hpp>
#include <tridiagonal/engine_members.hpp>

#include "fiber_targets.hpp"

namespace support {

/// The teams of an H100, and those of a GPU that has not been tuned.
struct TunedFibers : Fibers {};
struct UntunedFibers : Fibers {};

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

namespace trispike::detail {

template <class Scalar>
inline constexpr Tuning tuning_on<support::UntunedFibers, Scalar> =
    default_tuning<sizeof(Scalar), sizeof(RealOf<Scalar>)>;

}  // namespace trispike::detail

namespace support {

template <class Scalar>
std::vector<Target> fiber_targets_of() {
  using trispike::detail::TeamEngine;
  constexpr gallery::Kind kind = gallery::kind_of<Scalar>();
  const std::string name = kind.name();
  return {
      {"Tuned_" + name, kind, solve_by_teams_of<Scalar, TunedFibers, TeamEngine<TunedFibers, Scalar>>},
      {"Untuned_" + name, kind, solve_by_teams_of<Scalar, UntunedFibers, TeamEngine<UntunedFibers, Scalar>>}};
}

template std::vector<Target> fiber_targets_of<trispike::detail::TRISPIKE_SCALAR>();

}  // namespace support
