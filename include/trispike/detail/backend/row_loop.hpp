// A kernel over all rows of all systems, in any layout, for work that does not couple them.
#pragma once

#include <trispike/detail/backend/parallel_loops.hpp>
#include <trispike/detail/core/tuning.hpp>

namespace trispike::detail {

/// One thread's share of a system: rows first, first + step, .. below end, counted from its begin.
struct RowRange {
  Coordinates system;
  Index number, begin, length;
  Index first, end;
  int step;

  TRISPIKE_INLINE Start start() const { return {system, begin}; }

  template <class T>
  TRISPIKE_INLINE T& at(const Strided<T>& array, Index row) const {
    return *array.at(start(), row);
  }

  TRISPIKE_INLINE bool has_row(Index row) const {
    return row >= first && row < end && (step == 1 || (row - first) % step == 0);
  }

  /// Whether no other thread has rows of this system.
  TRISPIKE_INLINE bool is_whole() const { return step == 1 && first == 0 && end == length; }
};

/// Calls body(range) for RowRanges that cover every row once, and are not empty. On a GPU, `width`
/// neighbouring threads read neighbouring rows, or else neighbouring threads take neighbouring systems.
template <class Exec, class Body>
void for_each_row_range(const std::string& label, const Exec& exec, const Systems& systems, bool rows_fastest,
                        const Body& body) {
  using namespace loop_tuning;
  constexpr bool on_host = runs_on_host<Exec>;
  const int width = on_host || !rows_fastest || systems.rows <= rows_of_one_thread ? 1
                    : systems.rows > long_rows                                     ? wide_threads
                                                                                   : narrow_threads;
  const Index span = on_host && rows_fastest ? host_rows : width * device_rows;
  const Index spans = (systems.rows + span - 1) / span, count = systems.count();
  for_each_item(
      label, exec, count * spans * width, KOKKOS_LAMBDA(Index task) {
        const int step = on_host ? 1 : width;
        const Index group = step == 1                 ? task
                            : width == narrow_threads ? task / narrow_threads
                                                      : task / wide_threads;
        const Index inner = rows_fastest ? spans : count;
        const Index slow = spans > 1 ? group / inner : rows_fastest ? group : 0, fast = group - slow * inner;
        const Coordinates system = systems.coordinates(rows_fastest ? slow : fast);
        const Index number = system.dot(systems.number_stride);
        const RowSpan own = systems.span(system);
        const Index start = (rows_fastest ? fast : slow) * span, first = start + (task - group * step);
        if (first < own.length)
          body(RowRange{system, number, own.begin, own.length, first, Kokkos::min(start + span, own.length),
                        step});
      });
}

}  // namespace trispike::detail
