#include <trispike/detail/lean/cpu/panels.hpp>

#include <algorithm>
#include <limits>
#include <stdexcept>
#include <string>
#include <utility>

namespace trispike::detail {
namespace {

Index ceil_div(Index n, Index divisor) { return (n + divisor - 1) / divisor; }

bool fills_packs(Index lines, int width) { return 4 * lines >= 3 * ceil_div(lines, width) * width; }

/// The first axis along which few lanes stay empty, or else the longest. Long contiguous systems take their
/// own tiles if they can, since those follow one another in memory.
int lane_axis_of(const PanelGrid& grid, bool interleaved, int width) {
  if (interleaved && 2 * grid.extent[0] >= width) return 0;
  for (const int axis : {tile_axis, 0, 1, 2}) {
    if (fills_packs(grid.extent[axis], width)) return axis;
  }
  return static_cast<int>(std::max_element(grid.extent, grid.extent + tile_axis + 1) - grid.extent);
}

/// Tiles of equal length, which is a multiple of a block and at most `longest` less a block.
PanelGrid equal_tiles(const Batch& batch, const PanelLimits& limits, int longest) {
  const int block = host_block_rows(limits.real_bytes);
  // A pack reads neighbouring tiles at once. A power of two apart, they would share the cache's sets.
  const Index fewest = ceil_div(batch.rows, longest - block), lanes = host_least_lanes(limits.real_bytes);
  // If lanes are to take a system's own tiles, a few more tiles fill its last pack for free.
  const Index wanted =
      fills_packs(fewest, static_cast<int>(lanes)) ? ceil_div(fewest, lanes) * lanes : fewest;
  const Index tile_rows = ceil_div(ceil_div(batch.rows, wanted), block) * block;
  const Index tiles = ceil_div(batch.rows, tile_rows);
  if (tiles >= std::numeric_limits<int>::max())
    throw std::invalid_argument("trispike: a system needs " + std::to_string(tiles) +
                                " tiles, and the limit is 2^31 - 2");
  return {{batch.extent[0], batch.extent[1], batch.extent[2], tiles}, static_cast<int>(tile_rows), 0, false};
}

}  // namespace

Panel PanelGrid::operator[](Index number) const {
  Index index[tile_axis + 1] = {};
  const auto split_off = [&](Index count) {
    if (number < count) return std::exchange(number, 0);
    return std::exchange(number, number / count) % count;
  };
  index[lane_axis] = split_off(panels_along_lanes()) * lanes;
  for (int axis = 0; axis <= tile_axis; ++axis) {
    if (axis != lane_axis && (axis > 0 || columns == 1)) index[axis] = split_off(extent[axis]);
  }
  return {{{index[0], index[1], index[2]}},
          static_cast<int>(index[tile_axis]),
          static_cast<int>(std::min<Index>(lanes, extent[lane_axis] - index[lane_axis]))};
}

PanelGrid cut_tiles(const Batch& batch, const PanelLimits& limits, bool is_share) {
  assert(batch.rows > 0 && batch.count() > 0);
  const int block = host_block_rows(limits.real_bytes);
  if (batch.rows <= host_whole_rows) {
    PanelGrid grid{
        {batch.extent[0], batch.extent[1], batch.extent[2], 1}, static_cast<int>(batch.rows), 0, !is_share};
    const int head_rows = std::min(grid.tile_rows / host_rows_for_a_head_row / block * block,
                                   host_head_rows(limits.real_bytes));
    if (!is_share || head_rows < host_least_head_rows(limits.real_bytes)) return grid;
    // Heads are whole blocks.
    grid.tile_rows = static_cast<int>(ceil_div(batch.rows, block)) * block;
    grid.head_rows = head_rows;
    return grid;
  }
  PanelGrid grid = equal_tiles(batch, limits, host_tile_rows(limits.real_bytes));
  grid.head_rows = host_head_rows(limits.real_bytes);
  return grid;
}

PanelGrid cut_overlapping_tiles(const Batch& batch, const PanelLimits& limits) {
  assert(batch.rows > host_whole_rows);
  // The tiles of one system fill whole packs.
  const Index lanes = host_least_lanes(limits.real_bytes), block = host_block_rows(limits.real_bytes);
  const Index tiles = ceil_div(batch.rows, lanes * host_overlapping_tile_rows) * lanes;
  PanelGrid grid =
      equal_tiles(batch, limits, static_cast<int>((ceil_div(batch.rows, tiles * block) + 1) * block));
  grid.overlap = 2 * host_forgetting_rows;
  grid.tile_rows += grid.overlap;
  return grid;
}

void choose_lanes(PanelGrid& grid, bool interleaved, const PanelLimits& limits, std::size_t lane_bytes,
                  int threads) {
  const int width = limits.pack_width;
  grid.columns = 1;
  if (grid.lines() == 1) {
    grid.lanes = width;
    return;
  }
  grid.lane_axis = lane_axis_of(grid, interleaved, width);
  grid.interleaved = interleaved && grid.lane_axis == 0;
  const Index along = grid.extent[grid.lane_axis];
  const Index wanted =
      grid.interleaved ? std::min<Index>(host_row_bytes / limits.scalar_bytes,
                                         static_cast<Index>(host_panel_bytes / lane_bytes))
                       : std::max(host_least_lanes(limits.real_bytes), host_panel_entries / grid.tile_rows);
  // Panels of equal width, and the same number for each thread.
  const Index shares = ceil_div(threads, grid.lines() / along);
  const Index panels = ceil_div(ceil_div(along, std::max<Index>(wanted / width, 1) * width), shares) * shares;
  grid.lanes = static_cast<int>(ceil_div(ceil_div(along, panels), width) * width);
}

Index systems_in_turn(Index rows, const PanelLimits& limits, int threads) {
  if (rows <= host_whole_rows) return 0;
  const Index lanes = host_least_lanes(limits.real_bytes);
  const bool takes_own_tiles =
      fills_packs(cut_tiles(one_system(rows), limits, false).tiles(), limits.pack_width);
  const Index wanted = takes_own_tiles ? ceil_div(host_turn_rows, rows) : lanes;
  // A panel keeps g and two spikes.
  const Index fitting = threads * static_cast<Index>(host_panel_bytes) / (3 * limits.scalar_bytes * rows);
  return std::min(threads * wanted, takes_own_tiles || fitting < lanes ? fitting : fitting / lanes * lanes);
}

void gather_columns(PanelGrid& grid, const PanelLimits& limits, int threads) {
  if (grid.extent[0] == 1 || grid.extent[0] > host_panel_columns ||
      !fills_packs(grid.tiles(), limits.pack_width))
    return;
  PanelGrid gathered = grid;
  gathered.lane_axis = tile_axis;
  gathered.lanes = limits.pack_width;
  gathered.interleaved = false;
  gathered.columns = static_cast<int>(grid.extent[0]);
  if (gathered.count() >= threads) grid = gathered;
}

}  // namespace trispike::detail
