// Interpolates many data sets by B-splines of degree 3 to 5, on a periodic grid and on a stretched one. One
// banded matrix is factored for all of them.
#include <cstdio>
#include <numbers>
#include <trispike/trispike.hpp>

using Exec = Kokkos::DefaultExecutionSpace;
constexpr int points = 200, data_sets = 500, max_degree = 5;
constexpr double pi = std::numbers::pi;

struct Spline {
  int degree;
  bool periodic;

  /// A ring's knots are equally spaced. Otherwise they crowd towards 0, and repeat at both ends.
  KOKKOS_FUNCTION double knot(int i) const {
    if (periodic) return (i - (degree + 1) / 2.0) / points;
    const double s = Kokkos::clamp(static_cast<double>(i - degree) / (points - degree), 0.0, 1.0);
    return s * (1 + s) / 2;
  }

  /// The mean of the inner knots of basis function i, where the data are given.
  KOKKOS_FUNCTION double site(int i) const {
    double sum = 0;
    for (int k = 1; k <= degree; ++k) sum += knot(i + k);
    return Kokkos::min(sum / degree, 1 - 1e-15);
  }

  /// Basis function i at t, by the recurrence of Cox and de Boor.
  KOKKOS_FUNCTION double basis(int i, double t) const {
    double value[max_degree + 1];
    for (int k = 0; k <= degree; ++k) value[k] = knot(i + k) <= t && t < knot(i + k + 1) ? 1 : 0;
    const auto ramp = [&](int from, int to) {
      return knot(to) > knot(from) ? (t - knot(from)) / (knot(to) - knot(from)) : 0;
    };
    for (int order = 1; order <= degree; ++order) {
      for (int k = 0; k + order <= degree; ++k)
        value[k] =
            ramp(i + k, i + k + order) * value[k] + (1 - ramp(i + k + 1, i + k + order + 1)) * value[k + 1];
    }
    return value[0];
  }
};

KOKKOS_INLINE_FUNCTION double signal(double t, int set) { return Kokkos::sin(2 * pi * t + set); }

/// The largest error between the sites, or infinity if a solve failed.
double fit(const Spline spline) {
  const int half_width = spline.periodic ? spline.degree / 2 : spline.degree - 1;
  const Kokkos::View<double**> bands("bands", 2 * half_width + 1, points),
      weights("weights", points, data_sets);
  Kokkos::parallel_for(
      "assemble", points, KOKKOS_LAMBDA(int i) {
        for (int k = 0; k <= 2 * half_width; ++k)
          bands(k, i) = spline.basis(i + k - half_width, spline.site(i));
        for (int set = 0; set < data_sets; ++set) weights(i, set) = signal(spline.site(i), set);
      });
  const auto A = trispike::banded(bands, half_width, half_width);
  using Factors = trispike::Factorisation<Exec, double>;
  const auto factors = spline.periodic ? Factors(Exec(), periodic(A)) : Factors(Exec(), A);
  factors.solve(Exec(), weights);
  if (!factors.report(Exec()).ok()) return INFINITY;

  double error = 0;
  Kokkos::parallel_reduce(
      "check", points - 1,
      KOKKOS_LAMBDA(int i, double& most) {
        const double t = (spline.site(i) + spline.site(i + 1)) / 2;
        for (int set = 0; set < data_sets; set += 99) {
          double value = 0;
          for (int j = i - spline.degree; j <= i + spline.degree + 1; ++j) {
            if (spline.periodic || (j >= 0 && j < points))
              value += spline.basis(j, t) * weights((j + points) % points, set);
          }
          most = Kokkos::max(most, Kokkos::abs(value - signal(t, set)));
        }
      },
      Kokkos::Max<double>(error));
  return error;
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  bool right = true;
  for (int degree = 3; degree <= max_degree; ++degree) {
    for (const bool periodic : {true, false}) {
      // The error falls as the power degree + 1 of the widest spacing, in radians.
      const double error = fit({degree, periodic}), bound = 0.05 * std::pow(3 * pi / points, degree + 1);
      std::printf("degree %d, %s: error %.1e, of at most %.1e\n", degree, periodic ? "periodic" : "stretched",
                  error, bound);
      right = right && error <= bound;
    }
  }
  return right ? 0 : 1;
}
