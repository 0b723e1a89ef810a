// What the library has compiled, for each enabled execution space and each scalar type.
#pragma once

#include <trispike/detail/form/form.hpp>
#include <trispike/options.hpp>

namespace trispike::detail {

template <class Exec, class Scalar>
struct Engine {
  static std::size_t workspace_bytes(Index rows, Index systems);

  /// The problem has rows and systems, and the workspace is aligned as a View is.
  static void enqueue(const Exec& exec, const Problem<Scalar>& problem, const Form<Scalar>& form,
                      Method method, char* workspace);
};

/// Kokkos 4 calls its allocator at every team launch on an instance, until one has asked for level-1 scratch.
template <class Exec>
struct TeamScratch {
  static void reserve(const Exec& exec);
};

template <class Exec>
struct Reporter {
  static Report summarise(const Exec& exec, const Status* status, Index systems);
};

}  // namespace trispike::detail
