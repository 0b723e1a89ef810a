// The levels of a nested dissection by crews, and their launches.
#pragma once

#include <trispike/detail/backend/clusters.hpp>

#include "../largest_that.hpp"
#include "../team_launches.hpp"
#include "../whole/systems.hpp"
#include "descent.hpp"
#include "reduction.hpp"
#include "tuning.hpp"

namespace trispike::detail::wide::crews {

template <class Exec, class N, int Size>
class Launches {
  using Kernel = ReductionKernel<N, Size>;
  static constexpr int resident = resident_threads(Size * sizeof(N));
  static constexpr bool has_large_scratch = Clusters<Exec>::most_teams > 0;

 public:
  Launches(const Exec& exec, const Problem<N>& problem, const Dissection& way, Outcome* outcomes)
      : exec_(exec), problem_(problem), way_(way), outcomes_(outcomes) {}

  /// It takes as many lines at a time as the workspace holds. Returns false, and launches nothing, if that or
  /// the scratch is too small for one.
  bool solve(int size, std::span<char> workspace) const {
    const Index count = problem_.systems.count(), room = std::ssize(workspace) / Index{sizeof(N)};
    Level<N> lowest = lowest_level(size);
    if (!fits_scratch(lowest.columns, 1)) return false;
    const Index all_lines = lowest.lines;
    const auto fits = [&](Index lines) { return lowest.lines = lines, words_of(lowest) <= room; };
    while (!way_.has_fixed_bits && lowest.least_run < 4 * longest_run && !fits(all_lines) &&
           (lowest.least_run < longest_run || !fits(1)))
      lowest.least_run *= 2;
    const Index most_lines = largest_that(fits, all_lines, 0);
    if (most_lines == 0) return false;

    lowest.seams = reinterpret_cast<N*>(workspace.data());
    const Index turns = (all_lines - 1) / most_lines + 1;
    const Index systems = ((all_lines - 1) / turns + 1) * lowest.columns.systems;
    for (; lowest.first_system < count; lowest.first_system += systems) {
      const Index live = std::min(systems, count - lowest.first_system);
      lowest.lines = (live - 1) / lowest.columns.systems + 1;
      solve_level(lowest, lowest.steps, lowest.seam(lowest.lines, 0));
      const Delivery<N> delivery{problem_.x, problem_.systems,          lowest,
                                 outcomes_,  problem_.matrix.block > 0, live};
      for_each_item(label(), exec_, delivery.items(), delivery);
    }
    return true;
  }

 private:
  static const std::string& label() {
    static const std::string text = "trispike::dissect";
    return text;
  }

  Level<N> lowest_level(int size) const {
    const Systems& systems = problem_.systems;
    const Matrix<N>& matrix = problem_.matrix;
    const Index count = systems.count(), length = std::min(systems.rows, way_.lengths.most);
    const Index most_shared = !matrix.is_shared() || systems.is_ragged()
                                  ? 1
                                  : largest_that(
                                        [&](Index shared) {
                                          return fits_scratch({size, static_cast<int>(shared)}, 1);
                                        },
                                        std::max(size, usual_threads - 3 * size - 2));
    const int rows = matrix.block > 0 ? 1 : size;
    Level<N> level{};
    level.columns = {size, static_cast<int>((count - 1) / ((count - 1) / most_shared + 1) + 1)};
    level.stepping = {rows, matrix.is_ring ? static_cast<int>((rows - length % rows) % rows) : 0};
    level.lengths = way_.lengths;
    level.lines = (count - 1) / level.columns.systems + 1;
    level.steps = level.stepping.count(length);
    level.span = 1;
    level.least_run = shortest_run;
    level.is_interleaved = !has_rows_fastest(problem_.x, systems);
    return level;
  }

  /// Cuts this many steps into runs.
  void cut(Level<N>& level, Index steps) const {
    const Index filling =
        std::min<Index>(steps * level.lines * level.columns.count() / busy_threads, longest_run);
    const Index length = way_.has_fixed_bits ? fixed_run : std::max<Index>(filling, level.least_run);
    level.runs = (steps - 1) / length + 1;
    level.run_steps = static_cast<int>(way_.has_fixed_bits ? length : (steps - 1) / level.runs + 1);
    // The levels above a long run are small, and their time is all latency.
    level.least_run = shortest_run;
  }

