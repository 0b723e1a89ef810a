// Where the pivots' rows of merged runs lie in a layout's pool. From the top down, as many levels as fit keep
// those of all their runs. Each run of a lower level is eliminated twice, and has a triangle only the second
// time, when the higher levels no longer need theirs.
#pragma once

#include <trispike/detail/wide/layout.hpp>

#include <utility>

namespace trispike::detail::wide {

struct MergedTriangles {
  int lowest_kept;
  Index of_line = 0;  ///< The words that suffice for any run
  Index kept_words = 0;
  Index starts[Layout::max_levels] = {};

  /// A chunk is the 2K rows that are merged at once. Each of its pivots has y, the probe's y, 4K - 1 later
  /// entries and 2K spikes.
  TRISPIKE_INLINE static int chunk_words(int reach) { return 2 * reach * (6 * reach + 1); }
  TRISPIKE_INLINE static Index run_words(const Level& level, int steps) {
    const int reach = level.stairs.reach();
    return Index{(steps * level.stairs.rows - 1) / (2 * reach) + 1} * chunk_words(reach);
  }

  MergedTriangles(const Layout& layout, std::size_t pool_bytes) : lowest_kept(layout.depth) {
    for (int index = layout.depth - 1; index >= 0; --index) {
      const Level& level = layout.levels[index];
      of_line = std::max({of_line, inner_words(layout, level), run_words(level, level.last_run_steps())});
      const Index end = kept_words + offset_of(layout, level, layout.items(level));
      if (lowest_kept > index + 1 || end > static_cast<Index>(pool_bytes / layout.shape.number_bytes))
        continue;
      starts[lowest_kept = index] = std::exchange(kept_words, end);
    }
  }

  /// The first word of an item's triangle, which is kept.
  TRISPIKE_INLINE Index start(const Layout& layout, int depth, Index item) const {
    return starts[depth] + offset_of(layout, layout.levels[depth], item);
  }

  /// The words that the triangles of this many runs of a level take, if the last runs come first.
  TRISPIKE_INLINE static Index words_from_last(const Layout& layout, const Level& level, Index runs) {
    const Index inner = inner_words(layout, level), last = run_words(level, level.last_run_steps());
    return runs * inner + Kokkos::min(runs, layout.shape.lines) * Kokkos::max(last - inner, Index{0});
  }

 private:
  /// Any run of a ragged ring may be its last.
  TRISPIKE_INLINE static Index inner_words(const Layout& layout, const Level& level) {
    const bool may_be_last = layout.shape.is_ragged && layout.shape.is_ring && level.runs > 1;
    return run_words(level, may_be_last ? 2 * level.run_steps - 1 : level.run_steps);
  }

  TRISPIKE_INLINE static Index offset_of(const Layout& layout, const Level& level, Index item) {
    const Index inner = Kokkos::min(item, layout.inner_items(level));
    return inner * inner_words(layout, level) + (item - inner) * run_words(level, level.last_run_steps());
  }
};

}  // namespace trispike::detail::wide
