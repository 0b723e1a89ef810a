// Takes a batch of bands or blocks through its stages, on a CPU or on a GPU. Lean stages may come first:
// kept factors, or a GPU's nested dissection and its kernels for whole systems or for copies of them. The
// rounds of phases.hpp then solve what those have left.
#pragma once

#include "copied/solver.hpp"
#include "cut/replay_launcher.hpp"
#include "device_launcher.hpp"
#include "host/grouped_chain.hpp"
#include "host/pivoted_layout.hpp"
#include "host_launcher.hpp"
#include "length_choice.hpp"
#include "schedule.hpp"
#include "whole/solver.hpp"

namespace trispike::detail::wide {

/// `on_gpu` is a parameter so that tests can run a GPU's kernels on an execution space of the host.
template <class Exec, class N, bool on_gpu = !runs_on_host<Exec>>
class Solver {
 public:
  static Machine machine() {
    if constexpr (on_gpu) {
      return {sizeof(N),
              0,
              true,
              widest_merged<N>,
              widest_whole_band<N>,
              largest_front(false),
              largest_front(true),
              widest_replayed<N>,
              RealNumber<N>};
    } else {
      Machine cpu{sizeof(N), HostKernels<N>::pack_lanes(), HostKernels<N>::packs_round_alike()};
      if constexpr (RealNumber<N>) {
        if (cpu.packs_round_alike) cpu.grouped_pool_bytes = GroupedChain<PlainOf<N>>::pool_bytes;
      }
      return cpu;
    }
  }

  /// See Engine::kept_bytes().
  static std::size_t kept_bytes(const MatrixShape& matrix, const Settings& settings) {
    const auto bytes_of = [&](const MatrixShape& own) {
      MatrixShape pinned = own;
      pinned.has_plain_entries = false;
      if (outruns_kept_factors(own, settings, machine()) && outruns_kept_factors(pinned, settings, machine()))
        return std::size_t{0};
      const Schedule schedule = make_schedule(Task::factor, own, settings, machine());
      if (schedule.layout.shape.merges) return LastingFactors(schedule.layout, own.stairs).bytes(sizeof(N));
      const bool are_used =
          own.is_shared || (on_gpu ? replays_each_line<N>(schedule.layout, settings.planned_systems) &&
                                         !dissection_of(own, settings, machine())
                                   : !(own.is_ragged && own.is_ring));
      return are_used ? schedule.kept_bytes() : 0;
    };
    std::size_t most = bytes_of(matrix);
    // A later band may be narrower, and then have merged factors, which may be larger.
    const Stairs stairs = matrix.stairs;
    for (int reach = 1; stairs.rows == 1 && reach <= std::min(stairs.reach(), machine().widest_replayed);
         ++reach) {
      MatrixShape narrower = matrix;
      narrower.stairs = {std::min(stairs.below, reach), std::min(stairs.above, reach), 1};
      if (has_merged_factors(narrower, settings, machine())) most = std::max(most, bytes_of(narrower));
    }
    return most;
  }

  /// See Engine::factor().
  static void factor(const Exec& exec, const Problem<N>& problem, const Settings& settings,
                     std::span<char> workspace, char* kept) {
    const Solver solver(exec, problem, settings, workspace, nullptr);
    if (problem.method != Method::Givens && !solver.outruns_factors()) solver.keep_factors(kept);
  }

  /// See Engine::solve().
  static void solve(const Exec& exec, const Problem<N>& problem, const Settings& settings,
                    std::span<char> workspace, char* kept, const RankShare* ranks) {
    if (problem.method == Method::Givens || ranks != nullptr)
      return solve_in_rounds(exec, problem, settings, workspace, ranks);
    const Solver solver(exec, problem, settings, workspace, ranks);
    const bool is_dissected = solver.dissects(kept);
    if (!is_dissected) return solver.run_rounds(solver.run_lean_stages(kept));
    Problem<N> left = problem;
    left.leftovers.outcomes = solver.outcomes_;
    const Solver rest(exec, left, settings, workspace, ranks);
    rest.run_rounds(rest.run_lean_stages(nullptr));
  }

  /// A solve without any lean stage.
  static void solve_in_rounds(const Exec& exec, const Problem<N>& problem, const Settings& settings,
                              std::span<char> workspace, const RankShare* ranks) {
    Solver(exec, problem, settings, workspace, ranks).run_rounds(false);
  }

 private:
  Solver(const Exec& exec, const Problem<N>& problem, const Settings& settings, std::span<char> workspace,
         const RankShare* ranks)
      : exec_(exec),
        problem_(problem),
        settings_(settings),
        ranks_(ranks),
        matrix_(shape_of(problem, ranks)),
        outcomes_(problem.leftovers ? problem.leftovers.outcomes
                                    : reinterpret_cast<Outcome*>(workspace.data())),
        room_(workspace.subspan(outcome_bytes(settings))) {}

