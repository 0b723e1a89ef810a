// Reads a group of a band's rows into packs, by diagonals or by columns. It loads whole packs if the band's
// diagonals, columns or rows are contiguous.
#pragma once

#include <trispike/detail/wide/lone_band.hpp>

#include "row_groups.hpp"
#include "shear.hpp"

namespace trispike::detail::wide::lone {

/// Entries outside the given band are zero, and are not read. `IsInner` promises that the group's rows have
/// all the entries that are asked for.
template <class R, bool IsInner>
class GroupReader {
  using V = Pack<R>;
  static constexpr int width = Groups<R>::width;

 public:
  TRISPIKE_HOST_INLINE GroupReader(const LoneBand<R>& band, int below, int above, int group)
      : band_(band), below_(below), above_(above), first_(group * width) {}

  /// Stores a pack for each diagonal.
  TRISPIKE_HOST_INLINE void by_diagonals(V* packs) const {
    if (band_.row_stride == 1) {
      Shear<R, true> shear;
      for_each_column([&](int place, const V& column) TRISPIKE_INLINE_LAMBDA {
        const V diagonal = shear(column);
        if (place >= width - 1) packs[place - (width - 1)] = diagonal;
      });
    } else if (band_.row_stride + band_.column_stride == 1) {
      for (int d = -below_; d <= above_; ++d) *packs++ = LaneWindow<R>(rows_of_diagonal(d)).load(at(0, d));
    } else if (band_.column_stride == 1) {
      for (int d = -below_; d <= above_; d += width, packs += width) transpose_rows(d, packs);
    } else {
      for (int d = -below_; d <= above_; ++d) *packs++ = gather(d, std::make_integer_sequence<int, width>());
    }
  }

  /// Stores a pack for each column in which one of the rows has a diagonal.
  TRISPIKE_HOST_INLINE void by_columns(V* packs) const {
    if (band_.row_stride == 1) {
      for_each_column([&](int place, const V& column) TRISPIKE_INLINE_LAMBDA { packs[place] = column; });
    } else {
      by_diagonals(packs);
      shear_to_columns(packs, below_ + 1 + above_);
    }
  }

 private:
  /// Rows and columns are counted from the group's first row.
  TRISPIKE_HOST_INLINE const R* at(int row, int column) const {
    return band_.first + ((first_ + row) * band_.row_stride + (first_ + column) * band_.column_stride);
  }
  TRISPIKE_HOST_INLINE int rows_left() const { return static_cast<int>(band_.rows) - first_; }

  TRISPIKE_HOST_INLINE IndexRange rows_of_diagonal(int d) const {
    if (IsInner) return {0, width};
    return {-first_ - d, d < -band_.below || d > band_.above ? 0 : rows_left() - std::max(d, 0)};
  }

  /// Calls function(place, pack) for each column. In an inner group, each loop has one end of its windows
  /// fixed.
  template <class Function>
  TRISPIKE_HOST_INLINE void for_each_column(const Function& function) const {
    const int diagonals = below_ + 1 + above_;
    const auto take = [&](int place, IndexRange rows) TRISPIKE_INLINE_LAMBDA {
      function(place, LaneWindow<R>(rows).load(at(0, place - below_)));
    };
    if constexpr (IsInner) {
      TRISPIKE_UNROLL
      for (int place = 0; place < width - 1; ++place) take(place, {place + 1 - diagonals, place + 1});
      for (int place = width - 1; place < diagonals; ++place) take(place, {0, width});
      TRISPIKE_UNROLL
      for (int row = 1; row < width; ++row) {
        if (diagonals + row >= width) take(diagonals - 1 + row, {row, width});
      }
    } else {
      for (int c = -below_; c < above_ + width; ++c) {
        const bool is_inside = c >= -first_ && c < rows_left();
        take(below_ + c, {c - band_.above, is_inside ? std::min(c + band_.below + 1, rows_left()) : 0});
      }
    }
  }

  /// Stores up to `width` diagonals, from d on.
  TRISPIKE_HOST_INLINE void transpose_rows(int d, V* packs) const {
    V square[width];
    TRISPIKE_UNROLL
    for (int row = 0; row < width; ++row) {
      IndexRange inside{0, above_ + 1 - d};
      if (!IsInner)
        inside = {std::max(-band_.below, -first_ - row) - d,
                  row < rows_left() ? std::min(band_.above + 1, rows_left() - row) - d : 0};
      square[row] = LaneWindow<R>(inside).load(at(row, row + d));
    }
    transpose(square);
    TRISPIKE_UNROLL
    for (int c = 0; c < width; ++c) {
      if (d + c <= above_) packs[c] = square[c];
    }
  }

  template <int... Row>
  TRISPIKE_HOST_INLINE V gather(int d, std::integer_sequence<int, Row...> /*rows*/) const {
    const IndexRange inside = rows_of_diagonal(d);
    return typename V::Vector{(inside.contains(Row) ? *at(Row, Row + d) : R(0))...};
  }

  LoneBand<R> band_;
  int below_, above_, first_;
};

template <class R>
bool is_inner_group(const LoneBand<R>& band, int below, int above, int group) {
  const int first = group * Groups<R>::width;
  return band.below == below && band.above == above && first >= below &&
         first + Groups<R>::width + above <= band.rows;
}

template <class R>
[[gnu::noinline]] void read_diagonals(const LoneBand<R>& band, int below, int above, int group,
                                      Pack<R>* packs) {
  is_inner_group(band, below, above, group)
      ? GroupReader<R, true>(band, below, above, group).by_diagonals(packs)
      : GroupReader<R, false>(band, below, above, group).by_diagonals(packs);
}

template <class R>
[[gnu::noinline]] void read_columns(const LoneBand<R>& band, int below, int above, int group,
                                    Pack<R>* packs) {
  is_inner_group(band, below, above, group)
      ? GroupReader<R, true>(band, below, above, group).by_columns(packs)
      : GroupReader<R, false>(band, below, above, group).by_columns(packs);
}

}  // namespace trispike::detail::wide::lone
