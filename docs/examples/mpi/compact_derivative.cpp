// The gradient of a periodic 3-D field that is cut into a block for each rank, by the compact scheme
//   du[i-1] / 4 + du[i] + du[i+1] / 4 = 3 (u[i+1] - u[i-1]) / (4 h).
// Along each axis, the ranks of one line of blocks solve together.
#include <trispike/mpi.hpp>

#include <cstdio>

namespace {

constexpr int n = 50;
constexpr double h = 2 * Kokkos::numbers::pi / n;
using Point = Kokkos::Array<int, 3>;

/// The field is the sine of this, so its wave number along an axis is axis + 1.
KOKKOS_FUNCTION double phase(const Point& first, int i, int j, int k) {
  return h * ((first[0] + i) + 2 * (first[1] + j) + 3 * (first[2] + k));
}

/// The worst error in this block of the derivative along one axis; infinite if the solve fails.
double differentiate(MPI_Comm grid, const Point& first, const Point& size, int axis) {
  const Kokkos::DefaultExecutionSpace exec;
  const Kokkos::MDRangePolicy<Kokkos::Rank<3>> block({0, 0, 0}, {size[0], size[1], size[2]});
  const Kokkos::View<double***> u("u", size[0], size[1], size[2]), du("du", u.layout());
  const int wave = axis + 1;
  Kokkos::parallel_for(
      "field", block,
      KOKKOS_LAMBDA(int i, int j, int k) { u(i, j, k) = Kokkos::sin(phase(first, i, j, k)); });

  const int along[3] = {axis == 0, axis == 1, axis == 2};
  MPI_Comm line = MPI_COMM_NULL;
  MPI_Cart_sub(grid, along, &line);
  const auto A = trispike::periodic(0.25, 1.0, 0.25);
  trispike::mpi::Plan plan(exec, line, A, du, {.axis = axis});
  MPI_Comm_free(&line);
  // The plan fetches the rows of u that the neighbouring ranks hold.
  plan.solve(exec, A, trispike::product(trispike::periodic(-0.75 / h, 0.0, 0.75 / h), u), du);

  double error = 0;
  Kokkos::parallel_reduce(
      "error", block,
      KOKKOS_LAMBDA(int i, int j, int k, double& most) {
        most = Kokkos::max(most, Kokkos::abs(du(i, j, k) / wave - Kokkos::cos(phase(first, i, j, k))));
      },
      Kokkos::Max<double>(error));
  return plan.report(exec).ok() ? error : INFINITY;
}

bool run() {
  int ranks = 0, rank = 0, blocks[3] = {}, own[3];
  const int periodic[3] = {1, 1, 1};
  MPI_Comm grid = MPI_COMM_NULL;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  MPI_Dims_create(ranks, 3, blocks);
  MPI_Cart_create(MPI_COMM_WORLD, 3, blocks, periodic, 0, &grid);
  MPI_Comm_rank(grid, &rank);
  MPI_Cart_coords(grid, rank, 3, own);
  Point first, size;
  for (int axis = 0; axis < 3; ++axis) {
    first[axis] = n * own[axis] / blocks[axis];
    size[axis] = n * (own[axis] + 1) / blocks[axis] - first[axis];
  }

  bool good = true;
  for (int axis = 0; axis < 3; ++axis) {
    double error = differentiate(grid, first, size, axis);
    MPI_Allreduce(MPI_IN_PLACE, &error, 1, MPI_DOUBLE, MPI_MAX, grid);
    const double expected = std::pow((axis + 1) * h, 4) / 180;
    if (rank == 0)
      std::printf("axis %d, over %d ranks: error %.2e; the scheme explains %.2e\n", axis, blocks[axis], error,
                  expected);
    good = good && error < 1.1 * expected;
  }
  MPI_Comm_free(&grid);
  return good;
}

}  // namespace

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  Kokkos::initialize(argc, argv);
  const bool good = run();
  Kokkos::finalize();
  MPI_Finalize();
  return good ? 0 : 1;
}
