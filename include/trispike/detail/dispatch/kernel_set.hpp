// The row kernel of each kind, and its tuning cut down to what an architecture can launch.
#pragma once

#include <trispike/detail/dispatch/kernel_choice.hpp>
#include <trispike/detail/general/record_kernel.hpp>
#include <trispike/detail/general/row_kernel.hpp>

namespace trispike::detail {

/// Kept factors look the same for every form, so a replay kernel is compiled only for FactoredForm.
template <class Scalar, KernelKind kind, int rows, class AnyForm, Passes passes = Passes::all>
using RowKernelOf = RowKernel<Scalar, rows, is_staged(kind), kind == KernelKind::columns,
                              std::conditional_t<is_replay(kind), FactoredForm, AnyForm>, passes>;

/// The limits of a kernel that is compiled for an architecture, on a device of just that architecture.
template <class Scalar, KernelKind kind, KernelTuning tuning, class AnyForm>
constexpr KernelLimits kernel_limits(const DeviceTraits& architecture) {
  // A thread has a node of the tree and its staged rows. An eighth more, and 12 bytes, cover the rest.
  constexpr int staged_words = is_staged(kind) ? (is_replay(kind) ? 1 : 4) * tuning.rows + 1 : 0;
  constexpr int words = TileScratch<Scalar, is_replay(kind)>::node_words + staged_words;
  constexpr int scalar_bytes = sizeof(Scalar);
  KernelTuning fitted = fit_to(architecture, tuning, words * scalar_bytes * 9 / 8 + 12);
  return {fitted,       scalar_bytes,    RowKernelOf<Scalar, kind, tuning.rows, AnyForm>::plan_scratch,
          architecture, is_replay(kind), kind == KernelKind::columns};
}

/// The row kernels of one scalar type and form, under one tuning.
template <class Scalar, class AnyForm, const Tuning& tuning>
struct RowKernels {
  /// A functor's matrix is never known to be shared, and a shared ring takes the general form. So neither
  /// compiles the kernels for shared matrices, which saves the user's compile time.
  static constexpr bool shares_matrices = !reads_corners<AnyForm> && !requires(AnyForm form) {
    form.functors.any;
  };

  /// Only plain arrays earn the build time of the tiny kernel.
  static constexpr bool has_tiny_kernel = std::is_same_v<AnyForm, PlainForm>;

  /// A replay kernel must use the partition size of the kernel for many columns, which made the factors.
  static constexpr KernelTuning tuning_of(KernelKind kind) {
    return is_replay(kind) ? with_rows(tuning[kind], tuning[KernelKind::columns].rows) : tuning[kind];
  }

  static KernelSet on(const DeviceTraits& device, const DeviceTraits& architecture = compiled_traits) {
    return {
        {{limits<KernelKind::staged>(device, architecture), limits<KernelKind::direct>(device, architecture),
          limits<KernelKind::tall>(device, architecture), limits<KernelKind::columns>(device, architecture),
          limits<KernelKind::staged_replay>(device, architecture),
          limits<KernelKind::direct_replay>(device, architecture),
          limits<KernelKind::tiny>(device, architecture)}},
        shares_matrices,
        has_tiny_kernel,
        tip_level_limits<Scalar>,
        tuning[KernelKind::columns].rows * (ComplexNumber<Scalar> ? 2 : 1) <=
            choice_tuning::most_real_rows_for_columns};
  }

 private:
  template <KernelKind kind>
  static KernelLimits limits(const DeviceTraits& device, const DeviceTraits& architecture) {
    KernelLimits result = kernel_limits<Scalar, kind, tuning_of(kind), AnyForm>(architecture);
    result.device = device;
    return result;
  }
};

}  // namespace trispike::detail
