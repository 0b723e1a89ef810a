// The tridiagonal solver as the library has compiled it, for each execution space and scalar type. This
// header includes no kernel.
#pragma once

#include <trispike/detail/reduction/level_stack.hpp>
#include <trispike/detail/tridiagonal/form/functors.hpp>
#include <trispike/detail/tridiagonal/form/sources.hpp>

namespace trispike::detail {

/// What the levels above the tiles must know of the matrix and the method.
struct Reduction {
  bool has_corners;  ///< See Sources::has_corners(). At the top level it means that the system is a ring.
  Elimination elimination;
};

/// If Scalar is a strict number, this is the engine of Options::reproducible.
template <class Exec, class Scalar>
struct Engine {
  /// The workspace includes scratch for this many threads of a CPU. No more than those will work on a solve.
  static std::size_t workspace_bytes(Index rows, Index systems, bool one_matrix, int host_threads);

  /// The problem must not be empty. Only a CPU calls the functors.
  static void enqueue(const Exec& exec, const Problem<Scalar>& problem, const Sources<Scalar>& sources,
                      const ErasedFunctors<Scalar>& functors, Elimination elimination,
                      const Workspace& workspace);

  static LevelLimits level_limits();

  /// Turns the tips of the lowest level into its ends, and writes the statuses.
  static void solve_levels(const Exec& exec, const Systems& systems, const LevelStack& levels,
                           Reduction reduction);
};

}  // namespace trispike::detail
