// The LU factors of one band, by the diagonal way or with exchanges, kept for further right-hand sides.
#pragma once

#include "elimination.hpp"
#include "group_reader.hpp"

namespace trispike::detail::wide::lone {

template <class R>
class Factors {
  using V = Pack<R>;
  using Vector = GroupedVector<R>;
  using Group = Groups<R>;

 public:
  template <class Allocator>
  Factors(Allocator& allocator, int rows, int below, int above)
      : elimination_(allocator, rows, below, above, true),
        scales_(allocator.template allocate<RowScale<V>>(Group::count(rows))),
        pivots_(allocator.template allocate<KeptPivot>(rows)) {}

  /// Factors the matrix, and turns f into x. Returns the findings of Elimination::solve().
  template <Way way>
  unsigned factor(const LoneBand<R>& matrix, Vector f) const {
    return elimination_.template solve<way>(Owner{matrix, *this}, f);
  }

  /// Turns f into x. With the diagonal way, f must have been scaled. Returns the findings about f.
  template <Way way>
  unsigned substitute(Vector f) const {
    const Elimination<R> own = elimination_;  // The stores to packs could otherwise change its members.
    for (int k = 0; k < own.rows(); ++k) {
      const int row = way == Way::diagonal ? k : pivots_[k].row;
      const Exchanged<R> entry{V(pivots_[k].inverse) * V(f.at(row)), V(f.at(k))};
      for (int group = Group::of(k); group <= Group::of(own.last_row_below(k)); ++group)
        Step<R, way>(own.band(), k, row, group).apply(entry, f[group]);
    }
    const unsigned findings = own.check_sweep_down(way, f);
    sweep_up<R>(own.band(), own.rows(), own.reach_above(way), {f});
    return findings;
  }

  /// The scale of a group's rows in the diagonal way
  const RowScale<V>& scale(int group) const { return scales_[group]; }

 private:
  struct KeptPivot {
    R inverse;
    int row;
  };

  struct Owner {
    const LoneBand<R>& matrix;
    const Factors& factors;

    void load(int group, V* packs) const {
      const Elimination<R>& own = factors.elimination_;
      read_columns(matrix, own.below(), own.reach_above(Way::diagonal), group, packs);
    }
    void keep_scale(int group, const RowScale<V>& scale) const {
      new (factors.scales_ + group) RowScale<V>(scale);
    }
    void keep_pivot(int k, const Pivot<R>& pivot) const {
      factors.pivots_[k] = {pivot.inverse.lanes[0], pivot.row};
    }
    void keep_rows(const GroupedBand<R>& /*band*/, int /*group*/) const {}
    GroupedBand<R> upper() const { return factors.elimination_.band(); }
  };

  Elimination<R> elimination_;
  RowScale<V>* scales_;
  KeptPivot* pivots_;
};

}  // namespace trispike::detail::wide::lone
