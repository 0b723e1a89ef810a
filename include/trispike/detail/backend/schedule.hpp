// How a batch is cut into tiles that a team can launch. These are pure functions, so they can be tested for
// any device without one.
#pragma once

#include <trispike/detail/backend/device_traits.hpp>
#include <trispike/detail/core/tile_grid.hpp>
#include <trispike/detail/core/tuning.hpp>
#include <trispike/detail/core/workspace.hpp>

#include <climits>
#include <optional>

namespace trispike::detail {

/// Lowers a tuning to launch bounds that are valid for the architecture: whole warps, and no more teams than
/// a multiprocessor has threads, slots and shared memory for. The compiler then caps the registers to match.
///
/// `thread_bytes` need only estimate a thread's scratch, since the schedule shrinks any team that takes more.
constexpr KernelTuning fit_to(const DeviceTraits& architecture, KernelTuning tuning, int thread_bytes) {
  const int warp_threads = architecture.warp_threads;
  const int largest =
      std::clamp(tuning.max_threads / warp_threads * warp_threads, warp_threads, max_team_threads);
  const int most_teams =
      std::min({architecture.threads / largest, architecture.teams,
                architecture.shared_bytes / std::min(largest * thread_bytes, architecture.team_bytes)});
  tuning.max_threads = largest;
  tuning.threads = std::clamp(tuning.threads, warp_threads, largest);
  if (tuning.resident_threads / largest > most_teams) tuning.resident_threads = most_teams * largest;
  tuning.resident_threads = std::max(tuning.resident_threads, largest);
  return tuning;
}

/// What the schedule must know of a kernel and of the device that runs it.
struct KernelLimits {
  KernelTuning tuning;
  int scalar_bytes;
  ScratchPlan (*plan_scratch)(TileShape);
  DeviceTraits device;
};

/// For a CPU that runs a team kernel: upper bounds on the bytes of a partition's state, and on its share of
/// the team scratch of a level's kernel. Memory that a kernel does not use is never touched.
inline constexpr std::size_t partition_state_bytes = 2048, partition_scratch_bytes = 1024;

/// A thread for each partition, rounded up to whole warps.
int threads_for(TileShape shape, const KernelLimits& limits);

/// The most scratch with which Kokkos will launch a team of this many threads.
std::size_t scratch_limit(int threads, const KernelLimits& limits);

/// Whether Kokkos will launch a team of this shape. Without `scratch_bytes`, the scratch is the amount
/// that `limits.plan_scratch` plans.
bool fits(TileShape shape, std::size_t scratch_bytes, const KernelLimits& limits);
bool fits(TileShape shape, const KernelLimits& limits);

/// A tile of whole systems of `parts` partitions each. It takes the multiple of `step` systems that leaves
/// the fewest threads idle in a team near the tuned size.
TileShape pack_lines(int parts, Index systems, const KernelLimits& limits, int step = 1,
                     int most_lines = schedule_tuning::max_contiguous_lines);

/// A bundle has all groups of interleaved lines, or else up to `most_in_a_bundle`; see Grid. The last bundle
/// may then have teams without a live line.
Grid make_grid(const Batch& batch, TileShape shape, int rows_per_part, int threads,
               int most_in_a_bundle = INT_MAX);

/// The number of partitions in each tile of a system that has `parts` of them, if a tile can hold `most`.
int balanced_parts(Index parts, int most);

/// The grid that suits a team kernel best.
Grid cut_rows(const Batch& batch, const KernelLimits& limits);

/// The grid of tiles of this shape, if a team can hold one.
std::optional<Grid> cut_rows_into(const Batch& batch, TileShape shape, const KernelLimits& limits);

/// The best grid if a tile's rows must depend on nothing but a system's length: it has at most `most_parts`
/// partitions in a line, which must fit a team.
Grid cut_rows_by_length(const Batch& batch, int most_parts, const KernelLimits& limits);

/// The grid for a level that has `tips` records for each system.
Grid cut_records(Index systems, int tips, const KernelLimits& limits);

}  // namespace trispike::detail
