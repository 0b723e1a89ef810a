// cuSPARSE's tridiagonal solvers as contenders.
#pragma once

#include <cusparse.h>

#include <memory>
#include <stdexcept>

#include "workload.hpp"

namespace perf {

inline void check(cusparseStatus_t status) {
  if (status != CUSPARSE_STATUS_SUCCESS) throw std::runtime_error(cusparseGetErrorString(status));
}

inline cusparseHandle_t cusparse() {
  static cusparseHandle_t handle = nullptr;
  if (handle == nullptr) check(cusparseCreate(&handle));
  check(cusparseSetStream(handle, Kokkos::Cuda().cuda_stream()));
  return handle;
}

template <class Scalar, class S, class D, class C, class Z>
auto for_scalar(S s, D d, C c, Z z) {
  constexpr gallery::Kind kind = gallery::kind_of<Scalar>();
  return std::get<2 * kind.complex + !kind.single>(std::tuple(s, d, c, z));
}

#define TRISPIKE_TYPED(name) \
  for_scalar<Scalar>(cusparseS##name, cusparseD##name, cusparseC##name, cusparseZ##name)
#define TRISPIKE_ROUTINE(name) TRISPIKE_TYPED(name##_bufferSizeExt), TRISPIKE_TYPED(name)

/// The routine's buffer is allocated at the first prepare(), so that only one is held at a time.
template <class Size, class Solve, class... Arguments>
Contender cusparse_contender(const std::string& name, const std::function<void()>& restore, Size size,
                             Solve solve, Arguments... arguments) {
  const auto buffer = std::make_shared<Kokkos::View<char*>>();
  const cusparseHandle_t handle = cusparse();
  return {name, [=] { check(solve(handle, arguments..., buffer->data())); },
          [=] {
            restore();
            std::size_t bytes = 0;
            check(size(handle, arguments..., &bytes));
            if (buffer->size() < bytes) Kokkos::realloc(Kokkos::WithoutInitializing, *buffer, bytes);
          }};
}

/// Every routine that takes the workload as it lies in memory.
template <class Scalar>
std::vector<Contender> peers_of(const Workload<Kokkos::Cuda, Scalar>& work) {
  using Array = typename Workload<Kokkos::Cuda, Scalar>::Array;
  using Native = decltype(for_scalar<Scalar>(float{}, double{}, cuComplex{}, cuDoubleComplex{}));
  const auto native = [](const Array& array) { return reinterpret_cast<Native*>(array.data()); };
  const int n = static_cast<int>(work.shape.rows), systems = static_cast<int>(work.shape.systems);
  Native *a = native(work.a), *b = native(work.b), *c = native(work.c), *x = native(work.x);
  const auto restore_x = [work] { work.copy_f_to_x(); };
  if (work.shape.interleaved && work.shape.shared) return {};
  if (systems == 1 || work.shape.shared) {
    return {cusparse_contender("gtsv2", restore_x, TRISPIKE_ROUTINE(gtsv2), n, systems, a, b, c, x, n),
            cusparse_contender("gtsv2_nopivot", restore_x, TRISPIKE_ROUTINE(gtsv2_nopivot), n, systems, a, b,
                               c, x, n)};
  }
  if (!work.shape.interleaved) {
    return {cusparse_contender("StridedBatch", restore_x, TRISPIKE_ROUTINE(gtsv2StridedBatch), n, a, b, c, x,
                               systems, n)};
  }
  const Array lower = work.allocate(true), diagonal = work.allocate(true), upper = work.allocate(true);
  const auto restore_all = [=] {
    Kokkos::deep_copy(lower, work.a);
    Kokkos::deep_copy(diagonal, work.b);
    Kokkos::deep_copy(upper, work.c);
    work.copy_f_to_x();
  };
  std::vector<Contender> peers;
  for (const char* name : {"InterleavedThomas", "InterleavedLU", "InterleavedQR"}) {
    peers.push_back(cusparse_contender(name, restore_all, TRISPIKE_ROUTINE(gtsvInterleavedBatch),
                                       static_cast<int>(peers.size()), n, native(lower), native(diagonal),
                                       native(upper), x, systems));
  }
  return peers;
}

#undef TRISPIKE_ROUTINE
#undef TRISPIKE_TYPED

}  // namespace perf
