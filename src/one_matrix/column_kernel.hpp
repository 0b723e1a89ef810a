// Takes columns through the factors on a GPU. A team has a few columns, and a thread a partition of one. The
// first thread of each column joins the partitions in their order, so no bit depends on the team's shape.
//
// A column that is longer than a tile is swept down tile by tile, and only the window at each tile's start is
// kept. On the way up a tile is read again, mostly from the cache. So no team waits for another, and nothing
// is written before all of a column has been seen.
#pragma once

#include <trispike/detail/backend/scratch_copies.hpp>
#include <trispike/detail/backend/team_launch.hpp>
#include <trispike/detail/lean/gpu/outcome_log.hpp>
#include <trispike/detail/wide/certificate.hpp>

#include "tile_rows.hpp"

namespace trispike::detail::one_matrix {

/// A product takes so many registers that it has a kernel of its own.
template <class V, class C, int K, bool HasProduct>
struct ColumnKernel {
  static constexpr int L = team_columns<V>, M = partition_rows<V>;
  using R = RealOf<V>;

  /// What the first thread of a column keeps.
  struct Carry {
    V later[2 * K];
    V ends[K];  ///< Of a ring; on the way down, the right-hand sides of its border
    V size;     ///< The sum of all |w|
  };
  struct Window {
    V values[K];
  };

  /// What joins a partition to its neighbours
  struct Joints {
    C down[K][K], up[2 * K][2 * K];
  };
  struct Notes {
    Findings findings;
    unsigned solved;  ///< A bit for each column
    RealOf<C> first_scale[K];
  };

  /// Each thread has a slot, whose odd size keeps neighbours on different banks.
  TRISPIKE_INLINE static constexpr int slot_words(bool is_staged) { return is_staged ? L + 1 : 2 * K + 1; }
  static_assert(2 * K <= L);

  struct Scratch {
    V* slots;
    Carry* carries;
    Window* starts;  ///< For each tile, and the one after the last
    Joints* joints;
    Notes* notes;
    unsigned* unused;

    template <class Allocator>
    TRISPIKE_INLINE Scratch(Allocator& allocator, int threads, int tiles, bool is_staged)
        : slots(allocator.template allocate<V>(threads * slot_words(is_staged))),
          carries(allocator.template allocate<Carry>(L)),
          starts(allocator.template allocate<Window>((tiles + 1) * L)),
          joints(allocator.template allocate<Joints>(threads / L)),
          notes(allocator.template allocate<Notes>(1)),
          unused(allocator.template allocate<unsigned>(threads)) {}
  };

  Columns<V> columns;
  MultiplierRows<C> multiplier;
  Table<C, K, M> table;
  bool is_ring, is_staged;
  int tiles;
  int lookahead;  ///< How many teams later the columns are that a team prefetches
  OutcomeLog log;
  Grid grid;  ///< It has one tile for each group of columns.
  ScratchPlan scratch_plan = plan_scratch(grid.threads, tiles, is_staged);

  static ScratchPlan plan_scratch(int threads, int tiles, bool is_staged) {
    ScratchPlan plan;
    [[maybe_unused]] const Scratch scratch(plan, threads, tiles, is_staged);
    return plan;
  }

  template <class Group>
  TRISPIKE_INLINE void operator()(const Group& group, char* memory, int rank, int /*league*/) const {
    ScratchPlan::Allocator allocator{scratch_plan, memory};
    const Scratch scratch(allocator, grid.threads, tiles, is_staged);
    if (group.rank() == 0 && rank == 0) log.open();
    const int last = tiles - 1;
    TRISPIKE_NO_UNROLL
    for (int turn = 0; turn <= 2 * last; ++turn)
      Thread<Group>(*this, group, scratch, prevent_hoisting(rank), turn < last ? turn : 2 * last - turn)
          .take_tile(turn);
    Thread<Group>(*this, group, scratch, prevent_hoisting(rank), 0).finish();
  }

 private:
  template <class Group>
  struct Thread {
    const ColumnKernel& kernel;
    const Group& group;
    const Scratch& scratch;
    int team, tile;
    int line, part;
    const Findings& findings = scratch.notes->findings;
    /// The partitions of the tile
    int first = tile * kernel.grid.shape.parts,
        count = Kokkos::min(kernel.grid.shape.parts, kernel.table.count() - first);

