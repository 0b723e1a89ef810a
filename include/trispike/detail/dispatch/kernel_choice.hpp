// The dispatch: which row kernel a batch gets on a GPU, on which grid, and with how much workspace. These are
// pure functions of the batch and of the kernels' limits, so they can be tested for any device without one.
#pragma once

#include <trispike/detail/dispatch/tuning.hpp>
#include <trispike/detail/reduction/level_stack.hpp>

#include <optional>

namespace trispike::detail {

constexpr bool is_replay(KernelKind kind) {
  return kind == KernelKind::staged_replay || kind == KernelKind::direct_replay;
}
constexpr bool is_staged(KernelKind kind) {
  return kind == KernelKind::staged || kind == KernelKind::columns || kind == KernelKind::staged_replay;
}

/// The row kernels of one scalar type and form, on one device.
struct KernelSet {
  ByKind<KernelLimits> kernels;
  bool shares_matrices;  ///< Whether the kernels for many columns and for replays are compiled
  bool has_tiny_kernel;
  LevelLimits levels;
  bool columns_fit;  ///< Whether the kernel for many columns is small enough to solve with
};

/// All that a solve's launches need.
struct KernelChoice {
  KernelKind kind;
  Grid grid;
  int head_rows;     ///< The most rows of each spike's head that the first pass keeps, or 0
  int finish_teams;  ///< The league of a second pass that adds those heads
  std::size_t workspace_bytes;
};

/// Chooses for the batch. Heads and kept factors are chosen only as far as the workspace has `room` for them.
KernelChoice choose_kernel(const Batch& batch, const KernelSet& set, std::size_t room);

/// The grid and workspace for the batch with this kind of kernel, or nothing if a replay cannot take the
/// batch.
std::optional<KernelChoice> try_kernel(KernelKind kind, const Batch& batch, const KernelSet& set);

/// A workspace size that suffices for choose_kernel()'s choice in any layout, however the matrix is shared.
/// It includes room for kept factors only if `one_matrix` is set.
std::size_t workspace_for(Index rows, Index systems, bool one_matrix, bool is_share, const KernelSet& set);

/// The grid on which the kernel for many columns factors the tiles of a replay, if its teams can hold them.
std::optional<Grid> factoring_grid(Index rows, const Grid& replay, const KernelSet& set);

/// The room for the kept factors of one tile.
std::size_t kept_tile_bytes(const KernelSet& set);

}  // namespace trispike::detail
