// Chooses and launches a kernel for whole systems.
#pragma once

#include <span>

#include "../device_launcher.hpp"
#include "../schedule.hpp"
#include "band_kernel.hpp"
#include "block_kernel.hpp"
#include "kept_block_kernel.hpp"

namespace trispike::detail::wide {

/// Every size costs build time, so complex numbers have fewer.
template <class N>
inline constexpr int widest_whole_band = RealNumber<N> ? 4 : 2;
template <class N>
inline constexpr int smallest_whole_block = RealNumber<N> ? 2 : 5;
template <class N>
inline constexpr int largest_whole_block = RealNumber<N> ? 12 : 5;

/// A slot's offsets fit an int up to this length.
inline constexpr Index longest_whole_line = 1 << 20;

/// Whether a kernel for whole systems takes the problem, with or without kept factors that all systems share.
template <class N>
bool has_whole_kernel(const Problem<N>& problem, const Settings& settings, bool has_shared_factors) {
  const Matrix<N>& matrix = problem.matrix;
  const auto [reach, rows] = matrix.stairs;
  const Index steps = problem.systems.rows;
  const bool is_one_run = Layout({matrix.stairs, steps, false, 1, 1, 1, sizeof(N)}).depth == 1;
  if (!trusts_guard(problem.method) || reach < 2 ||
      reach > (rows == 1 ? widest_whole_band<N> : largest_whole_block<N>) ||
      (settings.reproducible && !is_one_run))
    return false;
  if (matrix.is_ring) {
    if (problem.systems.lengths.data != nullptr || steps * rows < matrix.stairs.width()) return false;
    if (has_shared_factors && is_one_run && rows == 1) return true;
    // A short ring must get the bits that it would get from those.
    if (settings.is_of_factorisation && rows == 1 && steps <= rows_with_fixed_bits) return false;
    if (settings.reproducible || matrix.is_transposed ||
        (rows == 1 && steps < least_rows_of_a_ring_in_windows))
      return false;
  }
  for (int distance = -matrix.below; distance <= matrix.above; ++distance) {
    const auto& part = matrix.parts[matrix.part_of(distance)];
    if ((ComplexNumber<N> && part.is_real) || (rows > 1 && part.array.data == nullptr)) return false;
  }
  return true;
}

/// Both calls return false if no kernel takes the problem, or if the workspace is too small for it.
template <class Exec, class N>
struct WholeSolver {
  const Exec& exec;
  const Problem<N>& problem;
  const Settings& settings;
  const Schedule& schedule;
  std::span<char> workspace;  ///< It may be the memory that the unfinished systems use afterwards.
  char* kept;                 ///< The memory of Engine::factor(), or null

  bool factor() const {
    return stairs().rows > 1 && is_one_run() && !problem.matrix.is_ring && !schedule.shares_factors &&
           has_whole_kernel(problem, settings, false) && launch(Job::factor, whole_systems(), workspace);
  }

  bool solve() const {
    const bool has_shared_factors = kept != nullptr && schedule.shares_factors;
    if (!has_whole_kernel(problem, settings, has_shared_factors)) return false;
    const Index steps = problem.systems.rows, systems = problem.systems.count();
    const bool is_ring = problem.matrix.is_ring;
    // Otherwise kept factors would save little, or their kernel would have too few threads.
    const bool replay_pays =
        stairs().rows == 1 ? has_shared_factors
                           : kept != nullptr && !is_ring && systems >= least_lines_to_replay(stairs().rows);
    if (is_one_run() && replay_pays) return launch(Job::replay, whole_systems(), workspace);
    const bool has_enough_lines = systems * stairs().rows >= busy_threads && steps <= longest_whole_line;
    if (!is_ring && (is_one_run() || steps <= rows_with_fixed_bits || has_enough_lines))
      return launch(Job::eliminate, whole_systems(), workspace);
    return solve_in_windows();
  }

 private:
  enum class Job { eliminate, factor, replay };

  Stairs stairs() const { return problem.matrix.stairs; }
  bool is_one_run() const { return schedule.layout.levels[0].runs == 1; }

  WholeSystems<N> whole_systems() const {
    return {problem.f,
            problem.x,
            problem.systems,
            {},
            problem.systems.count(),
            static_cast<int>(problem.systems.rows)};
  }

