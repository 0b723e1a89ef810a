// How a chunk of systems is cut into runs and levels, and where their arrays lie. A run is some consecutive
// steps, which one worker eliminates. An open run leaves a tip: equations in its first and last unknowns and
// their neighbours. The tips of a system are the steps of the next level.
#pragma once

#include <trispike/detail/core/workspace.hpp>
#include <trispike/detail/wide/stairs.hpp>
#include <trispike/detail/wide/verdict.hpp>

namespace trispike::detail::wide {

/// All that a layout depends on.
struct ChunkShape {
  Stairs stairs;
  Index steps;
  bool is_ring;
  bool is_ragged = false;
  int number_bytes;
  bool is_whole = true;  ///< Whether a system is one run, or a rank's share of it is
  int holders = 1;       ///< The MPI ranks that have rows
  Index lines = 1;       ///< The systems of a chunk
  Index workers = 1;     ///< The most items of a level that are in work at once
  int lanes = 1;         ///< Of the numbers that a worker computes with
  int item_runs = 1;     ///< The runs that a worker takes at once: one, or one for each lane
  bool by_teams = false;
  bool takes_panels = false;    ///< Whether a CPU's PanelFront needs room
  bool shares_factors = false;  ///< Whether kept factors are those of one system, and serve all
  bool replays = false;         ///< Whether only right-hand sides are swept, through kept factors
  bool merges = false;  ///< Whether a GPU merges tips in registers, in all rounds but those of rotations
  int fitted_run = 0;   ///< With `merges`, the steps of a run of the lowest level
  std::size_t pool_bytes = 0;   ///< The least room for all triangles and fronts together
  std::size_t queue_bytes = 0;  ///< For the counters by which a GPU's teams share out the phases
};

TRISPIKE_INLINE constexpr int first_run_steps(const Stairs& stairs) {
  return stairs.rows == 1 ? band_run_rows * stairs.reach() : block_run_steps;
}
/// Whether a system is too short to be cut.
TRISPIKE_INLINE constexpr bool is_short(const Stairs& stairs, Index steps) {
  return steps <= Index{runs_solved_whole} * first_run_steps(stairs);
}

/// The members that name arrays are offsets in bytes: in a chunk's workspace, or in its kept factors.
struct Level {
  Index steps = 0, runs = 0;
  std::size_t tips = 0, triangles = 0, kept = 0;
  int workers = 0;
  Stairs stairs{};
  int run_steps = 0;         ///< The last run also takes what remains, and so has fewer than twice as many.
  bool is_open = false;      ///< A level that is not open is the top level, and has one run.
  bool spans_ranks = false;  ///< Whether each of its steps comes from another MPI rank
  bool closes_ring = false;  ///< Whether its one step is the tip of a whole ring, and so its own neighbour

  TRISPIKE_INLINE constexpr Form form(Way way) const { return {stairs, is_open, way}; }
  TRISPIKE_INLINE constexpr int last_run_steps() const {
    return static_cast<int>(steps - (runs - 1) * run_steps);
  }
  /// A triangle also has rows for the unknowns before its run and after it.
  TRISPIKE_INLINE constexpr Index triangle_rows() const {
    return (runs > 1 ? 2 * run_steps - 1 : steps) * stairs.rows + stairs.width() + stairs.reach();
  }
  /// A kept row has its multipliers, its pivot's inverse, its entries after that, and its scale. In an open
  /// run, its spikes and its unknown's entries in the border follow.
  TRISPIKE_INLINE constexpr int kept_words() const {
    return stairs.width() + 1 + (is_open ? 2 * stairs.above : 0);
  }
};

struct Layout {
  /// Enough for 2^40 steps, or 2^34 in fitted runs, and 2^20 ranks above them.
  static constexpr int max_levels = 24;

  ChunkShape shape{};
  int depth = 0;
  Level levels[max_levels] = {};
  std::size_t findings = 0, progress = 0, norms = 0, candidate = 0, change = 0, edges = 0, work_bytes = 0;
  /// The triangles and fronts of all levels lie together. A kernel that keeps nothing from one phase to the
  /// next may use all of that pool.
  std::size_t pool = 0, pool_bytes = 0, queue = 0;
  std::size_t kept_bytes = 0;  ///< Kept factors start with the findings of each matrix.

  TRISPIKE_INLINE constexpr explicit Layout(const ChunkShape& given) : shape(given) {
    cut_into_levels();
    place_workspace();
    place_kept_factors();
  }

  /// A worker takes an item. The last runs of the systems have items of their own, after the others, so the
  /// runs of an item are equally long.
  TRISPIKE_INLINE constexpr Index inner_items(const Level& level) const {
    return items_of((level.runs - 1) * shape.lines);
  }
  TRISPIKE_INLINE constexpr Index items(const Level& level) const {
    return inner_items(level) + items_of(shape.lines);
  }

  /// Each row of a tip has its entries, f, the probe and the gauge. On the way down, these words
  /// are overwritten by the tip's unknowns and their neighbours: first those of x, and then those
  /// of the probe's solution.
  TRISPIKE_INLINE constexpr Index tip_words(const Level& level) const {
    return shape.replays ? level.stairs.width() : Index{level.stairs.rows} * (level.stairs.width() + 3);
  }
  TRISPIKE_INLINE constexpr Index triangle_words(const Level& level) const {
    return level.triangle_rows() * (shape.replays ? 1 : level.form(Way::exchanges).triangle_words());
  }

