// A call's Views without their types.
#pragma once

#include <trispike/detail/core/matrix_kinds.hpp>
#include <trispike/detail/core/problem.hpp>
#include <trispike/options.hpp>

#include <array>

namespace trispike::detail {

inline constexpr int max_rank = system_axes + 1;

/// Past the rank, extents are 1. Strides count elements. What is no array has rank 0.
struct Operand {
  const void* data = nullptr;
  int element_bytes = 0;
  int rank = 0;
  std::array<Index, max_rank> extent{1, 1, 1, 1};
  std::array<Index, max_rank> stride{};

  Index size() const { return extent[0] * extent[1] * extent[2] * extent[3]; }
  /// A diagonal of rank 1 has its rows along its one axis.
  int own_axis(int row_axis) const { return rank == 1 ? 0 : row_axis; }
};

/// A diagonal, or the shift.
struct Part : Operand {
  SourceKind kind = SourceKind::absent;
  struct {
    double real = 0, imaginary = 0;
  } constant{};
};

struct MatrixOperands {
  Part dl, d, du, shift;
  Operand lengths;
  unsigned traits = 0;
  Pin pin;

  /// The same, transposed or conjugated by these traits.
  MatrixOperands toggled(unsigned changed) const {
    return {dl, d, du, shift, lengths, traits ^ changed, pin};
  }
};

/// What a plan is made for.
struct Shape {
  int rank = 0;
  std::array<Index, max_rank> extent{1, 1, 1, 1};
  Options options;
  bool one_matrix = false;           ///< Whether the matrix that it was made with is shared by all systems
  bool checks_solution_size = true;  ///< See Systems

  Index rows() const { return extent[options.axis]; }
  Index systems() const {
    Index count = 1;
    for (int axis = 0; axis < rank; ++axis) count *= axis == options.axis ? 1 : extent[axis];
    return count;
  }
  bool empty() const { return rows() == 0 || systems() == 0; }
};

/// A shift as an array of x's rank with one row; of rank 0 if its extents do not suit x.
Operand shift_as_diagonal(const Operand& shift, const Shape& shape);

/// An array of these extents without gaps, whose axes follow in memory as those of `order` do.
Operand dense_like(Operand array, const Operand& order);

}  // namespace trispike::detail
