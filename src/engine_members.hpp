// An Engine hands its work to the kernels of its kind of space.
#pragma once

#include <trispike/detail/launch/levels.hpp>

#include "spaces.hpp"

namespace trispike::detail {

static_assert(!has_fast_math<void>, "trispike: the library cannot be compiled with fast math");

template <class Exec, class Scalar>
class PackEngine;
template <class Exec, class Scalar>
struct TeamEngine;

template <class Exec, class Scalar>
using KernelsOf = std::conditional_t<runs_on_host<Exec>, PackEngine<Exec, Scalar>, TeamEngine<Exec, Scalar>>;

template <class Exec, class Scalar>
std::size_t Engine<Exec, Scalar>::workspace_bytes(Index rows, Index systems, [[maybe_unused]] bool one_matrix,
                                                  [[maybe_unused]] int host_threads) {
  if constexpr (runs_on_host<Exec>) {
    return KernelsOf<Exec, Scalar>::workspace_bytes(rows, systems, host_threads);
  } else {
    return KernelsOf<Exec, Scalar>::workspace_bytes(rows, systems, one_matrix);
  }
}

template <class Exec, class Scalar>
void Engine<Exec, Scalar>::enqueue(const Exec& exec, const Problem<Scalar>& problem, const Form<Scalar>& form,
                                   Method method, const Workspace<Scalar>& workspace) {
  KernelsOf<Exec, Scalar>::enqueue(exec, problem, form, method, workspace);
}

template <class Exec, class Scalar>
void Engine<Exec, Scalar>::solve_levels(const Exec& exec, const Systems& systems,
                                        const Levels<Scalar>& levels, Reduction reduction) {
  levels.solve(exec, systems, reduction);
}

}  // namespace trispike::detail

#define TRISPIKE_INSTANTIATE(Exec) \
  template struct trispike::detail::Engine<Exec, trispike::detail::TRISPIKE_SCALAR>;