  static constexpr int largest_front(bool has_blocks) {
    int largest = 0;
    for (const FrontTuning& tuning : front_tunings<N>) {
      if (tuning.has_blocks == has_blocks) largest = std::max(largest, tuning.size);
    }
    return largest;
  }

  Schedule schedule(Task task, bool has_outcomes = false) const {
    return make_schedule(task, matrix_, settings_, machine(), has_outcomes);
  }

  bool outruns_factors() const { return outruns_kept_factors(matrix_, settings_, machine()); }

  WholeSolver<Exec, N> whole_solver(const Problem<N>& problem, char* kept) const {
    return {exec_, problem, schedule(Task::replay).layout, room_, kept, outcomes_, settings_.reproducible};
  }

  void keep_factors(char* kept) const {
    const Schedule factoring = schedule(Task::factor);
    if constexpr (on_gpu) {
      if (!matrix_.is_shared) return whole_solver(problem_, kept).factor();
      if (factoring.layout.shape.merges) {
        static const std::string label = "trispike::keep_factors";
        const KeepLastingFactors<N> copy{
            factor_in_workspace(factoring), kept, MergedFactors(factoring.layout).triangles.kept_words,
            LastingFactors(factoring.layout, matrix_.stairs).triangles.kept_words};
        return for_each_item(label, exec_, copy.items(), copy);
      }
    }
    factor(factoring, kept, room_);
  }

  /// Returns the factors, which take the start of the workspace.
  char* factor_in_workspace(const Schedule& factoring) const {
    const std::size_t bytes = factoring.kept_bytes();
    char* const made =
        WorkspaceAllocator(room_.data(), room_.size()).allocate<char>(static_cast<Index>(bytes));
    factor(factoring, made, room_.subspan(bytes));
    return made;
  }

  void factor(const Schedule& factoring, char* kept, std::span<char> room) const {
    Problem<N> distinct = problem_;
    if (matrix_.is_shared) std::fill_n(distinct.systems.extent, system_axes, 1);
    run(Task::factor, factoring, distinct, room, kept, nullptr);
  }

  /// Returns whether it has tried a nested dissection. Kept factors of one matrix may be faster.
  bool dissects([[maybe_unused]] const char* kept) const {
    if constexpr (on_gpu) {
      const Dissection way = dissection_of(matrix_, settings_, machine());
      const bool replays = kept != nullptr && matrix_.is_shared && !outruns_factors();
      return way && !replays && dissect(exec_, problem_, way, room_, outcomes_);
    }
    return false;
  }

  /// Runs the other lean stages that the problem has, and returns whether there were any.
  bool run_lean_stages(char* kept) const {
    if constexpr (on_gpu) {
      const bool stays_whole = tries_whole_kernels(matrix_, settings_, machine());
      const bool may_replay = matrix_.is_shared && !(kept != nullptr && outruns_factors());
      // The kernels for whole systems can read the factors that the phases keep, but not merged ones.
      const bool replays_first =
          may_replay && may_fit_runs(settings_, machine()) &&
          (has_merged_factors(matrix_, settings_, machine()) || !has_fixed_bits(matrix_));
      if (replays_first && replay(kept)) {
        // Factors that are not certified leave every column.
        Problem<N> left = problem_;
        left.leftovers.outcomes = outcomes_;
        if (stays_whole) whole_solver(left, nullptr).solve();
        return true;
      }
      if (stays_whole && whole_solver(problem_, may_replay || !matrix_.is_shared ? kept : nullptr).solve())
        return true;
      if (tries_copies(matrix_, settings_, machine()) &&
          CopySolver<Exec, N>{exec_, problem_, longest_copied_steps(matrix_, machine()), room_, outcomes_}
              .solve())
        return true;
      if (!may_replay || replays_first) return false;
    }
    return replay(kept);
  }

  /// Solves from the factors that are given, or from new ones if they are worth making. Returns whether it
  /// did.
  bool replay(char* kept) const {
    if (kept == nullptr && !factors_once(matrix_, settings_, machine())) return false;
    if constexpr (on_gpu) {
      if (has_merged_factors(matrix_, settings_, machine())) {
        replay_merged(kept);
        return true;
      }
    }
    std::span<char> room = room_;
    if (kept == nullptr) {
      const Schedule factoring = schedule(Task::factor);
      kept = factor_in_workspace(factoring);
      room = room.subspan(factoring.kept_bytes());
    }
    run(Task::replay, schedule(Task::replay), problem_, room, kept, outcomes_);
    return true;
  }

