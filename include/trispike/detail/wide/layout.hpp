// How a chunk of systems is cut into runs and levels, and where their arrays lie. A run is some consecutive
// steps, which one thread or SIMD lane eliminates. It leaves a tip: equations in its first and last unknowns
// and their neighbours. The tips of a system are the steps of the next level.
#pragma once

#include <trispike/detail/core/workspace.hpp>
#include <trispike/detail/wide/matrix.hpp>
#include <trispike/detail/wide/tuning.hpp>

namespace trispike::detail::wide {

/// All that a layout depends on.
struct ChunkShape {
  Stairs stairs;
  Index steps;
  bool is_ring;
  Index lines;         ///< The systems of a chunk
  Index matrix_lines;  ///< The same, or 1 if they share their factors
  int lanes;           ///< The runs that are eliminated together
  int number_bytes;
  int holders = 1;  ///< The MPI ranks that have rows
};

/// A chunk has two blocks of memory: one for what depends on the matrix alone, and one for the rest. The
/// members that name arrays are offsets in those, in bytes.
struct Level {
  Stairs stairs;
  Index steps = 0, runs = 0;
  int run_steps = 0;
  bool is_open = false;      ///< Whether its runs leave tips. Otherwise it is the top level, and has one run.
  bool spans_ranks = false;  ///< Whether each of its steps comes from another MPI rank

  std::size_t tips = 0, factors = 0, spikes = 0;            ///< In the matrix's block
  std::size_t rhs = 0, values = 0;                          ///< The attempt's, in the other
  std::size_t rotated_tips = 0, triangles = 0, fronts = 0;  ///< The fallback's

  TRISPIKE_INLINE constexpr int run_rows() const { return run_steps * stairs.rows; }
  /// The attempt keeps `reach` rows on either side of a run, for its neighbours' unknowns.
  TRISPIKE_INLINE constexpr Index stored_rows() const { return run_rows() + 2 * stairs.reach; }
  TRISPIKE_INLINE constexpr int spike_count() const { return is_open ? 2 * stairs.reach : 0; }

  /// A row's factors and its scale.
  TRISPIKE_INLINE constexpr int factor_words() const { return stairs.width() + 1; }
  /// A row's probe, its spikes, and the size of its factors after the pivot.
  TRISPIKE_INLINE constexpr int spike_words() const { return 2 + spike_count(); }
  /// The rows of a tip, and then its probe. The fallback's also has its f and the sign of its probe.
  TRISPIKE_INLINE constexpr int tip_words() const { return stairs.rows * (stairs.width() + 1); }
  TRISPIKE_INLINE constexpr int rotated_tip_words() const { return tip_words() + stairs.rows + 1; }

  /// A row of the fallback's triangle: its entries, spikes, f, probe, and the sign of that.
  TRISPIKE_INLINE constexpr int triangle_words() const { return stairs.width() + spike_count() + 3; }
  TRISPIKE_INLINE constexpr Index triangle_rows() const {
    return run_rows() + 3 * stairs.reach + stairs.rows;
  }
  TRISPIKE_INLINE constexpr int front_columns() const {
    return stairs.width() + spike_count() + 2 + stairs.rows;
  }
  TRISPIKE_INLINE constexpr int front_words() const { return (stairs.width() + 1) * front_columns(); }
  /// A crew needs the front, or a row for each thread.
  constexpr int crew_words() const {
    return std::max(front_words(), warp_team_threads * (stairs.width() | 1));
  }
};

/// The largest residual and unknown that each round of the fallback leaves, as the bits of doubles.
struct Norms {
  std::uint64_t residual[2], x[2];
};

struct Layout {
  /// Enough for 2^40 steps, and 2^20 ranks above them.
  static constexpr int max_levels = 18;

  ChunkShape shape{};
  int depth = 0;
  Level levels[max_levels] = {};
  std::size_t matrix_flags = 0, matrix_bytes = 0;
  std::size_t flags = 0, norms = 0, candidate = 0, residual = 0, edges = 0, work_bytes = 0;

