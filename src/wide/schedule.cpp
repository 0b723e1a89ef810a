#include "schedule.hpp"

#include "copied/chain_copy.hpp"
#include "cut/merge_pool.hpp"
#include "device_tuning.hpp"
#include "host/pivoted_layout.hpp"
#include "host_tuning.hpp"
#include "queues.hpp"

namespace trispike::detail::wide {
namespace {

int fitted_run_steps(const MatrixShape& matrix, Index systems, bool is_narrow) {
  const Index rows = systems * matrix.steps * matrix.stairs.rows;
  if (is_narrow) {
    if (has_fixed_bits(matrix)) return fixed_band_rows;
    const Index multiple = staged_band_bytes / 8, filling = (rows / narrow_threads / multiple + 1) * multiple;
    return static_cast<int>(std::clamp<Index>(filling, shortest_narrow_run, longest_narrow_run));
  }
  const int chunk_rows = 2 * matrix.stairs.reach();
  const Index most = std::clamp(longest_narrow_run / chunk_rows, least_run_chunks, most_run_chunks);
  const Index chunks = has_fixed_bits(matrix) ? least_run_chunks : rows / chunk_rows / wanted_runs;
  return static_cast<int>(std::clamp<Index>(chunks, least_run_chunks, most)) * chunk_rows /
         matrix.stairs.rows;
}

/// The largest value of a member of the shape, from 1 up to `most`, with which the workspace is within a
/// limit.
Index most_within(std::size_t limit, ChunkShape shape, Index ChunkShape::*member, Index most) {
  const auto fits = [&](Index value) {
    shape.*member = value;
    return Layout(shape).work_bytes <= limit;
  };
  return largest_that(fits, most);
}

/// The triangles of all the runs that the device holds at once, or of all levels that can keep theirs, as far
/// as the room allows. One team of OpenBandKernel needs less than 16 runs do.
std::size_t merges_pool_bytes(const Layout& layout, std::size_t room) {
  const MergedTriangles triangles(layout, room);
  const int reach = layout.shape.stairs.reach(), bytes = layout.shape.number_bytes;
  const bool is_narrow = reach <= widest_unrolled_band;
  const Index staged = staged_words_of_team(layout.shape), team = is_narrow ? 16 : 1;
  const Index resident = is_narrow ? narrow_threads / 2 : staged > 0 ? split_merge_teams : device_teams;
  const Index runs = std::min(layout.items(layout.levels[0]), resident) + team;
  const std::size_t wanted =
      (std::max(runs * triangles.of_line, triangles.kept_words) + runs * staged) * bytes;
  return std::max<std::size_t>(team * (triangles.of_line + staged + 2 * staged_band_bytes * reach) * bytes,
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
  // Merged factors have memory of their own, and no rotations follow them.
  if (shape.merges && shape.shares_factors) return {Layout(shape), 1, 1};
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

bool is_long(const ChunkShape& shape) { return shape.steps * shape.stairs.rows > host_whole_unknowns; }

/// Whether this many runs, of all systems together, are better off in the lanes of packs than one at a time.
bool fills_lanes(const ChunkShape& shape, Index runs, Index lanes_of_all_threads) {
  const bool is_open = shape.is_ring || shape.holders > 1 || !shape.is_whole;
  if (shape.stairs.reach() > (is_open ? widest_packed_open_run : widest_packed_chain)) return false;
  // All lanes of an open run must have the same length.
  if (shape.is_ragged && shape.is_ring) return false;
  // Large runs are fast enough one at a time that no lane or thread should idle for the sake of packs.
  const bool are_large = shape.stairs.reach() > widest_packed_open_run || (shape.is_whole && is_long(shape));
  return are_large ? runs >= lanes_of_all_threads : runs > host_scalar_runs;
}

Schedule on_cpu(Task task, ChunkShape shape, bool is_shared, Index systems, const Settings& settings,
                const Machine& machine) {
  const Index runs = shape.is_whole ? 1 : shape.steps / first_run_steps(shape.stairs);
  // Where kept factors lie must not depend on the threads of a later plan.
  const Index threads = task == Task::solve ? settings.host_threads : typical_host_threads;
  // Lanes that share factors must have the same run.
  const bool replays_one_matrix = shape.replays && shape.shares_factors;
  const bool suits_packs = replays_one_matrix
                               ? systems > host_scalar_runs
                               : fills_lanes(shape, runs * systems, threads * machine.pack_lanes);
  const bool takes_packs = machine.packs_round_alike ? suits_packs : !settings.reproducible;
  shape.lanes = takes_packs ? machine.pack_lanes : 1;
  shape.takes_panels = true;
  if (machine.grouped_pool_bytes != nullptr && task == Task::solve && shape.is_whole && shape.lanes == 1)
    shape.pool_bytes = machine.grouped_pool_bytes(shape.stairs, shape.steps);
  const bool can_fill = machine.packs_round_alike || !(shape.is_ragged && shape.is_ring);
  shape.item_runs = can_fill ? shape.lanes : 1;
  shape.lines = shape.holders > 1    ? systems
                : replays_one_matrix ? shape.item_runs
                                     : std::min<Index>(systems, shape.item_runs);
  const Index chunks = (systems - 1) / shape.lines + 1;
  // All threads share the residual of one long chain.
  const bool has_shares = runs > 1 || (systems == 1 && is_long(shape));
  const bool apart = shape.holders == 1 && (!has_shares || chunks >= settings.host_threads);
  shape.workers = apart ? 1 : settings.host_threads;
  Schedule schedule{Layout(shape), chunks,
                    apart ? static_cast<int>(std::min<Index>(chunks, settings.host_threads)) : 1};
  if (task == Task::solve && is_shared && takes_packs && machine.packs_round_alike &&
      schedule.layout.depth == 1 && chunks >= Index{chunks_to_share_pivots} * schedule.copies)
    schedule.pivoted_bytes = PivotedLayout(shape).bytes();
  return schedule;
}

/// The kernels for whole systems keep less than the matrix between their sweeps, but pad it.
std::size_t whole_kernels_bytes(const MatrixShape& matrix, Index systems, const Machine& machine) {
  return 2 * data_bytes({matrix.stairs, matrix.steps + 32, false}, systems, machine);
}

/// Enough for the copies of all systems at once, as far as the budget allows.
std::size_t copies_bytes(MatrixShape matrix, const Settings& settings, const Machine& machine) {
  matrix.is_shared = false;
  const ChainCopy copy(matrix.with_steps(longest_copied_steps(matrix, machine)));
  const Index systems = settings.planned_systems;
  const auto of_copies = static_cast<double>(copy.bytes(systems, machine.number_bytes));
  return std::min(static_cast<std::size_t>(of_copies / share_of_copies) +
                      whole_kernels_bytes(copy.shape(), std::min<Index>(systems, warp_team_threads), machine),
                  device_budget(matrix, systems, settings, machine));
}

std::size_t replay_bytes(const MatrixShape& matrix, const Schedule& factoring, const Settings& settings,
                         const Machine& machine) {
  if (!factoring.layout.shape.merges)
    return make_schedule(Task::replay, matrix, settings, machine).work_bytes();
  const std::size_t of_column = ReplayedWords(factoring.layout).count * machine.number_bytes;
  const std::size_t budget = device_budget(matrix, settings.planned_systems, settings, machine);
  return std::max(of_column, std::min(of_column * settings.planned_systems, budget / 2));
}

/// A Factorisation has the workspace of a plan, and on a CPU may take packs where a solve does not.
std::size_t host_factoring_bytes(MatrixShape matrix, const Settings& settings, const Machine& machine) {
  std::size_t most = 0;
  for (const bool is_shared : {matrix.is_shared, false}) {
    matrix.is_shared = is_shared;
    for (const Task task : {Task::factor, Task::replay})
      most = std::max(most, make_schedule(task, matrix, settings, machine).work_bytes());
  }
  return most;
}

std::size_t workspace_bytes(const MatrixShape& matrix, const Settings& settings, const Machine& machine) {
  const auto of_rounds = [&](bool has_outcomes) {
    const Schedule schedule = make_schedule(Task::solve, matrix, settings, machine, has_outcomes);
    return std::max(schedule.work_bytes(), sorts_by_length(schedule)
                                               ? unmerged_schedule(matrix, settings, machine).work_bytes()
                                               : 0);
  };
  // Narrow runs with outcomes need no term here: most_workspace_bytes() also plans this matrix without plain
  // entries, which gives their schedule.
  std::size_t most =
      std::max(of_rounds(false), merges_leftovers(matrix, settings, machine) ? of_rounds(true) : 0);
  if (tries_copies(matrix, settings, machine)) most = std::max(most, copies_bytes(matrix, settings, machine));
  if (!machine.is_gpu() && matrix.holders == 1)
    most = std::max(most, host_factoring_bytes(matrix, settings, machine));
  const bool keeps_own = factors_once(matrix, settings, machine);
  const bool may_be_given = machine.is_gpu() && matrix.is_shared && !settings.takes_leftovers &&
                            !outruns_kept_factors(matrix, settings, machine);
  if (!keeps_own && !may_be_given) return most;
  const Schedule factoring = make_schedule(Task::factor, matrix, settings, machine);
  return std::max(most,
                  (keeps_own || factoring.layout.shape.merges ? factoring.kept_bytes() : 0) +
                      std::max(factoring.work_bytes(), replay_bytes(matrix, factoring, settings, machine)));
}

}  // namespace

std::size_t Schedule::kept_bytes() const {
  if (layout.shape.merges) return MergedFactors(layout).bytes(layout.shape.number_bytes);
  return (layout.shape.shares_factors ? 1 : chunks) * layout.kept_bytes;
}

bool needs_teams(const Level& level, Index items) {
  if (level.stairs == Stairs{2, 2, 1}) return false;
  return items < busy_threads || level.form(Way::exchanges).front_words() > thread_front_words;
}

Schedule make_schedule(Task task, const MatrixShape& matrix, const Settings& settings, const Machine& machine,
                       bool has_outcomes) {
  ChunkShape shape{.stairs = matrix.stairs,
                   .steps = matrix.steps,
                   .is_ring = matrix.is_ring,
                   .is_ragged = matrix.is_ragged,
                   .number_bytes = machine.number_bytes,
                   .is_whole = is_whole(matrix, settings, machine),
                   .holders = matrix.holders,
                   .shares_factors = task != Task::solve && matrix.is_shared,
                   .replays = task == Task::replay};
  const Index systems = task == Task::factor && matrix.is_shared ? 1 : settings.planned_systems;
  if (!machine.is_gpu()) return on_cpu(task, shape, matrix.is_shared, systems, settings, machine);
  const bool merges_left = has_outcomes && merges_leftovers(matrix, settings, machine);
  bool is_narrow = false;
  if (task == Task::solve ? merges_left || merges_tips(matrix, settings, machine)
                          : task == Task::factor && has_merged_factors(matrix, settings, machine)) {
    is_narrow = task == Task::solve && !has_outcomes && !settings.takes_leftovers &&
                has_narrow_runs(matrix, machine.widest_narrow);
    shape.merges = true;
    shape.is_whole = task == Task::solve && is_short_chain(matrix);
    shape.fitted_run = fitted_run_steps(matrix, systems, is_narrow);
    shape.stairs = shape.stairs.symmetric();
  }
  if (task == Task::solve || matrix.is_shared) {
    Schedule schedule =
        on_gpu(shape, systems,
               device_budget({shape.stairs.symmetric(), matrix.steps, false}, systems, settings, machine));
    schedule.has_narrow_runs = is_narrow;
    return schedule;
  }
  // Only the kernels for whole systems keep factors for each, and those need no other memory of the layout.
  shape.lines = systems;
  return {Layout(shape), 1, 0};
}

bool sorts_by_length(const Schedule& schedule) {
  const ChunkShape& shape = schedule.layout.shape;
  return shape.merges && shape.is_ragged && (shape.is_ring || shape.is_whole);
}

Schedule unmerged_schedule(const MatrixShape& matrix, const Settings& settings, const Machine& machine) {
  return make_schedule(Task::solve, matrix.with_steps(least_merged_steps(matrix, machine) - 1), settings,
                       machine);
}

std::size_t most_workspace_bytes(Stairs widest, Index steps, const Settings& settings, int holders,
                                 const Machine& machine) {
  std::size_t most = 0;
  // Where a CPU cuts no system, narrower ones take less, unless they go in packs or groups and this one does
  // not.
  const bool is_never_cut =
      !machine.is_gpu() && holders == 1 && is_whole({{1, 1, widest.rows}, steps, true}, settings, machine);
  for (int reach = widest.rows; reach <= widest.reach(); ++reach) {
    const bool is_limit = reach == widest_packed_open_run || reach == widest_packed_chain ||
                          reach == widest_grouped_exchanges || reach == widest_grouped_band;
    if (is_never_cut && reach != widest.reach() && !is_limit) continue;
    const auto see = [&](bool is_ring, bool is_ragged, bool has_plain_entries = true) {
      const MatrixShape matrix{{reach, reach, widest.rows}, steps,   is_ring,          is_ragged,
                               holders == 1 && !is_ragged,  holders, has_plain_entries};
      most = std::max(most, workspace_bytes(matrix, settings, machine));
    };
    see(false, false);
    see(true, false);
    if (!machine.is_gpu() && holders == 1 && settings.planned_systems > 1) see(true, true);
    if (!may_fit_runs(settings, machine)) continue;
    for (const bool is_ring : {false, true}) {
      see(is_ring, false, false);
      if (holders == 1) see(is_ring, true);
    }
    if (holders == 1) see(true, true, false);
  }
  if (machine.is_gpu()) {
    const MatrixShape matrix{widest, steps, false};
    most = std::max(most, std::min(whole_kernels_bytes(matrix, settings.planned_systems, machine),
                                   device_budget(matrix, settings.planned_systems, settings, machine)));
  }
  return outcome_bytes(settings) + most;
}

}  // namespace trispike::detail::wide
