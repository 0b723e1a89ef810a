// The incomplete integrals over Views, beside Boost.Math and the standard library.
//
// Counters: vs_PEER is the peer's time over ours; error is our worst on a sample, in eps. A wrong answer from
// anyone fails the benchmark.
#include <support/case.hpp>
#include <trispike/incomplete_elliptic.hpp>

#include <cmath>

#include "problem.hpp"

#ifdef TRISPIKE_HAVE_BOOST_MATH
#include <boost/math/special_functions/ellint_1.hpp>
#include <boost/math/special_functions/ellint_2.hpp>
#include <boost/math/special_functions/ellint_3.hpp>
#endif

namespace elliptic_benchmark::incomplete {

constexpr std::int64_t size = std::int64_t{1} << (on_host ? 17 : 22);

enum class Kind { F, E, Pi };

/// k in (0, 1), nu in (-1, 1) and phi in (0, phi_limit), independent and in no order.
template <class Real>
struct Problem {
  Kokkos::View<Real*, Exec> k, nu, phi, result;

  explicit Problem(double phi_limit)
      : k(uniform<Real>(size, 0, 1, 1)),
        nu(uniform<Real>(size, -1, 1, 2)),
        phi(uniform<Real>(size, 0, phi_limit, 3)),
        result("result", size) {}
};

#ifdef TRISPIKE_HAVE_BOOST_MATH
template <Kind kind, class Real>
struct BoostKernel {
  Problem<Real> at;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    using namespace boost::math;
    // Its fastest setting: no promotion to a wider type.
    const policies::policy<policies::promote_float<false>, policies::promote_double<false>> policy{};
    if constexpr (kind == Kind::F) at.result(i) = ellint_1(at.k(i), at.phi(i), policy);
    if constexpr (kind == Kind::E) at.result(i) = ellint_2(at.k(i), at.phi(i), policy);
    if constexpr (kind == Kind::Pi) at.result(i) = ellint_3(at.k(i), at.nu(i), at.phi(i), policy);
  }
};
#endif

#ifdef __cpp_lib_math_special_functions
template <Kind kind, class Real>
void run_standard(const Problem<Real>& at) {
  Kokkos::parallel_for("std", Kokkos::RangePolicy<Exec>(0, size), [&](std::int64_t i) {
    if constexpr (kind == Kind::F) at.result(i) = std::ellint_1(at.k(i), at.phi(i));
    if constexpr (kind == Kind::E) at.result(i) = std::ellint_2(at.k(i), at.phi(i));
    if constexpr (kind == Kind::Pi) at.result(i) = std::ellint_3(at.k(i), at.nu(i), at.phi(i));
  });
}
#endif

/// Tanh-sinh quadrature between multiples of pi/2, which crowds its nodes where the integrand has its peaks.
long double quadrature(Kind kind, long double k, long double nu, long double phi) {
  constexpr long double quarter_turn = std::numbers::pi_v<long double> / 2, step = 1.0L / 32;
  long double sum = 0;
  for (int quarter = 0; quarter * quarter_turn < phi; ++quarter) {
    const long double low = quarter * quarter_turn, half = (std::min(phi, low + quarter_turn) - low) / 2;
    for (int i = -112; i <= 112; ++i) {
      const long double u = quarter_turn * std::sinh(i * step);
      const long double weight =
          half * step * quarter_turn * std::cosh(i * step) / (std::cosh(u) * std::cosh(u));
      const long double angle = low + half * (1 + std::tanh(u)), s = std::sin(angle), c = std::cos(angle);
      const long double root = std::sqrt(c * c + (1 - k) * (1 + k) * s * s);
      sum += weight * (kind == Kind::E   ? root
                       : kind == Kind::F ? 1 / root
                                         : 1 / ((c * c + (1 - nu) * s * s) * root));
    }
  }
  return sum;
}

/// The worst error in eps on a sample; infinite for a NaN.
template <class Real>
double sampled_error(Kind kind, const Problem<Real>& at) {
  long double worst = 0;
  for (std::int64_t i = size - 1; i >= 0; i -= size / 100 + 1) {
    const long double error = std::abs(
        element(at.result, i) / quadrature(kind, element(at.k, i), element(at.nu, i), element(at.phi, i)) -
        1);
    if (std::isnan(error)) return std::numeric_limits<double>::infinity();
    worst = std::max(worst, error);
  }
  return static_cast<double>(worst / std::numeric_limits<Real>::epsilon());
}

template <Kind kind, class Real>
void measure(benchmark::State& state, const Problem<Real>& at) {
  const double ours = perf::median_seconds({"TriSpike", [&] {
                                              if constexpr (kind == Kind::F)
                                                trispike::ellint_1(Exec(), at.k, at.phi, at.result);
                                              if constexpr (kind == Kind::E)
                                                trispike::ellint_2(Exec(), at.k, at.phi, at.result);
                                              if constexpr (kind == Kind::Pi)
                                                trispike::ellint_3(Exec(), at.k, at.nu, at.phi, at.result);
                                            }});
  const double error = sampled_error(kind, at);
  if (error > 8) return perf::fail(state, "the error exceeds its bound");
  perf::report_time(state, ours);
  state.counters["error"] = error;

  [[maybe_unused]] const auto compare = [&](const perf::Contender& peer) {
    Kokkos::deep_copy(at.result, 0);
    perf::report_peer(state, peer.name, perf::median_seconds(peer), ours);
    // The peers lose digits as k -> 1; half of them show that the right function was timed.
    if (sampled_error(kind, at) > 1 / std::sqrt(std::numeric_limits<Real>::epsilon()))
      perf::fail(state, "a peer's answer is wrong");
  };
#ifdef TRISPIKE_HAVE_BOOST_MATH
  compare({"Boost", [&] {
             Kokkos::parallel_for("boost", Kokkos::RangePolicy<Exec>(0, size), BoostKernel<kind, Real>{at});
           }});
#endif
#ifdef __cpp_lib_math_special_functions
  if constexpr (on_host) compare({"std", [&] { run_standard<kind>(at); }});
#endif
}

template <Kind kind, class Real>
void add_kind(const std::string& name) {
  perf::add_benchmark(name + "/quarter_turn", [](benchmark::State& state) {
    measure<kind>(state, Problem<Real>(std::numbers::pi / 2));
  });
  perf::add_benchmark(name + "/whole_turn", [](benchmark::State& state) {
    measure<kind>(state, Problem<Real>(2 * std::numbers::pi));
  });
}

template <class Real>
void add(const std::string& prefix) {
  add_kind<Kind::F, Real>(prefix + "F");
  add_kind<Kind::E, Real>(prefix + "E");
  add_kind<Kind::Pi, Real>(prefix + "Pi");
}

}  // namespace elliptic_benchmark::incomplete

void elliptic_benchmark::add_incomplete_benchmarks() {
  incomplete::add<double>("incomplete/double/");
  incomplete::add<float>("incomplete/float/");
}
