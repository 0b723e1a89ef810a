// Tridiagonal matrices, and the forms that they take.
//
// A diagonal is a View, a number, or a functor (row, system) -> number that the execution space can call.
// A View has rank 1, shared by all systems, or the rank of x, where an extent of 1 shares it. It holds
// x's scalar type or, for a complex x, that of its real part. A matrix holds its diagonals as they were
// given, and copies no entries.
#pragma once

#include <trispike/detail/views/matrix_traits.hpp>
#include <trispike/options.hpp>

namespace trispike {
namespace detail {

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

}  // namespace detail

/// The matrix whose row i is dl[i] x[i-1] + d[i] x[i] + du[i] x[i+1]; dl[0] and du[n-1] are not read.
/// An off-diagonal View may also have n-1 rows, as in LAPACK: then dl[i-1] belongs to row i.
template <class DL, class D, class DU>
KOKKOS_FUNCTION auto tridiagonal(const DL& dl, const D& d, const DU& du) {
  return detail::make_matrix<0>(dl, d, du);
}

/// e[i] couples rows i and i+1. A View e has n or n-1 rows.
template <class D, class E>
KOKKOS_FUNCTION auto symmetric(const D& d, const E& e) {
  return detail::make_matrix<detail::Trait::Symmetric>(e, d, e);
}

/// The same with e below the diagonal and its conjugate above, as in LAPACK's zptsv.
template <class D, class E>
KOKKOS_FUNCTION auto hermitian(const D& d, const E& e) {
  return detail::make_matrix<detail::Trait::Symmetric | detail::Trait::Hermitian>(e, d, e);
}

/// Row i is G[i-1] (x[i] - x[i-1]) + G[i] (x[i] - x[i+1]) + H[i] x[i], for real G >= 0 and H >= 0.
/// The diagonal is never formed, so H counts in full however large G is. The method is not used.
template <class Conductance, class Capacity>
KOKKOS_FUNCTION auto diffusion(const Conductance& G, const Capacity& H) {
  static_assert(
      !detail::is_complex<detail::ScalarOf<Conductance>> && !detail::is_complex<detail::ScalarOf<Capacity>>,
      "trispike::diffusion: G and H must be real");
  return detail::make_matrix<detail::Trait::Symmetric | detail::Trait::Diffusion>(G, H, G);
}

/// Closes each system into a ring. The corners are dl[0] and du[n-1], or e[n-1], or G[n-1].
template <class Matrix>
KOKKOS_FUNCTION auto periodic(const Matrix& A) {
  return detail::remake<Matrix::traits | detail::Trait::Periodic>(A, A.lengths, A.shift);
}

template <class DL, class D, class DU>
KOKKOS_FUNCTION auto periodic(const DL& dl, const D& d, const DU& du) {
  return periodic(tridiagonal(dl, d, du));
}

template <class Matrix>
KOKKOS_FUNCTION auto transposed(const Matrix& A) {
  return detail::remake<Matrix::traits ^ detail::Trait::Transposed>(A, A.lengths, A.shift);
}

template <class Matrix>
KOKKOS_FUNCTION auto conjugate_transposed(const Matrix& A) {
  return detail::remake<Matrix::traits ^ detail::Trait::Adjoint>(A, A.lengths, A.shift);
}

/// Adds a number to the diagonal of each system. `shift` is one number for all; a rank-1 View by the
/// systems' numbers; or a View over x's other axes, with or without an axis of extent 1 for the rows.
template <class Matrix, class Shift>
KOKKOS_FUNCTION auto shifted(const Matrix& A, const Shift& shift) {
  static_assert(std::is_same_v<decltype(A.shift), detail::None>, "trispike::shifted: A is already shifted");
  static_assert(
      (Matrix::traits & detail::Trait::Diffusion) == 0 || !detail::is_complex<detail::ScalarOf<Shift>>,
      "trispike::shifted: the shift of a diffusion matrix must be real");
  if constexpr (Kokkos::is_view_v<Shift> || detail::is_number<Shift>) {
    return detail::remake<Matrix::traits & ~detail::Trait::ShiftConjugated>(A, A.lengths, shift);
  } else {
    static_assert(!sizeof(Shift),
                  "trispike::shifted: shift must be a Kokkos::View or a number" TRISPIKE_OTHER_ARRAYS);
    return detail::RefusedMatrix{};
  }
}

inline constexpr std::int64_t every_system = -1;

/// Holds x[row] at zero and drops that row's equation, in the system of this number. That picks one
/// solution of a system whose matrix has a null vector, such as the zero mode of a Poisson solver.
template <class Matrix>
KOKKOS_FUNCTION auto pinned(const Matrix& A, std::int64_t row, std::int64_t system = every_system) {
  static_assert((Matrix::traits & detail::Trait::Pinned) == 0, "trispike::pinned: A is already pinned");
  auto result = detail::remake<Matrix::traits | detail::Trait::Pinned>(A, A.lengths, A.shift);
  result.pin = {row, system};
  return result;
}

/// A batch in which system s has only its first lengths(s) rows. The rest of x is left as it is.
template <class Matrix, class Lengths>
KOKKOS_FUNCTION auto ragged(const Matrix& A, const Lengths& lengths) {
  if constexpr (detail::holds_lengths<Lengths>) {
    return detail::remake<Matrix::traits>(A, lengths, A.shift);
  } else {
    static_assert(
        !sizeof(Lengths),
        "trispike::ragged: lengths must be a rank-1 View of 32- or 64-bit integers" TRISPIKE_OTHER_ARRAYS);
    return detail::RefusedMatrix{};
  }
}

}  // namespace trispike