    TRISPIKE_INLINE Thread(const ColumnKernel& of_kernel, const Group& of_group, const Scratch& of_scratch,
                           int of_team, int of_tile)
        : kernel(of_kernel),
          group(of_group),
          scratch(of_scratch),
          team(of_team),
          tile(of_tile),
          line(static_cast<unsigned>(group.rank()) % L),
          part(static_cast<unsigned>(group.rank()) / L) {}

    /// Each use finds its addresses anew, so that no register holds them in between.
    TRISPIKE_INLINE TileRows<V, C, HasProduct, Group> rows() const {
      return {group,
              kernel.columns,
              kernel.multiplier,
              TileIndex(kernel.grid, prevent_hoisting(team)),
              kernel.is_staged,
              prevent_hoisting(line),
              kernel.table.rows,
              scratch.slots + prevent_hoisting(part) * L * (L + 1)};
    }
    TRISPIKE_INLINE int first_row() const { return (first + prevent_hoisting(part)) * M; }

    /// The right-hand sides lie K rows after the pivots. So the first K unknowns of a tile may replace theirs
    /// only once the tile before it has been read again.
    TRISPIKE_INLINE void take_tile(int turn) const {
      const int last = kernel.tiles - 1;
      if (turn > 0) group.barrier();
      fetch_factors(turn == 0, turn >= last);
      V values[M];
      rows().load(first_row() + K, values);
      if (kernel.is_staged) prefetch_next(turn);
      finish_copies();
      group.barrier();
      if (turn == 0 && part == 0) start();
      if (turn > last && part == 0) store_first_rows((first + count) * M, carry().later);
      sweep_down(turn <= last, turn >= last || kernel.is_ring, values);
      if (kernel.is_ring && turn <= last) feed_border(turn == last, values);
      if (turn < last) return;
      findings.has_exchanges ? sweep_up<2 * K>(values) : sweep_up<K>(values);
      rows().store(first_row(), part == 0 ? K : 0, values, scratch.notes->solved);
    }

    TRISPIKE_INLINE V* slot(int of_part) const {
      return scratch.slots + (of_part * L + line) * slot_words(kernel.is_staged);
    }
    TRISPIKE_INLINE Carry& carry() const { return scratch.carries[line]; }
    TRISPIKE_INLINE const Partition<C, K, M>& partition(int of_part) const {
      return *assume_global(kernel.table.partitions + (first + of_part));
    }
    template <int Count>
    TRISPIKE_INLINE static void copy(const V* from, V* to) {
      TRISPIKE_UNROLL
      for (int k = 0; k < Count; ++k) to[k] = from[k];
    }

    /// A read from L1 waits behind those of other teams that missed it. So what one thread reads in a chain
    /// goes to scratch, and the other factors at least to L1.
    TRISPIKE_INLINE void fetch_factors(bool is_first, bool goes_up) const {
      if (is_first && part == 0) {
        const auto rows = this->rows();
        if (line == 0) start_copy(&scratch.notes->findings, &kernel.table.summary->findings);
        if (line < K) start_copy(scratch.notes->first_scale + line, kernel.table.summary->first_scale + line);
        TRISPIKE_UNROLL
        for (int r = 0; r < K; ++r) {
          V* const f = carry().ends + r;
          if (!HasProduct) start_copy_or_clear(f, rows.input_row(r), rows.is_live() && r < rows.rows);
          if (HasProduct && rows.is_live() && r < rows.rows) prefetch_global(rows.input_row(r));
        }
      }
      if (part >= count) return;
      const Partition<C, K, M>& own = partition(part);
      Joints& joints = scratch.joints[part];
      TRISPIKE_NO_UNROLL
      for (int e = line; e < 4 * K * K; e += L) {
        const int r = e / (2 * K), c = e % (2 * K);
        if (e < K * K) start_copy(&joints.down[e / K][e % K], &own.transfer[e / K][e % K]);
        start_copy(&joints.up[r][c], &own.from_later[c / K][r][c % K]);
      }
      const auto warm = [&](const void* start, const void* end) TRISPIKE_INLINE_LAMBDA {
        TRISPIKE_NO_UNROLL
        for (const char* sector = static_cast<const char*>(start) + line * sector_bytes; sector < end;
             sector += L * sector_bytes)
          warm_sector(scratch.unused + part * L + line, sector);
      };
      warm(own.scale, goes_up || kernel.is_ring ? own.transfer : own.from_window);
      if (kernel.is_ring) warm(own.border, goes_up ? own.spike + M : own.border + M);
      if (goes_up) warm(own.inverse, own.upper + 1), warm(own.from_later, own.from_later + 1);
      if (HasProduct && kernel.multiplier.entries != nullptr) {
        const int width = 2 * kernel.multiplier.reach + 1;
        const C* const entries = kernel.multiplier.entries + (first_row() + K) * width;
        warm(entries, entries + M * width);
      }
    }

