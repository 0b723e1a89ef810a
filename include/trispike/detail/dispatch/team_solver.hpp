// The launches of a solve on a GPU: the lean stage, the general stage for what that refused, and a second
// lean pass for what it deferred.
#pragma once

#include <trispike/detail/dispatch/kernel_set.hpp>
#include <trispike/detail/general/passes.hpp>

namespace trispike::detail {

/// `Built` is a Kernels.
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
    Workspace rest = workspace_;
    const HostScratch after =
        HostScratch{workspace_.memory, workspace_.bytes}.after(memory.bytes_before_levels);
    rest.memory = after.memory, rest.bytes = after.bytes;

    // Rotations take no lean stage, and ranks exchange their records on the host. Those solves take a launch
    // for each step.
    const bool has_lean_stage = elimination_ != Elimination::givens,
               is_queued = has_lean_stage && !batch_.is_share;
    const LevelStack levels(rest, is_queued ? levels_within(route_, set_) : set_.levels, batch_.count(),
                            route_.general_grid.tiles.value());
    const bool has_tails = route_.lean.exchange == Exchange::tails;
    const RedoList redo =
        has_lean_stage ? RedoList{memory.ledger, memory.outcomes, has_tails ? tiles : 0} : RedoList{};
    Level<Scalar> level = tips_of<Scalar>(levels[0]);
    level.tile_rows = route_.general_grid.tile_rows;

    if (has_lean_stage) launch_lean(route_.lean.exchange, memory, redo, level);
    if (route_.general_kind == KernelKind::staged) {
      launch_general<KernelKind::staged>(levels, redo, level, is_queued);
    } else {
      launch_general<KernelKind::direct>(levels, redo, level, is_queued);
    }
    if (has_lean_stage && has_tails) launch_lean(Exchange::records, memory, redo, level);
  }

 private:
  Batch joined_batch() {
    Batch batch = join_axes(problem_, general_form_);
    batch.interleaved = !suits_staging(problem_.arrays, batch);
    batch.is_share = workspace_.rank_records != nullptr;
    return batch;
  }

  template <KernelKind kind, class Kernel>
  void launch(const std::string& label, const Kernel& kernel, int league) const {
    constexpr KernelTuning bounds = Built::template limits<kind>().tuning;
    launch_teams<bounds.max_threads, bounds.resident_threads>(label, exec_, kernel, league);
  }

  void launch_lean(Exchange chosen, const LeanMemory& memory, const RedoList& redo,
                   const Level<Scalar>& level) const {
    static const std::string first_pass = "trispike::lean", second_pass = "trispike::lean_deferred";
    const LeanRoute& lean = route_.lean;
    Built::with_lean_kernel(
        route_.lean_kind == KernelKind::lean_staged, chosen, [&]<KernelKind kind, Exchange exchange>() {
          using Kernel = typename Built::template Lean<kind, exchange>;
          static_assert(Kernel::Mail::half_cards * 8 <= 4 * sizeof(Scalar));
          const Kernel kernel{problem_,
                              lean_form_,
                              lean.grid,
                              Divisor(lean.share_lines),
                              lean.is_shared_out,
                              memory.postcards,
                              workspace_.patience,
                              lean.lookahead,
                              {redo, fresh_salt()},
                              level,
                              guard(),
                              batch_.is_share};
          constexpr bool is_second = exchange == Exchange::records;
          launch<kind>(is_second ? second_pass : first_pass, kernel,
                       is_second ? resident_league(lean.grid, set_.kernels[kind]) : lean.grid.teams);
        });
  }

  template <KernelKind kind>
  void launch_general(const LevelStack& levels, const RedoList& redo, const Level<Scalar>& level,
                      bool is_queued) const {
    static const std::string label = "trispike::general";
    using Kernel = typename Built::template General<kind>;
    const Grid& grid = route_.general_grid;
    const int league = redo.ledger != nullptr ? resident_league(grid, set_.kernels[kind]) : grid.teams;
    Kernel kernel{{problem_, grid, level, Pass::Whole, elimination_, general_form_, redo}};
    if (!is_queued) {
      return run_passes<Scalar>(exec_, problem_.systems, levels, {general_form_.has_corners(), elimination_},
                                [&](Pass pass) {
                                  kernel.step_count = 0;
                                  kernel.add_step(Kernel::of_rows, pass, league);
                                  launch<kind>(label, kernel, league);
                                });
    }
    for (int depth = 0; depth <= levels.depth(); ++depth) {
      kernel.levels[depth].records = tips_of<Scalar>(levels[depth]);
      if (depth == levels.depth()) break;
      kernel.levels[depth].grid = levels[depth].grid;
      kernel.levels[depth].scratch_plan = Kernel::Records::plan_scratch(levels[depth].grid.shape);
    }
    kernel.add_step(Kernel::of_rows, levels.is_empty() ? Pass::Whole : Pass::Reduce, league);
    if (!levels.is_empty()) {
      levels.solve([&](int depth, Pass pass) { kernel.add_step(depth, pass, league); });
      kernel.add_step(Kernel::of_rows, Pass::Finish, league);
    }
    launch<kind>(label, kernel, league);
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
  Route route_ = choose_route(batch_, set_);
};

}  // namespace trispike::detail
