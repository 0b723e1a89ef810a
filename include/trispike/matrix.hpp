/// @file
/// Tridiagonal matrices, and the forms that they take.
#pragma once

#include <trispike/detail/views/wide_matrix.hpp>
#include <trispike/options.hpp>

namespace trispike {

/// @defgroup matrices Matrices
/// These functions describe a matrix to the solver. The manual's page is @ref manual_forms.
///
/// A matrix holds its diagonals as they were given, and copies no entries. Its type is unspecified, so name
/// it with `auto` or `decltype`. The functions run on the host and in kernels, and do not throw: extents and
/// pins are checked by the call that uses the matrix. The functions that take a matrix may be combined.
/// Below, n is the number of rows.
///
/// @section diagonals Diagonals
/// Each diagonal is one of three things.
/// - A `Kokkos::View` holds the scalar type of x or, if x is complex, that of its real part. It may be const.
///   A View of rank 1 is shared by all systems. Otherwise it has the rank of x, and an extent of 1 shares it
///   along that axis.
/// - A number stands for the same entry in every row.
/// - A functor is called as `(std::int64_t row, std::int64_t system)` on the execution space, and returns a
///   number. It may be called more than once for an entry, and must return the same value each time.
///
/// Diagonals may share memory with one another, so one View may be both off-diagonals. They must not
/// share an element with x. A `DynRankView`, `OffsetView` or `mdspan` is a compile error; make an
/// unmanaged View of its memory.
/// @{

/// Makes the matrix whose row i is `dl[i] x[i-1] + d[i] x[i] + du[i] x[i+1]`.
/// @param dl  The subdiagonal. A View has n rows, and then `dl[0]` is not read; or it has n-1 rows, as in
///   LAPACK, and then `dl[i-1]` belongs to row i.
/// @param d  The main @ref diagonals "diagonal". A View has n rows.
/// @param du  The superdiagonal. A View has n or n-1 rows; `du[n-1]` is not read.
/// @return A matrix that holds the diagonals.
template <class DL, class D, class DU>
KOKKOS_FUNCTION auto tridiagonal(const DL& dl, const D& d, const DU& du) {
  return detail::make_matrix<0>(dl, d, du);
}

/// Makes a diagonal matrix, as for `product(diagonal(H), u)`.
/// @param H  The @ref diagonals "diagonal". A View has n rows.
/// @return A matrix that holds it.
template <class D>
KOKKOS_FUNCTION auto diagonal(const D& H) {
  return detail::make_matrix<detail::Trait::Diagonal>(0, H, 0);
}

/// Makes a symmetric matrix. Complex entries are not conjugated.
/// @param d  The main @ref diagonals "diagonal". A View has n rows.
/// @param e  The off-diagonal, where `e[i]` couples rows i and i+1. A View has n or n-1 rows.
/// @return A matrix that holds the diagonals.
template <class D, class E>
KOKKOS_FUNCTION auto symmetric(const D& d, const E& e) {
  return detail::make_matrix<detail::Trait::Symmetric>(e, d, e);
}

/// Makes a matrix with e below the diagonal and its conjugate above, as in LAPACK's `zptsv`.
/// @param d  The main @ref diagonals "diagonal". A View has n rows.
/// @param e  The subdiagonal, where `e[i]` is the entry of row i+1 and column i. A View has n or n-1 rows.
/// @return A matrix that holds the diagonals.
template <class D, class E>
KOKKOS_FUNCTION auto hermitian(const D& d, const E& e) {
  return detail::make_matrix<detail::Trait::Symmetric | detail::Trait::Hermitian>(e, d, e);
}

/// Makes the matrix whose row i is `G[i-1] (x[i] - x[i-1]) + G[i] (x[i] - x[i+1]) + H[i] x[i]`.
///
/// The main diagonal is never formed, so H counts in full however large G is. Options::method is not used. A
/// negative G or H gives Status::NeedsPivoting, and an H that is zero throughout gives Status::Singular.
/// @param G  The conductances: a real @ref diagonals "diagonal", where `G[i]` couples rows i and i+1. A View
///   has n or n-1 rows.
/// @param H  The capacities: a real diagonal. A View has n rows.
/// @return A matrix that holds the diagonals.
template <class Conductance, class Capacity>
KOKKOS_FUNCTION auto diffusion(const Conductance& G, const Capacity& H) {
  static_assert(
      !detail::is_complex<detail::ScalarOf<Conductance>> && !detail::is_complex<detail::ScalarOf<Capacity>>,
      "trispike::diffusion: G and H must be real");
  return detail::make_matrix<detail::Trait::Symmetric | detail::Trait::Diffusion>(G, H, G);
}

/// Closes each system into a ring.
///
/// The corner entries are `dl[0]` and `du[n-1]`, or `e[n-1]`, or `G[n-1]`. For n = 1 and n = 2 they add to
/// the entries that they meet. Bands and blocks wrap around in the same way.
/// @param A  A matrix whose off-diagonal Views have n rows.
/// @return The periodic matrix.
template <class Matrix>
KOKKOS_FUNCTION auto periodic(const Matrix& A) {
  return detail::remake<Matrix::traits | detail::Trait::Periodic>(A, A.bounds, A.shift);
}

/// Is short for `periodic(tridiagonal(dl, d, du))`.
/// @param dl, d, du  The @ref diagonals "diagonals". Each View has n rows.
/// @return The periodic matrix.
template <class DL, class D, class DU>
KOKKOS_FUNCTION auto periodic(const DL& dl, const D& d, const DU& du) {
  return periodic(tridiagonal(dl, d, du));
}

/// Transposes the matrix of each system, without moving any entry.
/// @param A  A matrix in any form.
/// @return The transpose of A.
template <class Matrix>
KOKKOS_FUNCTION auto transposed(const Matrix& A) {
  return detail::remake<Matrix::traits ^ detail::Trait::Transposed>(A, A.bounds, A.shift);
}

/// Transposes and conjugates the matrix of each system, without changing any entry in memory.
/// @param A  A matrix in any form. If it is shifted, its shift is conjugated too.
/// @return The conjugate transpose of A.
template <class Matrix>
KOKKOS_FUNCTION auto conjugate_transposed(const Matrix& A) {
  return detail::remake<Matrix::traits ^ detail::Trait::Adjoint>(A, A.bounds, A.shift);
}

/// Adds a number to the main diagonal of each system.
/// @param A  A matrix that is not shifted yet.
/// @param shift  One number for all systems; or a View of rank 1, indexed by the
///   @ref batches "system's number"; or a View over the other axes of x, with or without an axis of extent 1
///   for the rows. A View holds the same types as a diagonal. The shift of a diffusion() matrix must be real.
/// @return The shifted matrix.
template <class Matrix, class Shift>
KOKKOS_FUNCTION auto shifted(const Matrix& A, const Shift& shift) {
  static_assert(std::is_same_v<decltype(A.shift), detail::None>, "trispike::shifted: A is already shifted");
  static_assert(
      (Matrix::traits & detail::Trait::Diffusion) == 0 || !detail::is_complex<detail::ScalarOf<Shift>>,
      "trispike::shifted: the shift of a diffusion matrix must be real");
  if constexpr (Kokkos::is_view_v<Shift> || detail::is_number<Shift>) {
    return detail::remake<Matrix::traits & ~detail::Trait::ShiftConjugated>(A, A.bounds, shift);
  } else {
    static_assert(!sizeof(Shift),
                  "trispike::shifted: shift must be a Kokkos::View or a number" TRISPIKE_OTHER_ARRAYS);
    return detail::RefusedMatrix{};
  }
}

/// Tells pinned() to pin the row in all systems.
inline constexpr std::int64_t every_system = -1;

/// Holds `x[row]` at zero, and drops that row's equation.
///
/// This picks one solution of a system whose matrix has a null vector, such as the zero mode of a Poisson
/// solver. The pin applies after every other change to the matrix, whatever the order of the calls.
/// @param A  A matrix that is not pinned yet.
/// @param row  The row, from 0 to n-1. With blocks, all components of that block row are held at zero.
/// @param system  The @ref batches "number of the system" to pin, or #every_system.
/// @return The pinned matrix.
template <class Matrix>
KOKKOS_FUNCTION auto pinned(const Matrix& A, std::int64_t row, std::int64_t system = every_system) {
  static_assert((Matrix::traits & detail::Trait::Pinned) == 0, "trispike::pinned: A is already pinned");
  auto result = detail::remake<Matrix::traits | detail::Trait::Pinned>(A, A.bounds, A.shift);
  result.pin = {row, system};
  return result;
}

/// Makes a batch in which system s has only its first `lengths(s)` rows.
///
/// The rest of x is left as it is. A system whose length is negative or above n gets Status::InvalidArgument.
/// The calls inside a kernel and over MPI ranks do not take a ragged matrix.
/// @param A  A matrix whose Views have room for n rows, as x has.
/// @param lengths  A View of 32- or 64-bit integers. It has rank 1, and is indexed by the
///   @ref batches "system's number"; or it is over the other axes of x, with or without an axis of extent 1
///   for the rows. An extent of 1 shares it along that axis.
/// @return The ragged matrix.
template <class Matrix, class Lengths>
KOKKOS_FUNCTION auto ragged(const Matrix& A, const Lengths& lengths) {
  if constexpr (detail::holds_rows<Lengths>) {
    return detail::remake<Matrix::traits>(A, detail::Bounds<detail::None, Lengths>{{}, lengths}, A.shift);
  } else {
    static_assert(!sizeof(Lengths),
                  "trispike::ragged: lengths must be a View of 32- or 64-bit integers, of rank 1 to "
                  "4" TRISPIKE_OTHER_ARRAYS);
    return detail::RefusedMatrix{};
  }
}

/// Makes a batch in which system s has the rows from `begins(s)` up to, but not including, `ends(s)`.
///
/// Rows keep the numbers that they have in x: in the diagonals, in a functor's argument and in pinned(). So a
/// ring's corners are `dl[begin]` and `du[end-1]`, and a pin outside a system's rows has no effect on it.
/// The rest of x is left as it is, and the other rows of A and f may hold anything. Unless
/// 0 <= begin <= end <= n, a system gets Status::InvalidArgument. The calls inside a kernel and over MPI
/// ranks do not take a ragged matrix.
/// @param A  A matrix whose Views have room for n rows, as x has.
/// @param begins, ends  Views of 32- or 64-bit integers, each with any of the ranks and extents that
///   `lengths` may have in ragged(A, lengths).
/// @return The ragged matrix.
template <class Matrix, class Begins, class Ends>
KOKKOS_FUNCTION auto ragged(const Matrix& A, const Begins& begins, const Ends& ends) {
  if constexpr (detail::holds_rows<Begins> && detail::holds_rows<Ends>) {
    return detail::remake<Matrix::traits>(A, detail::Bounds<Begins, Ends>{begins, ends}, A.shift);
  } else {
    static_assert(!sizeof(Begins),
                  "trispike::ragged: begins and ends must be Views of 32- or 64-bit integers, of rank 1 to "
                  "4" TRISPIKE_OTHER_ARRAYS);
    return detail::RefusedMatrix{};
  }
}

/// Stands for the right-hand side B u, as the f of solve(), Plan::solve() or Factorisation::solve().
///
/// Where all systems share a narrow A, a B that is diagonal, or shared and of a half-width up to 4, is
/// applied as u is read. Otherwise the solve first stores B u in x. If A is ragged, B has the same rows.
/// @param B  A matrix in any form. It has blocks if A has, or is diagonal().
/// @param u  A View with the rank, extents and scalar type of x. It must share no element with x; but if B is
///   diagonal(), it may be x itself.
/// @return A right-hand side that holds B and u.
template <class Matrix, class U>
auto product(const Matrix& B, const U& u) {
  return detail::ProductOf<Matrix, U>{B, u};
}

/// @}

}  // namespace trispike