    /// It is this team's next tile, or the first of a later team.
    TRISPIKE_INLINE void prefetch_next(int turn) const {
      const int last = kernel.tiles - 1, next = turn < last ? tile + 1 : tile - 1;
      if (next < 0 && team >= kernel.grid.teams - kernel.lookahead) return;
      Thread(kernel, group, scratch, next < 0 ? team + kernel.lookahead : team, 0)
          .rows()
          .prefetch((Kokkos::max(next, 0) * kernel.grid.shape.parts + part) * M);
    }

    TRISPIKE_INLINE void start() const {
      Carry own{};
      TRISPIKE_UNROLL
      for (int r = 0; r < K; ++r) {
        const V f = HasProduct ? rows().rhs_of(r) : carry().ends[r];
        own.ends[r] = times(scratch.notes->first_scale[r], kernel.columns.conjugated ? conjugate(f) : f);
        own.size += magnitude(own.ends[r]);
        scratch.starts[line].values[r] = kernel.is_ring ? V(0) : own.ends[r];
      }
      carry() = own;
      if (line == 0) scratch.notes->solved = 0;
    }

    TRISPIKE_INLINE bool is_solved() const { return (scratch.notes->solved >> line) % 2 != 0; }
    TRISPIKE_INLINE void store_first_rows(int row, const V* x) const {
      if (!is_solved()) return;
      const auto rows = this->rows();
      TRISPIKE_UNROLL
      for (int r = 0; r < K; ++r) rows.store_row(row + r, kernel.columns.conjugated ? conjugate(x[r]) : x[r]);
    }

    /// Turns right-hand sides into w.
    TRISPIKE_INLINE void sweep_down(bool is_first_pass, bool needs_w, V (&values)[M]) const {
      const bool is_tame = findings.is_tame_down;
      const V* const start = scratch.starts[tile * L + line].values;
      V window[K] = {};
      TRISPIKE_NO_UNROLL
      for (int turn = 0; turn < (is_tame ? 1 : count); ++turn) {
        if (is_tame ? part < count : part == turn) {
          if (!is_tame) copy<K>(part == 0 ? start : slot(part - 1), window);
          const R size =
              findings.has_exchanges ? run_down<true>(values, window) : run_down<false>(values, window);
          copy<K>(window, slot(part));
          slot(part)[K] = V(size);
        }
        group.barrier();
      }
      if (part == 0) join_down(is_first_pass);
      group.barrier();
      if (!is_tame || !needs_w || part >= count) return;
      copy<K>(slot(part), window);
      const Partition<C, K, M>& own = partition(part);
      TRISPIKE_UNROLL
      for (int i = 0; i < M; ++i) values[i] = add_terms(own.from_window[i], window, values[i]);
    }

    template <bool Exchanges>
    TRISPIKE_INLINE R run_down(V (&values)[M], V (&window)[K]) const {
      const Partition<C, K, M>& own = partition(part);
      R size(0);
      TRISPIKE_UNROLL
      for (int i = 0; i < M; ++i)
        size += magnitude(values[i] = own.template down<Exchanges>(i, values[i], window));
      TRISPIKE_UNROLL
      for (int r = 0; r < K; ++r) size += magnitude(window[r]);
      return size;
    }

