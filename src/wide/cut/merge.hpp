// Merges the tip so far with a chunk, by threads that each hold a row in registers. The pivot's row passes
// through scratch. The thread that gave it then keeps it unchanged, and the rows that gave none are the new
// tip. Without exchanges, the pivots come in the order that a Front takes them.
#pragma once

#include "merged_factors.hpp"
#include "merged_row.hpp"

namespace trispike::detail::wide {

template <class Shape, class Group>
class Merge : MergedRow {
  using N = typename Shape::Number;
  using R = RealOf<N>;
  using Unrolled = FixedForm<1, 1, true, Way::diagonal>;
  static constexpr int size = Shape::size, piece_words = Piece<N>::size;

 public:
  /// Loads this thread's row. `lower` is null, or gets the MergedLower.
  TRISPIKE_INLINE Merge(const MergeRows<Shape, Group>& rows, int chunk, bool closes, N* lower)
      : MergedRow(rows, rows.lane, chunk, closes), rows_(rows) {
    const bool is_new = rows.lane >= size;
    const int index = rows.lane - (is_new ? size : 0);
    if (!is_active_) return;
    N* const stored = rows.own.rows[is_new ? 1 : 0][index];
    if (closes) join_ends(stored);
    is_new ? load_new_row(stored, index, lower) : load_tip_row(stored);
  }

  template <bool Exchanges>
  TRISPIKE_INLINE void eliminate(N* lower) {
    const MergedLower places{rows_.chunk_rows()};
    const R border_size = RowScale<N>::template size_of<Unrolled>({own_ + Shape::first_spike, 1}, size / 2);
    TRISPIKE_NO_UNROLL
    for (int turn = 0; turn < rows_.chunk_rows(); ++turn) {
      const bool takes_part = both(is_active_, turn < pivots_);
      bool gives = both(takes_part, turn == turn_), follows = turn < turn_;
      if constexpr (Exchanges) {
        const unsigned key = takes_part ? PivotKey::of(own_[0], rows_.lane) : 0;
        const unsigned largest =
            PivotKey::largest<Shape>(rows_.group, key, rows_.line, rows_.lane, rows_.own.keys);
        gives = both(takes_part, key == largest);
        follows = PivotKey::lane_of(largest) < rows_.lane;
      }
      Piece<N>* const pivot = rows_.own.pivots[turn % 2];
      const Halves halves = halves_of_pivot<Exchanges>(rows_, turn);
      if (gives) give<Exchanges>(turn, halves, pivot);
      rows_.barrier();
      if (!takes_part || gives) continue;
      if (follows) --rank_;
      if (!Exchanges && turn_ < 0) add_to_gauge(drift_of_border(own_[0], border_size));
      const N multiplier = subtract<Exchanges>(halves, pivot);
      if (!Exchanges && lower != nullptr)
        store_global(lower + places.multiplier(turn, turn_ + rows_.reach), multiplier);
    }
    if (!Exchanges && lower != nullptr && has_given_) store_global(lower + places.inverse(turn_), own_[0]);
  }

  /// Stores the new tip, and the pivots' rows if there is a triangle for them. Returns this thread's
  /// findings.
  TRISPIKE_INLINE unsigned finish(N* triangle) {
    if (is_active_) chunk_ == 0 ? store_first_tip() : store_tip();
    if (!has_given_) return 0;
    if (triangle != nullptr) keep(triangle + turn_);
    if (rows_.stage.round.way == Way::exchanges) return is_zero_ ? Finding::ZeroPivot : 0U;
    return certify();
  }

 private:
  /// Whether a pivot's row can have this word. Without exchanges, it holds no unknown from before the run.
  template <bool Exchanges>
  TRISPIKE_INLINE static constexpr bool is_in_pivots(int word) {
    return word < Shape::words - 1 && (Exchanges || word < Shape::spikes || word >= Shape::first_spike);
  }

  TRISPIKE_INLINE void add_to_gauge(const R& growth) {
    own_[Shape::gauge] = from_real<N>(real_part(own_[Shape::gauge]) + growth);
  }

  /// In the tip of a whole ring, the unknowns beyond each end are those at the other. A chain has no entries
  /// for them.
  TRISPIKE_INLINE void join_ends(N* stored) const {
    N* const spikes = stored + size + rows_.spike_padding();
    TRISPIKE_NO_UNROLL
    for (int c = 0; c < rows_.chunk_rows(); ++c) stored[c] = stored[c] + spikes[c], spikes[c] = N(0);
  }

