// The tuned numbers of the nested dissection by leaves, from an H100.
#pragma once

namespace trispike::detail::wide::leaves {

struct LeafTuning {
  int size;  ///< The half-width or the block that it takes
  bool has_blocks;
  int steps;        ///< Of a leaf. They decide the bits of x.
  int steps_ahead;  ///< The steps whose reads are under way while one is merged
  int threads, resident_teams;
  bool is_staged = false;  ///< Whether it is for contiguous bands, whose rows pass through scratch
};

inline constexpr int pentadiagonal_steps = 4;
inline constexpr LeafTuning staged_pentadiagonal{2, false, pentadiagonal_steps, 0, 64, 6, true};
inline constexpr LeafTuning direct_tunings[] = {{2, false, pentadiagonal_steps, 4, 128, 3},
                                                {3, false, 3, 1, 64, 4},
                                                {4, false, 2, 0, 32, 8},
                                                {2, true, 2, 1, 128, 4},
                                                {3, true, 2, 0, 64, 4}};

/// A tile of interleaved lines takes `row_bytes` of each row, or down to `least_row_bytes` if it can then
/// hold whole lines.
inline constexpr int row_bytes = 128, least_row_bytes = 32;

/// A team prefetches the tile that comes this many threads for each multiprocessor after its own.
inline constexpr int prefetched_threads = 240;

}  // namespace trispike::detail::wide::leaves
