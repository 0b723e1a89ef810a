// What a call from C or Fortran costs beside the same call from C++, on the host; and beside LAPACK's. Each
// solve ends with its summary. The languages take turns in short bursts, so that a change in the machine's
// speed affects all alike.
#include <trispike/trispike_elliptic.h>

#include <chrono>
#include <functional>
#include <gallery/lapack.hpp>
#include <random>
#include <support/case.hpp>
#include <trispike/complete_elliptic.hpp>
#include <trispike/solve.hpp>

extern "C" int solve_from_fortran(trispike_plan* plan, int64_t repeats, int64_t rows, int64_t systems,
                                  const double* dl, const double* d, const double* du, const double* f,
                                  double* x);

namespace {

/// Solves so many times, and tells whether all solves succeeded.
using Burst = std::function<bool(int64_t repeats)>;

template <class Solve>
Burst burst_of(const Solve& solve) {
  return [=](int64_t repeats) {
    bool ok = true;
    for (int64_t i = 0; i < repeats; ++i) ok = solve() && ok;
    return ok;
  };
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

/// The counters are the median seconds of the first language's solve, and the median ratio of each other's to
/// that.
void compare(benchmark::State& state, const std::vector<std::pair<std::string, Burst>>& languages,
             int64_t repeats) {
  std::vector<std::vector<double>> figures(languages.size());
  for ([[maybe_unused]] auto iteration : state) {
    for (std::size_t i = 0; i < languages.size(); ++i) {
      const auto start = std::chrono::steady_clock::now();
      if (!languages[i].second(repeats)) return perf::fail(state, "a solve failed");
      const double seconds =
          std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / repeats;
      figures[i].push_back(i == 0 ? seconds : seconds / figures[0].back());
    }
  }
  for (std::size_t i = 0; i < languages.size(); ++i) state.counters[languages[i].first] = median(figures[i]);
}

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

/// One system a call. Each call first copies one of many systems, so that no branch can be learnt.
void drop_in(benchmark::State& state) {
  const int n = static_cast<int>(state.range(0)), systems = 20000 / n;
  const std::size_t words = std::size_t{4} * n;
  std::mt19937_64 random(1);
  std::vector<double> all(words * systems), own(words);
  for (std::size_t i = 0; i < all.size(); ++i)
    all[i] =
        std::uniform_real_distribution(-1.0, 1.0)(random) + (state.range(1) == 0 && i / n % 4 == 1 ? 3.5 : 0);
  double *const a = own.data(), *const b = a + n, *const c = b + n, *const x = c + n;
  using Array = Kokkos::View<double*, Kokkos::HostSpace>;
  const auto A = trispike::tridiagonal(Array(a, n), Array(b, n), Array(c, n));
  const Array solution(x, n);
  const Kokkos::DefaultHostExecutionSpace exec;
  // The burst ends by checking the last answer.
  const auto burst = [&](const auto& solve) -> Burst {
    return [&, solve](int64_t repeats) {
      bool ok = true;
      for (int64_t system = 0; system < repeats; ++system) {
        std::copy_n(&all[system * words], words, a);
        ok = solve() && ok;
      }
      const double* const row = &all[(repeats - 1) * words + n / 2];
      const std::array terms{row[0] * x[n / 2 - 1], row[n] * x[n / 2], row[words / 2] * x[n / 2 + 1]};
      return ok && std::abs(terms[0] + terms[1] + terms[2] - row[words - n]) < 1e-9;
    };
  };
  compare(state,
          {{"lapack_seconds", burst([&] { return gallery::gtsv(n, a, b, c, x) == 0; })},
           {"cxx_ratio", burst([&] { return trispike::solve(exec, A, solution).ok(); })},
           {"c_ratio", burst([&] { return trispike_dgtsv(n, 1, a + 1, b, c, x, n) == TRISPIKE_OK; })}},
          systems);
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
  constexpr std::array<std::array<int64_t, 2>, 6> shapes{
      {{8, 1}, {64, 1}, {512, 1}, {64, 64}, {128, 16384}, {2000000, 1}}};
  auto* const family = benchmark::RegisterBenchmark("interfaces", interfaces)
                           ->ArgNames({"plan", "n", "systems"})
                           ->UseRealTime();
  for (const int64_t has_plan : {1, 0}) {
    for (const auto& [rows, systems] : shapes) family->Args({has_plan, rows, systems});
  }
  benchmark::RegisterBenchmark("drop_in", drop_in)
      ->ArgNames({"n", "random"})
      ->ArgsProduct({{20, 90, 700}, {0, 1}})
      ->UseRealTime();
  benchmark::RegisterBenchmark("interfaces_K", elliptic_interfaces)
      ->ArgName("n")
      ->Arg(64)
      ->Arg(1000000)
      ->UseRealTime();
}
