// Bands, blocks and the tips of runs have one shape, a staircase: each step has some rows, which hold their
// own unknowns, `below` earlier ones and `above` later ones.
#pragma once

#include <trispike/detail/core/problem.hpp>
#include <trispike/detail/wide/tuning.hpp>

namespace trispike::detail::wide {

/// `rows` is the rows of a step. It is 1 for a band, reach() for blocks, and 2 reach() for tips.
struct Stairs {
  int below, above, rows;

  /// The entries of a row. Entry `below + a` of a step's row a is on the diagonal.
  TRISPIKE_INLINE constexpr int width() const { return below + rows + above; }
  TRISPIKE_INLINE constexpr int reach() const { return below > above ? below : above; }
  TRISPIKE_INLINE constexpr int steps_below() const { return rows == 1 ? below : 1; }
  TRISPIKE_INLINE constexpr int steps_above() const { return rows == 1 ? above : 1; }
  TRISPIKE_INLINE constexpr Stairs symmetric() const { return {reach(), reach(), rows}; }

  bool operator==(const Stairs&) const = default;
};

/// The stairs of a matrix with this many diagonals on each side, or of blocks if `block` is not 0. Diagonals
/// that lie wholly outside a matrix of this many steps are left out.
TRISPIKE_INLINE constexpr Stairs stairs_of(int below, int above, int block, Index steps) {
  if (block > 0) return {block, block, block};
  const auto clipped = [&](int count) {
    const Index inside = count < steps ? count : steps;
    return inside > 1 ? static_cast<int>(inside) : 1;
  };
  const Stairs stairs{clipped(below), clipped(above), 1};
  return stairs.reach() <= widest_unrolled_band ? stairs.symmetric() : stairs;
}

/// How an unknown is eliminated.
enum class Way {
  diagonal,   ///< By its own row. Rows are scaled.
  exchanges,  ///< By the row in which it is largest, as in LAPACK. Rows are not scaled.
  rotations   ///< By plane rotations. Rows are scaled.
};

/// All that the loops of an elimination depend on. An open run has unknowns beyond its ends,
/// and symmetric stairs.
struct Form {
  Stairs stairs;
  bool is_open;
  Way way;
  bool is_fixed = false;

  /// The columns for the unknowns around an open run's start: its first `reach`, and then those before it.
  TRISPIKE_INLINE constexpr int spikes() const { return is_open ? 2 * stairs.above : 0; }
  /// Without exchanges, no pivot's row holds an unknown from before the run.
  TRISPIKE_INLINE constexpr int pivot_spikes() const {
    return way == Way::diagonal ? spikes() / 2 : spikes();
  }
  TRISPIKE_INLINE constexpr int border_rows() const { return spikes() / 2; }

  /// The entries after the pivot, in the row that gives pivot j of a step.
  TRISPIKE_INLINE constexpr int upper_entries(int j) const {
    if (way != Way::diagonal || j >= stairs.below) return stairs.width() - 1 - j;
    return stairs.rows == 1 ? stairs.above : stairs.below + stairs.above - 1 - j;
  }
  TRISPIKE_INLINE constexpr int most_upper_entries() const {
    return stairs.above + stairs.rows - 1 + (way == Way::diagonal ? 0 : stairs.below);
  }

  /// The columns of a row of the front. Its entries move along them, and are moved back now and then.
  TRISPIKE_INLINE constexpr int columns() const {
    return is_fixed ? stairs.width() : (stairs.width() + (stairs.rows == 1 ? 15 : 7)) / 8 * 8;
  }
  /// The words of a row of the front: its columns, and then f, the probe, its spikes and its gauge.
  TRISPIKE_INLINE constexpr int row_words() const { return columns() + spikes() + 3; }
  TRISPIKE_INLINE constexpr int rhs_word() const { return columns(); }
  TRISPIKE_INLINE constexpr int probe_word() const { return rhs_word() + 1; }
  TRISPIKE_INLINE constexpr int spike_word() const { return rhs_word() + 2; }
  TRISPIKE_INLINE constexpr int gauge_word() const { return spike_word() + spikes(); }
  TRISPIKE_INLINE constexpr int front_rows() const { return stairs.below + stairs.rows + border_rows(); }
  TRISPIKE_INLINE constexpr Index front_words() const { return Index{front_rows()} * row_words(); }
  /// The form in which a CPU's PanelFront holds its rows. The divided rows of a panel follow them.
  TRISPIKE_INLINE constexpr Form of_turn() const {
    return {{stairs.below, stairs.above, stairs.rows == 1 ? band_steps_of_turn : stairs.rows},
            is_open,
            way,
            true};
  }
  TRISPIKE_INLINE constexpr Index panel_front_words() const {
    return Index{of_turn().front_rows() + largest_unrolled_panel} * of_turn().row_words();
  }
  /// A row of the triangle has its unknown, the probe's unknown, its spikes and its entries after the pivot.
  TRISPIKE_INLINE constexpr int triangle_words() const { return 2 + pivot_spikes() + most_upper_entries(); }
};

/// A form that is known only at run time.
struct AnyForm {
  static constexpr bool is_fixed = false;

  TRISPIKE_INLINE static constexpr Form of(const Form& form) { return form; }
};

/// A form of constants. Its loops are unrolled, and its front stays in registers.
template <int Reach, int Rows, bool IsOpen, Way way>
struct FixedForm {
  static constexpr bool is_fixed = true;

  TRISPIKE_INLINE static constexpr Form of(const Form& /*same*/ = {}) {
    return {{Reach, Reach, Rows}, IsOpen, way, true};
  }
};

}  // namespace trispike::detail::wide
