// The row kernel of each kind, and its tuning cut down to what an architecture can launch.
#pragma once

#include <trispike/detail/dispatch/kernel_choice.hpp>
#include <trispike/detail/general/record_kernel.hpp>
#include <trispike/detail/general/row_kernel.hpp>

namespace trispike::detail {

template <class Scalar, KernelKind kind, int rows, class AnyForm>
using RowKernelOf = RowKernel<Scalar, rows, kind == KernelKind::staged, AnyForm>;

/// The limits of a kernel that is compiled for an architecture, on a device of just that architecture.
template <class Scalar, KernelKind kind, KernelTuning tuning, class AnyForm>
constexpr KernelLimits kernel_limits(const DeviceTraits& architecture) {
  // A thread has a node of the tree and its staged rows. An eighth more, and 12 bytes, cover the rest.
  constexpr int staged_words = kind == KernelKind::staged ? 4 * tuning.rows + 1 : 0;
  constexpr int words = TileScratch<Scalar>::node_words + staged_words;
  constexpr int scalar_bytes = sizeof(Scalar);
  KernelTuning fitted = fit_to(architecture, tuning, words * scalar_bytes * 9 / 8 + 12);
  return {fitted, scalar_bytes, RowKernelOf<Scalar, kind, tuning.rows, AnyForm>::plan_scratch, architecture};
}

/// The row kernels of one scalar type and form, under one tuning.
template <class Scalar, class AnyForm, const Tuning& tuning>
struct RowKernels {
  static KernelSet on(const DeviceTraits& device, const DeviceTraits& architecture = compiled_traits) {
    return {
        {limits<KernelKind::staged>(device, architecture), limits<KernelKind::direct>(device, architecture)}};
  }

 private:
  template <KernelKind kind>
  static KernelLimits limits(const DeviceTraits& device, const DeviceTraits& architecture) {
    KernelLimits result = kernel_limits<Scalar, kind, tuning[kind], AnyForm>(architecture);
    result.device = device;
    return result;
  }
};

}  // namespace trispike::detail