  TRISPIKE_INLINE constexpr Index front_words(const Level& level) const {
    const Form form = level.form(Way::exchanges);
    return shape.takes_panels && form.panel_front_words() > form.front_words() ? form.panel_front_words()
                                                                               : form.front_words();
  }

  /// A level's fronts follow its triangles.
  TRISPIKE_INLINE constexpr std::size_t fronts(const Level& level) const {
    return level.triangles + triangle_words(level) * level.workers * shape.lanes * shape.number_bytes;
  }

  /// The slabs of a level's kept factors, for all runs but the last and for the last.
  TRISPIKE_INLINE constexpr Index inner_slabs(const Level& level) const {
    return shape.shares_factors ? level.runs - 1 : inner_items(level);
  }
  TRISPIKE_INLINE constexpr Index last_slabs() const {
    return shape.shares_factors ? 1 : items_of(shape.lines);
  }
  TRISPIKE_INLINE constexpr int kept_number_bytes() const {
    return shape.number_bytes * (shape.shares_factors ? 1 : shape.lanes);
  }

 private:
  TRISPIKE_INLINE constexpr Index items_of(Index runs) const {
    return shape.item_runs == 1 ? runs : (runs + shape.item_runs - 1) / shape.item_runs;
  }

  TRISPIKE_INLINE constexpr int run_steps_of_next_level(Index steps) const {
    if (!shape.merges) return depth == 0 ? first_run_steps(shape.stairs) : tip_run_steps;
    return depth == 0 ? shape.fitted_run : steps > few_tips ? tip_run_steps : short_tip_run_steps;
  }

  TRISPIKE_INLINE constexpr void cut_into_levels() {
    const int reach = shape.stairs.reach();
    bool on_one_rank = shape.holders > 1, spans_ranks = false, closes_ring = false;
    for (Index steps = shape.steps;;) {
      Level& level = levels[depth];
      const int run = run_steps_of_next_level(steps);
      level.steps = steps;
      level.runs = (depth == 0 && shape.is_whole) || steps < 2 * run ? 1 : steps / run;
      level.run_steps = level.runs > 1 ? run : static_cast<int>(steps);
      level.is_open = level.runs > 1 || on_one_rank || (shape.is_ring && !closes_ring);
      level.spans_ranks = spans_ranks;
      level.closes_ring = closes_ring;
      level.stairs = depth > 0       ? Stairs{reach, reach, 2 * reach}
                     : level.is_open ? shape.stairs.symmetric()
                                     : shape.stairs;
      level.workers = static_cast<int>(items(level) < shape.workers ? items(level) : shape.workers);
      ++depth;
      if (!level.is_open) return;
      spans_ranks = on_one_rank && level.runs == 1;
      closes_ring = !on_one_rank && level.runs == 1;
      on_one_rank = on_one_rank && level.runs > 1;
      steps = spans_ranks ? shape.holders : level.runs;
    }
  }

  TRISPIKE_INLINE constexpr void place_workspace() {
    ByteCounter counter;
    const std::size_t alignment = shape.lanes > 1 || shape.workers > in_kernel_workers ? 128 : 16;
    const auto numbers = [&](Index count) { return counter.reserve(count * shape.number_bytes, alignment); };
    findings = counter.reserve(shape.lines * sizeof(unsigned), alignment);
    progress = counter.reserve(shape.lines * sizeof(Progress), alignof(Progress));
    norms = counter.reserve(shape.lines * sizeof(Norms), alignof(Norms));
    queue = counter.reserve(shape.queue_bytes, alignment);
    for (int index = 1; index < depth; ++index)
      levels[index].tips = numbers(levels[index].steps * shape.lines * tip_words(levels[index]));
    pool = numbers(0);
    for (int index = 0; index < depth; ++index) {
      Level& level = levels[index];
      const Index slabs = Index{level.workers} * shape.lanes;
      level.triangles = numbers(slabs * (triangle_words(level) + (shape.replays ? 0 : front_words(level))));
    }
    pool_bytes = numbers(0) - pool;
    if (pool_bytes < shape.pool_bytes) {
      counter.reserve(shape.pool_bytes - pool_bytes, 1);
      pool_bytes = shape.pool_bytes;
    }
    const Index unknowns = shape.replays ? 0 : shape.lines * shape.steps * shape.stairs.rows;
    candidate = numbers(unknowns);
    change = numbers(unknowns);
    edges = numbers(shape.holders > 1 ? shape.holders * shape.lines * 2 * shape.stairs.reach() : 0);
    work_bytes = counter.reserve(0, 128);
  }

  TRISPIKE_INLINE constexpr void place_kept_factors() {
    ByteCounter counter;
    counter.reserve((shape.shares_factors ? 1 : shape.lines) * sizeof(unsigned), 1);
    for (int index = 0; index < depth; ++index) {
      Level& level = levels[index];
      const Index steps = inner_slabs(level) * level.run_steps + last_slabs() * level.last_run_steps();
      level.kept = counter.reserve(steps * level.stairs.rows * level.kept_words() * kept_number_bytes(), 128);
    }
    kept_bytes = counter.reserve(0, 128);
  }
};

}  // namespace trispike::detail::wide
