// The launches of a solve on a GPU: the lean stage, the general stage for what that refused, and a second
// lean pass for what it deferred. Systems of one tile take one launch.
#pragma once

#include <trispike/detail/backend/direct_launch.hpp>
#include <trispike/detail/dispatch/kernel_set.hpp>
#include <trispike/detail/general/passes.hpp>

namespace trispike::detail {

/// `Built` is an instance of the template Kernels; see dispatch/kernel_set.hpp.
template <class Exec, class Scalar, class Built, class LeanForm, class GeneralForm>
class TeamSolver {
 public:
  TeamSolver(const Exec& exec, const Problem<Scalar>& problem, const LeanForm& lean_form,
             const GeneralForm& general_form, Elimination elimination, const Workspace& workspace)
      : exec_(exec),
        problem_(problem),
        lean_form_(lean_form),
        general_form_(general_form),
        elimination_(elimination),
        workspace_(workspace) {}

  void enqueue() const {
    WorkspaceAllocator allocator(workspace_.memory, workspace_.bytes);
    const int tiles = route_.lean.grid.tiles.value();
    const LeanMemory memory(allocator, route_.lean.exchange, batch_.count(), tiles, sizeof(Scalar));
    // Rotations take no lean stage.
    const bool has_lean_stage = elimination_ != Elimination::givens;
    const Leftovers& leftovers = workspace_.leftovers;
    if (route_.lean.exchange == Exchange::whole && !leftovers) {
      Outcome* const outcomes = has_lean_stage ? memory.outcomes : nullptr;
      return Built::with_whole_kernel(
          route_.general_kind, [&]<KernelKind kind>() { this->template launch_whole<kind>(outcomes); });
    }

    Workspace rest = workspace_;
    const HostScratch after =
        HostScratch{workspace_.memory, workspace_.bytes}.after(memory.bytes_before_levels);
    rest.memory = after.memory, rest.bytes = after.bytes;

    // The queue needs the lean stage's ledger, and ranks exchange their records on the host. Other solves
    // take a launch for each step.
    const bool is_queued = has_lean_stage && !batch_.is_share;
    const LevelStack levels(rest, is_queued ? levels_within(route_, set_) : set_.levels, batch_.count(),
                            route_.general_grid.tiles.value(), is_queued ? seam_bytes(route_, set_) : 0);

    Level<Scalar> level = level_above<Scalar>(levels, {Step::rows, Pass::Reduce, Round::First});
    level.tile_rows = route_.general_grid.tile_rows;
    if (leftovers) {
      level.redo = {leftovers.ledger, leftovers.outcomes};
    } else if (has_lean_stage) {
      level.redo = {memory.ledger, memory.outcomes, route_.lean.exchange == Exchange::tails ? tiles : 0};
      launch_lean(route_.lean.exchange, memory, level);
    }
    if (route_.general_kind == KernelKind::staged) {
      launch_general<KernelKind::staged>(levels, memory, level, is_queued);
    } else {
      launch_general<KernelKind::direct>(levels, memory, level, is_queued);
    }
  }

 private:
  Batch joined_batch() {
    Batch batch = join_axes(problem_, general_form_);
    batch.interleaved = !suits_staging(problem_, batch);
    batch.is_share = workspace_.rank_records != nullptr;
    return batch;
  }

  /// A launch that follows another is direct, since it usually ends at once and should cost little.
  template <KernelKind kind, bool IsDirect, class Kernel>
  void launch(const std::string& label, const Kernel& kernel, int league) const {
    constexpr KernelTuning bounds = Built::template limits<kind>().tuning;
    if constexpr (IsDirect) {
      launch_directly<bounds.max_threads, bounds.resident_threads>(label, exec_, kernel, league);
    } else {
      launch_teams<bounds.max_threads, bounds.resident_threads>(label, exec_, kernel, league);
    }
  }

  template <KernelKind kind>
  void launch_whole(Outcome* outcomes) const {
    static const std::string label = "trispike::solve_tiles";
    const Grid& grid = route_.general_grid;
    using Kernel = typename Built::template Whole<kind>;
    const Kernel kernel{{problem_, grid, {}, Pass::Whole, elimination_, general_form_}, lean_form_, outcomes};
    launch<kind, Kernel::is_large>(label, kernel, grid.teams);
  }

