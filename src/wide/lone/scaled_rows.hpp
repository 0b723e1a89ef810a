// A copy of one band with scaled rows, by which a candidate x is measured. It finds the residual and the
// norms of wide/residual.hpp, with a row in each lane.
#pragma once

#include <trispike/detail/wide/row_norms.hpp>

#include "row_groups.hpp"

namespace trispike::detail::wide::lone {

template <class R>
class ScaledRows {
  using V = Pack<R>;
  using Vector = GroupedVector<R>;

 public:
  template <class Allocator>
  ScaledRows(Allocator& allocator, int rows, int below, int above)
      : groups_(Groups<R>::count(rows)),
        band_(allocator, rows, below, above),
        scales_(allocator.template allocate<RowScale<V>>(groups_)) {}

  void assign(const LoneBand<R>& matrix) const {
    for (int group = 0; group < groups_; ++group) {
      band_.load(matrix, group);
      new (scales_ + group) RowScale<V>(AnyForm(), band_.entries(group), band_.entry_count(group));
    }
  }

  /// Also stores the residual, in the scale that this way gives the rows.
  Norms measure(Way way, Vector f, Vector x, Vector residual) const {
    Largest<V> of_residual, of_x, of_f;
    for (int group = 0; group < groups_; ++group) {
      const RowScale<V>& scale = scales_[group];
      CarefulSum<V> sum;
      sum.add(scale.scaled(f[group]));
      for_each_entry(group, [&](const V& entry, int column) { sum.add_product(-entry, V(x.at(column))); });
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
      for_each_entry(group, [&](const V& entry, int column) {
        sum = add_magnitude(V(x.at(column)), magnitude(entry) * V(0.125), sum);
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

  template <class Function>
  TRISPIKE_HOST_INLINE void for_each_entry(int group, const Function& function) const {
    const auto [begin, end] = band_.columns(group);
    const V* entry = band_.from(group, begin);
    for (int column = begin; column < end; ++column) function(*entry++, column);
  }

  int groups_;
  GroupedBand<R> band_;
  RowScale<V>* scales_;
};

}  // namespace trispike::detail::wide::lone
