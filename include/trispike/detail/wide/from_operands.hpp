// Makes the engine's matrix and vectors from checked operands.
#pragma once

#include <trispike/detail/arguments/wide_operands.hpp>
#include <trispike/detail/wide/matrix.hpp>

namespace trispike::detail::wide {

template <class N>
TRISPIKE_INLINE typename Matrix<N>::Part part_of(const WideArray& given, const Strided<const void>& array) {
  N constant(given.real);
  if constexpr (ComplexNumber<N>) constant = {given.real, given.imaginary};
  return {array, 0, 0, 0, constant, given.kind == SourceKind::real};
}

/// address(lines) gives the Strided of an array over x's lines, or over its rows alone. `shift` is the
/// Strided of the operands' shift.
TRISPIKE_ON_EITHER_SIDE
template <class N, class Address>
TRISPIKE_INLINE Matrix<N> matrix_of(const WideOperands& given, const WideArray& x, int axis,
                                    const Strided<const void>& shift, const Address& address) {
  static_assert(Matrix<N>::centre == WideOperands::centre);
  const auto is = [&](unsigned trait) { return (given.traits & trait) != 0; };
  Matrix<N> matrix{};
  matrix.block = given.has_blocks() ? static_cast<int>(x.extent[x.rank - 1]) : 0;
  matrix.below = static_cast<int>(given.below);
  matrix.above = static_cast<int>(given.above);
  for (int index = 0; index <= 2 * WideOperands::centre; ++index) {
    const WideArray &array = given.parts[index], lines = given.lines_of_part(index);
    auto& part = matrix.parts[index];
    part = part_of<N>(array, array.rank > 0 ? address(lines) : Strided<const void>{});
    if (array.rank == 0) continue;
    // A short subdiagonal starts at its first row that is inside the matrix.
    if (index < WideOperands::centre && lines.extent[lines.rank == 1 ? 0 : axis] < x.extent[axis])
      part.origin = (index - WideOperands::centre) * part.array.row;
    if (given.has_blocks()) {
      part.component = array.stride[array.rank - 2];
      part.column = array.stride[array.rank - 1];
    } else if (given.kind == WideKind::bands) {
      matrix.is_one_array = true;
      matrix.diagonal_stride = array.stride[0];
      part.origin = is(Trait::Symmetric) ? 0 : given.below * array.stride[0];
    }
  }
  matrix.shift = part_of<N>(given.shift, shift);
  matrix.is_shifted = given.shift.kind != SourceKind::absent;
  matrix.open_before = matrix.open_after = matrix.is_ring = is(Trait::Periodic);
  matrix.is_symmetric = is(Trait::Symmetric);
  matrix.is_hermitian = is(Trait::Hermitian);
  if (is(Trait::Pinned)) matrix.pin = given.pin;
  matrix.conjugated = is(Trait::Conjugated);
  matrix.shift_conjugated = is(Trait::ShiftConjugated);
  if (is(Trait::Transposed)) matrix.transpose();
  return matrix;
}

TRISPIKE_ON_EITHER_SIDE
template <class T, class Address>
TRISPIKE_INLINE Vector<T> vector_of(const WideArray& x, bool has_blocks, const Address& address) {
  const Strided<const void> any = address(x.over_axes(0, has_blocks ? x.rank - 1 : x.rank));
  return {{static_cast<T*>(const_cast<void*>(any.data)), any.row, {any.axis[0], any.axis[1], any.axis[2]}},
          has_blocks ? x.stride[x.rank - 1] : 0};
}

}  // namespace trispike::detail::wide
