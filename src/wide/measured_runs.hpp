// A CPU eliminates a whole chain or ring row by row, but the rows of its residual do not depend on one
// another. So the system is cut into runs for that phase alone, which SIMD lanes and threads share.
#pragma once

#include <optional>
#include <trispike/detail/wide/layout.hpp>

#include "host_tuning.hpp"

namespace trispike::detail::wide {

/// A layout for one chain's residual in packs of this many lanes, whose workers use the pool of `whole`. It
/// is empty if the chain is too short. `work` is the address of the workspace.
inline std::optional<Layout> with_measured_runs(const Layout& whole, int lanes, const char* work) {
  Layout cut = whole;
  Level& level = cut.levels[0];
  cut.shape.lanes = cut.shape.item_runs = lanes;
  const auto pack_bytes = static_cast<std::size_t>(lanes) * cut.shape.number_bytes;
  level.triangles = whole.pool + -reinterpret_cast<std::uintptr_t>(work + whole.pool) % pack_bytes;
  // The pool has room for a triangle of the whole chain, and each lane takes that for two runs.
  const Index most_steps =
      std::min<Index>(level.steps / (3 * lanes + 1), longest_measured_run / level.stairs.rows);
  if (most_steps * level.stairs.rows < Index{shortest_measured_run} * level.stairs.reach()) return {};
  level.run_steps = static_cast<int>(most_steps);
  level.runs = level.steps / level.run_steps;
  const std::size_t of_worker = (cut.triangle_words(level) + cut.front_words(level)) * pack_bytes;
  const auto fitting = static_cast<Index>((whole.pool + whole.pool_bytes - level.triangles) / of_worker);
  level.workers = static_cast<int>(std::min({fitting, cut.items(level), cut.shape.workers}));
  return level.workers > 0 ? std::optional(cut) : std::nullopt;
}

}  // namespace trispike::detail::wide