  TRISPIKE_INLINE void load_sides(const N* stored) {
    TRISPIKE_UNROLL
    for (int side = 0; side < 3; ++side) own_[Shape::rhs + side] = stored[Shape::stored_rhs + side];
  }

  TRISPIKE_INLINE void load_tip_row(const N* stored) {
    TRISPIKE_UNROLL
    for (int c = 0; c < size; ++c)
      own_[Shape::window + c] = stored[c], own_[Shape::spikes + c] = stored[size + c];
    load_sides(stored);
  }

  /// A residual is stored in the scale of the rows.
  TRISPIKE_INLINE void load_new_row(const N* stored, int index, N* lower) {
    const int count = rows_.chunk_rows(), offset = rows_.offset_of(index);
    const auto bits_below = [](int end) { return static_cast<unsigned>((std::uint64_t{1} << end) - 1); };
    const unsigned of_window = bits_below(count) & ~bits_below(offset),
                   of_later = bits_below(offset + rows_.step_rows);
    TRISPIKE_UNROLL
    for (int c = 0; c < size; ++c) {
      if ((of_window >> c) % 2 != 0) own_[Shape::window + c] = stored[c - offset];
      if ((of_later >> c) % 2 != 0) own_[Shape::later + c] = stored[c + count - offset];
    }
    if (!rows_.is_lowest()) return load_sides(stored);
    const Round round = rows_.stage.round;
    const bool is_refining = round.task == Task::refine;
    N rhs = times(is_refining ? R(1) : rows_.own.place.unit, stored[Shape::stored_rhs]);
    if (round.way == Way::exchanges) {
      own_[Shape::gauge] = from_real<N>(RowScale<N>::template size_of<Unrolled>({own_, 1}, 2 * size));
    } else {
      const RowScale<N> scale(Unrolled(), {own_, 1}, 2 * size);
      if (!is_refining) rhs = scale.scaled(rhs);
      if (lower != nullptr)
        store_global(lower + MergedLower::scale(index), from_real<N>(R(scale.lift * scale.scale)));
    }
    own_[Shape::rhs] = rhs;
  }

  /// The pivot becomes its own inverse. The piece that has it goes last, so the others need not wait for
  /// that.
  template <bool Exchanges>
  TRISPIKE_INLINE void give(int turn, const Halves& halves, Piece<N>* pivot) {
    own_[Shape::probe] = probe_of_pivot<Exchanges>(rows_.chunk_rows(), turn, own_[Shape::probe],
                                                   real_part(own_[Shape::gauge]));
    const auto store = [&](int first) TRISPIKE_INLINE_LAMBDA {
      Piece<N> piece;
      TRISPIKE_UNROLL
      for (int k = 0; k < piece_words; ++k) piece.words[k] = own_[first + k];
      pivot[first / piece_words] = piece;
    };
    for_optional_pieces<Exchanges>(halves, store);
    for_pieces<Exchanges, Shape::spikes, Shape::gauge>(store);
    for_pieces<Exchanges, piece_words, Shape::half>(store);
    is_zero_ = magnitude(own_[0]) <= R(0);
    own_[0] = Exchanges ? guarded_inverse(own_[0]) : reciprocal(own_[0]);
    store(0);
    is_active_ = false, has_given_ = true, turn_ = turn;
  }

  /// Calls function(first) for each piece between these words that a pivot's row can have.
  template <bool Exchanges, int Begin, int End, class Function>
  TRISPIKE_INLINE static void for_pieces(const Function& function) {
    TRISPIKE_UNROLL
    for (int first = Begin; first < End; first += piece_words) {
      if (is_in_pivots<Exchanges>(first) || is_in_pivots<Exchanges>(first + piece_words - 1)) function(first);
    }
  }
  template <bool Exchanges, class Function>
  TRISPIKE_INLINE static void for_optional_pieces(const Halves& halves, const Function& function) {
    if (halves.far_window) for_pieces<Exchanges, Shape::half, size>(function);
    if (halves.near_later) for_pieces<Exchanges, Shape::later, Shape::later + Shape::half>(function);
    if (halves.far_later) for_pieces<Exchanges, Shape::later + Shape::half, Shape::spikes>(function);
  }

