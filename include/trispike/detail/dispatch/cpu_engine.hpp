// The solve on a CPU: threads take panels, and SIMD lanes take their lines.
#pragma once

#include <trispike/detail/dispatch/long_chains.hpp>
#include <trispike/detail/dispatch/panel_kernel.hpp>
#include <trispike/detail/dispatch/turns.hpp>
#include <trispike/detail/general/passes.hpp>

#include <optional>

namespace trispike::detail {

template <class Exec, class Scalar>
class CpuEngine {
  using Kernel = PanelKernel<Scalar>;
  using Scratch = PanelScratch<Scalar>;
  using SharedFactors = FactorArrays<Scalar, Kernel::M>;
  static constexpr int width = pack_width<RealOf<Scalar>>;
  static constexpr PanelLimits limits = panel_limits<Scalar>;

 public:
  /// Enough for any layout and form, and for any sharing of the matrix.
  static std::size_t workspace_bytes(Index rows, Index systems, int threads, bool is_share) {
    PanelGrid grid = cut_tiles({rows, {systems, 1, 1}}, limits, is_share);
    std::size_t slot = 0;
    for (const bool interleaved : {false, true}) {
      if (interleaved && systems == 1) break;
      for (const auto& [with_spikes, with_factors] : {std::pair{true, true}, {false, true}, {false, false}}) {
        if (!with_spikes && !grid.has_whole_systems) continue;
        choose_lanes(grid, interleaved, limits, lane_bytes(grid, with_spikes, with_factors), threads);
        slot = std::max(slot, slot_bytes(grid, with_spikes, with_factors));
      }
    }
    gather_columns(grid, limits, threads);
    if (grid.columns > 1) slot = std::max(slot, slot_bytes(grid, true, true));
    const std::size_t for_rows = shared_factor_bytes(grid) + std::min<Index>(threads, grid.lines()) * slot;
    const std::size_t for_passes = HostScratch::rounded(LevelStack::bytes(tip_level_limits<Scalar>, systems,
                                                                          grid.tiles(), side_bytes(grid))) +
                                   std::max({for_rows, level_scratch_bytes(grid, threads),
                                             is_share ? 0 : turn_bytes(rows, systems, threads)});
    if constexpr (has_long_chains<Scalar>) {
      if (rows > host_whole_rows && !is_share)
        return LongChains<Scalar>::workspace_bytes({rows, {systems, 1, 1}}, threads, for_passes);
    }
    return for_passes;
  }

  static void enqueue(const Exec& exec, const Problem<Scalar>& given, const Form<Scalar>& form,
                      Elimination elimination, const Workspace& workspace) {
    const Systems& systems = given.systems;
    // A few systems may be columns of one matrix, which gain more from sharing their panels.
    if (systems.rows > host_whole_rows && systems.count() > host_panel_columns && has_guard(elimination) &&
        given.arrays.x.row < given.arrays.x.axis[0]) {
      const Turn<Scalar> whole{given, form};
      if (const Index most = systems_in_turn(systems.rows, limits, host_threads(exec));
          most > 0 && whole.has_parts()) {
        solve_in_turns(whole, most, [&](const Turn<Scalar>& turn) {
          return solve(exec, turn.problem, turn.form, elimination, workspace);
        });
        return;
      }
    }
    solve(exec, given, form, elimination, workspace);
  }

