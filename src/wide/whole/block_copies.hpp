// Brings the steps of lines of blocks into scratch. What the matrix lacks becomes zero.
#pragma once

#include "block_scratch.hpp"

namespace trispike::detail::wide {

/// One thread's share of a line. It copies a column of each block if they are stored by rows, and otherwise a
/// row. So neighbouring threads read neighbours.
template <class N, BlockTuning tuning>
struct BlockCopies {
  using LineScratch = BlockScratch<N, tuning>;
  static constexpr int M = tuning.size, column_words = LineScratch::column_words;

  const Diagonals<N, 1>& matrix;
  const Vector<const N>& f;
  int block;
  bool takes_f;
  LineScratch& scratch;
  Line line;
  int index;  ///< Of its row or column. A thread that copies nothing has M or more.

  TRISPIKE_INLINE void fetch(int step) const {
    if (index >= M) return;
    N* const staged = scratch.down.staged[step % tuning.stages];
    const bool by_rows = matrix.at[1].column < matrix.at[1].component;
    TRISPIKE_UNROLL
    for (int d = 0; d < 3; ++d) {
      const Diagonal<N>& diagonal = matrix.at[d];
      const bool exists = step + d >= 1 && has(step + d / 2);
      const N* source = prevent_hoisting(diagonal.array.at(line.at, step)) +
                        index * (by_rows ? diagonal.column : diagonal.component);
      N* const target = staged + d * M * column_words + index * (by_rows ? column_words : 1);
      TRISPIKE_UNROLL
      for (int k = 0; k < M; ++k, source += by_rows ? diagonal.component : diagonal.column)
        start_copy_or_clear(target + k * (by_rows ? 1 : column_words), source,
                            exists && LineScratch::is_used(k, block));
    }
    start_copy_or_clear(staged + 3 * M * column_words + index, f.at(line, step, index), has(step) && takes_f);
  }

 private:
  TRISPIKE_INLINE bool has(int step) const { return index < block && step < line.steps; }
};

}  // namespace trispike::detail::wide
