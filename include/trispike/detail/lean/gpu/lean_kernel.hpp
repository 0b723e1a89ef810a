// The lean stage on a GPU for systems of several tiles. It reads every row once. A team eliminates its tile,
// sends its tips, waits for those that it needs, and stores x. It is written for any thread group, so a CPU
// can run it.
#pragma once

#include <trispike/detail/algebra/solution_checks.hpp>
#include <trispike/detail/backend/team_launch.hpp>
#include <trispike/detail/general/tile_output.hpp>
#include <trispike/detail/lean/gpu/lean_route.hpp>
#include <trispike/detail/lean/gpu/lean_tile.hpp>
#include <trispike/detail/lean/gpu/line_exchange.hpp>
#include <trispike/detail/lean/gpu/lookahead.hpp>
#include <trispike/detail/lean/gpu/outcome_log.hpp>
#include <trispike/detail/lean/gpu/tail_exchange.hpp>

namespace trispike::detail {

template <class Scalar, int M, bool Staged, class AnyForm, Exchange exchange>
struct LeanKernel {
  using Parts = LeanParts<Scalar, M, Staged, AnyForm, exchange>;
  using R = RealOf<Scalar>;
  using Merge = typename Parts::Merge;
  using Access = typename Parts::Access;
  using Mail = Mailbox<typename Merge::Tip, Scalar>;
  using Line = LineExchange<Merge, Scalar>;
  using Tails = TailExchange<Merge, Scalar>;

  /// While a team waits, each thread keeps `shelved` numbers in scratch, on the shelf; see LeanTile. The
  /// shelf takes the part of the staged matrix's scratch that the tree leaves free. More scratch would shrink
  /// L1, through which the rows are read.
  static constexpr int tree_words =
      Parts::Tree::node_pieces * size_ratio<typename Parts::Tree::Piece, Scalar> * 9 / 8 + 1;
  static constexpr int shelved = !Staged ? 0
                                 : exchange == Exchange::line
                                     ? M + 1
                                     : std::clamp((3 * M - tree_words) | 1, 1, 2 * M - 1);

  Problem<Scalar> problem;
  AnyForm form;
  Grid grid;
  Divisor share_lines;  ///< See LineExchange.
  bool is_shared_out;
  Postcard* postcards;
  int patience;   ///< See Mailbox.
  int lookahead;  ///< A team prefetches the tile of the team this many ranks later.
  OutcomeLog log;
  Level<Scalar> level;  ///< The records of Exchange::tails and Exchange::records
  GuardOf<Scalar> guard;
  bool is_share;
  ScratchPlan scratch_plan = plan_scratch({exchange, grid, share_lines.value()});

  static ScratchPlan plan_scratch(const LeanRoute& route) {
    ScratchPlan plan;
    [[maybe_unused]] const Scratch scratch(plan, route.grid, route.share_lines);
    return plan;
  }

  template <class Group>
  TRISPIKE_INLINE void operator()(const Group& group, char* memory, int rank, int league) const {
    ScratchPlan::Allocator allocator{scratch_plan, memory};
    const Scratch scratch(allocator, grid, share_lines.value());
    const Access access{problem, form, scratch.staged};
    LeanTile<Parts, Group, shelved> rows(group, grid, access, scratch.nodes, scratch.shelf);
    if constexpr (exchange == Exchange::records) {
      if (log.redo.ledger->last_deferral != log.redo.ledger->stamp) return;
      // This pass runs backwards, to find the first pass's last tiles still in the cache.
      for_each_team(group, grid, rank, league, [&](int place) TRISPIKE_INLINE_LAMBDA {
        finish_deferred(group, rows, scratch, grid.teams - 1 - place);
      });
    } else {
      if (rank == 0) group.for_each(1, [&](int /*first*/) { log.open(); });
      if (exchange == Exchange::tails && !Staged && TileIndex(grid, rank).live_lines() <= 0) return;
      // After a refusal, teams look at a few of their rows before they read the rest. That changes no
      // outcome, and is not worth its latency in a small batch.
      if constexpr (!takes_lengths<AnyForm> && !Parts::is_diffusion) {
        if (grid.teams > lookahead && unlikely_branch(group.vote(log.expects_refusals()))) {
          const TileIndex tile(grid, prevent_hoisting(rank));
          if (rows.is_hopeless(tile)) return refuse(group, scratch, tile);
        }
      }
      solve_with_others(group, rows, scratch, rank);
    }
  }

