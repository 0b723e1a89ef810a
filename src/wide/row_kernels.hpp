// The kernels for bands and blocks that treat each row separately.
#pragma once

#include <trispike/detail/backend/row_loop.hpp>
#include <trispike/detail/wide/engine.hpp>

namespace trispike::detail::wide {

template <class N>
struct ProductKernel {
  Problem<N> problem;

  KOKKOS_FUNCTION void operator()(const RowRange& range) const {
    const Matrix<N>& matrix = problem.matrix;
    const Line line{range.system, range.length};
    const int rows = matrix.stairs.rows;
    for (Index step = range.first; step < range.end; step += range.step) {
      for (int row = 0; row < rows; ++row) {
        N sum(0);
        matrix.read_row(line, step, row, [&](int column, const N& entry) {
          const int place = column - matrix.stairs.reach + matrix.reach_in_steps() * rows;
          const int diagonal = place / rows - matrix.reach_in_steps();
          Index other = step + diagonal;
          const bool is_outside = other < 0 || other >= line.steps;
          // An unknown that the row does not hold may be NaN. In a tiny ring, entries have moved.
          const bool is_held =
              diagonal >= -matrix.below && diagonal <= matrix.above && (matrix.is_ring || !is_outside);
          if (!is_held && magnitude(entry) <= RealOf<N>(0)) return;
          if (is_outside) other = (other % line.steps + line.steps) % line.steps;
          sum = mul_add(entry, load_entry(problem.f.at(line, other, place % rows)), sum);
        });
        store_entry(problem.x.at(line, step, row), sum);
      }
    }
  }
};

template <class N>
struct CopyKernel {
  Matrix<N> matrix;
  Strided<N> rows;
  Index entry_stride;

  KOKKOS_FUNCTION void operator()(const RowRange& range) const {
    for (Index step = range.first; step < range.end; step += range.step) {
      for (int row = 0; row < matrix.stairs.rows; ++row) {
        N* const out = &range.at(rows, step) + row * matrix.stairs.width() * entry_stride;
        matrix.read_row({range.system, range.length}, step, row,
                        [&](int column, const N& entry) { out[column * entry_stride] = entry; });
      }
    }
  }
};

/// A GPU's threads copy neighbouring entries, if those of a step are to be together. The ranges count
/// entries.
template <class N>
struct CopyEntriesKernel {
  Matrix<N> matrix;
  Strided<N> rows;
  Systems systems;

  KOKKOS_FUNCTION void operator()(const RowRange& range) const {
    const int width = matrix.stairs.width(), entries = width * matrix.stairs.rows;
    const Line line{range.system, systems.length(range.number)};
    for (Index item = range.first; item < range.end && item < line.steps * entries; item += range.step) {
      const Index step = item / entries;
      const auto entry = static_cast<int>(item - step * entries);
      (&range.at(rows, step))[entry] = matrix.read_entry(line, step, entry / width, entry % width);
    }
  }
};

}  // namespace trispike::detail::wide
