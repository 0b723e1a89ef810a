// Erases the types of a call's Views and matrix, leaving Operands.
#pragma once

#include <trispike/detail/arguments/operands.hpp>
#include <trispike/detail/backend/float_modes.hpp>
#include <trispike/detail/views/erased.hpp>

namespace trispike::detail {

template <class View>
Operand operand_of([[maybe_unused]] const View& view) {
  if constexpr (Kokkos::is_view_v<View>) {
    // A loop would go through memory, which would slow a small solve.
    constexpr int rank = View::rank;
    const auto extent = [&](int axis) { return axis < rank ? static_cast<Index>(view.extent(axis)) : 1; };
    const auto stride = [&](int axis) { return axis < rank ? static_cast<Index>(view.stride(axis)) : 0; };
    return {view.data(),
            sizeof(typename View::value_type),
            rank,
            {extent(0), extent(1), extent(2), extent(3)},
            {stride(0), stride(1), stride(2), stride(3)}};
  } else {
    return {};
  }
}

template <class Scalar>
const Operand& operand_of(const ErasedVector<Scalar>& vector) {
  return vector.operand;
}

template <class Matrix>
using Product = ProductOf<Matrix, Operand>;

template <class Matrix, class U>
Product<Matrix> operand_of(const ProductOf<Matrix, U>& product) {
  return {product.B, operand_of(product.u)};
}

template <class Scalar, unsigned Traits>
const MatrixOperands& operands_of(const ErasedTridiagonal<Traits>& A) {
  return A.operands;
}

template <class Scalar>
const WideOperands& operands_of(const ErasedWide& A) {
  return A.operands;
}

template <class Scalar, class Given>
DiagonalOperand diagonal_operand_of(const Given& given) {
  DiagonalOperand part{operand_of(given), kind_of<Scalar, Given>};
  if constexpr (is_number<Given>) {
    const DefaultFloatModes modes(given);
    const auto constant = modes.computed_here(Kokkos::complex<double>(static_cast<Scalar>(given)));
    part.constant = {constant.real(), constant.imag()};
  }
  return part;
}

template <class Scalar, class Matrix>
MatrixOperands operands_of(const Matrix& A) {
  return {diagonal_operand_of<Scalar>(A.dl),
          diagonal_operand_of<Scalar>(A.d),
          diagonal_operand_of<Scalar>(A.du),
          diagonal_operand_of<Scalar>(A.shift),
          {operand_of(A.bounds.begins), operand_of(A.bounds.ends)},
          Matrix::traits,
          A.pin};
}

template <class Scalar, WideMatrix Matrix>
WideOperands operands_of(const Matrix& A) {
  const DefaultFloatModes modes(A);
  return modes.computed_here(wide_operands_of<Scalar>(A));
}

}  // namespace trispike::detail
