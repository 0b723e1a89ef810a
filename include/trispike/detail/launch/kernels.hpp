// The kernels of a solve on a GPU. Each is written for any crew, so a CPU can run them too.
#pragma once

#include <trispike/detail/launch/tuning.hpp>
#include <trispike/detail/tile/direct_access.hpp>
#include <trispike/detail/tile/record_leaves.hpp>
#include <trispike/detail/tile/row_leaves.hpp>
#include <trispike/detail/tile/spike_heads.hpp>
#include <trispike/detail/tile/staged_access.hpp>

namespace trispike::detail {

/// A league smaller than the grid takes its teams in turn.
template <class Crew, class Function>
TRISPIKE_INLINE void in_turn(const Crew& crew, const Grid& grid, int rank, int league,
                             const Function& function) {
  for (;; rank += league) {
    function(rank);
    if (rank >= grid.teams - league) break;
    crew.barrier();
  }
}

/// One kernel serves every pass and method, so that both passes over a tile run the same instructions.
template <class Scalar, int M, bool Staged, bool ManyColumns, class AnyForm>
struct RowKernel {
  template <class Crew>
  using Access = std::conditional_t<Staged, StagedAccess<Scalar, M, ManyColumns, Crew, AnyForm>,
                                    DirectAccess<Scalar, M, Crew, AnyForm>>;

  using Link = typename Outlet<Scalar>::Link;

  Problem<Scalar> problem;
  Grid grid;
  Level<Scalar> level;
  Pass pass;
  Method method;
  AnyForm form;
  GuardOf<Scalar> guard{method, problem.systems.rows, problem.systems.judges_size};
  ScratchPlan scratch_plan = plan_scratch(grid.shape);

  static ScratchPlan plan_scratch(TileShape shape) {
    ScratchPlan plan;
    plan.take<bool>(1);  // some_finished, for which no register is left
    TileScratch<Scalar, is_factored<AnyForm>> scratch(plan, shape);
    [[maybe_unused]] const typename Access<LoopCrew<0>>::Buffers buffers(plan, shape, scratch);
    plan.take<Link>(shape.lines);
    return plan;
  }

  /// A second pass may find only heads left to add, and then should not cost a team's launch for every
  /// tile; so it gets a small league.
  template <class Crew>
  TRISPIKE_INLINE void operator()(const Crew& crew, char* memory, int rank, int league) const {
    bool& some_finished = *reinterpret_cast<bool*>(memory);
    const bool has_heads = Staged && own_pass() == Pass::Finish && level.head_rows > 0;
    if constexpr (Staged && !is_factored<AnyForm>) {
      if (has_heads && add_heads(crew, rank, league, some_finished)) return;
    }
    in_turn(crew, grid, rank, league, [&](int place) TRISPIKE_INLINE_LAMBDA {
      if (!(has_heads && some_finished && finished(team_at(place)))) solve(crew, memory, team_at(place));
    });
  }

 private:
  TRISPIKE_INLINE Pass own_pass() const { return is_factored<AnyForm> ? Pass::Whole : pass; }

  /// The second pass runs backwards, to find the first pass's last tiles still in the cache.
  TRISPIKE_INLINE int team_at(int place) const {
    return own_pass() == Pass::Finish ? grid.teams - 1 - place : place;
  }
  TRISPIKE_INLINE int columns() const { return ManyColumns ? grid.columns : 1; }

  /// Tells whether that completes all this team's tiles. A tile that keeps heads has one line.
  template <class Crew>
  TRISPIKE_INLINE bool add_heads(const Crew& crew, int rank, int league, bool& some_finished) const {
    const int pieces = 2 * level.head_rows / head_piece_rows;
    const int tasks = ((grid.teams - 1 - rank) / league + 1) * columns() * pieces;
    bool some_added = false, some_left = false;
    for (int first = 0; first < tasks; first += grid.threads) {
      crew.each(Kokkos::min(grid.threads, tasks - first), [&](int task) {
        const int tile = (first + task) / pieces;
        const Site site(grid, team_at(rank + tile / columns() * league), tile % columns());
        if (!site.inside()) return;
        const bool added = add_head_piece(problem, level, site, (first + task) & (pieces - 1));
        some_added = some_added || added;
        some_left = some_left || !added;
      });
    }
    some_added = crew.vote(some_added);
    crew.each(1, [&](int /*first*/) { some_finished = some_added; });
    return !crew.vote(some_left);
  }

  TRISPIKE_INLINE bool finished(int team) const {
    for (int column = 0; column < columns(); ++column) {
      const Site site(grid, team, column);
      if (site.inside() && !has(level[site.run(0)].flags, Flag::Finished)) return false;
    }
    return true;
  }

  template <class Crew>
  TRISPIKE_INLINE void solve(const Crew& crew, char* memory, int team) const {
    ScratchPlan::Follower carver{scratch_plan, memory, 1};
    TileScratch<Scalar, is_factored<AnyForm>> scratch(carver, grid.shape);
    const typename Access<Crew>::Buffers buffers(carver, grid.shape, scratch);
    const Outlet<Scalar> outlet(own_pass(), level, problem.systems, carver.take<Link>(grid.shape.lines));
    Access<Crew> access(crew, problem, form, Site(grid, team), outlet, buffers);
    solve_tile(crew, scratch, access, outlet, guard);
  }
};

/// `Merge` is DiffusionMerge, or GivensMerge for all other forms.
template <class Scalar, class Merge>
struct RecordKernel {
  using Scratch = RecordScratch<Merge, Scalar>;
  using Link = typename Outlet<Scalar>::Link;

  Systems systems;
  Grid grid;
  Level<Scalar> below, level;
  Pass pass;
  bool periodic;
  GuardOf<Scalar> guard;
  ScratchPlan scratch_plan = plan_scratch(grid.shape);

  static ScratchPlan plan_scratch(TileShape shape) {
    ScratchPlan plan;
    [[maybe_unused]] const Scratch scratch(plan, shape);
    plan.take<Link>(shape.lines);
    return plan;
  }

  template <class Crew>
  TRISPIKE_INLINE void operator()(const Crew& crew, char* memory, int rank, int league) const {
    ScratchPlan::Follower carver{scratch_plan, memory};
    const Scratch scratch(carver, grid.shape);
    const Outlet<Scalar> outlet(pass, level, systems, carver.take<Link>(grid.shape.lines));
    in_turn(crew, grid, rank, league, [&](int team) TRISPIKE_INLINE_LAMBDA {
      solve_records<merge_tips<Scalar>, Merge>(crew, scratch, below, Site(grid, team), outlet, periodic,
                                               guard);
    });
  }
};

}  // namespace trispike::detail
