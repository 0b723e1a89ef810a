// Columns of one matrix, for the tests of the solver that factors it once.
#pragma once

#include <cmath>

#include "batch.hpp"

namespace wide_test {

/// Each has this matrix and its own f. Column 1 has a NaN, if there are more than two.
inline std::vector<System> columns_of(const System& first, long count) {
  std::vector<System> columns(count, first);
  for (long number = 1; number < count; ++number) {
    for (long row = number % 3; row < first.size(); row += 1 + number % 7)
      columns[number].f[row] = -first.f[row];
    for (Number& entry : columns[number].f) entry = std::ldexp(1.0, -static_cast<int>(number % 5)) * entry;
  }
  if (count > 2) columns[1].f[first.size() / 2] = NAN;
  return columns;
}

inline bool has_nan(const Vector& vector) {
  return std::ranges::any_of(vector, [](const Number& entry) { return std::isnan(entry.real()); });
}

/// The quintic spline's matrix. Its last two equations, for a value and a slope, must be exchanged.
inline System hermite_spline(long steps, Kind kind) {
  System system = constant_bands({1. / 128, 26. / 128, 66. / 128, 26. / 128, 1. / 128}, steps, false, kind);
  for (int diagonal = -2; diagonal <= 1; ++diagonal) system.at(steps - 2, diagonal) = diagonal == 1 ? 1 : 0;
  system.at(steps - 1, -2) = 0, system.at(steps - 1, -1) = -5, system.at(steps - 1, 0) = 5;
  return system;
}

/// The bands of a batch whose systems share them, without the axis of the systems.
template <class Bands>
auto without_systems(const Bands& A) {
  return trispike::banded(Kokkos::subview(A.parts.p2, Kokkos::ALL, Kokkos::ALL, 0), A.below, A.above);
}

/// The same for three bands, as a tridiagonal matrix.
template <class Bands>
auto as_diagonals(const Bands& A) {
  const auto diagonal = [&](int index) { return Kokkos::subview(A.parts.p2, index, Kokkos::ALL, 0); };
  return trispike::tridiagonal(diagonal(0), diagonal(1), diagonal(2));
}

}  // namespace wide_test
