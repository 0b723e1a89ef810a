// The LU factors of one band, by the diagonal way or with exchanges. Each number goes through the
// operations that wide/front.hpp and wide/triangle.hpp give it, in their order. Lanes that a step does
// not concern subtract zero.
//
// As in LAPACK, a column keeps its multipliers where they were found. The rows of U are divided
// by their pivots.
#pragma once

#include <trispike/detail/wide/verdict.hpp>

#include "row_groups.hpp"

namespace trispike::detail::wide::lone {

template <class R>
class Factors {
  using V = Pack<R>;
  using Vector = GroupedVector<R>;
  using Group = Groups<R>;

 public:
  template <class Allocator>
  Factors(Allocator& allocator, int rows, int below, int above)
      : rows_(rows),
        below_(below),
        above_(above),
        band_(allocator, rows, below, above + below),
        probe_{allocator.template allocate<V>(Group::count(rows))},
        gauge_{allocator.template allocate<V>(Group::count(rows))},
        scales_(allocator.template allocate<RowScale<V>>(Group::count(rows))),
        pivots_(allocator.template allocate<Pivot>(rows)),
        pivot_row_(allocator.template allocate<R>(2 * (below + above))) {}

  /// Factors the matrix, and turns f into x. Returns the findings. A zero pivot or an overflow raises
  /// Finding::Doubt, and the other findings may then differ from the engine's.
  template <Way way>
  unsigned factor(const LoneBand<R>& matrix, Vector f) const {
    const Factors own = *this;  // The stores to packs could otherwise change the members.
    return own.eliminate<way>(matrix, f);
  }

  /// Turns f into x. With the diagonal way, f must have been scaled. Returns the findings about f.
  template <Way way>
  unsigned substitute(Vector f) const {
    const Factors own = *this;
    for (int k = 0; k < rows_; ++k) {
      const Pivot pivot = own.pivots_[k];
      const Exchanged entry = own.exchanged(f, k, way == Way::diagonal ? k : pivot.row, pivot.inverse);
      own.for_groups_below<way>(k, pivot.row,
                                [&](int group, const Step<way>& step) { step.apply(entry, f[group]); });
    }
    const unsigned findings = own.check_sweep_down<way>(f);
    own.sweep_up<way>({f});
    return findings;
  }

  /// The scale of a group's rows in the diagonal way
  const RowScale<V>& scale(int group) const { return scales_[group]; }

 private:
  struct Pivot {
    R inverse;
    int row;
  };

  /// In one column: the entry of the pivot's row, divided by the pivot; and that of the row whose
  /// place it takes.
  struct Exchanged {
    R divided, displaced;
  };

  /// What one pivot does to a group of rows.
  template <Way way>
  struct Step {
    V multipliers;
    V rows, pivot_place, displaced_place;

    /// GCC makes one instruction of this, and several of select().
    TRISPIKE_HOST_INLINE V with(const V& value, const V& place, const V& pack) const {
      return rows.lanes == place.lanes ? value.lanes : pack.lanes;
    }
    TRISPIKE_HOST_INLINE V with_displaced(R displaced, const V& pack) const {
      return way == Way::diagonal ? pack : with(V(displaced), displaced_place, pack);
    }
    TRISPIKE_HOST_INLINE void apply(const Exchanged& entry, V& pack) const {
      const V divided(entry.divided);
      pack =
          with(divided, pivot_place, mul_add(-multipliers, divided, with_displaced(entry.displaced, pack)));
    }
  };

  template <Way way>
  int reach_above() const {
    return way == Way::diagonal ? above_ : above_ + below_;
  }
  int last_row_below(int k) const { return std::min(k + below_, rows_ - 1); }

  /// A row's entry in column `k + after`
  R entry(int row, int k, int after = 0) const {
    return band_.from(Group::of(row), k)[after].lanes[Group::lane_of(row)];
  }

  static Exchanged exchanged(Vector vector, int k, int pivot_row, R inverse) {
    return {inverse * vector.at(pivot_row), vector.at(k)};
  }

  /// Calls function(group, step) for the groups that hold row k and the rows below it in the band.
  template <Way way, class Function>
  TRISPIKE_HOST_INLINE void for_groups_below(int k, int pivot_row, const Function& function) const {
    const R displaced = entry(k, k);
    for (int group = Group::of(k); group <= Group::of(last_row_below(k)); ++group) {
      const V rows = Group::rows(group);
      Step<way> step{V(0), rows, V(k), V(pivot_row)};
      step.multipliers = select(V(k) < rows, step.with_displaced(displaced, *band_.from(group, k)), V(0));
      function(group, step);
    }
  }

  /// The first of the rows whose entry in column k is largest. Sizes compare as their bits do, and integers
  /// are chosen without branches.
  int row_of_largest(int k) const {
    const auto size = [&](int row) { return std::bit_cast<BitsOf<R>>(magnitude(entry(row, k))); };
    int chosen = k;
    auto largest = size(k);
    for (int row = k + 1; row <= last_row_below(k); ++row) {
      chosen = size(row) > largest ? row : chosen;
      largest = std::max(largest, size(row));
    }
    return chosen;
  }

  template <Way way>
  TRISPIKE_HOST_INLINE void take_group(const LoneBand<R>& matrix, Vector f, int group) const {
    band_.load(matrix, group);
    probe_[group] = V(0);
    if constexpr (way == Way::diagonal) {
      new (scales_ + group) RowScale<V>(AnyForm(), band_.entries(group), band_.entry_count(group));
      f[group] = scales_[group].scaled(f[group]);
      gauge_[group] = V(0);
    } else {
      gauge_[group] = RowScale<V>::template size_of<AnyForm>(band_.entries(group), band_.entry_count(group));
    }
  }

