#include <trispike/detail/dispatch/kernel_choice.hpp>

#include <algorithm>

namespace trispike::detail {

KernelChoice choose_kernel(const Batch& batch, const KernelSet& set) {
  const KernelKind kind = batch.interleaved ? KernelKind::direct : KernelKind::staged;
  return {kind, cut_rows(batch, set[kind])};
}

std::size_t workspace_for(Index rows, Index systems, const KernelSet& set, const LevelLimits& levels) {
  const auto bytes_of = [&](bool interleaved) {
    return LevelStack::bytes(levels, systems,
                             choose_kernel({rows, {systems, 1, 1}, interleaved}, set).grid.tiles.value());
  };
  return std::max(bytes_of(false), bytes_of(true));
}

}  // namespace trispike::detail
