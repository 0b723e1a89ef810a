// Steps five coupled diffusion equations, u_t = C (u_xx + u_yy + u_zz), on a periodic grid by alternating
// directions. Each direction is a batch of block-tridiagonal rings, which is factored once.
#include <cstdio>
#include <numbers>
#include <trispike/trispike.hpp>

using Exec = Kokkos::DefaultExecutionSpace;
using Field = Kokkos::View<double****>;
using Points = Kokkos::MDRangePolicy<Kokkos::Rank<3>>;
constexpr int components = 5, steps = 10;
constexpr double pi = std::numbers::pi, time_step = 0.8;

/// C is (0.4, 1, 0.4), in units of the grid's spacing. Its second eigenvector is sin(2 pi (c + 1) / 6).
KOKKOS_INLINE_FUNCTION double coupling(int row, int column) {
  return row == column ? 1 : row - column == 1 || column - row == 1 ? 0.4 : 0;
}
constexpr double eigenvalue = 1.4;

/// One wave along each axis, times that eigenvector.
KOKKOS_INLINE_FUNCTION double mode(const Field& u, int i, int j, int k, int c) {
  return Kokkos::cos(2 * pi * i / u.extent_int(0)) * Kokkos::cos(2 * pi * j / u.extent_int(1)) *
         Kokkos::cos(2 * pi * k / u.extent_int(2)) * Kokkos::sin(pi * (c + 1) / 3);
}

using Blocks = Kokkos::View<double***>;

void assemble(const Blocks& side, const Blocks& middle) {
  Kokkos::parallel_for(
      "assemble", Points({0, 0, 0}, {side.extent_int(0), components, components}),
      KOKKOS_LAMBDA(int i, int row, int column) {
        side(i, row, column) = -time_step * coupling(row, column);
        middle(i, row, column) = (row == column ? 1 : 0) + 2 * time_step * coupling(row, column);
      });
}

/// The matrix of a backward Euler step along one axis. All lines share it.
auto implicit_step(int rows) {
  const Blocks side("side", rows, components, components), middle("middle", rows, components, components);
  assemble(side, middle);
  return periodic(trispike::block_tridiagonal(side, middle, side));
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Field u("u", 24, 20, 30, components);
  const Points points({0, 0, 0}, {u.extent_int(0), u.extent_int(1), u.extent_int(2)});
  Kokkos::parallel_for(
      "start", points, KOKKOS_LAMBDA(int i, int j, int k) {
        for (int c = 0; c < components; ++c) u(i, j, k, c) = mode(u, i, j, k, c);
      });

  trispike::Factorisation<Exec, double> sweeps[3];
  double decay = 1;
  for (int axis = 0; axis < 3; ++axis) {
    sweeps[axis] = {Exec(), implicit_step(u.extent_int(axis)), u, {.axis = axis}};
    decay /= 1 + time_step * eigenvalue * (2 - 2 * std::cos(2 * pi / u.extent_int(axis)));
  }
  for (int step = 0; step < steps; ++step) {
    for (const auto& sweep : sweeps) {
      sweep.solve(Exec(), u);
      if (!sweep.report(Exec()).ok()) return 1;
    }
  }

  const double amplitude = std::pow(decay, steps);
  double error = 0;
  Kokkos::parallel_reduce(
      "check", points,
      KOKKOS_LAMBDA(int i, int j, int k, double& most) {
        for (int c = 0; c < components; ++c)
          most = Kokkos::max(most, Kokkos::abs(u(i, j, k, c) - amplitude * mode(u, i, j, k, c)));
      },
      Kokkos::Max<double>(error));
  std::printf("The mode has decayed to %.6f, with an error of %.1e\n", amplitude, error);
  return error < 1e-14 ? 0 : 1;
}
