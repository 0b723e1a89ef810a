// Whole pentadiagonal chains with exchanges, with a thread for each, whose front fits its registers.
#pragma once

#include "band_exchanges.hpp"
#include "band_tiles.hpp"
#include "rough_norms.hpp"

namespace trispike::detail::wide {

template <class N, int K>
class PivotedBand {
 public:
  TRISPIKE_INLINE PivotedBand(const Diagonals<N, K>& matrix, const Line& line, const Alone& worker)
      : rows(matrix, line), exchanges_(worker) {}

  TRISPIKE_INLINE static void start() {}

  template <class Staged>
  TRISPIKE_INLINE void down(int i, const Staged& staged, const N& f, N (&kept)[2 * K + 2]) {
    N entries[2 * K + 1];
    rows.read(i, staged, entries);
    exchanges_.down(i, false, entries, f, kept, AnyCallable{});
  }

  TRISPIKE_INLINE unsigned findings() const { return exchanges_.met_zero_pivot() ? Finding::Doubt : 0U; }
  TRISPIKE_INLINE static bool has_given_up() { return false; }
  TRISPIKE_INLINE static bool needs_probe() { return true; }

  const ChainRows<N, K> rows;

 private:
  BandExchanges<N, K, false> exchanges_;
};

/// The batch's steps include the lag.
template <class N, int K>
struct PivotedBandKernel : BandTiles<N, K, 2 * K> {
  using Tiles = BandTiles<N, K, 2 * K>;

  template <class Group>
  TRISPIKE_INLINE void operator()(const Group& group, char* memory, int rank, int league) const {
    const WholeSystems<N>& all = this->batch;
    if (all.leftovers.are_none()) return;
    auto& scratch = *reinterpret_cast<typename Tiles::Scratch*>(memory);
    bool sweeps_probe = true;
    for_each_team(group, this->grid, rank, league, [&](int team) TRISPIKE_INLINE_LAMBDA {
      const auto own = all.hopeless_line(Index{team} * Tiles::lines + group.partition.part);
      const auto steps = static_cast<int>(own.line.steps);
      if (!group.vote(steps > 0)) return;
      const Alone worker{};
      PivotedBand<N, K> band(this->source, own.line, worker);
      typename Tiles::template Sweeps<PivotedBand<N, K>, Group> sweeps{
          *this, group, scratch, band, own.exists, Tiles::tiles_of(all.steps), rank, sweeps_probe};
      sweeps.describe(own.line, 0, steps, all.x.at(own.line, 0, 0));
      scratch.written_steps[sweeps.lane] = steps;
      unsigned findings = sweeps.sweep_down();
      findings |= sweep_up(sweeps);
      if (all.is_in_place()) {
        scratch.written_steps[sweeps.lane] = findings == 0 ? steps : 0;
        deliver(sweeps);
      }
      all.conclude(own, findings);
    });
  }

 private:
  static constexpr int count = Tiles::tile_rows;

  /// Calls function(the candidate's place in the slot, its first row) for a tile. It takes the place of y.
  template <class Sweeps, class Function>
  TRISPIKE_INLINE static void for_candidate(const Sweeps& sweeps, int tile, const Function& function) {
    TRISPIKE_UNROLL
    for (int piece = 0; piece < Tiles::word_pieces; ++piece) {
      if (sweeps.exists) function(*sweeps.in_slot(tile, piece), piece * Tiles::piece_words);
    }
  }

  /// Each tile of the triangle is followed by the same tile of the matrix, whose rows then hold
  /// only known unknowns.
  template <class Sweeps>
  TRISPIKE_INLINE unsigned sweep_up(const Sweeps& sweeps) const {
    auto &triangle = sweeps.scratch.tiles[0], &matrix = sweeps.scratch.tiles[1];
    const auto tile_of = [&](int turn) { return sweeps.tiles - 1 - turn / 2; };
    typename Sweeps::Later later;
    N window[count + 2 * K] = {};  // The unknowns from K before the tile on
    RoughNorms<N> norms{};
    bool is_finite = true;
    const auto fetch = [&](int turn) TRISPIKE_INLINE_LAMBDA {
      turn % 2 == 0 ? sweeps.fetch_kept(tile_of(turn), triangle) : sweeps.fetch_rows(tile_of(turn), matrix);
    };
    const auto use = [&](int turn, const auto& refill) TRISPIKE_INLINE_LAMBDA {
      const int tile = tile_of(turn), lane = sweeps.lane;
      N x[count];
      if (turn % 2 == 0) {
        refill();
        TRISPIKE_UNROLL
        for (int k = 0; k < 2 * K; ++k) window[count + k] = later.x[k];
        sweeps.substitute(triangle, later, x);
        TRISPIKE_UNROLL
        for (int row = 0; row < count; ++row) window[row] = x[row];
        return true;
      }
      sweeps.refill_and_straighten(tile, matrix, refill);
      TRISPIKE_UNROLL
      for (int row = 0; row < count; ++row) {
        N entries[2 * K + 1];
        sweeps.band.rows.read(
            tile * count + row, [&](int d) { return matrix.entry(1 + d, lane, row); }, entries);
        is_finite &= norms.template see<2 * K + 1>(
            [&](int d) { return entries[d]; }, [&](int d) { return window[row + d]; },
            matrix.entry(0, lane, row),
            RowScale<N>::template size_of<FixedForm<K, 1, false, Way::exchanges>>({entries, 1}, 2 * K + 1));
        norms.x = larger(norms.x, magnitude(x[row] = window[row + K]));
      }
      if (this->batch.is_in_place()) {
        for_candidate(sweeps, tile, [&](Piece<N>& place, int first) TRISPIKE_INLINE_LAMBDA {
          Piece<N> piece;
          TRISPIKE_UNROLL
          for (int k = 0; k < Tiles::piece_words; ++k) piece.words[k] = x[first + k];
          place = piece;
        });
      } else {
        sweeps.write(tile, matrix, x);
      }
      return true;
    };
    pipeline<1>(sweeps.group, 2 * sweeps.tiles, fetch, use);
    return later.findings() | (is_finite && norms.are_accepted(2 * K + 1) ? 0U : Finding::Doubt);
  }

  template <class Sweeps>
  TRISPIKE_INLINE static void deliver(const Sweeps& sweeps) {
    TRISPIKE_NO_UNROLL
    for (int tile = 0; tile < sweeps.tiles; ++tile) {
      N x[count] = {};
      for_candidate(sweeps, tile, [&](const Piece<N> piece, int first) TRISPIKE_INLINE_LAMBDA {
        TRISPIKE_UNROLL
        for (int k = 0; k < Tiles::piece_words; ++k) x[first + k] = piece.words[k];
      });
      sweeps.write(tile, sweeps.staged(0), x);
    }
  }
};

}  // namespace trispike::detail::wide
