// The solve as team kernels: the engine of every GPU. It chooses the kernels that suit the matrix's form.
#pragma once

#include <trispike/detail/dispatch/reproducible_engine.hpp>
#include <trispike/detail/dispatch/team_solver.hpp>

namespace trispike::detail {

/// The tuning of the kernels on an execution space. Tests specialise it for an execution space of their own.
template <class Exec, class Scalar>
inline constexpr Tuning tuning_on = built_tuning<sizeof(Scalar), sizeof(RealOf<Scalar>)>;

template <class Exec, class Scalar, class LeanForm, class GeneralForm = LeanForm>
struct TeamKernels {
  using Built = Kernels<Scalar, LeanForm, GeneralForm, tuning_on<Exec, Scalar>>;

  /// See workspace_for().
  static std::size_t workspace_bytes(Index rows, Index systems, bool is_share) {
    return workspace_for(rows, systems, is_share, Built::on(device_traits(Exec())));
  }

  static std::size_t leftover_bytes(Index rows, Index systems) {
    return workspace_for_leftovers(rows, systems, Built::on(device_traits(Exec())));
  }

  static void enqueue(const Exec& exec, const Problem<Scalar>& problem, const LeanForm& lean_form,
                      const GeneralForm& general_form, Elimination elimination, const Workspace& workspace) {
    // These kernels are compiled without cyclic reduction. Diagonal pivoting takes its place, and on dominant
    // rows it makes no exchange either.
    if (GeneralForm::eliminations == EliminationSet::pivoting && elimination == Elimination::cyclic_reduction)
      elimination = Elimination::diagonal_pivoting;
    TeamSolver<Exec, Scalar, Built, LeanForm, GeneralForm>(exec, problem, lean_form, general_form,
                                                           elimination, workspace)
        .enqueue();
  }
};

/// The general form is compiled twice, with the diffusion elimination and with the
/// others; see EliminationSet.
template <class Exec, class Scalar, class AnyFunctors>
struct FormKernels {
  using Pivoting = Form<Scalar, AnyFunctors, EliminationSet::pivoting>;
  using Diffusive = Form<Scalar, AnyFunctors, EliminationSet::diffusion>;

  static void enqueue(const Exec& exec, const Problem<Scalar>& problem, const Sources<Scalar>& sources,
                      const AnyFunctors& functors, Elimination elimination, const Workspace& workspace) {
    if constexpr (is_strict<Scalar>) {
      ReproducibleEngine<Exec, Scalar, AnyFunctors>::enqueue(exec, problem, {sources, functors}, elimination,
                                                             workspace);
    } else if (sources.is_diffusion()) {
      const Diffusive form{sources, functors};
      TeamKernels<Exec, Scalar, Diffusive>::enqueue(exec, problem, form, form, elimination, workspace);
    } else {
      const Pivoting form{sources, functors};
      TeamKernels<Exec, Scalar, Pivoting>::enqueue(exec, problem, form, form, elimination, workspace);
    }
  }
};

/// The kernels that the library compiles: all but those that call a user's functors.
template <class Exec, class Scalar>
struct TeamEngine {
  using General = FormKernels<Exec, Scalar, ErasedFunctors<Scalar>>;
  using Plain = TeamKernels<Exec, Scalar, PlainForm>;
  using Ring = TeamKernels<Exec, Scalar, PlainRing>;

  static std::size_t workspace_bytes(Index rows, Index systems, bool is_share) {
    return std::max(
        {Plain::workspace_bytes(rows, systems, is_share), Ring::workspace_bytes(rows, systems, is_share),
         TeamKernels<Exec, Scalar, typename General::Diffusive>::workspace_bytes(rows, systems, is_share)});
  }

  static std::size_t leftover_bytes(Index rows, Index systems) {
    return std::max(Plain::leftover_bytes(rows, systems), Ring::leftover_bytes(rows, systems));
  }

  static void enqueue(const Exec& exec, const Problem<Scalar>& problem, const Form<Scalar>& form,
                      Elimination elimination, const Workspace& workspace) {
    if (!problem.systems.is_ragged()) {
      if (form.is_plain()) return Plain::enqueue(exec, problem, {}, {}, elimination, workspace);
      if (form.is_plain_ring() && problem.systems.rows > 2)
        return Ring::enqueue(exec, problem, {}, {}, elimination, workspace);
      if constexpr (RealNumber<Scalar>) {
        if (form.is_plain_diffusion())
          return TeamKernels<Exec, Scalar, PlainDiffusion<Scalar>, typename General::Diffusive>::enqueue(
              exec, problem, {{}, {form.b.is_stored(), form.b.constant}}, {form, form.functors}, elimination,
              workspace);
      }
    }
    General::enqueue(exec, problem, form, form.functors, elimination, workspace);
  }
};

}  // namespace trispike::detail
