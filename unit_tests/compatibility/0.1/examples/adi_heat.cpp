// Heat diffusion in a unit cube with cold walls, by alternating directions: each step solves along all
// three axes of one View, in place, on the interior of an array with a halo.
#include <cstdio>
#include <numbers>
#include <trispike/trispike.hpp>

namespace {

using Exec = Kokkos::DefaultExecutionSpace;
using Field = Kokkos::View<double***>;
using Points = Kokkos::MDRangePolicy<Kokkos::Rank<3>>;

constexpr int n = 63, steps = 40;
constexpr double pi = std::numbers::pi, h = 1.0 / (n + 1), dt = 2.5e-4, r = dt / (h * h);

/// It keeps its shape, and decays as exp(-14 pi^2 t).
KOKKOS_FUNCTION double mode(int i, int j, int k) {
  return Kokkos::sin(pi * i * h) * Kokkos::sin(2 * pi * j * h) * Kokkos::sin(3 * pi * k * h);
}

Points interior() { return {{1, 1, 1}, {n + 1, n + 1, n + 1}}; }

/// Douglas and Gunn: (1 - r/2 Dx)(1 - r/2 Dy)(1 - r/2 Dz) change = r (Dx + Dy + Dz) u.
bool diffuse(const Exec& exec, const Field& u) {
  const Field padded_change("change", n + 2, n + 2, n + 2);
  const std::pair inside(1, n + 1);
  const auto change = Kokkos::subview(padded_change, inside, inside, inside);

  // Diagonals of rank 1 are shared by every line.
  const Kokkos::View<double*> off("off", n), d("d", n);
  Kokkos::deep_copy(off, -r / 2);
  Kokkos::deep_copy(d, 1 + r);
  const auto A = trispike::tridiagonal(off, d, off);
  trispike::Plan<Exec, double> plans[3];
  for (int axis = 0; axis < 3; ++axis) plans[axis] = trispike::Plan(exec, A, change, {.axis = axis});

  for (int step = 0; step < steps; ++step) {
    Kokkos::parallel_for(
        "laplacian", interior(), KOKKOS_LAMBDA(int i, int j, int k) {
          padded_change(i, j, k) = r * (u(i - 1, j, k) + u(i + 1, j, k) + u(i, j - 1, k) + u(i, j + 1, k) +
                                        u(i, j, k - 1) + u(i, j, k + 1) - 6 * u(i, j, k));
        });
    for (auto& plan : plans) plan.solve(exec, A, change);
    Kokkos::parallel_for(
        "update", interior(), KOKKOS_LAMBDA(int i, int j, int k) { u(i, j, k) += padded_change(i, j, k); });
  }
  // The matrix never changes, and a NaN would last; so the last step speaks for all.
  return plans[0].report(exec).ok() && plans[1].report(exec).ok() && plans[2].report(exec).ok();
}

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Field u("u", n + 2, n + 2, n + 2);
  Kokkos::parallel_for(
      "start", interior(), KOKKOS_LAMBDA(int i, int j, int k) { u(i, j, k) = mode(i, j, k); });
  const bool ok = diffuse(Exec(), u);

  const double amplitude = std::exp(-14 * pi * pi * steps * dt);
  double error = 0;
  Kokkos::parallel_reduce(
      "error", interior(),
      KOKKOS_LAMBDA(int i, int j, int k, double& most) {
        most = Kokkos::max(most, Kokkos::abs(u(i, j, k) / amplitude - mode(i, j, k)));
      },
      Kokkos::Max<double>(error));
  // Second differences slow wave m by (m pi h)^2 / 12 of its rate.
  const double expected = (1 + 16 + 81) * std::pow(pi, 4) * h * h / 12 * steps * dt;
  std::printf("%d steps on %d^3 points: error %.2e; the grid alone explains %.2e\n", steps, n, error,
              expected);
  return ok && error < 1.2 * expected ? 0 : 1;
}
