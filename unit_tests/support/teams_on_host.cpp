// One host thread does the work of each of a GPU's teams, which is fast enough for every test.
#include "solve_by_teams.hpp"

namespace support {

std::vector<trispike::Status> solve_by_teams(Call& call) {
  using Exec = Kokkos::DefaultHostExecutionSpace;
  return solve_by_teams_of<double, Exec, trispike::detail::TeamEngine<Exec, double>>(call);
}

}  // namespace support
