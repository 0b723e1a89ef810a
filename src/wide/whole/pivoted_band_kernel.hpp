// Whole pentadiagonal chains with exchanges, with a thread for each, whose front fits its registers. The
// triangle is as large as the matrix, which the sweep up must read anyway for the residual. So the sweep down
// keeps only the front before each tile, and the sweep up eliminates that tile again.
#pragma once

#include "band_exchanges.hpp"
#include "band_tiles.hpp"
#include "rough_norms.hpp"

namespace trispike::detail::wide {

/// One thread's elimination of its line. It serves no reproducible solve, and so takes the faster reciprocal.
template <class N, int K>
class PivotedBand {
  using V = PlainOf<N>;
  static constexpr int row_words = BandExchanges<V, K, false>::Known::of().row_words() - 1;

 public:
  /// The words of the front between two rows
  static constexpr int front_words = K * row_words;

  TRISPIKE_INLINE PivotedBand(const Diagonals<N, K>& matrix, const Line& line, const Alone& worker)
      : rows(matrix, line), exchanges_(worker) {}

  template <class Staged>
  TRISPIKE_INLINE void down(int i, const Staged& staged, const N& f, N (&kept)[2 * K + 2]) {
    N entries[2 * K + 1];
    V plain_entries[2 * K + 1], plain_kept[2 * K + 2];
    rows.read(i, staged, entries);
    TRISPIKE_UNROLL
    for (int d = 0; d <= 2 * K; ++d) plain_entries[d] = entries[d].value;
    exchanges_.down(i, false, plain_entries, f.value, plain_kept, AnyCallable{});
    TRISPIKE_UNROLL
    for (int word = 0; word < 2 * K + 2; ++word) kept[word] = plain_kept[word];
  }

  /// The word must be a constant. Each row's first word is spent, since it was in the latest pivot's column.
  TRISPIKE_INLINE V& front_word(int word) const {
    return exchanges_.front.row(word / row_words)[1 + word % row_words];
  }

  TRISPIKE_INLINE bool met_zero_pivot() const { return exchanges_.met_zero_pivot(); }

  const ChainRows<N, K> rows;

 private:
  BandExchanges<V, K, false> exchanges_;
};

/// The batch's steps include the lag.
template <class N, int K, bool Interleaved>
struct PivotedBandKernel : BandTiles<N, K, 2 * K, Interleaved> {
  using Tiles = BandTiles<N, K, 2 * K, Interleaved>;

  Index slot_words() const {
    return Index{Tiles::tiles_of(this->batch.steps)} * front_pieces * piece_words *
           this->batch.live_lines(Tiles::lines);
  }

  template <class Group>
  TRISPIKE_INLINE void operator()(const Group& group, char* memory, int rank, int league) const {
    const WholeSystems<N>& all = this->batch;
    if (all.leftovers.are_none()) return;
    auto& scratch = *reinterpret_cast<typename Tiles::Scratch*>(memory);
    bool sweeps_probe = true;
    for_each_team(group, this->grid, rank, league, [&](int team) TRISPIKE_INLINE_LAMBDA {
      const auto own = all.left_line(Index{team} * Tiles::lines + group.partition.part);
      const auto steps = static_cast<int>(own.line.steps);
      if (!group.vote(steps > 0)) return;
      const Alone worker{};
      Band band(this->source, own.line, worker);
      typename Tiles::template Sweeps<Band, Group> sweeps{
          *this, group, scratch, band, own.exists, Tiles::tiles_of(all.steps), rank, sweeps_probe};
      sweeps.describe(own.line, 0, steps, all.x.at(own.line, 0, 0));
      scratch.written_steps[sweeps.lane] = steps;
      sweep_down(sweeps);
      const unsigned findings = sweep_up(sweeps);
      if (all.is_in_place()) {
        scratch.written_steps[sweeps.lane] = findings == 0 ? steps : 0;
        deliver(sweeps);
      }
      all.conclude(own, findings);
    });
  }

 private:
  using V = PlainOf<N>;
  using Band = PivotedBand<N, K>;
  static constexpr int count = Tiles::tile_rows, piece_words = Tiles::piece_words;
  static constexpr int front_pieces = (Band::front_words - 1) / piece_words + 1;

  /// A tile's place in the slot has the front before it, and later the candidate of a solve in place.
  template <class Sweeps>
  TRISPIKE_INLINE Piece<N>& place(const Sweeps& sweeps, int tile, int piece) const {
    return sweeps.slot[(tile * front_pieces + piece) * this->batch.live_lines(Tiles::lines)];
  }

  /// Stores word(0), word(1), .. in a tile's place.
  template <int Words, class Sweeps, class Word>
  TRISPIKE_INLINE void save(const Sweeps& sweeps, int tile, const Word& word) const {
    static_assert(Words <= Band::front_words);
    if (!sweeps.exists) return;
    TRISPIKE_UNROLL
    for (int first = 0; first < Words; first += piece_words) {
      Piece<N> piece;
      TRISPIKE_UNROLL
      for (int k = 0; k < piece_words; ++k) piece.words[k] = first + k < Words ? N(word(first + k)) : N(0);
      place(sweeps, tile, first / piece_words) = piece;
    }
  }

