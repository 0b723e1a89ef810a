// The type that every matrix form returns, and the functions that build it.
#pragma once

#include <trispike/detail/views/matrix_traits.hpp>
#include <trispike/options.hpp>

namespace trispike::detail {

/// `Public` only lets an unqualified call on a matrix find the functions of namespace trispike.
template <class DL, class D, class DU, unsigned Traits = 0, class Lengths = None, class Shift = None,
          class Public = Options>
struct Tridiagonal {
  using Lower = DL;
  using Diagonal = D;
  using Upper = DU;
  static constexpr unsigned traits = Traits;

  DL dl;
  D d;
  DU du;
  Lengths lengths;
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

template <class T>
inline constexpr bool holds_lengths = false;
template <class T>
requires Kokkos::is_view_v<T>
inline constexpr bool holds_lengths<T> =
    T::rank == 1 && std::is_integral_v<ScalarOf<T>> && (sizeof(ScalarOf<T>) == 4 || sizeof(ScalarOf<T>) == 8);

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

template <unsigned Traits, class Matrix, class Lengths, class Shift>
KOKKOS_FUNCTION auto remake(const Matrix& A, const Lengths& lengths, const Shift& shift) {
  return Tridiagonal<typename Matrix::Lower, typename Matrix::Diagonal, typename Matrix::Upper, Traits,
                     Lengths, Shift>{A.dl, A.d, A.du, lengths, shift, A.pin};
}

}  // namespace trispike::detail
