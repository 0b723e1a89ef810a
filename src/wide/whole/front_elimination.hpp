// The sweep down a line, by threads that each hold rows of the front in registers. The pivot's row passes
// through scratch. Every thread subtracts it from its own, which move one column to the left in the same
// step; and the thread that gave the pivot takes a later row in its place.
#pragma once

#include "front_rows.hpp"

namespace trispike::detail::wide {

template <class Rows, Way way>
class FrontElimination {
  using Shape = typename Rows::Shape;
  using V = typename Shape::V;
  using R = RealOf<V>;
  using Row = typename Shape::Row;
  static constexpr bool exchanges = way == Way::exchanges;
  static constexpr int held = Shape::thread_rows;
  /// Whether the row of a chunk tells which of a thread's rows gives the pivot.
  static constexpr bool gives_in_turn = !exchanges && !Shape::has_blocks && Shape::chunk_rows % held == 0;
  /// The last column in which a pivot's row can have an entry
  static constexpr int last_column = Shape::columns - 1 - (exchanges ? 0 : Shape::size);
  /// The rows of blocks get shorter with each pivot of a step. After this many, shorter code takes over.
  static constexpr int pivots_of_a_width =
      Shape::has_blocks ? std::clamp(Shape::size / 4, 2, 4) : Shape::chunk_rows;

 public:
  TRISPIKE_INLINE explicit FrontElimination(const Rows& rows) : rows_(rows), next_place_(first_place()) {
    TRISPIKE_UNROLL
    for (int k = 0; k < held; ++k) {
      const int place = place_of(k);
      awaited_[k] = place < first_place() ? place : place < first_place() + rows.lag() ? none : never;
    }
  }

  /// Takes a staged chunk, and calls release() once its buffer is free. keep(index, row, inverse, probe) gets
  /// the row of each pivot.
  template <class Release, class Keep>
  TRISPIKE_INLINE void take(int chunk, int buffer, const Release& release, const Keep& keep) {
    rows_.for_own_rows(buffer,
                       [&](Row& row, int index) TRISPIKE_INLINE_LAMBDA { prepare(row, chunk, index); });
    rows_.barrier();
    Row* const staged = rows_.scratch.chunks[buffer];
    if (rows_.early_rows(chunk) > 0) take_early_rows(chunk, staged);
    if constexpr (Shape::has_blocks) {
      TRISPIKE_UNROLL
      for (int k = 0; k < held; ++k) {
        if (chunk > 0 && awaited_[k] >= 0) own_[k].copy(staged[awaited_[k]]), awaited_[k] = none;
      }
      rows_.team_barrier();
      release();
    }
    take_pivots_from<0>(chunk, staged, keep);
    if constexpr (!Shape::has_blocks) {
      rows_.team_barrier();
      release();
    }
  }

  /// Whether a pivot's row has grown, or one of this thread's that will give a pivot.
  TRISPIKE_INLINE bool has_grown() const {
    bool found = has_grown_;
    TRISPIKE_UNROLL
    for (int k = 0; k < held; ++k) found = found || (awaited_[k] == none && is_grown(own_[k]));
    return found;
  }

 private:
  /// What a place of the front awaits while it has a row, and if smaller blocks leave it empty
  static constexpr int none = -1, never = -2;

  TRISPIKE_INLINE int place_of(int k) const { return rows_.lane * held + k; }

  /// The place of the line's first row
  TRISPIKE_INLINE int first_place() const { return Shape::has_blocks ? rows_.lag() : 0; }
  TRISPIKE_INLINE static bool is_grown(const Row& row) {
    return !exchanges && !(real_part(row[Row::gauge]) <= R(growth_limit));
  }

