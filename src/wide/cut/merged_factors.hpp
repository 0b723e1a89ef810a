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

 protected:
  MergedFactors(const Layout& layout, Index most_words)
      : triangles(layout, most_words * layout.shape.number_bytes) {}
};

/// What a Factorisation keeps of them, in the same form: as many levels from the top down as fit into twice
/// the size of the matrix. Those levels are small, but take most of the time. Each solve finds the others
/// anew.
struct LastingFactors : MergedFactors {
  LastingFactors(const Layout& layout, const Stairs& given)
      : MergedFactors(layout, layout.shape.steps * given.rows * given.width()) {}
};

/// Copies them from the factors of all levels.
template <class N>
struct KeepLastingFactors {
  char *all, *lasting;
  Index all_words, lasting_words;  ///< Of the triangles

  Index items() const { return lasting_words + 1; }

  KOKKOS_FUNCTION void operator()(Index word) const {
    if (word == lasting_words) {
      *reinterpret_cast<unsigned*>(lasting) = *reinterpret_cast<const unsigned*>(all);
      return;
    }
    const N* const from = MergedFactors::first_word<N>(all) + word;
    N* const to = MergedFactors::first_word<N>(lasting) + word;
    to[0] = from[0], to[lasting_words] = from[all_words];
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
