// A merge whose rows are too large for one thread's registers. Three threads share each row: one has its
// window, one its later entries, and one its spikes, f, the probe and the gauge. All threads of a warp have
// the same part. No factors are kept.
#pragma once

#include "merged_row.hpp"

namespace trispike::detail::wide {

template <class Shape, class Group>
class SplitMerge : MergedRow {
  using N = typename Shape::Number;
  using R = RealOf<N>;
  using Unrolled = FixedForm<1, 1, true, Way::diagonal>;
  static constexpr int size = Shape::size, half = Shape::half, piece_words = Piece<N>::size;
  static_assert(2 * half == size);

 public:
  /// Loads this thread's words. All threads of the team call this.
  TRISPIKE_INLINE SplitMerge(const MergeRows<Shape, Group>& rows, int chunk, bool closes)
      : MergedRow(rows, rows.group.partition.part % Shape::part_threads, chunk, closes), rows_(rows) {
    const bool is_new = both(is_active_, lane() >= size);
    if (is_active_) is_new ? load_new_row(lane() - size) : load_tip_row(closes);
    if (rows.is_lowest()) scale_new_row(is_new, lane() - size);
  }

  template <bool Exchanges>
  TRISPIKE_INLINE void eliminate() {
    const R border_size = RowScale<N>::template size_of<Unrolled>({own_ + half, 1}, half);
    TRISPIKE_NO_UNROLL
    for (int turn = 0; turn < pivots_; ++turn) {
      const int chosen = Exchanges ? choose_pivot() : 0;
      const bool gives = both(is_active_, Exchanges ? chosen == lane() : turn == turn_);
      const Halves halves = halves_of_pivot<Exchanges>(rows_, turn);
      const bool is_window = part() == Shape::window, is_later = part() == Shape::later;
      const bool has_near = is_later ? halves.near_later : is_window || Exchanges;
      const bool has_far = is_later ? halves.far_later : !is_window || halves.far_window;
      Piece<N>* const pivot = rows_.own.pivots[turn % 2] + part() / piece_words;
      N& entry = rows_.own.column[turn % 2][Kokkos::min(lane(), Shape::lanes - 1)];
      if (is_active_ && is_window) entry = own_[0];
      if (gives) give<Exchanges>(turn, has_near, has_far, pivot);
      rows_.barrier();
      if (!is_active_) continue;
      const N inverse = rows_.own.pivots[turn % 2][0].words[0];
      if (gives) {
        inverse_ = inverse, is_active_ = false, has_given_ = true, turn_ = turn;
        continue;
      }
      if (Exchanges ? chosen < lane() : turn < turn_) --rank_;
      const N multiplier = -times(inverse, entry);
      if (is_window) {
        subtract<0, 1>(multiplier, pivot);
        if (has_far) subtract<half, 1>(multiplier, pivot);
        continue;
      }
      if (has_near) subtract<0, 0>(multiplier, pivot);
      if (has_far) subtract<half, 0>(multiplier, pivot);
      if (is_later) continue;
      rhs_ = mul_add(multiplier, word_of(pivot, size), rhs_);
      probe_ = mul_add(multiplier, word_of(pivot, size + 1), probe_);
      if (Exchanges) continue;
      const R* const sizes = rows_.own.pivot_sizes[turn % 2];
      if (turn_ < 0) gauge_ = gauge_ + drift_of_border(entry, border_size);
      gauge_ = mul_add(magnitude(multiplier), sizes[0] + sizes[1] + sizes[2], gauge_);
    }
  }

  /// As Merge::finish().
  TRISPIKE_INLINE unsigned finish(N* triangle) {
    if (is_active_) store_tip();
    if (!has_given_) return 0;
    TRISPIKE_UNROLL
    for (int c = 0; c < size; ++c) own_[c] = times(inverse_, own_[c]);
    if (triangle != nullptr) keep(assume_global(triangle) + turn_);
    if (rows_.stage.round.way == Way::exchanges) return is_zero_ ? Finding::ZeroPivot : 0U;
    bool keeps_signs = true;
    TRISPIKE_UNROLL
    for (int c = 0; c < size; ++c) keeps_signs = both(keeps_signs, real_part(own_[c]) <= R(0));
    return findings_of(gauge_, keeps_signs, N(times(inverse_, rhs_)));
  }

 private:
  TRISPIKE_INLINE int lane() const { return rows_.group.partition.part % Shape::part_threads; }
  /// The row's word at which this thread's start
  TRISPIKE_INLINE int part() const { return rows_.group.partition.part / Shape::part_threads * size; }
  TRISPIKE_INLINE int count() const { return rows_.chunk_rows(); }
  TRISPIKE_INLINE static N word_of(const Piece<N>* pieces, int word) {
    return pieces[word / piece_words].words[word % piece_words];
  }

