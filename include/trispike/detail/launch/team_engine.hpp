// The solve as team kernels: the engine of every GPU. It picks the kernel for a problem's layout.
#pragma once

#include <trispike/detail/launch/team_solver.hpp>

namespace trispike::detail {

template <class Exec, class Scalar>
class TeamEngine {
 public:
  /// Enough for any layout and any sharing of the matrix.
  static std::size_t workspace_bytes(Index rows, Index systems) {
    const Batch batch{rows, {systems, 1, 1}, -1};
    const std::size_t bytes = std::max(Staged{}.workspace_bytes(batch), Direct{}.workspace_bytes(batch));
    if (systems == 1 || bytes == 0) return bytes;
    return std::max({bytes, StagedColumns{}.workspace_bytes(batch), DirectColumns{}.workspace_bytes(batch)});
  }

  static void enqueue(const Exec& exec, Problem<Scalar> problem, Method method, char* workspace) {
    const Batch batch = join_axes(problem);
    if (suits_staging(problem.arrays, batch)) {
      enqueue<Staged, StagedColumns>(exec, problem, batch, method, workspace);
    } else {
      enqueue<Direct, DirectColumns>(exec, problem, batch, method, workspace);
    }
  }

 private:
  template <bool IsStaged, bool ManyColumns>
  using Solver = TeamSolver<Exec, Scalar, KernelKind{IsStaged, ManyColumns},
                            tuning_for<sizeof(Scalar), sizeof(RealOf<Scalar>), IsStaged, ManyColumns>>;
  using Staged = Solver<true, false>;
  using Direct = Solver<false, false>;
  using StagedColumns = Solver<true, true>;
  using DirectColumns = Solver<false, true>;

  /// The kernel for many columns has smaller tiles. It is not worth a second pass or narrower loads.
  template <class Single, class Many>
  static void enqueue(const Exec& exec, const Problem<Scalar>& problem, const Batch& batch, Method method,
                      char* workspace) {
    const Grid single = Single{}.cut(batch);
    if (batch.shared_axis >= 0) {
      const Grid many = Many{}.cut(batch);
      const bool as_few_passes = many.tiles.value() == 1 || single.tiles.value() > 1;
      const bool wide = !many.lines_fastest || many.shape.lines * sizeof(Scalar) >= sector_bytes ||
                        many.shape.lines >= single.shape.lines;
      if (many.columns > 1 && as_few_passes && wide) {
        return Many{}.enqueue(exec, problem, batch, many, method, workspace);
      }
    }
    Single{}.enqueue(exec, problem, batch, single, method, workspace);
  }
};

}  // namespace trispike::detail
