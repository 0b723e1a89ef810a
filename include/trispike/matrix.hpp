// Tridiagonal matrices, as Views of their diagonals.
#pragma once

#include <trispike/detail/view_checks.hpp>

namespace trispike {

namespace detail {
struct FullLength {};
}  // namespace detail

/// Holds Views, and copies no entries. Make one with tridiagonal() or ragged().
template <class DL, class D, class DU, class Lengths = detail::FullLength>
struct Tridiagonal {
  using Lower = DL;
  using Diagonal = D;
  using Upper = DU;
  using Scalar = detail::ScalarOf<D>;
  static constexpr bool is_ragged = Kokkos::is_view_v<Lengths>;
  template <class Exec>
  static constexpr bool accessible_from =
      detail::can_access<Exec, DL, D, DU, std::conditional_t<is_ragged, Lengths, D>>;

  DL dl;
  D d;
  DU du;
  Lengths lengths;
};

/// The matrix whose row i is dl[i] x[i-1] + d[i] x[i] + du[i] x[i+1]; dl[0] and du[n-1] are not read.
/// An off-diagonal may also have n-1 rows, as in LAPACK: then dl[i-1] belongs to row i.
/// Each diagonal has rank 1, shared by all systems, or the rank of x, where an extent of 1 shares it.
template <class DL, class D, class DU>
KOKKOS_FUNCTION auto tridiagonal(const DL& dl, const D& d, const DU& du) {
  static_assert(Kokkos::is_view_v<DL> && Kokkos::is_view_v<D> && Kokkos::is_view_v<DU>,
                "trispike::tridiagonal: dl, d and du must be Kokkos::Views");
  static_assert(std::is_same_v<detail::ScalarOf<DL>, detail::ScalarOf<D>> &&
                    std::is_same_v<detail::ScalarOf<DU>, detail::ScalarOf<D>>,
                "trispike::tridiagonal: dl, d and du must hold the same scalar type");
  return Tridiagonal<DL, D, DU>{dl, d, du, {}};
}

/// A batch in which system s has only its first lengths(s) rows. The rest of x is left as it is.
template <class DL, class D, class DU, class Lengths>
KOKKOS_FUNCTION auto ragged(const Tridiagonal<DL, D, DU>& matrix, const Lengths& lengths) {
  using Length = detail::ScalarOf<Lengths>;
  static_assert(
      Lengths::rank == 1 && std::is_integral_v<Length> && (sizeof(Length) == 4 || sizeof(Length) == 8),
      "trispike::ragged: lengths must be a rank-1 View of 32- or 64-bit integers");
  return Tridiagonal<DL, D, DU, Lengths>{matrix.dl, matrix.d, matrix.du, lengths};
}

}  // namespace trispike
