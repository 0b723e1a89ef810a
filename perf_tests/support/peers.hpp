// The solvers that ours is measured against.
#pragma once

#include <gallery/lapack.hpp>

#include "workload.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include "cusparse.hpp"
#endif

namespace perf {

/// LAPACK's gtsv on one host thread, a contiguous system at a time, with its answer in `x`.
template <class Exec, class Scalar>
Contender lapack_contender(const Workload<Exec, Scalar>& work,
                           const Kokkos::View<Scalar*, Kokkos::HostSpace>& x) {
  const auto a = Kokkos::create_mirror(work.a), b = Kokkos::create_mirror(work.b),
             c = Kokkos::create_mirror(work.c);
  return {"LAPACK",
          [=, n = work.shape.rows] {
            for (std::size_t first = 0; first < x.size(); first += n) {
              gallery::gtsv(static_cast<int>(n), &a(first), &b(first), &c(first), &x(first));
            }
          },
          [=] {
            Kokkos::deep_copy(a, work.a);
            Kokkos::deep_copy(b, work.b);
            Kokkos::deep_copy(c, work.c);
            Kokkos::deep_copy(x, work.f);
          }};
}

/// The loop that applications write: a thread a system, without pivoting.
template <class Exec, class Scalar>
Contender thomas_contender(const Workload<Exec, Scalar>& work) {
  const auto upper = work.allocate(true);
  const std::int64_t n = work.shape.rows, step = work.shape.interleaved ? work.shape.systems : 1;
  const auto solve = KOKKOS_LAMBDA(std::int64_t system) {
    std::int64_t i = work.shape.interleaved ? system : system * n;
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
  if (work.shape.shared) return peers;
  peers.push_back(thomas_contender(work));
  if constexpr (std::is_same_v<typename Exec::memory_space, Kokkos::HostSpace>) {
    if (!work.shape.interleaved) peers.push_back(lapack_contender(work, work.x));
  }
  return peers;
}

}  // namespace perf
