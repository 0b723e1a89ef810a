// Takes columns through the factors on a GPU. A team has a tile of a few columns, and a thread a partition of
// one. Nothing is written before all of a column has been seen.
//
// A cluster shares columns of several tiles, and so reads them once, if the responses are tame throughout.
// Otherwise one team sweeps them down tile by tile, and keeps only the window at each tile's start. On the
// way up it reads each tile again, mostly from the cache. No bit of that depends on the size of a tile.
#pragma once

#include <trispike/detail/lean/gpu/outcome_log.hpp>

#include "tile_sweeps.hpp"

namespace trispike::detail::one_matrix {

/// A product takes so many registers that it has a kernel of its own.
template <class V, class C, int K, bool HasProduct, bool HasFactors>
struct ColumnKernel {
  static constexpr int L = team_columns<V>, M = partition_rows<V>;
  using Scratch = ColumnScratch<V, C, K, HasProduct, HasFactors>;

  Columns<V> columns;
  MultiplierRows<C> multiplier;
  Table<C, K, M> table;
  TeamShape shape;
  int lookahead;  ///< How many teams later in the league the tile is that a team prefetches
  OutcomeLog log;
  Grid grid;  ///< It has one tile for each group of columns.
  ScratchPlan scratch_plan = Scratch::plan(shape);

  template <class Group>
  TRISPIKE_INLINE void operator()(const Group& group, char* memory, int rank, int /*league*/) const {
    ScratchPlan::Allocator allocator{scratch_plan, memory};
    const Scratch scratch(allocator, shape);
    if (group.rank() == 0 && rank == 0) log.open();
    Progress at{};
    at.team = rank, at.teams = 1, at.last = shape.tiles - 1;
    if constexpr (ClusteredGroup<Group>) {
      if (shape.has_clusters && table.summary->findings.is_tame_throughout) {
        at.team = rank / shape.tiles, at.last = 0, at.tile = group.team.rank_in_cluster(),
        at.teams = shape.tiles;
        group.team.open(scratch.notes->gates, letter_kinds);
      }
      if (at.team >= grid.teams) return;
    }
    TRISPIKE_NO_UNROLL
    for (;; group.barrier()) {
      at.first = at.tile * grid.shape.parts,
      at.count = Kokkos::min(grid.shape.parts, table.count() - at.first);
      if (group.rank() == 0) scratch.notes->progress = at;
      V values[M];
      Thread<Group>{*this, group, scratch, at}.read_tile(values);
      // From here on the progress is read from scratch, since the sweeps need all registers.
      Thread<Group>{*this, group, scratch, scratch.notes->progress}.solve_tile(values);
      at = scratch.notes->progress;
      if (++at.turn > 2 * at.last) break;
      at.tile += at.turn > at.last ? -1 : 1;
    }
  }

 private:
  template <class Group>
  struct Thread {
    using Sweeps = TileSweeps<V, C, K, HasProduct, HasFactors, Group>;

    const ColumnKernel& kernel;
    const Group& group;
    const Scratch& scratch;
    const Progress& at;
    int line = static_cast<int>(static_cast<unsigned>(group.rank()) % L),
        part = static_cast<int>(static_cast<unsigned>(group.rank()) / L);

    TRISPIKE_INLINE void read_tile(V (&values)[M]) const {
      if (at.turn == 0) fetch_summary();
      if (at.turn == 0 && at.tile == 0 && part == 0) rows().start_copies(carry().first_rows);
      if (HasFactors && part < at.count) fetch_factors();
      rows().load(first_row() + K, values);
      // Wider bands gain nothing from this.
      if (K == 1) rows().prefetch_shared_sectors(first_row());
      prefetch_next();
      finish_copies();
      if constexpr (ClusteredGroup<Group>) {
        if (at.is_shared()) group.team.await_opening();
      }
      group.barrier();
    }

    /// The right-hand sides lie K rows after the pivots. So the first K unknowns of a tile may replace theirs
    /// only once the tile before it has been read for the last time.
    TRISPIKE_INLINE void solve_tile(V (&values)[M]) const {
      if (at.turn == 0 && part == 0) start();
      if (at.turn > at.last && part == 0) store_next_rows();
      const Sweeps sweeps{group, scratch, kernel.shape, kernel.table, at, line, part};
      sweeps.down(values, [&]() TRISPIKE_INLINE_LAMBDA { return rows().is_live(); });
      if (kernel.shape.is_ring && at.turn <= at.last) sweeps.feed_border(values);
      if (at.turn < at.last) return;
      sweeps.up(values);
      rows().store(first_row(), part == 0 && at.tile > 0 && !at.is_shared() ? K : 0, values,
                   scratch.notes->solved);
      if (at.tile == 0) finish();
    }

