// The kernel that works on the tips of a level, on GPUs and CPUs.
#pragma once

#include <trispike/detail/backend/team_launch.hpp>
#include <trispike/detail/dispatch/tuning.hpp>
#include <trispike/detail/general/record_leaves.hpp>
#include <trispike/detail/reduction/level_stack.hpp>

namespace trispike::detail {

/// `Merge` is DiffusionMerge, or GivensMerge for all other forms. A thread merges `Tips` tips in registers.
template <class Scalar, class Merge, int Tips = merge_tips<Scalar>>
struct RecordKernel {
  using Scratch = RecordScratch<Merge, Scalar>;
  using Link = typename TileOutput<Scalar>::Link;

  Systems systems;
  Grid grid;
  Level<Scalar> below, level;
  Pass pass;
  bool has_corners;
  GuardOf<Scalar> guard;
  ScratchPlan scratch_plan = plan_scratch(grid.shape);

  static ScratchPlan plan_scratch(TileShape shape) {
    ScratchPlan plan;
    [[maybe_unused]] const Scratch scratch(plan, shape);
    plan.allocate<Link>(shape.lines);
    return plan;
  }

  template <class Group>
  TRISPIKE_INLINE void operator()(const Group& group, char* memory, int rank, int league) const {
    for_each_team(group, grid, rank, league,
                  [&](int team) TRISPIKE_INLINE_LAMBDA { solve(group, memory, team); });
  }

  template <class Group>
  TRISPIKE_INLINE void solve(const Group& group, char* memory, int team) const {
    const TileIndex tile_index(grid, team);
    if (!level.takes_any(group, tile_index)) return;
    ScratchPlan::Allocator allocator{scratch_plan, memory};
    const Scratch scratch(allocator, group.shape);
    const TileOutput<Scalar> output(pass, level, systems, allocator.allocate<Link>(group.shape.lines));
    solve_records<Tips, Merge>(group, scratch, below, tile_index, output, has_corners, guard);
  }
};

/// The kernel asks for one resident team, and so needs no more resources than every device gives a team.
template <class Scalar>
inline constexpr LevelLimits tip_level_limits{
    {{merge_tips<Scalar>,
      is_strict<Scalar> ? reproducible_merge_threads
                        : std::max(merge_threads_in_many_teams, compiled_traits.warp_threads),
      merge_threads<Scalar>, merge_threads<Scalar>},
     sizeof(Scalar),
     RecordKernel<Scalar, GivensMerge<Scalar>>::plan_scratch,
     compiled_traits},
    sizeof(Record<Scalar>)};

}  // namespace trispike::detail
