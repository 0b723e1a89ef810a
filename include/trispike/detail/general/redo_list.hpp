// What a GPU's lean stage tells the launches that follow it.
#pragma once

#include <trispike/detail/core/ledger.hpp>
#include <trispike/detail/core/tile_grid.hpp>

namespace trispike::detail {

/// The scratch in which a team keeps its place in the general stage's queue
inline constexpr int queue_place_bytes = 96;
/// The further scratch for the arguments of a task above the rows
inline constexpr int queued_level_bytes = 512;

/// The workspace for the two letters of a tile; see SeamExchange.
constexpr std::size_t seam_letter_bytes(std::size_t scalar_bytes) { return 16 * scalar_bytes; }

struct RedoList {
  Ledger* ledger = nullptr;     ///< Null unless the lean stage was a launch of its own
  Outcome* outcomes = nullptr;  ///< Null if there was no lean stage, so that all rows are to be done
  int tiles = 0;                ///< The tiles of a system, if each has an outcome of its own; otherwise 0

  TRISPIKE_INLINE Outcome& operator[](LineId line) const {
    return outcomes[tiles > 0 ? line.system * tiles + line.tile : line.system];
  }

  /// Whether the general stage takes this tile's rows.
  TRISPIKE_INLINE bool has_rows(LineId line) const {
    return outcomes == nullptr || (*this)[line] == Outcome::refused;
  }
  /// The list for steps that take whole systems. If tiles have outcomes of their own, those steps
  /// take every tile.
  TRISPIKE_INLINE RedoList of_systems() const { return tiles > 0 ? RedoList{} : *this; }
};

}  // namespace trispike::detail
