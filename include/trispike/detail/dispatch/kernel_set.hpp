// The kernel of each kind, and its tuning cut down to what an architecture can launch.
#pragma once

#include <trispike/detail/dispatch/route.hpp>
#include <trispike/detail/dispatch/whole_kernel.hpp>
#include <trispike/detail/general/redo_kernel.hpp>
#include <trispike/detail/lean/gpu/lean_kernel.hpp>

namespace trispike::detail {

/// The kernels of one scalar type under one tuning. `LeanForm` is the form of the lean stage.
template <class Scalar, class LeanForm, class GeneralForm, const Tuning& tuning>
struct Kernels {
  /// Short systems must have partitions of one size in every layout, so that they get the same bits.
  static constexpr int lean_rows = tuning[KernelKind::direct].rows;

  static constexpr bool has_tiny = std::is_same_v<LeanForm, PlainForm> || reads_corners<LeanForm>;

  template <KernelKind kind, Exchange exchange>
  using Lean = LeanKernel<Scalar, lean_rows, kind == KernelKind::lean_staged, LeanForm, exchange>;
  template <KernelKind kind>
  using Whole = WholeKernel<Scalar, tuning[kind].rows, kind == KernelKind::staged, LeanForm, GeneralForm>;

  template <KernelKind kind>
  using Rows = RowKernel<Scalar, tuning[kind].rows, kind == KernelKind::staged, GeneralForm>;
  using LevelMerge = std::conditional_t<GeneralForm::eliminations == EliminationSet::diffusion,
                                        DiffusionMerge<Scalar>, GivensMerge<Scalar>>;
  template <KernelKind kind>
  using General = RedoKernel<Scalar, Rows<kind>, LevelMerge>;

  template <KernelKind kind>
  static constexpr KernelLimits limits(const DeviceTraits& architecture = compiled_traits) {
    if constexpr (kind != KernelKind::lean_staged && kind != KernelKind::lean_direct) {
      KernelLimits result = Rows<kind>::limits_for(architecture, tuning[kind]);
      if constexpr (kind != KernelKind::tiny) result.plan_scratch = General<kind>::plan_scratch;
      return result;
    } else {
      constexpr int scalar_bytes = sizeof(Scalar);
      constexpr int words = kind == KernelKind::lean_staged ? 4 * lean_rows + 3 : 10;
      // Kokkos takes 8 bytes a thread, and the smallest team's notes take the rest.
      KernelTuning fitted = fit_to(architecture, tuning[kind], words * scalar_bytes + 24);
      fitted.rows = lean_rows;
      return {fitted, scalar_bytes, nullptr, architecture};
    }
  }

  static KernelSet on(const DeviceTraits& device, const DeviceTraits& architecture = compiled_traits) {
    KernelSet set{{{limits<KernelKind::lean_staged>(architecture),
                    limits<KernelKind::lean_direct>(architecture), limits<KernelKind::staged>(architecture),
                    limits<KernelKind::direct>(architecture), limits<KernelKind::tiny>(architecture)}},
                  lean_scratch,
                  tip_level_limits<Scalar>,
                  has_tiny};
    for (KernelLimits& kernel : set.kernels.entries) kernel.device = device;
    return set;
  }

  /// Calls function.template operator()<kind>() for a kernel of whole systems.
  template <class Function>
  static auto with_whole_kernel(KernelKind kind, const Function& function) {
    if constexpr (has_tiny) {
      if (kind == KernelKind::tiny) return function.template operator()<KernelKind::tiny>();
    }
    return kind == KernelKind::staged ? function.template operator()<KernelKind::staged>()
                                      : function.template operator()<KernelKind::direct>();
  }

  /// Calls function.template operator()<kind, exchange>() for a lean kernel whose tiles exchange tips.
  template <class Function>
  static auto with_lean_kernel(KernelKind kind, Exchange exchange, const Function& function) {
    const auto in_layout = [&]<Exchange chosen>() {
      return kind == KernelKind::lean_staged
                 ? function.template operator()<KernelKind::lean_staged, chosen>()
                 : function.template operator()<KernelKind::lean_direct, chosen>();
    };
    if (exchange == Exchange::line) return in_layout.template operator()<Exchange::line>();
    if (exchange == Exchange::tails) return in_layout.template operator()<Exchange::tails>();
    return in_layout.template operator()<Exchange::records>();
  }

 private:
  static std::size_t lean_scratch(KernelKind chosen, const LeanRoute& route) {
    if (route.exchange == Exchange::whole) {
      return with_whole_kernel(chosen, [&]<KernelKind kind>() {
        return Whole<kind>::plan_lean_scratch(route.grid.shape, route.grid.threads).used();
      });
    }
    return with_lean_kernel(chosen, route.exchange, [&]<KernelKind kind, Exchange exchange>() {
      return Lean<kind, exchange>::plan_scratch(route).used();
    });
  }
};

}  // namespace trispike::detail
