// GMRES on -0.001 u_xx - u_yy = 1 in the unit square, without a preconditioner and with lines along
// each axis. Only the lines along the strong direction help.
#include <trispike/kokkos_kernels.hpp>

#include <KokkosKernels_Handle.hpp>
#include <KokkosSparse_gmres.hpp>

#include <cstdio>

namespace {

using Exec = Kokkos::DefaultExecutionSpace;
using Memory = Exec::memory_space;
using Device = Kokkos::Device<Exec, Memory>;
using Crs = KokkosSparse::CrsMatrix<double, int, Device, void, int>;
using Vector = Kokkos::View<double*, Kokkos::LayoutLeft, Device>;
using Handle = KokkosKernels::Experimental::KokkosKernelsHandle<int, int, double, Exec, Memory, Memory>;

constexpr int side = 64, unknowns = side * side;
constexpr double weak = 0.001, tolerance = 1e-8;

}  // namespace

/// Five entries a row. One that would be outside the square is a zero on the diagonal.
Crs assemble() {
  const Kokkos::View<int*, Device> starts("starts", unknowns + 1), columns("columns", 5 * unknowns);
  const Kokkos::View<double*, Device> values("values", 5 * unknowns);
  Kokkos::parallel_for(
      "assemble", unknowns, KOKKOS_LAMBDA(int row) {
        const int ix = row % side, iy = row / side;
        const int steps[] = {-side, -1, 0, 1, side};
        const bool inside[] = {iy > 0, ix > 0, true, ix + 1 < side, iy + 1 < side};
        const double stencil[] = {-1, -weak, 2 + 2 * weak, -weak, -1};
        for (int k = 0; k < 5; ++k) {
          columns(5 * row + k) = inside[k] ? row + steps[k] : row;
          values(5 * row + k) = inside[k] ? stencil[k] * (side + 1) * (side + 1) : 0;
        }
        starts(row + 1) = 5 * (row + 1);
      });
  return {"A", unknowns, unknowns, 5 * unknowns, values, starts, columns};
}

/// The iterations that GMRES takes, or -1 if its answer is wrong.
int iterations(const char* name, Crs& A, KokkosSparse::Experimental::Preconditioner<Crs>* preconditioner) {
  Vector f("f", unknowns), u("u", unknowns);
  Kokkos::deep_copy(f, 1);
  Handle handle;
  handle.create_gmres_handle(50, tolerance, 100);
  KokkosSparse::Experimental::gmres(&handle, A, f, u, preconditioner);
  const int count = handle.get_gmres_handle()->get_num_iters();

  // Far from the sides x = 0 and x = 1, u is y (1 - y) / 2.
  double centre = 0;
  Kokkos::deep_copy(centre, Kokkos::subview(u, side / 2 * side + side / 2));
  const double y = (0.5 * side + 1) / (side + 1), error = Kokkos::abs(centre - y * (1 - y) / 2);
  std::printf("%-18s %4d iterations, error at the centre %.1e\n", name, count, error);
  return error < 100 * tolerance ? count : -1;
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  Crs A = assemble();
  trispike::LinePreconditioner along_x(A), along_y(A, side);
  const int plain = iterations("no preconditioner", A, nullptr);
  const int weak_lines = iterations("lines along x", A, &along_x);
  const int strong_lines = iterations("lines along y", A, &along_y);
  return weak_lines > 0 && strong_lines > 0 && 5 * strong_lines < plain ? 0 : 1;
}
