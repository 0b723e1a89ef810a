// Very many right-hand sides of one matrix: one team factors each of its tiles, and all replay those factors.
#pragma once

#include <trispike/detail/dispatch/team_solver.hpp>

namespace trispike::detail {

/// The problem that the factoring team sees. That team ignores the f that it reads and writes no x, so their
/// strides are set to zero.
template <class Scalar>
Problem<Scalar> matrix_alone(Problem<Scalar> problem) {
  problem.arrays.f.row = problem.arrays.x.row = 0;
  problem.arrays.f.axis[0] = problem.arrays.x.axis[0] = 0;
  return problem;
}

/// Whether the kernel for many columns can read the matrix.
template <class Scalar>
bool can_factor(const Problem<Scalar>& problem) {
  return suits_staging(matrix_alone(problem).arrays, one_system(problem.systems.rows));
}

/// Launches `Factor`, the TeamSolver for many columns, which keeps the factors and the heads at the start of
/// the workspace; then `Replay`, the chosen TeamSolver, on all right-hand sides.
template <class Factor, class Replay, class Exec, class Scalar, class AnyForm>
void factor_and_replay(const Exec& exec, const Problem<Scalar>& problem, const AnyForm& form,
                       const KernelSet& set, const KernelChoice& choice, Elimination elimination,
                       const Workspace& workspace) {
  static_assert(Replay::built.rows == Factor::built.rows);
  static const std::string label = "trispike::factor";
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): a replay is chosen only if this grid exists.
  const Grid grid = *factoring_grid(problem.systems.rows, choice.grid, set);
  const std::size_t tile_bytes = kept_tile_bytes(set), tiles = grid.tiles.value();
  WorkspaceAllocator allocator(workspace.memory, workspace.bytes);
  const KeptFactors factors(allocator.allocate<char>(tiles * tile_bytes), tile_bytes);
  Scalar* const heads = allocator.allocate<Scalar>(tiles * 2 * choice.head_rows);
  const Workspace rest{workspace.memory + allocator.used(), workspace.bytes - allocator.used()};
  // The factoring leaves records and a status for the first system, which the replay overwrites.
  const auto prepare = [&](Pass pass, Level<Scalar>& level) {
    level.factors = factors;
    level.heads = heads;
    if (pass != Pass::Finish)
      Factor::launch(label, exec, {matrix_alone(problem), grid, level, pass, elimination, form}, grid.teams);
  };
  Replay::enqueue(exec, problem, FactoredForm(form), choice, elimination, rest, prepare);
}

}  // namespace trispike::detail
