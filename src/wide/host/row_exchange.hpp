// Exchanges the top row of a PanelFront with the pivot's row, which each lane of a pack has chosen for
// itself. No CPU could predict the choices, so the only branch is on whether they all agree.
#pragma once

#include "words.hpp"

namespace trispike::detail::wide {

/// The rows among which a pivot is sought, by their places: the top row, `inner` rows after it, and then the
/// border.
template <class V>
struct Candidates {
  V *top, *border;
  Index stride;
  int inner;

  TRISPIKE_HOST_INLINE V* operator()(int place) const {
    return (place <= inner ? top : border - (inner + 1) * stride) + place * stride;
  }
};

template <class R>
TRISPIKE_HOST_INLINE Pack<R> chosen_if(PackMask<R> is_better, Pack<R> place, Pack<R> chosen) {
  return select(is_better, place, chosen);
}
/// Places only grow. A compiler would make a branch of a conditional expression.
TRISPIKE_HOST_INLINE int chosen_if(bool is_better, int place, int chosen) {
  return std::max(place & -int{is_better}, chosen);
}

/// Visits four of the rows, from this place on. Beyond the last row, the top one takes a turn in no lane.
template <class R, class RowAt>
TRISPIKE_HOST_INLINE void exchange_by_rows(Pack<R>* top, Index words, int first, int last, Pack<R> chosen,
                                           const RowAt& row_at) {
  constexpr int count = 4;
  Pack<R>* rows[count];
  PackMask<R> masks[count];
  TRISPIKE_UNROLL
  for (int r = 0; r < count; ++r) {
    rows[r] = first + r <= last ? row_at(first + r) : top;
    masks[r] = chosen.lanes == Pack<R>(first + r).lanes;
  }
  for (Index c = 0; c < words; ++c) {
    const Pack<R> displaced = loaded_once(top[c]);
    Pack<R> word = displaced;
    TRISPIKE_UNROLL
    for (int r = 0; r < count; ++r) {
      const Pack<R> own = loaded_once(rows[r][c]);
      rows[r][c] = select(masks[r], displaced, own);
      word = select(masks[r], own, word);
    }
    top[c] = word;
  }
}

/// Visits the rows of `Count` lanes, from this one on. It stores single numbers there, which is faster than
/// storing packs.
template <int Count, class R, class RowAt>
TRISPIKE_HOST_INLINE void exchange_by_lanes(Pack<R>* top, Index words, int first, Pack<R> chosen,
                                            const RowAt& row_at) {
  Pack<R>* rows[Count];
  PackMask<R> masks[Count];
  TRISPIKE_UNROLL
  for (int r = 0; r < Count; ++r) {
    rows[r] = row_at(static_cast<int>(chosen.lanes[first + r]));
    masks[r] = lane_numbers<R>().lanes == Pack<R>(first + r).lanes;
  }
  for (Index c = 0; c < words; ++c) {
    Pack<R> word = top[c];
    TRISPIKE_UNROLL
    for (int r = 0; r < Count; ++r) word = select(masks[r], rows[r][c], word);
    TRISPIKE_UNROLL
    for (int r = 0; r < Count; ++r) set_lane<R>(rows[r][c], first + r, get_lane<R, R>(top[c], first + r));
    top[c] = word;
  }
}

/// Exchanges the top row with the row at the chosen place. The places go up to `others`.
template <class V, class R>
[[gnu::noinline]] void exchange_rows(Index words, int others, Pack<R> chosen, const Candidates<V> row_at) {
  constexpr int lanes = pack_width<R>, count = std::min(lanes, 8);
  // The two parts of a complex word are exchanged alike.
  const auto parts_at = [&](int place)
                            TRISPIKE_INLINE_LAMBDA { return reinterpret_cast<Pack<R>*>(row_at(place)); };
  auto* const top_parts = parts_at(0);
  const Index parts = words * size_ratio<V, Pack<R>>;
  if (all(PackMask<R>(chosen.lanes == Pack<R>(chosen.lanes[0]).lanes))) {
    Pack<R>* const other = parts_at(static_cast<int>(chosen.lanes[0]));
    for (Index c = 0; other != top_parts && c < parts; ++c) std::swap(top_parts[c], other[c]);
  } else if (2 * others <= lanes) {
    for (int first = 1; first <= others; first += 4)
      exchange_by_rows(top_parts, parts, first, others, chosen, parts_at);
  } else {
    unrolled<lanes / count>([&](auto turn) TRISPIKE_INLINE_LAMBDA {
      exchange_by_lanes<count>(top_parts, parts, turn() * count, chosen, parts_at);
    });
  }
}

template <class V>
TRISPIKE_HOST_INLINE void exchange_rows(Index words, int /*others*/, int chosen,
                                        const Candidates<V>& row_at) {
  V *const top = row_at.top, *const other = row_at(chosen);
  for_words<V>(0, words, [&](auto word) TRISPIKE_INLINE_LAMBDA {
    const auto displaced = word.of(top);
    word.set(top, word.of(other));
    word.set(other, displaced);
  });
}

}  // namespace trispike::detail::wide
