// The run-time checks on a call with bands or blocks, as checks.hpp has them for tridiagonal matrices.
#pragma once

#include <trispike/detail/arguments/checks.hpp>
#include <trispike/detail/arguments/wide_operands.hpp>

namespace trispike::detail {

WideArray wide_array_of(const Operand& array);
/// The array has at most four axes.
Operand operand_of_array(const WideArray& array);

/// x without the axis of its components, if the shape has blocks.
Operand lines_of(const Shape& shape, const Operand& x);

Shape checked_shape(const CallNames& names, const WideOperands& matrix, const Operand& x,
                    const Options& options);
void check_matrix(const CallNames& names, const WideOperands& matrix, const Shape& shape);
void check_solve(const CallNames& names, const Shape& shape, const WideOperands& matrix, const Operand& f,
                 const Operand& x);
/// The checks of check_solve() on f and x alone.
void check_vectors(const CallNames& names, const Shape& shape, const Operand& f, const Operand& x);

Operand checked_column(const CallNames& names, const WideOperands& matrix, int element_bytes);

inline const Bounds<Operand>& bounds_of(const MatrixOperands& matrix) { return matrix.bounds; }
inline Bounds<Operand> bounds_of(const WideOperands& matrix) {
  return {operand_of_array(matrix.bounds.begins), operand_of_array(matrix.bounds.ends)};
}

/// Refuses a matrix that is too wide for a GPU.
void check_device_widths(const Shape& shape);

/// The tridiagonal matrix of checked bands that have at most one diagonal on either side, in full storage.
MatrixOperands as_tridiagonal(const WideOperands& bands);

}  // namespace trispike::detail
