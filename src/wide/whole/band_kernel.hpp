// Whole bands, with a thread for each. A team stages a few rows of its lines at a time, so that it reads and
// writes them along whichever way they lie in memory, and the next rows arrive while it works on these.
#pragma once

#include "band_rows.hpp"
#include "pipeline.hpp"

namespace trispike::detail::wide {

template <class N, int K>
struct BandKernel {
  using Band = EliminatedBand<N, K>;
  static constexpr int lines = warp_team_threads, resident_teams = 1, arrays = Band::diagonals + 1;
  static constexpr int stages = band_stages, tile_rows = staged_band_bytes / std::max<int>(sizeof(N), 8);
  static constexpr int piece_words = Piece<N>::size, word_pieces = tile_rows / piece_words;

  union Tile {
    /// By array, row and line. The padding keeps the rows of a line on different banks.
    N rows[arrays][tile_rows][lines + 1];
    Piece<N> kept[Band::kept_words * word_pieces][lines];
  };
  struct Scratch {
    Tile tiles[stages];
    const N* inputs[arrays][lines];  ///< At the start of each system. f comes first.
    N* outputs[lines];
    int steps[lines], written_steps[lines];
  };

  Index slot_words() const { return Index{tiles()} * tile_rows * Band::kept_words * batch.live_lines(lines); }

  WholeSystems<N> batch;
  Diagonals<N, K> source;
  Grid grid{};
  ScratchPlan scratch_plan{};
  bool rows_fastest = has_rows_fastest(batch.x, batch.systems);

  template <class Group>
  TRISPIKE_INLINE void operator()(const Group& group, char* memory, int rank, int league) const {
    if (batch.leftovers.are_none()) return;
    bool sweeps_probe = false;
    for_each_team(group, grid, rank, league, [&](int team) TRISPIKE_INLINE_LAMBDA {
      const int lane = group.partition.part;
      const auto own = batch.line(Index{team} * lines + lane);
      Thread<Group>{*this,
                    group,
                    *reinterpret_cast<Scratch*>(memory),
                    own,
                    Band(source, own),
                    lane,
                    reinterpret_cast<Piece<N>*>(batch.slots + rank * batch.slot_words) + lane,
                    sweeps_probe}
          .solve();
    });
  }

 private:
  using R = RealOf<N>;
  using Kept = N[tile_rows][Band::kept_words];

  TRISPIKE_INLINE int tiles() const { return (batch.steps - 1) / tile_rows + 1; }

  template <class Group>
  struct Thread {
    const BandKernel& kernel;
    const Group& group;
    Scratch& scratch;
    const typename WholeSystems<N>::Own& own;
    Band band;
    int lane;
    Piece<N>* slot;
    bool& sweeps_probe;  ///< Once some line has needed that, the team's later lines will too.

    TRISPIKE_INLINE void solve() {
      unsigned findings = 0;
      if (group.vote(own.line.steps > 0)) {
        kernel.describe(scratch, lane, own);
        R size;
        while (!sweep_down(size)) sweeps_probe = true;
        findings = band.findings() | (size <= R(moderate_size<N>) ? 0U : Finding::Immoderate);
        for (bool writes = !sweeps_twice(); group.vote(findings == 0 && own.line.steps > 0); writes = true) {
          scratch.written_steps[lane] = findings == 0 ? static_cast<int>(own.line.steps) : 0;
          findings |= sweep_up(writes);
          if (writes) break;
        }
      }
      kernel.batch.conclude(own, findings);
    }

    TRISPIKE_INLINE void barrier() const { group.barrier(lines); }
    TRISPIKE_INLINE Tile& staged(int tile) const { return scratch.tiles[tile % stages]; }

    TRISPIKE_INLINE bool sweeps_twice() const { return sweeps_probe && kernel.batch.is_in_place(); }
    /// The last tiles stay in scratch between the sweeps, unless they are swept up twice.
    TRISPIKE_INLINE bool goes_to_slot(int tile) const {
      return tile + stages < kernel.tiles() || sweeps_twice();
    }
    TRISPIKE_INLINE Piece<N>* in_slot(int tile, int piece) const {
      return slot + (tile * Band::kept_words * word_pieces + piece) * kernel.batch.live_lines(lines);
    }

    /// Calls function(piece, its first row, its word) for what a tile keeps of this thread's line.
    template <class Function>
    TRISPIKE_INLINE void for_kept_pieces(const Function& function) const {
      TRISPIKE_UNROLL
      for (int piece = 0; piece < Band::kept_words * word_pieces; ++piece) {
        const int word = piece / word_pieces;
        if (word + 1 < Band::kept_words || sweeps_probe)
          function(piece, piece % word_pieces * piece_words, word);
      }
    }

    /// Returns false if it must be done again, for the probe. It ends early if every line is hopeless.
    TRISPIKE_INLINE bool sweep_down(R& size) {
      bool lacks_probe = false;
      band.start();
      size = 0;
      const auto fetch = [&](int tile) TRISPIKE_INLINE_LAMBDA {
        kernel.stage_inputs(scratch, lane, tile, staged(tile).rows);
      };
      const auto eliminate = [&](int tile, const auto& refill) TRISPIKE_INLINE_LAMBDA {
        refill();
        const auto& rows = staged(tile).rows;
        Kept kept;
        TRISPIKE_UNROLL
        for (int row = 0; row < tile_rows; ++row) {
          band.down(
              tile * tile_rows + row, [&](int d) { return rows[1 + d][row][lane]; }, rows[0][row][lane],
              kept[row]);
          size = size + magnitude(kept[row][0]);
        }
        keep(tile, kept);
        lacks_probe = !sweeps_probe && group.vote(band.needs_probe());
        return !lacks_probe && group.vote(!is_hopeless(band.findings()) && own.exists);
      };
      pipeline<stages - 1>(group, kernel.tiles(), fetch, eliminate);
      return !lacks_probe;
    }

