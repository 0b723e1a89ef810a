// The engine for bands and blocks of one scalar type, TRISPIKE_SCALAR. The build compiles this file once for
// each.
#pragma once

#include "launcher.hpp"
#include "row_kernels.hpp"
#include "schedule.hpp"
#include "spaces.hpp"
#include "whole/solver.hpp"
#include "whole/unfinished.hpp"

namespace trispike::detail::wide {

template <class Exec, class N>
Machine machine_of() {
  if (!runs_on_host<Exec>) return {sizeof(N), 0, true};
  return {sizeof(N), HostKernels<N>::pack_lanes(), HostKernels<N>::packs_round_alike()};
}

template <class Exec, class N>
Schedule schedule_of(const Problem<N>& problem, const Settings& settings, const RankShare* share,
                     bool may_share = true) {
  const Matrix<N>& matrix = problem.matrix;
  return make_schedule(matrix.stairs, problem.systems.rows,
                       share != nullptr ? share->is_ring : matrix.is_ring,
                       may_share && matrix.is_shared() && problem.systems.lengths.data == nullptr, settings,
                       share != nullptr ? share->holders : 1, machine_of<Exec, N>());
}

/// Calls work(launcher) for the first `chunks` chunks. memory_of(chunk, slot) gives their two blocks.
template <class Exec, class N, class MemoryOf, class Work>
void for_each_chunk(const Exec& exec, const Problem<N>& problem, const Schedule& schedule, Index chunks,
                    const RankShare* share, const MemoryOf& memory_of, const Work& work) {
  const Index lines = schedule.layout.shape.lines;
  const auto take = [&](Index index, Index slot, int threads) {
    const auto [matrix_memory, work_memory] = memory_of(index, slot);
    const Chunk chunk{index * lines, std::min(lines, problem.systems.count() - index * lines), matrix_memory,
                      work_memory, share != nullptr ? share->holder : 0};
    work(Launcher<Exec, N>{exec, threads, problem, schedule.layout, chunk, share});
  };
  if constexpr (runs_on_host<Exec>) {
    static const std::string label = "trispike::solve_wide";
    if (chunks > 1 && (schedule.slots > 1 || host_threads(exec) == 1))
      return parallel_for_shares(label, exec, chunks, schedule.slots,
                                 [&](Index index, Index slot) { take(index, slot, 0); });
  }
  for (Index index = 0; index < chunks; ++index) take(index, 0, host_threads(exec));
}

template <class Exec, class Scalar>
std::size_t Engine<Exec, Scalar>::workspace_bytes(Stairs widest, Index steps, const Settings& settings,
                                                  int holders) {
  return most_workspace_bytes(widest, steps, settings, holders, machine_of<Exec, N>());
}

template <class Exec, class Scalar>
std::size_t Engine<Exec, Scalar>::kept_bytes(Stairs stairs, Index steps, bool is_ring, bool is_shared,
                                             const Settings& settings) {
  return make_schedule(stairs, steps, is_ring, is_shared, settings, 1, machine_of<Exec, N>()).kept_bytes();
}

template <class Exec, class Scalar>
void Engine<Exec, Scalar>::factor(const Exec& exec, const Problem<N>& problem, const Settings& settings,
                                  char* kept) {
  const Schedule schedule = schedule_of<Exec>(problem, settings, nullptr);
  // Factoring touches no work memory, but finds addresses in it.
  const auto memory_of = [&](Index chunk, Index /*slot*/) {
    return std::pair(kept + chunk * schedule.layout.matrix_bytes, kept);
  };
  for_each_chunk(exec, problem, schedule, schedule.shares_factors ? 1 : schedule.chunks, nullptr, memory_of,
                 [&](const auto& launcher) { factor_chunk(launcher, schedule.layout, problem.method); });
}

template <class Exec, class Scalar>
void Engine<Exec, Scalar>::solve(const Exec& exec, const Problem<N>& problem, const Settings& settings,
                                 std::span<char> workspace, char* kept, const RankShare* share) {
  const bool may_be_whole = !runs_on_host<Exec> && share == nullptr;
  // A GPU eliminates a matrix for each of its columns in less time than one thread takes to factor it.
  const bool eliminates_each = may_be_whole && kept == nullptr && has_whole_kernel(problem, false);
  const Schedule schedule = schedule_of<Exec>(problem, settings, share, !eliminates_each);
  const Layout& layout = schedule.layout;
  WorkspaceAllocator allocator(workspace.data(), workspace.size());
  char* const work_memory = allocator.allocate<char>(schedule.slots * layout.work_bytes);
  char* const matrix_memory = allocator.allocate<char>(schedule.workspace_bytes() - allocator.used());
  if (kept == nullptr && schedule.shares_factors) factor(exec, problem, settings, kept = matrix_memory);
  const auto memory_of = [&](Index chunk, Index slot) {
    return std::pair(kept == nullptr ? matrix_memory + slot * layout.matrix_bytes
                                     : kept + (schedule.shares_factors ? 0 : chunk * layout.matrix_bytes),
                     work_memory + slot * layout.work_bytes);
  };
  const Index chunks = (problem.systems.count() - 1) / layout.shape.lines + 1;
  if constexpr (!runs_on_host<Exec>) {
    const std::span<char> slots = workspace.first(kept == nullptr ? workspace.size() : layout.work_bytes);
    if (may_be_whole && has_whole_kernel(problem, kept != nullptr) &&
        WholeSolver<Exec, N>{exec, problem, schedule, slots, kept}.launch()) {
      return for_each_chunk(exec, problem, schedule, chunks, share, memory_of, [&](const auto& launcher) {
        solve_unfinished(exec, problem, layout, launcher.chunk, kept != nullptr);
      });
    }
  }
  for_each_chunk(exec, problem, schedule, chunks, share, memory_of, [&](const auto& launcher) {
    if (kept == nullptr) factor_chunk(launcher, layout, problem.method);
    solve_chunk(launcher, layout, problem.method);
  });
}

template <class Exec, class Scalar>
void Engine<Exec, Scalar>::multiply(const Exec& exec, const Problem<N>& problem, bool rows_fastest) {
  static const std::string label = "trispike::multiply";
  for_each_row_range(label, exec, problem.systems, rows_fastest, ProductKernel<N>{problem});
}

template <class Exec, class Scalar>
void Engine<Exec, Scalar>::copy(const Exec& exec, const Problem<N>& problem, bool rows_fastest,
                                const Strided<N>& rows, Index entry_stride) {
  static const std::string label = "trispike::copy_matrix";
  for_each_row_range(label, exec, problem.systems, rows_fastest,
                     CopyKernel<N>{problem.matrix, rows, entry_stride});
}

#define TRISPIKE_INSTANTIATE(Exec) template struct Engine<Exec, TRISPIKE_SCALAR>;
TRISPIKE_FOR_DEVICE_SPACE(TRISPIKE_INSTANTIATE)
TRISPIKE_FOR_HOST_SPACES(TRISPIKE_INSTANTIATE)

}  // namespace trispike::detail::wide
