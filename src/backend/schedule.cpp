#include <trispike/detail/backend/schedule.hpp>

#include <algorithm>
#include <cassert>
#include <limits>
#include <numeric>
#include <stdexcept>
#include <string>

namespace trispike::detail {
namespace {

using namespace schedule_tuning;

Index ceil_div(Index n, Index divisor) { return (n + divisor - 1) / divisor; }

/// The most partitions that a team with this many lines can take: in whole warps, unless not even one fits.
int most_parts(int lines, int threads, const KernelLimits& limits) {
  const int warp = limits.device.warp_threads;
  while (threads > lines && !fits({lines, threads / lines}, limits)) threads -= threads > warp ? warp : 1;
  return std::max(threads / lines, 1);
}

int resident_teams(TileShape shape, const KernelLimits& limits) {
  return limits.tuning.resident_threads / threads_for(shape, limits);
}

/// The share of a multiprocessor's threads that have a partition.
double busy_share(TileShape shape, const KernelLimits& limits) {
  return static_cast<double>(resident_teams(shape, limits) * shape.partitions()) /
         limits.tuning.resident_threads;
}

TileShape contiguous_shape(Index parts, Index systems, const KernelLimits& limits,
                           int most_lines = max_contiguous_lines) {
  if (parts <= most_parts(1, limits.tuning.max_threads, limits))
    return pack_lines(static_cast<int>(parts), systems, limits, 1, most_lines);
  return {1, balanced_parts(parts, most_parts(1, limits.tuning.threads, limits))};
}

/// The relative time of a tile of whole interleaved systems, fitted to an H100. It grows if threads idle, if
/// reads are narrow (and more if they straddle sectors), and if teams are so large that few others compute
/// while one loads.
double interleaved_cost(TileShape shape, Index systems, const KernelLimits& limits) {
  const int bytes = shape.lines * limits.scalar_bytes;
  const Index alignment = std::gcd(Index{std::gcd(bytes, sector_bytes)}, systems * limits.scalar_bytes);
  const double busy = busy_share(shape, limits) * static_cast<double>(systems) /
                      static_cast<double>(ceil_div(systems, shape.lines) * shape.lines);
  const double lost_bytes =
      bytes_lost_in_a_read + static_cast<double>(sector_bytes - alignment) / misaligned_bytes_for_one_lost;
  return (1 - share_of_idle_threads + share_of_idle_threads / busy) * (1 + lost_bytes / bytes) *
         (1 + cost_of_a_lone_team / resident_teams(shape, limits));
}

/// The shape of a tile of interleaved systems, in which one row of all lines is one contiguous read. A tile
/// holds whole systems if a team can take half a cache line of them; or half a sector, for systems of up to
/// 512 rows, whose bits must not depend on the batch. Otherwise the systems take two passes, with tiles a
/// cache line wide.
TileShape interleaved_shape(Index parts, Index systems, const KernelLimits& limits) {
  const auto lines_in = [&](int bytes) {
    return static_cast<int>(std::clamp<Index>(bytes / limits.scalar_bytes, 1, systems));
  };
  const bool has_fixed_bits = parts * limits.tuning.rows <= rows_with_fixed_bits;
  TileShape best{lines_in(has_fixed_bits ? sector_bytes / 2 : cache_line_bytes / 2),
                 static_cast<int>(std::min<Index>(parts, limits.tuning.max_threads + 1))};
  if (!fits(best, limits)) {
    int lines = lines_in(cache_line_bytes);
    while (lines > 1 && !fits({lines, 1}, limits)) lines /= 2;
    const int threads = std::clamp(lines * rows_of_an_interleaved_tile / limits.tuning.rows,
                                   limits.tuning.threads, limits.tuning.max_threads);
    return {lines, balanced_parts(parts, most_parts(lines, threads, limits))};
  }
  double least = std::numeric_limits<double>::infinity();
  for (TileShape shape = best;
       shape.lines <= std::min<Index>(systems, max_interleaved_lines) && fits(shape, limits); ++shape.lines) {
    const double cost = interleaved_cost(shape, systems, limits);
    if (cost >= least) continue;
    least = cost;
    best = shape;
  }
  return best;
}

int checked_count(Index teams) {
  // Kokkos takes only leagues below CUDA's largest grid.
  if (teams >= std::numeric_limits<int>::max()) {
    throw std::invalid_argument("trispike: x needs " + std::to_string(teams) +
                                " teams, and the limit is 2^31 - 2");
  }
  return static_cast<int>(teams);
}

}  // namespace

int threads_for(TileShape shape, const KernelLimits& limits) {
  const int warp = limits.device.warp_threads;
  return static_cast<int>(ceil_div(shape.partitions(), warp)) * warp;
}

std::size_t scratch_limit(int threads, const KernelLimits& limits) {
  const KernelTuning& tuning = limits.tuning;
  return team_scratch_limit(threads, tuning.max_threads, tuning.resident_threads / tuning.max_threads,
                            limits.device);
}

bool fits(TileShape shape, std::size_t scratch_bytes, const KernelLimits& limits) {
  return shape.partitions() <= limits.tuning.max_threads &&
         scratch_bytes <= scratch_limit(threads_for(shape, limits), limits);
}

bool fits(TileShape shape, const KernelLimits& limits) {
  return shape.partitions() <= limits.tuning.max_threads &&
         fits(shape, limits.plan_scratch(shape).used(), limits);
}

TileShape pack_lines(int parts, Index systems, const KernelLimits& limits, int step, int most_lines) {
  TileShape best{step, parts};
  double best_score = 0;
  for (TileShape shape = best; shape.lines <= std::min<Index>(systems, most_lines) && fits(shape, limits);
       shape.lines += step) {
    const double score = busy_share(shape, limits) -
                         cost_of_a_warp * std::abs(threads_for(shape, limits) - limits.tuning.threads) /
                             limits.device.warp_threads;
    if (score > best_score) {
      best = shape;
      best_score = score;
    }
  }
  return best;
}

// Tiles are made equal in size, so that a system just over one tile does not leave a team nearly idle. With
// many tiles that matters less than whole warps.
int balanced_parts(Index parts, int most) {
  const Index tiles = ceil_div(parts, most);
  return tiles > max_balanced_tiles ? most : static_cast<int>(ceil_div(parts, tiles));
}

Grid make_grid(const Batch& batch, TileShape shape, int rows_per_part, int threads, int most_in_a_bundle) {
  assert(batch.rows > 0 && batch.count() > 0 && shape.partitions() <= threads);
  Grid grid{};
  grid.shape = shape;
  grid.threads = threads;
  grid.tile_rows = shape.parts * rows_per_part;
  const Index tiles = ceil_div(batch.rows, grid.tile_rows);
  Index groups[system_axes];
  for (int axis = 0; axis < system_axes; ++axis) {
    grid.extent[axis] = batch.extent[axis];
    groups[axis] = ceil_div(batch.extent[axis], axis == 0 ? shape.lines : 1);
  }
  const Index bundles = batch.interleaved ? ceil_div(groups[0], most_in_a_bundle) : groups[0],
              bundle = ceil_div(groups[0], bundles);
  grid.teams = checked_count(bundle * tiles * bundles * groups[1] * groups[2]);
  grid.tiles = Divisor(tiles);
  grid.bundle = Divisor(bundle);
  grid.bundles = Divisor(bundles);
  grid.across_axis_1 = Divisor(groups[1]);
  grid.by_lines = Divisor(shape.lines);
  grid.by_parts = Divisor(shape.parts);
  return grid;
}

Grid cut_rows(const Batch& batch, const KernelLimits& limits) {
  const Index parts = ceil_div(batch.rows, limits.tuning.rows);
  const TileShape shape = batch.interleaved ? interleaved_shape(parts, batch.extent[0], limits)
                                            : contiguous_shape(parts, batch.extent[0], limits);
  return make_grid(batch, shape, limits.tuning.rows, threads_for(shape, limits));
}

std::optional<Grid> cut_rows_into(const Batch& batch, TileShape shape, const KernelLimits& limits) {
  if (!fits(shape, limits)) return std::nullopt;
  return make_grid(batch, shape, limits.tuning.rows, threads_for(shape, limits));
}

Grid cut_rows_by_length(const Batch& batch, int most_parts, const KernelLimits& limits) {
  const Index parts = ceil_div(batch.rows, limits.tuning.rows);
  TileShape shape{1, balanced_parts(parts, most_parts)};
  assert(fits(shape, limits));
  if (batch.interleaved) {
    const Index wanted = std::min<Index>(batch.extent[0], cache_line_bytes / limits.scalar_bytes);
    while (shape.lines < wanted && fits({2 * shape.lines, shape.parts}, limits)) shape.lines *= 2;
  } else if (parts <= most_parts) {
    shape = pack_lines(shape.parts, batch.extent[0], limits);
  }
  return make_grid(batch, shape, limits.tuning.rows, threads_for(shape, limits));
}

Grid cut_records(Index systems, int tips, const KernelLimits& limits) {
  const TileShape shape = contiguous_shape(ceil_div(tips, limits.tuning.rows), systems, limits,
                                           std::max(max_contiguous_lines, limits.tuning.threads / 2));
  return make_grid({tips, {systems, 1, 1}}, shape, limits.tuning.rows, threads_for(shape, limits));
}

}  // namespace trispike::detail
