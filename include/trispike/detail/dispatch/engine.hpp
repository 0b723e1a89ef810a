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

/// The argument of LevelStack::steps(). A rank whose method is Givens must still join the later rounds of
/// ranks that use another method.
constexpr unsigned later_rounds(Elimination elimination, bool has_ranks) {
  if (has_ranks && elimination == Elimination::givens) elimination = Elimination::diagonal_pivoting;
  return (has_fallback(elimination) ? Need::Rotate : 0U) | (has_guard(elimination) ? Need::ShiftTest : 0U);
}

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
  unsigned* objections;  ///< Not zero for a system that the edges do not solve
};

/// If Scalar is a strict number, this is the engine of Options::reproducible.
template <class Exec, class Scalar>
struct Engine {
  /// The workspace includes scratch for this many threads of a CPU. No more threads than that will work on a
  /// solve. `is_share` tells whether the systems continue on other ranks.
  static std::size_t workspace_bytes(Index rows, Index systems, int host_threads, bool is_share);

  /// The least workspace for a solve that has Leftovers.
  static std::size_t leftover_bytes(Index rows, Index systems, int host_threads);

  /// The problem must not be empty. Only a CPU calls the functors.
  static void enqueue(const Exec& exec, const Problem<Scalar>& problem, const Sources<Scalar>& sources,
                      const ErasedFunctors<Scalar>& functors, Elimination elimination,
                      const Workspace& workspace);

  static LevelLimits level_limits();

  /// Takes one step on a level of records.
  static void solve_level(const Exec& exec, const Systems& systems, const LevelStack& levels,
                          Reduction reduction, Step step);
};

/// For ranks within which spikes decay; see general/edges.hpp.
template <class Exec, class Scalar>
struct EdgeKernels {
  /// Finds the edges of a rank's records, and clears those of its neighbours.
  static void find(const Exec& exec, const Systems& systems, void* records, const Edges<Scalar>& edges);

  /// Sets this rank's objections, given the neighbours' edges. It waits for `exec`, and returns their number.
  static Index object(const Exec& exec, const Systems& systems, void* records, const Edges<Scalar>& edges);

  /// Writes the ends into the records of the systems to which no rank objects.
  static void join(const Exec& exec, const Systems& systems, void* records, const Edges<Scalar>& edges);
};

}  // namespace trispike::detail