  void launch_lean(Exchange chosen, const LeanMemory& memory, const Level<Scalar>& level) const {
    static const std::string first_pass = "trispike::lean", second_pass = "trispike::lean_deferred";
    const LeanRoute& lean = route_.lean;
    Built::with_lean_kernel(route_.lean_kind, chosen, [&]<KernelKind kind, Exchange exchange>() {
      using Kernel = typename Built::template Lean<kind, exchange>;
      static_assert(Kernel::Mail::half_cards * 8 <= 4 * sizeof(Scalar));
      constexpr bool is_second = exchange == Exchange::records;
      // No team of the second pass waits, so all teams that share cache lines can run side by side.
      const Grid grid =
          is_second ? make_grid(batch_, lean.grid.shape, Built::lean_rows, lean.grid.threads) : lean.grid;
      const Kernel kernel{problem_,
                          lean_form_,
                          grid,
                          Divisor(lean.share_lines),
                          lean.is_shared_out,
                          memory.postcards,
                          workspace_.patience,
                          lean.lookahead,
                          {level.redo, fresh_salt()},
                          level,
                          guard(),
                          batch_.is_share};
      launch<kind, is_second>(is_second ? second_pass : first_pass, kernel,
                              is_second ? resident_league(grid, set_.kernels[kind]) : grid.teams);
    });
  }

  /// Launches the general stage, and the second lean pass once the levels have given the deferred
  /// tiles their ends.
  template <KernelKind kind>
  void launch_general(const LevelStack& levels, const LeanMemory& memory, const Level<Scalar>& level,
                      bool is_queued) const {
    static const std::string label = "trispike::general";
    using Kernel = typename Built::template General<kind>;
    const Grid& grid = route_.general_grid;
    const int league = level.redo.ledger != nullptr ? resident_league(grid, set_.kernels[kind]) : grid.teams;
    const bool has_tails = level.redo.tiles > 0;
    Kernel kernel{{problem_, grid, level, Pass::Whole, elimination_, general_form_}};
    for (int depth = 0; depth <= levels.depth(); ++depth) {
      const LevelStack::Level& own = levels[depth];
      kernel.levels[depth] = {static_cast<Record<Scalar>*>(own.records), own.tiles, own.grid, {}};
      if (is_queued && depth < levels.depth())
        kernel.levels[depth].scratch_plan = Kernel::Records::plan_scratch(own.grid.shape);
    }
    if (is_queued) {
      constexpr std::size_t cards_of_a_tip = sizeof(Scalar);
      static_assert(sizeof(Record<Scalar>) <= cards_of_a_tip * sizeof(Postcard));
      if (has_tails) kernel.shifted_records = reinterpret_cast<Record<Scalar>*>(memory.postcards);
      if (Kernel::has_seam_exchange && seam_bytes(route_, set_) > 0 &&
          elimination_ == Elimination::diagonal_pivoting)
        kernel.seams = {static_cast<Postcard*>(levels.side_memory()), workspace_.patience};
      for (const Step& step : levels.steps(later_rounds(elimination_, false))) kernel.add_step(step, league);
      launch<kind, true>(label, kernel, league);
      if (has_tails) launch_lean(Exchange::records, memory, level);
      return;
    }
    run_passes<Scalar>(exec_, problem_.systems, levels, grid.tile_rows,
                       {general_form_.has_corners(), elimination_}, workspace_,
                       [&](Pass pass, const Level<Scalar>& above) {
                         kernel.step_count = 0;
                         kernel.add_step({Step::rows, pass, above.round}, league);
                         launch<kind, true>(label, kernel, league);
                         if (has_tails && pass == Pass::Finish) launch_lean(Exchange::records, memory, level);
                       });
  }

  GuardOf<Scalar> guard() const {
    return {elimination_, problem_.systems.rows, problem_.systems.checks_solution_size};
  }

  const Exec& exec_;
  Problem<Scalar> problem_;
  const LeanForm& lean_form_;
  const GeneralForm& general_form_;
  Elimination elimination_;
  const Workspace& workspace_;
  Batch batch_ = joined_batch();
  KernelSet set_ = Built::on(device_traits(exec_));
  Route route_ = (workspace_.leftovers ? route_of_leftovers : choose_route)(batch_, set_, workspace_.bytes);
};

}  // namespace trispike::detail
