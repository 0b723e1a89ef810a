// A CPU's kernels for bands and blocks of one scalar type, TRISPIKE_SCALAR. The build compiles this file once
// for each.
#pragma once

// A device compiler's pass would instantiate the algebra for SIMD vectors, which it cannot hold.
#if !defined(__CUDA_ARCH__) && !defined(__HIP_DEVICE_COMPILE__) && !defined(__SYCL_DEVICE_ONLY__)
#include <trispike/detail/wide/run_pack.hpp>

#include "host_launcher.hpp"
#include "spaces.hpp"
#include "whole/band_panel.hpp"

namespace trispike::detail::wide {

template <class N>
int HostKernels<N>::pack_lanes() {
  return RunPack<N>::lanes;
}

template <class N>
bool HostKernels<N>::packs_round_alike() {
  return has_fused_multiply_add;
}

/// Each of these is large, so they are kept apart.
template <class Runs, class AnyStairs>
[[gnu::noinline]] void attempt_apart(const Stage<typename Runs::Number>& stage, Phase phase, Index item) {
  run_attempt<Runs, AnyStairs>(stage, phase, item);
}

/// Short loops gain most from constant bounds. Complex numbers do four times the work in each turn, and gain
/// less.
template <class Runs, class... Fixed>
void attempt_by_first_of(const Stage<typename Runs::Number>& stage, Phase phase, Index item) {
  const bool is_done =
      ((Fixed::suit(stage.level.stairs) && (attempt_apart<Runs, Fixed>(stage, phase, item), true)) || ...);
  if (!is_done) attempt_apart<Runs, Stairs>(stage, phase, item);
}

template <class N>
void HostKernels<N>::run(const Stage<N>& stage, Phase phase, int round, Index item) {
  if (!is_of_attempt(phase))
    return may_run_with<Pentadiagonal>(stage, phase) ? run_checks<Pentadiagonal>(stage, phase, round, item)
                                                     : run_checks(stage, phase, round, item);
  if (stage.shape.lanes == 1) return attempt_apart<OneRun<N>, Stairs>(stage, phase, item);
  if constexpr (RealNumber<N>) {
    attempt_by_first_of<RunPack<N>, Pentadiagonal, FixedStairs<3, 1>, FixedStairs<4, 1>, FixedStairs<2, 2>,
                        FixedStairs<3, 3>>(stage, phase, item);
  } else {
    attempt_by_first_of<RunPack<N>, Pentadiagonal>(stage, phase, item);
  }
}

template <class N>
unsigned HostKernels<N>::solve_panel(const Stage<N>& stage, char* memory) {
  if constexpr (widest_panel_band == 4) {
    if (stage.level.stairs.reach == 4) return BandPanel<N, 4>::solve(stage, memory);
    if (stage.level.stairs.reach == 3) return BandPanel<N, 3>::solve(stage, memory);
  }
  return BandPanel<N, 2>::solve(stage, memory);
}

template struct HostKernels<StrictOf<TRISPIKE_SCALAR>>;

}  // namespace trispike::detail::wide
#endif
