// What one thread reads of an open run of a narrow band, and of the run's tip.
#pragma once

#include "../whole/systems.hpp"

namespace trispike::detail::wide {

template <class N, int K>
class OpenRun {
 protected:
  TRISPIKE_INLINE OpenRun(const Diagonals<N, K>& matrix, const Stage<N>& stage, const Run& run)
      : matrix_(matrix),
        problem_(stage.problem),
        run_(run),
        shift_(matrix.shift_of(run.line)),
        span_(run.span),
        tip_(stage.tip_of(run)) {}

  /// Reads a row that may reach beyond the run, and returns its f.
  TRISPIKE_INLINE N read_row(int i, N (&entries)[2 * K + 1]) const {
    const Index step = run_.first_step + i;
    const auto stored = [&](int d) { return load_entry(matrix_.at[d].array.at(run_.line.at, step)); };
    TRISPIKE_UNROLL
    for (int d = 0; d <= 2 * K; ++d) {
      const bool is_inside = (step + d >= K || problem_.matrix.open_before) &&
                             (step + d - K < run_.line.steps || problem_.matrix.open_after);
      entries[d] = is_inside ? matrix_.entry(d, stored, shift_) : N(0);
    }
    return load_entry(problem_.f.at(run_.line, step, 0));
  }

  /// A tip's columns are the unknowns before the run, its first and last K, and those after it.
  TRISPIKE_INLINE void store(int row, int word, const N& value) const {
    store_global(tip_ + row * (4 * K + 3) + word, value);
  }
  /// The unknown that the level above has found for a column.
  TRISPIKE_INLINE Unknown<N> end_at(int column) const { return {tip_[column], tip_[4 * K + column]}; }

  const Diagonals<N, K>& matrix_;
  const Problem<N>& problem_;
  const Run& run_;
  N shift_;
  int span_;
  N* tip_;
};

}  // namespace trispike::detail::wide
