#include <trispike/detail/dispatch/kernel_choice.hpp>

#include <algorithm>

namespace trispike::detail {

namespace {

using namespace choice_tuning;

bool is_one_pass(const KernelChoice& choice) { return choice.grid.tiles.value() == 1; }

bool keeps_heads(const KernelChoice& choice) { return choice.head_rows > 0; }

std::size_t workspace_limit(const Batch& batch, const KernelLimits& limits) {
  return batch.rows * batch.count() * limits.scalar_bytes * workspace_tenths_of_a_word / 10;
}

/// The longest heads that the tuning allows, and that leave the workspace within `room` if each takes
/// `bytes_of_a_row` more for each of its rows. The two heads of a line and the partitions that follow them
/// must not meet.
void add_heads(KernelChoice& choice, const Batch& batch, const KernelSet& set, std::size_t bytes_of_a_row,
               std::size_t room) {
  if (is_one_pass(choice) && !batch.is_share) return;
  const KernelLimits& limits = set.kernels[choice.kind];
  // A short system must be cut alike by every kernel.
  const int tuned =
      set.kernels[batch.rows > rows_with_fixed_bits ? choice.kind : KernelKind::direct].tuning.head_rows;
  const std::size_t affordable = (room - std::min(room, choice.workspace_bytes)) / bytes_of_a_row;
  const int rows = limits.tuning.rows;
  const int parts = std::min({static_cast<int>(std::min<std::size_t>(tuned, affordable)) / rows,
                              choice.grid.shape.parts / 2 - 1, max_head_parts});
  if (parts * rows < least_head_rows_for_a_byte * limits.scalar_bytes) return;
  choice.head_rows = parts * rows;
  choice.workspace_bytes += choice.head_rows * bytes_of_a_row;
  choice.finish_teams = league_for_heads(choice.grid, limits);
}

KernelChoice without_heads(KernelKind kind, const Batch& batch, const KernelSet& set) {
  const Grid grid = cut_rows(batch, set.kernels[kind]);
  return {kind, grid, 0, grid.teams, LevelStack::bytes(set.levels, batch.count(), grid.tiles.value())};
}

/// For a kind of kernel that is not a replay.
KernelChoice choice_of(KernelKind kind, const Batch& batch, const KernelSet& set,
                       std::size_t room = SIZE_MAX) {
  const KernelLimits& limits = set.kernels[kind];
  KernelChoice choice = without_heads(kind, batch, set);
  add_heads(choice, batch, set,
            head_bytes(1, limits.scalar_bytes) * batch.count() * choice.grid.tiles.value(),
            std::min(room, workspace_limit(batch, limits)));
  return choice;
}

/// A replay needs enough right-hand sides to pay for a launch that factors, and for the factors' workspace.
std::optional<KernelChoice> replay_of(KernelKind kind, const Batch& batch, const KernelSet& set,
                                      std::size_t room) {
  if (!set.shares_matrices || !batch.one_matrix || batch.is_share ||
      batch.rows * batch.count() < rows_to_keep_factors)
    return std::nullopt;
  const KernelLimits& limits = set.kernels[kind];
  KernelChoice choice = without_heads(kind, batch, set);
  const int tiles = choice.grid.tiles.value();
  choice.workspace_bytes += tiles * kept_tile_bytes(set);
  room = std::min(room, workspace_limit(batch, limits));
  if (choice.workspace_bytes > room || !factoring_grid(batch.rows, choice.grid, set)) return std::nullopt;
  add_heads(choice, batch, set, head_bytes(1, limits.scalar_bytes) * tiles, room);
  return choice;
}

/// The order of operations in a tile depends only on the rows of a partition. So a short system gets the same
/// bits from every kernel that takes it whole, in partitions of the size that the direct kernel has.
bool keeps_bits(const KernelChoice& choice, const Batch& batch, const KernelSet& set) {
  return batch.rows > rows_with_fixed_bits ||
         (is_one_pass(choice) &&
          set.kernels[choice.kind].tuning.rows == set.kernels[KernelKind::direct].tuning.rows);
}

/// Interleaved systems never take the kernel for many columns. Neighbouring threads read a shared matrix by
/// broadcast, so it is faster to factor it again for each column.
KernelChoice choose_for_interleaved(const Batch& batch, const KernelSet& set) {
  // A tall team holds more lines of a system that it takes whole, and so reads more at a time.
  const KernelChoice tall = choice_of(KernelKind::tall, batch, set);
  const bool is_taller =
      set.kernels[KernelKind::tall].tuning.rows > set.kernels[KernelKind::direct].tuning.rows;
  return is_taller && is_one_pass(tall) ? tall : choice_of(KernelKind::direct, batch, set);
}

/// Few teams of the kernel for many columns fit on a multiprocessor. So it pays only if nearly all their
/// threads have a partition, and if its tiles, which may be smaller, need no more passes than the staged
/// kernel's.
bool columns_pay(const KernelChoice& columns, const KernelChoice& staged, const KernelSet& set) {
  const bool full = columns.grid.shape.partitions() >=
                    least_share_for_columns * set.kernels[KernelKind::columns].tuning.threads;
  const bool as_few_passes =
      is_one_pass(columns) || (!is_one_pass(staged) && keeps_heads(columns) >= keeps_heads(staged));
  return columns.grid.columns > 1 && full && as_few_passes;
}

KernelChoice choose_for_contiguous(const Batch& batch, const KernelSet& set) {
  // A tiny batch is bound by latency, which staging only adds to.
  if (batch.rows * batch.count() <= rows_to_stage) return choice_of(KernelKind::direct, batch, set);
  const KernelChoice staged = choice_of(KernelKind::staged, batch, set);
  if (set.shares_matrices && set.columns_fit && batch.shared_axis >= 0) {
    const KernelChoice columns = choice_of(KernelKind::columns, batch, set);
    if (columns_pay(columns, staged, set) && keeps_bits(columns, batch, set)) return columns;
  }
  // A direct team holds more rows than a staged one, but reads contiguous systems more slowly. It is still
  // faster where it saves a second pass without heads or over two short tiles, the extra launches of a small
  // problem, or a team whose last warp is nearly idle.
  const Grid& grid = staged.grid;
  const bool small = grid.teams < teams_of_a_small_problem;
  const bool sparse = grid.threads > threads_of_a_small_team &&
                      100 * grid.shape.partitions() < least_percent_for_staged * grid.threads;
  const bool heads_pay =
      keeps_heads(staged) && (grid.tiles.value() > 2 || grid.tile_rows >= rows_of_a_full_tile);
  if (is_one_pass(staged) ? sparse && !small : small || !heads_pay) {
    const KernelChoice direct = choice_of(KernelKind::direct, batch, set);
    if (is_one_pass(direct)) return direct;
  }
  return staged;
}

KernelKind kind_without_replay(const Batch& batch, const KernelSet& set) {
  const KernelChoice fastest =
      batch.interleaved ? choose_for_interleaved(batch, set) : choose_for_contiguous(batch, set);
  return keeps_bits(fastest, batch, set) ? fastest.kind : KernelKind::direct;
}

}  // namespace

std::optional<KernelChoice> try_kernel(KernelKind kind, const Batch& batch, const KernelSet& set) {
  return is_replay(kind) ? replay_of(kind, batch, set, SIZE_MAX) : choice_of(kind, batch, set);
}

KernelChoice choose_kernel(const Batch& batch, const KernelSet& set, std::size_t room) {
  // Its partitions differ from the other kernels', so it takes every batch of these lengths.
  if (set.has_tiny_kernel && batch.rows <= set.kernels[KernelKind::tiny].tuning.rows) {
    Batch across = batch;
    across.interleaved = true;
    return without_heads(KernelKind::tiny, across, set);
  }
  const auto replay =
      replay_of(batch.interleaved ? KernelKind::direct_replay : KernelKind::staged_replay, batch, set, room);
  if (replay && keeps_bits(*replay, batch, set)) return *replay;
  return choice_of(kind_without_replay(batch, set), batch, set, room);
}

std::size_t workspace_for(Index rows, Index systems, bool one_matrix, bool is_share, const KernelSet& set) {
  const auto bytes_of = [&](KernelKind kind) -> std::size_t {
    const auto choice =
        try_kernel(kind, {rows, {systems, 1, 1}, -1, !is_staged(kind), one_matrix, is_share}, set);
    return choice ? choice->workspace_bytes : 0;
  };
  const std::size_t staged = bytes_of(KernelKind::staged);
  return std::max({staged, bytes_of(KernelKind::direct),
                   systems > 1 && staged > 0 ? bytes_of(KernelKind::columns) : 0,
                   bytes_of(KernelKind::staged_replay), bytes_of(KernelKind::direct_replay)});
}

std::optional<Grid> factoring_grid(Index rows, const Grid& replay, const KernelSet& set) {
  if (replay.shape.parts > max_kept_partitions) return std::nullopt;
  return cut_rows_into(one_system(rows), {1, replay.shape.parts}, set.kernels[KernelKind::columns]);
}

std::size_t kept_tile_bytes(const KernelSet& set) {
  const KernelLimits& columns = set.kernels[KernelKind::columns];
  return max_kept_partitions *
         (kept_bytes_before_state + kept_scalars_a_row * columns.tuning.rows * columns.scalar_bytes);
}

}  // namespace trispike::detail
