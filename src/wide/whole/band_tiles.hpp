// Sweeps down and up narrow bands, with a thread for each line or run. A team stages a few rows of its lines
// at a time, so that it reads and writes them along whichever way they lie in memory, and the next rows
// arrive while it works on these.
#pragma once

#include "band_copies.hpp"
#include "interleaved_band_copies.hpp"
#include "pipeline.hpp"

namespace trispike::detail::wide {

/// Every size costs build time, so complex numbers have fewer.
template <class N>
inline constexpr int widest_whole_band = RealNumber<N> ? 4 : 2;

/// Whether a front with exchanges fits one thread's registers.
template <class N>
constexpr bool exchanges_by_threads(const Stairs& stairs) {
  return RealNumber<N> && stairs == Stairs{2, 2, 1};
}

template <class Band>
concept HasInnerRows = requires(const Band& band) {
  band.are_inner(0, 0);
};

template <class Band>
concept HasChainRows = requires(const Band& band) {
  band.rows;
};

/// Rows of an open run that are known to give pivots.
template <class Band>
struct InnerRows {
  Band& band;

  template <class Staged, class N, class Kept>
  TRISPIKE_INLINE void down(int i, const Staged& staged, const N& f, Kept& kept) const {
    band.template down<true>(i, staged, f, kept);
  }
};

/// `Upper` is the entries after the pivot in a row of the triangle. Tiles that are not `Interleaved` take any
/// layout.
template <class N, int K, int Upper = K, bool Interleaved = false>
struct BandTiles {
  /// Between the sweeps, a row keeps its y, its factors and the probe's y.
  static constexpr int kept_words = Upper + 2;
  using Scratch = BandScratch<N, K, kept_words, Interleaved>;
  using Tile = typename Scratch::Tile;
  static constexpr int lines = Scratch::lines, resident_teams = 1, stages = band_stages;
  static constexpr int tile_rows = Scratch::tile_rows, piece_words = Piece<N>::size,
                       word_pieces = Scratch::word_pieces;

  using Number = N;
  using R = RealOf<N>;
  using Kept = N[tile_rows][kept_words];

  TRISPIKE_INLINE static int tiles_of(int steps) { return (steps - 1) / tile_rows + 1; }
  Index slot_words() const {
    return Index{tiles_of(batch.steps)} * tile_rows * kept_words * batch.live_lines(lines);
  }

  WholeSystems<N> batch;
  Diagonals<N, K> source;
  Grid grid{};
  ScratchPlan scratch_plan{};
  bool rows_fastest = has_rows_fastest(batch.x, batch.systems);

  /// `Band` eliminates one thread's rows.
  template <class Band, class Group>
  struct Sweeps {
    const BandTiles& kernel;
    const Group& group;
    Scratch& scratch;
    Band& band;
    bool exists;  ///< Whether this thread has rows
    int tiles;    ///< Of the team's longest line
    int rank;
    bool& sweeps_probe;  ///< Once one line has needed the probe's sweep up, all later lines take it.
    int lane = group.partition.part;
    Piece<N>* slot = reinterpret_cast<Piece<N>*>(kernel.batch.slots + rank * kernel.batch.slot_words) + lane;

    /// The registers of a wider open run have no room for what a skewed tile lacks.
    static constexpr bool takes_skews = piece_words > 1 && (K <= 2 || !HasInnerRows<Band>);
    std::conditional_t<Interleaved, InterleavedBandCopies<BandTiles, Group>,
                       BandCopies<BandTiles, Group, takes_skews>>
        copies{kernel, group, scratch, lane};

    /// Notes where this thread's rows lie.
    TRISPIKE_INLINE void describe(const Line& line, Index first_step, int steps, N* output) {
      TRISPIKE_UNROLL
      for (int array = 0; array < Scratch::arrays; ++array)
        scratch.inputs[array][lane] = kernel.input(array).at(line.at, first_step);
      scratch.outputs[lane] = output;
      scratch.steps[lane] = steps;
      copies.plan(steps, tiles);
    }

    /// Makes a tile that has arrived ready for its rows to be taken, and calls refill() on the way.
    template <class Refill>
    TRISPIKE_INLINE void receive(int tile, const Refill& refill) const {
      Tile& buffer = staged(tile);
      copies.receive(tile, buffer, refill);
      if constexpr (HasChainRows<Band>)
        band.rows.template complete<tile_rows>(
            tile * tile_rows, [&](int d, int row) -> N& { return buffer.entry(1 + d, lane, row); });
    }

    TRISPIKE_INLINE void barrier() const { group.barrier(lines); }
    TRISPIKE_INLINE Tile& staged(int tile) const { return scratch.tiles[tile % stages]; }

    TRISPIKE_INLINE bool sweeps_twice() const { return sweeps_probe && kernel.batch.is_in_place(); }
    /// The last tiles stay in scratch between the sweeps, unless they are swept up twice.
    TRISPIKE_INLINE bool goes_to_slot(int tile) const { return tile + stages < tiles || sweeps_twice(); }
    TRISPIKE_INLINE Piece<N>* in_slot(int tile, int piece) const {
      return slot + (tile * kept_words * word_pieces + piece) * kernel.batch.live_lines(lines);
    }

    /// Calls function(piece, its first row, its word) for what a tile keeps of this thread's line.
    template <class Function>
    TRISPIKE_INLINE void for_kept_pieces(const Function& function) const {
      TRISPIKE_UNROLL
      for (int piece = 0; piece < kept_words * word_pieces; ++piece) {
        const int word = piece / word_pieces;
        if (word + 1 < kept_words || sweeps_probe) function(piece, piece % word_pieces * piece_words, word);
      }
    }

