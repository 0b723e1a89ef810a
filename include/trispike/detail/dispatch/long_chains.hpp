// Which long chains a CPU gives to OverlappingTiles before its passes, and how it launches them.
#pragma once

#include <trispike/detail/backend/host_threads.hpp>
#include <trispike/detail/lean/cpu/overlapping_tiles.hpp>
#include <trispike/detail/reduction/level_stack.hpp>

namespace trispike::detail {

/// The sweep's bound on the condition number is a sum over all rows. In float it would hardly ever hold.
template <class Scalar>
inline constexpr bool has_long_chains = sizeof(RealOf<Scalar>) == 8;

template <class Scalar>
class LongChains {
  using Lines = PanelRows<Scalar>;
  using Tiles = OverlappingTiles<Scalar>;
  using Crossings = TileCrossings<Scalar>;
  static constexpr int width = Lines::width;

 public:
  /// The outcomes stay while the passes run. The crossings and the scratch lie where the passes later work.
  static std::size_t workspace_bytes(const Batch& batch, int threads, std::size_t for_passes) {
    const PanelGrid grid = cut_overlapping_tiles(batch, panel_limits<Scalar>);
    return outcome_bytes(batch) +
           std::max(for_passes,
                    crossing_bytes(grid) + std::min<Index>(threads, grid.lines()) * pack_bytes(grid));
  }

  /// Returns whether it solved all systems. If it solved only some, `problem` then skips those, and
  /// `workspace` starts after the outcomes.
  template <class Exec>
  static bool solve(const Exec& exec, HostProblem<Scalar>& problem, const Batch& batch, bool interleaved,
                    Workspace& workspace) {
    static const std::string label = "trispike::overlapping_tiles";
    Systems& systems = problem.systems;
    if (batch.rows <= host_whole_rows || workspace.rank_records != nullptr ||
        !has_guard(problem.elimination) || problem.form.has_corners() || systems.is_ragged() ||
        !host_launches_are_synchronous)
      return false;

    // The outcomes are by the systems' ids, since a subset's numbers have gaps. `deferred` marks those that
    // are being tried.
    Outcome* const outcomes =
        WorkspaceAllocator(workspace.memory, workspace.bytes).allocate<Outcome>(batch.count());
    const HostScratch rest = HostScratch{workspace.memory, workspace.bytes}.after(outcome_bytes(batch));
    const int threads = host_threads(exec);
    const auto count_after = [&](Outcome counted, const auto& step) {
      parallel_for_shares(label, exec, batch.count(), threads,
                          [&](Index id, Index /*share*/) { step(id, outcomes[id]); });
      return std::count(outcomes, outcomes + batch.count(), counted);
    };
    const auto choose = [&](Index id, Outcome& outcome) {
      outcome = looks_forgetful(problem, id) ? Outcome::deferred : Outcome::refused;
    };
    if (count_after(Outcome::deferred, choose) == 0) return false;

    HostProblem<Scalar> tiled = problem;
    PanelGrid& grid = tiled.grid = cut_overlapping_tiles(batch, panel_limits<Scalar>);
    Crossings* const crossings =
        WorkspaceAllocator(rest.memory, rest.bytes).allocate<Crossings>(grid.lines());
    const HostScratch scratch = rest.after(crossing_bytes(grid));
    const auto sweep = [&](Outcome taken, const auto& step) {
      choose_lanes(grid, interleaved, panel_limits<Scalar>, pack_bytes(grid) / width, threads);
      const auto slot_bytes = [&] { return grid.lanes / width * pack_bytes(grid); };
      while (grid.lanes > width &&
             scratch.slots(slot_bytes(), threads) < std::min<Index>(threads, grid.count()))
        grid.lanes -= width;
      parallel_for_shares(label, exec, grid.count(), scratch.slots(slot_bytes(), threads),
                          [&, bytes = slot_bytes()](Index panel, Index slot) {
                            WorkspaceAllocator allocator(scratch.memory + slot * bytes, bytes);
                            sweep_panel(tiled, grid[panel], outcomes, taken, crossings, allocator, step);
                          });
    };

    const bool in_place = problem.arrays.f.data == problem.arrays.x.data;
    sweep(Outcome::deferred, [&](Tiles& tiles) { tiles.sweep(!in_place); });
    const Index solved = count_after(Outcome::solved, [&](Index id, Outcome& outcome) {
      if (outcome != Outcome::deferred || !tiles_agree(crossings + id * grid.tiles(), grid.tiles())) return;
      outcome = Outcome::solved;
      systems.status[systems.number(id)] = Status::Ok;
    });
    if (solved == 0) return false;
    if (in_place) {
      grid.tile_rows -= std::exchange(grid.overlap, 0);
      sweep(Outcome::solved, [](Tiles& tiles) { tiles.sweep_again(); });
    }
    systems.skip_solved(outcomes, {1, systems.extent[0], systems.extent[0] * systems.extent[1]});
    workspace.memory = rest.memory;
    workspace.bytes = rest.bytes;
    return solved == batch.count();
  }

