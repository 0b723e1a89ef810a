#include <trispike/detail/arguments/indexing.hpp>
#include <trispike/detail/core/tuning.hpp>

#include <algorithm>
#include <cassert>
#include <numeric>

namespace trispike::detail {
namespace {

using AxisOrder = std::array<int, system_axes>;

/// The axes of x's systems by increasing stride, then -1. Axes of extent 1 are left out.
AxisOrder memory_order(const Operand& x, int row_axis) {
  AxisOrder order{-1, -1, -1};
  int count = 0;
  for (int axis = 0; axis < x.rank; ++axis) {
    if (axis == row_axis || x.extent[axis] == 1) continue;
    int place = count++;
    for (; place > 0 && x.stride[order[place - 1]] > x.stride[axis]; --place) order[place] = order[place - 1];
    order[place] = axis;
  }
  // A team takes its lines from the first axis. If the rows are contiguous any axis will do, so a short first
  // axis that cannot be joined to the next is exchanged with the longest.
  if (count > 1 && x.stride[row_axis] < x.stride[order[0]] &&
      x.extent[order[0]] < schedule_tuning::short_axis &&
      x.stride[order[1]] != x.stride[order[0]] * x.extent[order[0]]) {
    std::iter_swap(order.begin(),
                   std::max_element(order.begin(), order.begin() + count,
                                    [&](int one, int other) { return x.extent[one] < x.extent[other]; }));
  }
  return order;
}

const void* advanced(const Operand& array, Index elements) {
  return static_cast<const char*>(array.data) + elements * array.element_bytes;
}

}  // namespace

Indexing::Indexing(const Shape& shape, const Operand& x, const Subset& subset)
    : shape_(shape), subset_(subset), first_number_(subset.first * number_stride(subset.axis)) {
  const auto arrange = [&](const Operand& part) {
    extent_ = part.extent;
    order_ = memory_order(part, shape.options.axis);
    rows_fastest_ = order_[0] < 0 || x.stride[shape.options.axis] <= part.stride[order_[0]];
  };
  takes_all() ? arrange(x) : arrange(narrowed(x));
}

Operand Indexing::narrowed(Operand array) const {
  Index &extent = array.extent[subset_.axis], &stride = array.stride[subset_.axis];
  if (array.rank < 2 || extent < 2 || array.size() == 0) return array;
  array.data = advanced(array, subset_.first * stride);
  extent = (extent - 1 - subset_.first) / subset_.step + 1;
  if (extent > 1) stride *= subset_.step;
  return array;
}

Index Indexing::number_stride(int axis) const {
  Index stride = 1;
  for (int later = axis + 1; later < shape_.rank; ++later)
    stride *= later == shape_.options.axis ? 1 : shape_.extent[later];
  return stride;
}

Strided<const void> Indexing::address(const Operand& array) const {
  return takes_all() ? in_memory_order(array) : in_memory_order(narrowed(array));
}

Strided<const void> Indexing::in_memory_order(const Operand& array) const {
  const int row_axis = array.own_axis(shape_.options.axis);
  Strided<const void> result{array.data, 0, {}};
  // A short off-diagonal may have one row or none, and its stride then has no meaning.
  if (array.extent[row_axis] > 1) result.row = array.stride[row_axis];
  for (int i = 0; i < system_axes && array.rank > 1 && array.extent[row_axis] > 0; ++i) {
    if (order_[i] >= 0 && array.extent[order_[i]] > 1) result.axis[i] = array.stride[order_[i]];
  }
  return result;
}

RowBound Indexing::bound_of(const Operand& array) const {
  if (array.rank == 0) return {};
  const auto [data, row, axis] = address(as_one_row(array, shape_));
  assert(data != nullptr);
  return {data, {axis[0], axis[1], axis[2]}, array.element_bytes == 8};
}

Systems Indexing::systems(const Bounds<Operand>& bounds, Status* status) const {
  Systems systems{shape_.rows(),
                  {1, 1, 1},
                  {},
                  {bound_of(bounds.begins), bound_of(bounds.ends)},
                  status + first_number_,
                  shape_.checks_solution_size};
  for (int i = 0; i < system_axes && order_[i] >= 0; ++i) {
    systems.extent[i] = extent_[order_[i]];
    systems.number_stride[i] = number_stride(order_[i]) * (order_[i] == subset_.axis ? subset_.step : 1);
  }
  return systems;
}

Operand as_one_row(const Operand& array, const Shape& shape) {
  if (array.rank == 0) return {};
  Operand result{array.data, array.element_bytes, shape.rank};
  const int row_axis = shape.options.axis;
  const bool by_number = array.rank == 1 && array.extent[0] == shape.systems();
  Index stride = array.stride[0];
  for (int axis = shape.rank - 1; axis >= 0; --axis) {
    if (axis == row_axis) continue;
    const int own = array.rank < shape.rank && axis > row_axis ? axis - 1 : axis;
    result.extent[axis] = by_number ? shape.extent[axis] : array.extent[own];
    result.stride[axis] = by_number ? stride : array.stride[own];
    stride *= shape.extent[axis];
    if (result.extent[axis] != 1 && result.extent[axis] != shape.extent[axis]) return {};
  }
  const bool has_axes = by_number || array.rank + 1 == shape.rank || array.size() == 1 ||
                        (array.rank == shape.rank && array.extent[row_axis] == 1);
  return has_axes ? result : Operand{};
}

Operand dense_like(Operand array, const Operand& order) {
  std::array<int, max_rank> axes{};
  std::iota(axes.begin(), axes.end(), 0);
  Index span = 1;
  for (auto* next = axes.begin(); next != axes.end(); ++next) {
    std::iter_swap(next, std::min_element(next, axes.end(), [&](int one, int other) {
                     return order.stride[one] < order.stride[other];
                   }));
    array.stride[*next] = span;
    span *= array.extent[*next];
  }
  return array;
}

}  // namespace trispike::detail
