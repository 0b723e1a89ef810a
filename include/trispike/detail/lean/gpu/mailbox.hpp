// Where the tiles of a system leave numbers for one another, within one launch.
#pragma once

#include <trispike/detail/algebra/certified_merge.hpp>
#include <trispike/detail/backend/signals.hpp>
#include <trispike/detail/core/tile_index.hpp>

namespace trispike::detail {

/// One of a tip's two equations, with its bound or its slack. A seam needs only one from each of its tiles.
template <class Tip, class V>
struct HalfTip {
  static constexpr bool has_slack = requires(Tip tip) { tip.slack; };

  V rhs;
  Spikes<V> spikes;
  std::conditional_t<has_slack, V, RealOf<V>> extra;

  /// The first or the last half of a tip. If the tip is not certified, both halves have a NaN `rhs`.
  TRISPIKE_INLINE static HalfTip of(const Tip& tip, bool is_last) {
    HalfTip half{is_last ? certified_if(is_certified(tip.rhs.upper), tip.rhs.lower) : tip.rhs.upper,
                 is_last ? tip.last : tip.first,
                 {}};
    if constexpr (has_slack) {
      half.extra = is_last ? tip.slack.lower : tip.slack.upper;
    } else {
      half.extra = is_last ? tip.last_bound : tip.first_bound;
    }
    return half;
  }

  TRISPIKE_INLINE static Tip joined(const HalfTip& first, const HalfTip& last) {
    if constexpr (has_slack) {
      return {{first.rhs, last.rhs}, first.spikes, last.spikes, {first.extra, last.extra}};
    } else {
      return {{{first.rhs, last.rhs}, first.spikes, last.spikes}, first.extra, last.extra};
    }
  }
};

/// What a team must know of its tile once the rows are read. It is kept in scratch.
template <class V>
struct TilePlace {
  V* x;             ///< The tile's first row, in its first line
  Postcard* cards;  ///< The postcards of the first tile of the same systems
  Index first_system;
  int tile, live_lines;

  TRISPIKE_INLINE LineId run(int line) const { return {first_system + line, tile}; }
};

/// Every line of every tile has room for two letters with the halves of its tip, and for a reply with its
/// neighbours. A letter is cut into Postcards, each of which shows by itself that it is new. So a reader
/// needs no flag and no fence, and has a tip one trip to L2 after it was sent.
///
/// A team's postcards lie together, with its lines fastest.
template <class Tip, class V>
class Mailbox {
 public:
  using Half = HalfTip<Tip, V>;
  enum Letter { first_half, last_half, reply };
  static constexpr int half_cards = postcards_for<Half>, reply_cards = postcards_for<Neighbours<V>>;

  TRISPIKE_INLINE static constexpr int cards_of_a_line(bool has_replies) {
    return 2 * half_cards + (has_replies ? reply_cards : 0);
  }

  /// The mailbox of the systems of this tile. A team looks again up to `patience` times for a letter that
  /// has not come.
  TRISPIKE_INLINE Mailbox(const TilePlace<V>& place, bool has_replies, Signal stamp, int patience)
      : lines_(place.live_lines),
        tile_cards_(lines_ * cards_of_a_line(has_replies)),
        cards_(place.cards),
        stamp_(stamp),
        patience_(patience) {}

  template <class T>
  TRISPIKE_INLINE void send(int tile, int line, Letter letter, const T& content) const {
    post(first_card(tile, line, letter), lines_, stamp_, content);
  }

  TRISPIKE_INLINE void send_tip(int tile, int line, const Tip& tip) const {
    send(tile, line, first_half, Half::of(tip, false));
    send(tile, line, last_half, Half::of(tip, true));
  }

  /// Waits for a reply, and returns false if it has not come in time.
  TRISPIKE_INLINE bool receive(int tile, int line, Neighbours<V>& neighbours) const {
    TRISPIKE_NO_UNROLL
    for (int looks = 0; looks <= patience_; ++looks) {
      if (collect(first_card(tile, line, reply), lines_, stamp_, neighbours)) return true;
    }
    return false;
  }

  /// Waits for the first half of one tile's tip and the last half of another's. Returns a tile whose letter
  /// has not come in time, or -1.
  TRISPIKE_INLINE int receive(int of_first, int of_last, int line, Half& first, Half& last) const {
    TRISPIKE_NO_UNROLL
    for (int looks = 0;; ++looks) {
      const bool has_first = collect(first_card(of_first, line, first_half), lines_, stamp_, first);
      const bool has_last = collect(first_card(of_last, line, last_half), lines_, stamp_, last);
      if (both(has_first, has_last)) return -1;
      if (looks >= patience_) return has_first ? of_last : of_first;
    }
  }

  /// Whether a half of this line's tip has come.
  TRISPIKE_INLINE bool has_news_of(int tile, int line) const {
    Half unused;
    return collect(first_card(tile, line, first_half), lines_, stamp_, unused) ||
           collect(first_card(tile, line, last_half), lines_, stamp_, unused);
  }

 private:
  TRISPIKE_INLINE Postcard* first_card(int tile, int line, Letter letter) const {
    return cards_ + Index{tile} * tile_cards_ + (letter * half_cards * lines_ + line);
  }

  int lines_, tile_cards_;
  Postcard* cards_;
  Signal stamp_;
  int patience_;
};

/// How an exchange ended. All threads of a team get the same value.
enum class Delivery {
  complete,  ///< Each line has its neighbours, which may not be certified.
  needless,  ///< No line can be finished, and none has neighbours.
  overdue    ///< The team gave up. The tile that it waited for is noted in scratch.
};

}  // namespace trispike::detail
