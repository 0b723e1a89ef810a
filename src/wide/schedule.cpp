#include "schedule.hpp"

#include "cut/merged_triangles.hpp"
#include "device_tuning.hpp"
#include "queues.hpp"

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

bool is_plain_chain(const MatrixShape& matrix) {
  return !matrix.is_ring && matrix.holders == 1 && matrix.has_plain_entries;
}

bool has_fixed_bits(const MatrixShape& matrix) {
  return matrix.steps <= (matrix.stairs.rows == 1 ? fixed_band_rows : fixed_block_steps);
}

bool may_fit_runs(const Settings& settings, const Machine& machine) {
  return machine.is_gpu() && !settings.reproducible && !settings.takes_leftovers;
}

/// A ring closes at its own length, and a merge needs 2K rows of it.
bool can_merge(const MatrixShape& matrix, const Machine& machine) {
  const int reach = matrix.stairs.reach();
  const bool is_tiny = matrix.is_ragged ? matrix.is_ring : matrix.steps * matrix.stairs.rows < 2 * reach;
  return reach <= machine.widest_merged && (!is_tiny || matrix.holders > 1);
}

/// The kernels for whole systems take as long for one line as for many. Cutting takes a time for its levels,
/// and more for each row. These are microseconds on an H100.
bool is_faster_cut(const MatrixShape& matrix, Index systems, const Machine& machine) {
  if (matrix.steps > longest_whole_line || !can_merge(matrix, machine))
    return matrix.steps > longest_whole_line;
  const double reach = matrix.stairs.reach(), rows = static_cast<double>(matrix.steps * matrix.stairs.rows);
  const bool is_narrow = has_narrow_runs(matrix, machine.widest_narrow);
  const double whole_row = is_narrow ? 0.35 : 0.2 + 0.02 * reach, levels = 80 + 35 * reach;
  const double cut_row = is_narrow ? 4.5e-5 * reach : 1.8e-5 * (reach + 3) * (reach + 3);
  return levels + cut_row * rows * static_cast<double>(systems) < whole_row * rows;
}

int fitted_run_steps(const MatrixShape& matrix, Index systems, const Machine& machine) {
  const Index rows = systems * matrix.steps * matrix.stairs.rows;
  if (has_narrow_runs(matrix, machine.widest_narrow)) {
    if (has_fixed_bits(matrix)) return fixed_band_rows;
    const Index multiple = staged_band_bytes / 8, filling = (rows / narrow_threads / multiple + 1) * multiple;
    return static_cast<int>(std::clamp<Index>(filling, shortest_narrow_run, longest_narrow_run));
  }
  const int chunk_rows = 2 * matrix.stairs.reach();
  const Index most = std::clamp(longest_narrow_run / chunk_rows, least_run_chunks, most_run_chunks);
  const Index chunks = has_fixed_bits(matrix) ? 2 * least_run_chunks : rows / chunk_rows / wanted_runs;
  return static_cast<int>(std::clamp<Index>(chunks, least_run_chunks, most)) * chunk_rows /
         matrix.stairs.rows;
}

/// A plain or ragged chain that is short, or one of many, stays whole.
bool merges_tips(const MatrixShape& matrix, const Settings& settings, const Machine& machine) {
  if (!may_fit_runs(settings, machine) || !can_merge(matrix, machine)) return false;
  const Index systems = settings.planned_systems;
  const bool stays_whole = has_fixed_bits(matrix) || (systems * matrix.stairs.rows >= busy_threads &&
                                                      !is_faster_cut(matrix, systems, machine));
  return !stays_whole || !(is_plain_chain(matrix) || matrix.is_ragged);
}

/// The largest value of a member of the shape, from 1 up to `most`, with which the workspace is within a
/// limit.
Index most_within(std::size_t limit, ChunkShape shape, Index ChunkShape::*member, Index most) {
  const auto fits = [&](Index value) {
    shape.*member = value;
    return Layout(shape).work_bytes <= limit;
  };
  if (fits(most)) return most;
  Index fitting = 1;
  while (most - fitting > 1) {
    const Index middle = (fitting + most) / 2;
    (fits(middle) ? fitting : most) = middle;
  }
  return fitting;
}

/// The triangles of all the runs that the device holds at once, or of all levels that can keep theirs, as far
/// as the room allows. One team of OpenBandKernel needs less than 16 runs do.
std::size_t merges_pool_bytes(const Layout& layout, std::size_t room) {
  const MergedTriangles triangles(layout, room);
  const int reach = layout.shape.stairs.reach(), bytes = layout.shape.number_bytes;
  const bool is_narrow = reach <= widest_unrolled_band;
  const Index team = is_narrow ? 16 : 1, resident = is_narrow ? narrow_threads / 2 : device_teams;
  const Index runs = std::min(layout.items(layout.levels[0]), resident) + team;
  const std::size_t wanted = std::max(runs * triangles.of_line, triangles.kept_words) * bytes;
  return std::max<std::size_t>(team * (triangles.of_line + 2 * staged_band_bytes * reach) * bytes,
                               std::min(room, wanted));
}