    /// Returns the findings. It ends early if every line has given up.
    template <bool Keeps = true>
    TRISPIKE_INLINE unsigned sweep_down() {
      R size;
      while (!try_sweep_down<Keeps>(size)) {
      }
      return band.findings() | (size <= R(moderate_size<N>) ? 0U : Finding::Immoderate);
    }

    /// Returns false if it must be done again, for the probe. `size` is the sum of all |y|.
    template <bool Keeps>
    TRISPIKE_INLINE bool try_sweep_down(R& size) {
      bool lacks_probe = false;
      band.start();
      size = 0;
      const auto fetch = [&](int tile) TRISPIKE_INLINE_LAMBDA { copies.fetch(tile, staged(tile)); };
      const auto eliminate = [&](int tile, const auto& refill) TRISPIKE_INLINE_LAMBDA {
        receive(tile, refill);
        Kept kept;
        take_tile(tile, kept);
        TRISPIKE_UNROLL
        for (int row = 0; row < tile_rows; ++row) size = size + magnitude(kept[row][0]);
        if constexpr (Keeps) {
          if (!sweeps_probe && group.vote(band.needs_probe())) sweeps_probe = true, lacks_probe = tile > 0;
          keep(tile, kept);
        }
        return !lacks_probe && group.vote(!band.has_given_up() && exists);
      };
      pipeline<stages - 1>(group, tiles, fetch, eliminate);
      return !lacks_probe;
    }

    /// Without a branch between inner rows, the work on one overlaps that on the next.
    TRISPIKE_INLINE void take_tile(int tile, Kept& kept) const {
      if constexpr (HasInnerRows<Band>) {
        InnerRows<Band> inner{band};
        if (band.are_inner(tile * tile_rows, tile_rows)) return take_rows(inner, tile, kept);
      }
      take_rows(band, tile, kept);
    }

    template <class Taker>
    TRISPIKE_INLINE void take_rows(Taker& taker, int tile, Kept& kept) const {
      Tile& buffer = staged(tile);
      TRISPIKE_UNROLL
      for (int row = 0; row < tile_rows; ++row) {
        taker.down(
            tile * tile_rows + row, [&](int d) { return buffer.entry(1 + d, lane, row); },
            buffer.entry(0, lane, row), kept[row]);
      }
    }

    TRISPIKE_INLINE void keep(int tile, const Kept& kept) const {
      const bool to_slot = goes_to_slot(tile);
      barrier();
      for_kept_pieces([&](int piece, int row, int word) TRISPIKE_INLINE_LAMBDA {
        Piece<N> words;
        TRISPIKE_UNROLL
        for (int k = 0; k < piece_words; ++k) words.words[k] = kept[row + k][word];
        if (!to_slot) staged(tile).kept[piece][lane] = words;
        if (to_slot && exists && !band.has_given_up()) *in_slot(tile, piece) = words;
      });
    }

    /// What the sweep up has found after the tile in hand.
    struct Later {
      N x[Upper] = {}, probe[Upper] = {};
      bool is_below_doubt = true;

      TRISPIKE_INLINE unsigned findings() const { return is_below_doubt ? 0U : Finding::Doubt; }
    };

    /// Returns what the probe shows.
    TRISPIKE_INLINE unsigned sweep_up(bool writes) {
      const int last = tiles - 1;
      Later later;
      const auto use = [&](int turn, const auto& refill) TRISPIKE_INLINE_LAMBDA {
        refill();
        Kept kept;
        N x[tile_rows];
        read_kept(staged(last - turn), kept);
        substitute(kept, later, x);
        if (writes) copies.write(last - turn, staged(last - turn), x, Upper - K);
        return true;
      };
      pipeline<stages - 1>(
          group, tiles,
          [&](int turn) TRISPIKE_INLINE_LAMBDA { fetch_kept(last - turn, staged(last - turn)); }, use);
      return later.findings();
    }

    TRISPIKE_INLINE void fetch_kept(int tile, Tile& buffer) const {
      if (!goes_to_slot(tile) || !exists) return;
      for_kept_pieces([&](int piece, int /*row*/, int /*word*/) TRISPIKE_INLINE_LAMBDA {
        start_copy(&buffer.kept[piece][lane], in_slot(tile, piece));
      });
    }

    TRISPIKE_INLINE void read_kept(const Tile& buffer, Kept& kept) const {
      for_kept_pieces([&](int piece, int row, int word) TRISPIKE_INLINE_LAMBDA {
        const Piece<N> words = buffer.kept[piece][lane];
        TRISPIKE_UNROLL
        for (int k = 0; k < piece_words; ++k) kept[row + k][word] = words.words[k];
      });
    }

    TRISPIKE_INLINE void substitute(const Kept& kept, Later& later, N (&x)[tile_rows]) const {
      TRISPIKE_UNROLL
      for (int row = tile_rows - 1; row >= 0; --row)
        push_front(later.x, x[row] = BandElimination<N, Upper>::up(kept[row][0], kept[row] + 1, later.x));
      if (!sweeps_probe) return;
      TRISPIKE_UNROLL
      for (int row = tile_rows - 1; row >= 0; --row) {
        push_front(later.probe,
                   BandElimination<N, Upper>::up(kept[row][kept_words - 1], kept[row] + 1, later.probe));
        later.is_below_doubt = both(later.is_below_doubt, magnitude(later.probe[0]) <= R(doubtful_size<N>));
      }
    }
  };

  TRISPIKE_INLINE const Strided<const N>& input(int array) const {
    return array > 0 ? source.at[array - 1].array : batch.f.array;
  }
};

}  // namespace trispike::detail::wide
