// What the manual's C++ snippets take for granted. Nothing here is defined: they are not linked.
#pragma once

#include <trispike/trispike.hpp>

using Exec = Kokkos::DefaultExecutionSpace;

extern Exec exec;
extern Kokkos::View<double*> dl, d, du, e, f, x, eigenvalues, scratch, k, result;
extern Kokkos::View<double***> field;
extern Kokkos::View<Kokkos::complex<double>**> modes;
extern decltype(trispike::tridiagonal(dl, d, du)) A, B;
extern trispike::Options options;
extern Kokkos::TeamPolicy<Exec>::member_type& team;
extern int axis;
