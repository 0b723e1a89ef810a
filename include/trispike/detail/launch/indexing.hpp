// Checked operands as the kernels take them, with the systems in x's memory order.
#pragma once

#include <trispike/detail/launch/operands.hpp>

namespace trispike::detail {

class Indexing {
 public:
  /// A subset must hold some system.
  Indexing(const Shape& shape, const Operand& x, const Subset& subset = {.axis = 0});

  /// An array with the extents of x, or a diagonal.
  template <class T>
  Strided<T> strided(const Operand& array) const {
    const Strided<const void> any = address(array);
    return {static_cast<T*>(const_cast<void*>(any.data)), any.row, {any.axis[0], any.axis[1], any.axis[2]}};
  }

  /// Numbers count from the subset's first system, and so do the lengths and statuses given back.
  Systems systems(const Operand& lengths, Status* status) const;

  template <class Scalar>
  Sources<Scalar> sources(const MatrixOperands& matrix) const {
    const DefaultFloatModes modes(matrix);
    const auto source = [&](const Part& part, const Operand& array) {
      if constexpr (ComplexNumber<Scalar>) {
        return Source<Scalar>{part.kind, address(array), modes.settled(Scalar(part.constant))};
      } else {
        return Source<Scalar>{part.kind, address(array),
                              modes.settled(static_cast<Scalar>(part.constant.real()))};
      }
    };
    Source<Scalar> dl = source(matrix.dl, matrix.dl);
    if (matrix.dl.rank > 0 && matrix.dl.extent[matrix.dl.own_axis(shape_.options.axis)] < shape_.rows())
      dl.offset = -1;
    const Index pinned = matrix.pin.system - first_number_;
    const bool pin_is_passed = matrix.pin.system >= 0 && pinned < 0;
    return {dl,
            source(matrix.d, matrix.d),
            source(matrix.du, matrix.du),
            source(matrix.shift, shift_as_diagonal(matrix.shift, shape_)),
            pin_is_passed ? matrix.traits & ~Trait::Pinned : matrix.traits,
            {matrix.pin.row, pinned}};
  }

  template <class Scalar>
  Problem<Scalar> problem(const Sources<Scalar>& sources, const Operand& lengths, const Operand& f,
                          const Operand& x, Status* status) const {
    return {sources.arrays(strided<const Scalar>(f), strided<Scalar>(x)), systems(lengths, status)};
  }

  /// Whether neighbouring rows are closer in x than neighbouring systems.
  bool rows_fastest() const { return rows_fastest_; }

 private:
  Operand narrowed(Operand array) const;
  Strided<const void> address(const Operand& array) const;
  Index number_stride(int axis) const;

  Shape shape_;
  Subset subset_;
  std::array<Index, max_rank> extent_;  ///< Of the subset
  std::array<int, system_axes> order_;  ///< The axes of systems, closest in memory first, then -1
  Index first_number_;
  bool rows_fastest_;
};

}  // namespace trispike::detail
