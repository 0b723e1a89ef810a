// A copy of one band with scaled rows, by which a candidate x is measured. It finds the residual and the
// norms of wide/residual.hpp, with a row in each lane.
#pragma once

#include <trispike/detail/wide/row_norms.hpp>

#include "group_reader.hpp"

namespace trispike::detail::wide::lone {

template <class R>
class ScaledRows {
  using V = Pack<R>;
  using Vector = GroupedVector<R>;

 public:
  template <class Allocator>
  ScaledRows(Allocator& allocator, int rows, int below, int above)
      : rows_(rows),
        below_(below),
        width_(below + 1 + above),
        groups_(Groups<R>::count(rows)),
        diagonals_(allocator.template allocate<V>(Index{groups_} * width_)),
        scales_(allocator.template allocate<RowScale<V>>(groups_)) {}

  void assign(const LoneBand<R>& matrix) const {
    for (int group = 0; group < groups_; ++group) {
      read_diagonals(matrix, below_, width_ - 1 - below_, group, diagonals_of(group));
      new (scales_ + group) RowScale<V>(AnyForm(), {diagonals_of(group), 1}, width_);
    }
  }

  /// Also stores the residual, in the scale that this way gives the rows.
  Norms measure(Way way, Vector f, Vector x, Vector residual) const {
    Largest<V> of_residual, of_x, of_f;
    for (int group = 0; group < groups_; ++group) {
      const RowScale<V>& scale = scales_[group];
      CarefulSum<V> sum;
      sum.add(scale.scaled(f[group]));
      for_each_term(group, x, [&](const V& entry, const V& unknown) { sum.add_product(-entry, unknown); });
      residual[group] = way == Way::exchanges ? scale.unscaled(sum.value()) : sum.value();
      of_residual.see(magnitude(sum.value()) * reciprocal(larger(V(2), scale.size * scale.scale)));
      of_x.see(magnitude(x[group]));
      of_f.see(magnitude(scale.scaled(f[group])));
    }
    return {of_all_lanes(of_residual), of_all_lanes(of_x), of_all_lanes(of_f), 0, 0, 0};
  }

  /// |A| |x| / 8
  double terms(Vector x) const {
    Largest<V> largest;
    for (int group = 0; group < groups_; ++group) {
      V sum(0);
      for_each_term(group, x, [&](const V& entry, const V& unknown) {
        sum = add_magnitude(unknown, magnitude(entry) * V(0.125), sum);
      });
      largest.see(sum);
    }
    return of_all_lanes(largest);
  }

 private:
  static R of_all_lanes(const Largest<V>& found) {
    const V size = found.value();
    R largest = 0;
    for (int lane = 0; lane < Groups<R>::width; ++lane) largest = larger<R>(size.lanes[lane], largest);
    return largest;
  }

  V* diagonals_of(int group) const { return diagonals_ + Index{group} * width_; }

  template <class Function>
  TRISPIKE_HOST_INLINE void for_each_term(int group, Vector x, const Function& function) const {
    const V* const entries = diagonals_of(group);
    const int first = group * Groups<R>::width - below_;
    for (int d = 0; d < width_; ++d) function(entries[d], pack_from(x.entries(), first + d, rows_));
  }

  int rows_, below_, width_, groups_;
  V* diagonals_;
  RowScale<V>* scales_;
};

}  // namespace trispike::detail::wide::lone