    TRISPIKE_INLINE void keep(int tile, const Kept& kept) const {
      const bool to_slot = goes_to_slot(tile);
      barrier();
      for_kept_pieces([&](int piece, int row, int word) TRISPIKE_INLINE_LAMBDA {
        Piece<N> words;
        TRISPIKE_UNROLL
        for (int k = 0; k < piece_words; ++k) words.words[k] = kept[row + k][word];
        if (!to_slot) staged(tile).kept[piece][lane] = words;
        if (to_slot && own.exists) *in_slot(tile, piece) = words;
      });
    }

    /// Returns what the probe shows.
    TRISPIKE_INLINE unsigned sweep_up(bool writes) {
      const int last = kernel.tiles() - 1;
      bool is_below_doubt = true;
      N later[K] = {}, later_probe[K] = {};
      const auto fetch = [&](int turn) TRISPIKE_INLINE_LAMBDA {
        if (!goes_to_slot(last - turn) || !own.exists) return;
        for_kept_pieces([&](int piece, int /*row*/, int /*word*/) TRISPIKE_INLINE_LAMBDA {
          start_copy(&staged(last - turn).kept[piece][lane], in_slot(last - turn, piece));
        });
      };
      const auto substitute = [&](int turn, const auto& refill) TRISPIKE_INLINE_LAMBDA {
        refill();
        const int tile = last - turn;
        Kept kept;
        for_kept_pieces([&](int piece, int row, int word) TRISPIKE_INLINE_LAMBDA {
          const Piece<N> words = staged(tile).kept[piece][lane];
          TRISPIKE_UNROLL
          for (int k = 0; k < piece_words; ++k) kept[row + k][word] = words.words[k];
        });
        N x[tile_rows];
        TRISPIKE_UNROLL
        for (int row = tile_rows - 1; row >= 0; --row)
          push_front(later, x[row] = band.up(kept[row][0], kept[row], later));
        if (sweeps_probe) {
          TRISPIKE_UNROLL
          for (int row = tile_rows - 1; row >= 0; --row) {
            push_front(later_probe, band.up(kept[row][Band::kept_words - 1], kept[row], later_probe));
            is_below_doubt = both(is_below_doubt, magnitude(later_probe[0]) <= R(doubtful_size<N>));
          }
        }
        if (writes) write(tile, x);
        return true;
      };
      pipeline<stages - 1>(group, last + 1, fetch, substitute);
      return is_below_doubt ? 0U : Finding::Doubt;
    }

    TRISPIKE_INLINE void write(int tile, const N (&x)[tile_rows]) const {
      auto& rows = staged(tile).rows[0];
      barrier();
      TRISPIKE_UNROLL
      for (int row = 0; row < tile_rows; ++row) rows[row][lane] = x[row] + N(0);
      barrier();
      kernel.for_each_entry(lane, tile, [&](int line, int row, int i) TRISPIKE_INLINE_LAMBDA {
        if (i < scratch.written_steps[line])
          store_entry(assume_global(scratch.outputs[line]) + i * kernel.batch.x.array.row, rows[row][line]);
      });
    }
  };

  TRISPIKE_INLINE const Strided<const N>& input(int array) const {
    return array > 0 ? source.at[array - 1].array : batch.f.array;
  }

  TRISPIKE_INLINE void describe(Scratch& scratch, int lane, const typename WholeSystems<N>::Own& own) const {
    TRISPIKE_UNROLL
    for (int array = 0; array < arrays; ++array)
      scratch.inputs[array][lane] = input(array).at(own.line.at, 0);
    scratch.outputs[lane] = batch.x.array.at(own.line.at, 0);
    scratch.steps[lane] = static_cast<int>(own.line.steps);
  }

  template <class Rows>
  TRISPIKE_INLINE void stage_inputs(const Scratch& scratch, int lane, int tile, Rows& staged) const {
    for_each_entry(lane, tile, [&](int line, int row, int i) TRISPIKE_INLINE_LAMBDA {
      const int steps = scratch.steps[line];
      const N* sources[arrays];
      TRISPIKE_UNROLL
      for (int array = 0; array < arrays; ++array)
        sources[array] = scratch.inputs[array][line] + i * input(array).row;
      TRISPIKE_UNROLL
      for (int array = 0; array < arrays; ++array) {
        const int distance = array == 0 ? 0 : array - 1 - K;
        start_copy_or_clear(
            &staged[array][row][line], sources[array],
            input(array).data != nullptr && i + distance >= 0 && i + Kokkos::max(distance, 0) < steps);
      }
    });
  }

  /// Calls function(line, row of the tile, row of the line) for this thread's share of a tile. Neighbouring
  /// threads get neighbours in memory.
  template <class Function>
  TRISPIKE_INLINE void for_each_entry(int lane, int tile, const Function& function) const {
    const int first = tile * tile_rows;
    if (rows_fastest) {
      TRISPIKE_UNROLL
      for (int turn = 0; turn < tile_rows; ++turn)
        function(lane / tile_rows + turn * (lines / tile_rows), lane % tile_rows, first + lane % tile_rows);
    } else {
      TRISPIKE_UNROLL
      for (int row = 0; row < tile_rows; ++row) function(lane, row, first + row);
    }
  }
};

}  // namespace trispike::detail::wide
