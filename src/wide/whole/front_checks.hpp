// How FrontKernel judges an x that has no certificate. A check sees each of a thread's rows once their
// unknowns are known, and then gives the findings of the whole line.
#pragma once

#include <trispike/detail/wide/row_norms.hpp>
#include <trispike/detail/wide/runs.hpp>

#include "front_rows.hpp"

namespace trispike::detail::wide {

/// Accepts x by RoughNorms, or leaves the line to the rounds.
template <class Rows>
class RoughCheck {
  using Shape = typename Rows::Shape;
  using V = typename Shape::V;
  using Row = typename Shape::Row;

 public:
  TRISPIKE_INLINE explicit RoughCheck(const Rows& rows) : rows_(rows) {}

  TRISPIKE_INLINE void see_unknown(const V& x) { norms_.x = larger(norms_.x, magnitude(x)); }

  /// Returns whether the row's residual is a number.
  TRISPIKE_INLINE bool see_row(const Row& row, int index) {
    const Unknown<V>* const known = rows_.known_of(index);
    return norms_.template see<Shape::columns>([&](int column) { return row[Row::staged_word_of(column)]; },
                                               [&](int column) { return known[column].x; }, row[Row::rhs],
                                               rows_.size_of(row));
  }

  /// `is_sound` is false if this thread has seen a reason for doubt.
  TRISPIKE_INLINE unsigned findings(bool is_sound) {
    if (rows_.is_working()) rows_.scratch.rough_norms[rows_.lane] = norms_;
    rows_.barrier();
    TRISPIKE_NO_UNROLL
    for (const auto& other : rows_.scratch.rough_norms) norms_.join(other);
    return both(is_sound, norms_.are_accepted(rows_.matrix.stairs.width())) ? 0U : Finding::Doubt;
  }

 private:
  const Rows& rows_;
  RoughNorms<V> norms_{};
};

/// Judges x as the rounds do: by its residual in doubled precision, and by its correction once it is refined.
template <class Rows>
class CarefulCheck {
  using Shape = typename Rows::Shape;
  using V = typename Shape::V;
  using N = StrictOf<V>;
  using Row = typename Shape::Row;

 public:
  TRISPIKE_INLINE explicit CarefulCheck(const Rows& rows) : rows_(rows) {}

  TRISPIKE_INLINE static void see_unknown(const V& /*x*/) {}

  /// Returns the row's residual, in the scale in which the sweep down takes the row.
  TRISPIKE_INLINE V see_row(const Row& row, int index) {
    const RealOf<V> size = rows_.size_of(row),
                    scale = rows_.keeps_diagonal ? scale_for(exponent_bits(size), RealOf<V>(0)) : 1;
    has_extreme_row_ |= !both(size >= Limits<V>::min, size <= Limits<V>::max);
    const auto scaled = [&](int word) { return Kokkos::bit_cast<N>(times(scale, row[word])); };
    N entries[Shape::columns];
    TRISPIKE_UNROLL
    for (int column = 0; column < Shape::columns; ++column)
      entries[column] = scaled(Row::staged_word_of(column));
    const auto unknown = [&](int column) TRISPIKE_INLINE_LAMBDA {
      const Unknown<V> known = rows_.known_of(index)[column];
      return Kokkos::Array<N, 2>{Kokkos::bit_cast<N>(rows_.is_refining ? known.probe : known.x),
                                 Kokkos::bit_cast<N>(known.x)};
    };
    return Kokkos::bit_cast<V>(norms_.template see<FixedForm<1, 1, false, Way::exchanges>>(
        {entries, 1}, Shape::columns, rows_.main_column(index), unknown, scaled(Row::rhs), RealOf<N>(1),
        round()));
  }

  TRISPIKE_INLINE unsigned findings(bool is_sound) const {
    Norms& norms = rows_.scratch.norms;
    if (rows_.lane == 0) norms = {};
    rows_.barrier();
    if (rows_.is_working()) norms_.template report<OneLane<N>>(0, norms, false);
    rows_.raise((is_sound ? 0U : Finding::Doubt) | (has_extreme_row_ ? Finding::Immoderate : 0U));
    const unsigned found = rows_.scratch.findings;
    Progress progress{};
    Status status = Status::NearlySingular;
    Verdict<N>{Method::DiagonalPivoting, round(), rows_.matrix.stairs.width(), found, norms, progress, status}
        .reach();
    // All lanes have now read the doubt, which the verdict replaces.
    rows_.barrier();
    if (rows_.lane == 0) rows_.scratch.findings = 0;
    rows_.barrier();
    // The diagonal way gives up on a row that it cannot scale, even in an M-matrix. The rounds can scale it.
    if ((found & Finding::Immoderate) != 0) return Finding::Doubt;
    if (status == Status::Ok) return 0;
    return progress.round == first_round + 1 ? Finding::Doubt | Finding::Refinable : Finding::Doubt;
  }

 private:
  static constexpr int first_round = 3;
  static_assert(round_at(Method::DiagonalPivoting, first_round).way == Way::exchanges &&
                round_at(Method::DiagonalPivoting, first_round + 1).task == Task::refine);

  TRISPIKE_INLINE Round round() const {
    return round_at(Method::DiagonalPivoting, first_round + (rows_.is_refining ? 1 : 0));
  }

  const Rows& rows_;
  RowNorms<N> norms_;
  bool has_extreme_row_ = false;
};

}  // namespace trispike::detail::wide
