// The sizes and the scratch of the kernel that merges tips.
//
// With a reach of K, any 2K consecutive rows are a tip as they stand: they hold the 2K unknowns around their
// start, and the 2K around their end, which are the window. Merging a tip with the next 2K rows, or with the
// next tip, eliminates the window between them. So one operation serves bands, blocks and every level above.
#pragma once

#include <bit>

#include "../register_row.hpp"
#include "../step_queue.hpp"

namespace trispike::detail::wide {

/// `Size` is the most rows that a tip may have. A line of lanes takes a run.
template <class N, int Size>
struct MergeShape {
  using Number = N;
  static constexpr int size = Size, lanes = 2 * Size;
  static constexpr int threads = (lanes + warp_team_threads - 1) / warp_team_threads * warp_team_threads;
  static constexpr int lines = threads / lanes;

  /// Its columns are the window, the unknowns that the new rows bring, and those around the run's start.
  using Row = RegisterRow<N, 3 * Size>;

  /// A stored row has the columns of a tip, and then f, the probe and the gauge.
  using StoredRows = N[Size][2 * Size + 3];

  /// The latest unknowns lie in a ring, at their own index modulo this.
  static constexpr int ring = static_cast<int>(std::bit_ceil(2U * Size));

  /// Where a lane finds one column of the matrix, or f. Outside these steps its entries are not plain copies.
  struct Source {
    const N* data;
    Index step, component;
    int first, end;
  };

  struct LineScratch {
    StoredRows rows[2];  ///< On the way down, the tip so far and the rows that come next
    Row pivots[2];
    Unknown<N> known[ring];
    Unknown<N> ends[2 * Size];  ///< Around the run's start, and around its end
    Source sources[lanes];
    alignas(16) unsigned keys[lanes];
    Run run;
    unsigned findings;
  };

  struct Scratch {
    QueuePlace<N> place;
    LineScratch of_lines[lines];
  };
};

/// The words that a run of this many rows keeps for its way up. A chunk is the rows that are merged at once.
TRISPIKE_INLINE constexpr Index merged_triangle_words(int reach, Index rows) {
  const int chunk_rows = 2 * reach;
  return ((rows - 1) / chunk_rows + 1) * chunk_rows * (2 * chunk_rows + 1);
}

/// Whether the first round stores x itself, and not a candidate. f must survive until x is certified, and
/// other ranks read the candidate.
template <class N>
TRISPIKE_INLINE bool stores_x_at_once(const Stage<N>& stage) {
  return stage.round.index == 0 && stage.problem.f.array.data != stage.problem.x.array.data &&
         stage.shape().holders == 1;
}

}  // namespace trispike::detail::wide
