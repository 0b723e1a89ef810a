// A wave through a layered medium: u'' + k(x)^2 u = 0, with a unit wave coming in from the left and
// nothing from the right. The matrix is complex and indefinite, so a solver must pivot.
//
// In a cell of constant k and unit width, u is a sum of two waves, and its slopes at the cell's ends are
// exactly s (u_right - cos k u_left) and s (cos k u_right - u_left), with s = k / sin k. Equating the slopes
// at each node gives the rows; so the only error is the solver's.
#include <complex>
#include <cstdio>
#include <trispike/trispike.hpp>
#include <vector>

namespace {

using Complex = Kokkos::complex<double>;
using Vector = Kokkos::View<Complex*>;
using Wide = std::complex<long double>;

constexpr int layers = 64, cells_per_layer = 65536, cells = layers * cells_per_layer, nodes = cells + 1;

/// Radians a cell.
KOKKOS_FUNCTION double wave_number(int layer) { return 0.05 + 0.002 * (layer * layer % 7); }

void assemble(const Vector& dl, const Vector& d, const Vector& du, const Vector& f) {
  Kokkos::parallel_for(
      "assemble", nodes, KOKKOS_LAMBDA(int i) {
        const double left = wave_number(Kokkos::max(i - 1, 0) / cells_per_layer);
        const double right = wave_number(Kokkos::min(i, nodes - 2) / cells_per_layer);
        dl(i) = -left / Kokkos::sin(left);
        du(i) = -right / Kokkos::sin(right);
        d(i) = (i == 0 ? Complex(0, -left) : Complex(left / Kokkos::tan(left))) +
               (i == nodes - 1 ? Complex(0, -right) : Complex(right / Kokkos::tan(right)));
        f(i) = i == 0 ? Complex(0, -2 * left) : Complex(0);
      });
}

/// Carries the outgoing wave back through the layers, and scales it to a unit incoming one.
std::vector<Wide> analytic_solution() {
  std::vector<Wide> u(nodes, 1);
  Wide slope(0, wave_number(layers - 1));
  for (int layer = layers - 1; layer >= 0; --layer) {
    const long double k = wave_number(layer);
    const int end = (layer + 1) * cells_per_layer;
    for (int back = 1; back <= cells_per_layer; ++back) {
      u[end - back] = u[end] * std::cos(k * back) - slope * (std::sin(k * back) / k);
    }
    slope = u[end] * (k * std::sin(k * cells_per_layer)) + slope * std::cos(k * cells_per_layer);
  }
  const Wide scale = 2.0L / (u[0] + slope / Wide(0, wave_number(0)));
  for (Wide& value : u) value *= scale;
  return u;
}

std::vector<Wide> on_host(const Vector& view) {
  const auto mirror = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
  std::vector<Wide> values(nodes);
  for (int i = 0; i < nodes; ++i) values[i] = {mirror(i).real(), mirror(i).imag()};
  return values;
}

struct Errors {
  double forward, backward;
};

Errors errors_of(const Vector& dl, const Vector& d, const Vector& du, const Vector& rhs,
                 const Vector& solution) {
  const auto a = on_host(dl), b = on_host(d), c = on_host(du), f = on_host(rhs), u = on_host(solution);
  const auto exact = analytic_solution();
  const auto size = [](Wide z) { return std::sqrt(static_cast<double>(std::norm(z))); };
  double error = 0, residual = 0, matrix_norm = 0, u_norm = 0;
  for (int i = 0; i < nodes; ++i) {
    const Wide product = (i > 0 ? a[i] * u[i - 1] : 0) + b[i] * u[i] + (i < cells ? c[i] * u[i + 1] : 0);
    residual = std::max(residual, size(f[i] - product));
    error = std::max(error, size(u[i] - exact[i]));
    matrix_norm = std::max(matrix_norm, size(a[i]) + size(b[i]) + size(c[i]));
    u_norm = std::max(u_norm, size(u[i]));
  }
  return {error / u_norm,
          residual / (matrix_norm * u_norm + size(f[0])) / std::numeric_limits<double>::epsilon()};
}

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Kokkos::DefaultExecutionSpace exec;
  const Vector dl("dl", nodes), d("d", nodes), du("du", nodes), f("f", nodes), u("u", nodes);
  assemble(dl, d, du, f);

  const auto A = trispike::tridiagonal(dl, d, du);
  trispike::Plan plan(exec, A, u);
  plan.solve(exec, A, f, u);  // The first call loads the kernels.
  exec.fence();
  const Kokkos::Timer timer;
  plan.solve(exec, A, f, u);
  exec.fence();
  const double seconds = timer.seconds();
  const trispike::Report report = plan.report(exec);

  const Errors errors = errors_of(dl, d, du, f, u);
  std::printf("A wave through %d layers: %d complex rows\n", layers, nodes);
  std::printf("back end:       %s\n", Kokkos::DefaultExecutionSpace::name());
  std::printf("status:         %s\n", to_string(report.first_status));
  std::printf("error:          %.1e of the analytic answer\n", errors.forward);
  std::printf("backward error: %.2f eps\n", errors.backward);
  std::printf("time:           %.3f ms\n", 1e3 * seconds);
  return report.ok() && errors.forward < 1e-6 && errors.backward <= 30 ? 0 : 1;
}
