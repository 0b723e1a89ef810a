#include <trispike/detail/launch/operands.hpp>

#include <algorithm>

namespace trispike::detail {
namespace {

/// x's axes of systems, closest in memory first, then -1. Axes of extent 1 are left out.
using AxisOrder = std::array<int, system_axes>;

AxisOrder memory_order(const Operand& x, int row_axis) {
  AxisOrder order{-1, -1, -1};
  int count = 0;
  for (int axis = 0; axis < x.rank; ++axis) {
    if (axis == row_axis || x.extent[axis] == 1) continue;
    int place = count++;
    for (; place > 0 && x.stride[order[place - 1]] > x.stride[axis]; --place) order[place] = order[place - 1];
    order[place] = axis;
  }
  // A team takes its lines from the first axis. If the rows are contiguous any axis will do, so a
  // short one that cannot be joined to the next gives way to the longest.
  if (count > 1 && x.stride[row_axis] < x.stride[order[0]] && x.extent[order[0]] < 32 &&
      x.stride[order[1]] != x.stride[order[0]] * x.extent[order[0]]) {
    std::iter_swap(order.begin(),
                   std::max_element(order.begin(), order.begin() + count,
                                    [&](int one, int other) { return x.extent[one] < x.extent[other]; }));
  }
  return order;
}

template <class T>
Strided<T> strided(const Operand& array, int row_axis, const AxisOrder& order) {
  const int own_row_axis = array.rank == 1 ? 0 : row_axis;
  Strided<T> result{static_cast<T*>(const_cast<void*>(array.data)), 0, {}};
  // One row, or none, may be a short off-diagonal, whose stride says nothing.
  if (array.extent[own_row_axis] > 1) result.row = array.stride[own_row_axis];
  for (int i = 0; i < system_axes && array.rank > 1 && array.extent[own_row_axis] > 0; ++i) {
    if (order[i] >= 0 && array.extent[order[i]] > 1) result.axis[i] = array.stride[order[i]];
  }
  return result;
}

}  // namespace

template <class Scalar>
Problem<Scalar> make_problem(const Shape& shape, const MatrixOperands& matrix, const Operand& f,
                             const Operand& x, Status* status) {
  const int row_axis = shape.options.axis;
  const AxisOrder order = memory_order(x, row_axis);
  const auto input = [&](const Operand& array) { return strided<const Scalar>(array, row_axis, order); };
  Arrays<Scalar> arrays{input(matrix.dl), input(matrix.d), input(matrix.du), input(f),
                        strided<Scalar>(x, row_axis, order)};
  if (matrix.dl.extent[matrix.dl.rank == 1 ? 0 : row_axis] < shape.rows()) arrays.a.data -= arrays.a.row;

  const Operand& lengths = matrix.lengths;
  Systems systems{
      shape.rows(), {1, 1, 1}, {}, {lengths.data, lengths.stride[0], lengths.element_bytes == 8}, status};
  for (int i = 0; i < system_axes && order[i] >= 0; ++i) {
    systems.extent[i] = x.extent[order[i]];
    systems.number_stride[i] = 1;
    for (int later = order[i] + 1; later < x.rank; ++later) {
      if (later != row_axis) systems.number_stride[i] *= x.extent[later];
    }
  }
  return {arrays, systems};
}

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define TRISPIKE_INSTANTIATE(Scalar)                                                                         \
  template Problem<Scalar> make_problem(const Shape&, const MatrixOperands&, const Operand&, const Operand&, \
                                        Status*);
TRISPIKE_INSTANTIATE(float)
TRISPIKE_INSTANTIATE(double)
TRISPIKE_INSTANTIATE(Kokkos::complex<float>)
TRISPIKE_INSTANTIATE(Kokkos::complex<double>)

}  // namespace trispike::detail
