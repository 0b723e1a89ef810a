// The solve on a CPU: threads over tiles, and SIMD lanes over lines. The algebra, the guard, the tree
// and the levels above it are the GPU's own.
#pragma once

#include <trispike/detail/host/pack_access.hpp>
#include <trispike/detail/host/unpivoted_lines.hpp>
#include <trispike/detail/launch/levels.hpp>

namespace trispike::detail {

template <class Scalar>
struct PackTiles {
  using V = PackOf<Scalar>;
  static constexpr int width = pack_width<RealOf<Scalar>>;
  static constexpr int rows = host_partition_rows<Scalar>;
  static constexpr int max_lanes = host_tile_rows / rows;

  Problem<Scalar> problem;
  Form<Scalar> form;
  Grid grid;
  Level<Scalar> level;
  Pass pass;
  Method method;
  int lines;

  template <bool ManyColumns>
  using Access = PackAccess<Scalar, rows, ManyColumns, host_max_lines>;

  static int most_lines(const Grid& grid, Pass pass) {
    const int lanes = pass == Pass::Whole ? UnpivotedLines<Scalar, Access<false>>::max_lanes : max_lanes;
    return std::min(host_max_lines, lanes / grid.shape.parts);
  }

  Index count() const { return (Index{grid.teams} - 1) / (lines * width) + 1; }

  void operator()(Index tile) const;

 private:
  using Link = typename Outlet<Scalar>::Link;

  template <bool ManyColumns>
  void solve(Index first_team) const {
    const bool attempts = pass == Pass::Whole &&
                          (method == Method::DiagonalPivoting || method == Method::Monotone) &&
                          !form.is_periodic();
    const Solved solved = attempts ? attempt<ManyColumns>(first_team) : Solved::none;
    if (solved == Solved::all) return;
    const int step = max_lanes / grid.shape.parts;
    for (int line = 0; line < lines; line += step)
      sweep<ManyColumns>(first_team + line * width, std::min(step, lines - line), solved == Solved::some);
  }

  // These two are not inlined, so that their large frames take turns on the stack.
  template <bool ManyColumns>
  [[gnu::noinline]] Solved attempt(Index first_team) const {
    Link links[host_max_lines * width];
    const Outlet<Scalar> outlet(pass, level, problem.systems, links);
    Access<ManyColumns> access(problem, form, grid, lines, first_team, outlet);
    return UnpivotedLines(access, PackOutlet<Scalar>(outlet), {lines, grid.shape.parts}).solve();
  }

  template <bool ManyColumns>
  [[gnu::noinline]] void sweep(Index first_team, int own_lines, bool resumes) const {
    const LoopCrew<max_lanes> crew{{own_lines, grid.shape.parts}};
    constexpr int replay_words = ManyColumns ? TileScratch<V>::replay_words : 0;
    // Nodes, flags and replays for each lane, and a state for each line
    alignas(V) char memory[max_lanes * (TileScratch<V>::node_words + 1 + replay_words) * sizeof(V) +
                           host_max_lines * sizeof(LineState<V>)];
    Carver carver(memory);
    TileScratch<V> scratch(carver, crew.shape);
    scratch.replays = carver.take<V>(crew.shape.lanes() * replay_words);
    scratch.replay_stride = replay_words;

    Link links[host_max_lines * width];
    const Outlet<Scalar> outlet(pass, level, problem.systems, links);
    Access<ManyColumns> access(problem, form, grid, own_lines, first_team, outlet, resumes);
    solve_tile(crew, scratch, access, PackOutlet<Scalar>(outlet),
               GuardOf<Scalar>(method, problem.systems.rows, problem.systems.judges_size));
  }
};

template <class Scalar>
void PackTiles<Scalar>::operator()(Index tile) const {
  const Index first_team = tile * lines * width;
  if (pass == Pass::Finish && level.head_rows > 0) {
    bool all_finished = true;
    for (Index team = first_team; team < std::min<Index>(first_team + lines * width, grid.teams); ++team) {
      for (int column = 0; column < grid.columns; ++column) {
        const Site site(grid, static_cast<int>(team), column);
        for (int piece = 0; site.inside() && piece < 2 * level.head_rows / head_piece_rows; ++piece) {
          if (add_head_piece(problem, level, site, piece)) continue;
          all_finished = false;
          break;
        }
      }
    }
    if (all_finished) return;
  }
  if (grid.columns > 1) {
    solve<true>(first_team);
  } else {
    solve<false>(first_team);
  }
}

template <class Exec, class Scalar>
class PackEngine {
  using Tiles = PackTiles<Scalar>;

 public:
  static std::size_t workspace_bytes(Index rows, Index systems, bool /*one_matrix*/) {
    const Grid grid = cut({rows, {systems, 1, 1}, -1}, false, 1);
    return Levels<Scalar>::bytes(systems, grid.tiles.value(), head_rows_of(grid, host_head_rows));
  }

  static void enqueue(const Exec& exec, Problem<Scalar> problem, const Form<Scalar>& form, Method method,
                      const Workspace<Scalar>& workspace) {
    static const std::string label = "trispike::solve_tiles";
    const Batch batch = join_axes(problem, form);
    const bool interleaved =
        batch.extent[0] >= Tiles::width && problem.arrays.x.axis[0] < problem.arrays.x.row;
    const Grid grid = cut(batch, interleaved, exec.concurrency());
    // Interleaved rows are far apart, so a tile takes as much of each as it can.
    const Index spare_lines = grid.teams / (Tiles::width * exec.concurrency());

    const Levels<Scalar> all_levels(workspace, batch.count(), grid.tiles.value(),
                                    head_rows_of(grid, host_head_rows));
    Level<Scalar> level = all_levels.lowest();
    if (!cuts_spikes(method)) level.head_rows = 0;
    level.tile_rows = grid.tile_rows;
    run_passes(exec, problem.systems, form, method, all_levels, [&](Pass pass) {
      const int lines =
          interleaved ? static_cast<int>(std::clamp<Index>(spare_lines, 1, Tiles::most_lines(grid, pass)))
                      : 1;
      const Tiles tiles{problem, form, grid, level, pass, method, lines};
      Kokkos::parallel_for(label, Kokkos::RangePolicy<Exec, Kokkos::IndexType<Index>>(exec, 0, tiles.count()),
                           tiles);
    });
  }

 private:
  static Grid cut(const Batch& batch, bool interleaved, int threads) {
    return cut_rows_for_packs(batch, Tiles::rows, interleaved, Index{4} * threads * Tiles::width);
  }
};

}  // namespace trispike::detail
