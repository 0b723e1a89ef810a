// Takes a batch of bands or blocks through its chunks, on a CPU or on a GPU.
#pragma once

#include "device_launcher.hpp"
#include "host_launcher.hpp"
#include "schedule.hpp"
#include "whole/solver.hpp"

namespace trispike::detail::wide {

/// Tests run a GPU's kernels on a space of the host.
template <class Exec, class N, bool on_gpu = !runs_on_host<Exec>>
class Solver {
 public:
  static Machine machine() {
    if constexpr (on_gpu) {
      return {sizeof(N), 0, true};
    } else {
      return {sizeof(N), HostKernels<N>::pack_lanes(), HostKernels<N>::packs_round_alike(),
              HostKernels<N>::widest_panel_band};
    }
  }

  /// See Engine::factor().
  static void factor(const Exec& exec, const Problem<N>& problem, const Settings& settings,
                     std::span<char> workspace, char* kept) {
    const Solver solver(exec, problem, settings, nullptr, true, workspace, kept);
    if constexpr (on_gpu) {
      if (solver.whole(workspace).factor()) return;
    }
    solver.factor_by_phases();
  }

  /// See Engine::solve().
  static void solve(const Exec& exec, const Problem<N>& problem, const Settings& settings,
                    std::span<char> workspace, char* kept, const RankShare* ranks) {
    const bool may_be_whole = on_gpu && ranks == nullptr;
    // A GPU eliminates a matrix for each of its columns in less time than one thread takes to factor it.
    const bool eliminates_each =
        may_be_whole && kept == nullptr && has_whole_kernel(problem, settings, false);
    Solver solver(exec, problem, settings, ranks, !eliminates_each, workspace, kept);
    const Layout& layout = solver.schedule_.layout;
    if (kept == nullptr && solver.schedule_.shares_factors) {
      solver.kept_ = solver.matrix_memory_;
      workspace = workspace.first(layout.work_bytes);
      solver.factor_by_phases();
    }
    const Index chunks = (problem.systems.count() - 1) / layout.shape.lines + 1;
    const auto by_phases = [&](const auto& launcher) {
      if (solver.kept_ == nullptr) factor_chunk(launcher, layout, problem.method);
      solve_chunk(launcher, layout, problem.method);
    };
    if constexpr (on_gpu) {
      solver.for_each_chunk(chunks, may_be_whole && solver.whole(workspace).solve(), by_phases);
    } else if (kept == nullptr && ranks == nullptr && solver.schedule_.panel_chunks > 0 &&
               trusts_guard(problem.method)) {
      solver.solve_in_panels(chunks, by_phases);
    } else {
      solver.for_each_chunk(chunks, false, by_phases);
    }
  }

 private:
  Solver(const Exec& exec, const Problem<N>& problem, const Settings& settings, const RankShare* ranks,
         bool may_share, std::span<char> workspace, char* kept)
      : exec_(exec),
        problem_(problem),
        settings_(settings),
        ranks_(ranks),
        schedule_(
            make_schedule(problem.matrix.stairs, problem.systems.rows,
                          ranks != nullptr ? ranks->is_ring : problem.matrix.is_ring,
                          may_share && problem.matrix.is_shared() && problem.systems.lengths.data == nullptr,
                          settings, ranks != nullptr ? ranks->holders : 1, machine())),
        kept_(kept) {
    WorkspaceAllocator allocator(workspace.data(), workspace.size());
    work_memory_ = allocator.allocate<char>(schedule_.slots * schedule_.layout.work_bytes);
    panel_memory_ = allocator.allocate<char>(schedule_.slots * schedule_.panel_bytes);
    matrix_memory_ = allocator.allocate<char>(schedule_.workspace_bytes() - allocator.used());
  }

  WholeSolver<Exec, N> whole(std::span<char> room) const {
    return {exec_, problem_, settings_, schedule_, room, kept_};
  }

  void factor_by_phases() const {
    for_each_chunk(schedule_.shares_factors ? 1 : schedule_.chunks, false,
                   [&](const auto& launcher) { factor_chunk(launcher, schedule_.layout, problem_.method); });
  }

  ChunkWork<N> work_on(Index index, Index slot) const {
    const Layout& layout = schedule_.layout;
    const Index first = index * layout.shape.lines;
    char* const matrix_memory = kept_ == nullptr
                                    ? matrix_memory_ + slot * layout.matrix_bytes
                                    : kept_ + (schedule_.shares_factors ? 0 : index * layout.matrix_bytes);
    return {problem_,
            layout,
            {first, std::min(layout.shape.lines, problem_.systems.count() - first), matrix_memory,
             work_memory_ + slot * layout.work_bytes, ranks_ != nullptr ? ranks_->holder : 0},
            ranks_};
  }

  /// Calls work(launcher) for the first few chunks.
  template <class Work>
  void for_each_chunk(Index chunks, [[maybe_unused]] bool only_unfinished, const Work& work) const {
    if constexpr (on_gpu) {
      for (Index index = 0; index < chunks; ++index) {
        const DeviceLauncher<Exec, N> launcher(exec_, work_on(index, 0), only_unfinished);
        work(launcher);
        launcher.flush();
      }
    } else {
      static const std::string label = "trispike::solve_wide";
      const auto take = [&](Index index, Index slot, int threads) {
        work(HostLauncher<Exec, N>{work_on(index, slot), exec_, threads});
      };
      if (chunks > 1 && (schedule_.slots > 1 || host_threads(exec_) == 1))
        return parallel_for_shares(label, exec_, chunks, schedule_.slots,
                                   [&](Index index, Index slot) { take(index, slot, 0); });
      for (Index index = 0; index < chunks; ++index) take(index, 0, host_threads(exec_));
    }
  }

  /// Calls by_phases(launcher) for the chunks that their panel leaves.
  template <class Work>
  void solve_in_panels(Index chunks, const Work& by_phases) const {
    static const std::string label = "trispike::solve_wide";
    const int size = schedule_.panel_chunks;
    parallel_for_shares(label, exec_, (chunks - 1) / size + 1, schedule_.slots, [&](Index panel, Index slot) {
      ChunkWork<N> all = work_on(panel * size, slot);
      all.chunk.live =
          std::min(size * schedule_.layout.shape.lines, problem_.systems.count() - all.chunk.first);
      const unsigned left =
          HostKernels<N>::solve_panel(all.stage(0), panel_memory_ + slot * schedule_.panel_bytes);
      for (int k = 0; k < size; ++k) {
        if ((left >> k) % 2 != 0) by_phases(HostLauncher<Exec, N>{work_on(panel * size + k, slot), exec_, 0});
      }
    });
  }

  const Exec& exec_;
  const Problem<N>& problem_;
  const Settings& settings_;
  const RankShare* ranks_;
  Schedule schedule_;
  char *kept_, *work_memory_, *panel_memory_, *matrix_memory_;
};

}  // namespace trispike::detail::wide