 private:
  /// Returns whether it kept any panel between its passes.
  static bool solve(const Exec& exec, Problem<Scalar> given, const Form<Scalar>& form,
                    Elimination elimination, const Workspace& workspace) {
    static const std::string label = "trispike::solve_tiles";
    const Batch batch = join_axes(given, form);
    // On the dominant rows that cyclic reduction is for, diagonal pivoting does not pivot either.
    if (elimination == Elimination::cyclic_reduction) elimination = Elimination::diagonal_pivoting;
    HostProblem<Scalar> problem{given, form, cut_tiles(batch, limits, workspace.rank_records != nullptr),
                                elimination};
    PanelGrid& grid = problem.grid;
    const int threads = host_threads(exec);
    const bool interleaved = batch.extent[0] > 1 && given.arrays.x.axis[0] < given.arrays.x.row;

    Workspace rest = workspace;  // NOLINT(performance-unnecessary-copy-initialization): LongChains changes it
    if constexpr (has_long_chains<Scalar>) {
      if (LongChains<Scalar>::solve(exec, problem, batch, interleaved, rest)) return false;
    }

    KeptPanels kept;
    const auto row_pass = [&](Pass pass, const Level<Scalar>& level, const LevelStack& levels) {
      HostScratch scratch = levels.host_scratch();
      const bool whole = pass == Pass::Whole, with_spikes = !whole || form.has_corners();
      const bool has_sweep =
          has_guard(elimination) || (elimination == Elimination::diffusion && !with_spikes);
      Attempt attempt = has_sweep && level.round == Round::First ? Attempt::packs : Attempt::none;
      if (attempt == Attempt::packs && whole && !given.systems.is_ragged()) {
        if (batch.count() <= host_scalar_systems) attempt = Attempt::scalars;
        if (batch.count() >= host_columns_to_share && batch.one_matrix) attempt = Attempt::shared_factors;
      }
      std::optional<SharedFactors> factors;
      if (attempt == Attempt::shared_factors && !factor(exec, problem, scratch, factors))
        attempt = Attempt::packs;

      const bool with_factors = attempt != Attempt::shared_factors;
      if (attempt != Attempt::scalars)
        choose_lanes(grid, interleaved, limits, lane_bytes(grid, with_spikes, with_factors), threads);
      // A column that LongChains has solved has no rows, and so cannot bring the matrix for the others.
      if (batch.one_matrix && !problem.systems.is_ragged()) gather_columns(grid, limits, threads);
      const auto own_bytes = [&] { return slot_bytes(grid, with_spikes, with_factors); };
      // The scratch may have been planned for another number of threads, or other axes.
      const auto fits = [&] {
        return scratch.bytes / own_bytes() >= std::min<std::size_t>(threads, grid.count());
      };
      if (!fits()) grid.columns = 1;
      while (grid.lanes > width && !fits()) grid.lanes -= width;
      const auto slots = static_cast<int>(std::min<Index>(scratch.slots(own_bytes(), threads), grid.count()));
      if (attempt == Attempt::packs && pass == Pass::Reduce && host_launches_are_synchronous) {
        kept = {scratch.after(std::max(slots * own_bytes(), level_scratch_bytes(grid, threads))),
                kept_bytes(grid), slots};
      }
      const Kernel kernel{&problem,       attempt,     factors ? &*factors : nullptr,
                          pass,           level,       static_cast<char*>(levels.side_memory()),
                          scratch.memory, own_bytes(), kept};
      parallel_for_shares(label, exec, grid.count(), slots, kernel);
    };
    run_passes<Scalar>(exec, problem.systems, {batch.count(), grid.tiles(), grid.tile_rows, side_bytes(grid)},
                       {form.has_corners(), elimination}, rest, row_pass);
    return kept.has_any();
  }

  static std::size_t level_scratch_bytes(const PanelGrid& grid, int threads) {
    return LevelStack::host_scratch_bytes(tip_level_limits<Scalar>, grid.lines() / grid.tiles(), grid.tiles(),
                                          threads);
  }

  /// The arrays of one panel of tiles.
  static std::size_t kept_bytes(const PanelGrid& grid) {
    const int packs = (grid.lanes - 1) / width + 1;
    return Scratch::attempt_bytes(packs * grid.columns, packs, grid.tile_rows, true);
  }

  /// The scratch of a turn of contiguous systems, with room to keep all its panels.
  static std::size_t turn_bytes(Index rows, Index systems, int threads) {
    const Index count = std::min(systems, systems_in_turn(rows, limits, threads));
    if (count == 0) return 0;
    PanelGrid grid = cut_tiles({rows, {count, 1, 1}}, limits, false);
    choose_lanes(grid, false, limits, lane_bytes(grid, true, true), threads);
    const auto busy = static_cast<int>(std::min<Index>(threads, grid.count()));
    return HostScratch::rounded(
               std::max(busy * slot_bytes(grid, true, true), level_scratch_bytes(grid, threads))) +
           KeptPanels::bytes(kept_bytes(grid), (grid.count() - 1) / busy + 1, busy);
  }

  static std::size_t side_bytes(const PanelGrid& grid) {
    return grid.has_whole_systems ? 0 : note_bytes<Scalar>(grid.head_rows);
  }

  static std::size_t lane_bytes(const PanelGrid& grid, bool with_spikes, bool with_factors) {
    return Scratch::attempt_bytes(1, with_factors ? 1 : 0, grid.tile_rows, with_spikes) / width;
  }

  static std::size_t slot_bytes(const PanelGrid& grid, bool with_spikes, bool with_factors) {
    const int packs = (grid.lanes - 1) / width + 1;
    return Scratch::bytes(packs * grid.columns, with_factors ? packs : 0, grid.tile_rows, with_spikes);
  }

  static std::size_t shared_factor_bytes(const PanelGrid& grid) {
    if (!grid.has_whole_systems || grid.lines() < host_columns_to_share) return 0;
    ByteCounter counter;
    SharedFactors(counter, 1, grid.tile_rows, true, true);
    return HostScratch::rounded(counter.used());
  }

  /// Puts the factors of the one matrix at the start of the scratch, which then starts after them.
  static bool factor(const Exec& exec, const HostProblem<Scalar>& problem, HostScratch& scratch,
                     std::optional<SharedFactors>& factors) {
    static const std::string label = "trispike::factor";
    WorkspaceAllocator allocator(scratch.memory, scratch.bytes);
    factors.emplace(allocator, 1, problem.grid.tile_rows, problem.form.has_corners(), true);
    scratch = scratch.after(allocator.used());
    bool passed = false;
    parallel_for_shares(label, exec, 1, 1, [&](Index /*item*/, Index /*share*/) {
      passed = Kernel::factor(problem, *factors, allocator);
    });
    return passed;
  }
};

}  // namespace trispike::detail
