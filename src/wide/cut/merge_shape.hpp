// The sizes and the scratch of the kernel that merges tips.
//
// With a reach of K, any 2K consecutive rows are a tip as they stand: they hold the 2K unknowns around their
// start, and the 2K around their end, which are the window. Merging a tip with the next 2K rows, or with the
// next tip, eliminates the window between them. So one operation serves bands, blocks and every level above.
#pragma once

#include <bit>

#include "../register_fronts.hpp"
#include "../step_queue.hpp"
#include "merged_triangles.hpp"

namespace trispike::detail::wide {

/// A number for each row of a run. Half a chunk is a step of blocks, or K steps of a band.
template <class T>
struct RunVector {
  T* data;
  Index half, row;

  /// For an array whose `first` entry is the run's.
  TRISPIKE_INLINE static RunVector of(T* first, Index step, Index component, const Stairs& stairs) {
    return {first, step * stairs.steps_above(), stairs.rows == 1 ? step : component};
  }

  /// The row is counted from the chunk's first, and is from -K up to 3K.
  TRISPIKE_INLINE T* at(int chunk, int within, int reach) const {
    const int halves = within < 0 ? -1 : within < reach ? 0 : within < 2 * reach ? 1 : 2;
    return data + (2 * chunk + halves) * half + (within - halves * reach) * row;
  }
};

/// Where a run lies. Its rows are counted from its first.
template <class N>
struct MergedPlace {
  Run run;
  N *tips, *tip_above;
  RunVector<N> unknowns, candidate, change;  ///< The unknowns are in x or in the candidate.
  int first_row, end_row;                    ///< The system has these, as far as they are within reach.
  int first_pinned, end_pinned;
  RealOf<N> unit;  ///< The factor on f

  TRISPIKE_INLINE bool has(int row) const { return both(row >= first_row, row < end_row); }
  TRISPIKE_INLINE bool is_pinned(int row) const { return both(row >= first_pinned, row < end_pinned); }
};

/// `Size` is the most rows that a tip may have. A line of lanes takes a run, and has a lane for each row of a
/// merge. If rows are split, a team has one line, and two more parts with as many threads.
template <class N, int Size>
struct MergeShape {
  using Number = N;
  static constexpr int size = Size, lanes = 2 * Size;
  /// The words of the first half of the window, or of the later entries. They are whole pieces.
  static constexpr int half = (Size / 2 + Piece<N>::size - 1) / Piece<N>::size * Piece<N>::size;
  static constexpr bool is_split = splits_rows(Size / 2, sizeof(N));
  static constexpr int parts = is_split ? 3 : 1;
  static constexpr int part_threads = (lanes + warp_team_threads - 1) / warp_team_threads * warp_team_threads;
  static constexpr int threads = parts * part_threads, lines = part_threads / lanes;

  /// The words of a row in a merge. The window's entries move one column to the left with each pivot. `later`
  /// is for the unknowns that the new rows bring. The spikes are for those around the run's start, which lies
  /// at `first_spike`.
  enum Word {
    window = 0,
    later = Size,
    spikes = 2 * Size,
    first_spike = spikes + Size / 2,
    rhs = 3 * Size,
    probe,
    gauge,
    words = rhs + 4
  };

  /// A stored row has 2 Size entries, and then f, the probe and the gauge. In the tip so far, those entries
  /// are the window and the spikes.
  static constexpr int stored_rhs = 2 * Size;
  using StoredRows = N[Size][stored_rhs + 3];

  /// The latest unknowns lie in a ring, at their own index modulo this.
  static constexpr int ring = static_cast<int>(std::bit_ceil(2U * Size));

  /// Where a lane finds one column of the matrix, or f. Outside these rows its entries are not plain copies.
  struct Source {
    RunVector<const N> entries;
    int first, end;
  };

  /// What the parts of split rows tell one another
  struct SplitScratch {
    N column[2][lanes];  ///< The entries in the pivot's column
    RealOf<N> pivot_sizes[2][parts];
    RealOf<N> row_sizes[2][Size];  ///< Of the new rows: as they are, and lowered
  };
  struct NoSplitScratch {};

  struct LineScratch : std::conditional_t<is_split, SplitScratch, NoSplitScratch> {
    /// On the way down, the tip so far and the rows that come next
    std::conditional_t<is_split, StoredRows*, StoredRows[2]> rows;
    Piece<N> pivots[2][words / Piece<N>::size];
    Unknown<N> known[ring];
    Unknown<N> ends[2 * Size];  ///< Around the run's start, and around its end
    Source sources[lanes];
    alignas(16) unsigned keys[lanes];
    MergedPlace<N> place;
    unsigned findings;
  };

  struct Scratch {
    QueuePlace<N> place;
    LineScratch of_lines[lines];
  };
};

/// Whether the first round stores x itself, and not a candidate. f must survive until x is certified, and
/// other ranks read the candidate.
template <class N>
TRISPIKE_INLINE bool stores_x_at_once(const Stage<N>& stage) {
  return stage.round.index == 0 && stage.problem.f.array.data != stage.problem.x.array.data &&
         stage.shape().holders == 1;
}

}  // namespace trispike::detail::wide
