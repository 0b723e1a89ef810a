// The kernel of each kind, and its tuning cut down to what an architecture can launch.
#pragma once

#include <trispike/detail/dispatch/route.hpp>
#include <trispike/detail/general/redo_kernel.hpp>
#include <trispike/detail/lean/gpu/lean_kernel.hpp>

namespace trispike::detail {

/// The kernels of one scalar type under one tuning. `LeanForm` is the form of the lean stage.
template <class Scalar, class LeanForm, class GeneralForm, const Tuning& tuning>
struct Kernels {
  /// All lean kernels have partitions of one size, so that they give the same bits.
  static constexpr int lean_rows = tuning[KernelKind::lean_direct].rows;

  template <KernelKind kind, Exchange exchange>
  using Lean = LeanKernel<Scalar, lean_rows, kind == KernelKind::lean_staged, LeanForm, exchange>;

  template <KernelKind kind>
  using Rows = RowKernel<Scalar, tuning[kind].rows, kind == KernelKind::staged, GeneralForm>;
  using LevelMerge = std::conditional_t<GeneralForm::eliminations == EliminationSet::diffusion,
                                        DiffusionMerge<Scalar>, GivensMerge<Scalar>>;
  template <KernelKind kind>
  using General = RedoKernel<Scalar, Rows<kind>, LevelMerge>;

  template <KernelKind kind>
  static constexpr KernelLimits limits(const DeviceTraits& architecture = compiled_traits) {
    if constexpr (kind == KernelKind::staged || kind == KernelKind::direct) {
      KernelLimits result = Rows<kind>::limits_for(architecture, tuning[kind]);
      result.plan_scratch = General<kind>::plan_scratch;
      return result;
    } else {
      constexpr int scalar_bytes = sizeof(Scalar);
      constexpr int words = kind == KernelKind::lean_staged ? 4 * lean_rows + 3 : 10;
      KernelTuning fitted = fit_to(architecture, tuning[kind], words * scalar_bytes);
      fitted.rows = lean_rows;
      return {fitted, scalar_bytes, whole_scratch<kind>, architecture};
    }
  }

  static KernelSet on(const DeviceTraits& device, const DeviceTraits& architecture = compiled_traits) {
    KernelSet set{
        {{limits<KernelKind::lean_staged>(architecture), limits<KernelKind::lean_direct>(architecture),
          limits<KernelKind::lean_exchanging>(architecture), limits<KernelKind::staged>(architecture),
          limits<KernelKind::direct>(architecture)}},
        lean_scratch,
        tip_level_limits<Scalar>};
    for (KernelLimits& kernel : set.kernels.entries) kernel.device = device;
    return set;
  }

  /// Calls function.template operator()<kind, exchange>() for the lean kernel of a route.
  template <class Function>
  static auto with_lean_kernel(bool staged, Exchange exchange, const Function& function) {
    const auto in_layout = [&]<Exchange chosen>() {
      constexpr KernelKind direct =
          chosen == Exchange::whole ? KernelKind::lean_direct : KernelKind::lean_exchanging;
      return staged ? function.template operator()<KernelKind::lean_staged, chosen>()
                    : function.template operator()<direct, chosen>();
    };
    if (exchange == Exchange::whole) return in_layout.template operator()<Exchange::whole>();
    if (exchange == Exchange::line) return in_layout.template operator()<Exchange::line>();
    if (exchange == Exchange::tails) return in_layout.template operator()<Exchange::tails>();
    return in_layout.template operator()<Exchange::records>();
  }

 private:
  static std::size_t lean_scratch(bool staged, const LeanRoute& route) {
    return with_lean_kernel(staged, route.exchange, [&]<KernelKind kind, Exchange exchange>() {
      return Lean<kind, exchange>::plan_scratch(route).used();
    });
  }

  template <KernelKind kind>
  static ScratchPlan whole_scratch(TileShape shape) {
    LeanRoute route{Exchange::whole, {}};
    route.grid.shape = shape;
    route.grid.threads =
        ((shape.partitions() - 1) / compiled_traits.warp_threads + 1) * compiled_traits.warp_threads;
    return Lean<kind, Exchange::whole>::plan_scratch(route);
  }
};

}  // namespace trispike::detail
