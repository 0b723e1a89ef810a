#include <trispike/detail/arguments/checks.hpp>

#include "refusals.hpp"

namespace trispike::detail {
namespace {

void check_diagonal(const CallNames& names, const char* name, const Operand& diagonal, const Shape& shape,
                    bool may_be_short) {
  if (diagonal.rank == 0) return;
  if (diagonal.rank != 1 && diagonal.rank != shape.rank)
    refuse(names, name, " has rank ", diagonal.rank, ", but ", names.output, " has rank ", shape.rank);
  const int row_axis = diagonal.own_axis(shape.options.axis);
  const Index rows = diagonal.extent[row_axis];
  if (rows != shape.rows() && (!may_be_short || rows != shape.rows() - 1)) {
    refuse(names, name, " has ", rows, " rows, but ", names.output, " has ", shape.rows(), " along axis ",
           shape.options.axis, may_be_short ? "; it needs as many, or one fewer" : "");
  }
  for (int axis = 0; axis < diagonal.rank; ++axis) {
    if (axis != row_axis && diagonal.extent[axis] != 1 && diagonal.extent[axis] != shape.extent[axis]) {
      refuse(names, name, " has extents ", extents(diagonal), ", but ", names.output, " has ", extents(shape),
             "; along axis ", axis, " it needs ", shape.extent[axis], " or 1");
    }
  }
}

void check_one_entry_a_system(const CallNames& names, const char* name, const Operand& array,
                              const Shape& shape) {
  if (array.rank == 0 || as_one_row(array, shape).rank > 0) return;
  refuse(names, name, " has extents ", extents(array), ", but ", names.output, " has ", extents(shape),
         " with rows along axis ", shape.options.axis, "; it needs one entry a system");
}

/// Calls check(name, array) for each array of a matrix, by the name that the user knows.
template <class Check>
void each_array(const MatrixOperands& matrix, const Check& check) {
  const bool symmetric = (matrix.traits & Trait::Symmetric) != 0,
             diffusion = (matrix.traits & Trait::Diffusion) != 0;
  check(diffusion ? "H" : "d", matrix.d);
  if (!symmetric) check("dl", matrix.dl);
  check(diffusion ? "G" : symmetric ? "e" : "du", matrix.du);
  check("shift", matrix.shift);
  check("begins", matrix.bounds.begins);
  check(name_of_ends(matrix.bounds), matrix.bounds.ends);
}

void check_extents(const CallNames& names, const MatrixOperands& matrix, const Shape& shape) {
  each_array(matrix, [&](const char* name, const Operand& array) {
    const bool is_bound = &array == &matrix.bounds.begins || &array == &matrix.bounds.ends;
    if (is_bound && array.rank == 1 && as_one_row(array, shape).rank == 0)
      refuse(names, name, " has ", array.extent[0], " entries, but ", names.output, " has ", shape.systems(),
             " systems");
    if (is_bound || &array == &matrix.shift) return check_one_entry_a_system(names, name, array, shape);
    check_diagonal(names, name, array, shape, &array != &matrix.d && (matrix.traits & Trait::Periodic) == 0);
  });
  check_pin(names, matrix, shape.rows(), shape.systems());
}

}  // namespace

Operand checked_extents(const CallNames& names, const Extents& given, int element_bytes) {
  Operand x{nullptr, element_bytes, given.rank};
  std::copy_n(given.extent, x.rank, x.extent.begin());
  Index size = 1;
  for (int axis = x.rank - 1; axis >= 0; --axis) {
    x.stride[axis] = size;
    if (x.extent[axis] < 0 || __builtin_mul_overflow(size, std::max<Index>(x.extent[axis], 1), &size))
      refuse(names, "the extents ", extents(x), " are out of range");
  }
  return x;
}

void check_not_empty(const CallNames& names, const Shape& shape) {
  if (shape.rank == 0) refuse(names, "the object is empty: it was default-constructed or moved from");
}

void check_pin(const CallNames& names, const MatrixOperands& matrix, Index rows, Index systems) {
  if ((matrix.traits & Trait::Pinned) == 0 || rows == 0 || systems == 0 ||
      matrix.pin.is_within(rows, systems))
    return;
  refuse(names, "the pin is at row ", matrix.pin.row, " of system ", matrix.pin.system, ", but ",
         names.output, " has ", systems, " systems of ", rows, " rows");
}

void check_matrix(const CallNames& names, const MatrixOperands& matrix, const Shape& shape) {
  check_not_empty(names, shape);
  check_extents(names, matrix, shape);
  if (!shape.empty())
    each_array(matrix, [&](const char* name, const Operand& array) { check_has_memory(names, name, array); });
}

Shape checked_shape(const CallNames& names, const MatrixOperands& matrix, const Operand& x,
                    const Options& options) {
  if (options.axis < 0 || options.axis >= x.rank) {
    refuse(names, "options.axis is ", options.axis, ", but ", names.output, " has rank ", x.rank);
  }
  if (options.method < Method::DiagonalPivoting || options.method > Method::Monotone) {
    refuse(names, "options.method is ", static_cast<int>(options.method), ", which is no Method");
  }
  const Shape shape{x.rank, x.extent, options};
  check_extents(names, matrix, shape);
  return shape;
}

void check_vector_extents(const CallNames& names, const Operand& planned, const Operand& f,
                          const Operand& x) {
  if (x.rank != planned.rank || x.extent != planned.extent)
    refuse(names, names.output, " has extents ", extents(x), ", but the plan was made for ",
           extents(planned));
  if (f.extent != x.extent)
    refuse(names, names.input, " has extents ", extents(f), ", but ", names.output, " has ", extents(x));
}

void check_vector_memory(const CallNames& names, const Operand& f, const Operand& x) {
  check_has_memory(names, names.output, x);
  check_has_memory(names, names.input, f);
  if (overlaps_itself(x)) refuse(names, names.output, " ", placement(x), " overlaps itself");
  if (!names.may_be_in_place || !same_elements(f, x)) check_apart(names, x, names.input, f);
}

void check_solve(const CallNames& names, const Shape& shape, const MatrixOperands& matrix, const Operand& f,
                 const Operand& x) {
  check_not_empty(names, shape);
  if (shape.block > 0) refuse(names, "A has no blocks, but the plan was made for blocks of ", shape.block);
  check_vector_extents(names, {nullptr, 0, shape.rank, shape.extent}, f, x);
  check_matrix(names, matrix, shape);
  if (shape.empty()) return;
  each_array(matrix,
             [&](const char* name, const Operand& input) { check_apart<Operand>(names, x, name, input); });
  check_vector_memory(names, f, x);
}

Shape checked_shape_within(const CallNames& names, const Shape& planned, const Operand& x) {
  check_not_empty(names, planned);
  const Shape shape{x.rank, x.extent, planned.options};
  if (x.rank != planned.rank || shape.rows() != planned.rows() || shape.systems() > planned.systems()) {
    refuse(names, "x has extents ", extents(x), ", but it was made for ", extents(planned),
           "; x needs as many rows, and no more systems");
  }
  return shape;
}

Shape checked_columns(const CallNames& names, const Shape& column, const Operand& x, int axis) {
  Shape shape = column;
  shape.options.axis = axis;
  shape.rank = x.rank - (column.block > 0 ? 1 : 0);
  if (axis < 0 || axis >= shape.rank)
    refuse(names, "the axis is ", axis, ", but x has ", shape.rank, " axes of rows and systems");
  std::copy_n(x.extent.begin(), shape.rank, shape.extent.begin());
  if (shape.rows() != column.extent[0])
    refuse(names, "x has extents ", extents(x), ", but the matrix has ", column.extent[0], " rows for axis ",
           axis);
  return shape;
}

void check_same_axis(const CallNames& names, const Shape& planned, int axis) {
  if (axis != -1 && axis != planned.options.axis)
    refuse(names, "the axis is ", axis, ", but it was made for axis ", planned.options.axis, " of an x");
}

Operand checked_column(const CallNames& names, const MatrixOperands& matrix, int element_bytes) {
  // An off-diagonal of a chain may lack a row.
  const bool is_ring = (matrix.traits & Trait::Periodic) != 0;
  for (const DiagonalOperand* diagonal : {&matrix.d, &matrix.dl, &matrix.du}) {
    if (diagonal->rank > 0 && (is_ring || diagonal == &matrix.d))
      return checked_extents(names, {diagonal->extent[0]}, element_bytes);
  }
  refuse(names,
         "A does not say how many rows it has; make its main diagonal a View, or give x or its extents");
}

void check_product(const CallNames& names, const Shape& of_A, const Bounds<Operand>& bounds_of_A,
                   const Shape& of_B, const Bounds<Operand>& bounds_of_B, bool is_diagonal) {
  if (of_A.block != of_B.block && (!is_diagonal || bounds_of_A.ends.rank > 0))
    refuse(names, of_A.block > 0 ? "A has blocks, but B has none" : "B has blocks, but A has none");
  const auto is_same = [](const Operand& one, const Operand& other) {
    return one.rank == other.rank && one.extent == other.extent && same_elements(one, other);
  };
  if (bounds_of_B.ends.rank > 0 &&
      !(is_same(bounds_of_B.begins, bounds_of_A.begins) && is_same(bounds_of_B.ends, bounds_of_A.ends)))
    refuse(names, "B is ragged, but not by the same Views as A; a B that is not takes the rows of A");
}

Subset checked_subset(const CallNames& names, const Shape& shape, Subset subset) {
  const int row_axis = shape.options.axis;
  if (subset.axis == -1) {
    subset.axis = row_axis == 0 ? 1 : 0;
  } else if (subset.axis < 0 || subset.axis >= shape.rank || subset.axis == row_axis) {
    refuse(names, "subset.axis is ", subset.axis, ", but x has rank ", shape.rank, " and rows along axis ",
           row_axis);
  }
  if (subset.first < 0 || subset.step < 1)
    refuse(names, "subset.first is ", subset.first, " and subset.step ", subset.step,
           "; they need 0 and 1 at least");
  return subset;
}

void check_same_engine(const CallNames& names, bool is_wide, bool was_wide) {
  if (is_wide == was_wide) return;
  refuse(names, is_wide ? "A has bands or blocks, but the first matrix was tridiagonal"
                        : "A is tridiagonal, but the first matrix had bands or blocks");
}

void check_room(const CallNames& names, std::size_t needed_bytes, std::size_t bytes) {
  if (needed_bytes > bytes)
    refuse(names, "A takes ", needed_bytes, " bytes, but the matrix that it was made for took ", bytes);
}

}  // namespace trispike::detail
