#include <trispike/detail/launch/kernel_choice.hpp>
#include <trispike/detail/tile/kept_factors.hpp>

#include <algorithm>

namespace trispike::detail {
namespace {

KernelChoice choice_of(KernelKind kind, const Batch& batch, const KernelSet& set) {
  return {kind, cut_rows(batch, set.kernels[kind])};
}

bool is_one_pass(const KernelChoice& choice) { return choice.grid.tiles.value() == 1; }

bool keeps_heads(const KernelChoice& choice, const KernelSet& set) {
  return head_rows_of(choice.grid, set.kernels[choice.kind].tuning.head_rows) > 0;
}

/// Neighbouring threads read a shared matrix by broadcast, so here it is faster to factor it for each column.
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

/// Few teams of the kernel for many columns are resident, so it pays only if they are nearly full, and if
/// its tiles, which may be smaller, cost no second pass.
bool columns_pay(const KernelChoice& columns, const KernelChoice& staged, const KernelSet& set) {
  const bool full = 8 * columns.grid.shape.lanes() >= 7 * set.kernels[KernelKind::columns].tuning.threads;
  const bool as_few_passes =
      is_one_pass(columns) || (!is_one_pass(staged) && keeps_heads(columns, set) >= keeps_heads(staged, set));
  return columns.grid.columns > 1 && full && as_few_passes;
}

KernelChoice choose_for_contiguous(const Batch& batch, const KernelSet& set) {
  // A few rows in all have no bandwidth to gain from staging, and only wait for it.
  if (batch.rows * batch.count() <= rows_to_stage) return choice_of(KernelKind::direct, batch, set);
  const KernelChoice staged = choice_of(KernelKind::staged, batch, set);
  if (set.shares_matrices && batch.shared_axis >= 0) {
    const KernelChoice columns = choice_of(KernelKind::columns, batch, set);
    if (columns_pay(columns, staged, set)) return columns;
  }
  // A direct team holds more rows. Its reads of contiguous systems are slower, but beat a second pass, the
  // extra launches of a small problem, and a team whose last warp is nearly idle.
  const Grid& grid = staged.grid;
  const bool small = grid.teams < teams_to_fill_device / 4;
  const bool sparse = grid.threads > 64 && 10 * grid.shape.lanes() < 7 * grid.threads;
  if (is_one_pass(staged) ? sparse && !small : small || !keeps_heads(staged, set)) {
    const KernelChoice direct = choice_of(KernelKind::direct, batch, set);
    if (is_one_pass(direct)) return direct;
  }
  return staged;
}

}  // namespace

bool pays_to_keep_factors(Index rows, Index systems, const KernelLimits& columns) {
  if (rows * systems < rows_to_keep_factors) return false;
  const Grid grid = cut_rows(one_system(rows), columns);
  return grid.tiles.value() == 1 && grid.shape.parts <= KeptFactors::max_parts;
}

std::optional<Grid> cut_for_replay(const Batch& batch, const KernelLimits& columns,
                                   const KernelLimits& replay) {
  if (!batch.one_matrix || !pays_to_keep_factors(batch.rows, batch.count(), columns)) return std::nullopt;
  const Grid grid = cut_rows(batch, replay);
  return grid.tiles.value() == 1 ? std::optional(grid) : std::nullopt;
}

KernelChoice choose_kernel(const Batch& batch, const KernelSet& set, bool can_keep_factors) {
  if (set.shares_matrices && can_keep_factors) {
    const KernelKind replay = batch.interleaved ? KernelKind::direct_replay : KernelKind::staged_replay;
    if (const auto grid = cut_for_replay(batch, set.kernels[KernelKind::columns], set.kernels[replay]))
      return {replay, *grid};
  }
  return batch.interleaved ? choose_for_interleaved(batch, set) : choose_for_contiguous(batch, set);
}

std::size_t workspace_for(Index rows, Index systems, bool one_matrix, const KernelSet& set,
                          LevelBytes level_bytes) {
  const auto bytes_of = [&](KernelKind kind, bool interleaved) {
    const Grid grid = cut_rows({rows, {systems, 1, 1}, -1, interleaved}, set.kernels[kind]);
    return level_bytes(systems, grid.tiles.value(), head_rows_of(grid, set.kernels[kind].tuning.head_rows));
  };
  const KernelLimits& columns = set.kernels[KernelKind::columns];
  const std::size_t staged = bytes_of(KernelKind::staged, false);
  return std::max(
      {staged, bytes_of(KernelKind::direct, true),
       systems > 1 && staged > 0 ? bytes_of(KernelKind::columns, false) : 0,
       one_matrix && pays_to_keep_factors(rows, systems, columns) ? kept_factor_bytes(columns) : 0});
}

std::size_t kept_factor_bytes(const KernelLimits& columns) {
  return KeptFactors::bytes(columns.scalar_bytes, columns.tuning.rows);
}

}  // namespace trispike::detail