 private:
  using Place = TilePlace<Scalar>;
  using Piece = typename Parts::Tree::Piece;

  /// What a team keeps in scratch, because its registers are full while it waits.
  struct Notes {
    Place place;
    Signal stamp;
    int own, in_hand;  ///< The team's rank, and that of the team whose tile it reads
    int missing;       ///< A tile that it has given up waiting for
    bool is_helping, has_given_up;
  };

  /// The tree, the exchange and the shelf take the place of the staged matrix.
  struct Scratch {
    Notes* notes;
    Neighbours<Scalar>* neighbours;
    int* of_lines;
    Scalar *staged, *shelf;
    Piece *nodes, *of_exchange;

    template <class Allocator>
    TRISPIKE_INLINE Scratch(Allocator& allocator, const Grid& grid, int lines_of_a_share) {
      const int lines = grid.shape.lines;
      const int tree_pieces = Parts::Tree::pieces_for(grid.shape);
      const int exchange_pieces =
          exchange == Exchange::line ? Line::Tree::pieces_for({lines_of_a_share, grid.tiles.value()})
          : exchange == Exchange::tails
              ? Tails::links_for(lines) * size_ratio<Aligned<typename Tails::Link>, Piece>
              : 0;
      const int rest_of_staged =
          Access::passing_words(grid.threads) - (tree_pieces + exchange_pieces) * size_ratio<Piece, Scalar>;
      notes = allocator.template allocate<Notes>(1);
      neighbours = allocator.template allocate<Neighbours<Scalar>>(lines);
      of_lines = allocator.template allocate<int>(exchange == Exchange::tails ? 2 * lines : 0);
      staged = allocator.template allocate<Scalar>(Access::kept_words(grid.threads));
      nodes = allocator.template allocate<Piece>(tree_pieces);
      of_exchange = allocator.template allocate<Piece>(exchange_pieces);
      shelf = allocator.template allocate<Scalar>(Kokkos::max(grid.threads * shelved, rest_of_staged));
    }
  };

  /// Refuses every line of a tile, and tells the teams that wait for it.
  template <class Group>
  TRISPIKE_INLINE void refuse(const Group& group, const Scratch& scratch, const TileIndex& tile) const {
    const Place place = place_of(tile);
    const Mail mail(place, exchange == Exchange::line, log.stamp(), 0);
    group.for_each(place.live_lines, [&](int line) TRISPIKE_INLINE_LAMBDA {
      typename Merge::Tip tip{};
      tip.rhs.upper = certified_if(false, Scalar(0));
      mail.send_tip(place.tile, line, tip);
      if (exchange == Exchange::tails || place.tile == 0) note(place.run(line), Outcome::refused);
    });
    if constexpr (exchange == Exchange::line) line_exchange(scratch, mail, place).refuse(group);
  }