  /// The rows that enter before the first pivot drop their columns before the line.
  TRISPIKE_INLINE void take_early_rows(int chunk, Row* staged) {
    TRISPIKE_UNROLL
    for (int k = 0; k < held; ++k) {
      const int index = place_of(k) - first_place() - chunk * rows_.chunk_rows();
      if (index < 0 || index >= rows_.early_rows(chunk)) continue;
      const int dropped = Shape::has_blocks ? rows_.lag() : Shape::size - place_of(k);
      const V* const words = staged[index].words();
      own_[k][Row::gauge] = words[Row::gauge];
      own_[k][Row::rhs] = words[Row::rhs];
      TRISPIKE_UNROLL
      for (int column = 0; column + 1 < Shape::columns; ++column) {
        own_[k][Row::word_of(column)] =
            column + dropped < Shape::columns ? words[Row::staged_word_of(column + dropped)] : V(0);
      }
    }
  }

  TRISPIKE_INLINE void prepare(Row& row, int chunk, int index) const {
    rows_.complete(row, chunk, index);
    const R size = Rows::size_of(row);
    row[Row::lead] = row[Row::staged_word_of(0)];
    row[Row::probe] = V(0);
    row[Row::gauge] = V(exchanges ? size : R(0));
    if (!exchanges || rows_.keeps_diagonal) {
      const V rhs = rows_.is_refining ? row[Row::rhs] : V(0);
      const R scale = scale_for(exponent_bits(size), R(0));
      // The row is read again. Beside the front, the registers have no room to keep it.
      Piece<V>* const pieces = row.pieces + prevent_hoisting(0);
      TRISPIKE_UNROLL
      for (int piece = 0; piece < Row::used_pieces; ++piece) {
        Piece<V> words = pieces[piece];
        TRISPIKE_UNROLL
        for (int k = 0; k < Shape::piece_words; ++k) words.words[k] = times(scale, words.words[k]);
        pieces[piece] = words;
      }
      if (exchanges) row[Row::gauge] = V(1);
      // A residual is stored in the scale of its row.
      if (rows_.is_refining) row[Row::rhs] = rhs;
    }
  }

  /// Takes the chunk's pivots from this one on.
  template <int First, class Keep>
  TRISPIKE_INLINE void take_pivots_from(int chunk, Row* staged, const Keep& keep) {
    constexpr int next = First + pivots_of_a_width;
    constexpr int turns = gives_in_turn ? held : 1;
    TRISPIKE_NO_UNROLL
    for (int first = Kokkos::max(+First, rows_.early_rows(chunk));
         first < Kokkos::min(+next, rows_.chunk_rows()); first += turns) {
      TRISPIKE_UNROLL
      for (int turn = 0; turn < turns; ++turn) {
        const int index = first + turn, entered = chunk * rows_.chunk_rows() + index;
        Row& pivot = give_pivot<First>(entered, index, turn, staged[index]);
        rows_.barrier();
        Row copy;
        copy.template copy<Row::pieces_to(last_column - First)>(pivot);
        const V inverse = reciprocal(copy[Row::lead]);
        const R gauge = real_part(copy[Row::gauge]);
        copy[Row::probe] =
            with_probe_entry(copy[Row::probe], R(probe_size(entered)) * (exchanges ? gauge : R(1)));
        has_grown_ = has_grown_ || is_grown(copy);
        eliminate<First>(copy, inverse);
        keep(index, pivot, inverse, copy[Row::probe]);
      }
    }
    if constexpr (next < Shape::chunk_rows) take_pivots_from<next>(chunk, staged, keep);
  }

