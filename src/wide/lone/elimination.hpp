// Eliminates one band by the diagonal way or with exchanges, with neighbouring rows in the lanes of packs.
// Each number goes through the operations that wide/front.hpp gives it, in their order.
//
// As in LAPACK, a column keeps its multipliers where they were found. The rows of U are divided
// by their pivots.
#pragma once

#include <trispike/detail/wide/verdict.hpp>

#include "../host/words.hpp"
#include "pivot_step.hpp"
#include "sweep_up.hpp"

namespace trispike::detail::wide::lone {

template <class R>
class Elimination {
  using V = Pack<R>;
  using Vector = GroupedVector<R>;
  using Group = Groups<R>;

 public:
  static constexpr unsigned breakdown = Finding::Doubt | Finding::ZeroPivot;

  /// Without `holds_all`, it has room only for the groups that are in work.
  template <class Allocator>
  Elimination(Allocator& allocator, int rows, int below, int above, bool holds_all)
      : rows_(rows),
        below_(below),
        above_(above),
        band_(allocator, rows, below, above + below,
              holds_all ? GroupedBand<R>::all_groups
                        : static_cast<int>(std::bit_ceil(Group::of(below + 1) + 2U)) - 1),
        probe_{allocator.template allocate<V>(Group::count(rows))},
        gauge_{allocator.template allocate<V>(band_.held_groups())},
        pivot_row_(allocator.template allocate<R>(below + above)) {}

  const GroupedBand<R>& band() const { return band_; }
  int rows() const { return rows_; }
  int below() const { return below_; }
  int last_row_below(int k) const { return std::min(k + below_, rows_ - 1); }
  int reach_above(Way way) const { return way == Way::diagonal ? above_ : above_ + below_; }

  /// Turns f into x, and returns the findings. A zero pivot or an overflow raises `breakdown`, and the
  /// other findings may then differ from those of a Front.
  ///
  /// `owner` brings each group's rows in load(group, packs), as read_columns() does. It is told
  /// of their scale in the diagonal way by keep_scale(group, scale), of each pivot by keep_pivot(k, pivot),
  /// and of each finished group by keep_rows(band, group). Its upper() then has U for sweep_up().
  template <Way way, class Owner>
  unsigned solve(const Owner& owner, Vector f) const {
    const Elimination own = *this;  // The stores to packs could otherwise change the members.
    unsigned findings = 0;
    int taken = 0;
    // A group is taken early, so that its loads and sums overlap a step.
    const auto take_groups_for = [&](int k) TRISPIKE_INLINE_LAMBDA {
      while (taken <= Group::of(own.last_row_below(k + 2))) own.take_group<way>(owner, f, taken++);
    };
    take_groups_for(0);
    Pivot<R> pivot = own.find_pivot<way>(0);
    for (int k = 0; k < own.rows_; ++k) {
      take_groups_for(k);
      owner.keep_pivot(k, pivot);
      findings |= own.take_pivot<way>(k, pivot, f);
      if ((findings & breakdown) != 0 || is_hopeless(findings)) return findings;
      if (Group::lane_of(k + 1) == 0 || k + 1 == own.rows_) owner.keep_rows(own.band_, Group::of(k));
    }
    findings |= check_sweep_down(way, f);
    sweep_up<R>(owner.upper(), rows_, reach_above(way), {f, probe_});
    if (probe_.is_within(rows_, doubtful_size<R>)) return findings;
    return findings | (probe_.is_within(rows_, Limits<R>::max) ? Finding::Doubt : breakdown);
  }

  unsigned check_sweep_down(Way way, Vector f) const {
    return way != Way::diagonal || f.is_within(rows_, moderate_size<R>) ? 0U : Finding::Immoderate;
  }

 private:
  /// The groups that go through a pivot in one loop over the columns
  static constexpr int most_together = vector_registers > 16 ? 5 : 3;

  /// Among so few rows below the diagonal, a pivot is found sooner without shuffles.
  static constexpr int most_rows_sought_singly = 10;

  /// The rows that a pivot brings to every group: its own, and the row that it displaces.
  struct PivotRows {
    int k;
    Pivot<R> pivot;
    const R* entries;  ///< Of the pivot's row after the pivot, `stride` apart
    int stride, count;
    Exchanged<R> of_f, of_probe;
    R displaced_gauge;
  };

  /// Of a divided row's entries after the pivot, in every lane: the sum of their sizes, and the largest.
  struct UpperRow {
    V size{0}, most{0};
  };

  V& gauges(int group) const { return gauge_[band_.place_of(group)]; }
  R gauge_of(int row) const { return gauges(Group::of(row)).lanes[Group::lane_of(row)]; }

  template <Way way, class Owner>
  TRISPIKE_HOST_INLINE void take_group(const Owner& owner, Vector f, int group) const {
    V* const packs = band_.from(group, group * Group::width - below_);
    owner.load(group, packs);
    probe_[group] = V(0);
    const int count = std::min((group + 1) * Group::width + above_, rows_) - band_.columns(group).from;
    if constexpr (way == Way::diagonal) {
      const RowScale<V> scale(AnyForm(), band_.entries(group), count);
      owner.keep_scale(group, scale);
      f[group] = scale.scaled(f[group]);
      gauges(group) = V(0);
    } else {
      // Exchanges may leave entries in further columns.
      clear_words(packs + below_ + above_ + Group::width, below_);
      gauges(group) = RowScale<V>::template size_of<AnyForm>(band_.entries(group), count);
    }
  }

