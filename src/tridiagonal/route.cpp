#include <algorithm>
#include <bit>
#include <random>
#include <trispike/detail/dispatch/route.hpp>

namespace trispike::detail {
namespace {

using namespace route_tuning;

int ceil_div(Index n, Index divisor) { return static_cast<int>((n + divisor - 1) / divisor); }

/// The lines that make one row of an interleaved tile a cache line. A few groups of them are made equal.
int interleaved_lines(const Batch& batch, const KernelLimits& limits) {
  const Index widest = cache_line_bytes / limits.scalar_bytes, groups = (batch.extent[0] - 1) / widest + 1;
  return groups > max_balanced_groups ? static_cast<int>(widest) : ceil_div(batch.extent[0], groups);
}

/// The route of tiles of this shape, if a team can hold one.
std::optional<LeanRoute> lean_route_of(LeanRoute route, TileShape shape, const Batch& batch, KernelKind kind,
                                       const KernelSet& set) {
  const KernelLimits& limits = set.kernels[kind];
  route.grid = make_grid(batch, shape, limits.tuning.rows, threads_for(shape, limits),
                         route.exchange == Exchange::tails ? most_in_a_bundle : 1);
  route.lookahead =
      std::max(resident_league(route.grid, limits) *
                   (kind == KernelKind::lean_staged ? staged_lookahead : direct_lookahead) / 100,
               1);
  if (!fits(shape, set.lean_scratch(kind, route), limits)) return std::nullopt;
  return route;
}

/// Each system is a line of one tile, unless the tile's reads would then be narrow. That matters less than a
/// second launch if the device holds all teams at once, so such tiles are tried too if they `may_be_narrow`.
std::optional<LeanRoute> whole_route(const Batch& batch, KernelKind kind, const KernelSet& set,
                                     bool may_be_narrow) {
  const KernelLimits& limits = set.kernels[kind];
  if (batch.is_share || batch.rows > Index{limits.tuning.rows} * limits.tuning.max_threads)
    return std::nullopt;
  const int parts = ceil_div(batch.rows, limits.tuning.rows);
  int step = batch.interleaved ? interleaved_lines(batch, limits) : 1;
  // A team that fills a multiprocessor leaves no other to compute while it loads.
  const auto is_alone = [&](int lines) { return 2 * lines * parts > limits.tuning.resident_threads; };
  if (is_alone(step)) step = std::min(step, least_whole_row_bytes / limits.scalar_bytes);
  const int narrowest = least_light_row_bytes / limits.scalar_bytes;
  if (batch.is_light && is_alone(step) && !is_alone(narrowest)) step = narrowest;
  if (!fits({step, parts}, limits)) {
    if (!may_be_narrow) return std::nullopt;
    while (step * limits.scalar_bytes > least_small_row_bytes && !fits({step, parts}, limits)) step /= 2;
    if (!fits({step, parts}, limits)) return std::nullopt;
    const auto route = lean_route_of({Exchange::whole, {}}, {step, parts}, batch, kind, set);
    return route && resident_league(route->grid, limits) == route->grid.teams ? route : std::nullopt;
  }
  const TileShape shape = pack_lines(parts, batch.extent[0], limits, step, most_whole_lines);
  return lean_route_of({Exchange::whole, {}}, shape, batch, kind, set);
}

/// Every tile of a system must be resident at once, or teams give up waiting. Short systems have tiles of a
/// power of two partitions, so that the tree over them does the operations of a single tile's.
std::optional<LeanRoute> line_route(const Batch& batch, TileShape largest, KernelKind kind,
                                    const KernelSet& set) {
  const KernelLimits& limits = set.kernels[kind];
  const Index parts = (batch.rows - 1) / limits.tuning.rows + 1;
  const bool has_fixed_bits = batch.rows <= rows_with_fixed_bits;
  const int resident =
      limits.device.multiprocessors * (limits.tuning.resident_threads / limits.tuning.max_threads);
  const Index most_tiles =
      has_fixed_bits ? parts : std::clamp(resident / 2, least_line_tiles, most_line_tiles);
  if (batch.is_share || parts > most_tiles * largest.parts) return std::nullopt;

  const TileShape shape{largest.lines, has_fixed_bits ? static_cast<int>(std::bit_floor(0U + largest.parts))
                                                      : ceil_div(parts, ceil_div(parts, largest.parts))};
  const int tiles = ceil_div(parts, shape.parts);
  for (const bool is_shared_out : {false, true}) {
    int share_lines = is_shared_out ? ceil_div(shape.lines, tiles) : shape.lines;
    // The postcards of two lines fill a sector, which L2 writes faster than half of one.
    if (share_lines == 1 && shape.lines > 1 && 4 * tiles <= shape.partitions()) share_lines = 2;
    if (share_lines * tiles > threads_for(shape, limits)) continue;
    // A team that has a multiprocessor to itself gains nothing by waiting for a reply, if its tips are few.
    const bool is_small = tiles <= most_tiles_of_small_unshared &&
                          tiles * batch.count() <= Index{limits.device.multiprocessors} * shape.lines;
    if (!is_shared_out && !is_small &&
        tiles > (shape.lines > 1 ? most_tiles_of_lines_unshared : most_tiles_unshared))
      continue;
    if (const auto route =
            lean_route_of({Exchange::line, {}, share_lines, is_shared_out}, shape, batch, kind, set))
      return route;
  }
  return std::nullopt;
}

/// The general stage's kernel, where its tiles need not match the lean stage's. A direct team holds more rows
/// than a staged one, but reads contiguous systems slowly.
KernelKind general_kind_for(const Batch& batch, const KernelSet& set) {
  const KernelLimits &staged = set.kernels[KernelKind::staged], &direct = set.kernels[KernelKind::direct];
  // Systems of one partition are nearly interleaved, and staging would cost more than it saves.
  if (batch.interleaved || batch.rows <= direct.tuning.rows) return KernelKind::direct;
  if (batch.rows > rows_with_fixed_bits) {
    // Two staged tiles for a system just over one would leave many threads idle.
    const Index excess = batch.rows - Index{staged.tuning.rows} * staged.tuning.max_threads;
    const bool is_just_over = excess > 0 && excess * 8 <= batch.rows && !batch.is_share &&
                              staged.scalar_bytes >= least_direct_bytes;
    return is_just_over && fits({1, ceil_div(batch.rows, direct.tuning.rows)}, direct) ? KernelKind::direct
                                                                                       : KernelKind::staged;
  }
  // The order of operations in a tile depends only on the rows of a partition.
  const bool is_whole = fits({1, ceil_div(batch.rows, staged.tuning.rows)}, staged);
  return is_whole && staged.tuning.rows == direct.tuning.rows ? KernelKind::staged : KernelKind::direct;
}

/// The general stage's grid after Exchange::line. Interleaved tiles are made long enough for their tips to
/// split, and so are narrow, and the tiles of a system run side by side; see SeamExchange.
Grid waiting_grid(const Batch& batch, const KernelLimits& limits) {
  const Grid grid = cut_rows(batch, limits);
  if (!batch.interleaved || grid.tiles.value() == 1) return grid;
  const int rows = limits.tuning.rows;
  const TileShape shape{std::min(interleaved_lines(batch, limits), waiting_row_bytes / limits.scalar_bytes),
                        balanced_parts(ceil_div(batch.rows, rows), rows_of_a_waiting_tile / rows)};
  return fits(shape, limits) ? make_grid(batch, shape, rows, threads_for(shape, limits), 1) : grid;
}

/// Both stages take some tiles of a system, so their tiles must have the same rows.
std::optional<Route> tails_route(const Batch& batch, TileShape largest, KernelKind kind,
                                 const KernelSet& set) {
  const KernelKind general_kind = batch.interleaved ? KernelKind::direct : KernelKind::staged;
  const KernelLimits &lean = set.kernels[kind], &general = set.kernels[general_kind];
  const int step = std::max(lean.tuning.rows, general.tuning.rows);
  const int most_rows = largest.parts * lean.tuning.rows / step * step;
  if (most_rows == 0) return std::nullopt;
  const Index steps = (batch.rows - 1) / step + 1;
  for (int rows = balanced_parts(steps, most_rows / step) * step; rows > 0; rows -= step) {
    // Short contiguous shares of a rank fill a team together.
    const int parts = rows / lean.tuning.rows;
    int lines = static_cast<int>(
        batch.interleaved ? largest.lines : std::clamp<Index>(largest.parts / parts, 1, batch.extent[0]));
    const auto route_of_lines = [&] {
      return lean_route_of({Exchange::tails, {}}, {lines, parts}, batch, kind, set);
    };
    auto route = route_of_lines();
    while (!route && !batch.interleaved && (lines /= 2) > 0) route = route_of_lines();
    for (int general_lines = lines; route && general_lines > 0; general_lines /= 2) {
      if (const auto grid = cut_rows_into(batch, {general_lines, rows / general.tuning.rows}, general))
        return Route{*route, kind, general_kind, *grid};
    }
  }
  return std::nullopt;
}

Route best_route(const Batch& batch, const KernelSet& set, bool may_be_narrow) {
  if (set.has_tiny && batch.rows <= set.kernels[KernelKind::tiny].tuning.rows) {
    if (const auto route = whole_route(batch, KernelKind::tiny, set, may_be_narrow))
      return {*route, KernelKind::tiny, KernelKind::tiny, route->grid};
  }
  const KernelKind general = general_kind_for(batch, set);
  if (const auto route = whole_route(batch, general, set, may_be_narrow))
    return {*route, general, general, route->grid};

  const KernelKind kind = batch.interleaved ? KernelKind::lean_direct : KernelKind::lean_staged;
  const KernelLimits& limits = set.kernels[kind];
  const bool needs_line = batch.rows <= rows_with_fixed_bits && !batch.is_share;
  // Only a tuning that asks for more scratch than the device has goes on to narrower tiles and smaller teams.
  for (int threads = limits.tuning.threads; threads > 0; threads /= 2) {
    for (int lines = batch.interleaved ? std::min(interleaved_lines(batch, limits), threads) : 1; lines > 0;
         lines /= 2) {
      const TileShape largest{lines, threads / lines};
      if (const auto route = line_route(batch, largest, kind, set))
        return {*route, kind, general, waiting_grid(batch, set.kernels[general])};
      if (needs_line) continue;
      if (const auto route = tails_route(batch, largest, kind, set)) return *route;
    }
  }
  throw std::logic_error("trispike: no tile of " + std::to_string(batch.rows) +
                         " rows fits a team under this tuning");
}

/// The route that sizes a workspace for any batch of this layout. The widest tiles are the shortest.
Route planned_route(Index rows, Index systems, bool interleaved, bool is_share, const KernelSet& set) {
  const Index widest = cache_line_bytes / set.levels.kernel.scalar_bytes;
  return best_route({rows, {std::min(systems, widest), 1, 1}, interleaved, false, is_share}, set, false);
}

/// A workspace has this room whatever the order of the teams, which differs from batch to batch.
std::size_t room_for_seams(const Route& route, const KernelSet& set) {
  const Grid& grid = route.general_grid;
  const bool may_wait = grid.tiles.value() > 1 && grid.tile_rows >= least_rows_that_split;
  return may_wait ? seam_letter_bytes(set.levels.kernel.scalar_bytes) : 0;
}

std::size_t bytes_of(const Route& route, Index systems, bool is_share, const KernelSet& set) {
  ByteCounter counter;
  const LeanMemory memory(counter, route.lean.exchange, systems, route.lean.grid.tiles.value(),
                          set.levels.kernel.scalar_bytes);
  const int tiles = route.general_grid.tiles.value();
  if (tiles == 1) return HostScratch::rounded(counter.used());
  // The method decides whether the levels get launches of their own.
  const std::size_t of_levels = std::max(
      LevelStack::bytes(set.levels, systems, tiles),
      is_share ? 0
               : LevelStack::bytes(levels_within(route, set), systems, tiles, room_for_seams(route, set)));
  return std::max(counter.used(), memory.bytes_before_levels + of_levels);
}

Route general_route(KernelKind kind, const Grid& grid) { return {{Exchange::whole, grid}, kind, kind, grid}; }

Route route_of_longest_tiles(Batch batch, const KernelSet& set) {
  KernelLimits limits = set.kernels[KernelKind::direct];
  limits.tuning.threads = limits.tuning.max_threads;
  batch.interleaved = false;
  return general_route(KernelKind::direct, cut_rows(batch, limits));
}

}  // namespace

Route route_of_leftovers(const Batch& batch, const KernelSet& set, std::size_t workspace_bytes) {
  const KernelKind kind = general_kind_for(batch, set);
  const Route route = general_route(kind, cut_rows(batch, set.kernels[kind]));
  return bytes_of(route, batch.count(), false, set) <= workspace_bytes ? route
                                                                       : route_of_longest_tiles(batch, set);
}

std::size_t workspace_for_leftovers(Index rows, Index systems, const KernelSet& set) {
  return bytes_of(route_of_longest_tiles({rows, {systems, 1, 1}}, set), systems, false, set);
}

Route choose_route(const Batch& batch, const KernelSet& set, std::size_t workspace_bytes) {
  Route route = best_route(batch, set, true);
  if (bytes_of(route, batch.count(), batch.is_share, set) <= workspace_bytes) return route;
  // Under an unusual tuning, narrower tiles may be shorter too. The batch then takes the tiles that
  // were planned for.
  route = planned_route(batch.rows, batch.count(), batch.interleaved, batch.is_share, set);
  for (Grid* grid : {&route.lean.grid, &route.general_grid})
    *grid = make_grid(batch, grid->shape, grid->tile_rows / grid->shape.parts, grid->threads, 1);
  return route;
}

LevelLimits levels_within(const Route& route, const KernelSet& set) {
  const KernelLimits& general = set.kernels[route.general_kind];
  LevelLimits limits = set.levels;
  KernelTuning& tuning = limits.kernel.tuning;
  tuning.rows = queued_merge_tips;
  // The levels run in the general kernel's teams, whose size is fixed, so a level's tile should fill a team.
  tuning.threads = tuning.max_threads = tuning.resident_threads =
      std::min(tuning.max_threads, route.general_grid.threads);
  limits.kernel.device = general.device;
  limits.kernel.device.team_bytes = static_cast<int>(scratch_limit(route.general_grid.threads, general)) -
                                    queue_place_bytes - queued_level_bytes;
  return limits;
}

std::size_t seam_bytes(const Route& route, const KernelSet& set) {
  return route.general_grid.bundle.value() == 1 ? room_for_seams(route, set) : 0;
}

int resident_league(const Grid& grid, const KernelLimits& limits) {
  return std::min(grid.teams,
                  limits.device.multiprocessors * (limits.tuning.resident_threads / grid.threads));
}

std::size_t workspace_for(Index rows, Index systems, bool is_share, const KernelSet& set) {
  std::size_t most = 0;
  for (const bool interleaved : {false, true})
    most = std::max(
        most, bytes_of(planned_route(rows, systems, interleaved, is_share, set), systems, is_share, set));
  return most;
}

Signal fresh_salt() {
  thread_local std::mt19937_64 random{std::random_device{}()};
  return 2 * random();
}

}  // namespace trispike::detail
