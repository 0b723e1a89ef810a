// The tridiagonal solvers of cuSPARSE or rocSPARSE as contenders. Both go by cuSPARSE's names.
#pragma once

#include "vendor_library.hpp"

namespace perf {

/// Every routine that takes the workload as it lies in memory.
template <class Scalar>
std::vector<Contender> vendor_peers_of(const Workload<Kokkos::DefaultExecutionSpace, Scalar>& work) {
  using Array = typename Workload<Kokkos::DefaultExecutionSpace, Scalar>::Array;
  using Native = VendorScalar<Scalar>;
  const auto native = [](const Array& array) { return reinterpret_cast<Native*>(array.data()); };
  const int n = static_cast<int>(work.shape.rows), systems = static_cast<int>(work.shape.systems);
  Native *a = native(work.a), *b = native(work.b), *c = native(work.c), *x = native(work.x);
  const auto restore_x = [work] { work.copy_f_to_x(); };
  if (work.shape.interleaved && work.shape.shared) return {};
  if (systems == 1 || work.shape.shared) {
    return {vendor_contender("gtsv2", restore_x, TRISPIKE_ROUTINE(gtsv2, gtsv), n, systems, a, b, c, x, n),
            vendor_contender("gtsv2_nopivot", restore_x, TRISPIKE_ROUTINE(gtsv2_nopivot, gtsv_no_pivot), n,
                             systems, a, b, c, x, n)};
  }
  if (!work.shape.interleaved) {
    return {vendor_contender("StridedBatch", restore_x,
                             TRISPIKE_ROUTINE(gtsv2StridedBatch, gtsv_no_pivot_strided_batch), n, a, b, c, x,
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
    const auto add = [&](auto algorithm, auto... batch_stride) {
      peers.push_back(vendor_contender(
          name, restore_all, TRISPIKE_ROUTINE(gtsvInterleavedBatch, gtsv_interleaved_batch), algorithm, n,
          native(lower), native(diagonal), native(upper), x, systems, batch_stride...));
    };
#ifdef KOKKOS_ENABLE_CUDA
    add(static_cast<int>(peers.size()));
#else
    add(static_cast<rocsparse_gtsv_interleaved_alg>(rocsparse_gtsv_interleaved_alg_thomas + peers.size()),
        systems);
#endif
  }
  return peers;
}

}  // namespace perf