  bool solve_in_windows() const {
    static const std::string label = "trispike::join_windows";
    const Systems& systems = problem.systems;
    const auto& sizes = stairs().rows == 1 ? band_windows : block_windows;
    const Index count = systems.count(), unknowns = systems.rows * stairs().rows;
    const bool is_in_place = problem.f.array.data == problem.x.array.data;
    const bool rows_fastest = has_rows_fastest(problem.x, systems);

    BumpAllocator allocator(workspace.data());
    auto* const verdicts = allocator.allocate<Verdict>(window_tries * count);
    Windows<N> windows{sizes[0], stairs(), problem.matrix.is_ring ? systems.rows : 0,
                       verdicts, nullptr,  nullptr};
    windows.seams = allocator.allocate<Unknown<N>>(count * windows.count(systems.rows) * 4 * stairs().reach);
    Vector<N> x = problem.x;
    if (is_in_place) {
      const Index apart = rows_fastest ? unknowns : stairs().rows;
      x = {{allocator.allocate<N>(count * unknowns),
            (rows_fastest ? 1 : count) * stairs().rows,
            {apart, apart * systems.extent[0], apart * systems.extent[0] * systems.extent[1]}},
           1};
    }
    allocator.allocate<Piece<N>>(0);
    if (allocator.used() > workspace.size()) return false;

    for_each_item(label, exec, window_tries * count, ClearVerdicts{verdicts});
    // A short ring would be mostly overlap in a larger window.
    for (int turn = 0; turn < window_tries && (turn == 0 || systems.rows > sizes[turn].overlap); ++turn) {
      windows.size = sizes[turn];
      if (turn == 0 && stairs().rows == 1 && count * systems.rows >= rows_for_longer_windows)
        windows.size.own_steps *= 2;
      windows.verdicts = verdicts + turn * count;
      windows.earlier = turn == 0 ? nullptr : windows.verdicts - count;
      const Index lines = count * windows.count(systems.rows);
      const auto steps = static_cast<int>(std::min<Index>(
          systems.rows + (windows.period > 0 ? 2 * windows.size.overlap : 0), windows.steps()));
      if (!launch(Job::eliminate, {problem.f, x, systems, windows, lines, steps},
                  workspace.subspan(allocator.used())))
        return false;
      for_each_item(label, exec, lines, SeamKernel<N>{windows, systems});
    }
    for_each_item(label, exec, count, ConcludeWindows{windows.verdicts, systems});
    if (is_in_place)
      for_each_row_range(label, exec, systems, rows_fastest,
                         DeliverWindows<N>{x, problem.x, systems.status, stairs().rows});
    return true;
  }

  bool launch(Job job, const WholeSystems<N>& batch, std::span<char> room) const {
    return stairs().rows == 1 ? launch_band(job, batch, room) : launch_blocks(job, batch, room);
  }

  KeptMemory kept_if(bool wanted) const {
    return {wanted ? kept : nullptr, schedule.layout, schedule.shares_factors};
  }

  template <int K = 2>
  bool launch_band(Job job, const WholeSystems<N>& batch, std::span<char> room) const {
    if constexpr (K < widest_whole_band<N>) {
      if (stairs().reach > K) return launch_band<K + 1>(job, batch, room);
    }
    return job == Job::replay
               ? run(BandKernel<N, K, KeptBand<N, K>>{batch, kept_if(true)}, room)
               : run(BandKernel<N, K, EliminatedBand<N, K>>{batch, Diagonals<N, K>(problem.matrix)}, room);
  }

  template <int Size = 0>
  bool launch_blocks(Job job, const WholeSystems<N>& batch, std::span<char> room) const {
    constexpr BlockTuning tuning = block_tunings[Size];
    if constexpr (tuning.size < smallest_whole_block<N>) {
      return launch_blocks<Size + 1>(job, batch, room);
    } else {
      const int block = stairs().rows;
      if constexpr (tuning.size < largest_whole_block<N>) {
        if (block > tuning.size) return launch_blocks<Size + 1>(job, batch, room);
      }
      return job == Job::replay ? run(KeptBlockKernel<N, tuning.size>{batch, kept_if(true), block}, room)
                                : run(BlockKernel<N, tuning>{batch, Diagonals<N, 1>(problem.matrix), block,
                                                             kept_if(job == Job::factor)},
                                      room);
    }
  }

  template <class Kernel>
  bool run(Kernel kernel, std::span<char> room) const {
    static const std::string label = "trispike::solve_whole";
    constexpr std::size_t scratch_bytes = sizeof(typename Kernel::Scratch);
    constexpr int resident = compiled_traits.shared_bytes >= tuned_shared_bytes ? Kernel::resident_teams : 1;
    static_assert(scratch_bytes <=
                  team_scratch_limit(warp_team_threads, warp_team_threads, resident, compiled_traits));
    if (scratch_bytes >
        team_scratch_limit(warp_team_threads, warp_team_threads, resident, device_traits(exec)))
      return false;
    kernel.batch.slots = reinterpret_cast<N*>(room.data());
    kernel.batch.slot_words = kernel.slot_words();
    const Index teams = (kernel.batch.lines - 1) / Kernel::lines + 1;
    const Index league = std::min(teams, std::ssize(room) / (kernel.batch.slot_words * Index{sizeof(N)}));
    if (league == 0 || teams >= std::numeric_limits<int>::max()) return false;
    kernel.grid = warp_grid(teams);
    kernel.scratch_plan.template allocate<typename Kernel::Scratch>(1);
    // Each team takes the same number of turns, or one fewer.
    const Index turns = (teams - 1) / league + 1;
    launch_teams<warp_team_threads, resident * warp_team_threads>(label, exec, kernel,
                                                                  static_cast<int>((teams - 1) / turns + 1));
    return true;
  }
};

}  // namespace trispike::detail::wide
