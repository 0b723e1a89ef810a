// The GPU's kernels for one scalar type, TRISPIKE_SCALAR. The build compiles this file once for each.
#pragma once

#include <trispike/detail/launch/engine.hpp>
#include <trispike/detail/launch/team_engine.hpp>

#include "spaces.hpp"

namespace trispike::detail {

template <class Exec, class Scalar>
std::size_t Engine<Exec, Scalar>::workspace_bytes(Index rows, Index systems, bool one_matrix) {
  return TeamEngine<Exec, Scalar>::workspace_bytes(rows, systems, one_matrix);
}

template <class Exec, class Scalar>
void Engine<Exec, Scalar>::enqueue(const Exec& exec, const Problem<Scalar>& problem, const Form<Scalar>& form,
                                   Method method, const Workspace<Scalar>& workspace) {
  TeamEngine<Exec, Scalar>::enqueue(exec, problem, form, method, workspace);
}

template <class Exec, class Scalar>
void Engine<Exec, Scalar>::solve_levels(const Exec& exec, const Systems& systems,
                                        const Levels<Scalar>& levels, bool periodic, bool diffusion) {
  levels.solve(exec, systems, periodic, diffusion);
}

#define TRISPIKE_INSTANTIATE(Exec) template struct Engine<Exec, TRISPIKE_SCALAR>;
TRISPIKE_FOR_DEVICE_SPACE(TRISPIKE_INSTANTIATE)

}  // namespace trispike::detail
