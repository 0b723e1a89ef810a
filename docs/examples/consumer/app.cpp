// Solves -u'' = 2 between walls, and compares with u = s (1 - s).
#include <trispike/trispike.hpp>

#include <cstdio>

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Kokkos::DefaultExecutionSpace exec;
  constexpr int n = 10000;
  constexpr double h = 1.0 / (n + 1);
  const Kokkos::View<double*> off("off", n), d("d", n), u("u", n);
  Kokkos::deep_copy(off, -1);
  Kokkos::deep_copy(d, 2);
  Kokkos::deep_copy(u, 2 * h * h);

  const trispike::Report report = trispike::solve(exec, trispike::tridiagonal(off, d, off), u);

  double error = 0;
  Kokkos::parallel_reduce(
      "error", n,
      KOKKOS_LAMBDA(int i, double& worst) {
        const double s = (i + 1) * h;
        worst = Kokkos::max(worst, Kokkos::abs(u(i) - s * (1 - s)));
      },
      Kokkos::Max<double>(error));
  std::printf("%s: %s, largest error %.1e\n", exec.name(), to_string(report.first_status), error);
  return report.ok() && error < 1e-8 ? 0 : 1;
}
