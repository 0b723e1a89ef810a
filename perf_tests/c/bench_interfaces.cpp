// What a call from C or Fortran costs beside the same call from C++, on the host. Each solve ends with its
// summary.
#include <trispike/trispike_elliptic.h>

#include <trispike/complete_elliptic.hpp>
#include <trispike/solve.hpp>

#include "bursts.hpp"
#include "lapack_calls.hpp"

extern "C" int solve_from_fortran(trispike_plan* plan, int64_t repeats, int64_t rows, int64_t systems,
                                  const double* dl, const double* d, const double* du, const double* f,
                                  double* x);

namespace {

using perf::Burst, perf::burst_of, perf::compare;

void interfaces(benchmark::State& state) {
  const bool has_plan = state.range(0) != 0;
  const int64_t rows = state.range(1), systems = state.range(2);
  // As Fortran's arrays are described: the last index is fastest, and rows run along it.
  using Array = Kokkos::View<double**, Kokkos::LayoutRight, Kokkos::HostSpace>;
  const Array dl("dl", systems, rows), d("d", systems, rows), du("du", systems, rows), f("f", systems, rows),
      x("x", systems, rows);
  for (const Array& array : {dl, du, f}) Kokkos::deep_copy(array, -1);
  Kokkos::deep_copy(d, 4);

  const Kokkos::DefaultHostExecutionSpace exec;
  const auto A = trispike::tridiagonal(dl, d, du);
  const trispike::Plan cxx_plan(exec, A, x, {.axis = 1});

  const auto described = [&](const Array& array) {
    return trispike_array{array.data(), TRISPIKE_DOUBLE, 2, {systems, rows}, {rows, 1}};
  };
  const trispike_array input = described(f), output = described(x);
  const trispike_options options{1, 0, nullptr};
  trispike_matrix matrix{};
  matrix.dl = described(dl);
  matrix.d = described(d);
  matrix.du = described(du);
  trispike_plan* plan = nullptr;
  if (has_plan && trispike_plan_create_for(&plan, nullptr, &output, &options) != TRISPIKE_OK)
    return perf::fail(state, trispike_last_error());

  std::vector<std::pair<std::string, Burst>> languages;
  languages.emplace_back("cxx_seconds", burst_of([&] {
                           if (!has_plan) return trispike::solve(exec, A, f, x, {.axis = 1}).ok();
                           cxx_plan.solve(exec, A, f, x);
                           return cxx_plan.report(exec).ok();
                         }));
  languages.emplace_back(
      "c_ratio", burst_of([&] {
        if (!has_plan) return trispike_solve(&matrix, &input, &output, &options, nullptr) == TRISPIKE_OK;
        return trispike_plan_enqueue(plan, &matrix, &input, &output, nullptr) == TRISPIKE_OK &&
               trispike_plan_report(plan, nullptr, nullptr) == TRISPIKE_OK;
      }));
#ifdef TRISPIKE_HAS_FORTRAN
  languages.emplace_back("fortran_ratio", [&](int64_t repeats) {
    return solve_from_fortran(plan, repeats, rows, systems, dl.data(), d.data(), du.data(), f.data(),
                              x.data()) == TRISPIKE_OK;
  });
#endif
  compare(state, languages, std::max<int64_t>(1, 10000 / (rows * systems + 100)));
  trispike_plan_destroy(plan);
}

/// K is the cheapest function of the elliptic module, and so shows the most overhead.
void elliptic_interfaces(benchmark::State& state) {
  const int64_t n = state.range(0);
  const Kokkos::View<double*, Kokkos::HostSpace> k("k", n), result("result", n);
  for (int64_t i = 0; i < n; ++i) k(i) = static_cast<double>(i) / n;
  const trispike_array input{k.data(), TRISPIKE_DOUBLE, 1, {n}, {1}},
      output{result.data(), TRISPIKE_DOUBLE, 1, {n}, {1}};
  const Kokkos::DefaultHostExecutionSpace exec;
  const Burst cxx = burst_of([&] {
    trispike::comp_ellint_1(exec, k, result);
    return true;
  });
  const Burst c = burst_of([&] { return trispike_comp_ellint_1(&input, &output) == TRISPIKE_OK; });
  compare(state, {{"cxx_seconds", cxx}, {"c_ratio", c}}, std::max<int64_t>(1, 10000 / (n + 100)));
}

}  // namespace

void perf::register_benchmarks() {
  constexpr std::array<std::array<int64_t, 2>, 7> shapes{
      {{8, 1}, {64, 1}, {512, 1}, {8, 8}, {64, 64}, {128, 16384}, {2000000, 1}}};
  auto* const family = benchmark::RegisterBenchmark("interfaces", interfaces)
                           ->ArgNames({"plan", "n", "systems"})
                           ->UseRealTime();
  for (const int64_t has_plan : {1, 0}) {
    for (const auto& [rows, systems] : shapes) family->Args({has_plan, rows, systems});
  }
  register_lapack_calls();
  benchmark::RegisterBenchmark("interfaces_K", elliptic_interfaces)
      ->ArgName("n")
      ->Arg(64)
      ->Arg(1000000)
      ->UseRealTime();
}
