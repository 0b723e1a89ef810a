// How a batch of bands or blocks is cut into chunks, and how a CPU's threads share those.
#pragma once

#include <trispike/detail/wide/engine.hpp>

namespace trispike::detail::wide {

/// What the schedule must know of a scalar type and an execution space.
struct Machine {
  int number_bytes;
  int pack_lanes;          ///< 0 on a GPU
  bool packs_round_alike;  ///< Whether a lane of a pack rounds as a strict number does
  int widest_panel_band = 0;
};

struct Schedule {
  Layout layout;
  Index chunks;
  bool shares_factors;   ///< Whether the factors of the first chunk serve all
  int slots;             ///< The chunks that are in work at once. If it is 1, all threads work on each.
  int panel_chunks = 0;  ///< Those that a CPU's thread first tries as a BandPanel, or 0
  std::size_t panel_bytes = 0;

  std::size_t workspace_bytes() const {
    return (shares_factors ? 1 : slots) * layout.matrix_bytes + slots * (layout.work_bytes + panel_bytes);
  }
  std::size_t kept_bytes() const { return (shares_factors ? 1 : chunks) * layout.matrix_bytes; }
};

Schedule make_schedule(Stairs stairs, Index steps, bool is_ring, bool is_shared, const Settings& settings,
                       int holders, const Machine& machine);

/// The most that make_schedule() takes for any matrix that is no wider.
std::size_t most_workspace_bytes(Stairs widest, Index steps, const Settings& settings, int holders,
                                 const Machine& machine);

}  // namespace trispike::detail::wide
