// The kernel that works on the matrix's rows on a GPU. It is written for any thread group, so a CPU can run
// it.
#pragma once

#include <trispike/detail/backend/team_launch.hpp>
#include <trispike/detail/general/direct_access.hpp>
#include <trispike/detail/general/solve_tile.hpp>
#include <trispike/detail/general/staged_access.hpp>

namespace trispike::detail {

/// The passes that a row kernel is compiled for. With `whole`, there is a team for each tile.
enum class Passes { all, whole, reduce_and_finish };

/// One kernel serves both passes over a tile and every elimination, so that both run the same instructions.
template <class Scalar, int M, bool Staged, bool ManyColumns, class AnyForm, Passes passes = Passes::all>
struct RowKernel {
  template <class Group>
  using Access = std::conditional_t<Staged, StagedAccess<Scalar, M, ManyColumns, Group, AnyForm>,
                                    DirectAccess<Scalar, M, Group, AnyForm>>;

  static constexpr bool may_recompute_heads =
      recomputes_heads<Access<SerialGroup<0>>> && passes == Passes::reduce_and_finish;

  using Link = typename TileOutput<Scalar>::Link;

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
    plan.allocate<bool>(1);  // some_finished lives in scratch, since no register is free for it.
    TileScratch<Scalar, is_factored<AnyForm>> scratch(plan, shape);
    [[maybe_unused]] const typename Access<SerialGroup<0>>::Buffers buffers(plan, shape, scratch);
    plan.allocate<Link>(shape.lines);
    return plan;
  }

  /// In a second pass, many tiles may need only their heads added, which is too little work for a team. So
  /// that pass has a league smaller than the grid, and each team takes several tiles.
  template <class Group>
  TRISPIKE_INLINE void operator()(const Group& group, char* memory, int rank,
                                  [[maybe_unused]] int league) const {
    if constexpr (passes == Passes::whole) {
      solve(group, memory, rank);
    } else {
      bool& some_finished = *reinterpret_cast<bool*>(memory);
      const bool has_heads = pass == Pass::Finish && level.head_rows > 0;
      if (has_heads && add_heads(group, rank, league, some_finished)) return;
      for_each_team(group, grid, rank, league, [&](int place) TRISPIKE_INLINE_LAMBDA {
        if (!(has_heads && some_finished && finished(team_at(place)))) solve(group, memory, team_at(place));
      });
    }
  }

 private:
  /// The pass, in a form from which the compiler can tell what it is not.
  TRISPIKE_INLINE Pass known_pass() const {
    if constexpr (passes == Passes::reduce_and_finish)
      return pass == Pass::Finish ? Pass::Finish : Pass::Reduce;
    return passes == Passes::whole ? Pass::Whole : pass;
  }

  /// The second pass runs backwards, to find the first pass's last tiles still in the cache.
  TRISPIKE_INLINE int team_at(int place) const {
    return pass == Pass::Finish ? grid.teams - 1 - place : place;
  }
  TRISPIKE_INLINE int columns() const { return ManyColumns ? grid.columns : 1; }

  /// Adds the heads of the finished lines in this team's tiles, and returns whether all were finished.
  template <class Group>
  TRISPIKE_INLINE bool add_heads(const Group& group, int rank, int league, bool& some_finished) const {
    constexpr int threads_of_a_line = 2 * threads_of_a_head;
    const int tasks =
        ((grid.teams - 1 - rank) / league + 1) * columns() * threads_of_a_line * grid.shape.lines;
    bool some_added = false, some_left = false;
    for (int first = 0; first < tasks; first += grid.threads) {
      group.for_each(Kokkos::min(grid.threads, tasks - first), [&](int own) {
        int task = first + own;
        const int line = grid.by_lines.divide_in_place(task), tile = task / threads_of_a_line;
        const TileIndex tile_index(grid, team_at(rank + tile / columns() * league), tile % columns());
        if (!tile_index.inside() || line >= tile_index.live_lines()) return;
        const bool added = add_heads_of<M, may_recompute_heads>(problem, level, tile_index, line,
                                                                task % threads_of_a_line, guard);
        some_added = some_added || added;
        some_left = some_left || !added;
      });
    }
    some_added = group.vote(some_added);
    group.for_each(1, [&](int /*first*/) { some_finished = some_added; });
    return !group.vote(some_left);
  }

  TRISPIKE_INLINE bool finished(int team) const {
    for (int column = 0; column < columns(); ++column) {
      const TileIndex tile_index(grid, team, column);
      for (int line = 0; tile_index.inside() && line < tile_index.live_lines(); ++line) {
        if (!has(level[tile_index.run(line)].flags, Flag::Finished)) return false;
      }
    }
    return true;
  }

  template <class Group>
  TRISPIKE_INLINE void solve(const Group& group, char* memory, int team) const {
    const TileIndex tile_index(grid, team);
    ScratchPlan::Allocator allocator{scratch_plan, memory, 1};
    TileScratch<Scalar, is_factored<AnyForm>> scratch(allocator, grid.shape);
    const typename Access<Group>::Buffers buffers(allocator, grid.shape, scratch);
    const TileOutput<Scalar> output(known_pass(), level, problem.systems,
                                    allocator.allocate<Link>(grid.shape.lines), tile_index.tile());
    Access<Group> access(group, problem, form, tile_index, output, buffers);
    solve_tile(group, scratch, access, output, guard);
  }
};

}  // namespace trispike::detail
