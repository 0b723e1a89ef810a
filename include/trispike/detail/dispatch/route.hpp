// The route of a batch on a GPU: the kernels of both stages, their grids and their workspace. These are pure
// functions of the batch and of the kernels' limits, so they can be tested for any device without one.
#pragma once

#include <optional>
#include <trispike/detail/dispatch/tuning.hpp>
#include <trispike/detail/general/redo_list.hpp>
#include <trispike/detail/lean/gpu/lean_route.hpp>
#include <trispike/detail/reduction/level_stack.hpp>

namespace trispike::detail {

/// The kernels of one scalar type and form, on one device.
struct KernelSet {
  ByKind<KernelLimits> kernels;
  /// The scratch that the lean stage takes in a kernel of this kind
  std::size_t (*lean_scratch)(KernelKind, const LeanRoute&);
  LevelLimits levels;
  bool has_tiny;
};

/// In Exchange::whole, both stages have the same kernel and grid.
struct Route {
  LeanRoute lean;
  KernelKind lean_kind, general_kind;
  Grid general_grid;
};

/// The workspace must have the bytes of workspace_for().
Route choose_route(const Batch& batch, const KernelSet& set, std::size_t workspace_bytes = SIZE_MAX);

/// The route of the general stage alone, for Leftovers. In a small workspace it takes the longest tiles,
/// which read interleaved systems slowly.
Route route_of_leftovers(const Batch& batch, const KernelSet& set, std::size_t workspace_bytes);
/// The least workspace for route_of_leftovers().
std::size_t workspace_for_leftovers(Index rows, Index systems, const KernelSet& set);

/// The limits of the levels, where they run in the teams of a general kernel.
LevelLimits levels_within(const Route& route, const KernelSet& set);

/// The workspace of each tile of the general stage for its SeamExchange, or 0 if it has none.
std::size_t seam_bytes(const Route& route, const KernelSet& set);

/// As many teams of a grid as the device holds at once.
int resident_league(const Grid& grid, const KernelLimits& limits);

/// The arrays by which the lean stage's tiles talk to one another and to the general stage.
struct LeanMemory {
  Ledger* ledger;
  Outcome* outcomes;
  Postcard* postcards;
  /// Where the levels start. In Exchange::line they take the place of the postcards, which have been
  /// read by then.
  std::size_t bytes_before_levels;

  template <class Allocator>
  LeanMemory(Allocator& allocator, Exchange exchange, Index systems, int tiles, int scalar_bytes)
      : ledger(allocator.template allocate<Ledger>(1)),
        outcomes(allocator.template allocate<Outcome>(systems * (exchange == Exchange::tails ? tiles : 1))),
        bytes_before_levels(HostScratch::rounded(allocator.used())) {
    // A tip has at most 8 scalars, and a reply 2. A postcard carries 8 bytes.
    const int scalars = exchange == Exchange::whole ? 0 : exchange == Exchange::line ? 10 : 8;
    postcards = allocator.template allocate<Postcard>(systems * tiles * (scalars * scalar_bytes / 8));
    if (exchange == Exchange::tails) bytes_before_levels = HostScratch::rounded(allocator.used());
  }
};

/// A workspace size that suffices for the route of any layout.
std::size_t workspace_for(Index rows, Index systems, bool is_share, const KernelSet& set);

}  // namespace trispike::detail
