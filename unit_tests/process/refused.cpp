// Each marked line must give one error, which holds the words of its mark. The file is compiled with
// -ffast-math, and without WITH_REFUSED_CALLS it compiles.
#include <Kokkos_DynRankView.hpp>
#include <Kokkos_OffsetView.hpp>
#include <trispike/trispike.hpp>

#ifdef WITH_REFUSED_CALLS
using Host = Kokkos::DefaultHostExecutionSpace;
template <class Scalar>
using Vector = Kokkos::View<Scalar*, Kokkos::HostSpace>;
using Dynamic = Kokkos::DynRankView<double, Kokkos::HostSpace>;
using Offset = Kokkos::Experimental::OffsetView<double**, Kokkos::HostSpace>;
using Team = Kokkos::TeamPolicy<Host>::member_type;
using namespace trispike;

void arrays_that_are_no_views(const Vector<double>& v, const Dynamic& dynamic, const Offset& offset) {
  const Host exec;
  const auto A = tridiagonal(v, v, v);
  (void)solve(exec, tridiagonal(v, dynamic, v), v);                   // refused: a diagonal must be
  (void)solve(exec, periodic(symmetric(v, offset)), v);               // refused: a diagonal must be
  (void)thread_solve_overwriting(tridiagonal(dynamic, v, v), v);      // refused: a diagonal must be
  (void)solve(exec, shifted(A, dynamic), v);                          // refused: shift must be
  (void)solve(exec, ragged(A, Kokkos::DynRankView<int, Host>()), v);  // refused: lengths must be
  (void)solve(exec, ragged(A, v, v), v);                              // refused: begins and ends must be
  (void)solve(exec, A, dynamic, v);                                   // refused: f and x must be
  const Plan plan(exec, A, dynamic);                                  // refused: f and x must be
  const Analysis analysis(exec, A, offset);                           // refused: f and x must be
  (void)thread_solve_overwriting(A, offset);                          // refused: x must be a Kokkos
  using Span = Kokkos::mdspan<double, Kokkos::dextents<int, 2>>;
  (void)solve(exec, tridiagonal(v, Span(), v), v);  // refused: a diagonal must be
  const Factorisation factors(exec, A, Span());     // refused: f and x must be
}

template <class Scalar>
auto matrix_of(const Vector<Scalar>& v) {
  return tridiagonal(v, v, v);
}

void in_kernel_calls(const Team& team, const Vector<double>& d, const Vector<float>& s,
                     const Vector<Kokkos::complex<double>>& z, const Vector<Kokkos::complex<float>>& c) {
  (void)thread_solve(matrix_of(d), d, d, d);            // refused: with fast math
  (void)team_solve(team, matrix_of(s), s, s, s);        // refused: with fast math
  (void)thread_solve_overwriting(matrix_of(z), z);      // refused: with fast math
  (void)team_solve_overwriting(team, matrix_of(c), c);  // refused: with fast math
}
#endif
