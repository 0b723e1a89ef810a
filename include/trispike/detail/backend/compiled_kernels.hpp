// Small kernels that the library has compiled for each execution space.
#pragma once

#include <trispike/detail/core/problem.hpp>

namespace trispike::detail {

/// Kokkos 4 calls its allocator at every team launch on an instance, until one has asked for level-1 scratch.
/// reserve() makes that request once, so that later solves allocate nothing.
template <class Exec>
struct TeamScratch {
  static void reserve(const Exec& exec);
};

/// Waits for `exec`, and counts the statuses that are not Ok.
template <class Exec>
struct Reporter {
  static Report summarise(const Exec& exec, const Status* status, Index systems);
};

}  // namespace trispike::detail
