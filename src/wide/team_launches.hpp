// Launches a GPU's kernels for bands and blocks.
#pragma once

#include <trispike/detail/backend/direct_launch.hpp>

#include "device_tuning.hpp"

namespace trispike::detail::wide {

/// Kokkos passes up to 4 KB as a kernel's arguments, and takes some of that itself.
inline constexpr std::size_t most_argument_bytes = 3872;

/// The grid of this many teams, by default of one warp.
inline Grid warp_grid(Index teams, int threads = warp_team_threads) {
  Grid grid{};
  grid.shape = {1, threads};
  grid.threads = threads;
  grid.teams = static_cast<int>(teams);
  return grid;
}

/// The teams that a multiprocessor is asked to hold. Only a GPU like the one that was tuned for
/// can promise many.
constexpr int resident_teams_for(int tuned) {
  return compiled_traits.shared_bytes >= tuned_shared_bytes ? tuned : 1;
}

/// Whether the device gives each of this many resident teams such a scratch.
template <class Scratch, class Exec>
bool has_room_for(const Exec& exec, int threads = warp_team_threads, int resident = 1) {
  return sizeof(Scratch) <=
         team_scratch_limit(threads, threads, resident_teams_for(resident), device_traits(exec));
}

/// Launches no more teams at once than there is `room` for. Each takes the same number of turns,
/// or one fewer. A kernel that `often_idles` is launched directly, which costs less after another launch.
template <int Threads = warp_team_threads, class Exec, class Kernel>
void launch_in_turns(const std::string& label, const Exec& exec, Kernel kernel, Index teams,
                     Index room = std::numeric_limits<int>::max()) {
  constexpr int resident = resident_teams_for(Kernel::resident_teams);
  static_assert(sizeof(typename Kernel::Scratch) <=
                team_scratch_limit(Threads, Threads, resident, compiled_traits));
  static_assert(sizeof(Kernel) <= most_argument_bytes);
  assert(room > 0);
  kernel.grid = warp_grid(teams, Threads);
  kernel.scratch_plan.template allocate<typename Kernel::Scratch>(1);
  const Index turns = (teams - 1) / room + 1;
  const auto league = static_cast<int>((teams - 1) / turns + 1);
  if constexpr (requires { Kernel::often_idles; }) {
    launch_directly<Threads, resident * Threads>(label, exec, kernel, league);
  } else {
    launch_teams<Threads, resident * Threads>(label, exec, kernel, league);
  }
}

}  // namespace trispike::detail::wide
