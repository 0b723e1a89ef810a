// The kernels for bands and blocks that treat each row separately.
#pragma once

#include <trispike/detail/backend/row_loop.hpp>
#include <trispike/detail/wide/engine.hpp>

namespace trispike::detail::wide {

/// Calls function(entry, unknown) for this entry of a step's row, unless the row does not hold it.
template <class N, class Function>
TRISPIKE_INLINE void with_term(const Problem<N>& problem, const Vector<const N>& x, const Line& line,
                               Index step, int diagonal, int within, const N& entry,
                               const Function& function) {
  const Matrix<N>& matrix = problem.matrix;
  Index other = step + diagonal;
  const bool is_outside = other < 0 || other >= line.steps;
  // An unknown that the row does not hold may be NaN. In a ring so short that entries meet, their sum may lie
  // in a diagonal that the matrix does not store.
  const bool is_held = step != line.pinned && diagonal >= -matrix.below && diagonal <= matrix.above &&
                       (matrix.is_ring || !is_outside);
  if (!is_held && magnitude(entry) <= RealOf<N>(0)) return;
  if (is_outside) other = (other % line.steps + line.steps) % line.steps;
  function(entry, load_entry(x.at(line, other, within)));
}

/// The same for all terms of a row's product with x.
template <class N, class Function>
TRISPIKE_INLINE void for_each_term(const Problem<N>& problem, const Vector<const N>& x, const Line& line,
                                   Index step, int row, const Function& function) {
  const Matrix<N>& matrix = problem.matrix;
  matrix.read_row(matrix.stairs(problem.systems.rows), line, step, row,
                  [&](int diagonal, int within, const N& entry) {
                    with_term(problem, x, line, step, diagonal, within, entry, function);
                  });
}

/// Stores one row of x = A f.
template <class N>
TRISPIKE_INLINE void multiply_row(const Problem<N>& problem, const Line& line, Index step, int row) {
  N sum(0);
  for_each_term(problem, problem.f, line, step, row,
                [&](const N& entry, const N& unknown) { sum = mul_add(entry, unknown, sum); });
  store_entry(problem.x.at(line, step, row), sum);
}

/// A GPU's thread takes one row of a product. Neighbouring threads take neighbouring rows, or else systems.
template <class N>
struct ProductKernel {
  Problem<N> problem;
  bool rows_fastest;

  TRISPIKE_INLINE Index rows() const { return problem.systems.rows * problem.matrix.rows(); }

  KOKKOS_FUNCTION void operator()(Index item) const {
    const Index inner = rows_fastest ? rows() : problem.systems.count(), slow = item / inner,
                fast = item - slow * inner;
    const Index row = rows_fastest ? fast : slow, step = row / problem.matrix.rows();
    const Line line = problem.line(rows_fastest ? slow : fast);
    if (step < line.steps)
      multiply_row(problem, line, step, static_cast<int>(row - step * problem.matrix.rows()));
  }
};

template <class N>
struct CopyKernel {
  Matrix<N> matrix;
  Stairs stairs;
  Strided<N> rows;
  Index entry_stride;

  KOKKOS_FUNCTION void operator()(const RowRange& range) const {
    for (Index step = range.first; step < range.end; step += range.step) {
      for (int row = 0; row < stairs.rows; ++row) {
        N* out = &range.at(rows, step) + Index{row} * stairs.width() * entry_stride;
        matrix.read_row(stairs, {range.start(), range.length}, step, row,
                        [&](int /*diagonal*/, int /*within*/, const N& entry) {
                          *out = entry;
                          out += entry_stride;
                        });
      }
    }
  }
};

/// A GPU's threads copy neighbouring entries, if those of a step are to be together. The
/// ranges count entries.
template <class N>
struct CopyEntriesKernel {
  Matrix<N> matrix;
  Stairs stairs;
  Strided<N> rows;
  Systems systems;

  KOKKOS_FUNCTION void operator()(const RowRange& range) const {
    const int width = stairs.width(), entries = width * stairs.rows;
    const RowSpan span = systems.span(range.system);
    const Line line{{range.system, span.begin}, span.length};
    for (Index item = range.first; item < range.end && item < line.steps * entries; item += range.step) {
      const Index step = item / entries;
      const auto entry = static_cast<int>(item - step * entries);
      rows.at(line.at, step)[entry] = matrix.read_entry(stairs, line, step, entry / width, entry % width);
    }
  }
};

}  // namespace trispike::detail::wide
