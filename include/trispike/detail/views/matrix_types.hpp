// The type that every matrix form returns, and the functions that build it.
#pragma once

#include <trispike/detail/views/matrix_traits.hpp>
#include <trispike/options.hpp>

namespace trispike::detail {

using NoBounds = Bounds<None>;

/// `Public` only lets an unqualified call on a matrix find the functions of namespace trispike.
template <class DL, class D, class DU, unsigned Traits = 0, class AnyBounds = NoBounds, class Shift = None,
          class Public = Options>
struct Tridiagonal {
  using Lower = DL;
  using Diagonal = D;
  using Upper = DU;
  static constexpr unsigned traits = Traits;

  DL dl;
  D d;
  DU du;
  AnyBounds bounds;
  Shift shift;
  Pin pin;
};

/// A right-hand side B u. U is a View; or, once its types are checked, an Operand.
template <class Matrix, class U, class Public = Options>
struct ProductOf {
  Matrix B;
  U u;
};

template <class T>
inline constexpr bool is_product = false;
template <class Matrix, class U>
inline constexpr bool is_product<ProductOf<Matrix, U>> = true;

/// Whether T can be the lengths, begins or ends of a ragged matrix.
template <class T>
inline constexpr bool holds_rows = false;
template <class T>
requires Kokkos::is_view_v<T>
inline constexpr bool holds_rows<T> = T::rank >= 1 && T::rank <= 4 && std::is_integral_v<ScalarOf<T>> &&
                                      (sizeof(ScalarOf<T>) == 4 || sizeof(ScalarOf<T>) == 8);

template <class Matrix>
inline constexpr bool has_bounds = !std::is_same_v<decltype(Matrix::bounds), NoBounds>;

using RefusedMatrix = Tridiagonal<int, int, int, Trait::Refused>;

template <unsigned Traits, class DL, class D, class DU>
KOKKOS_FUNCTION auto make_matrix(const DL& dl, const D& d, const DU& du) {
  if constexpr (DiagonalSource<DL> && DiagonalSource<D> && DiagonalSource<DU>) {
    return Tridiagonal<DL, D, DU, Traits>{dl, d, du, {}, {}, {}};
  } else {
    static_assert(!sizeof(D),
                  "trispike: a diagonal must be a Kokkos::View, a number or a functor of (row, "
                  "system)" TRISPIKE_OTHER_ARRAYS);
    return RefusedMatrix{};
  }
}

template <unsigned Traits, class Matrix, class AnyBounds, class Shift>
KOKKOS_FUNCTION auto remake(const Matrix& A, const AnyBounds& bounds, const Shift& shift) {
  return Tridiagonal<typename Matrix::Lower, typename Matrix::Diagonal, typename Matrix::Upper, Traits,
                     AnyBounds, Shift>{A.dl, A.d, A.du, bounds, shift, A.pin};
}

}  // namespace trispike::detail
