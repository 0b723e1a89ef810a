// The kernels of a solve on a GPU. Each is written for any crew, so a CPU can run them too.
#pragma once

#include <trispike/detail/launch/tuning.hpp>
#include <trispike/detail/tile/direct_access.hpp>
#include <trispike/detail/tile/record_leaves.hpp>
#include <trispike/detail/tile/row_leaves.hpp>
#include <trispike/detail/tile/staged_access.hpp>

namespace trispike::detail {

/// One kernel serves every pass and method, so that both passes over a tile run the same instructions.
template <class Scalar, int M, bool Staged, bool ManyColumns>
struct RowKernel {
  template <class Crew>
  using Access = std::conditional_t<Staged, StagedAccess<Scalar, M, ManyColumns, Crew>,
                                    DirectAccess<Scalar, M, ManyColumns, Crew>>;

  using Link = typename Outlet<Scalar>::Link;

  Problem<Scalar> problem;
  Grid grid;
  Level<Scalar> level;
  Pass pass;
  Method method;

  static std::size_t scratch_bytes(TileShape shape) {
    ByteCounter counter;
    TileScratch<Scalar> scratch(counter, shape);
    [[maybe_unused]] const typename Access<LoopCrew<0>>::Buffers buffers(counter, shape, scratch);
    counter.take<Link>(shape.lines);
    return counter.used();
  }

  /// A league smaller than the grid takes its teams in turn. That is for a second pass which may find
  /// nothing left to do, and then should not cost a team's launch for every tile.
  template <class Crew>
  TRISPIKE_INLINE void operator()(const Crew& crew, char* memory, int rank, int league) const {
    bool mixed = false;
    if (pass == Pass::Finish && level.head_rows > 0) {
      const int turns = (grid.teams - 1 - rank) / league + 1;
      if (!crew.any(turns, [&](int turn) { return !finished(rank + turn * league); })) return;
      mixed = crew.any(turns, [&](int turn) { return finished(rank + turn * league); });
    }
    for (int team = rank;; team += league) {
      if (!mixed || !finished(team)) solve(crew, memory, team);
      if (team >= grid.teams - league) break;
      crew.barrier();
    }
  }

 private:
  /// A tile that keeps heads has one line.
  TRISPIKE_INLINE bool finished(int team) const {
    for (int column = 0; column < (ManyColumns ? grid.columns : 1); ++column) {
      const Site site(grid, team, column);
      if (site.inside() && !has(level[site.run(0)].flags, Flag::Finished)) return false;
    }
    return true;
  }

  template <class Crew>
  TRISPIKE_INLINE void solve(const Crew& crew, char* memory, int team) const {
    Carver carver(memory);
    TileScratch<Scalar> scratch(carver, grid.shape);
    const typename Access<Crew>::Buffers buffers(carver, grid.shape, scratch);
    const Outlet<Scalar> outlet(pass, level, problem.systems, carver.take<Link>(grid.shape.lines));
    Access<Crew> access(crew, problem, Route{grid, team}, outlet, buffers);
    solve_tile(crew, scratch, access, outlet, method);
  }
};

template <class Scalar>
struct RecordKernel {
  using Link = typename Outlet<Scalar>::Link;

  Systems systems;
  Grid grid;
  Level<Scalar> below, level;
  Pass pass;

  static std::size_t scratch_bytes(TileShape shape) {
    ByteCounter counter;
    [[maybe_unused]] const TileScratch<Scalar> scratch(counter, shape);
    counter.take<Link>(shape.lines);
    return counter.used();
  }

  template <class Crew>
  TRISPIKE_INLINE void operator()(const Crew& crew, char* memory, int rank, int /*league*/) const {
    Carver carver(memory);
    const TileScratch<Scalar> scratch(carver, grid.shape);
    const Outlet<Scalar> outlet(pass, level, systems, carver.take<Link>(grid.shape.lines));
    solve_records(crew, scratch, below, Site(grid, rank), outlet);
  }
};

/// Completes the tiles that the first pass finished: x += spike * neighbour, on the spikes' heads.
template <class Scalar>
struct HeadKernel {
  Strided<Scalar> x;
  Systems systems;
  Level<Scalar> level;
  Index extent[system_axes];
  int tile_rows;

  /// One entry of all the heads.
  TRISPIKE_INLINE void operator()(Index entry) const {
    const Index index = entry >> Kokkos::Experimental::countr_zero_builtin(2U * level.head_rows);
    Record<Scalar>& record = level.records[index];
    if (has(record.flags, Flag::Finished))
      add(record, index, static_cast<int>(entry & (2 * level.head_rows - 1)), 1);
  }

  /// Both heads of a record, if it is finished.
  TRISPIKE_INLINE bool add_both(Index index) const {
    Record<Scalar>& record = level.records[index];
    if (!has(record.flags, Flag::Finished)) return false;
    add(record, index, 0, level.head_rows);
    add(record, index, level.head_rows, level.head_rows);
    return true;
  }

  /// Entries first, .., first + count - 1 of a record's heads, all on one side.
  TRISPIKE_INLINE void add(Record<Scalar>& record, Index index, int first, int count) const {
    const Index id = index / level.tiles;
    const Index outer = id / extent[0];
    const Index system[] = {id - outer * extent[0], outer % extent[1], outer / extent[1]};
    const bool tail = first >= level.head_rows;
    const Index row =
        (index - id * level.tiles) * tile_rows + first + (tail ? tile_rows - 2 * level.head_rows : 0);
    const Scalar neighbour = tail ? record.ends().after : record.ends().before;
    const Scalar* spike = level.heads + index * 2 * level.head_rows + first;
    const RealOf<Scalar> unit = has(record.flags, Flag::Shrunk) ? shrink_factor<Scalar> : 1;
    const RealOf<Scalar> inverse_unit = has(record.flags, Flag::Shrunk) ? 1 / shrink_factor<Scalar> : 1;
    const Cursor<Scalar> out{x.at(system, row), x.row};
    const Index number = systems.number(id);
    const Index rows = Kokkos::min(Index{count}, systems.length(number) - row);
    RealOf<Scalar> check = 0;
    for (int k = 0; k < rows; ++k) {
      const Scalar value = times(inverse_unit, mul_add(spike[k], neighbour, times(unit, out[k])));
      out[k] = value;
      check = taint(value, check);
    }
    if (is_tainted(check)) raise_status(systems.status + number, Status::Overflow);
  }
};

}  // namespace trispike::detail
