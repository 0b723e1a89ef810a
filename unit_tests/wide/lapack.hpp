// LAPACK's test matrices for bands, and its answers.
#pragma once

#include "systems.hpp"

namespace wide_test {

inline constexpr int lapack_types = 8;

/// Type 1 to 8 of the tests of `gbsv`; or, if `symmetric`, of `pbsv`. Types 2 to 4 have zero columns.
System lapack_system(int type, bool symmetric, Widths widths, int rows, Kind kind);

/// The x that `gbsv` gives a chain in this precision. It is NaN if a pivot is zero.
Vector gbsv_solution(const System& system, Kind kind);

}  // namespace wide_test
