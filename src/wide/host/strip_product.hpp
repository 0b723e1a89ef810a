// A CPU's product of bands or blocks and a vector. It takes each diagonal for a strip of neighbours at a
// time, and so finds where that diagonal lies only once. A strip is some steps of one system, or one step of
// several. Every row still sums its terms from left to right.
#pragma once

#include <trispike/detail/backend/row_bundles.hpp>

#include "../row_kernels.hpp"

namespace trispike::detail::wide {

template <class N>
struct StripProductKernel {
  using Bundle = RowBundle<true>;

  Problem<N> problem;

  KOKKOS_FUNCTION void operator()(const Bundle& bundle) const {
    const Matrix<N>& matrix = problem.matrix;
    const Line line = line_of(bundle);
    if (matrix.entries_meet(line)) {
      for (int lane = 0; lane < bundle.lanes; ++lane) {
        for (Index step = bundle.first; step < bundle.end; ++step)
          take_step(line_of(bundle.of_lane(lane)), step);
      }
      return;
    }
    const bool across = bundle.has_lanes();
    for (Index first = bundle.first; first < bundle.end; first += across ? 1 : longest) {
      const int count =
          across ? bundle.lanes : static_cast<int>(Kokkos::min<Index>(longest, bundle.end - first));
      for (int row = 0; row < matrix.rows(); ++row) take({line, first, count, across}, row);
    }
    for (int lane = 0; matrix.is_pinned() && lane < bundle.lanes; ++lane) {
      const Line own = line_of(bundle.of_lane(lane));
      if (bundle.has_row(own.pinned)) take_step(own, own.pinned);
    }
  }

 private:
  static constexpr int longest = Bundle::most_lanes;

  TRISPIKE_INLINE Line line_of(const RowRange& range) const {
    return problem.matrix.line(range.start(), range.length, range.number);
  }

  TRISPIKE_INLINE void take_step(const Line& line, Index step) const {
    for (int row = 0; row < problem.matrix.rows(); ++row) multiply_row(problem, line, step, row);
  }

  TRISPIKE_INLINE void take(const Strip& strip, int row) const {
    const Matrix<N>& matrix = problem.matrix;
    N sums[longest];
    for (int k = 0; k < strip.count; ++k) sums[k] = N(0);
    for (int diagonal = -matrix.below; diagonal <= matrix.above; ++diagonal) {
      const auto [from, to] = strip.with_unknown_inside(diagonal);
      const Strip inner = strip.part(from, to);
      for (int within = 0; within < matrix.rows(); ++within) {
        const N* const unknowns = problem.f.at(inner.line, inner.step + diagonal, within);
        const Index stride = strip.stride_in(problem.f.array);
        N* const inner_sums = sums + from;
        matrix.read_strip(inner, row, diagonal, within, [&](int k, const N& entry) TRISPIKE_INLINE_LAMBDA {
          inner_sums[k] = mul_add(entry, load_entry(unknowns + k * stride), inner_sums[k]);
        });
        if (!matrix.open_before && !matrix.open_after) continue;
        add_outer_terms(strip.part(0, from), row, diagonal, within, sums);
        add_outer_terms(strip.part(to, strip.count), row, diagonal, within, sums + to);
      }
    }
    N* const y = problem.x.at(strip.line, strip.step, row);
    const Index stride = strip.stride_in(problem.x.array);
    for (int k = 0; k < strip.count; ++k) store_entry(y + k * stride, sums[k]);
  }

  TRISPIKE_INLINE void add_outer_terms(const Strip& strip, int row, int diagonal, int within, N* sums) const {
    for (int k = 0; k < strip.count; ++k) {
      Strip one = strip.part(k, k + 1);
      one.line.pinned = -1;
      with_term(problem, problem.f, one.line, one.step, diagonal, within,
                problem.matrix.read_entry(one.line, one.step, row, diagonal, within),
                [&](const N& entry, const N& unknown) { sums[k] = mul_add(entry, unknown, sums[k]); });
    }
  }
};

}  // namespace trispike::detail::wide
