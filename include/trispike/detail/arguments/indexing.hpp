// Turns checked operands into the pointers and strides that kernels take, with the systems in
// x's memory order.
#pragma once

#include <trispike/detail/arguments/operands.hpp>

namespace trispike::detail {

class Indexing {
 public:
  /// The subset must not be empty.
  Indexing(const Shape& shape, const Operand& x, const Subset& subset = {.axis = 0});

  /// An array with the extents of x, or a diagonal.
  template <class T>
  Strided<T> strided(const Operand& array) const {
    const Strided<const void> any = address(array);
    return {static_cast<T*>(const_cast<void*>(any.data)), any.row, {any.axis[0], any.axis[1], any.axis[2]}};
  }

  /// In the result, system numbers, bounds and statuses all start at the subset's first system.
  Systems systems(const Bounds<Operand>& bounds, Status* status) const;

  /// An array's first entry and strides, within the subset.
  Strided<const void> address(const Operand& array) const;

  const Shape& shape() const { return shape_; }
  bool takes_all() const { return subset_.first == 0 && subset_.step == 1; }
  /// The number of the subset's first system.
  Index first_number() const { return first_number_; }

  /// Whether neighbouring rows are closer in x than neighbouring systems.
  bool rows_fastest() const { return rows_fastest_; }

 private:
  Operand narrowed(Operand array) const;
  Strided<const void> in_memory_order(const Operand& array) const;
  RowBound bound_of(const Operand& array) const;
  Index number_stride(int axis) const;

  Shape shape_;
  Subset subset_;
  std::array<Index, max_rank> extent_{};  ///< Of the subset
  std::array<int, system_axes> order_{};  ///< The axes of systems, closest in memory first, then -1
  Index first_number_;
  bool rows_fastest_ = true;
};

}  // namespace trispike::detail
