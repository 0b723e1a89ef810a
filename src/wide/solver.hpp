// Takes a batch of bands or blocks through its stages, on a CPU or on a GPU. A lean stage may come first:
// kept factors, or a GPU's kernel for whole systems. The rounds of phases.hpp then solve what that has left.
#pragma once

#include "device_launcher.hpp"
#include "host_launcher.hpp"
#include "schedule.hpp"
#include "whole/solver.hpp"

namespace trispike::detail::wide {

/// `on_gpu` is a parameter so that tests can run a GPU's kernels on an execution space of the host.
template <class Exec, class N, bool on_gpu = !runs_on_host<Exec>>
class Solver {
 public:
  static Machine machine() {
    if constexpr (on_gpu) {
      return {sizeof(N), 0, true, widest_merged<N>, widest_whole_band<N>};
    } else {
      return {sizeof(N), HostKernels<N>::pack_lanes(), HostKernels<N>::packs_round_alike()};
    }
  }

  /// See Engine::kept_bytes().
  static std::size_t kept_bytes(const MatrixShape& matrix, const Settings& settings) {
    const Schedule schedule = make_schedule(Task::factor, matrix, settings, machine());
    const bool are_used =
        matrix.is_shared || (on_gpu ? replays_each_line<N>(schedule.layout, settings.planned_systems)
                                    : !(matrix.is_ragged && matrix.is_ring));
    return are_used ? schedule.kept_bytes() : 0;
  }

  /// See Engine::factor().
  static void factor(const Exec& exec, const Problem<N>& problem, const Settings& settings,
                     std::span<char> workspace, char* kept) {
    const Solver solver(exec, problem, settings, workspace, nullptr);
    if (problem.method != Method::Givens && !solver.outruns_factors()) solver.factor(kept);
  }

  /// See Engine::solve().
  static void solve(const Exec& exec, const Problem<N>& problem, const Settings& settings,
                    std::span<char> workspace, char* kept, const RankShare* ranks) {
    const Solver solver(exec, problem, settings, workspace, ranks);
    const bool has_outcomes =
        (problem.method != Method::Givens && ranks == nullptr && solver.run_lean_stage(kept)) ||
        problem.leftovers;
    solver.run(Task::solve, problem, solver.room_, nullptr, has_outcomes ? solver.outcomes_ : nullptr);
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

  Schedule schedule(Task task) const { return make_schedule(task, matrix_, settings_, machine()); }

  bool outruns_factors() const { return outruns_kept_factors(matrix_, settings_, machine()); }

  WholeSolver<Exec, N> whole_solver(char* kept) const {
    return {exec_, problem_, schedule(Task::factor).layout, room_, kept, outcomes_, settings_.reproducible};
  }

  void factor(char* kept, std::size_t skipped = 0) const {
    if constexpr (on_gpu) {
      if (!matrix_.is_shared) {
        whole_solver(kept).factor();
        return;
      }
    }
    Problem<N> distinct = problem_;
    if (matrix_.is_shared) std::fill_n(distinct.systems.extent, system_axes, 1);
    run(Task::factor, distinct, room_.subspan(skipped), kept, nullptr);
  }

  /// Runs a lean stage if the problem has one, and returns whether it did.
  bool run_lean_stage(char* kept) const {
    if constexpr (on_gpu) {
      if (tries_whole_kernels(matrix_, settings_, machine()) && whole_solver(kept).solve()) return true;
      if (!matrix_.is_shared || outruns_factors()) return false;
    }
    std::size_t skipped = 0;
    if (kept == nullptr) {
      if (!factors_once(matrix_, settings_, machine())) return false;
      skipped = schedule(Task::factor).kept_bytes();
      kept = WorkspaceAllocator(room_.data(), room_.size()).allocate<char>(static_cast<Index>(skipped));
      factor(kept, skipped);
    }
    run(Task::replay, problem_, room_.subspan(skipped), kept, outcomes_);
    return true;
  }

  void run(Task task, const Problem<N>& problem, std::span<char> room, char* kept, Outcome* outcomes) const {
    const Schedule own = schedule(task);
    const Layout& layout = own.layout;
    char* const work =
        WorkspaceAllocator(room.data(), room.size()).allocate<char>(static_cast<Index>(own.work_bytes()));
    const Index count = problem.systems.count(), lines = layout.shape.lines, chunks = (count - 1) / lines + 1;
    const auto chunk_at = [&](Index index, Index copy) {
      const bool has_own_factors = kept != nullptr && !layout.shape.shares_factors;
      return ChunkWork<N>{
          problem,
          layout,
          {index * lines, std::min(lines, count - index * lines), work + copy * layout.work_bytes,
           has_own_factors ? kept + index * layout.kept_bytes : kept, outcomes,
           ranks_ != nullptr ? ranks_->holder : 0,
           layout.shape.merges && !has_rows_fastest(problem.x, problem.systems)},
          ranks_};
    };
    if constexpr (on_gpu) {
      for (Index index = 0; index < chunks; ++index) {
        const DeviceLauncher<Exec, N> launcher(chunk_at(index, 0), exec_, task);
        if (launcher.has_lone_runs()) return launcher.run_lone_runs();
        launcher.run_chunk();
      }
    } else {
      static const std::string label = "trispike::solve_wide";
      const auto take = [&](Index index, Index copy) {
        const ChunkWork<N> chunk = chunk_at(index, copy);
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