  template <Way way>
  TRISPIKE_HOST_INLINE Pivot<R> find_pivot(int k) const {
    if constexpr (way == Way::diagonal) {
      return {reciprocal(V(*band_.entry(k, k))), k, band_.entry(k, k)};
    } else {
      return below_ <= most_rows_sought_singly ? pivot_by_rows(band_, k, last_row_below(k))
                                               : pivot_by_groups(band_, k, last_row_below(k));
    }
  }

  /// Returns the findings about the pivot's row.
  template <Way way>
  TRISPIKE_HOST_INLINE unsigned take_pivot(int k, Pivot<R>& pivot, Vector f) const {
    const R gauge = gauge_of(pivot.row);
    const V probe_entry(way == Way::diagonal ? R(probe_size(k)) : unfused_product(gauge, R(probe_size(k))));
    PivotRows rows{k,
                   pivot,
                   pivot.entry + Group::width,
                   Group::width,
                   std::min(reach_above(way), rows_ - 1 - k),
                   {pivot.inverse * V(f.at(pivot.row)), V(f.at(k))},
                   {pivot.inverse * with_probe_entry(V(probe_.at(pivot.row)), probe_entry), V(probe_.at(k))},
                   gauge_of(k)};
    const int first = Group::of(k);
    int count = Group::of(last_row_below(k)) + 1 - first;
    // Row k is read by all groups, and so its own comes last. A pivot's row that lies elsewhere is copied.
    if (way != Way::diagonal && count > most_together) {
      for (int c = 0; c < rows.count; ++c) pivot_row_[c] = rows.entries[c * Index{Group::width}];
      rows.entries = pivot_row_, rows.stride = 1;
    }
    for (; count > most_together; count -= most_together)
      subtract<way, most_together>(rows, first + count - most_together, f, [] {});
    const UpperRow upper = subtract_from_few<way>(
        rows, first, count, f, [&]() TRISPIKE_INLINE_LAMBDA { pivot = find_pivot<way>(k + 1); });
    if (way != Way::diagonal) return 0;
    if (!(upper.size.lanes[0] + gauge <= Limits<R>::max)) return breakdown;
    return (gauge <= R(growth_limit) ? 0U : Finding::Grew) |
           (upper.most.lanes[0] <= 0 ? 0U : Finding::MixedSigns);
  }

  template <Way way, int Count = 1, class Function>
  TRISPIKE_HOST_INLINE UpperRow subtract_from_few(const PivotRows& rows, int first, int count, Vector f,
                                                  const Function& after_first_column) const {
    if constexpr (Count < most_together) {
      if (count > Count) return subtract_from_few<way, Count + 1>(rows, first, count, f, after_first_column);
    }
    return subtract<way, Count>(rows, first, f, after_first_column);
  }

  /// Takes `Count` groups through a pivot, from `first` on.
  template <Way way, int Count, class Function>
  TRISPIKE_HOST_INLINE UpperRow subtract(const PivotRows& rows, int first, Vector f,
                                         const Function& after_first_column) const {
    Step<R, way> steps[Count];
    V* packs[Count];
    unrolled<Count>([&](auto g) TRISPIKE_INLINE_LAMBDA {
      steps[g] = {band_, rows.k, rows.pivot.row, first + g};
      packs[g] = band_.from(first + g, rows.k + 1);
    });
    const R* const displaced = band_.entry(rows.k, rows.k + 1);
    UpperRow upper;
    const auto take_column = [&](Index c) TRISPIKE_INLINE_LAMBDA {
      const Exchanged<R> entry{rows.pivot.inverse * V(rows.entries[c * rows.stride]),
                               V(displaced[c * Group::width])};
      upper = {upper.size + magnitude(entry.divided), larger(upper.most, entry.divided)};
      unrolled<Count>([&](auto g) TRISPIKE_INLINE_LAMBDA { steps[g].apply(entry, packs[g][c], g == 0); });
    };
    if (rows.count > 0) take_column(0);
    if (rows.k + 1 < rows_) after_first_column();
    for (Index c = 1; c < rows.count; ++c) take_column(c);
    unrolled<Count>([&](auto g) TRISPIKE_INLINE_LAMBDA {
      steps[g].apply(rows.of_f, f[first + g], g == 0);
      steps[g].apply(rows.of_probe, probe_[first + g], g == 0);
      // GCC would otherwise store through a mask, and the next pivot would wait for the cache.
      V& own = gauges(first + g);
      own = way == Way::diagonal ? mul_add(magnitude(steps[g].multipliers()), upper.size, own)
                                 : steps[g].with_displaced(V(rows.displaced_gauge), loaded_once(own));
    });
    return upper;
  }

  int rows_, below_, above_;
  GroupedBand<R> band_;
  Vector probe_;
  Vector gauge_;  ///< As in a Front
  R* pivot_row_;
};

}  // namespace trispike::detail::wide::lone
