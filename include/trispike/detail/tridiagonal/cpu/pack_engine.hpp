// The solve on a CPU: threads over tiles, and SIMD lanes over lines. The algebra, the guard, the tree
// and the levels above it are the GPU's own.
#pragma once

#include <trispike/detail/tridiagonal/cpu/pack_access.hpp>
#include <trispike/detail/tridiagonal/cpu/unpivoted_lines.hpp>
#include <trispike/detail/tridiagonal/levels/passes.hpp>
#include <trispike/detail/tridiagonal/tile/solve_tile.hpp>

namespace trispike::detail {

template <class Scalar>
struct PackTiles {
  using V = PackOf<Scalar>;
  static constexpr int width = pack_width<RealOf<Scalar>>;
  static constexpr int rows = host_partition_rows<Scalar>;
  static constexpr int max_partitions = host_tile_rows / rows;

  Problem<Scalar> problem;
  Form<Scalar> form;
  Grid grid;
  Level<Scalar> level;
  Pass pass;
  Elimination elimination;
  int lines;
  char* scratch_memory;
  std::size_t slot_bytes;  ///< Each thread's part of the scratch

  template <bool ManyColumns>
  using Access = PackAccess<Scalar, rows, ManyColumns, host_max_lines>;

  static int most_lines(const Grid& grid, Pass pass) {
    const int partitions =
        pass == Pass::Whole ? UnpivotedLines<Scalar, Access<false>>::max_partitions : max_partitions;
    return std::min(host_max_lines, partitions / grid.shape.parts);
  }

  Index count() const { return (Index{grid.teams} - 1) / (lines * width) + 1; }

  /// What a thread needs for a tile. The attempt and the sweeps use it in turn.
  static std::size_t scratch_bytes(TileShape shape, Pass pass, bool many_columns) {
    return HostScratch::rounded(many_columns ? scratch_bytes<true>(shape, pass)
                                             : scratch_bytes<false>(shape, pass));
  }

  void operator()(Index tile, Index slot) const;

 private:
  using Link = typename TileOutput<Scalar>::Link;

  template <bool ManyColumns, template <class, int, bool> class... Partitions>
  static constexpr std::size_t largest_state =
      std::max({sizeof(typename RowLeaves<Partitions, Access<ManyColumns>>::State)...});
  template <bool ManyColumns>
  using Group = SerialGroup<largest_state<ManyColumns, DiagonalPivoting, CyclicReduction, Givens, Diffusion>>;

  template <bool ManyColumns>
  struct SolverScratch {
    TileScratch<V> tile;
    char* states;

    template <class Allocator>
    SolverScratch(Allocator& allocator, TileShape shape) : tile(allocator, shape) {
      tile.replay_stride = ManyColumns ? TileScratch<V>::replay_words : 0;
      tile.replays = allocator.template allocate<V>(shape.partitions() * tile.replay_stride);
      states = allocator.template allocate<char>(shape.partitions() * Group<ManyColumns>::state_bytes);
    }
  };

  template <bool ManyColumns>
  static std::size_t scratch_bytes(TileShape shape, Pass pass) {
    ByteCounter sweep;
    SolverScratch<ManyColumns>(sweep, {std::min(shape.lines, max_partitions / shape.parts), shape.parts});
    const std::size_t attempt = UnpivotedLines<Scalar, Access<ManyColumns>>::scratch_bytes(shape);
    return std::max(sweep.used(), pass == Pass::Whole ? attempt : 0);
  }

  template <bool ManyColumns>
  void solve(Index first_team, char* memory) const {
    const bool attempts =
        pass == Pass::Whole &&
        (elimination == Elimination::diagonal_pivoting || elimination == Elimination::monotone) &&
        !form.has_corners();
    const Solved solved = attempts ? attempt<ManyColumns>(first_team, memory) : Solved::none;
    if (solved == Solved::all) return;
    const int step = max_partitions / grid.shape.parts;
    for (int line = 0; line < lines; line += step)
      sweep<ManyColumns>(first_team + line * width, std::min(step, lines - line), solved == Solved::some,
                         memory);
  }

  // These two are not inlined, so that their frames take turns on the stack, and `memory` is known to be
  // theirs alone.
  template <bool ManyColumns>
  [[gnu::noinline]] Solved attempt(Index first_team, char* __restrict memory) const {
    Link links[host_max_lines * width];
    const TileOutput<Scalar> output(pass, level, problem.systems, links);
    Access<ManyColumns> access(problem, form, grid, lines, first_team, output);
    return UnpivotedLines(access, PackOutput<Scalar>(output), {lines, grid.shape.parts}, memory).solve();
  }

