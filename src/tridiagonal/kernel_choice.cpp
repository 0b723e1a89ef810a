#include <trispike/detail/tridiagonal/gpu/kernel_choice.hpp>

#include <algorithm>

namespace trispike::detail {

KernelChoice choice_of(KernelKind kind, const Batch& batch, const KernelSet& set) {
  const KernelLimits& limits = set.kernels[kind];
  const Grid grid = cut_rows(batch, limits);
  const int head_rows = head_rows_of(grid, limits.tuning.head_rows);
  return {kind, grid, head_rows, head_rows > 0 ? league_for_heads(grid, limits) : grid.teams,
          LevelStack::bytes(set.levels, batch.count(), grid.tiles.value(),
                            head_bytes(head_rows, limits.scalar_bytes))};
}

namespace {

using namespace choice_tuning;

bool is_one_pass(const KernelChoice& choice) { return choice.grid.tiles.value() == 1; }

bool keeps_heads(const KernelChoice& choice) { return choice.head_rows > 0; }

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
  const auto reads_sectors = [&](const KernelChoice& choice) {
    return choice.grid.shape.lines >=
           std::min<Index>(sector_bytes / set.kernels[choice.kind].scalar_bytes, batch.extent[0]);
  };
  const KernelChoice direct = choice_of(KernelKind::direct, batch, set);
  if (reads_sectors(direct)) return direct;
  const KernelChoice tall = choice_of(KernelKind::tall, batch, set);
  return is_one_pass(tall) && reads_sectors(tall) ? tall : direct;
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
  // faster where it saves a full second pass, the extra launches of a small problem, or a team whose last
  // warp is nearly idle.
  const Grid& grid = staged.grid;
  const bool small = grid.teams < teams_of_a_small_problem;
  const bool sparse = grid.threads > threads_of_a_small_team &&
                      100 * grid.shape.partitions() < least_percent_for_staged * grid.threads;
  if (is_one_pass(staged) ? sparse && !small : small || !keeps_heads(staged)) {
    const KernelChoice direct = choice_of(KernelKind::direct, batch, set);
    if (is_one_pass(direct)) return direct;
  }
  return staged;
}

/// The workspace for the factors of one matrix. It is zero unless this many right-hand sides gain from them,
/// and one team of the kernel for many columns can make them.
std::size_t kept_factor_bytes(Index rows, Index systems, const KernelSet& set) {
  if (!set.shares_matrices || rows * systems < rows_to_keep_factors) return 0;
  const KernelLimits& columns = set.kernels[KernelKind::columns];
  const Grid grid = cut_rows(one_system(rows), columns);
  if (grid.tiles.value() > 1 || grid.shape.parts > max_kept_partitions) return 0;
  return max_kept_partitions *
         (kept_bytes_before_state + kept_scalars_a_row * columns.tuning.rows * columns.scalar_bytes);
}

}  // namespace

std::optional<KernelChoice> try_kernel(KernelKind kind, const Batch& batch, const KernelSet& set) {
  if (!is_replay(kind)) return choice_of(kind, batch, set);
  const std::size_t bytes = batch.one_matrix ? kept_factor_bytes(batch.rows, batch.count(), set) : 0;
  if (bytes == 0) return std::nullopt;
  KernelChoice replay = choice_of(kind, batch, set);
  replay.workspace_bytes = bytes;
  return is_one_pass(replay) ? std::optional(replay) : std::nullopt;
}

KernelChoice choose_kernel(const Batch& batch, const KernelSet& set, std::size_t room_for_factors) {
  const auto replay =
      try_kernel(batch.interleaved ? KernelKind::direct_replay : KernelKind::staged_replay, batch, set);
  if (replay && replay->workspace_bytes <= room_for_factors && keeps_bits(*replay, batch, set))
    return *replay;
  const KernelChoice fastest =
      batch.interleaved ? choose_for_interleaved(batch, set) : choose_for_contiguous(batch, set);
  return keeps_bits(fastest, batch, set) ? fastest : choice_of(KernelKind::direct, batch, set);
}

std::size_t workspace_for(Index rows, Index systems, bool one_matrix, const KernelSet& set) {
  const auto bytes_of = [&](KernelKind kind, bool interleaved) {
    return choice_of(kind, {rows, {systems, 1, 1}, -1, interleaved}, set).workspace_bytes;
  };
  const std::size_t staged = bytes_of(KernelKind::staged, false);
  return std::max({staged, bytes_of(KernelKind::direct, true),
                   systems > 1 && staged > 0 ? bytes_of(KernelKind::columns, false) : 0,
                   one_matrix ? kept_factor_bytes(rows, systems, set) : 0});
}

}  // namespace trispike::detail
