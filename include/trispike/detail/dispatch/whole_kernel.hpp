// Both stages of a GPU for systems that fit a tile. No team waits for another, so one launch does it all.
#pragma once

#include <trispike/detail/general/row_kernel.hpp>
#include <trispike/detail/lean/gpu/lean_whole.hpp>

namespace trispike::detail {

/// The general stage follows in the same team, and finds the rows in the cache. It takes the same scratch.
template <class Scalar, int M, bool Staged, class LeanForm, class GeneralForm>
struct WholeKernel {
  using Lean = LeanWhole<Scalar, M, Staged, LeanForm>;
  using General = RowKernel<Scalar, M, Staged, GeneralForm>;

  /// Whether it is too large for Kokkos's launch; see direct_launch.hpp.
  static constexpr bool is_large = GeneralForm::general && M * (ComplexNumber<Scalar> ? 2 : 1) > 8;

  General general;
  LeanForm lean_form;
  Outcome* outcomes;  ///< Null if the method has no lean stage
  Grid grid = general.grid;
  ScratchPlan lean_plan = plan_lean_scratch(grid.shape, grid.threads);
  ScratchPlan scratch_plan = lean_plan.used() > general.scratch_plan.used() ? lean_plan
                                                                            : general.scratch_plan;

  static ScratchPlan plan_lean_scratch(TileShape shape, int threads) {
    ScratchPlan plan;
    [[maybe_unused]] const Lean lean(plan, shape, threads);
    return plan;
  }

  template <class Group>
  TRISPIKE_INLINE void operator()(const Group& group, char* memory, int rank, int /*league*/) const {
    Refused refused = Refused::all;
    if (outcomes != nullptr) {
      ScratchPlan::Allocator allocator{lean_plan, memory};
      const Lean lean(allocator, grid.shape, grid.threads);
      refused = lean.solve(group, general.problem, lean_form, TileIndex(grid, rank), outcomes);
      if (refused == Refused::none) return;
    }
    const Level<Scalar> above{.redo = {.outcomes = refused == Refused::all ? nullptr : outcomes}};
    general.solve(group, memory, prevent_hoisting(rank), Pass::Whole, above);
  }
};

}  // namespace trispike::detail
