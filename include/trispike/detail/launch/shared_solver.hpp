// Very many right-hand sides of one short matrix: one team factors it, and all teams replay its factors.
#pragma once

#include <trispike/detail/launch/team_solver.hpp>

namespace trispike::detail {

/// The problem that the factoring team sees. It reads some f, and writes no x.
template <class Scalar>
Problem<Scalar> matrix_alone(Problem<Scalar> problem) {
  problem.arrays.f.row = problem.arrays.x.row = 0;
  problem.arrays.f.axis[0] = problem.arrays.x.axis[0] = 0;
  return problem;
}

/// Whether the workspace has room for the factors, and the kernel for many columns can read the matrix.
template <class Scalar>
bool can_keep_factors(const Problem<Scalar>& problem, const Workspace<Scalar>& workspace,
                      const KernelLimits& columns) {
  return workspace.bytes >= kept_factor_bytes(columns) && workspace.tips == nullptr &&
         suits_staging(matrix_alone(problem).arrays, one_system(problem.systems.rows));
}

/// `Factor` is the solver for many columns, and `grid` comes from cut_for_replay().
template <class Factor, class Replay, class Exec, class Scalar, class AnyForm>
void factor_and_replay(const Exec& exec, const Problem<Scalar>& problem, const AnyForm& form,
                       const Batch& batch, const Grid& grid, Method method,
                       const Workspace<Scalar>& workspace) {
  static_assert(Replay::built.rows == Factor::built.rows);
  const Batch one = one_system(batch.rows);
  const KeptFactors factors(workspace.memory);
  Factor::enqueue(exec, matrix_alone(problem), form, one, cut_rows(one, Factor::limits_on(exec)), method,
                  workspace, factors);
  Replay::enqueue(exec, problem, FactoredForm(form), batch, grid, method, workspace, factors);
}

}  // namespace trispike::detail
