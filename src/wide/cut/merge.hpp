// Merges the tip so far with a chunk, by threads that each hold a row in registers. The pivot's row passes
// through scratch. The thread that gave it then keeps it unchanged, and the rows that gave none are the new
// tip. Without exchanges, the pivots come in the order that a Front takes them.
#pragma once

#include <trispike/detail/wide/front.hpp>

#include "merge_rows.hpp"

namespace trispike::detail::wide {

template <class Shape, class Group>
class Merge {
  using N = typename Shape::Number;
  using R = RealOf<N>;
  using Row = typename Shape::Row;
  static constexpr int columns = 3 * Shape::size;

 public:
  /// Loads this thread's row. The first chunk has no tip before it, and gives no pivots. A merge that
  /// `closes` has no new rows, and eliminates the whole window.
  TRISPIKE_INLINE Merge(const MergeRows<Shape, Group>& rows, int chunk, bool closes)
      : rows_(rows),
        chunk_(chunk),
        new_rows_(rows.rows_of(chunk)),
        pivots_(closes       ? rows.chunk_rows()
                : chunk == 0 ? 0
                             : new_rows_) {
    const int size = rows.chunk_rows(), index = rows.lane - (rows.lane < Shape::size ? 0 : Shape::size);
    const bool is_new = rows.lane >= Shape::size;
    is_active_ = is_new ? index < new_rows_ : index < size && pivots_ > 0;
    rank_ = is_new && chunk > 0 ? size + index : index;
    turn_ = rank_ - rows.reach + (closes && rank_ < rows.reach ? size : 0);
    if (!is_active_) return;
    N* const stored = rows.own.rows[is_new ? 1 : 0][index];
    if (is_new && rows.is_lowest()) prepare(stored);
    if (closes) join_ends(stored);
    if (turn_ < 0)
      border_size_ = RowScale<N>::template size_of<AnyForm>({stored + size + rows.reach, 1}, rows.reach);
    const int offset = rows.offset_of(index), end = offset + rows.width();
    load(stored,
         !is_new      ? Span{0, size, 0}
         : chunk == 0 ? Span{0, end - size, size - offset}
                      : Span{offset, end, -offset},
         !is_new      ? Span{size + new_rows_, 2 * size + new_rows_, -new_rows_}
         : chunk == 0 ? Span{size + offset, 2 * size, -size - offset}
                      : Span{0, 0, 0});
  }

  template <bool Exchanges>
  TRISPIKE_INLINE void eliminate() {
    TRISPIKE_NO_UNROLL
    for (int turn = 0; turn < rows_.chunk_rows(); ++turn) {
      const bool takes_part = is_active_ && turn < pivots_;
      bool gives = takes_part && turn == turn_, follows = turn < turn_;
      if constexpr (Exchanges) {
        const unsigned key = takes_part ? PivotKey::of(own_[Row::lead], rows_.lane) : 0;
        const unsigned largest =
            PivotKey::largest<Shape>(rows_.group, key, rows_.line, rows_.lane, rows_.own.keys);
        gives = takes_part && key == largest;
        follows = PivotKey::lane_of(largest) < rows_.lane;
      }
      Row& pivot = rows_.own.pivots[turn % 2];
      if (gives) give<Exchanges>(turn, pivot);
      rows_.barrier();
      if (!takes_part || gives) continue;
      if (follows) --rank_;
      const N entry = own_[Row::lead];
      own_.template eliminate<columns - 1, !Exchanges>(pivot, N(-times(pivot[Row::lead], entry)),
                                                       pivot[Row::probe]);
      if (!Exchanges && turn_ < 0)
        own_[Row::gauge] = from_real<N>(real_part(own_[Row::gauge]) + drift_of_border(entry, border_size_));
    }
  }

  /// Stores the new tip, and the pivots' rows if there is a triangle for them. Returns this thread's
  /// findings.
  TRISPIKE_INLINE unsigned finish(N* triangle) {
    if (is_active_) store_in_tip();
    if (!has_given_) return 0;
    if (triangle != nullptr) keep(triangle + turn_);
    if (rows_.stage.round.way == Way::exchanges) return is_zero_ ? Finding::ZeroPivot : 0U;
    return certify();
  }

 private:
  /// The columns from `first` up to `end` are a stored row's words, `shift` further on.
  struct Span {
    int first, end, shift;

    TRISPIKE_INLINE bool has(int column) const { return both(column >= first, column < end); }
  };

