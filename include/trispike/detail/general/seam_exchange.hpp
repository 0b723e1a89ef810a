// The general stage reads a rotated tile only once if its tip splits, and so do those of its two neighbours.
// The tile then waits for their equations, solves its two seams, and stores x in its first pass. The levels
// above still take its tip, to judge the system and to serve the tiles that remain.
#pragma once

#include <trispike/detail/algebra/split_tip.hpp>
#include <trispike/detail/backend/signals.hpp>
#include <trispike/detail/dispatch/tuning.hpp>
#include <trispike/detail/general/tile_output.hpp>

namespace trispike::detail {

/// Each line of a tile goes its own way. A seam whose two tiles have split is always solved from their
/// letters: in the first pass, or else in the second. So no bit depends on whether a team gave up waiting.
template <class Scalar>
struct SeamExchange {
  struct Letter {
    SeamEquation<Scalar> equation;
    unsigned words[alignof(Scalar) / sizeof(unsigned)];  ///< So many leave no padding to be posted.

    /// The tile's Flag::RhsSize, and Flag::Finished if its tip has split
    TRISPIKE_INLINE unsigned flags() const { return words[0]; }
  };
  static constexpr int letter_cards = postcards_for<Letter>;
  static_assert(2 * letter_cards * sizeof(Postcard) <= seam_letter_bytes(sizeof(Scalar)));

  Postcard* cards = nullptr;  ///< Two letters for each tile. Null if the tiles do not wait for one another.
  int patience = 0;           ///< How often a team looks again for a letter that has not come

  /// Where a tile is, and what else the exchange must know of its solve.
  struct Place {
    const Level<Scalar>& level;
    LineId run;
    bool is_ring;
    const GuardOf<Scalar>& guard;
  };

  struct Letters {
    Letter first, last;
  };

  /// Sends the letters of a tile in its first pass. `tip` is null unless the tile was rotated.
  TRISPIKE_INLINE Letters send(const Place& place, const Tip<Scalar>* tip, unsigned flags) const {
    Ledger& ledger = *place.level.redo.ledger;
    const Signal stamp = ledger.stamp;
    const SplitTip<Scalar> split = tip != nullptr ? SplitTip<Scalar>::of(*tip) : SplitTip<Scalar>{};
    const bool holds = split.holds && has(flags, Flag::NotDominant) && !has(flags, Flag::ScaledDown) &&
                       worst_status(flags) == Status::Ok;
    const unsigned own = holds ? (flags & Flag::RhsSize) | Flag::Finished : 0;
    const Letters letters{{split.first, {own}}, {split.last, {own}}};
    post(letter_of(place, 0, 0), 1, ~stamp, letters.first);
    post(letter_of(place, 0, 1), 1, ~stamp, letters.last);
    if (holds && !is_last(place) && get_hint(&ledger.last_split) != stamp)
      set_hint(&ledger.last_split, stamp);
    return letters;
  }

  /// If both seams are solved in time, this sets the tile's ends and flags for its expansion, and returns
  /// true.
  TRISPIKE_INLINE bool meet(const Place& place, const Letters& own, Ends<Scalar>& ends,
                            unsigned& flags) const {
    Ledger& ledger = *place.level.redo.ledger;
    const Signal stamp = ledger.stamp;
    if (has_split(own.first) && solve_seams(place, stamp, own.first, own.last, patience, 1, ends, flags)) {
      place.level[place.run].flags |= Flag::Finished;
      return true;
    }
    if (get_hint(&ledger.last_unfinished) != stamp) set_hint(&ledger.last_unfinished, stamp);
    return false;
  }

  /// Before a tile's second pass, replaces the ends from the levels at those seams that have both letters.
  TRISPIKE_INLINE void revise_record(const Place& place) const {
    Record<Scalar>& record = place.level[place.run];
    const unsigned flags = record.flags;
    const Signal stamp = place.level.redo.ledger->stamp;
    Letter first, last;
    collect(letter_of(place, 0, 0), 1, ~stamp, first);
    collect(letter_of(place, 0, 1), 1, ~stamp, last);
    if (has_split(first)) {
      const RealOf<Scalar> unit = has(flags, Flag::ScaledDown) ? scale_down_factor<Scalar> : 1;
      solve_seams(place, stamp, first, last, 0, unit, record.ends(), record.flags);
    }
  }

 private:
  TRISPIKE_INLINE static bool has_split(const Letter& letter) { return has(letter.flags(), Flag::Finished); }

  /// Whether the seam between a ring's last tile and its first is like the others. In a longer ring those
  /// tiles may not run together.
  TRISPIKE_INLINE static bool wraps(const Place& place) {
    return place.is_ring && place.level.tiles <= route_tuning::most_tiles_of_a_waiting_ring;
  }

  /// The padding of a chain's last tile splits its tip, whatever its rows hold. So that tile uses its
  /// letters only if the one before has split too.
  TRISPIKE_INLINE static bool is_last(const Place& place) {
    return place.run.tile + 1 == place.level.tiles && !wraps(place);
  }