/// The systems' own arrays may take 3/5 of the budget, and the workers have the rest.
Schedule on_gpu(ChunkShape shape, Index systems, std::size_t budget) {
  // A narrower band must not get more workers than the symmetric one that was planned for.
  ChunkShape planned = shape;
  planned.stairs = shape.stairs.symmetric();
  const Layout of_one(planned);
  const Level& lowest = of_one.levels[0];
  shape.by_teams = shape.merges || (!shape.replays && needs_teams(lowest, lowest.runs * systems));
  const Index most_workers = Index{device_teams} * (shape.by_teams ? 1 : warp_team_threads);
  if (lowest.runs == 1 && shape.holders == 1 && !shape.merges) {
    // A worker takes a system through all its rounds, and then a later one.
    const Index room = std::clamp<Index>(budget / of_one.work_bytes, 1, most_workers);
    const Index turns = (systems - 1) / room + 1;
    shape.workers = shape.lines = (systems - 1) / turns + 1;
    return {Layout(shape), turns, 1};
  }
  shape.queue_bytes = sizeof(Queues);
  const Index room =
      shape.holders > 1 ? systems : most_within(budget / 5 * 3, shape, &ChunkShape::lines, systems);
  const Index chunks = (systems - 1) / room + 1;
  shape.lines = (systems - 1) / chunks + 1;
  const Layout of_lines(shape);
  const std::size_t own_bytes = of_lines.work_bytes - of_lines.pool_bytes;
  std::size_t pool = budget - std::min(own_bytes, budget / 5 * 3);
  if (shape.merges) pool = shape.pool_bytes = merges_pool_bytes(of_lines, pool);
  shape.workers = most_within(own_bytes + pool + 128, shape, &ChunkShape::workers, most_workers);
  return {Layout(shape), chunks, 1};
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

bool tries_whole_kernels(const MatrixShape& matrix, const Settings& settings, const Machine& machine) {
  if (!is_plain_chain(matrix) || matrix.stairs.reach() < 2) return false;
  if (!may_fit_runs(settings, machine)) return is_whole(matrix, settings, machine);
  return has_fixed_bits(matrix) || !is_faster_cut(matrix, settings.planned_systems, machine);
}

bool has_narrow_runs(const MatrixShape& matrix, int widest_narrow) {
  const int reach = matrix.stairs.reach();
  return matrix.stairs.rows == 1 && reach >= 2 && reach <= widest_narrow && matrix.has_plain_entries &&
         !matrix.is_ragged;
}

bool outruns_kept_factors(const MatrixShape& matrix, const Settings& settings, const Machine& machine) {
  return matrix.is_shared && may_fit_runs(settings, machine) && !has_fixed_bits(matrix) &&
         settings.planned_systems <= warp_team_threads;
}

bool needs_teams(const Level& level, Index items) {
  if (level.stairs == Stairs{2, 2, 1}) return false;
  return items < busy_threads || level.form(Way::exchanges).front_words() > thread_front_words;
}

bool factors_once(const MatrixShape& matrix, const Settings& settings, const Machine& machine) {
  // Factors round differently from merges, and the bits of a short system must not depend on its batch.
  if (has_fixed_bits(matrix) && merges_tips(matrix, settings, machine)) return false;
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
  if (task == Task::solve && merges_tips(matrix, settings, machine)) {
    shape.merges = true;
    shape.is_whole = false;
    shape.fitted_run = fitted_run_steps(matrix, systems, machine);
    shape.stairs = shape.stairs.symmetric();
  }
  if (task == Task::solve || matrix.is_shared)
    return on_gpu(shape, systems,
                  device_budget({shape.stairs.symmetric(), matrix.steps, false}, systems, settings, machine));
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
    const auto see = [&](bool is_ring, bool is_ragged, bool has_plain_entries = true) {
      const MatrixShape matrix{{reach, reach, widest.rows}, steps,   is_ring,          is_ragged,
                               holders == 1 && !is_ragged,  holders, has_plain_entries};
      most = std::max(most, workspace_bytes(matrix, settings, machine));
    };
    if (!is_never_cut) see(false, false);
    see(true, false);
    if (!machine.is_gpu() && holders == 1 && settings.planned_systems > 1) see(true, true);
    if (!may_fit_runs(settings, machine)) continue;
    for (const bool is_ring : {false, true}) {
      see(is_ring, false, false);
      if (holders == 1) see(is_ring, true);
    }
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
