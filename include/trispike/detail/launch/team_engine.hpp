// The solve as team kernels: the engine of every GPU. It picks the kernel for a problem's layout.
#pragma once

#include <trispike/detail/launch/shared_solver.hpp>

namespace trispike::detail {

template <class Exec, class Scalar, class AnyForm>
class TeamKernels {
 public:
  /// Enough for any layout and any sharing of the matrix. Only `one_matrix` gets room for its factors.
  static std::size_t workspace_bytes(Index rows, Index systems, bool one_matrix) {
    const Batch along{rows, {systems, 1, 1}, -1, false}, across{rows, {systems, 1, 1}, -1, true};
    const std::size_t staged = Staged{}.workspace_bytes(along);
    return std::max({staged, Direct{}.workspace_bytes(across),
                     systems > 1 && staged > 0 ? Columns{}.workspace_bytes(along) : 0,
                     one_matrix && Shared::pays(rows, systems) ? Shared::workspace_bytes : 0});
  }

  static void enqueue(const Exec& exec, Problem<Scalar> problem, const AnyForm& form, Method method,
                      const Workspace<Scalar>& workspace) {
    // On the dominant rows that cyclic reduction is for, diagonal pivoting does not pivot either.
    if (AnyForm::eliminations == Eliminations::pivoting && method == Method::SpikeCR)
      method = Method::DiagonalPivoting;
    Batch batch = join_axes(problem, form);
    batch.interleaved = !suits_staging(problem.arrays, batch);
    const auto run = [&](const auto& solver, const Grid& grid) {
      solver.enqueue(exec, problem, form, batch, grid, method, workspace);
    };
    if constexpr (may_be_shared) {
      const auto replayed = [&](const auto& replay) {
        return Shared::enqueue(replay, exec, problem, form, batch, method, workspace);
      };
      if (batch.interleaved ? replayed(Replay<KernelKind::direct_replay>{})
                            : replayed(Replay<KernelKind::staged_replay>{}))
        return;
    }
    if (batch.interleaved) {
      // Neighbouring threads read a shared matrix by broadcast, so here it is faster to factor it anew.
      const auto reads_sectors = [&](const Grid& grid) {
        return grid.shape.lines >= std::min<Index>(sector_bytes / sizeof(Scalar), batch.extent[0]);
      };
      const Grid grid = Direct{}.cut(batch);
      if (reads_sectors(grid)) return run(Direct{}, grid);
      const Grid tall = Tall{}.cut(batch);
      return tall.tiles.value() == 1 && reads_sectors(tall) ? run(Tall{}, tall) : run(Direct{}, grid);
    }
    const Grid grid = Staged{}.cut(batch);
    // A few rows in all have no bandwidth to gain from staging, and only wait for it.
    if (batch.rows * batch.count() <= rows_to_stage) return run(Direct{}, Direct{}.cut(batch));
    if constexpr (may_be_shared) {
      // Few teams of the kernel for many columns are resident, so it pays only if they are nearly full, and
      // if its tiles, which may be smaller, cost no second pass.
      const Grid many = batch.shared_axis >= 0 ? Columns{}.cut(batch) : grid;
      const bool full = 8 * many.shape.lanes() >= 7 * Columns{}.threads;
      const bool as_few_passes =
          many.tiles.value() == 1 ||
          (grid.tiles.value() > 1 && Columns{}.keeps_heads(many) >= Staged{}.keeps_heads(grid));
      if (many.columns > 1 && full && as_few_passes) return run(Columns{}, many);
    }
    // A direct team holds more rows. Its reads of contiguous systems are slower, but beat a second pass, the
    // extra launches of a small problem, and a team whose last warp is nearly idle.
    const bool small = grid.teams < teams_to_fill_device / 4;
    const bool sparse = grid.threads > 64 && 10 * grid.shape.lanes() < 7 * grid.threads;
    if (grid.tiles.value() > 1 ? small || !Staged{}.keeps_heads(grid) : sparse && !small) {
      const Grid whole = Direct{}.cut(batch);
      if (whole.tiles.value() == 1) return run(Direct{}, whole);
    }
    run(Staged{}, grid);
  }

 private:
  /// A functor's matrix never is, so the user's file need not compile those kernels. Nor is a PlainRing.
  static constexpr bool may_be_shared = !reads_corners<AnyForm> && !requires(AnyForm form) {
    form.functors.any;
  };

  static constexpr int bytes = sizeof(Scalar), real_bytes = sizeof(RealOf<Scalar>);
  template <KernelKind kind>
  using Solver = TeamSolver<Exec, Scalar, kind, tuning_for<bytes, real_bytes, kind>, AnyForm>;
  using Staged = Solver<KernelKind::staged>;
  using Direct = Solver<KernelKind::direct>;
  using Tall = Solver<KernelKind::tall>;
  using Columns = Solver<KernelKind::columns>;
  using Shared = SharedSolver<Scalar, Columns>;
  template <KernelKind kind>
  using Replay = TeamSolver<Exec, Scalar, kind, with_rows(tuning_for<bytes, real_bytes, kind>, Columns::rows),
                            FactoredForm>;
};

/// A general form has kernels for diffusion, and kernels for the rest.
template <class Exec, class Scalar, class Held>
struct FormKernels {
  template <Eliminations built>
  using With = TeamKernels<Exec, Scalar, Form<Scalar, Held, built>>;

  static void enqueue(const Exec& exec, const Problem<Scalar>& problem, const Sources<Scalar>& sources,
                      const Held& functors, Method method, const Workspace<Scalar>& workspace) {
    if (sources.is_diffusion())
      return With<Eliminations::diffusion>::enqueue(exec, problem, {sources, functors}, method, workspace);
    With<Eliminations::pivoting>::enqueue(exec, problem, {sources, functors}, method, workspace);
  }
};

/// The kernels that the library compiles: all but those that call a user's functors.
template <class Exec, class Scalar>
struct TeamEngine {
  using Plain = TeamKernels<Exec, Scalar, PlainForm>;
  using Ring = TeamKernels<Exec, Scalar, PlainRing>;
  using General = FormKernels<Exec, Scalar, ErasedFunctors<Scalar>>;

  static std::size_t workspace_bytes(Index rows, Index systems, bool one_matrix) {
    return std::max(
        {Plain::workspace_bytes(rows, systems, one_matrix), Ring::workspace_bytes(rows, systems, one_matrix),
         General::template With<Eliminations::pivoting>::workspace_bytes(rows, systems, one_matrix)});
  }

  static void enqueue(const Exec& exec, const Problem<Scalar>& problem, const Form<Scalar>& form,
                      Method method, const Workspace<Scalar>& workspace) {
    if (form.is_plain()) return Plain::enqueue(exec, problem, {}, method, workspace);
    if (suits_ring(problem, form)) return Ring::enqueue(exec, problem, {}, method, workspace);
    General::enqueue(exec, problem, form, form.functors, method, workspace);
  }

 private:
  /// A shared matrix is left to the general kernels, which factor it once.
  static bool suits_ring(Problem<Scalar> problem, const Form<Scalar>& form) {
    return form.is_plain_ring() && problem.systems.rows > 2 && problem.systems.lengths.data == nullptr &&
           join_axes(problem, form).shared_axis < 0;
  }
};

}  // namespace trispike::detail
