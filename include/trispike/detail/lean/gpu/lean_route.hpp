// How the lean stage takes a batch on a GPU.
#pragma once

#include <trispike/detail/core/tile_grid.hpp>

namespace trispike::detail {

/// How a tile learns the unknowns on either side of it.
enum class Exchange {
  whole,   ///< Its lines are whole systems; see WholeKernel.
  line,    ///< From the tips of all tiles of the system; see LineExchange
  tails,   ///< From the tips of the tiles nearby; see TailExchange. Where that fails, the tile is deferred.
  records  ///< From the levels above the tiles. This is the second pass over deferred tiles.
};

struct LeanRoute {
  Exchange exchange;
  Grid grid;
  // See LineExchange.
  int share_lines = 1;
  bool is_shared_out = false;
  int lookahead = 1;  ///< See LeanKernel.
};

}  // namespace trispike::detail
