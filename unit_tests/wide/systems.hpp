// Banded and block-tridiagonal test systems, and the judge of their answers. No Kokkos here.
#pragma once

#include <gtest/gtest.h>

#include <gallery/system.hpp>
#include <string>
#include <trispike/status.hpp>

namespace wide_test {

using gallery::Kind;
using gallery::Number;
using gallery::Vector;

struct Widths {
  int below = 1, above = 1;
  int block = 0;  ///< 0 for bands

  int rows() const { return block > 0 ? block : 1; }
  int diagonals() const { return below + above + 1; }
};

inline Widths bands(int below, int above) { return {below, above, 0}; }
inline Widths blocks(int size) { return {1, 1, size}; }
std::ostream& operator<<(std::ostream& out, const Widths& widths);

struct System {
  Widths widths;
  long steps = 0;
  bool periodic = false;
  Vector entries, f;

  /// The entry that couples row `row` of a step to row `column` of the step `diagonal` after it.
  Number& at(long step, int diagonal, int row = 0, int column = 0) {
    return entries[place(step, diagonal, row, column)];
  }
  Number at(long step, int diagonal, int row = 0, int column = 0) const {
    return entries[place(step, diagonal, row, column)];
  }
  long size() const { return steps * widths.rows(); }
  bool is_inside(long step, int diagonal) const {
    return periodic || (step + diagonal >= 0 && step + diagonal < steps);
  }

 private:
  long place(long step, int diagonal, int row, int column) const {
    return ((step * widths.diagonals() + widths.below + diagonal) * widths.rows() + row) * widths.rows() +
           column;
  }
};

enum class Family {
  dominant,
  m_matrix,  ///< Dominant by only a little, with f >= 0
  random,
  zero_diagonal,    ///< Of blocks, if it has those
  exchanged_rows,   ///< Dominant once each pair of rows, or the rows of each block, are reversed
  scaled_rows,      ///< Dominant, with rows from near underflow to near overflow
  wild_stretch,     ///< Dominant, but random in its middle
  near_overflow,    ///< Dominant, with an x near the largest number
  zero_row_sums,    ///< Singular as a ring or a chain, with a point source
  alternating_sums  ///< The same, for a null vector whose signs alternate
};
constexpr Family regular_families[] = {Family::dominant,      Family::m_matrix,       Family::random,
                                       Family::zero_diagonal, Family::exchanged_rows, Family::scaled_rows,
                                       Family::wild_stretch,  Family::near_overflow};

/// Entries outside the matrix are NaN.
System make_system(Family family, Widths widths, long steps, bool periodic, Kind kind,
                   std::uint64_t seed = 1);
/// Every row is this stencil, whose middle entry is the diagonal, and f is random.
System constant_bands(const std::vector<double>& stencil, long steps, bool periodic, Kind kind);

/// A dominant system of symmetric or Hermitian bands, and its lower storage as LAPACK's pbsv has it. What
/// must not be read of that is NaN.
std::pair<System, Vector> symmetric_system(int half_width, long steps, bool periodic, bool hermitian,
                                           Kind kind);
/// The system whose equations of this step say that its unknowns are zero.
System with_pin(System system, long step);

/// The system whose matrix is the conjugate transpose of this one's.
System adjoint_of(const System& system);

/// A x, in higher precision.
Vector product(const System& system, const Vector& x, Kind kind);
/// In eps, with each row scaled to size 1. It is infinite unless x is finite.
double backward_error(const System& system, const Vector& x, Kind kind);
/// That of the row-scaled matrix, as LAPACK estimates it.
double scaled_condition(const System& system);
/// The answer of LAPACK's gbtrf and gbtrs for a chain, in complex double.
Vector lapack_solution(const System& system);

struct Answer {
  Vector x;
  trispike::Status status;
};

/// Either Ok and within 8 eps; or not Ok, with a condition number that allows it.
testing::AssertionResult keeps_contract(const System& system, const Answer& answer, Kind kind);

}  // namespace wide_test
