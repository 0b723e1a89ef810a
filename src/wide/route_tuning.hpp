// The tuned numbers by which a GPU chooses among its kernels for bands and blocks, from an H100.
#pragma once

#include <cstddef>

namespace trispike::detail::wide {

/// A ring of narrow bands is folded if it has up to this many rows for each unit of half-width.
inline constexpr int longest_folded_narrow_ring = 8;

/// The shortest bands and blocks that are dissected, in rows of x. A pentadiagonal chain with fixed bits has
/// at most `longest_dissected_chain` rows, since a team must hold enough interleaved ones whole to read 64
/// bytes of each row.
inline constexpr int shortest_dissected_band = 33, fewest_dissected_blocks = 8, longest_dissected_chain = 128;

/// The largest half-width and block that leaves take, and the largest of either that crews do. Crews take the
/// narrow ones too if `least_shared_by_crews` systems share them.
inline constexpr int widest_leaf = 4, largest_leaf_block = 3, widest_crew = 32, least_shared_by_crews = 8;

/// The route of a short system must not depend on its batch, and must suit both one system and a batch of
/// this size.
inline constexpr std::size_t typical_batch_bytes = std::size_t{256} << 20;

/// The copies of systems take this share of the workspace, and the kernels that solve them have the rest.
inline constexpr double share_of_copies = 0.6;

/// From this many rows on, the short chains that the kernels for whole systems leave are merged. That takes
/// more launches than the phases do, even if none is left.
inline constexpr int least_merged_leftover_rows = 64;

/// Short chains of blocks up to this size are replayed faster by a thread for each line than from merged
/// factors.
inline constexpr int largest_unmerged_block = 5;

/// The phases take about this many times as long as the kernels that hold rows in registers.
inline constexpr double slowness_of_phases = 8;

/// Factors may turn out not to be certified. So they must promise to leave no more than this share of the
/// time.
inline constexpr double worthwhile_share = 0.7;

}  // namespace trispike::detail::wide
