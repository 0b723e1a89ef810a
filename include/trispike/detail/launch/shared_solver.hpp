// Very many right-hand sides of one short matrix: one team factors it, and all teams replay its factors.
#pragma once

#include <trispike/detail/launch/team_solver.hpp>

namespace trispike::detail {

/// `Factor` is the kernel for many columns, and `rows` its rows a thread.
template <class Scalar, class Factor>
struct SharedSolver {
  static constexpr int rows = Factor::rows;
  static constexpr std::size_t workspace_bytes = KeptFactors::bytes(sizeof(Scalar), rows);

  static bool pays(Index system_rows, Index systems) {
    const Grid grid = Factor{}.cut({system_rows, {1, 1, 1}, -1});
    return system_rows * systems >= rows_to_keep_factors && grid.tiles.value() == 1 &&
           grid.shape.parts <= KeptFactors::max_parts;
  }

  /// Tells whether the problem suits, and so has been enqueued.
  template <class Replay, class Exec, class AnyForm>
  static bool enqueue(const Replay& replay, const Exec& exec, const Problem<Scalar>& problem,
                      const AnyForm& form, const Batch& batch, Method method,
                      const Workspace<Scalar>& workspace) {
    static_assert(Replay::rows == rows);
    if (!batch.one_matrix || workspace.bytes < workspace_bytes || workspace.tips != nullptr ||
        !pays(batch.rows, batch.count()))
      return false;
    // The factoring team reads some f, and writes no x.
    Problem<Scalar> first = problem;
    first.arrays.f.row = first.arrays.x.row = 0;
    first.arrays.f.axis[0] = first.arrays.x.axis[0] = 0;
    const Batch one{batch.rows, {1, 1, 1}, -1};
    const Grid grid = replay.cut(batch);
    if (grid.tiles.value() > 1 || !suits_staging(first.arrays, one)) return false;

    const KeptFactors factors(workspace.memory);
    Factor{}.enqueue(exec, first, form, one, Factor{}.cut(one), method, workspace, factors);
    replay.enqueue(exec, problem, FactoredForm(form), batch, grid, method, workspace, factors);
    return true;
  }
};

}  // namespace trispike::detail
