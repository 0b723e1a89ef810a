// The kernel that works on the matrix's rows on a GPU. It is written for any thread group, so a CPU can run
// it.
#pragma once

#include <trispike/detail/backend/team_launch.hpp>
#include <trispike/detail/tridiagonal/gpu/staged_access.hpp>
#include <trispike/detail/tridiagonal/tile/direct_access.hpp>
#include <trispike/detail/tridiagonal/tile/solve_tile.hpp>

namespace trispike::detail {

/// One kernel serves every pass and elimination, so that both passes over a tile run the same instructions.
template <class Scalar, int M, bool Staged, bool ManyColumns, class AnyForm>
struct RowKernel {
  template <class Group>
  using Access = std::conditional_t<Staged, StagedAccess<Scalar, M, ManyColumns, Group, AnyForm>,
                                    DirectAccess<Scalar, M, Group, AnyForm>>;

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
  TRISPIKE_INLINE void operator()(const Group& group, char* memory, int rank, int league) const {
    bool& some_finished = *reinterpret_cast<bool*>(memory);
    const bool has_heads = Staged && effective_pass() == Pass::Finish && level.head_rows > 0;
    if constexpr (Staged && !is_factored<AnyForm>) {
      if (has_heads && add_heads(group, rank, league, some_finished)) return;
    }
    for_each_team(group, grid, rank, league, [&](int place) TRISPIKE_INLINE_LAMBDA {
      if (!(has_heads && some_finished && finished(team_at(place)))) solve(group, memory, team_at(place));
    });
  }

 private:
  TRISPIKE_INLINE Pass effective_pass() const { return is_factored<AnyForm> ? Pass::Whole : pass; }

  /// The second pass runs backwards, to find the first pass's last tiles still in the cache.
  TRISPIKE_INLINE int team_at(int place) const {
    return effective_pass() == Pass::Finish ? grid.teams - 1 - place : place;
  }
  TRISPIKE_INLINE int columns() const { return ManyColumns ? grid.columns : 1; }

  /// Adds the heads of this team's finished tiles, and returns whether all its tiles were finished. A tile
  /// that keeps heads has one line.
  template <class Group>
  TRISPIKE_INLINE bool add_heads(const Group& group, int rank, int league, bool& some_finished) const {
    const int pieces = 2 * level.head_rows / head_piece_rows;
    const int tasks = ((grid.teams - 1 - rank) / league + 1) * columns() * pieces;
    bool some_added = false, some_left = false;
    for (int first = 0; first < tasks; first += grid.threads) {
      group.for_each(Kokkos::min(grid.threads, tasks - first), [&](int task) {
        const int tile = (first + task) / pieces;
        const TileIndex tile_index(grid, team_at(rank + tile / columns() * league), tile % columns());
        if (!tile_index.inside()) return;
        const bool added = add_head_piece(problem, level, tile_index, (first + task) & (pieces - 1));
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
      if (tile_index.inside() && !has(level[tile_index.run(0)].flags, Flag::Finished)) return false;
    }
    return true;
  }

  template <class Group>
  TRISPIKE_INLINE void solve(const Group& group, char* memory, int team) const {
    ScratchPlan::Allocator allocator{scratch_plan, memory, 1};
    TileScratch<Scalar, is_factored<AnyForm>> scratch(allocator, grid.shape);
    const typename Access<Group>::Buffers buffers(allocator, grid.shape, scratch);
    const TileOutput<Scalar> output(effective_pass(), level, problem.systems,
                                    allocator.allocate<Link>(grid.shape.lines));
    Access<Group> access(group, problem, form, TileIndex(grid, team), output, buffers);
    solve_tile(group, scratch, access, output, guard);
  }
};

}  // namespace trispike::detail