  template <Way way>
  TRISPIKE_HOST_INLINE unsigned eliminate(const LoneBand<R> matrix, Vector f) const {
    unsigned findings = 0;
    for (int k = 0, taken = 0; k < rows_; ++k) {
      // A group is taken a step early, so that its loads and sums overlap that step.
      while (taken <= Group::of(last_row_below(k + 1))) take_group<way>(matrix, f, taken++);
      const int row = way == Way::diagonal ? k : row_of_largest(k),
                count = std::min(reach_above<way>(), rows_ - 1 - k);
      const R inverse = reciprocal(entry(row, k)), gauge = gauge_.at(row), displaced_gauge = gauge_.at(k);
      pivots_[k] = {inverse, row};

      R upper_size = 0, most = 0;
      for (int c = 0; c < count; ++c) {
        const R upper = pivot_row_[c] = inverse * entry(row, k, 1 + c);
        upper_size += magnitude(upper);
        most = larger(most, upper);
      }
      if constexpr (way == Way::diagonal) {
        if (!(upper_size + gauge <= Limits<R>::max)) return Finding::Doubt;
        findings |= (gauge <= R(growth_limit) ? 0U : Finding::Grew) | (most <= 0 ? 0U : Finding::MixedSigns);
        if (is_hopeless(findings)) return findings;
      }

      const R probe_entry =
          way == Way::diagonal ? R(probe_size(k)) : unfused_product(gauge, R(probe_size(k)));
      const Exchanged of_f = exchanged(f, k, row, inverse),
                      of_probe{inverse * with_probe_entry(probe_.at(row), probe_entry), probe_.at(k)};
      subtract_pivot_row<way>(k, row, count, [&](int group, const Step<way>& step) {
        step.apply(of_f, f[group]);
        step.apply(of_probe, probe_[group]);
        gauge_[group] = way == Way::diagonal
                            ? mul_add(magnitude(step.multipliers), V(upper_size), gauge_[group])
                            : step.with_displaced(displaced_gauge, gauge_[group]);
      });
    }
    findings |= check_sweep_down<way>(f);
    sweep_up<way>({f, probe_});
    return findings | (are_within(probe_, doubtful_size<R>) ? 0U : Finding::Doubt);
  }

  /// Takes the `count` columns after k through its step, and calls also(group, step) for the vectors.
  template <Way way, class Also>
  TRISPIKE_HOST_INLINE void subtract_pivot_row(int k, int row, int count, const Also& also) const {
    R* const displaced = pivot_row_ + count;
    for (int c = 0; way != Way::diagonal && c < count; ++c) displaced[c] = entry(k, k, 1 + c);
    for_groups_below<way>(k, row, [&](int group, const Step<way>& step) {
      V* const packs = band_.from(group, k + 1);
      for (int c = 0; c < count; ++c)
        step.apply({pivot_row_[c], way == Way::diagonal ? 0 : displaced[c]}, packs[c]);
      also(group, step);
    });
  }

  template <Way way>
  unsigned check_sweep_down(Vector f) const {
    return way != Way::diagonal || are_within(f, moderate_size<R>) ? 0U : Finding::Immoderate;
  }

  /// Whether every entry's magnitude is at most the limit. NaN fails.
  bool are_within(Vector vector, R limit) const {
    PackMask<R> within(true);
    for (int group = 0; group < Group::count(rows_); ++group)
      within = within && magnitude(vector[group]) <= V(limit);
    return all(within);
  }

  /// Subtracts each unknown from the rows above it, in several vectors at once.
  template <Way way, std::size_t Count>
  TRISPIKE_HOST_INLINE void sweep_up(const Vector (&vectors)[Count]) const {
    for (int group = Group::count(rows_) - 1; group >= 0; --group) {
      const int first = group * Group::width;
      V unknowns[Group::width][Count] = {};
      for (int other = group; other >= Group::of(std::max(first - reach_above<way>(), 0)); --other) {
        other == group ? subtract_columns<true>(vectors, first, other, unknowns)
                       : subtract_columns<false>(vectors, first, other, unknowns);
      }
    }
  }

  /// Subtracts the unknowns of one group, from column `first` on, from a group's rows. With `IsOwn`, the rows
  /// are those of the unknowns, which are found on the way. They stay in registers, since each unknown
  /// depends on the next.
  template <bool IsOwn, std::size_t Count>
  TRISPIKE_HOST_INLINE void subtract_columns(const Vector (&vectors)[Count], int first, int group,
                                             V (&unknowns)[Group::width][Count]) const {
    const int columns = band_.columns(group).to - first;
    V sums[Count];
    for (std::size_t i = 0; i < Count; ++i) sums[i] = vectors[i][group];
    TRISPIKE_UNROLL
    for (int lane = Group::width - 1; lane >= 0; --lane) {
      if (lane >= columns) continue;
      V upper = band_.from(group, first)[lane];
      if (IsOwn) upper = select(Group::rows(0) < V(lane), upper, V(0));
      for (std::size_t i = 0; i < Count; ++i) {
        if (IsOwn) unknowns[lane][i] = V(sums[i].lanes[lane]);
        sums[i] = mul_add(-upper, unknowns[lane][i], sums[i]);
      }
    }
    for (std::size_t i = 0; i < Count; ++i) vectors[i][group] = sums[i];
  }

  int rows_, below_, above_;
  GroupedBand<R> band_;
  Vector probe_;
  Vector gauge_;  ///< As in a Front
  RowScale<V>* scales_;
  Pivot* pivots_;
  R* pivot_row_;  ///< The latest row of U, and then the row that it displaces
};

}  // namespace trispike::detail::wide::lone
