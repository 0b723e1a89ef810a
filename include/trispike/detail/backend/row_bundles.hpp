// The loop of row_loop.hpp, for kernels in which a CPU's thread can take the same rows of several
// neighbouring systems. Its compiler then vectorises across systems that are interleaved or short.
#pragma once

#include <trispike/detail/backend/row_loop.hpp>

namespace trispike::detail {

/// The entries of a bundle in one array.
template <class T>
struct BundleEntries {
  T* first;
  Index row_stride, lane_stride;

  TRISPIKE_INLINE T& operator()(Index row, int lane) const {
    return first[row * row_stride + lane * lane_stride];
  }
};

/// The range of one system, and the same rows of those that follow it on axis 0. Each system is a lane. If
/// there are several, they are not ragged.
template <bool OnHost>
struct RowBundle : RowRange {
  /// The length of an array with an item for each lane
  static constexpr int most_lanes = OnHost ? loop_tuning::host_lanes : 1;

  int lanes = 1;
  Index number_step = 0;

  TRISPIKE_INLINE bool has_lanes() const { return OnHost && lanes > 1; }

  template <class T>
  TRISPIKE_INLINE BundleEntries<T> entries_of(const Strided<T>& array) const {
    return {array.at(start(), 0), array.row, array.axis[0]};
  }

  TRISPIKE_INLINE RowRange of_lane(int lane) const {
    RowRange own = *this;
    own.system.index[0] += lane;
    own.number += lane * number_step;
    return own;
  }

  /// Calls body(lane, number) for each system.
  template <class Body>
  TRISPIKE_INLINE void for_each_lane(const Body& body) const {
    for (int lane = 0; lane < (OnHost ? lanes : 1); ++lane) body(lane, number + lane * number_step);
  }

  /// Calls body(row, lane) for each entry. No call may read what another writes.
  template <class Body>
  TRISPIKE_INLINE void for_each(const Body& body) const {
    const Index from = first, to = end;
    if (has_lanes()) {
      for (Index row = from; row < to; ++row) {
        TRISPIKE_INDEPENDENT
        for (int lane = 0, count = lanes; lane < count; ++lane) body(row, lane);
      }
    } else {
      for (Index row = from; row < to; row += OnHost ? 1 : step) body(row, 0);
    }
  }
};

template <class Exec>
using BundleOf = RowBundle<runs_on_host<Exec>>;

/// Calls body(bundle) for bundles that cover every row once, and are not empty.
template <class Exec, class Body>
void for_each_row_bundle(const std::string& label, const Exec& exec, const Systems& systems,
                         bool rows_fastest, const Body& body) {
  using namespace loop_tuning;
  if constexpr (runs_on_host<Exec>) {
    const Index along = systems.extent[0];
    if (!systems.is_ragged() && along >= host_least_lanes_of_bundle &&
        (!rows_fastest || systems.rows <= host_bundled_rows)) {
      const Index bundles = (along - 1) / host_lanes + 1, spans = (systems.rows + host_span - 1) / host_span;
      return for_each_item(label, exec, systems.count() / along * bundles * spans, [=](Index task) {
        const Index plane = task / (bundles * spans), span = task / bundles % spans,
                    lane = task % bundles * host_lanes;
        const Coordinates system = systems.coordinates(plane * along + lane);
        const Index first = span * host_span;
        body(BundleOf<Exec>{{system, system.dot(systems.number_stride), 0, systems.rows, first,
                             std::min(first + host_span, systems.rows), 1},
                            static_cast<int>(std::min<Index>(host_lanes, along - lane)),
                            systems.number_stride[0]});
      });
    }
  }
  for_each_row_range(
      label, exec, systems, rows_fastest,
      KOKKOS_LAMBDA(const RowRange& range) { body(BundleOf<Exec>{range}); });
}

}  // namespace trispike::detail