  /// A team that has waited too long gives up, and finds the missing tips itself. It then reads its own tile
  /// again. So no team depends on another one's running, and no bit depends on who sent a tip.
  ///
  /// In a solve in place, the missing tile's own team may overwrite f while the helping team reads it.
  /// But the own team does so only after it has sent its tips, and then the helping team discards the
  /// tips that it found.
  template <class Group, class Tile>
  TRISPIKE_INLINE void solve_with_others(const Group& group, Tile& rows, const Scratch& scratch,
                                         int own) const {
    Notes& notes = *scratch.notes;
    const Place& place = notes.place;
    group.for_each(1, [&](int /*first*/) {
      notes.own = notes.in_hand = own;
      notes.is_helping = notes.has_given_up = false;
    });
    Delivery delivery;
    for (int team = own;;) {
      rows.reduce(TileIndex(grid, prevent_hoisting(team)));
      // The other warps are idle while the first one finishes the tree.
      if constexpr (Staged) prefetch_later_tile(group, notes);
      group.on_last_thread([&]() TRISPIKE_INLINE_LAMBDA {
        notes.stamp = log.stamp();
        notes.place = place_of(TileIndex(grid, notes.in_hand));
      });
      group.barrier();
      const Mail mail(place, exchange == Exchange::line, notes.stamp, notes.has_given_up ? 0 : patience);
      const bool is_helping = notes.is_helping;
      if (!unlikely_branch(is_helping) || !has_news(group, mail, place)) {
        group.for_each(place.live_lines, [&](int line) TRISPIKE_INLINE_LAMBDA {
          mail.send_tip(place.tile, line, rows.tree.root(line));
        });
      }
      if constexpr (!Staged) {
        // Interleaved rows take a prefetch each, behind which the tips would queue.
        group.barrier();
        prefetch_later_tile(group, notes);
      }
      if (!is_helping) {
        delivery = exchange_tips(group, rows, scratch, mail);
        if (!unlikely_branch(delivery == Delivery::overdue)) break;
      }
      team = is_helping ? notes.own : TileIndex::team_of(grid, notes.own, notes.missing);
      const bool helps = team != notes.own;
      group.barrier();
      group.for_each(1, [&](int /*first*/) {
        notes.in_hand = team, notes.is_helping = helps, notes.has_given_up = true;
      });
    }

    if (delivery == Delivery::complete) rows.expand(place, place.x, scratch.neighbours, AnyCallable{});
    const auto is_solved = [&](int line) {
      return delivery == Delivery::complete && is_certified(scratch.neighbours[line].before);
    };
    if constexpr (exchange == Exchange::tails) {
      auto* const flags = reinterpret_cast<unsigned*>(scratch.of_lines);
      const bool some_left = group.any(group.shape.lines, [&](int line) TRISPIKE_INLINE_LAMBDA {
        flags[2 * line] = flags[2 * line + 1] = 0;
        return line < place.live_lines && !is_solved(line) && is_certified(rows.tree.root(line).rhs.upper);
      });
      if (some_left) rows.gather_flags(flags), group.barrier();
      group.for_each(place.live_lines, [&](int line) TRISPIKE_INLINE_LAMBDA {
        leave_record(place.run(line), rows.tree.root(line), flags[2 * line] | flags[2 * line + 1],
                     is_solved(line), scratch.neighbours[line]);
      });
    } else {
      group.for_each(place.live_lines, [&](int line) TRISPIKE_INLINE_LAMBDA {
        if (place.tile == 0) note(place.run(line), is_solved(line) ? Outcome::solved : Outcome::refused);
        if (!is_solved(line)) log.expect_refusals();
      });
    }
  }

  /// Prefetches a later team's rows into L2, with the warps that are not busy with the tree. Its postcards
  /// are fetched too, since a store to a part of a sector that L2 lacks waits for the rest.
  template <class Group>
  TRISPIKE_INLINE void prefetch_later_tile([[maybe_unused]] const Group& group,
                                           [[maybe_unused]] const Notes& notes) const {
    if constexpr (!Group::is_serial) {
      constexpr int busy = (Staged ? 1 : 2) * compiled_traits.warp_threads,
                    cards_at_once = cache_line_bytes / sizeof(Postcard);
      const int thread = group.rank() - busy;
      if (thread < 0 || notes.own >= grid.teams - lookahead) return;
      const TileIndex tile(grid, notes.own + lookahead);
      const int cards = tile.live_lines() * Mail::cards_of_a_line(exchange == Exchange::line);
      if (thread * cards_at_once < cards)
        prefetch_global(place_of(tile).cards + Index{tile.tile()} * cards + thread * cards_at_once);
      prefetch_rows<Staged>(tile, problem, thread, grid.threads - busy);
    }
  }

  TRISPIKE_INLINE Place place_of(const TileIndex& tile) const {
    const Index first_system = tile.run(0).system;
    const Index first_card =
        first_system * grid.tiles.value() * Mail::cards_of_a_line(exchange == Exchange::line);
    return {tile.origin(problem.arrays.x), postcards + first_card, first_system, tile.tile(),
            tile.live_lines()};
  }

  TRISPIKE_INLINE bool is_ring() const { return form.has_corners() && !is_share; }

  TRISPIKE_INLINE Line line_exchange(const Scratch& scratch, const Mail& mail, const Place& place) const {
    return {mail,
            place,
            grid.tiles.value(),
            share_lines,
            is_shared_out,
            scratch.of_exchange,
            &scratch.notes->missing,
            scratch.neighbours,
            is_ring()};
  }

  template <class Group, class Tile>
  TRISPIKE_INLINE Delivery exchange_tips(const Group& group, const Tile& rows, const Scratch& scratch,
                                         const Mail& mail) const {
    Notes& notes = *scratch.notes;
    if constexpr (exchange == Exchange::line) {
      return line_exchange(scratch, mail, notes.place).run(group, notes.has_given_up);
    } else {
      auto* const links = reinterpret_cast<Aligned<typename Tails::Link>*>(scratch.of_exchange);
      return Tails{mail,      notes.place,      grid.tiles.value(), grid.shape.lines,
                   links,     scratch.of_lines, &notes.missing,     scratch.neighbours,
                   is_ring(), is_share}
          .run(group, rows.tree);
    }
  }

