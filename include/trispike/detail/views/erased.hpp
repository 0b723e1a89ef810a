// A matrix and a vector that are operands already. Their types were checked at run time, so the C interface
// can pass them to the public classes in place of every combination of Views.
#pragma once

#include <trispike/detail/arguments/operands.hpp>
#include <trispike/detail/views/wide_matrix.hpp>

namespace trispike::detail {

template <class Scalar>
struct ErasedVector {
  const Operand& operand;
};

template <class Scalar>
struct Entry<ErasedVector<Scalar>> {
  using Type = Scalar;
};

/// The checks at compile time see diagonals that are numbers, which suit every scalar and execution space.
/// `Traits` need hold only Trait::Diffusion, and only for an Analysis.
template <unsigned Traits = 0>
struct ErasedTridiagonal : Tridiagonal<int, int, int, Traits> {
  const MatrixOperands& operands;
};

/// The same for bands and blocks.
struct ErasedWide : Wide<WideKind::diagonals, WideParts<int, int, int, int, int>> {
  const WideOperands& operands;
};

template <class T>
inline constexpr bool is_erased = false;
template <class Scalar>
inline constexpr bool is_erased<ErasedVector<Scalar>> = true;
template <unsigned Traits>
inline constexpr bool is_erased<ErasedTridiagonal<Traits>> = true;
template <>
inline constexpr bool is_erased<ErasedWide> = true;

}  // namespace trispike::detail