  /// Returns where the pivot's row will be after a barrier. `newest` is the row that enters a band's front.
  /// All rows end with `Zeros` zeros.
  template <int Zeros>
  TRISPIKE_INLINE Row& give_pivot(int entered, int index, int turn, Row& newest) {
    int given = 0;  // Which of this thread's rows is the pivot's, if any is
    if constexpr (exchanges) {
      unsigned key = 0;
      TRISPIKE_UNROLL
      for (int k = 0; k < held; ++k) {
        if (awaited_[k] == none) key = larger(key, PivotKey::of(own_[k][Row::lead], place_of(k)));
      }
      const unsigned of_newest = PivotKey::of(newest[Row::lead]);
      const unsigned largest = PivotKey::largest<typename Shape::Crew>(rows_.group, key, rows_.line_index,
                                                                       rows_.lane, rows_.scratch.down.keys);
      if (!Shape::has_blocks && !rows_.keeps_diagonal && of_newest > largest) return newest;
      given = PivotKey::lane_of(largest) - place_of(0);
    }
    if (!exchanges || rows_.keeps_diagonal) {
      given = next_place_ - place_of(0);
      next_place_ = next_place_ + 1 < (Shape::has_blocks ? 2 : 1) * rows_.lag() ? next_place_ + 1 : 0;
    }
    Row& pivot = rows_.scratch.down.pivots[entered % 2];
    if (given < 0 || given >= held) return pivot;
    if (gives_in_turn) given = turn;
    constexpr int pieces = Row::pieces_to(last_column - Zeros);
    TRISPIKE_UNROLL
    for (int piece = 0; piece < pieces; ++piece) {
      Piece<V> chosen;
      TRISPIKE_UNROLL
      for (int word = 0; word < Shape::piece_words; ++word) {
        V value = own_[0].pieces[piece].words[word];
        TRISPIKE_UNROLL
        for (int k = 1; k < held; ++k) {
          const V other = own_[k].pieces[piece].words[word];
          value = given == k ? other : value;
        }
        chosen.words[word] = value;
      }
      pivot.pieces[piece] = chosen;
    }
    TRISPIKE_UNROLL
    for (int k = 0; k < held; ++k) {
      if constexpr (Shape::has_blocks) {
        awaited_[k] = given == k ? index : awaited_[k];
      } else if (held == 1 || (gives_in_turn ? given == k : prevent_hoisting(given - k) == 0)) {
        // Otherwise nvcc may index the rows by `given`, and move them out of the registers.
        own_[k].copy(newest);
      }
    }
    return pivot;
  }

  /// Subtracts the pivot's row from this thread's, and drops their leads.
  template <int Zeros>
  TRISPIKE_INLINE void eliminate(const Row& pivot, const V& inverse) {
    constexpr int columns = Shape::columns - Zeros, last = last_column - Zeros;
    V multipliers[held];
    TRISPIKE_UNROLL
    for (int k = 0; k < held; ++k) {
      multipliers[k] = -times(inverse, own_[k][Row::lead]);
      own_[k][Row::rhs] = mul_add(multipliers[k], pivot[Row::rhs], own_[k][Row::rhs]);
      own_[k][Row::probe] = mul_add(multipliers[k], pivot[Row::probe], own_[k][Row::probe]);
    }
    MagnitudeSum<V> upper_size;
    TRISPIKE_UNROLL
    for (int column = 1; column < columns; ++column) {
      const V entry = column <= last ? pivot[Row::word_of(column)] : V(0);
      if (!exchanges && column <= last) upper_size.add(column - 1, entry);
      TRISPIKE_UNROLL
      for (int k = 0; k < held; ++k) {
        const V later = own_[k][Row::word_of(column)];
        own_[k][Row::word_of(column - 1)] = column <= last ? mul_add(multipliers[k], entry, later) : later;
      }
    }
    TRISPIKE_UNROLL
    for (int k = 0; k < held; ++k) {
      own_[k][Row::word_of(columns - 1)] = V(0);
      if constexpr (!exchanges)
        own_[k][Row::gauge] =
            V(mul_add(magnitude(multipliers[k]), upper_size.total(), real_part(own_[k][Row::gauge])));
    }
  }

  const Rows& rows_;
  Row own_[held]{};
  int awaited_[held];  ///< The row of the next step of blocks that each place will take
  int next_place_;     ///< Of the diagonal way's next pivot
  bool has_grown_ = false;
};

}  // namespace trispike::detail::wide
