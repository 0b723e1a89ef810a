// The solve as team kernels: the engine of every GPU. It launches the kernel that choose_kernel() picks.
#pragma once

#include <trispike/detail/dispatch/reproducible_engine.hpp>
#include <trispike/detail/dispatch/team_solver.hpp>

namespace trispike::detail {

/// The tuning of the kernels on an execution space. Tests give a space of their own another.
template <class Exec, class Scalar>
inline constexpr Tuning tuning_on = built_tuning<sizeof(Scalar), sizeof(RealOf<Scalar>)>;

template <class Exec, class Scalar, class AnyForm>
class TeamKernels {
 public:
  /// See workspace_for().
  static std::size_t workspace_bytes(Index rows, Index systems, bool /*one_matrix*/, bool /*is_share*/) {
    return workspace_for(rows, systems, Kernels::on(device_traits(Exec())), tip_level_limits<Scalar>);
  }

  static void enqueue(const Exec& exec, Problem<Scalar> problem, const AnyForm& form, Elimination elimination,
                      const Workspace& workspace) {
    // These kernels are compiled without cyclic reduction. Diagonal pivoting takes its place, and exchanges
    // no rows either if they are dominant.
    if (AnyForm::eliminations == EliminationSet::pivoting && elimination == Elimination::cyclic_reduction)
      elimination = Elimination::diagonal_pivoting;
    Batch batch = join_axes(problem, form);
    batch.interleaved = !suits_staging(problem.arrays, batch);
    batch.is_share = workspace.rank_records != nullptr;
    const KernelSet set = Kernels::on(device_traits(exec));
    const KernelChoice choice = choose_kernel(batch, set);
    (choice.kind == KernelKind::direct
         ? Solver<KernelKind::direct>::enqueue
         : Solver<KernelKind::staged>::enqueue)(exec, problem, form, choice, elimination, workspace);
  }

 private:
  using Kernels = RowKernels<Scalar, AnyForm, tuning_on<Exec, Scalar>>;
  template <KernelKind kind>
  using Solver = TeamSolver<Exec, Scalar, kind, tuning_on<Exec, Scalar>[kind], AnyForm>;
};

/// The general form is compiled twice, with the diffusion elimination and with the others; see
/// EliminationSet.
template <class Exec, class Scalar, class AnyFunctors>
struct FormKernels {
  template <EliminationSet built>
  using With = TeamKernels<Exec, Scalar, Form<Scalar, AnyFunctors, built>>;

  static void enqueue(const Exec& exec, const Problem<Scalar>& problem, const Sources<Scalar>& sources,
                      const AnyFunctors& functors, Elimination elimination, const Workspace& workspace) {
    if constexpr (is_strict<Scalar>) {
      ReproducibleEngine<Exec, Scalar, AnyFunctors>::enqueue(exec, problem, {sources, functors}, elimination,
                                                             workspace);
    } else if (sources.is_diffusion()) {
      With<EliminationSet::diffusion>::enqueue(exec, problem, {sources, functors}, elimination, workspace);
    } else {
      With<EliminationSet::pivoting>::enqueue(exec, problem, {sources, functors}, elimination, workspace);
    }
  }
};

/// The kernels that the library compiles: all but those that call a user's functors.
template <class Exec, class Scalar>
struct TeamEngine {
  using Plain = TeamKernels<Exec, Scalar, PlainForm>;
  using Ring = TeamKernels<Exec, Scalar, PlainRing>;
  using General = FormKernels<Exec, Scalar, ErasedFunctors<Scalar>>;

  static std::size_t workspace_bytes(Index rows, Index systems, bool one_matrix, bool is_share = false) {
    return std::max({Plain::workspace_bytes(rows, systems, one_matrix, is_share),
                     Ring::workspace_bytes(rows, systems, one_matrix, is_share),
                     General::template With<EliminationSet::pivoting>::workspace_bytes(
                         rows, systems, one_matrix, is_share)});
  }

  static void enqueue(const Exec& exec, const Problem<Scalar>& problem, const Form<Scalar>& form,
                      Elimination elimination, const Workspace& workspace) {
    if (form.is_plain()) return Plain::enqueue(exec, problem, {}, elimination, workspace);
    if (suits_ring(problem, form)) return Ring::enqueue(exec, problem, {}, elimination, workspace);
    General::enqueue(exec, problem, form, form.functors, elimination, workspace);
  }

 private:
  static bool suits_ring(const Problem<Scalar>& problem, const Form<Scalar>& form) {
    return form.is_plain_ring() && problem.systems.rows > 2 && problem.systems.lengths.data == nullptr;
  }
};

}  // namespace trispike::detail