  /// A residual is stored in the scale of the rows.
  TRISPIKE_INLINE void prepare(N* stored) const {
    const Stage<N>& stage = rows_.stage;
    const bool is_refining = stage.round.task == Task::refine;
    N* const sides = stored + rows_.rhs_word();
    N rhs = sides[0];
    R gauge(0);
    if (stage.round.index > 0 && !is_refining)
      rhs = times(unit_of<N>(stage.progress(rows_.own.run.slot)), rhs);
    if (stage.round.way == Way::exchanges) {
      gauge = RowScale<N>::template size_of<AnyForm>({stored, 1}, rows_.width());
    } else {
      const RowScale<N> scale(AnyForm(), {stored, 1}, rows_.width());
      if (!is_refining) rhs = scale.scaled(rhs);
    }
    sides[0] = rhs, sides[1] = N(0), sides[2] = from_real<N>(gauge);
  }

  /// In the tip of a whole ring, the unknowns beyond each end are those at the other. A chain has no entries
  /// for them.
  TRISPIKE_INLINE void join_ends(N* stored) const {
    const int size = rows_.chunk_rows();
    TRISPIKE_NO_UNROLL
    for (int c = 0; c < size; ++c) stored[c] = stored[c] + stored[size + c], stored[size + c] = N(0);
  }

  TRISPIKE_INLINE void load(const N* stored, Span one, Span other) {
    TRISPIKE_UNROLL
    for (int column = 0; column < columns; ++column) {
      if (one.has(column) || other.has(column))
        own_[Row::word_of(column)] = stored[column + (one.has(column) ? one.shift : other.shift)];
    }
    const N* const sides = stored + rows_.rhs_word();
    own_[Row::rhs] = sides[0], own_[Row::probe] = sides[1], own_[Row::gauge] = sides[2];
  }

  /// The lead becomes its own inverse.
  template <bool Exchanges>
  TRISPIKE_INLINE void give(int turn, Row& pivot) {
    const R size(probe_size(chunk_ * rows_.chunk_rows() + turn));
    own_[Row::probe] =
        with_probe_entry(own_[Row::probe], Exchanges ? R(size * real_part(own_[Row::gauge])) : size);
    const N lead = own_[Row::lead];
    pivot.copy(own_);
    pivot[Row::lead] = own_[Row::lead] = Exchanges ? guarded_inverse(lead) : reciprocal(lead);
    is_zero_ = magnitude(lead) <= R(0);
    is_active_ = false, has_given_ = true, turn_ = turn;
  }

  TRISPIKE_INLINE void store_in_tip() {
    N* const stored = rows_.own.rows[0][rank_];
    TRISPIKE_UNROLL
    for (int column = 0; column < 2 * Shape::size; ++column) stored[column] = own_[Row::word_of(column)];
    N* const sides = stored + rows_.rhs_word();
    sides[0] = own_[Row::rhs], sides[1] = own_[Row::probe], sides[2] = own_[Row::gauge];
  }

  /// The words of a chunk's pivots alternate. Each has y, the probe's y, and its entries after the pivot. The
  /// unknowns around the run's start are known, so their terms go into y.
  TRISPIKE_INLINE void keep(N* words) {
    const int size = rows_.chunk_rows(), start = size + new_rows_ - turn_;
    const N inverse = own_[Row::lead];
    Unknown<N> y{times(inverse, own_[Row::rhs]), times(inverse, own_[Row::probe])};
    TRISPIKE_UNROLL
    for (int column = 1; column < columns; ++column) {
      const N entry = times(inverse, own_[Row::word_of(column)]);
      if (column < 2 * Shape::size && column < start) store_global(words + (1 + column) * size, entry);
      if (both(column >= start, column < start + size) && new_rows_ > 0) {
        const Unknown<N> known = rows_.own.ends[column - start];
        y = {mul_add(N(-entry), known.x, y.x), mul_add(N(-entry), known.probe, y.probe)};
      }
    }
    store_global(words, y.x);
    store_global(words + size, y.probe);
  }

  TRISPIKE_INLINE unsigned certify() {
    const N inverse = own_[Row::lead];
    bool keeps_signs = true;
    TRISPIKE_UNROLL
    for (int column = 1; column < columns; ++column)
      keeps_signs = both(keeps_signs, real_part(times(inverse, own_[Row::word_of(column)])) <= R(0));
    return (real_part(own_[Row::gauge]) <= R(growth_limit) ? 0U : Finding::Grew) |
           (keeps_signs ? 0U : Finding::MixedSigns) |
           (magnitude(times(inverse, own_[Row::rhs])) <= R(moderate_size<N>) ? 0U : Finding::Immoderate);
  }

  const MergeRows<Shape, Group>& rows_;
  int chunk_, new_rows_, pivots_;
  Row own_{};
  bool is_active_;  ///< Whether this thread has a row that has given no pivot
  bool has_given_ = false, is_zero_ = false;
  int rank_;  ///< The row's place among the active ones
  int turn_;  ///< The pivot that it gives. Without exchanges, it is negative in the border.
  R border_size_{0};
};

}  // namespace trispike::detail::wide
