// Makes the kernels' arguments from checked operands.
#pragma once

#include <trispike/detail/arguments/indexing.hpp>
#include <trispike/detail/backend/float_modes.hpp>
#include <trispike/detail/form/sources.hpp>

namespace trispike::detail {

template <class Scalar>
Sources<Scalar> make_sources(const Indexing& indexing, const MatrixOperands& matrix) {
  const DefaultFloatModes modes(matrix);
  const Shape& shape = indexing.shape();
  const auto source = [&](const DiagonalOperand& part, const Operand& array) {
    Scalar constant = static_cast<RealOf<Scalar>>(part.constant.real);
    if constexpr (ComplexNumber<Scalar>) constant.imag(static_cast<RealOf<Scalar>>(part.constant.imaginary));
    return Source<Scalar>{part.kind, indexing.address(array), modes.computed_here(constant)};
  };
  Source<Scalar> dl = source(matrix.dl, matrix.dl);
  if (matrix.dl.rank > 0 && matrix.dl.extent[matrix.dl.own_axis(shape.options.axis)] < shape.rows())
    dl.offset = -1;
  const Index pinned = matrix.pin.system - indexing.first_number();
  const bool pin_is_before_subset = matrix.pin.system >= 0 && pinned < 0;
  return {dl,
          source(matrix.d, matrix.d),
          source(matrix.du, matrix.du),
          source(matrix.shift, as_one_row(matrix.shift, shape)),
          pin_is_before_subset ? matrix.traits & ~Trait::Pinned : matrix.traits,
          {matrix.pin.row, pinned}};
}

template <class Scalar>
Problem<Scalar> make_problem(const Indexing& indexing, const Sources<Scalar>& sources,
                             const Bounds<Operand>& bounds, const Operand& f, const Operand& x,
                             Status* status) {
  return {sources.arrays(indexing.strided<const Scalar>(f), indexing.strided<Scalar>(x)),
          indexing.systems(bounds, status)};
}

}  // namespace trispike::detail
