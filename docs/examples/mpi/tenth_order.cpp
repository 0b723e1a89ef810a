// Differentiates a periodic 3-D field along each axis by Lele's tenth-order compact scheme, whose matrix is
// pentadiagonal. For each derivative the field is cut over the ranks along that axis.
#include <cstdio>
#include <numbers>
#include <trispike/mpi.hpp>

using Exec = Kokkos::DefaultExecutionSpace;
constexpr int points = 48;
constexpr double spacing = 2 * std::numbers::pi / points;

/// The field is sin(x + 2 y + 3 z), and this is its phase.
KOKKOS_INLINE_FUNCTION double phase(int i, int j, int k) { return (i + 2 * j + 3 * k) * spacing; }

/// The largest error in this rank's part of the derivative.
double differentiate(int axis, int rank, int ranks) {
  int first[3] = {}, extent[3] = {points, points, points};
  first[axis] = points * rank / ranks;
  extent[axis] = points * (rank + 1) / ranks - first[axis];
  const Kokkos::View<double***> derivative("derivative", extent[0], extent[1], extent[2]);
  const Kokkos::MDRangePolicy<Kokkos::Rank<3>> own({0, 0, 0}, {extent[0], extent[1], extent[2]});
  const double start = phase(first[0], first[1], first[2]), step = (axis + 1) * spacing;

  // An application would take the three points on either side from its halo.
  Kokkos::parallel_for(
      "differences", own, KOKKOS_LAMBDA(int i, int j, int k) {
        const double here = start + phase(i, j, k);
        const auto slope = [&](int m) {
          return (Kokkos::sin(here + m * step) - Kokkos::sin(here - m * step)) / (2 * m * spacing);
        };
        derivative(i, j, k) = 17.0 / 12 * slope(1) + 101.0 / 150 * slope(2) + 0.01 * slope(3);
      });
  const auto A = periodic(trispike::pentadiagonal(0.05, 0.5, 1, 0.5, 0.05));
  if (!trispike::mpi::solve(Exec(), MPI_COMM_WORLD, A, derivative, {.axis = axis}).ok()) return INFINITY;

  double error = 0;
  Kokkos::parallel_reduce(
      "check", own,
      KOKKOS_LAMBDA(int i, int j, int k, double& most) {
        most = Kokkos::max(
            most, Kokkos::abs(derivative(i, j, k) - (axis + 1) * Kokkos::cos(start + phase(i, j, k))));
      },
      Kokkos::Max<double>(error));
  return error;
}

int main(int argc, char** argv) {
  int provided = 0, rank = 0, ranks = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  bool right = true;
  {
    const Kokkos::ScopeGuard kokkos(argc, argv);
    for (int axis = 0; axis < 3; ++axis) {
      double error = differentiate(axis, rank, ranks);
      MPI_Allreduce(MPI_IN_PLACE, &error, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
      if (rank == 0) std::printf("axis %d: error %.1e\n", axis, error);
      right = right && error < 1e-9;
    }
  }
  MPI_Finalize();
  return right ? 0 : 1;
}
