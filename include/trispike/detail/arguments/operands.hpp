// A call's Views without their types.
#pragma once

#include <trispike/detail/core/matrix_kinds.hpp>
#include <trispike/detail/core/problem.hpp>
#include <trispike/options.hpp>

#include <array>

namespace trispike::detail {

inline constexpr int max_rank = system_axes + 1;

/// A View with its type erased. Extents past the rank are 1, and strides count elements. An argument that is
/// not an array has rank 0.
struct Operand {
  const void* data = nullptr;
  int element_bytes = 0;
  int rank = 0;
  std::array<Index, max_rank> extent{1, 1, 1, 1};
  std::array<Index, max_rank> stride{};

  Index size() const { return extent[0] * extent[1] * extent[2] * extent[3]; }
  /// The axis of this array along which rows run. A diagonal of rank 1 has only axis 0.
  int own_axis(int row_axis) const { return rank == 1 ? 0 : row_axis; }
};

/// A diagonal, or the shift.
struct DiagonalOperand : Operand {
  SourceKind kind = SourceKind::absent;
  struct {
    double real = 0, imaginary = 0;
  } constant{};
};

struct MatrixOperands {
  DiagonalOperand dl, d, du, shift;
  Bounds<Operand> bounds;
  unsigned traits = 0;
  Pin pin;

  bool is_ragged() const { return bounds.ends.rank > 0; }

  /// This matrix with the `changed` traits flipped, which transposes or conjugates it.
  MatrixOperands toggled(unsigned changed) const { return {dl, d, du, shift, bounds, traits ^ changed, pin}; }
};

/// What a plan is made for.
struct Shape {
  int rank = 0;
  std::array<Index, max_rank> extent{1, 1, 1, 1};
  Options options;

  bool checks_solution_size = true;  ///< See Systems
  bool is_wide = false;              ///< Whether the plan's matrix has bands or blocks
  int half_width = 1;                ///< The most diagonals that a matrix may have on either side
  int block = 0;  ///< The size of the blocks, or 0. With blocks, x has one more axis, for the components.

  Index rows() const { return extent[options.axis]; }
  Index systems() const {
    Index count = 1;
    for (int axis = 0; axis < rank; ++axis) count *= axis == options.axis ? 1 : extent[axis];
    return count;
  }
  bool empty() const { return rows() == 0 || systems() == 0; }
};

/// Views an array with an entry for each system, such as a shift, as one of x's rank with one row. The result
/// has rank 0 if the array's extents do not suit x.
Operand as_one_row(const Operand& array, const Shape& shape);

/// Gives `array` contiguous strides, with its axes in the same memory order as those of `order`.
Operand dense_like(Operand array, const Operand& order);

}  // namespace trispike::detail
