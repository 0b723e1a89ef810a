// How a CPU cuts a batch into panels. A panel is a run of equally spaced lines, which one thread solves
// together, one in each SIMD lane. Its lines are neighbouring systems along one axis, or neighbouring tiles
// of one system. A panel of tiles may also take a few systems that share their matrix, one in each pack.
#pragma once

#include <trispike/detail/core/tile_grid.hpp>
#include <trispike/detail/lean/cpu/tuning.hpp>

namespace trispike::detail {

/// The axis that counts a system's tiles, after those that count systems.
inline constexpr int tile_axis = system_axes;

struct Panel {
  Coordinates system;  ///< Of the first line, on the axes of the Batch
  int tile;            ///< Of the first line
  int lanes;
};

/// Some neighbouring packs of a panel.
struct PackRange {
  int first, end;

  int count() const { return end - first; }
};

struct PanelGrid {
  Index extent[system_axes + 1];
  int tile_rows;
  int head_rows;           ///< The most rows of a spike that a tile keeps
  bool has_whole_systems;  ///< Whether each line is a system, which no other tile or rank continues
  int lane_axis = 0;
  int lanes = 1;             ///< The lines of a full panel
  bool interleaved = false;  ///< Whether a panel's lines are closer in x than its rows
  int columns = 1;           ///< If more than 1, a panel has the same pack of tiles of each system on axis 0
  int overlap = 0;           ///< The rows that a tile shares with the next

  Index first_row(int tile) const { return Index{tile} * (tile_rows - overlap); }
  /// A system's place in the arrays, whose axes have been joined.
  Coordinates coordinates(Index id) const {
    const Index plane = id / extent[0];
    return {{id % extent[0], plane % extent[1], plane / extent[1]}};
  }

  int tiles() const { return static_cast<int>(extent[tile_axis]); }
  Index lines() const { return extent[0] * extent[1] * extent[2] * extent[tile_axis]; }
  Index panels_along_lanes() const { return (extent[lane_axis] - 1) / lanes + 1; }
  Index count() const { return lines() / extent[lane_axis] / columns * panels_along_lanes(); }

  /// Panels are counted along the lane axis first, and then along the others in their order.
  Panel operator[](Index number) const;

  LineId line_of(const Panel& panel, int lane, int column = 0) const {
    Index index[] = {panel.system.index[0] + column, panel.system.index[1], panel.system.index[2],
                     panel.tile};
    index[lane_axis] += lane;
    return {index[0] + extent[0] * (index[1] + extent[1] * index[2]), static_cast<int>(index[tile_axis])};
  }
};

/// What the choice of panels must know of a scalar type and of the build's SIMD width.
struct PanelLimits {
  int scalar_bytes, real_bytes, pack_width;
};

/// Cuts the rows into tiles, with panels of one line. The tiles depend on the number of rows alone, so no bit
/// of x depends on the rest of the batch or on the number of threads. `is_share` tells whether the systems
/// continue on other ranks.
PanelGrid cut_tiles(const Batch& batch, const PanelLimits& limits, bool is_share);

/// Cuts long chains into the tiles of OverlappingTiles, with panels of one line. These too depend on the
/// number of rows alone.
PanelGrid cut_overlapping_tiles(const Batch& batch, const PanelLimits& limits);

/// Widens the panels, for this many threads and for a scratch of `lane_bytes` a line.
void choose_lanes(PanelGrid& grid, bool interleaved, const PanelLimits& limits, std::size_t lane_bytes,
                  int threads);

/// How many contiguous systems of these rows this many threads take at a time, so that they can keep all
/// panels between the passes. It is 0 if the systems have no tiles, or if one alone is too long.
Index systems_in_turn(Index rows, const PanelLimits& limits, int threads);

/// Gives each panel all systems on axis 0, which must share their matrix, if they are few and if their tiles
/// alone keep the lanes and the threads busy.
void gather_columns(PanelGrid& grid, const PanelLimits& limits, int threads);

}  // namespace trispike::detail