 private:
  static std::size_t outcome_bytes(const Batch& batch) {
    return HostScratch::rounded(batch.count() * sizeof(Outcome));
  }
  static std::size_t crossing_bytes(const PanelGrid& grid) {
    return HostScratch::rounded(grid.lines() * sizeof(Crossings));
  }
  static std::size_t pack_bytes(const PanelGrid& grid) {
    return HostScratch::rounded(sizeof(typename Lines::PackFacts) + sizeof(typename Tiles::Mask) +
                                Tiles::bytes_of_a_pack(grid.tile_rows));
  }

  template <class Step>
  static void sweep_panel(const HostProblem<Scalar>& problem, const Panel& panel, const Outcome* outcomes,
                          Outcome taken, Crossings* crossings, WorkspaceAllocator& allocator,
                          const Step& step) {
    const int packs = (panel.lanes - 1) / width + 1;
    auto* const wanted = allocator.allocate<typename Tiles::Mask>(packs);
    Lines lines(problem, panel, allocator.allocate<typename Lines::PackFacts>(packs));
    for (int pack = 0; pack < packs; ++pack) {
      wanted[pack] = typename Tiles::Mask(false);
      for (int lane = 0; lane < lines.live_lanes(pack); ++lane)
        wanted[pack].lanes[lane] = outcomes[lines.line_of(pack, lane).system] == taken ? -1 : 0;
    }
    Tiles tiles(lines, wanted, crossings, allocator);
    step(tiles);
  }

  /// Guesses from the rows in the middle of a system whether its tiles will agree. Only its speed and its
  /// rounding depend on the guess. Dominant rows are faster in the lean stage. Where f is zero, x is only the
  /// tail of far sources, which a tile cannot know. Otherwise a sweep must forget its start within
  /// host_forgetting_rows.
  static bool looks_forgetful(const HostProblem<Scalar>& problem, Index id) {
    using Real = RealOf<Scalar>;
    constexpr int most_rows = 160;
    constexpr Real slowest_decay = 0.75, first_limit = 0x1p12, forgotten = 0x1p-52;
    const Systems& systems = problem.systems;
    const Form<Scalar>& form = problem.form;
    const Coordinates system = systems.coordinates(id);
    const SystemOffsets place = form.place_of(system, system.dot(systems.number_stride), systems.rows);
    const Scalar shift = form.shift_of(system);
    const Index middle = systems.rows / 2;

    bool is_wild = false, has_source = false;
    for (Index i = middle; i < middle + host_sampled_rows; ++i) {
      const Row<Scalar> row = form.row(place, shift, i);
      is_wild =
          is_wild || moderate_modulus(row.a) + moderate_modulus(row.c) > Real(1.1) * moderate_modulus(row.b);
      has_source =
          has_source || magnitude(load_entry(problem.arrays.f.at(problem.grid.coordinates(id).index, i))) > 0;
    }
    if (!is_wild || !has_source) return false;

    ExchangingSweep<Scalar> sweep;
    sweep.step(Scalar(0), Scalar(1), Scalar(0), Scalar(1));
    Real limit = first_limit;
    for (Index i = middle; i < middle + most_rows; ++i, limit *= slowest_decay) {
      const Row<Scalar> row = form.row(place, shift, i);
      sweep.step(row.a, row.b, row.c, Scalar(0));
      const Real left = magnitude(sweep.memory().rhs);
      if (left <= forgotten) return true;
      if (!(left <= limit)) break;
    }
    return false;
  }
};

}  // namespace trispike::detail
