// What the library has compiled, for each enabled execution space and each scalar type.
#pragma once

#include <trispike/detail/form/form.hpp>
#include <trispike/options.hpp>

#include <functional>

namespace trispike::detail {

template <class Scalar>
struct Record;
template <class Scalar>
class Levels;

template <class Scalar>
struct Workspace {
  char* memory;  ///< Aligned as a View is
  std::size_t bytes;
  /// If the systems go on in other ranks, their tips are left here by id, and exchange() makes them ends.
  Record<Scalar>* tips = nullptr;
  std::function<void()> exchange{};
};

/// What the levels above the tile must know of the matrix and the method.
struct Reduction {
  bool periodic, diffusion;
  Method method;
};

template <class Exec, class Scalar>
struct Engine {
  /// It includes scratch for this many threads of a CPU. No more than those will work on a solve.
  static std::size_t workspace_bytes(Index rows, Index systems, bool one_matrix, int host_threads);

  /// The problem has rows and systems.
  static void enqueue(const Exec& exec, const Problem<Scalar>& problem, const Form<Scalar>& form,
                      Method method, const Workspace<Scalar>& workspace);

  /// Turns the tips of the lowest level into its ends, and writes the statuses.
  static void solve_levels(const Exec& exec, const Systems& systems, const Levels<Scalar>& levels,
                           Reduction reduction);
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
