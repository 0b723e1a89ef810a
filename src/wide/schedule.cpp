#include "schedule.hpp"

namespace trispike::detail::wide {

Schedule make_schedule(Stairs stairs, Index steps, bool is_ring, bool is_shared, const Settings& settings,
                       int holders, const Machine& machine) {
  const Index systems = settings.planned_systems;
  ChunkShape shape{stairs, steps, is_ring, 1, 1, 1, machine.number_bytes, holders};
  const Layout of_one(shape);
  const Index runs = of_one.levels[0].runs;
  if (holders > 1) {
    // Every rank must lay out its tips alike, whatever it knows of its own rows.
    shape.lines = systems;
    is_shared = false;
  } else if (machine.pack_lanes > 0) {
    shape.lines = std::min<Index>(systems, machine.pack_lanes);
  } else {
    shape.lines =
        std::clamp<Index>(device_chunk_bytes / (of_one.matrix_bytes + of_one.work_bytes), 1, systems);
    // Whole warps of systems keep the words of every warp aligned.
    if (shape.lines >= lines_to_align)
      shape.lines = (shape.lines + (shape.lines < systems ? 0 : warp_team_threads - 1)) / warp_team_threads *
                    warp_team_threads;
  }
  const bool takes_scalars =
      machine.packs_round_alike ? runs * shape.lines <= host_scalar_runs : settings.reproducible;
  shape.lanes = machine.pack_lanes == 0 || takes_scalars ? 1 : machine.pack_lanes;
  shape.matrix_lines = is_shared && shape.lanes == 1 ? 1 : shape.lines;
  const Index chunks = (systems - 1) / shape.lines + 1;
  const bool apart = machine.pack_lanes > 0 && (runs == 1 || chunks >= settings.host_threads);
  Schedule schedule{Layout(shape), chunks, is_shared,
                    apart ? static_cast<int>(std::min<Index>(chunks, settings.host_threads)) : 1};
  if (shape.lanes > 1 && of_one.depth == 1 && !is_shared && stairs.rows == 1 && stairs.reach >= 2 &&
      stairs.reach <= machine.widest_panel_band) {
    schedule.panel_chunks = static_cast<int>(std::min<Index>(chunks / schedule.slots, panel_packs));
    // A solve on fewer threads than were planned has larger panels, and must still fit.
    schedule.panel_bytes = HostScratch::rounded(std::min<Index>(chunks, panel_packs) * steps *
                                                (stairs.reach + 1) * shape.lanes * machine.number_bytes);
  }
  return schedule;
}

std::size_t most_workspace_bytes(Stairs widest, Index steps, const Settings& settings, int holders,
                                 const Machine& machine) {
  std::size_t most = 0;
  for (int reach = widest.rows; reach <= widest.reach; ++reach) {
    for (const bool is_ring : {false, true}) {
      most = std::max(most,
                      make_schedule({reach, widest.rows}, steps, is_ring, false, settings, holders, machine)
                          .workspace_bytes());
    }
  }
  return most;
}

}  // namespace trispike::detail::wide
