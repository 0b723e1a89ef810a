// How a pivot is found among groups of rows, and what it does to each group.
#pragma once

#include <trispike/detail/wide/stairs.hpp>

#include "row_groups.hpp"

namespace trispike::detail::wide::lone {

template <class R>
struct Pivot {
  Pack<R> inverse;  ///< In every lane
  int row;
  const R* entry;
};

/// In every lane, for one column: the entry of the pivot's row, divided by the pivot; and that of the row
/// whose place it takes.
template <class R>
struct Exchanged {
  Pack<R> divided, displaced;
};

/// What the pivot of column k does to a group of rows. Lanes that it does not concern subtract zero.
template <class R, Way way>
class Step {
  using V = Pack<R>;

 public:
  Step() = default;
  TRISPIKE_HOST_INLINE Step(const GroupedBand<R>& band, int k, int pivot_row, int group)
      : rows_(Groups<R>::rows(group - Groups<R>::of(k))),
        pivot_place_(Groups<R>::lane_of(k)),
        displaced_place_(pivot_row - k + Groups<R>::lane_of(k)) {
    const V entries = with_displaced(V(*band.entry(k, k)), *band.from(group, k));
    multipliers_ = pivot_place_.lanes < rows_.lanes ? entries.lanes : V(0).lanes;
  }

  TRISPIKE_HOST_INLINE V multipliers() const { return multipliers_; }

  TRISPIKE_HOST_INLINE V with_displaced(const V& displaced, const V& pack) const {
    return way == Way::diagonal ? pack : with(displaced, displaced_place_, pack);
  }

  /// Only the group that holds row k needs `takes_pivot_row`.
  TRISPIKE_HOST_INLINE void apply(const Exchanged<R>& entry, V& pack, bool takes_pivot_row = true) const {
    const V reduced = mul_add(-multipliers_, entry.divided, with_displaced(entry.displaced, pack));
    pack = takes_pivot_row ? with(entry.divided, pivot_place_, reduced) : reduced;
  }

 private:
  /// GCC makes one instruction of this, and several of select().
  TRISPIKE_HOST_INLINE V with(const V& value, const V& place, const V& pack) const {
    return rows_.lanes == place.lanes ? value.lanes : pack.lanes;
  }

  /// Rows are counted from the group of row k, since a float cannot count all.
  V rows_, pivot_place_, displaced_place_, multipliers_;
};

template <int Distance>
constexpr int partner_lane(int lane, int /*width*/) {
  return lane ^ Distance;
}

/// The largest lane, in every lane.
template <int Distance = 1, class R>
TRISPIKE_HOST_INLINE Pack<R> largest_lane(Pack<R> pack) {
  if constexpr (Distance < pack_width<R>) {
    return largest_lane<2 * Distance>(larger(pack, shuffle<partner_lane<Distance>>(pack, pack)));
  } else {
    return pack;
  }
}

/// The first of the rows from k to `last` whose entry in column k is largest. Sizes compare as their bits do,
/// and integers are chosen without branches.
template <class R>
TRISPIKE_HOST_INLINE Pivot<R> pivot_by_rows(const GroupedBand<R>& band, int k, int last) {
  const auto size_at = [](const R* entry) {
    BitsOf<R> bits;
    std::memcpy(&bits, entry, sizeof(R));
    return bits & std::numeric_limits<BitsOf<R>>::max();
  };
  const R* entry = band.entry(k, k);
  const R* best = entry;
  int chosen = k;
  auto largest = size_at(entry);
  for (int row = k + 1; row <= last; ++row) {
    entry = Groups<R>::lane_of(row) == 0 ? band.entry(row, k) : entry + 1;
    chosen = size_at(entry) > largest ? row : chosen;
    best = size_at(entry) > largest ? entry : best;
    largest = std::max(largest, size_at(entry));
  }
  return {with_sign_of(Pack<R>(1 / std::bit_cast<R>(largest)), Pack<R>(*best)), chosen, best};
}

/// The same pivot, sought in packs. A row's key is its size, with the last bits replaced by a number that
/// falls from row to row, so the largest key names a row. That row is the wrong one only if a later size
/// is larger in those bits alone.
template <class R>
TRISPIKE_HOST_INLINE Pivot<R> pivot_by_groups(const GroupedBand<R>& band, int k, int last) {
  using V = Pack<R>;
  using Group = Groups<R>;
  const int first = Group::of(k) * Group::width;
  const BitsOf<R> last_bits = (1 << std::bit_width(static_cast<unsigned>(last - k + 2 * Group::width))) - 1;
  auto numbers = last_bits - __builtin_convertvector(Group::rows(0).lanes, typename V::Bits);
  const auto key_of = [&](const V& size) { return V::from_bits((size.bits() & ~last_bits) | numbers); };
  const auto is_candidate = V(Group::lane_of(k)).lanes <= Group::rows(0).lanes;
  const V own = magnitude(*band.from(Group::of(k), k));
  V sizes = is_candidate ? own.lanes : V(0).lanes, keys = is_candidate ? key_of(own).lanes : V(0).lanes;
  for (int group = Group::of(k) + 1; group <= Group::of(last); ++group) {
    const V size = magnitude(*band.from(group, k));
    numbers -= Group::width;
    sizes = larger(size, sizes);
    keys = larger(key_of(size), keys);
  }
  const V largest = largest_lane(sizes), inverse = reciprocal(largest);
  const int row = first + static_cast<int>(~largest_lane(keys).bits()[0] & last_bits);
  if (unlikely_branch(row < k || row > last || !(magnitude(*band.entry(row, k)) >= largest.lanes[0])))
    return pivot_by_rows(band, k, last);
  return {with_sign_of(inverse, V(*band.entry(row, k))), row, band.entry(row, k)};
}

}  // namespace trispike::detail::wide::lone
