// Which row kernel a batch gets on a GPU, and the workspace that it needs. These are pure functions of the
// batch and of the kernels' limits, so they can be tested for any device without one.
#pragma once

#include <trispike/detail/launch/schedule.hpp>

#include <optional>

namespace trispike::detail {

/// The row kernels of one scalar type and form, on one device.
struct KernelSet {
  ByKind<KernelLimits> kernels;
  bool shares_matrices;  ///< Whether the kernels for many columns and for replays are compiled
};

struct KernelChoice {
  KernelKind kind;
  Grid grid;
};

/// Whether so many right-hand sides of one matrix gain from kept factors, and one team of the kernel for many
/// columns can make them.
bool pays_to_keep_factors(Index rows, Index systems, const KernelLimits& columns);

/// The grid on which `replay` uses the factors that `columns` keeps, if that suits the batch.
std::optional<Grid> cut_for_replay(const Batch& batch, const KernelLimits& columns,
                                   const KernelLimits& replay);

/// A replay kernel is chosen only if the caller `can_keep_factors`.
KernelChoice choose_kernel(const Batch& batch, const KernelSet& set, bool can_keep_factors);

/// Levels<Scalar>::bytes
using LevelBytes = std::size_t (*)(Index systems, int tiles, int head_rows);

/// Enough for any layout and any sharing of the matrix. Only `one_matrix` gets room for its factors.
std::size_t workspace_for(Index rows, Index systems, bool one_matrix, const KernelSet& set,
                          LevelBytes level_bytes);

/// The workspace that the factors of the kernel for many columns take.
std::size_t kept_factor_bytes(const KernelLimits& columns);

}  // namespace trispike::detail
