// An Engine hands its work to the kernels of its kind of space.
#pragma once

#include <trispike/detail/general/passes.hpp>

#include "spaces.hpp"

namespace trispike::detail {

static_assert(!has_fast_math<void>, "trispike: the library cannot be compiled with fast math");

template <class Exec, class Scalar>
class CpuEngine;
template <class Exec, class Scalar>
struct TeamEngine;
template <class Exec, class Number, class AnyFunctors>
class ReproducibleEngine;

template <class Exec, class Scalar>
using KernelsOf = std::conditional_t<
    is_strict<Scalar>, ReproducibleEngine<Exec, Scalar, ErasedFunctors<Scalar>>,
    std::conditional_t<runs_on_host<Exec>, CpuEngine<Exec, Scalar>, TeamEngine<Exec, Scalar>>>;

template <class Exec, class Scalar>
std::size_t Engine<Exec, Scalar>::workspace_bytes(Index rows, Index systems,
                                                  [[maybe_unused]] int host_threads,
                                                  [[maybe_unused]] bool is_share) {
  if constexpr (is_strict<Scalar>) {
    return KernelsOf<Exec, Scalar>::workspace_bytes(rows, systems, host_threads);
  } else if constexpr (runs_on_host<Exec>) {
    return KernelsOf<Exec, Scalar>::workspace_bytes(rows, systems, host_threads, is_share);
  } else {
    return KernelsOf<Exec, Scalar>::workspace_bytes(rows, systems, is_share);
  }
}

template <class Exec, class Scalar>
std::size_t Engine<Exec, Scalar>::leftover_bytes(Index rows, Index systems,
                                                 [[maybe_unused]] int host_threads) {
  if constexpr (is_strict<Scalar> || runs_on_host<Exec>) {
    return workspace_bytes(rows, systems, host_threads, false);
  } else {
    return KernelsOf<Exec, Scalar>::leftover_bytes(rows, systems);
  }
}

template <class Exec, class Scalar>
void Engine<Exec, Scalar>::enqueue(const Exec& exec, const Problem<Scalar>& problem,
                                   const Sources<Scalar>& sources, const ErasedFunctors<Scalar>& functors,
                                   Elimination elimination, const Workspace& workspace) {
  assert(problem.systems.rows > 0 && problem.systems.count() > 0);
  KernelsOf<Exec, Scalar>::enqueue(exec, problem, {sources, functors}, elimination, workspace);
}

template <class Exec, class Scalar>
LevelLimits Engine<Exec, Scalar>::level_limits() {
  return tip_level_limits<Scalar>;
}

template <class Exec, class Scalar>
void Engine<Exec, Scalar>::solve_level(const Exec& exec, const Systems& systems, const LevelStack& levels,
                                       Reduction reduction, Step step) {
  if (reduction.elimination == Elimination::diffusion) {
    launch_level<Scalar, DiffusionMerge<Scalar>>(exec, systems, levels, reduction, step);
  } else {
    launch_level<Scalar, GivensMerge<Scalar>>(exec, systems, levels, reduction, step);
  }
}

}  // namespace trispike::detail

#define TRISPIKE_INSTANTIATE(Exec) \
  template struct trispike::detail::Engine<Exec, trispike::detail::TRISPIKE_SCALAR>;
