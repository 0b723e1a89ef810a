// K, E and Pi over Views, beside a copy of the array, Boost.Math and the standard library.
//
// Counters: x_copy is our time over the copy's; vs_PEER is the peer's time over ours; error is our worst
// on a sample, in eps. A wrong answer from anyone fails the benchmark.
#include <support/case.hpp>
#include <support/memory.hpp>
#include <trispike/complete_elliptic.hpp>

#include <algorithm>
#include <cmath>

#include "problem.hpp"

#ifdef TRISPIKE_HAVE_BOOST_MATH
#include <boost/math/special_functions/ellint_1.hpp>
#include <boost/math/special_functions/ellint_2.hpp>
#include <boost/math/special_functions/ellint_3.hpp>
#endif

namespace elliptic_benchmark {

constexpr std::int64_t size = std::int64_t{1} << (on_host ? 20 : 26);

enum class Kind { K, E, Pi };

/// k in (0, 1) and nu in (-1, 1), independent and in no order, so that neighbouring threads disagree.
template <class Real>
struct Problem {
  using View = Kokkos::View<Real*, Exec>;
  View k = arguments(0, 1);
  View nu = arguments(-1, 2);
  View result{"result", size};

  static View arguments(double low, int seed) {
    perf::require_memory(on_host, 3.0 * sizeof(Real) * size);
    return uniform<Real>(size, low, 1, seed);
  }
};

struct Ours {
  template <Kind kind, class Real>
  static void run(const Problem<Real>& problem) {
    if constexpr (kind == Kind::K) trispike::comp_ellint_1(Exec(), problem.k, problem.result);
    if constexpr (kind == Kind::E) trispike::comp_ellint_2(Exec(), problem.k, problem.result);
    if constexpr (kind == Kind::Pi) trispike::comp_ellint_3(Exec(), problem.k, problem.nu, problem.result);
  }
};

#ifdef TRISPIKE_HAVE_BOOST_MATH
template <Kind kind, class Real>
struct BoostKernel {
  Problem<Real> problem;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    using namespace boost::math;
    // Its fastest setting: no promotion to a wider type.
    const policies::policy<policies::promote_float<false>, policies::promote_double<false>> policy{};
    if constexpr (kind == Kind::K) problem.result(i) = ellint_1(problem.k(i), policy);
    if constexpr (kind == Kind::E) problem.result(i) = ellint_2(problem.k(i), policy);
    if constexpr (kind == Kind::Pi) problem.result(i) = ellint_3(problem.k(i), problem.nu(i), policy);
  }
};

struct Boost {
  template <Kind kind, class Real>
  static void run(const Problem<Real>& problem) {
    Kokkos::parallel_for("boost", Kokkos::RangePolicy<Exec>(0, size), BoostKernel<kind, Real>{problem});
  }
};
#endif

#ifdef __cpp_lib_math_special_functions
struct Standard {
  template <Kind kind, class Real>
  static void run(const Problem<Real>& problem) {
    Kokkos::parallel_for("std", Kokkos::RangePolicy<Exec>(0, size), [&](std::int64_t i) {
      if constexpr (kind == Kind::K) problem.result(i) = std::comp_ellint_1(problem.k(i));
      if constexpr (kind == Kind::E) problem.result(i) = std::comp_ellint_2(problem.k(i));
      if constexpr (kind == Kind::Pi) problem.result(i) = std::comp_ellint_3(problem.k(i), problem.nu(i));
    });
  }
};
#endif

/// The midpoint rule. The integrand is periodic, so with n nodes and its nearest singularity at a
/// distance d from the real axis the error falls as exp(-4 n d).
long double quadrature(Kind kind, long double k, long double nu) {
  const long double x = (1 - k) * (1 + k);
  const long double p = kind == Kind::Pi ? 1 - nu : 1;
  const int nodes = static_cast<int>(16 / std::sqrt(std::min(x, p)));
  const long double step = std::numbers::pi_v<long double> / (2 * nodes);
  long double sum = 0;
  for (int i = 0; i < nodes; ++i) {
    const long double s = std::sin((i + 0.5L) * step), c = std::cos((i + 0.5L) * step);
    const long double root = std::sqrt(c * c + x * s * s);
    sum += kind == Kind::E ? root : 1 / ((c * c + p * s * s) * root);
  }
  return sum * step;
}

/// The worst error in eps on a sample; infinite if any element at all is not positive.
template <class Real>
double sampled_error(Kind kind, const Problem<Real>& problem) {
  const auto result = problem.result;
  std::int64_t invalid = 0;
  Kokkos::parallel_reduce(
      Kokkos::RangePolicy<Exec>(0, size),
      KOKKOS_LAMBDA(std::int64_t i, std::int64_t & count) { count += result(i) > 0 ? 0 : 1; }, invalid);
  if (invalid != 0) return std::numeric_limits<double>::infinity();

  long double worst = 0;
  for (std::int64_t i = size - 1; i >= 0; i -= size / 500 + 1) {
    const long double exact = quadrature(kind, element(problem.k, i), element(problem.nu, i));
    worst = std::max(worst, std::abs(element(result, i) / exact - 1));
  }
  return static_cast<double>(worst / std::numeric_limits<Real>::epsilon());
}

template <class Peer, Kind kind, class Real>
void compare(benchmark::State& state, const char* name, const Problem<Real>& problem, double ours) {
  Kokkos::deep_copy(problem.result, 0);
  perf::report_peer(state, name, perf::median_seconds({name, [&] { Peer::template run<kind>(problem); }}),
                    ours);
  // The peers lose digits as k -> 1; half of them show that the right function was timed.
  if (sampled_error(kind, problem) > 1 / std::sqrt(std::numeric_limits<Real>::epsilon())) {
    perf::fail(state, "a peer's answer is wrong");
  }
}

template <Kind kind, class Real>
void measure(benchmark::State& state, const Problem<Real>& problem) {
  Kokkos::deep_copy(problem.result, 0);
  const double ours = perf::median_seconds({"TriSpike", [&] { Ours::run<kind>(problem); }});
  const double error = sampled_error(kind, problem);
  if (error > (kind == Kind::Pi ? 4 : 2)) return perf::fail(state, "the error exceeds its bound");
  perf::report_time(state, ours);
  state.counters["error"] = error;
  state.counters["x_copy"] =
      ours / perf::median_seconds({"copy", [&] { Kokkos::deep_copy(Exec(), problem.result, problem.k); }});
#ifdef TRISPIKE_HAVE_BOOST_MATH
  compare<Boost, kind>(state, "Boost", problem, ours);
#endif
#ifdef __cpp_lib_math_special_functions
  if constexpr (on_host) compare<Standard, kind>(state, "std", problem, ours);
#endif
}

template <class Real>
void add(const std::string& type) {
  perf::add_benchmark("elliptic/" + type + "/K",
                      [](benchmark::State& state) { measure<Kind::K>(state, Problem<Real>{}); });
  perf::add_benchmark("elliptic/" + type + "/E",
                      [](benchmark::State& state) { measure<Kind::E>(state, Problem<Real>{}); });
  perf::add_benchmark("elliptic/" + type + "/Pi",
                      [](benchmark::State& state) { measure<Kind::Pi>(state, Problem<Real>{}); });
}

}  // namespace elliptic_benchmark

void perf::register_benchmarks() {
  elliptic_benchmark::add<double>("double");
  elliptic_benchmark::add<float>("float");
  elliptic_benchmark::add_incomplete_benchmarks();
  elliptic_benchmark::add_coil_benchmarks();
  elliptic_benchmark::add_wire_benchmarks();
}
