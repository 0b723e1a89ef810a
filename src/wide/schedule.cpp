#include "schedule.hpp"

#include "device_tuning.hpp"

namespace trispike::detail::wide {
namespace {

/// On a CPU, and in a reproducible solve, this depends on nothing but the size of a system.
bool is_whole(const MatrixShape& matrix, const Settings& settings, const Machine& machine) {
  const Index unknowns = matrix.steps * matrix.stairs.rows;
  if (is_short(matrix.stairs, matrix.steps) || settings.takes_leftovers) return true;
  if (settings.reproducible || unknowns > longest_run) return false;
  if (machine.is_gpu())
    return matrix.steps <= longest_whole_line &&
           settings.planned_systems * matrix.stairs.rows >= busy_threads;
  const bool is_chain = !matrix.is_ring && matrix.holders == 1;
  return unknowns <= host_whole_unknowns || (is_chain && matrix.stairs.reach() > widest_packed_reach);
}

std::size_t data_bytes(const MatrixShape& matrix, Index systems, const Machine& machine) {
  const Stairs stairs = matrix.stairs;
  return systems * matrix.steps * stairs.rows * (stairs.width() + Index{1}) * machine.number_bytes;
}

std::size_t device_budget(const MatrixShape& matrix, Index systems, const Settings& settings,
                          const Machine& machine) {
  if (settings.expects_few) return data_bytes(matrix, std::min<Index>(systems, warp_team_threads), machine);
  const std::size_t data = data_bytes(matrix, systems, machine);
  return std::clamp(data + data / 8, least_device_bytes, most_device_bytes);
}

/// The most workers that fit the budget. Half of it is theirs, however much the systems' own arrays take.
Index workers_within(std::size_t budget, ChunkShape shape, Index most) {
  const auto bytes_with = [&](Index workers) {
    shape.workers = workers;
    return Layout(shape).work_bytes;
  };
  const std::size_t limit = std::max(budget, bytes_with(1) + budget / 2);
  if (bytes_with(most) <= limit) return most;
  Index fitting = 1;
  while (most - fitting > 1) {
    const Index middle = (fitting + most) / 2;
    (bytes_with(middle) <= limit ? fitting : most) = middle;
  }
  return fitting;
}

Schedule on_gpu(ChunkShape shape, Index systems, std::size_t budget) {
  const Layout of_one(shape);
  const Level& lowest = of_one.levels[0];
  shape.by_teams = !shape.replays && needs_teams(lowest, lowest.runs * systems);
  const Index most_workers = Index{device_teams} * (shape.by_teams ? 1 : warp_team_threads);
  if (lowest.runs == 1 && shape.holders == 1) {
    // A worker takes a system through all its rounds, and then a later one.
    const Index room = std::clamp<Index>(budget / of_one.work_bytes, 1, most_workers);
    const Index turns = (systems - 1) / room + 1;
    shape.workers = shape.lines = (systems - 1) / turns + 1;
  } else {
    shape.lines = shape.holders > 1 ? systems : std::clamp<Index>(budget / 2 / of_one.work_bytes, 1, systems);
    shape.workers = workers_within(budget, shape, most_workers);
  }
  return {Layout(shape), (systems - 1) / shape.lines + 1, 1};
}

Schedule on_cpu(ChunkShape shape, Index systems, bool is_ragged, const Settings& settings,
                const Machine& machine) {
  const Index runs = shape.is_whole ? 1 : shape.steps / first_run_steps(shape.stairs);
  // Lanes that share factors must have the same run; and all lanes of an open run, the same length.
  const bool replays_one_matrix = shape.replays && shape.shares_factors;
  const bool fills_lanes = replays_one_matrix ? systems > host_scalar_runs
                                              : runs * systems > host_scalar_runs &&
                                                    shape.stairs.reach() <= widest_packed_reach &&
                                                    !(is_ragged && shape.is_ring);
  const bool takes_packs = machine.packs_round_alike ? fills_lanes : !settings.reproducible;
  shape.lanes = takes_packs ? machine.pack_lanes : 1;
  const bool can_fill = machine.packs_round_alike || !(is_ragged && shape.is_ring);
  shape.item_runs = can_fill ? shape.lanes : 1;
  shape.lines = shape.holders > 1    ? systems
                : replays_one_matrix ? shape.item_runs
                                     : std::min<Index>(systems, shape.item_runs);
  const Index chunks = (systems - 1) / shape.lines + 1;
  const bool apart = shape.holders == 1 && (runs == 1 || chunks >= settings.host_threads);
  shape.workers = apart ? 1 : settings.host_threads;
  return {Layout(shape), chunks,
          apart ? static_cast<int>(std::min<Index>(chunks, settings.host_threads)) : 1};
}

std::size_t workspace_bytes(const MatrixShape& matrix, const Settings& settings, const Machine& machine) {
  const std::size_t solving = make_schedule(Task::solve, matrix, settings, machine).work_bytes();
  if (!factors_once(matrix, settings, machine)) return solving;
  const Schedule factoring = make_schedule(Task::factor, matrix, settings, machine);
  const std::size_t replaying = make_schedule(Task::replay, matrix, settings, machine).work_bytes();
  return std::max(solving, factoring.kept_bytes() + std::max(factoring.work_bytes(), replaying));
}

}  // namespace

bool needs_teams(const Level& level, Index items) {
  if (level.stairs == Stairs{2, 2, 1}) return false;
  return items < busy_threads || level.form(Way::exchanges).front_words() > thread_front_words;
}

bool factors_once(const MatrixShape& matrix, const Settings& settings, const Machine& machine) {
  return matrix.is_shared && !settings.takes_leftovers &&
         settings.planned_systems > (machine.is_gpu() ? warp_team_threads : 2 * machine.pack_lanes);
}

Schedule make_schedule(Task task, const MatrixShape& matrix, const Settings& settings,
                       const Machine& machine) {
  ChunkShape shape{.stairs = matrix.stairs,
                   .steps = matrix.steps,
                   .is_ring = matrix.is_ring,
                   .number_bytes = machine.number_bytes,
                   .is_whole = is_whole(matrix, settings, machine),
                   .holders = matrix.holders,
                   .shares_factors = task != Task::solve && matrix.is_shared,
                   .replays = task == Task::replay};
  const Index systems = task == Task::factor && matrix.is_shared ? 1 : settings.planned_systems;
  if (!machine.is_gpu()) return on_cpu(shape, systems, matrix.is_ragged, settings, machine);
  if (task == Task::solve || matrix.is_shared)
    return on_gpu(shape, systems, device_budget(matrix, systems, settings, machine));
  // Only the kernels for whole systems keep factors for each, and those need no other memory of the layout.
  shape.lines = systems;
  return {Layout(shape), 1, 0};
}

std::size_t most_workspace_bytes(Stairs widest, Index steps, const Settings& settings, int holders,
                                 const Machine& machine) {
  std::size_t most = 0;
  // Where a CPU cuts no system, narrower ones take less, unless they go in packs and this one does not.
  const bool is_never_cut =
      !machine.is_gpu() && holders == 1 && is_whole({{1, 1, widest.rows}, steps, true}, settings, machine);
  for (int reach = widest.rows; reach <= widest.reach(); ++reach) {
    if (is_never_cut && reach != widest.reach() && reach != widest_packed_reach) continue;
    const auto see = [&](bool is_ring, bool is_ragged) {
      const MatrixShape matrix{{reach, reach, widest.rows}, steps,  is_ring, is_ragged,
                               holders == 1 && !is_ragged,  holders};
      most = std::max(most, workspace_bytes(matrix, settings, machine));
    };
    if (!is_never_cut) see(false, false);
    see(true, false);
    if (!machine.is_gpu() && holders == 1 && settings.planned_systems > 1) see(true, true);
  }
  if (machine.is_gpu()) {
    // The kernels for whole systems keep less than the matrix between their sweeps, but pad it.
    const MatrixShape matrix{widest, steps, false}, padded{widest, steps + 32, false};
    most = std::max(most, std::min(2 * data_bytes(padded, settings.planned_systems, machine),
                                   device_budget(matrix, settings.planned_systems, settings, machine)));
  }
  return outcome_bytes(settings) + most;
}

}  // namespace trispike::detail::wide
