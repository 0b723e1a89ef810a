// The dispatch: which row kernel a batch gets on a GPU, on which grid, and with how much workspace. These are
// pure functions of the batch and of the kernels' limits, so they can be tested for any device without one.
#pragma once

#include <trispike/detail/dispatch/tuning.hpp>
#include <trispike/detail/reduction/level_stack.hpp>

#include <optional>

namespace trispike::detail {

using KernelSet = ByKind<KernelLimits>;

struct KernelChoice {
  KernelKind kind;
  Grid grid;
};

KernelChoice choose_kernel(const Batch& batch, const KernelSet& set);

/// A workspace size that suffices for choose_kernel()'s choice in any layout.
std::size_t workspace_for(Index rows, Index systems, const KernelSet& set, const LevelLimits& levels);

}  // namespace trispike::detail
