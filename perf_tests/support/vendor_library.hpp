// Calls the routines of cuSPARSE or rocSPARSE, which differ in little but their names.
#pragma once

#ifdef KOKKOS_ENABLE_CUDA
#include <cusparse.h>
#else
#include <rocsparse/rocsparse.h>
#endif

#include <memory>
#include <stdexcept>

#include "workload.hpp"

namespace perf {

template <class Scalar, class S, class D, class C, class Z>
auto for_scalar(S s, D d, C c, Z z) {
  constexpr gallery::Kind kind = gallery::kind_of<Scalar>();
  return std::get<2 * kind.complex + !kind.single>(std::tuple(s, d, c, z));
}

#ifdef KOKKOS_ENABLE_CUDA
inline void check(cusparseStatus_t status) {
  if (status != CUSPARSE_STATUS_SUCCESS) throw std::runtime_error(cusparseGetErrorString(status));
}

inline cusparseHandle_t vendor_handle() {
  static cusparseHandle_t handle = nullptr;
  if (handle == nullptr) check(cusparseCreate(&handle));
  check(cusparseSetStream(handle, Kokkos::Cuda().cuda_stream()));
  return handle;
}

template <class Scalar>
using VendorScalar = decltype(for_scalar<Scalar>(float{}, double{}, cuComplex{}, cuDoubleComplex{}));

#define TRISPIKE_TYPED(name) \
  for_scalar<Scalar>(cusparseS##name, cusparseD##name, cusparseC##name, cusparseZ##name)
#define TRISPIKE_ROUTINE(cuda_name, rocm_name) \
  TRISPIKE_TYPED(cuda_name##_bufferSizeExt), TRISPIKE_TYPED(cuda_name)
#else
inline void check(rocsparse_status status) {
  if (status != rocsparse_status_success)
    throw std::runtime_error("rocSPARSE's status is " + std::to_string(status));
}

inline rocsparse_handle vendor_handle() {
  static rocsparse_handle handle = nullptr;
  if (handle == nullptr) check(rocsparse_create_handle(&handle));
  check(rocsparse_set_stream(handle, Kokkos::HIP().hip_stream()));
  return handle;
}

template <class Scalar>
using VendorScalar =
    decltype(for_scalar<Scalar>(float{}, double{}, rocsparse_float_complex{}, rocsparse_double_complex{}));

#define TRISPIKE_TYPED(name) \
  for_scalar<Scalar>(rocsparse_s##name, rocsparse_d##name, rocsparse_c##name, rocsparse_z##name)
#define TRISPIKE_ROUTINE(cuda_name, rocm_name) \
  TRISPIKE_TYPED(rocm_name##_buffer_size), TRISPIKE_TYPED(rocm_name)
#endif

/// The routine's buffer is allocated at the first prepare(), so that only one is held at a time.
template <class Size, class Solve, class... Arguments>
Contender vendor_contender(const std::string& name, const std::function<void()>& restore, Size size,
                           Solve solve, Arguments... arguments) {
  const auto buffer = std::make_shared<Kokkos::View<char*>>();
  const auto handle = vendor_handle();
  return {name, [=] { check(solve(handle, arguments..., buffer->data())); },
          [=] {
            restore();
            std::size_t bytes = 0;
            check(size(handle, arguments..., &bytes));
            if (buffer->size() < bytes) Kokkos::realloc(Kokkos::WithoutInitializing, *buffer, bytes);
          }};
}

}  // namespace perf
