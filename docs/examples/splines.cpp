// Periodic cubic splines through many data sets on the same uneven knots, from one factorisation.
//
// With h[i] the width of the interval after knot i, and s[i] the slope of its chord, the second
// derivatives m solve h[i-1] m[i-1] + 2 (h[i-1] + h[i]) m[i] + h[i] m[i+1] = 6 (s[i] - s[i-1]).
#include <trispike/trispike.hpp>

#include <cstdio>

namespace {

constexpr int knots = 200, sets = 2000;
constexpr double two_pi = 2 * Kokkos::numbers::pi;

KOKKOS_FUNCTION double knot(int i) {
  const double even = two_pi * i / knots;
  return even + 0.4 * Kokkos::sin(even);
}
KOKKOS_FUNCTION double width(int i) { return knot(i + 1) - knot(i); }

/// A wave whose phase differs between the sets, and moves with time.
KOKKOS_FUNCTION double data(int set, int time, double t) { return Kokkos::sin(3 * t + 0.01 * set + time); }

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Kokkos::DefaultExecutionSpace exec;
  const Kokkos::View<double**, Kokkos::LayoutRight> m("second derivatives", sets, knots);
  const Kokkos::MDRangePolicy all(exec, {0, 0}, {sets, knots});

  trispike::Factorisation<Kokkos::DefaultExecutionSpace, double> factors;
  {
    const Kokkos::View<double*> d("d", knots), e("e", knots);
    Kokkos::parallel_for(
        "matrix", Kokkos::RangePolicy(exec, 0, knots), KOKKOS_LAMBDA(int i) {
          d(i) = 2 * (width(i - 1) + width(i));
          e(i) = width(i);
        });
    factors = {exec, trispike::periodic(trispike::symmetric(d, e))};
  }

  // The error of a cubic spline is at most 5/384 h^4 times the fourth derivative.
  const double bound = 5.0 / 384 * Kokkos::pow(3 * 1.4 * two_pi / knots, 4);
  bool good = true;
  for (int time = 0; time < 3; ++time) {
    Kokkos::parallel_for(
        "right-hand sides", all, KOKKOS_LAMBDA(int set, int i) {
          const double y = data(set, time, knot(i));
          m(set, i) = 6 * ((data(set, time, knot(i + 1)) - y) / width(i) -
                           (y - data(set, time, knot(i - 1))) / width(i - 1));
        });
    factors.solve(exec, m, {.axis = 1});

    double error = 0;
    Kokkos::parallel_reduce(
        "midpoints", all,
        KOKKOS_LAMBDA(int set, int i, double& worst) {
          const double h = width(i), chord = (data(set, time, knot(i)) + data(set, time, knot(i + 1))) / 2;
          const double spline = chord - h * h / 16 * (m(set, i) + m(set, (i + 1) % knots));
          worst = Kokkos::max(worst, Kokkos::abs(spline - data(set, time, knot(i) + h / 2)));
        },
        Kokkos::Max<double>(error));
    std::printf("time %d: %d splines of %d knots, worst error %.1e (bound %.1e)\n", time, sets, knots, error,
                bound);
    good = good && factors.report(exec).ok() && error <= bound;
  }
  return good ? 0 : 1;
}