    /// Each use finds its addresses anew, so that no register holds them in between.
    TRISPIKE_INLINE TileRows<V, C, HasProduct, Group> rows(int teams_later = 0) const {
      return {group,
              kernel.columns,
              kernel.multiplier,
              TileIndex(kernel.grid, prevent_hoisting(at.team + teams_later)),
              kernel.shape.is_staged,
              prevent_hoisting(line),
              kernel.table.rows,
              scratch.slots + prevent_hoisting(part) * L * (L + 1)};
    }
    TRISPIKE_INLINE int first_row() const { return (at.first + prevent_hoisting(part)) * M; }
    TRISPIKE_INLINE typename Scratch::Carry& carry() const { return scratch.carries[line]; }
    TRISPIKE_INLINE bool is_solved() const { return (scratch.notes->solved >> line) % 2 != 0; }

    TRISPIKE_INLINE void fetch_factors() const {
      const int blocks = Scratch::partition_blocks(kernel.shape.is_ring);
      const auto* const own =
          reinterpret_cast<const typename Scratch::Block*>(kernel.table.partitions + (at.first + part));
      TRISPIKE_NO_UNROLL
      for (int block = line; block < blocks; block += L)
        start_copy(scratch.factors + part * blocks + block, own + block);
    }

    TRISPIKE_INLINE void fetch_summary() const {
      const Summary<C, K>& summary = *kernel.table.summary;
      if (part == 0) {
        if (line == 0) start_copy(&scratch.notes->findings, &summary.findings);
        if (line < K) start_copy(scratch.notes->first_scale + line, summary.first_scale + line);
        if (line < K * K && kernel.shape.is_ring)
          start_copy(&scratch.notes->closing[line / K][line % K], &summary.closing[line / K][line % K]);
      }
      if (!at.is_shared()) return;
      const auto fetch = [&](Joints<C, K>* to, const Joints<C, K>* from, int count) TRISPIKE_INLINE_LAMBDA {
        TRISPIKE_NO_UNROLL
        for (int word = group.rank(); word < count * size_ratio<Joints<C, K>, C>; word += kernel.grid.threads)
          start_copy(reinterpret_cast<C*>(to) + word, reinterpret_cast<const C*>(from) + word);
      };
      fetch(scratch.spans, kernel.table.within + at.first, at.count);
      fetch(scratch.spans + kernel.grid.shape.parts, kernel.table.across, kernel.shape.tiles);
    }

    /// Prefetches this team's next tile, or the first tile of a later team.
    TRISPIKE_INLINE void prefetch_next() const {
      const bool is_done = at.turn == 2 * at.last;
      const int later = !is_done         ? 0
                        : at.is_shared() ? kernel.lookahead / kernel.shape.tiles
                                         : kernel.lookahead;
      const int tile = is_done ? at.tile : at.turn < at.last ? at.tile + 1 : at.tile - 1;
      if (at.team < kernel.grid.teams - later)
        rows(later).prefetch((tile * kernel.grid.shape.parts + part) * M);
    }

    TRISPIKE_INLINE void start() const {
      auto& own = carry();
      RealOf<V> size(0);
      TRISPIKE_UNROLL
      for (int r = 0; r < K; ++r) {
        const V f = at.tile == 0 ? rows().first_rhs(own.first_rows, r) : V(0),
                scaled = times(scratch.notes->first_scale[r], kernel.columns.conjugated ? conjugate(f) : f);
        size += magnitude(scaled);
        own.ends[r] = scaled, own.later[r] = own.later[K + r] = V(0);
        scratch.starts[at.tile * L + line].values[r] = kernel.shape.is_ring ? V(0) : scaled;
      }
      own.size = V(size);
      if (line == 0) scratch.notes->solved = 0;
    }

    /// Stores the first unknowns of the tile after this one.
    TRISPIKE_INLINE void store_next_rows() const {
      if (!is_solved()) return;
      const auto rows = this->rows();
      const V* const x = carry().later;
      TRISPIKE_UNROLL
      for (int r = 0; r < K; ++r)
        rows.store_row((at.first + at.count) * M + r, kernel.columns.conjugated ? conjugate(x[r]) : x[r]);
    }

    /// Stores the outcome; and, of a refused product, the right-hand side.
    TRISPIKE_INLINE void finish() const {
      const auto rows = this->rows();
      if (!rows.is_live()) return;
      if (HasProduct && unlikely_branch(!is_solved())) {
        TRISPIKE_NO_UNROLL
        for (int row = part; row < rows.rows; row += kernel.grid.threads / L)
          rows.store_row(row, rows.rhs_of(row));
      }
      if (part > 0) return;
      kernel.log.template note<false>(kernel.columns.systems, rows.tile.run(line),
                                      is_solved() ? Outcome::solved : Outcome::refused);
    }
  };
};

}  // namespace trispike::detail::one_matrix
