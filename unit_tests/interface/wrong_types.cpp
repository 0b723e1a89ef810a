// Calls that must not compile, one for each value of CASE. Without CASE, the file compiles.
#include <trispike/solve.hpp>

bool wrong_types(const Kokkos::View<double*>& v) {
  const Kokkos::DefaultExecutionSpace exec;
  const auto A = trispike::tridiagonal(v, v, v);
#if CASE == 1
  return trispike::solve(exec, A, Kokkos::View<float*>()).ok();
#elif CASE == 2
  return trispike::solve(exec, A, Kokkos::View<const double*>()).ok();
#elif CASE == 3
  return trispike::solve(exec, A, Kokkos::View<int*>()).ok();
#elif CASE == 4
  return trispike::solve(exec, A, v, Kokkos::View<double**>()).ok();
#elif CASE == 5
  return trispike::solve(Kokkos::DefaultHostExecutionSpace(), A, v).ok();
#elif CASE == 6
  return trispike::solve(exec, trispike::tridiagonal(v, Kokkos::complex<double>(), v), v).ok();
#elif CASE == 7
  return trispike::solve(exec, shifted(A, Kokkos::View<double***>()), v).ok();
#elif CASE == 8
  return trispike::solve(exec, trispike::tridiagonal(1, 4, 1), Kokkos::View<float*>()).ok();
#else
  return trispike::solve(exec, A, v).ok();
#endif
}
