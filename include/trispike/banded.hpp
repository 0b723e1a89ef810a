/// @file
/// Banded and block-tridiagonal matrices.
#pragma once

#include <trispike/matrix.hpp>

namespace trispike {

/// @defgroup wide Bands and blocks
/// Matrices with more than three diagonals. The manual's page is @ref manual_bands_and_blocks.
///
/// solve(), Plan, Factorisation, Analysis, multiply(), mpi::Plan, thread_solve() and team_solve() take them.
/// So do periodic(), transposed(), conjugate_transposed(), shifted(), pinned() and ragged(). Entries outside
/// the matrix are never read. A View holds the scalar type of x or that of its real part, and an extent of 1
/// shares it along an axis of systems.
/// @{

/// Makes the matrix whose entry in row i and column `i + k - below` is `bands(k, ..)`.
/// @param bands  A View whose first extent is `below + above + 1`. Its other indices are those of x; or it
///   has rank 2, and all systems share it.
/// @param below, above  The number of diagonals on each side of the main one, on a GPU at most 64.
/// @return A matrix that holds the View.
template <class Bands>
KOKKOS_FUNCTION auto banded(const Bands& bands, std::int64_t below, std::int64_t above) {
  if constexpr (Kokkos::is_view_v<Bands>) {
    constexpr detail::None none;
    return detail::make_wide<detail::WideKind::bands>(below, above, none, none, bands, none, none);
  } else {
    static_assert(!sizeof(Bands), "trispike::banded: bands must be a Kokkos::View" TRISPIKE_OTHER_ARRAYS);
    return detail::RefusedMatrix{};
  }
}

/// Makes a banded matrix from LAPACK's storage, in which `ab(above + i - j, j)` is the entry in row i
/// and column j.
/// @param ab  A View as for banded(). For the storage of `gbsv`, pass the subview without its
///   first `below` rows.
/// @param below, above  LAPACK's `kl` and `ku`.
/// @return A matrix that holds the View.
template <class Bands>
KOKKOS_FUNCTION auto lapack_banded(const Bands& ab, std::int64_t below, std::int64_t above) {
  // LAPACK's columns are the rows of the transpose.
  return transposed(banded(ab, above, below));
}

/// Makes a symmetric banded matrix from the lower storage of LAPACK's `pbsv`, in which `ab(i - j, j)` is the
/// entry in row i and column j, for `j <= i <= j + half_width`. It need not be positive definite.
/// @param ab  A View whose first extent is `half_width + 1`. Its other indices are as for banded().
/// @param half_width  LAPACK's `kd`.
/// @return A matrix that holds the View.
template <class Bands>
KOKKOS_FUNCTION auto symmetric_banded(const Bands& ab, std::int64_t half_width) {
  const auto A = banded(ab, half_width, half_width);
  return detail::remake<decltype(A)::traits | detail::Trait::Symmetric>(A, A.bounds, A.shift);
}

/// Makes a Hermitian banded matrix, whose upper entries are the conjugates of the lower ones.
/// @param ab  A View as for symmetric_banded(). The imaginary parts of its main diagonal are ignored.
/// @param half_width  LAPACK's `kd`.
/// @return A matrix that holds the View.
template <class Bands>
KOKKOS_FUNCTION auto hermitian_banded(const Bands& ab, std::int64_t half_width) {
  const auto A = symmetric_banded(ab, half_width);
  return detail::remake<decltype(A)::traits | detail::Trait::Hermitian>(A, A.bounds, A.shift);
}

/// Makes the matrix whose row i is `dll[i] x[i-2] + dl[i] x[i-1] + d[i] x[i] + du[i] x[i+1] + duu[i] x[i+2]`.
/// @param dll, dl, d, du, duu  The @ref diagonals "diagonals". A View has n rows; or, unless the matrix is
///   periodic, only those that are inside it. The entries of a functor are stored before each solve.
/// @return A matrix that holds the diagonals.
template <class DLL, class DL, class D, class DU, class DUU>
KOKKOS_FUNCTION auto pentadiagonal(const DLL& dll, const DL& dl, const D& d, const DU& du, const DUU& duu) {
  using detail::DiagonalSource;
  if constexpr (DiagonalSource<DLL> && DiagonalSource<DL> && DiagonalSource<D> && DiagonalSource<DU> &&
                DiagonalSource<DUU>) {
    return detail::make_wide<detail::WideKind::diagonals>(2, 2, dll, dl, d, du, duu);
  } else {
    static_assert(!sizeof(D),
                  "trispike: a diagonal must be a Kokkos::View, a number or a functor of (row, "
                  "system)" TRISPIKE_OTHER_ARRAYS);
    return detail::RefusedMatrix{};
  }
}

/// Makes the matrix whose block row i is `L[i] x[i-1] + D[i] x[i] + U[i] x[i+1]`.
///
/// The last index of x is the component, and its extent is the size of the blocks, on a GPU at most 128.
/// Rows, lengths, begins and ends count blocks. `D(.., j)` multiplies component j.
/// @param L, D, U  Views with the indices of x and one more; or of rank 3, and then all systems share them. L
///   and U have n rows or, unless the matrix is periodic, n-1.
/// @return A matrix that holds the Views.
template <class Lower, class Diagonal, class Upper>
KOKKOS_FUNCTION auto block_tridiagonal(const Lower& L, const Diagonal& D, const Upper& U) {
  if constexpr (Kokkos::is_view_v<Lower> && Kokkos::is_view_v<Diagonal> && Kokkos::is_view_v<Upper>) {
    constexpr detail::None none;
    return detail::make_wide<detail::WideKind::blocks>(1, 1, none, L, D, U, none);
  } else {
    static_assert(!sizeof(Diagonal),
                  "trispike::block_tridiagonal: L, D and U must be Kokkos::Views" TRISPIKE_OTHER_ARRAYS);
    return detail::RefusedMatrix{};
  }
}

/// Views an array that stores its components first as one that stores them last. It copies nothing.
/// @tparam components  The number of leading axes to move: 1 for x, and 2 for blocks.
/// @param view  A View of higher rank than that.
/// @return An unmanaged `LayoutStride` View of the same entries, which is valid while `view`'s memory is.
template <int components = 1, class View>
KOKKOS_FUNCTION auto components_last(const View& view) {
  constexpr int rank = View::rank;
  static_assert(components > 0 && components < rank,
                "trispike::components_last: the View needs more axes than are moved");
  Kokkos::LayoutStride layout;
  for (int axis = 0; axis < rank; ++axis) {
    layout.dimension[axis] = view.extent((axis + components) % rank);
    layout.stride[axis] = view.stride((axis + components) % rank);
  }
  using Data = typename detail::WithRank<typename View::value_type, rank>::Type;
  return Kokkos::View<Data, Kokkos::LayoutStride, typename View::memory_space, Kokkos::MemoryUnmanaged>(
      view.data(), layout);
}

/// @}

}  // namespace trispike
