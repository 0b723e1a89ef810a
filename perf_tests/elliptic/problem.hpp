// What the benchmarks of the elliptic module share.
#pragma once

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <limits>
#include <random>

namespace elliptic_benchmark {

using Exec = Kokkos::DefaultExecutionSpace;
inline constexpr bool on_host = Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible;

/// Random numbers from `low` to just below `high` > 0.
template <class Real>
Kokkos::View<Real*, Exec> uniform(std::int64_t count, double low, double high, int seed) {
  Kokkos::View<Real*, Exec> view("arguments", count);
  const auto host = Kokkos::create_mirror_view(view);
  std::mt19937_64 generator(seed);
  std::uniform_real_distribution distribution(low, high * (1 - std::numeric_limits<Real>::epsilon()));
  std::generate_n(host.data(), count, [&] { return static_cast<Real>(distribution(generator)); });
  Kokkos::deep_copy(view, host);
  return view;
}

template <class View>
auto element(const View& view, std::int64_t i) {
  typename View::non_const_value_type value = 0;
  Kokkos::deep_copy(value, Kokkos::subview(view, i));
  return value;
}

void add_incomplete_benchmarks();
void add_coil_benchmarks();
void add_wire_benchmarks();

}  // namespace elliptic_benchmark