  /// An upper bound, which also holds for fewer lines.
  Index words_of(const Level<N>& lowest) const {
    Index runs = 0;
    Index length = way_.has_fixed_bits ? fixed_run : lowest.least_run;
    for (Index steps = lowest.steps; steps > length; length = way_.has_fixed_bits ? fixed_run : shortest_run)
      runs += steps = (steps - 1) / length + 1;
    return lowest.lines * (lowest.steps * lowest.columns.seam_words() + 2 * runs * lowest.words_of_rows());
  }

  void solve_level(Level<N> level, Index steps, N* unused) const {
    cut(level, steps);
    level.above = level.runs > 1 ? unused : nullptr;
    reduce(level);
    if (level.runs > 1) {
      Level<N> next = level;
      next.below = level.above, next.runs_below = level.runs, next.span *= level.run_steps;
      solve_level(next, level.runs, unused + 2 * level.lines * level.runs * level.words_of_rows());
    }
    const int size = level.columns.size,
              threads = size * std::min(level.columns.systems + 1, most_threads / size);
    const DescentKernel<N> kernel{problem_.systems, level, outcomes_,
                                  grid_of(level, threads, std::max(usual_threads / threads, 1))};
    launch_directly<most_threads, 3 * most_threads>(label(), exec_, kernel, kernel.grid.teams);
  }

  static Grid grid_of(const Level<N>& level, int threads, int crews) {
    constexpr int warp = compiled_traits.warp_threads;
    Grid grid =
        warp_grid((level.lines * level.runs - 1) / crews + 1, (threads * crews + warp - 1) / warp * warp);
    grid.shape = {threads, crews};
    grid.by_lines = Divisor(threads);
    return grid;
  }

  bool fits_scratch(StepColumns columns, int crews) const {
    const std::size_t bytes = crews * Kernel::crew_bytes(columns);
    if constexpr (has_large_scratch) {
      return bytes <= Clusters<Exec>::team_bytes(exec_);
    } else {
      return bytes <= team_scratch_limit(most_threads, most_threads, 1, device_traits(exec_));
    }
  }

  void reduce(const Level<N>& level) const {
    const int threads = level.columns.count();
    const auto crews = static_cast<int>(
        largest_that([&](Index count) { return fits_scratch(level.columns, static_cast<int>(count)); },
                     std::max(usual_threads / threads, 1)));
    Kernel kernel{problem_, level, outcomes_, grid_of(level, threads, crews)};
    kernel.scratch_plan.template allocate<Piece<char>>(crews * Kernel::crew_bytes(level.columns) /
                                                       sizeof(Piece<char>));
    if constexpr (has_large_scratch) {
      Clusters<Exec>::template launch<most_threads, resident>(label(), exec_, kernel, kernel.grid.teams, 1);
    } else {
      launch_teams<most_threads, most_threads>(label(), exec_, kernel, kernel.grid.teams);
    }
  }

  const Exec& exec_;
  const Problem<N>& problem_;
  const Dissection& way_;
  Outcome* outcomes_;
};

template <class N>
inline constexpr std::span<const int> sizes = RealNumber<N> ? std::span<const int>(real_sizes)
                                                            : complex_sizes;

template <class Exec, class N, std::size_t Entry = 0>
bool solve(const Exec& exec, const Problem<N>& problem, const Dissection& way, std::span<char> workspace,
           Outcome* outcomes) {
  const int size =
      step_size(problem.matrix.stairs(problem.systems.rows), problem.systems.rows, problem.matrix.is_ring);
  if constexpr (Entry + 1 < sizes<N>.size()) {
    if (size > sizes<N>[Entry]) return solve<Exec, N, Entry + 1>(exec, problem, way, workspace, outcomes);
  }
  return Launches<Exec, N, sizes<N>[Entry]>(exec, problem, way, outcomes).solve(size, workspace);
}

}  // namespace trispike::detail::wide::crews