  template <bool ManyColumns>
  [[gnu::noinline]] void sweep(Index first_team, int own_lines, bool resumes, char* __restrict memory) const {
    const TileShape shape{own_lines, grid.shape.parts};
    BumpAllocator allocator(memory);
    const SolverScratch<ManyColumns> scratch(allocator, shape);
    const Group<ManyColumns> group{shape, scratch.states};

    Link links[host_max_lines * width];
    const TileOutput<Scalar> output(pass, level, problem.systems, links);
    Access<ManyColumns> access(problem, form, grid, own_lines, first_team, output, resumes);
    solve_tile(group, scratch.tile, access, PackOutput<Scalar>(output),
               GuardOf<Scalar>(elimination, problem.systems.rows, problem.systems.checks_solution_size));
  }
};

template <class Scalar>
void PackTiles<Scalar>::operator()(Index tile, Index slot) const {
  const Index first_team = tile * lines * width;
  if (pass == Pass::Finish && level.head_rows > 0) {
    bool all_finished = true;
    for (Index team = first_team; team < std::min<Index>(first_team + lines * width, grid.teams); ++team) {
      for (int column = 0; column < grid.columns; ++column) {
        const TileIndex tile_index(grid, static_cast<int>(team), column);
        for (int piece = 0; tile_index.inside() && piece < 2 * level.head_rows / head_piece_rows; ++piece) {
          if (add_head_piece(problem, level, tile_index, piece)) continue;
          all_finished = false;
          break;
        }
      }
    }
    if (all_finished) return;
  }
  char* const memory = scratch_memory + slot * slot_bytes;
  if (grid.columns > 1) {
    solve<true>(first_team, memory);
  } else {
    solve<false>(first_team, memory);
  }
}

template <class Exec, class Scalar>
class PackEngine {
  using Tiles = PackTiles<Scalar>;

 public:
  /// Enough for any layout, and any sharing of the matrix.
  static std::size_t workspace_bytes(Index rows, Index systems, int threads) {
    const Grid grid = cut({rows, {systems, 1, 1}, -1}, false, 1);
    const int tiles = grid.tiles.value();
    // Rows that go on in another rank are never solved whole, and then need no more than this.
    const Pass pass = tiles == 1 ? Pass::Whole : Pass::Reduce;
    const int lines = systems >= Tiles::width ? lines_for(grid, pass, threads) : 1;
    const Index slots = std::min<Index>(threads, (Index{grid.teams} - 1) / Tiles::width + 1);
    const std::size_t for_rows = slots * Tiles::scratch_bytes({lines, grid.shape.parts}, pass, systems > 1);
    constexpr LevelLimits limits = tip_level_limits<Scalar>;
    const std::size_t for_heads = head_bytes(head_rows_of(grid, host_head_rows), sizeof(Scalar));
    return HostScratch::rounded(LevelStack::bytes(limits, systems, tiles, for_heads)) +
           std::max(for_rows, LevelStack::host_scratch_bytes(limits, systems, tiles, threads));
  }

  static void enqueue(const Exec& exec, Problem<Scalar> problem, const Form<Scalar>& form,
                      Elimination elimination, const Workspace& workspace) {
    static const std::string label = "trispike::solve_tiles";
    const Batch batch = join_axes(problem, form);
    const bool interleaved =
        batch.extent[0] >= Tiles::width && problem.arrays.x.axis[0] < problem.arrays.x.row;
    const int threads = host_threads(exec);
    const Grid grid = cut(batch, interleaved, threads);

    const auto row_pass = [&](Pass pass, const Level<Scalar>& level, HostScratch scratch) {
      const auto slot_bytes = [&](int lines) {
        return Tiles::scratch_bytes({lines, grid.shape.parts}, pass, grid.columns > 1);
      };
      // The scratch may have been planned for another number of threads. It has one slot for one line.
      int lines = interleaved ? lines_for(grid, pass, threads) : 1;
      while (lines > 1 && scratch.slots(slot_bytes(lines), threads) < threads) --lines;
      const Tiles tiles{problem,          form, grid, level, pass, elimination, lines, scratch.memory,
                        slot_bytes(lines)};
      parallel_for_shares(label, exec, tiles.count(), scratch.slots(tiles.slot_bytes, threads), tiles);
    };
    run_passes<Scalar>(exec, problem.systems, grid, head_rows_of(grid, host_head_rows),
                       {form.has_corners(), elimination}, workspace, row_pass);
  }

 private:
  /// Interleaved rows are far apart, so a tile takes as much of each as it can.
  static int lines_for(const Grid& grid, Pass pass, int threads) {
    return std::clamp(grid.teams / (Tiles::width * threads), 1, Tiles::most_lines(grid, pass));
  }

  static Grid cut(Batch batch, bool interleaved, int threads) {
    // A pack reads neighbouring tiles at once. A power of two apart, they would share the cache's sets.
    const int most =
        Tiles::max_partitions - (batch.rows > schedule_tuning::max_balanced_tiles * host_tile_rows ? 1 : 0);
    const TileShape shape{1, balanced_parts((batch.rows - 1) / Tiles::rows + 1, most)};
    batch.interleaved = interleaved;
    return make_grid(batch, shape, Tiles::rows, shape.parts, batch.shared_axis,
                     Index{4} * threads * Tiles::width);
  }
};

}  // namespace trispike::detail
