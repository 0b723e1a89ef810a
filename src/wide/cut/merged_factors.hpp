// The factors that MergeKernel keeps of a matrix that all systems share, and the workspace of a solve from
// them. They are those of the diagonal way.
#pragma once

#include "merged_triangles.hpp"

namespace trispike::detail::wide {

/// What a merge keeps besides its triangle: the scales of its 2K new rows, the inverses of its pivots, and
/// for each pivot the multipliers of 4K rows. A row's place among those is K more than its turn as a pivot,
/// so the border comes first.
struct MergedLower {
  int count;  ///< 2K

  TRISPIKE_INLINE static int scale(int row) { return row; }
  TRISPIKE_INLINE int inverse(int turn) const { return count + turn; }
  TRISPIKE_INLINE int multiplier(int turn, int place) const { return 2 * count * (1 + turn) + place; }
  TRISPIKE_INLINE int words() const { return multiplier(count, 0); }
};

/// After the matrix's findings come the triangles of all levels, and then a second array of the same form
/// that has each merge's MergedLower.
struct MergedFactors {
  static constexpr std::size_t findings_bytes = 128;

  MergedTriangles triangles;

  /// The layout is that of one system.
  explicit MergedFactors(const Layout& layout) : triangles(layout, std::numeric_limits<Index>::max()) {}

  std::size_t bytes(int number_bytes) const {
    return findings_bytes + 2 * triangles.kept_words * number_bytes;
  }

  template <class N>
  TRISPIKE_INLINE static N* first_word(char* kept) {
    return reinterpret_cast<N*>(kept + findings_bytes);
  }
};

/// The numbers that a solve from merged factors has for each column, level by level: one for each row, which
/// the sweep down leaves; and then 4K for the tip of each run, first its right-hand sides and later its
/// unknowns and their neighbours.
struct ReplayedWords {
  Index rows[Layout::max_levels] = {}, tips[Layout::max_levels] = {}, count = 0;

  explicit ReplayedWords(const Layout& layout) {
    for (int index = 0; index < layout.depth; ++index) {
      const Level& level = layout.levels[index];
      rows[index] = count;
      tips[index] = rows[index] + level.steps * level.stairs.rows;
      count = tips[index] + (level.is_open ? level.runs * 4 * level.stairs.reach() : 0);
    }
  }
};

}  // namespace trispike::detail::wide
