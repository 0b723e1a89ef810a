// How the teams of MergeKernel share a layout's pool. Teams with split rows have their stored rows at its
// start, since those do not fit their scratch. The triangles follow.
#pragma once

#include <algorithm>

#include "../device_tuning.hpp"
#include "../largest_that.hpp"
#include "merged_factors.hpp"

namespace trispike::detail::wide {

/// The words of the pool that each team takes for its two sets of stored rows.
inline Index staged_words_of_team(const ChunkShape& shape) {
  const int reach = shape.stairs.reach();
  if (!splits_rows(reach, shape.number_bytes)) return 0;
  const Index size = 2 * std::ranges::find_if(merge_tunings, [&](const MergeTuning& own) {
                           return own.reach >= reach;
                         })->reach;
  return 2 * size * (2 * size + 3);
}

struct MergePool {
  int teams;  ///< The most of a launch
  Index staged_words, triangle_words;
  MergedTriangles triangles;
  /// Whether there is room for a triangle of any run in each line of every team. Otherwise the triangles that
  /// are not kept belong to the tasks of a step, which are then fewer.
  bool is_ample;

  /// For a kernel whose teams have this many lines. Factors have memory of their own.
  MergePool(const Layout& layout, bool is_factoring, int lines, int resident_teams)
      : teams(is_factoring ? resident_teams : teams_within(layout, resident_teams)),
        staged_words(teams * staged_words_of_team(layout.shape)),
        triangle_words(words_of(layout) - staged_words),
        triangles(is_factoring ? MergedFactors(layout).triangles
                               : MergedTriangles(layout, triangle_words * layout.shape.number_bytes)),
        is_ample(triangles.of_line * lines * teams <= triangle_words) {}

  /// The most tasks of a level's expansion
  int expanding_tasks(const Layout& layout, int depth, int lines) const {
    if (is_ample || depth >= triangles.lowest_kept) return merge_tasks;
    const auto fits = [&](Index tasks) {
      return MergedTriangles::words_from_last(layout, layout.levels[depth], tasks * lines) <= triangle_words;
    };
    return static_cast<int>(largest_that(fits, teams));
  }

  /// The first word of an item's triangle. A line of lanes is counted among those of all teams, and of all
  /// tasks.
  TRISPIKE_INLINE Index triangle_start(const Layout& layout, int depth, Index item, Index line_of_teams,
                                       Index line_of_tasks) const {
    if (depth >= triangles.lowest_kept) return staged_words + triangles.start(layout, depth, item);
    return staged_words +
           (is_ample ? line_of_teams * triangles.of_line
                     : MergedTriangles::words_from_last(layout, layout.levels[depth], line_of_tasks));
  }

 private:
  static Index words_of(const Layout& layout) {
    return static_cast<Index>(layout.pool_bytes / layout.shape.number_bytes);
  }

  /// Stored rows take at most half of what one triangle leaves.
  static int teams_within(const Layout& layout, int resident_teams) {
    const Index staged = staged_words_of_team(layout.shape);
    if (staged == 0) return resident_teams;
    const Index room = (words_of(layout) - MergedTriangles(layout, 0).of_line) / (2 * staged);
    return static_cast<int>(
        std::clamp<Index>(std::min(room, layout.items(layout.levels[0])), 1, resident_teams));
  }
};

}  // namespace trispike::detail::wide