  /// Calls function(c) for this thread's words from `first` up to `end`.
  template <class Function>
  TRISPIKE_INLINE static void for_words(int first, int end, const Function& function) {
    TRISPIKE_UNROLL
    for (int c = 0; c < size; ++c) {
      if (both(c >= first, c < end)) function(c);
    }
  }

  /// In the tip of a whole ring, the unknowns beyond each end are those at the other.
  TRISPIKE_INLINE void load_tip_row(bool closes) {
    const int padding = rows_.spike_padding();
    const auto word = [&](int index) TRISPIKE_INLINE_LAMBDA { return rows_.tip_word(lane(), index); };
    if (part() == Shape::window) {
      for_words(0, count(), [&](int c) TRISPIKE_INLINE_LAMBDA { own_[c] = word(c); });
      if (closes)
        for_words(0, count(),
                  [&](int c) TRISPIKE_INLINE_LAMBDA { own_[c] = own_[c] + word(size + padding + c); });
    } else if (part() == Shape::spikes) {
      for_words(padding, closes ? 0 : size - padding,
                [&](int c) TRISPIKE_INLINE_LAMBDA { own_[c] = word(size + c); });
      rhs_ = word(Shape::stored_rhs), probe_ = word(Shape::stored_rhs + 1);
      gauge_ = real_part(word(Shape::stored_rhs + 2));
    }
  }

  TRISPIKE_INLINE void load_new_row(int index) {
    const int offset = rows_.offset_of(index),
              first_column = (part() == Shape::window ? 0 : count()) - offset;
    const int first = part() == Shape::window ? offset : 0;
    const int end = part() == Shape::window ? count() : part() == Shape::later ? offset + rows_.step_rows : 0;
    const bool is_lowest = rows_.is_lowest();
    const N* const words = assume_global(is_lowest ? &rows_.own.rows[1][index][0]
                                                   : rows_.tip_of(chunk_) + index * rows_.tip_row_words());
    for_words(first, end, [&](int c) TRISPIKE_INLINE_LAMBDA { own_[c] = words[first_column + c]; });
    if (part() != Shape::spikes) return;
    const N* const sides = words + (is_lowest ? Shape::stored_rhs : 2 * count());
    rhs_ = sides[0];
    if (!is_lowest) probe_ = sides[1], gauge_ = real_part(sides[2]);
  }

  /// A row's size stands for its entries. If it overflows, that of a lowered row does. A residual is stored
  /// in the scale of the rows, so the size is summed from left to right, as the residual's was.
  TRISPIKE_INLINE void scale_new_row(bool is_new, int index) {
    const R low(0x1p-32);
    auto& sizes = rows_.own.row_sizes;
    for (const int summed : {+Shape::window, +Shape::later}) {
      if (is_new && part() == summed) {
        const bool is_first = summed == Shape::window;
        R plain = is_first ? R(0) : sizes[0][index], lowered = is_first ? R(0) : sizes[1][index];
        TRISPIKE_UNROLL
        for (int c = 0; c < size; ++c)
          plain = plain + magnitude(own_[c]), lowered = lowered + magnitude(N(times(low, own_[c])));
        sizes[0][index] = plain, sizes[1][index] = lowered;
      }
      rows_.barrier();
    }
    if (!is_new) return;
    const Round round = rows_.stage.round;
    const bool is_refining = round.task == Task::refine, has_sides = part() == Shape::spikes;
    const R sum = sizes[0][index];
    if (!is_refining) rhs_ = times(rows_.own.place.unit, rhs_);
    if (round.way == Way::exchanges) {
      if (has_sides) gauge_ = sum;
      return;
    }
    const int form = sum <= R(Limits<N>::max) ? 0 : 1;
    N as_row = from_real<N>(sizes[form][index]);
    RowScale<N> scale(Unrolled(), {&as_row, 1}, 1);
    if (form == 1) scale.lift = scale.lift * low;
    TRISPIKE_UNROLL
    for (int c = 0; c < size; ++c) own_[c] = scale.scaled(own_[c]);
    if (!is_refining && has_sides) rhs_ = scale.scaled(rhs_);
  }

