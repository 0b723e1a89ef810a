// The solvers that ours is measured against on a CPU.
#pragma once

#include <dlfcn.h>

#include <gallery/lapack.hpp>

#include "workload.hpp"

namespace perf {

using Gtsv = decltype(&dgtsv_);

/// The routine from the library that the environment variable TRISPIKE_MKL names, or null if that is not set.
/// It has the same name as the one that the program is linked to.
template <class Scalar>
Gtsv mkl_gtsv() {
  const char* const path = std::getenv("TRISPIKE_MKL");
  if (path == nullptr) return nullptr;
  constexpr gallery::Kind kind = gallery::kind_of<Scalar>();
  const char* const name = kind.complex  ? (kind.single ? "cgtsv_" : "zgtsv_")
                           : kind.single ? "sgtsv_"
                                         : "dgtsv_";
  void* const library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  void* const routine = library == nullptr ? nullptr : dlsym(library, name);
  if (routine == nullptr) throw std::runtime_error(std::string("TRISPIKE_MKL: ") + dlerror());
  return reinterpret_cast<Gtsv>(routine);
}

/// A gtsv on one host thread, a contiguous system at a time, with its answer in `x`. By default it is that of
/// the LAPACK that the program is linked to.
template <class Exec, class Scalar>
Contender lapack_contender(const Workload<Exec, Scalar>& work,
                           const Kokkos::View<Scalar*, Kokkos::HostSpace>& x, const char* name = "LAPACK",
                           Gtsv routine = gallery::linked_gtsv<Scalar>()) {
  const auto a = Kokkos::create_mirror(work.a), b = Kokkos::create_mirror(work.b),
             c = Kokkos::create_mirror(work.c);
  return {name,
          [=, n = work.shape.rows] {
            for (std::size_t first = 0; first < x.size(); first += n)
              gallery::gtsv(static_cast<int>(n), &a(first), &b(first), &c(first), &x(first), routine);
          },
          [=] {
            Kokkos::deep_copy(a, work.a);
            Kokkos::deep_copy(b, work.b);
            Kokkos::deep_copy(c, work.c);
            Kokkos::deep_copy(x, work.f);
          }};
}

/// Thomas's algorithm on `width` interleaved systems, whose rows are `step` apart. The inner loops vectorise.
template <class Scalar>
void thomas_across(std::int64_t n, std::int64_t width, std::int64_t step, const Scalar* __restrict a,
                   const Scalar* __restrict b, const Scalar* __restrict c, const Scalar* __restrict f,
                   Scalar* __restrict upper, Scalar* __restrict x) {
  for (std::int64_t i = 0; i < width; ++i) {
    upper[i] = c[i] / b[i];
    x[i] = f[i] / b[i];
  }
  for (std::int64_t first = step; first < n * step; first += step) {
    for (std::int64_t i = first; i < first + width; ++i) {
      const Scalar inverse = Scalar(1) / (b[i] - a[i] * upper[i - step]);
      upper[i] = c[i] * inverse;
      x[i] = (f[i] - a[i] * x[i - step]) * inverse;
    }
  }
  for (std::int64_t first = (n - 2) * step; first >= 0; first -= step) {
    for (std::int64_t i = first; i < first + width; ++i) x[i] -= upper[i] * x[i + step];
  }
}

/// The loop that applications write for interleaved systems on a CPU. Threads take strips of 512 systems.
template <class Exec, class Scalar>
Contender vector_thomas_contender(const Workload<Exec, Scalar>& work) {
  constexpr std::int64_t strip = 512;
  const auto upper = work.allocate(true);
  const std::int64_t n = work.shape.rows, width = work.shape.systems / work.shape.planes,
                     strips = (width - 1) / strip + 1;
  const auto solve = [=](std::int64_t task) {
    const std::int64_t left = task % strips * strip, i = task / strips * n * width + left;
    thomas_across(n, std::min(strip, width - left), width, &work.a(i), &work.b(i), &work.c(i), &work.f(i),
                  &upper(i), &work.x(i));
  };
  return {"vector_Thomas", [=] {
            Kokkos::parallel_for("vector_Thomas", Kokkos::RangePolicy<Exec>(0, strips * work.shape.planes),
                                 solve);
          }};
}

}  // namespace perf
