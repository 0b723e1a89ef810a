// What both kinds of merge know of a lane's row, besides its entries.
#pragma once

#include <trispike/detail/wide/front.hpp>

#include "merge_rows.hpp"

namespace trispike::detail::wide {

/// The part that a lane's row plays in a merge. The first chunk has no tip before it, and gives no pivots. A
/// merge that `closes` has no new rows, and eliminates the whole window.
class MergedRow {
 protected:
  template <class Shape, class Group>
  TRISPIKE_INLINE MergedRow(const MergeRows<Shape, Group>& rows, int lane, int chunk, bool closes)
      : chunk_(chunk),
        new_rows_(rows.rows_of(chunk)),
        pivots_(closes       ? rows.chunk_rows()
                : chunk == 0 ? 0
                             : new_rows_) {
    const bool is_new = lane >= Shape::size;
    const int count = rows.chunk_rows(), index = lane - (is_new ? Shape::size : 0);
    is_active_ = is_new ? index < new_rows_ : index < count && pivots_ > 0;
    rank_ = is_new && chunk > 0 ? count + index : index;
    turn_ = rank_ - rows.reach + (closes && rank_ < rows.reach ? count : 0);
  }

  /// Which halves of the window and of the later entries a pivot's row can have. The others are zero, and are
  /// skipped. The first half of the window is never skipped.
  struct Halves {
    bool far_window, near_later, far_later;
  };

  /// Without exchanges, the first K pivots come from the tip so far, and the others from the first K new
  /// rows. Those reach no further than K later unknowns, unless they are all that a rank has.
  template <bool Exchanges, class Shape, class Group>
  TRISPIKE_INLINE static Halves halves_of_pivot(const MergeRows<Shape, Group>& rows, int turn) {
    if (Shape::size < least_skipping_size) return {true, true, true};
    const bool is_new = turn >= rows.reach;
    return {rows.chunk_rows() - turn > Shape::half, Exchanges || is_new,
            Exchanges || both(is_new, rows.spans_ranks)};
  }

  /// The probe's word of a row that gives a pivot
  template <bool Exchanges, class N>
  TRISPIKE_INLINE N probe_of_pivot(int chunk_rows, int turn, const N& probe, const RealOf<N>& gauge) const {
    const RealOf<N> entry(probe_size(chunk_ * chunk_rows + turn));
    return with_probe_entry(probe, Exchanges ? RealOf<N>(entry * gauge) : entry);
  }

  /// Of a pivot of the diagonal way
  template <class N>
  TRISPIKE_INLINE static unsigned findings_of(const RealOf<N>& growth, bool keeps_signs, const N& y) {
    return (growth <= RealOf<N>(growth_limit) ? 0U : Finding::Grew) |
           (keeps_signs ? 0U : Finding::MixedSigns) |
           (magnitude(y) <= RealOf<N>(moderate_size<N>) ? 0U : Finding::Immoderate);
  }

  int chunk_, new_rows_, pivots_;
  bool is_active_;  ///< Whether this thread has a row that has given no pivot
  bool has_given_ = false, is_zero_ = false;
  int rank_;  ///< The row's place among the active ones
  int turn_;  ///< The pivot that it gives. Without exchanges, it is negative in the border.
};

}  // namespace trispike::detail::wide