  /// Returns the multiplier.
  template <bool Exchanges>
  TRISPIKE_INLINE N subtract(const Halves& halves, const Piece<N>* pivot) {
    // Several partial sums shorten the chain of additions.
    constexpr int sums = size >= 12 ? 4 : 1;
    R upper_size[sums] = {};
    N multiplier(0);
    const auto reduce = [&](int first) TRISPIKE_INLINE_LAMBDA {
      const Piece<N> piece = pivot[first / piece_words];
      TRISPIKE_UNROLL
      for (int k = 0; k < piece_words; ++k) {
        const int word = first + k;
        if (word == 0) multiplier = -times(piece.words[k], own_[0]);
        if (word == 0 || word >= Shape::gauge || !is_in_pivots<Exchanges>(word)) continue;
        own_[word < size ? word - 1 : word] = mul_add(multiplier, piece.words[k], own_[word]);
        if (!Exchanges && word < Shape::rhs)
          upper_size[word % sums] = upper_size[word % sums] + magnitude(piece.words[k]);
      }
    };
    for_pieces<Exchanges, 0, Shape::half>(reduce);
    for_pieces<Exchanges, Shape::spikes, Shape::gauge>(reduce);
    own_[Shape::half - 1] = N(0);
    for_optional_pieces<Exchanges>(halves, reduce);
    own_[size - 1] = N(0);
    TRISPIKE_UNROLL
    for (int k = 1; k < sums; ++k) upper_size[0] = upper_size[0] + upper_size[k];
    if (!Exchanges) add_to_gauge(magnitude(multiplier) * upper_size[0]);
    return multiplier;
  }

  /// Stores `size` words. Where they reach beyond their own part of a row, they are zeros.
  template <int First>
  TRISPIKE_INLINE void store_part(N* stored) const {
    TRISPIKE_UNROLL
    for (int c = 0; c < size; ++c) stored[c] = own_[First + c];
  }
  TRISPIKE_INLINE void store_sides(N* stored) const {
    TRISPIKE_UNROLL
    for (int side = 0; side < 3; ++side) stored[Shape::stored_rhs + side] = own_[Shape::rhs + side];
  }

  /// The new window is what remains of the old one, and then the later unknowns.
  TRISPIKE_INLINE void store_tip() const {
    N* const stored = rows_.own.rows[0][rank_];
    if (new_rows_ < rows_.chunk_rows()) store_part<Shape::window>(stored);
    store_part<Shape::later>(stored + rows_.chunk_rows() - new_rows_);
    store_part<Shape::spikes>(stored + size);
    store_sides(stored);
  }

  /// The window of the first chunk is around the run's start, and so becomes the spikes.
  TRISPIKE_INLINE void store_first_tip() const {
    N* const stored = rows_.own.rows[0][rank_];
    const int padding = rows_.spike_padding();
    store_part<Shape::later>(stored);
    TRISPIKE_UNROLL
    for (int c = 0; c < size; ++c) {
      if (c < padding) stored[size + c] = N(0);
      if (c + padding < size) stored[size + padding + c] = own_[Shape::window + c];
    }
    store_sides(stored);
  }

  /// The words of a chunk's pivots alternate. Each has y, the probe's y, its entries by their columns from 1
  /// on, and its spikes.
  TRISPIKE_INLINE void keep(N* words) const {
    const int count = rows_.chunk_rows(), padding = rows_.spike_padding();
    const auto keep_part = [&](int part, int word, int first, int end) TRISPIKE_INLINE_LAMBDA {
      N* const place = assume_global(words) + word * count;
      TRISPIKE_UNROLL
      for (int c = 0; c < size; ++c) {
        if (both(c >= first, c < end)) place[c * count] = times(own_[0], own_[part + c]);
      }
    };
    store_global(words, times(own_[0], own_[Shape::rhs]));
    store_global(words + count, times(own_[0], own_[Shape::probe]));
    keep_part(Shape::window, 1 + turn_, 1, count - turn_);
    keep_part(Shape::later, 1 + count, 0, new_rows_);
    keep_part(Shape::spikes, 1 + 2 * count - padding, padding + rows_.first_pivot_spike(), size - padding);
  }

  TRISPIKE_INLINE unsigned certify() const {
    const N inverse = own_[0];
    bool keeps_signs = true;
    TRISPIKE_UNROLL
    for (int word = 1; word < Shape::rhs; ++word) {
      if (is_in_pivots<false>(word))
        keeps_signs = both(keeps_signs, real_part(times(inverse, own_[word])) <= R(0));
    }
    return findings_of(real_part(own_[Shape::gauge]), keeps_signs, N(times(inverse, own_[Shape::rhs])));
  }

  const MergeRows<Shape, Group>& rows_;
  N own_[Shape::words] = {};
};

}  // namespace trispike::detail::wide
