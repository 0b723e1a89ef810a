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
  }
  const bool takes_scalars =
      machine.packs_round_alike ? runs * shape.lines <= host_scalar_runs : settings.reproducible;
  shape.lanes = machine.pack_lanes == 0 || takes_scalars ? 1 : machine.pack_lanes;
  shape.matrix_lines = is_shared && shape.lanes == 1 ? 1 : shape.lines;
  const Index chunks = (systems - 1) / shape.lines + 1;
  const bool apart = machine.pack_lanes > 0 && (runs == 1 || chunks >= settings.host_threads);
  return {Layout(shape), chunks, is_shared,
          apart ? static_cast<int>(std::min<Index>(chunks, settings.host_threads)) : 1};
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
