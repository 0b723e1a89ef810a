// The solvers that ours is measured against.
#pragma once

#include "host_peers.hpp"

#ifdef TRISPIKE_HAS_VENDOR_PEERS
#include "gpu_peers.hpp"
#endif

namespace perf {

/// The loop that applications write: a thread a system, without pivoting.
template <class Exec, class Scalar>
Contender thomas_contender(const Workload<Exec, Scalar>& work) {
  const auto upper = work.allocate(true);
  const std::int64_t n = work.shape.rows, step = work.locate(0).step;
  const auto solve = KOKKOS_LAMBDA(std::int64_t system) {
    std::int64_t i = step == 1                ? system * n
                     : work.shape.planes == 1 ? system
                                              : system / step * n * step + system % step;
    Scalar c(0), x(0);
    for (std::int64_t row = 0; row < n; ++row, i += step) {
      const Scalar inverse = Scalar(1) / (work.b(i) - work.a(i) * c);
      upper(i) = c = work.c(i) * inverse;
      work.x(i) = x = (work.f(i) - work.a(i) * x) * inverse;
    }
    i -= step;
    for (std::int64_t row = n - 1; row > 0; --row) {
      i -= step;
      work.x(i) = x = work.x(i) - upper(i) * x;
    }
  };
  return {"Thomas",
          [=] { Kokkos::parallel_for("Thomas", Kokkos::RangePolicy<Exec>(0, work.shape.systems), solve); }};
}

/// Each leaves its answer in the workload's x.
template <class Exec, class Scalar>
std::vector<Contender> peers_of(const Workload<Exec, Scalar>& work) {
  std::vector<Contender> peers;
  if (work.shape.periodic) return peers;
  constexpr bool on_host = std::is_same_v<typename Exec::memory_space, Kokkos::HostSpace>;
#ifdef TRISPIKE_HAS_VENDOR_PEERS
  if constexpr (!on_host) {
    if (work.shape.planes == 1) peers = vendor_peers_of(work);
  }
#endif
  if (work.shape.shared) return peers;
  // With fewer systems, a thread for each would leave a GPU all but idle.
  if (on_host || work.shape.systems >= 1000) peers.push_back(thomas_contender(work));
  if constexpr (on_host) {
    if (work.shape.interleaved) {
      peers.push_back(vector_thomas_contender(work));
    } else {
      peers.push_back(lapack_contender(work, work.x));
      if (const Gtsv mkl = mkl_gtsv<Scalar>()) peers.push_back(lapack_contender(work, work.x, "MKL", mkl));
    }
  }
  return peers;
}

}  // namespace perf
