// The levels of a nested dissection by leaves, and their launches.
#pragma once

#include <bit>

#include "row_kernel.hpp"

namespace trispike::detail::wide::leaves {

template <class Exec, class N, LeafTuning tuning>
class Launches {
  static constexpr int K = tuning.size, threads = tuning.threads;
  using Record = TileRecord<N, K>;
  using Source = SteppedMatrix<N, K, tuning.has_blocks>;
  template <Pass pass>
  using Rows = RowKernel<N, tuning, pass>;

 public:
  Launches(const Exec& exec, const Problem<N>& problem, Lengths lengths, Outcome* outcomes)
      : exec_(exec),
        batch_{{problem.f, problem.x, problem.systems, outcomes, {}},
               lengths,
               problem.matrix.is_ring ? Source::step_rows : 1},
        matrix_(problem.matrix) {}

  /// Returns false, and launches nothing, if the scratch or the workspace is too small.
  bool solve(std::span<char> workspace) const {
    Level<N, K> rows = lowest_level();
    std::size_t records = 0;
    for (auto level = rows; level.tiles > 1; level = level_above(level))
      records += level.tiles * batch_.lines;
    if (records * sizeof(Record) > workspace.size() || teams_of(rows) > std::numeric_limits<int>::max() ||
        !has_room_for<typename ElementTree<N, tuning>::Scratch>(exec_, threads, tuning.resident_teams))
      return false;
    const int lookahead = device_traits(exec_).multiprocessors * prefetched_threads / threads;
    if (rows.tiles == 1) {
      launch(Rows<Pass::Whole>{batch_, rows, matrix_, lookahead});
      return true;
    }
    rows.records = reinterpret_cast<Record*>(workspace.data());
    launch(Rows<Pass::Reduce>{batch_, rows, matrix_, lookahead});
    solve_records_of(rows);
    launch(Rows<Pass::Finish>{batch_, rows, matrix_, lookahead});
    return true;
  }

 private:
  Level<N, K> lowest_level() const {
    constexpr int leaf_rows = Rows<Pass::Whole>::leaf_rows;
    const Index leaves = (std::min(batch_.systems.rows, batch_.lengths.most) - 1) / leaf_rows + 1;
    if (has_rows_fastest(batch_.x, batch_.systems)) return level_of(leaf_rows, leaves, 1, false);
    const auto lines_in = [&](int bytes) {
      const Index apart = std::max<Index>(batch_.x.array.axis[0], 1) * Index{sizeof(N)};
      return static_cast<int>(std::min({(bytes - 1) / apart + 1, batch_.lines, Index{threads / 4}}));
    };
    int bytes = row_bytes;
    while (bytes > least_row_bytes && leaves * lines_in(bytes) > threads) bytes /= 2;
    return level_of(leaf_rows, leaves, lines_in(leaves * lines_in(bytes) <= threads ? bytes : row_bytes),
                    true);
  }

  /// A tile has this many lines, or a multiple of that if they are short.
  Level<N, K> level_of(Index leaf_rows, Index leaves, int least_lines, bool is_interleaved) const {
    constexpr int staged_together = tuning.is_staged ? Rows<Pass::Whole>::leaf_rows : 1;
    const int parts = static_cast<int>(
        leaves * least_lines <= threads ? (leaves + staged_together - 1) / staged_together * staged_together
                                        : std::bit_floor(0U + threads / least_lines));
    const int most_lines = std::min(threads / parts, +ElementTree<N, tuning>::most_lines);
    const auto lines =
        static_cast<int>(std::min<Index>(most_lines / least_lines * least_lines, batch_.lines));
    const Index tiles = (leaves - 1) / parts + 1, groups = (batch_.lines - 1) / lines + 1;
    return {{lines, parts}, Divisor(lines), Divisor(parts), Divisor(is_interleaved ? groups : tiles),
            is_interleaved, leaf_rows,      leaves,         static_cast<int>(tiles),
            nullptr};
  }
  Level<N, K> level_above(const Level<N, K>& level) const {
    return level_of(level.leaf_rows * level.shape.parts, level.tiles, 1, false);
  }

  Index teams_of(const Level<N, K>& level) const {
    return ((batch_.lines - 1) / level.shape.lines + 1) * level.tiles;
  }

  void solve_records_of(const Level<N, K>& below) const {
    Level<N, K> level = level_above(below);
    if (level.tiles > 1) {
      level.records = below.records + below.tiles * batch_.lines;
      launch(RecordKernel<N, tuning>{batch_, level, below.records, Pass::Reduce});
      solve_records_of(level);
    }
    launch(
        RecordKernel<N, tuning>{batch_, level, below.records, level.tiles > 1 ? Pass::Finish : Pass::Whole});
  }

  template <class Kernel>
  void launch(const Kernel& kernel) const {
    static const std::string label = "trispike::dissect";
    launch_in_turns<threads>(label, exec_, kernel, teams_of(kernel.level));
  }

  const Exec& exec_;
  DissectedSystems<N> batch_;
  Source matrix_;
};

/// A staged team is smaller, and so is not for the lines that only a direct one holds whole.
template <class Exec, class N, std::size_t Entry = 0>
bool solve(const Exec& exec, const Problem<N>& problem, Lengths lengths, std::span<char> workspace,
           Outcome* outcomes) {
  constexpr LeafTuning tuning = direct_tunings[Entry];
  const Stairs stairs = problem.matrix.stairs(problem.systems.rows);
  if constexpr (Entry + 1 < std::size(direct_tunings)) {
    if (stairs.reach() != tuning.size || (stairs.rows > 1) != tuning.has_blocks)
      return solve<Exec, N, Entry + 1>(exec, problem, lengths, workspace, outcomes);
  }
  if constexpr (tuning.size == 2 && !tuning.has_blocks) {
    const Index leaves = (std::min(problem.systems.rows, lengths.most) - 1) / (2 * tuning.steps) + 1;
    if (has_rows_fastest(problem.x, problem.systems) &&
        (leaves <= staged_pentadiagonal.threads || leaves > tuning.threads))
      return Launches<Exec, N, staged_pentadiagonal>(exec, problem, lengths, outcomes).solve(workspace);
  }
  return Launches<Exec, N, tuning>(exec, problem, lengths, outcomes).solve(workspace);
}

}  // namespace trispike::detail::wide::leaves
