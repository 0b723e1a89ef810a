// The tridiagonal solver as the library has compiled it, for each execution space and scalar type. This
// header includes no kernel.
#pragma once

#include <trispike/detail/form/functors.hpp>
#include <trispike/detail/form/sources.hpp>
#include <trispike/detail/reduction/level_stack.hpp>

namespace trispike::detail {

/// What the levels above the tiles must know of the matrix and the method.
struct Reduction {
  bool has_corners;  ///< See Sources::has_corners(). At the top level it means that the system is a ring.
  Elimination elimination;
};

/// A rank's first or last unknown, as rhs + spike * the unknown next to it on the neighbouring rank.
template <class Scalar>
struct Edge {
  Scalar rhs, spike;
  unsigned flags;
};

/// A rank's two edges, and those of its neighbours that touch them, each by the system's number.
template <class Scalar>
struct Edges {
  Edge<Scalar>*first, *last, *before, *after;
};

/// If Scalar is a strict number, this is the engine of Options::reproducible.
template <class Exec, class Scalar>
struct Engine {
  /// The workspace includes scratch for this many threads of a CPU. No more than those will work on a solve.
  /// `is_share` tells whether the systems continue on other ranks.
  static std::size_t workspace_bytes(Index rows, Index systems, bool one_matrix, int host_threads,
                                     bool is_share);

  /// The problem must not be empty. Only a CPU calls the functors.
  static void enqueue(const Exec& exec, const Problem<Scalar>& problem, const Sources<Scalar>& sources,
                      const ErasedFunctors<Scalar>& functors, Elimination elimination,
                      const Workspace& workspace);

  static LevelLimits level_limits();

  /// Turns the tips of the lowest level into its ends, and writes the statuses.
  static void solve_levels(const Exec& exec, const Systems& systems, const LevelStack& levels,
                           Reduction reduction);
};

/// For ranks within which spikes decay; see levels/edges.hpp.
template <class Exec, class Scalar>
struct EdgeKernels {
  /// Turns a rank's records into its edges, and clears those of its neighbours. It waits for `exec`, and
  /// returns whether the spikes of every system decay within the rank, without which the edges mean nothing.
  static bool find(const Exec& exec, const Systems& systems, void* records, const Edges<Scalar>& edges);

  /// Writes the ends into those records, given the neighbours' edges.
  static void join(const Exec& exec, const Systems& systems, void* records, const Edges<Scalar>& edges);
};

}  // namespace trispike::detail