    /// Replaces the state that each partition has left by the one that it starts with. Reads do not depend on
    /// the state, so those of several partitions are under way at once.
    template <int Direction, int Size, class Response>
    TRISPIKE_INLINE void join(V (&state)[Size], bool is_tame, const Response& response) const {
      constexpr int at_once = Size == 1 ? 4 : Size == 2 ? 2 : 1;
      const auto place = [&](int turn) {
        return Direction > 0 ? Kokkos::min(turn, count - 1) : Kokkos::max(count - 1 - turn, 0);
      };
      TRISPIKE_NO_UNROLL
      for (int turn = 0; turn < count; turn += at_once) {
        V left[at_once][Size];
        C responses[at_once][Size][Size];
        TRISPIKE_UNROLL
        for (int k = 0; k < at_once; ++k) {
          copy<Size>(slot(place(turn + k)), left[k]);
          TRISPIKE_UNROLL
          for (int e = 0; e < Size * Size; ++e)
            responses[k][e / Size][e % Size] =
                is_tame ? response(scratch.joints[place(turn + k)], e / Size, e % Size) : C(0);
        }
        TRISPIKE_UNROLL
        for (int k = 0; k < at_once; ++k) {
          if (turn + k >= count) break;
          copy<Size>(state, slot(place(turn + k)));
          TRISPIKE_UNROLL
          for (int r = 0; r < Size; ++r) left[k][r] = add_terms(responses[k][r], state, left[k][r]);
          copy<Size>(left[k], state);
        }
      }
    }

    /// After a column's last tile, this decides whether x can overflow.
    TRISPIKE_INLINE void join_down(bool is_first_pass) const {
      V window[K];
      copy<K>(scratch.starts[tile * L + line].values, window);
      R size = real_part(carry().size);
      TRISPIKE_UNROLL_BY_4
      for (int other = 0; other < count; ++other) size += real_part(slot(other)[K]);
      join<1>(window, findings.is_tame_down, [](const Joints& own, int r, int c) { return own.down[r][c]; });
      if (!is_first_pass) return;
      copy<K>(window, scratch.starts[(tile + 1) * L + line].values);
      carry().size = V(size);
      if (tile + 1 == kernel.tiles && findings.is_certified && size <= wide::moderate_size<V> &&
          rows().is_live())
        or_in_scratch(&scratch.notes->solved, 1U << line);
    }

    TRISPIKE_INLINE void feed_border(bool closes, const V (&values)[M]) const {
      V sums[K] = {};
      if (part < count) {
        const Partition<C, K, M>& own = partition(part);
        TRISPIKE_UNROLL
        for (int i = 0; i < M; ++i) {
          TRISPIKE_UNROLL
          for (int b = 0; b < K; ++b) sums[b] = add_term(own.border[i][b], values[i], sums[b]);
        }
        copy<K>(sums, slot(part));
      }
      group.barrier();
      if (part == 0) {
        copy<K>(carry().ends, sums);
        TRISPIKE_UNROLL_BY_4
        for (int other = 0; other < count; ++other) {
          TRISPIKE_UNROLL
          for (int b = 0; b < K; ++b) sums[b] += slot(other)[b];
        }
        if (closes) kernel.table.summary->close(sums);
        copy<K>(sums, carry().ends);
      }
      group.barrier();
    }

    /// Turns w into x.
    template <int Later>
    TRISPIKE_INLINE void sweep_up(V (&values)[M]) const {
      const bool is_tame = findings.is_tame_up;
      const Partition<C, K, M>& own = partition(part < count ? part : 0);
      if (kernel.is_ring) {
        V ends[K];
        copy<K>(carry().ends, ends);
        TRISPIKE_UNROLL
        for (int i = 0; i < M; ++i) values[i] = add_terms(own.spike[i], ends, values[i]);
      }
      V later[Later] = {};
      TRISPIKE_NO_UNROLL
      for (int turn = is_tame ? 0 : count - 1; turn >= 0; --turn) {
        if (is_tame ? part < count : part == turn) {
          if (!is_tame) copy<Later>(part + 1 == count ? carry().later : slot(part + 1), later);
          TRISPIKE_UNROLL
          for (int i = M - 1; i >= 0; --i) values[i] = own.up(i, values[i], later);
          copy<Later>(later, slot(part));
        }
        group.barrier();
      }
      if (part == 0) join_up<Later>();
      group.barrier();
      if (!is_tame) return;
      copy<Later>(slot(part), later);
      TRISPIKE_UNROLL
      for (int i = 0; i < M; ++i) values[i] = own.with_later(i, values[i], later);
    }

    template <int Later>
    TRISPIKE_INLINE void join_up() const {
      V later[Later];
      copy<Later>(carry().later, later);
      join<-1>(later, findings.is_tame_up, [](const Joints& own, int r, int c) { return own.up[r][c]; });
      copy<Later>(later, carry().later);
    }

    /// Stores the first rows and the outcome; or, of a refused product, the right-hand side.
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
      store_first_rows(0, kernel.is_ring ? carry().ends : carry().later);
    }
  };
};

}  // namespace trispike::detail::one_matrix
