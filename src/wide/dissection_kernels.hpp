// Chooses the kernels of a nested dissection. The build compiles this file once for each scalar type,
// TRISPIKE_SCALAR.
#pragma once

#include "crews/launches.hpp"
#include "leaves/launches.hpp"
#include "spaces.hpp"

namespace trispike::detail::wide {

template <class Exec, class N>
bool dissect(const Exec& exec, const Problem<N>& problem, const Dissection& way, std::span<char> workspace,
             Outcome* outcomes) {
  if constexpr (RealNumber<N>) {
    if (way.kernels == Dissection::by_leaves)
      return leaves::solve(exec, problem, way.lengths, workspace, outcomes);
  }
  return crews::solve(exec, problem, way, workspace, outcomes);
}

#ifdef TRISPIKE_SCALAR
#define TRISPIKE_INSTANTIATE(Exec)                                                                 \
  template bool dissect(const Exec&, const Problem<StrictOf<TRISPIKE_SCALAR>>&, const Dissection&, \
                        std::span<char>, Outcome*);
TRISPIKE_FOR_DEVICE_SPACE(TRISPIKE_INSTANTIATE)
#endif

}  // namespace trispike::detail::wide
