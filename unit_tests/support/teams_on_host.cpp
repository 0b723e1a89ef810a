// One host thread does the work of each of a GPU's teams, which is fast enough for every test.
#include <atomic>
#include <numeric>
#include <random>
#include <thread>
#include <tridiagonal/engine_members.hpp>

#include "solve_by_teams.hpp"

namespace support {
namespace {

struct HostTeams {
  using memory_space = Kokkos::HostSpace;

  static int concurrency() { return 1; }
  TeamControl control;
};

/// launch_teams() finds this by its second argument.
template <class Kernel>
void launch_host_teams(const std::string& label, const HostTeams& space, const Kernel& kernel, int league,
                       trispike::detail::HostScratch scratch) {
  using namespace trispike::detail;
  if (space.control.threads == 0)
    return trispike::detail::launch_host_teams(label, Kokkos::DefaultHostExecutionSpace(), kernel, league,
                                               scratch);

  std::vector<int> order(league);
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), std::mt19937_64(space.control.seed));
  const int threads = std::min(space.control.threads, league);
  ThreadPerTeam<Kernel> teams{kernel, league};
  const Kokkos::View<char*, Kokkos::HostSpace> memory("scratch", threads * teams.slot_bytes);
  teams.memory = memory.data();
  std::atomic<int> started = 0;
  std::vector<std::thread> running;
  running.reserve(threads);
  for (int slot = 0; slot < threads; ++slot) {
    running.emplace_back([&, slot] {
      for (int turn = started++; turn < league; turn = started++) teams(order[turn], slot);
    });
  }
  for (std::thread& thread : running) thread.join();
}

}  // namespace

std::vector<trispike::Status> solve_by_teams(Call& call) {
  return solve_by_teams_on<double, trispike::detail::TeamEngine<HostTeams, double>>(
      HostTeams{call.teams != nullptr ? *call.teams : TeamControl{}}, call);
}

}  // namespace support
