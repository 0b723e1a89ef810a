// A CPU's kernels for bands and blocks of one scalar type, TRISPIKE_SCALAR. The build compiles this file
// once for each.
#pragma once

// A device compiler's pass would instantiate the algebra for SIMD vectors, which it cannot hold.
#if !defined(__CUDA_ARCH__) && !defined(__HIP_DEVICE_COMPILE__) && !defined(__SYCL_DEVICE_ONLY__)
#include "host/grouped_chain.hpp"
#include "host/shared_pivots.hpp"
#include "host/staged_rows.hpp"
#include "host_launcher.hpp"
#include "item_work.hpp"
#include "spaces.hpp"

namespace trispike::detail::wide {

template <class N>
int HostKernels<N>::pack_lanes() {
  return PackLanes<N>::count;
}

template <class N>
bool HostKernels<N>::packs_round_alike() {
  return has_fused_multiply_add;
}

/// Short loops gain most from constant bounds. Complex numbers do four times the work in each turn,
/// and gain less.
template <class N>
void HostKernels<N>::run(const Stage<N>& stage, Phase phase, Index item, Alone worker) {
  if constexpr (RealNumber<N>) {
    if (stage.shape().lanes == 1 && phase == Phase::expand && GroupedChain<PlainOf<N>>::solves(stage, item))
      return;
    if (stage.shape().lanes == 1)
      return work_alone<OneLane<N>, Unrolled<2, 1>, Unrolled<3, 1>, Unrolled<4, 1>, BlocksInPanels<>,
                        InPanels>(stage, phase, item, worker);
    work_alone<PackLanes<N>, WithSharedPivots, Pentadiagonal, Unrolled<3, 1>, Unrolled<4, 1>, Unrolled<2, 2>,
               Unrolled<3, 3>, InPanels>(stage, phase, item, worker);
  } else {
    if (stage.shape().lanes == 1) return work_alone<OneLane<N>, InPanels>(stage, phase, item, worker);
    work_alone<PackLanes<N>, WithSharedPivots, Unrolled<2, 1>, InPanels>(stage, phase, item, worker);
  }
}

template struct HostKernels<StrictOf<TRISPIKE_SCALAR>>;

}  // namespace trispike::detail::wide
#endif
