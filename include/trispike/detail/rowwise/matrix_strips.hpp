// Takes a kernel over the rows of a tridiagonal matrix. A CPU first copies a strip of neighbouring rows to
// plain arrays, over which its compiler can vectorise. A strip is some rows of one system, or one row of
// several.
#pragma once

#include <trispike/detail/backend/row_bundles.hpp>
#include <trispike/detail/rowwise/matrix_rows.hpp>

namespace trispike::detail {

/// `Body` is called as body(i, lane, row, unknowns, is_pinned), with what MatrixRows gives for that row.
/// Without `HasX`, the unknowns are zero.
template <bool HasX, class Scalar, class AnyFunctors, bool OnHost, class Body>
struct MatrixStrips {
  using Rows = MatrixRows<Scalar, AnyFunctors>;
  static constexpr int longest = RowBundle<OnHost>::most_lanes;

  const Form<Scalar, AnyFunctors>& form;
  const RowBundle<OnHost>& bundle;
  const Strided<const Scalar>& x;
  const Body& body;

  TRISPIKE_INLINE void take_all() const {
    if constexpr (OnHost) {
      // The corners of a ring of one or two rows are added to other entries.
      const bool has_strips = !form.is(Trait::Diagonal) && !(form.has_corners() && bundle.length <= 2);
      if (has_strips && !bundle.has_lanes()) return take_along();
      if (has_strips && !form.is(Trait::Pinned)) return take_across();
    }
    bundle.for_each_lane([&](int lane, Index /*number*/) {
      const RowRange range = bundle.of_lane(lane);
      const Rows rows(form, range);
      for (Index i = range.first; i < range.end; i += range.step) take_row(rows, i, lane);
    });
  }

 private:
  TRISPIKE_INLINE void take_row(const Rows& rows, Index i, int lane) const {
    body(i, lane, rows.row(i), HasX ? rows.unknowns(x, i) : Row<Scalar>{}, rows.is_pinned(i));
  }

  /// The strips lie between the system's ends and its pin.
  TRISPIKE_INLINE void take_along() const {
    const Rows rows(form, bundle);
    const Index pinned = form.pinned_row(bundle.number, bundle.begin), last = bundle.length - 1;
    const SystemOffsets place = form.place_of(bundle.system, bundle.number, bundle.length, bundle.begin);
    const Scalar shift = form.shift_of(bundle.system);
    const BundleEntries<const Scalar> given = bundle.entries_of(x);
    Scalar a[longest], b[longest], c[longest], own[longest + 2];
    for (Index first = bundle.first; first < bundle.end;) {
      const Index stop = pinned >= first && pinned < last ? pinned : last;
      const auto count = static_cast<int>(Kokkos::min<Index>(Kokkos::min(bundle.end, stop) - first, longest));
      if (first == 0 || count < loop_tuning::host_least_strip_rows) {
        take_row(rows, first++, 0);
        continue;
      }
      form.inner_rows(place, first, count, a, b, c);
      for (int k = 0; HasX && k < count + 2; ++k) own[k] = given(first + k - 1, 0);
      for (int k = 0; k < count; ++k) {
        body(first + k, 0, Row<Scalar>{a[k], b[k] + shift, c[k]},
             HasX ? Row<Scalar>{own[k], own[k + 1], own[k + 2]} : Row<Scalar>{}, false);
      }
      first += count;
    }
  }

  TRISPIKE_INLINE void take_across() const {
    const int lanes = bundle.lanes;
    const Index last = bundle.length - 1;
    const SystemOffsets place = form.place_of(bundle.system, bundle.number, bundle.length);
    const BundleEntries<const Scalar> given = bundle.entries_of(x);
    Scalar a[longest], b[longest], c[longest], shifts[longest], unknowns[HasX ? 3 : 1][longest];
    for (int lane = 0; lane < lanes; ++lane) shifts[lane] = form.shift_of(bundle.of_lane(lane).system);
    // Row i has its unknowns in unknowns[(i + k) % 3], for k from 0 to 2.
    const auto load_unknowns = [&](Index i) {
      const bool is_held = form.is_periodic() || (i >= 0 && i <= last);
      const Index row = i < 0 ? last : i > last ? 0 : i;
      for (int lane = 0; HasX && lane < lanes; ++lane)
        unknowns[(i + 1) % 3][lane] = is_held ? given(row, lane) : Scalar(0);
    };
    load_unknowns(bundle.first - 1);
    load_unknowns(bundle.first);
    for (Index i = bundle.first; i < bundle.end; ++i) {
      form.row_of_lanes(place, bundle.number_step, i, lanes, a, b, c);
      load_unknowns(i + 1);
      const auto of_row = [&](int k) -> const Scalar* { return unknowns[HasX ? (i + k) % 3 : 0]; };
      const Scalar *const before = of_row(0), *const own = of_row(1), *const after = of_row(2);
      TRISPIKE_INDEPENDENT
      for (int lane = 0; lane < lanes; ++lane) {
        body(i, lane, Row<Scalar>{a[lane], b[lane] + shifts[lane], c[lane]},
             HasX ? Row<Scalar>{before[lane], own[lane], after[lane]} : Row<Scalar>{}, false);
      }
    }
  }
};

template <bool HasX, class Scalar, class AnyFunctors, bool OnHost, class Body>
TRISPIKE_INLINE void for_each_matrix_row(const Form<Scalar, AnyFunctors>& form,
                                         const RowBundle<OnHost>& bundle, const Strided<const Scalar>& x,
                                         const Body& body) {
  MatrixStrips<HasX, Scalar, AnyFunctors, OnHost, Body>{form, bundle, x, body}.take_all();
}

}  // namespace trispike::detail