  /// Returns the lane with the largest entry. All threads of the team call this.
  TRISPIKE_INLINE int choose_pivot() const {
    unsigned key = is_active_ ? PivotKey::of(own_[0], lane()) : 0;
    if (part() == Shape::window) {
      key = warp_maximum(key);
      if (lane() < Shape::lanes) rows_.own.keys[lane()] = key;
    }
    rows_.barrier();
    key = 0;
    TRISPIKE_UNROLL
    for (int other = 0; other < Shape::lanes; other += has_warp_maximum ? warp_team_threads : 1)
      key = larger(key, rows_.own.keys[other]);
    return PivotKey::lane_of(key);
  }

  /// The pivot leaves the row, and its inverse takes its place in scratch.
  template <bool Exchanges>
  TRISPIKE_INLINE void give(int turn, bool has_near, bool has_far, Piece<N>* pivot) {
    const N first = own_[0];
    if (part() == Shape::window) own_[0] = N(0);
    // Several partial sums shorten the chain of additions.
    R sizes[4] = {};
    const auto store_half = [&](int start) TRISPIKE_INLINE_LAMBDA {
      TRISPIKE_UNROLL
      for (int c = start; c < start + half; c += piece_words) {
        Piece<N> piece;
        TRISPIKE_UNROLL
        for (int k = 0; k < piece_words; ++k) {
          piece.words[k] = own_[c + k];
          if (!Exchanges) sizes[(c + k) % 4] = sizes[(c + k) % 4] + magnitude(own_[c + k]);
        }
        pivot[c / piece_words] = piece;
      }
    };
    if (has_near) store_half(0);
    if (has_far) store_half(half);
    if (!Exchanges)
      rows_.own.pivot_sizes[turn % 2][part() / size] = (sizes[0] + sizes[1]) + (sizes[2] + sizes[3]);
    if (part() == Shape::window) {
      is_zero_ = magnitude(first) <= R(0);
      pivot[0].words[0] = Exchanges ? guarded_inverse(first) : reciprocal(first);
    } else if (part() == Shape::spikes) {
      probe_ = probe_of_pivot<Exchanges>(count(), turn, probe_, gauge_);
      pivot[size / piece_words].words[0] = rhs_;
      pivot[(size + 1) / piece_words].words[1 % piece_words] = probe_;
    }
  }

  /// Reduces the half that starts at `First`, and moves it `Shift` columns to the left.
  template <int First, int Shift>
  TRISPIKE_INLINE void subtract(const N& multiplier, const Piece<N>* pivot) {
    TRISPIKE_UNROLL
    for (int start = First; start < First + half; start += piece_words) {
      const Piece<N> piece = pivot[start / piece_words];
      TRISPIKE_UNROLL
      for (int k = 0; k < piece_words; ++k) {
        if (start + k >= Shift)
          own_[start + k - Shift] = mul_add(multiplier, piece.words[k], own_[start + k]);
      }
    }
    if (Shift > 0) own_[First + half - 1] = N(0);
  }

  /// The new window is what remains of the old one, and then the later unknowns. The window of the first
  /// chunk is around the run's start, and so becomes the spikes.
  TRISPIKE_INLINE void store_tip() const {
    const int left = count() - new_rows_;
    int word = left, end = new_rows_;
    if (part() == Shape::window)
      word = chunk_ == 0 ? size + rows_.spike_padding() : 0, end = chunk_ == 0 ? count() : left;
    if (part() == Shape::spikes) word = size, end = chunk_ == 0 ? 0 : size;
    N* const words = &rows_.tip_word(rank_, word);
    for_words(0, end, [&](int c) TRISPIKE_INLINE_LAMBDA { words[c * size] = own_[c]; });
    if (part() != Shape::spikes) return;
    rows_.tip_word(rank_, Shape::stored_rhs) = rhs_;
    rows_.tip_word(rank_, Shape::stored_rhs + 1) = probe_;
    rows_.tip_word(rank_, Shape::stored_rhs + 2) = from_real<N>(gauge_);
  }

  /// As Merge::keep(), for words that are divided by the pivot.
  TRISPIKE_INLINE void keep(N* words) const {
    const int padding = rows_.spike_padding();
    int word = 1 + count(), first = 0, end = new_rows_;
    if (part() == Shape::window) word = 1 + turn_, first = 1, end = count() - turn_;
    if (part() == Shape::spikes) {
      word = 1 + 2 * count() - padding, first = padding + rows_.first_pivot_spike(), end = size - padding;
      words[0] = times(inverse_, rhs_), words[count()] = times(inverse_, probe_);
    }
    for_words(first, end, [&](int c) TRISPIKE_INLINE_LAMBDA { words[(word + c) * count()] = own_[c]; });
  }

  const MergeRows<Shape, Group>& rows_;
  N own_[size] = {};
  N rhs_{0}, probe_{0}, inverse_{0};
  R gauge_{0};
};

}  // namespace trispike::detail::wide
