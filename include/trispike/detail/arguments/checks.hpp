// The checks on a call's arguments that are made at run time.
#pragma once

#include <trispike/detail/arguments/operands.hpp>

#include <cstddef>

namespace trispike::detail {

/// The names that error messages use for the user's function and its two vectors.
struct CallNames {
  const char* function;
  const char* input = "f";
  const char* output = "x";
  bool may_be_in_place = true;
};

// Each throws std::invalid_argument, with a message that starts with the function's name.
Shape checked_shape(const CallNames& names, const MatrixOperands& matrix, const Operand& x,
                    const Options& options);
/// An array with these extents, whose last index varies fastest, and no memory.
Operand checked_extents(const CallNames& names, const Extents& extents, int element_bytes);
void check_not_empty(const CallNames& names, const Shape& shape);
void check_pin(const CallNames& names, const MatrixOperands& matrix, Index rows, Index systems);
void check_matrix(const CallNames& names, const MatrixOperands& matrix, const Shape& shape);
void check_solve(const CallNames& names, const Shape& shape, const MatrixOperands& matrix, const Operand& f,
                 const Operand& x);
/// Returns the shape of x, which must have the planned rank and rows, and no more systems than planned.
Shape checked_shape_within(const CallNames& names, const Shape& planned, const Operand& x);
/// Returns the shape of any x that has the rows of this one column along `axis`.
Shape checked_columns(const CallNames& names, const Shape& column, const Operand& x, int axis);
void check_same_axis(const CallNames& names, const Shape& planned, int axis);
/// One column that suits a matrix whose systems all share it.
Operand checked_column(const CallNames& names, const MatrixOperands& matrix, int element_bytes);
/// Throws unless the B of a product has the blocks and the bounds that A requires.
void check_product(const CallNames& names, const Shape& of_A, const Bounds<Operand>& bounds_of_A,
                   const Shape& of_B, const Bounds<Operand>& bounds_of_B, bool is_diagonal);
/// Returns the subset, with an axis of -1 replaced by the default axis.
Subset checked_subset(const CallNames& names, const Shape& shape, Subset subset);
/// `is_wide` and `was_wide` say whether the new and the first matrix are bands or blocks.
void check_same_engine(const CallNames& names, bool is_wide, bool was_wide);
void check_room(const CallNames& names, std::size_t needed_bytes, std::size_t bytes);

}  // namespace trispike::detail
