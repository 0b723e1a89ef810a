// Very many right-hand sides of one short matrix: one team factors it, and all teams replay its factors.
#pragma once

#include <trispike/detail/tridiagonal/gpu/team_solver.hpp>

namespace trispike::detail {

/// The problem that the factoring team sees. That team ignores the f that it reads and writes no x, so their
/// strides are set to zero.
template <class Scalar>
Problem<Scalar> matrix_alone(Problem<Scalar> problem) {
  problem.arrays.f.row = problem.arrays.x.row = 0;
  problem.arrays.f.axis[0] = problem.arrays.x.axis[0] = 0;
  return problem;
}

/// The bytes that choose_kernel() may take for kept factors: none if the systems continue on other ranks, or
/// if the kernel for many columns cannot read the matrix.
template <class Scalar>
std::size_t room_for_factors(const Problem<Scalar>& problem, const Workspace& workspace) {
  const bool can_factor = workspace.rank_records == nullptr &&
                          suits_staging(matrix_alone(problem).arrays, one_system(problem.systems.rows));
  return can_factor ? workspace.bytes : 0;
}

/// Launches `Factor`, the TeamSolver for many columns, with one team that keeps the factors; then `Replay`,
/// the chosen TeamSolver, on all right-hand sides.
template <class Factor, class Replay, class Exec, class Scalar, class AnyForm>
void factor_and_replay(const Exec& exec, const Problem<Scalar>& problem, const AnyForm& form,
                       const KernelSet& set, const KernelChoice& choice, Elimination elimination,
                       const Workspace& workspace) {
  static_assert(Replay::built.rows == Factor::built.rows);
  const KeptFactors factors(
      WorkspaceAllocator(workspace.memory, workspace.bytes).allocate<char>(choice.workspace_bytes));
  const KernelChoice one_team = choice_of(KernelKind::columns, one_system(problem.systems.rows), set);
  // Systems of one tile need no other workspace.
  const Workspace none{};
  Factor::enqueue(exec, matrix_alone(problem), form, one_team, elimination, none, factors);
  Replay::enqueue(exec, problem, FactoredForm(form), choice, elimination, none, factors);
}

}  // namespace trispike::detail