  /// The letter at one end of the tile that lies `distance` tiles further on. This memory may still hold
  /// postcards of the same solve's lean stage, so these letters carry the complement of the stamp.
  TRISPIKE_INLINE Postcard* letter_of(const Place& place, int distance, int end) const {
    return cards + (2 * (place.level.index(place.run) + distance) + end) * letter_cards;
  }

  /// Waits for the letter of the tile before (-1) or after (1). Beyond a chain's end, the unknown is zero.
  TRISPIKE_INLINE Letter receive(const Place& place, Signal stamp, int side, int looks) const {
    LineId other{place.run.system, place.run.tile + side};
    if (other.tile < 0 || other.tile >= place.level.tiles) {
      if (!wraps(place))
        return {{constant<Scalar>(side < 0 ? 1 : 0), constant<Scalar>(side < 0 ? 0 : 1), constant<Scalar>(0)},
                {flag_if(!place.is_ring, Flag::Finished)}};
      other.tile -= side * place.level.tiles;
    }
    // Once a team has given up, its neighbours may not be running at all.
    Signal* const last_timeout = &place.level.redo.ledger->last_timeout;
    Letter letter;
    TRISPIKE_NO_UNROLL
    while (!collect(letter_of(place, other.tile - place.run.tile, side < 0 ? 1 : 0), 1, ~stamp, letter)) {
      if (!place.level.redo.has_rows(other) || get_hint(last_timeout) == stamp) return {};
      if (--looks < 0) {
        set_hint(last_timeout, stamp);
        return {};
      }
    }
    return letter;
  }

  /// Sets the ends at each seam that can be solved, multiplied by `unit`. If both can, x depends only on the
  /// f of three tiles. So it is not scaled down with the rest of the system, and its size is compared with
  /// their f alone.
  TRISPIKE_INLINE bool solve_seams(const Place& place, Signal stamp, const Letter& first, const Letter& last,
                                   int looks, RealOf<Scalar> unit, Ends<Scalar>& ends,
                                   unsigned& flags) const {
    const Letter before = receive(place, stamp, -1, looks), after = receive(place, stamp, 1, looks);
    Ends<Scalar> found;
    const bool has_first = both(has_split(before), solve_seam(before.equation, first.equation, place.guard,
                                                              found.before, found.first));
    if (is_last(place) && !has_first) return false;
    const bool has_last = both(
        has_split(after), solve_seam(last.equation, after.equation, place.guard, found.last, found.after));
    if (has_first && has_last) {
      const unsigned size = Kokkos::max(Kokkos::max(before.flags(), after.flags()), first.flags());
      flags = (flags & ~(Flag::RhsSize | Flag::ScaledDown)) | (size & Flag::RhsSize);
      unit = 1;
    }
    if (has_first) ends.before = times(unit, found.before), ends.first = times(unit, found.first);
    if (has_last) ends.last = times(unit, found.last), ends.after = times(unit, found.after);
    return has_first && has_last;
  }
};

/// The output of a tile that may be finished in its first pass; see attempt_tile().
template <class Scalar>
struct WaitingOutput : TileOutput<Scalar> {
  const SeamExchange<Scalar>& exchange;

  /// A barrier that tells whether some line has its ends. The rotated lines that lack them are disowned, so
  /// that they store nothing.
  template <class AnyTile>
  TRISPIKE_INLINE bool meets_neighbours(const AnyTile& tile) const {
    if (exchange.cards == nullptr || this->round() != Round::First) return false;
    constexpr bool is_rotated = rotates<typename AnyTile::Merge>;
    const auto visit = [&](int line, bool waits) TRISPIKE_INLINE_LAMBDA {
      auto& state = tile.lines[line];
      if (!this->live(line) || !AnyTile::Leaves::owns(state.flags)) return false;
      const typename SeamExchange<Scalar>::Place place{this->level(), this->run_of(line),
                                                       tile.leaves.has_corners(), tile.leaves.guard};
      Tip<Scalar> root{};
      if constexpr (is_rotated) root = tile.tree.root(line);
      const auto letters = exchange.send(place, is_rotated ? &root : nullptr, state.flags);
      if (!waits) return false;
      const bool has_ends = exchange.meet(place, letters, state.ends, state.flags);
      if (!has_ends) state.flags &= is_rotated ? ~unsigned{Flag::UsesFallback} : ~0U;
      return has_ends;
    };
    const int lines = tile.group.shape.lines;
    // A thread that takes all lines must send their letters before it waits for any.
    if constexpr (AnyTile::Group::is_serial)
      tile.group.for_each(lines, [&](int line) { visit(line, false); });
    return tile.group.any(lines, [&](int line) TRISPIKE_INLINE_LAMBDA { return visit(line, true); });
  }
};

}  // namespace trispike::detail