  TRISPIKE_INLINE constexpr explicit Layout(const ChunkShape& given) : shape(given) {
    const Stairs of_tips{shape.stairs.reach, 2 * shape.stairs.reach};
    const int first_run = shape.stairs.rows == 1 ? band_run_rows * shape.stairs.reach : block_run_steps;
    bool on_one_rank = shape.holders > 1, spans_ranks = false;
    for (Index steps = shape.steps;; ++depth) {
      const int run = depth == 0 ? first_run : tip_run_steps;
      const auto run_steps =
          static_cast<int>(steps <= (depth == 0 ? runs_solved_whole * run : run) ? steps : run);
      const Index runs = (steps - 1) / run_steps + 1;
      // A ring of one step has no entry outside that step.
      const bool is_open = runs > 1 || on_one_rank || (shape.is_ring && steps > 1);
      levels[depth] = {depth == 0 ? shape.stairs : of_tips, steps, runs, run_steps, is_open, spans_ranks};
      if (!is_open) break;
      spans_ranks = on_one_rank && runs == 1;
      on_one_rank = on_one_rank && runs > 1;
      steps = spans_ranks ? shape.holders : runs;
    }
    ++depth;
    place_arrays();
  }

  /// The packs of lanes, or the single runs, of a level with this many lines.
  TRISPIKE_INLINE constexpr Index packs(const Level& level, Index lines) const {
    return (level.runs * lines - 1) / shape.lanes + 1;
  }

 private:
  TRISPIKE_INLINE constexpr void place_arrays() {
    ByteCounter of_matrix, of_work;
    const std::size_t alignment = shape.lines >= lines_to_align ? 128
                                  : shape.lanes > 1             ? HostScratch::alignment
                                                                : 16;
    const auto numbers = [&](ByteCounter& counter, Index count) {
      return counter.reserve(count * shape.number_bytes, alignment);
    };
    matrix_flags = of_matrix.reserve(shape.matrix_lines * sizeof(unsigned), alignment);
    flags = of_work.reserve(shape.lines * sizeof(unsigned), alignment);
    for (int index = 0; index < depth; ++index) {
      Level& level = levels[index];
      const Index tips = index > 0 ? level.steps : 0;
      const Index matrix_rows = packs(level, shape.matrix_lines) * shape.lanes * level.stored_rows();
      level.tips = numbers(of_matrix, tips * shape.matrix_lines * level.tip_words());
      level.factors = numbers(of_matrix, matrix_rows * level.factor_words());
      level.spikes = numbers(of_matrix, matrix_rows * level.spike_words());
      level.rhs = numbers(of_work, (index > 0 ? tips + 2 : 0) * shape.lines * level.stairs.rows);
      level.values = numbers(of_work, packs(level, shape.lines) * shape.lanes * level.stored_rows());
    }
    norms = of_work.reserve(shape.lines * sizeof(Norms), alignment);
    candidate = numbers(of_work, shape.lines * shape.steps * shape.stairs.rows);
    residual = numbers(of_work, shape.lines * shape.steps * shape.stairs.rows);
    edges = numbers(of_work, shape.holders > 1 ? shape.holders * shape.lines * 2 * shape.stairs.reach : 0);
    for (int index = 0; index < depth; ++index) {
      Level& level = levels[index];
      level.rotated_tips =
          numbers(of_work, index > 0 ? (level.steps + 2) * shape.lines * level.rotated_tip_words() : 0);
      level.triangles =
          numbers(of_work, level.runs * shape.lines * level.triangle_rows() * level.triangle_words());
      level.fronts = numbers(of_work, level.runs * shape.lines * level.front_words());
    }
    matrix_bytes = of_matrix.reserve(0, Kokkos::max(alignment, std::size_t{HostScratch::alignment}));
    work_bytes = of_work.reserve(0, Kokkos::max(alignment, std::size_t{HostScratch::alignment}));
  }
};

}  // namespace trispike::detail::wide