  /// Calls take(index, word) for what save() has stored. A thread without a line gets zeros.
  template <int Words, class Sweeps, class Take>
  TRISPIKE_INLINE void restore(const Sweeps& sweeps, int tile, const Take& take) const {
    TRISPIKE_UNROLL
    for (int first = 0; first < Words; first += piece_words) {
      Piece<N> piece{};
      if (sweeps.exists) piece = place(sweeps, tile, first / piece_words);
      TRISPIKE_UNROLL
      for (int k = 0; k < piece_words; ++k) {
        if (first + k < Words) take(first + k, piece.words[k]);
      }
    }
  }

  /// It stops before the last tile, with which the sweep up begins.
  template <class Sweeps>
  TRISPIKE_INLINE void sweep_down(const Sweeps& sweeps) const {
    const auto fetch = [&](int tile)
                           TRISPIKE_INLINE_LAMBDA { sweeps.copies.fetch(tile, sweeps.staged(tile)); };
    const auto use = [&](int tile, const auto& refill) TRISPIKE_INLINE_LAMBDA {
      sweeps.receive(tile, refill);
      save<Band::front_words>(sweeps, tile,
                              [&](int word) TRISPIKE_INLINE_LAMBDA { return sweeps.band.front_word(word); });
      typename Tiles::Kept unused;
      sweeps.take_tile(tile, unused);
      return true;
    };
    pipeline<Tiles::stages - 1>(sweeps.group, sweeps.tiles - 1, fetch, use);
  }

  /// Returns the findings. The triangle lags K rows behind the matrix, so a tile's rows hold only unknowns
  /// that are known once its triangle is solved.
  template <class Sweeps>
  TRISPIKE_INLINE unsigned sweep_up(const Sweeps& sweeps) const {
    const int last = sweeps.tiles - 1;
    typename Sweeps::Later later;
    RoughNorms<V> norms{};
    bool is_finite = true;
    const auto fetch = [&](int turn) TRISPIKE_INLINE_LAMBDA {
      sweeps.copies.fetch(last - turn, sweeps.staged(last - turn));
    };
    const auto use = [&](int turn, const auto& refill) TRISPIKE_INLINE_LAMBDA {
      const int tile = last - turn;
      sweeps.receive(tile, refill);
      typename Tiles::Kept kept;
      sweeps.take_tile(tile, kept);
      if (tile > 0)
        restore<Band::front_words>(sweeps, tile - 1, [&](int word, const N& value) TRISPIKE_INLINE_LAMBDA {
          sweeps.band.front_word(word) = value.value;
        });
      N window[count + 2 * K], x[count];  // The window has the unknowns from K before the tile on.
      TRISPIKE_UNROLL
      for (int k = 0; k < 2 * K; ++k) window[count + k] = later.x[k];
      sweeps.substitute(kept, later, x);
      TRISPIKE_UNROLL
      for (int row = 0; row < count; ++row) window[row] = x[row];
      is_finite &= measure(sweeps, tile, window, norms);
      TRISPIKE_UNROLL
      for (int row = 0; row < count; ++row)
        norms.x = larger(norms.x, magnitude((x[row] = window[row + K]).value));
      if (this->batch.is_in_place()) {
        save<count>(sweeps, tile, [&](int row) { return x[row]; });
      } else {
        sweeps.copies.write(tile, sweeps.staged(tile), x);
      }
      return true;
    };
    pipeline<Tiles::stages - 1>(sweeps.group, sweeps.tiles, fetch, use);
    const bool is_sound = is_finite && norms.are_accepted(2 * K + 1) && !sweeps.band.met_zero_pivot();
    return later.findings() | (is_sound ? 0U : Finding::Doubt);
  }

  /// Returns whether the residuals of a tile's rows are numbers.
  template <class Sweeps>
  TRISPIKE_INLINE static bool measure(const Sweeps& sweeps, int tile, const N (&window)[count + 2 * K],
                                      RoughNorms<V>& norms) {
    // The tile is read again, since the registers have no room for it beside the triangle.
    auto& matrix = sweeps.staged(prevent_hoisting(tile));
    bool is_finite = true;
    TRISPIKE_UNROLL
    for (int row = 0; row < count; ++row) {
      N entries[2 * K + 1];
      sweeps.band.rows.read(
          tile * count + row, [&](int d) { return matrix.entry(1 + d, sweeps.lane, row); }, entries);
      is_finite &= norms.template see<2 * K + 1>(
          [&](int d) { return entries[d].value; }, [&](int d) { return window[row + d].value; },
          matrix.entry(0, sweeps.lane, row).value,
          RowScale<N>::template size_of<FixedForm<K, 1, false, Way::exchanges>>({entries, 1}, 2 * K + 1)
              .value);
    }
    return is_finite;
  }

  template <class Sweeps>
  TRISPIKE_INLINE void deliver(const Sweeps& sweeps) const {
    TRISPIKE_NO_UNROLL
    for (int tile = 0; tile < sweeps.tiles; ++tile) {
      N x[count];
      restore<count>(sweeps, tile, [&](int row, const N& value) { x[row] = value; });
      sweeps.copies.write(tile, sweeps.staged(0), x);
    }
  }
};

}  // namespace trispike::detail::wide
