// The kernel that works on the matrix's rows on a GPU. It is written for any thread group, so a CPU
// can run it.
#pragma once

#include <trispike/detail/backend/team_launch.hpp>
#include <trispike/detail/general/direct_access.hpp>
#include <trispike/detail/general/seam_exchange.hpp>
#include <trispike/detail/general/solve_tile.hpp>
#include <trispike/detail/general/staged_access.hpp>

namespace trispike::detail {

/// The argument of call_apart() for a Rare part of a row kernel's tile.
template <class Kernel>
struct RarePart : Kernel {
  Pass own_pass;
  decltype(Kernel::level) above;
  Rare part;

  template <class Group>
  TRISPIKE_INLINE void solve(const Group& group, char* memory, int team) const {
    this->with_parts(group, memory, TileIndex(this->grid, team), own_pass, above,
                     [&](const auto& scratch, auto& access, const auto& output) TRISPIKE_INLINE_LAMBDA {
                       take_rare_part(part, group, scratch, access, output, this->guard);
                     });
  }
};

/// One kernel serves both passes over a tile and every elimination, so that both run the same instructions.
template <class Scalar, int M, bool Staged, class AnyForm>
struct RowKernel {
  template <class Group>
  using Access = std::conditional_t<Staged, StagedAccess<Scalar, M, Group, AnyForm>,
                                    DirectAccess<Scalar, M, Group, AnyForm>>;

  using Link = typename TileOutput<Scalar>::Link;
  /// The diffusion form is not rotated.
  static constexpr bool has_seam_exchange = AnyForm::eliminations != EliminationSet::diffusion;

  Problem<Scalar> problem;
  Grid grid;
  Level<Scalar> level;
  Pass pass;
  Elimination elimination;
  AnyForm form;

  GuardOf<Scalar> guard{elimination, problem.systems.rows, problem.systems.checks_solution_size};
  ScratchPlan scratch_plan = plan_scratch(grid.shape);

  static ScratchPlan plan_scratch(TileShape shape) {
    ScratchPlan plan;
    [[maybe_unused]] const TileScratch<Scalar> scratch(plan, shape);
    [[maybe_unused]] const typename Access<SerialGroup<0>>::Buffers buffers(plan, shape);
    plan.allocate<Link>(shape.lines);
    return plan;
  }

  /// The limits of the kernel when it is compiled for this architecture, and runs on a device of
  /// the same one.
  static constexpr KernelLimits limits_for(const DeviceTraits& architecture, KernelTuning tuning) {
    // A thread has a node of the tree and its staged rows. An eighth more, and 12 bytes, cover the rest.
    constexpr int words = TileScratch<Scalar>::node_words + (Staged ? 4 * M + 1 : 0),
                  scalar_bytes = sizeof(Scalar);
    return {fit_to(architecture, tuning, words * scalar_bytes * 9 / 8 + 12), scalar_bytes, plan_scratch,
            architecture};
  }

  /// The second pass runs backwards, to find the first pass's last tiles still in the cache.
  template <class Group>
  TRISPIKE_INLINE void operator()(const Group& group, char* memory, int rank, int league) const {
    for_each_team(group, grid, rank, league, [&](int place) TRISPIKE_INLINE_LAMBDA {
      solve(group, memory, pass == Pass::Finish ? grid.teams - 1 - place : place, pass, level);
    });
  }

  /// `seams` is a SeamExchange, if the tile may be finished in its first pass.
  template <class Group, class Seams = None>
  TRISPIKE_INLINE void solve(const Group& group, char* memory, int team, Pass own_pass,
                             const Level<Scalar>& above, [[maybe_unused]] const Seams& seams = {}) const {
    constexpr bool may_wait = has_seam_exchange && !std::is_same_v<Seams, None>;
    if (team == 0 && own_pass == Pass::Reduce && above.round == Round::First)
      group.for_each(1, [&](int /*first*/) { above.needs.of_any() = 0; });
    const TileIndex tile_index(grid, team);
    if (!above.takes_any(group, tile_index)) return;
    if constexpr (may_wait) {
      if (above.skips_finished) {
        group.for_each(tile_index.live_lines(), [&](int line) TRISPIKE_INLINE_LAMBDA {
          const LineId run = tile_index.run(line);
          if (above.takes(run)) seams.revise_record({above, run, form.has_corners(), guard});
        });
        group.barrier();
      }
    }
    with_parts(group, memory, tile_index, own_pass, above,
               [&](const auto& scratch, auto& access, const auto& output) TRISPIKE_INLINE_LAMBDA {
                 const auto solve_into = [&](const auto& own_output) TRISPIKE_INLINE_LAMBDA {
                   solve_tile<true, !is_strict<Scalar>>(
                       group, scratch, access, own_output, guard, [&](Rare part) TRISPIKE_INLINE_LAMBDA {
                         group.call_apart(RarePart<RowKernel>{*this, own_pass, above, part}, memory, team);
                       });
                 };
                 if constexpr (may_wait) {
                   solve_into(WaitingOutput<Scalar>{output, seams});
                 } else {
                   solve_into(output);
                 }
               });
  }

  /// Calls function(scratch, access, output) for a tile.
  template <class Group, class Function>
  TRISPIKE_INLINE void with_parts(const Group& group, char* memory, const TileIndex& tile_index,
                                  Pass own_pass, const Level<Scalar>& above, const Function& function) const {
    ScratchPlan::Allocator allocator{scratch_plan, memory};
    const TileScratch<Scalar> scratch(allocator, grid.shape);
    const typename Access<Group>::Buffers buffers(allocator, grid.shape);
    const TileOutput<Scalar> output(own_pass, above, problem.systems,
                                    allocator.allocate<Link>(grid.shape.lines));
    Access<Group> access(group, problem, form, tile_index, output, buffers);
    function(scratch, access, output);
  }
};

}  // namespace trispike::detail
