#include <trispike/detail/launch/operands.hpp>

#include <sstream>
#include <stdexcept>

namespace trispike::detail {
namespace {

struct Tuple {
  int rank;
  const std::array<Index, max_rank>& values;

  friend std::ostream& operator<<(std::ostream& out, const Tuple& tuple) {
    for (int axis = 0; axis < tuple.rank; ++axis) out << (axis == 0 ? "(" : ", ") << tuple.values[axis];
    return out << ")";
  }
};

template <class Array>
Tuple extents(const Array& array) {
  return {array.rank, array.extent};
}

struct Placement {
  const Operand& operand;

  friend std::ostream& operator<<(std::ostream& out, const Placement& placement) {
    const Operand& array = placement.operand;
    return out << "(at " << array.data << ", extents " << extents(array) << ", strides "
               << Tuple{array.rank, array.stride} << ")";
  }
};

template <class... Words>
[[noreturn]] void refuse(const char* function, const Words&... words) {
  std::ostringstream message;
  message << function << ": ";
  (message << ... << words);
  throw std::invalid_argument(message.str());
}

void check_diagonal(const char* function, const char* name, const Operand& diagonal, const Shape& shape,
                    bool may_be_short) {
  const int row_axis = diagonal.rank == 1 ? 0 : shape.options.axis;
  const Index rows = diagonal.extent[row_axis];
  if (rows != shape.rows() && !(may_be_short && rows == shape.rows() - 1)) {
    refuse(function, name, " has ", rows, " rows, but x has ", shape.rows(), " along axis ",
           shape.options.axis, may_be_short ? "; it needs as many, or one fewer" : "");
  }
  for (int axis = 0; axis < diagonal.rank; ++axis) {
    if (axis != row_axis && diagonal.extent[axis] != 1 && diagonal.extent[axis] != shape.extent[axis]) {
      refuse(function, name, " has extents ", extents(diagonal), ", but x has ", extents(shape),
             "; along axis ", axis, " it needs ", shape.extent[axis], " or 1");
    }
  }
}

void check_matrix(const char* function, const MatrixOperands& matrix, const Shape& shape) {
  check_diagonal(function, "d", matrix.d, shape, false);
  check_diagonal(function, "dl", matrix.dl, shape, true);
  check_diagonal(function, "du", matrix.du, shape, true);
  if (matrix.lengths.rank > 0 && matrix.lengths.extent[0] != shape.systems()) {
    refuse(function, "lengths has ", matrix.lengths.extent[0], " entries, but x has ", shape.systems(),
           " systems");
  }
}

bool same_elements(const Operand& f, const Operand& x) {
  bool same = f.data == x.data;
  for (int axis = 0; axis < x.rank; ++axis)
    same = same && (x.extent[axis] == 1 || f.stride[axis] == x.stride[axis]);
  return same;
}

}  // namespace

Shape checked_shape(const char* function, const MatrixOperands& matrix, const Operand& x,
                    const Options& options) {
  if (options.axis < 0 || options.axis >= x.rank) {
    refuse(function, "options.axis is ", options.axis, ", but x has rank ", x.rank);
  }
  if (options.method < Method::DiagonalPivoting || options.method > Method::SpikeCR) {
    refuse(function, "options.method is ", static_cast<int>(options.method), ", which is no Method");
  }
  const Shape shape{x.rank, x.extent, options};
  check_matrix(function, matrix, shape);
  return shape;
}

void check_solve(const char* function, const Shape& shape, const MatrixOperands& matrix, const Operand& f,
                 const Operand& x) {
  if (shape.rank == 0) refuse(function, "the plan is empty: it was default-constructed or moved from");
  if (x.rank != shape.rank || x.extent != shape.extent) {
    refuse(function, "x has extents ", extents(x), ", but the plan was made for ", extents(shape));
  }
  if (f.extent != x.extent) refuse(function, "f has extents ", extents(f), ", but x has ", extents(x));
  check_matrix(function, matrix, shape);
  if (shape.rows() == 0 || shape.systems() == 0) return;

  if (x.data == nullptr) refuse(function, "x has extents ", extents(x), " but no memory");
  if (overlaps_itself(x)) refuse(function, "x ", Placement{x}, " overlaps itself");
  const auto check_input = [&](const char* name, const Operand& input) {
    if (input.data == nullptr && input.extent[input.rank == 1 ? 0 : shape.options.axis] > 0) {
      refuse(function, name, " has extents ", extents(input), " but no memory");
    }
    if (share_memory(x, input))
      refuse(function, "x ", Placement{x}, " overlaps ", name, " ", Placement{input});
  };
  check_input("dl", matrix.dl);
  check_input("d", matrix.d);
  check_input("du", matrix.du);
  if (matrix.lengths.rank > 0) check_input("lengths", matrix.lengths);
  if (!same_elements(f, x)) check_input("f", f);
}

}  // namespace trispike::detail