  void replay_merged(char* lasting) const {
    Schedule factoring = schedule(Task::factor);
    const Layout& layout = factoring.layout;
    const int missing = LastingFactors(layout, matrix_.stairs).triangles.lowest_kept;
    if (lasting != nullptr && missing < layout.depth) factoring.reduced_levels = missing;
    ReplayLauncher<Exec, N>{exec_,   problem_, layout, matrix_.stairs, factor_in_workspace(factoring),
                            lasting, outcomes_}
        .solve(room_.subspan(factoring.kept_bytes()));
  }

  void run_rounds(bool follows_lean_stage) const {
    Outcome* const outcomes = follows_lean_stage || problem_.leftovers ? outcomes_ : nullptr;
    const Schedule own = schedule(Task::solve, follows_lean_stage);
    if constexpr (on_gpu) {
      if (sorts_by_length(own)) return run_rounds_by_length(outcomes != nullptr);
    }
    run(Task::solve, own, problem_, room_, nullptr, outcomes);
  }

  void run_rounds_by_length(bool has_outcomes) const {
    static const std::string label = "trispike::choose_lengths";
    LengthChoice choice{problem_.systems, outcomes_, has_outcomes};
    const auto take_from = [&](Index shortest, const Schedule& own) {
      if (shortest > matrix_.steps) return;
      choice.shortest = shortest;
      for_each_item(label, exec_, problem_.systems.count(), choice);
      run(Task::solve, own, problem_, room_, nullptr, outcomes_);
      choice.longest = shortest - 1, choice.has_outcomes = true;
    };
    if (has_narrow_runs(matrix_, machine().widest_narrow))
      take_from(longest_copied_steps(matrix_, machine()) + 1, schedule(Task::solve));
    take_from(least_merged_steps(matrix_, machine()), schedule(Task::solve, true));
    take_from(0, unmerged_schedule(matrix_, settings_, machine()));
  }

  void run(Task task, const Schedule& own, const Problem<N>& problem, std::span<char> room, char* kept,
           Outcome* outcomes) const {
    const Layout& layout = own.layout;
    char* const work =
        WorkspaceAllocator(room.data(), room.size()).allocate<char>(static_cast<Index>(own.work_bytes()));
    const Index count = problem.systems.count(), lines = layout.shape.lines, chunks = (count - 1) / lines + 1;
    const auto chunk_at = [&](Index index, Index copy) {
      const bool has_own_factors = kept != nullptr && !layout.shape.shares_factors;
      return ChunkWork<N>{
          problem,
          layout,
          {index * lines, std::min(lines, count - index * lines), work + copy * own.copy_bytes(),
           has_own_factors ? kept + index * layout.kept_bytes : kept, outcomes,
           ranks_ != nullptr ? ranks_->holder : 0,
           layout.shape.merges && !has_rows_fastest(problem.x, problem.systems)},
          ranks_};
    };
    if constexpr (on_gpu) {
      for (Index index = 0; index < chunks; ++index) {
        const DeviceLauncher<Exec, N> launcher(chunk_at(index, 0), exec_, task, own.has_narrow_runs);
        if (launcher.has_lone_runs()) return launcher.run_lone_runs();
        launcher.run_chunk(own.reduced_levels);
      }
    } else {
      static const std::string label = "trispike::solve_wide";
      const auto pivoted_of = [&](Index copy) { return work + copy * own.copy_bytes() + layout.work_bytes; };
      for (Index copy = 0; own.pivoted_bytes > 0 && copy < own.copies; ++copy)
        new (pivoted_of(copy)) PivotedFacts;
      const auto take = [&](Index index, Index copy) {
        ChunkWork<N> chunk = chunk_at(index, copy);
        if (own.pivoted_bytes > 0) chunk.chunk.kept = pivoted_of(copy);
        const auto is_solved = [](Outcome outcome) { return outcome == Outcome::solved; };
        if (task != Task::solve || outcomes == nullptr ||
            !std::all_of(outcomes + chunk.chunk.first, outcomes + chunk.chunk.first + chunk.chunk.live,
                         is_solved))
          work_on_chunk(HostLauncher<Exec, N>{chunk, exec_}, layout, problem.method, task);
      };
      if (layout.shape.workers == 1 && ranks_ == nullptr)
        return parallel_for_shares(label, exec_, chunks, own.copies, take);
      if (!host_launches_are_synchronous && !runs_on_calling_thread<Exec>()) exec_.fence(label);
      const DefaultFloatModes modes(problem);
      for (Index index = 0; index < chunks; ++index) take(index, 0);
    }
  }

  const Exec& exec_;
  const Problem<N>& problem_;
  const Settings& settings_;
  const RankShare* ranks_;
  MatrixShape matrix_;
  Outcome* outcomes_;
  std::span<char> room_;
};

}  // namespace trispike::detail::wide