  /// A barrier that tells whether some team has begun to send the tile's tips, by the time that its
  /// rows were read.
  template <class Group>
  TRISPIKE_INLINE static bool has_news(const Group& group, const Mail& mail, const Place& place) {
    Kokkos::memory_fence();
    group.barrier();
    return group.any(place.live_lines, [&](int line) { return mail.has_news_of(place.tile, line); });
  }

  TRISPIKE_INLINE void note(LineId run, Outcome outcome) const {
    log.note<takes_lengths<AnyForm>>(problem.systems, run, outcome);
  }

  /// Leaves a line's outcome and its record. A solved tile may have overwritten f, so its tip is just its two
  /// end values, which the levels above take as boundary values for the tiles that remain to be solved.
  TRISPIKE_INLINE void leave_record(LineId run, typename Merge::Base::Tip tip, unsigned flags, bool solved,
                                    const Neighbours<Scalar>& neighbours) const {
    note(run, solved ? Outcome::solved : is_certified(tip.rhs.upper) ? Outcome::deferred : Outcome::refused);
    if (solved) {
      tip.rhs = {tip.first(tip.rhs.upper, neighbours.ends()), tip.last(tip.rhs.lower, neighbours.ends())};
      tip.first = tip.last = {};
      if constexpr (Parts::is_diffusion) tip.slack = {1, 1};
      flags = Parts::flags_of_every_row | Flag::RealRows | Flag::NonzeroRowSum |
              rhs_size_flag(magnitude(tip.rhs.upper) + magnitude(tip.rhs.lower));
    }
    const Index length =
        takes_lengths<AnyForm> ? problem.systems.span_of(run.system).length : problem.systems.rows;
    Record<Scalar>& record = level[run];
    record.tip = Merge::Base::general(tip);
    record.flags = flags;
    record.rows = static_cast<std::int16_t>(
        Kokkos::clamp(length - Index{run.tile} * grid.tile_rows, Index{0}, Index{grid.tile_rows}));
  }

  template <class Group, class Tile>
  TRISPIKE_INLINE void finish_deferred(const Group& group, Tile& rows, const Scratch& scratch,
                                       int team) const {
    const TileIndex tile(grid, team);
    const auto is_deferred = [&](int line) {
      return line < tile.live_lines() && log.redo[tile.run(line)] == Outcome::deferred;
    };
    if (!group.any(group.shape.lines, is_deferred)) return;
    group.for_each(tile.live_lines(), [&](int line) { prefetch_global(&level[tile.run(line)]); });
    rows.reduce(tile);
    group.for_each(group.shape.lines, [&](int line) TRISPIKE_INLINE_LAMBDA {
      Neighbours<Scalar> neighbours{certified_if(false, Scalar(0)), Scalar(0)};
      if (is_deferred(line)) {
        Record<Scalar>& record = level[tile.run(line)];
        const R unit = has(record.flags, Flag::ScaledDown) ? 1 / scale_down_factor<Scalar> : 1;
        neighbours = {times(unit, record.ends().before), times(unit, record.ends().after)};
        // A NaN that the levels give must still reach x.
        if (!is_certified(neighbours.before)) neighbours = {Scalar(0), neighbours.before};
      }
      scratch.neighbours[line] = neighbours;
    });
    group.barrier();
    rows.expand(
        tile, tile.origin(problem.arrays.x), scratch.neighbours,
        [&](int line, int count, const Column<Scalar, M>& x) TRISPIKE_INLINE_LAMBDA {
          if (count <= 0) return;
          const LineId run = tile.run(line);
          const unsigned flags = level[run].flags;
          unsigned faults =
              Parts::is_diffusion ? overflow_flag(size_of(x)) : size_flags<M>(size_of(x), flags, guard);
          if (unlikely_branch(has(flags, Flag::LargeSpike)))
            faults |= guard.underflow_flags(x.at[0], flags) |
                      only_if(count >= M, guard.underflow_flags(x.at[M - 1], flags));
          if (faults != 0)
            raise_status(problem.systems.status + problem.systems.number(run.system), worst_status(faults));
        });
  }
};

}  // namespace trispike::detail
