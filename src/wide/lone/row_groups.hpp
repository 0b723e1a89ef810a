// A band and its vectors in SIMD packs. A pack holds the entries that a group of neighbouring rows
// has in one column. Every load and store is then a whole aligned pack, which a CPU can pass from a
// store to the next load.
#pragma once

#include <trispike/detail/backend/simd_shuffles.hpp>
#include <trispike/detail/core/problem.hpp>
#include <trispike/detail/wide/slab.hpp>

namespace trispike::detail::wide::lone {

template <class R>
struct Groups {
  static constexpr int width = pack_width<R>;

  static int of(int row) { return static_cast<int>(static_cast<unsigned>(row) / width); }
  static int lane_of(int row) { return static_cast<int>(static_cast<unsigned>(row) % width); }
  static int count(int rows) { return of(rows - 1) + 1; }

  /// The index of each lane's row.
  TRISPIKE_HOST_INLINE static Pack<R> rows(int group) {
    return []<int... Lane>(std::integer_sequence<int, Lane...>) {
      return Pack<R>(typename Pack<R>::Vector{Lane...});
    }
    (std::make_integer_sequence<int, width>()) + Pack<R>(group * width);
  }
};

/// A vector's entries from a row on. Those that lie outside its `rows` are zero.
template <class R>
TRISPIKE_HOST_INLINE Pack<R> pack_from(const R* entries, int row, int rows) {
  if (row >= 0 && row + pack_width<R> <= rows) return LaneWindow<R>::whole().load(entries + row);
  return LaneWindow<R>({-row, rows - row}).load(entries + row);
}

/// A number for each row. The lanes beyond the last row are zero.
template <class R>
struct GroupedVector {
  Pack<R>* packs;

  Pack<R>& operator[](int group) const { return packs[group]; }
  R at(int row) const { return packs[Groups<R>::of(row)].lanes[Groups<R>::lane_of(row)]; }

  const R* entries() const { return reinterpret_cast<const R*>(packs); }

  /// Whether every entry's magnitude is at most the limit. NaN fails.
  bool is_within(int rows, R limit) const {
    PackMask<R> within(true);
    for (int group = 0; group < Groups<R>::count(rows); ++group)
      within = within && magnitude(packs[group]) <= Pack<R>(limit);
    return all(within);
  }
};

template <class R>
class GroupedBand {
  using V = Pack<R>;
  static constexpr int width = Groups<R>::width;

 public:
  static constexpr int all_groups = -1;

  /// A group lies at the place `group & places`. So unless all are held, `places + 1` is a power of two, and
  /// later groups overwrite earlier ones.
  template <class Allocator>
  GroupedBand(Allocator& allocator, int rows, int below, int above, int places = all_groups)
      : rows_(rows),
        below_(below),
        above_(above),
        places_(places),
        stride_(padded(below + above) + width),
        packs_(allocator.template allocate<V>(Index{held_groups()} * stride_)) {}

  int held_groups() const { return places_ == all_groups ? Groups<R>::count(rows_) : places_ + 1; }
  int place_of(int group) const { return group & places_; }

  /// The columns in which a group has packs
  IndexRange columns(int group) const {
    return {std::max(group * width - below_, 0), std::min((group + 1) * width + above_, rows_)};
  }
  /// A group's packs, from a column on
  V* from(int group, int column) const {
    return packs_ + (Index{place_of(group)} * stride_ + (below_ + column - group * width));
  }

  /// A row's entry in a column. Its entries in later columns are a pack apart.
  const R* entry(int row, int column) const {
    return reinterpret_cast<const R*>(from(Groups<R>::of(row), column)) + Groups<R>::lane_of(row);
  }

  /// All of a group's packs, as the entries of one row whose numbers are packs.
  Slab<V> entries(int group) const { return {from(group, columns(group).from), 1}; }

 private:
  /// Pads the distance between a column's packs in neighbouring groups. Near a multiple of half a page, those
  /// would compete for the ways of the first cache.
  static int padded(int distance) {
    const int beyond = (distance + 4) % 32;
    return distance >= 28 && beyond <= 8 ? distance + 15 - beyond : distance;
  }

  int rows_, below_, above_, places_, stride_;
  V* packs_;
};

}  // namespace trispike::detail::wide::lone
