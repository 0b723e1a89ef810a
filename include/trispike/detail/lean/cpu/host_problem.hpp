// A solve as a CPU's kernels see it.
#pragma once

#include <trispike/detail/backend/simd_pack.hpp>
#include <trispike/detail/form/form.hpp>
#include <trispike/detail/lean/cpu/panels.hpp>

namespace trispike::detail {

template <class Scalar>
inline constexpr int block_rows_of = host_block_rows(sizeof(typename Limits<Scalar>::Precision));

template <class Scalar>
inline constexpr PanelLimits panel_limits{sizeof(Scalar), sizeof(RealOf<Scalar>), pack_width<RealOf<Scalar>>};

/// What all panels of a solve share.
template <class Scalar>
struct HostProblem : Problem<Scalar> {
  Form<Scalar> form;
  PanelGrid grid;
  Elimination elimination;
};

}  // namespace trispike::detail
