#include <trispike/trispike.hpp>

int main(int argc, char** argv) {
  Kokkos::ScopeGuard kokkos(argc, argv);
  Kokkos::View<double*> off("off", 1000), d("d", 1000), x("x", 1000);
  Kokkos::deep_copy(off, -1.0);
  Kokkos::deep_copy(d, 2.0);
  Kokkos::deep_copy(x, 1.0);  // the right-hand side, solved in place
  auto report = trispike::solve(Kokkos::DefaultExecutionSpace(), trispike::tridiagonal(off, d, off), x);
  return report.ok() ? 0 : 1;
}
