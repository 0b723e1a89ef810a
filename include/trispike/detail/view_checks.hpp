// The checks on Views that the compiler can make. Each failure gives one message.
#pragma once

#include <Kokkos_Core.hpp>

#include <type_traits>

namespace trispike::detail {

template <class T>
inline constexpr bool is_scalar =
    std::is_same_v<T, float> || std::is_same_v<T, double> || std::is_same_v<T, Kokkos::complex<float>> ||
    std::is_same_v<T, Kokkos::complex<double>>;

template <class View>
using ScalarOf = typename View::non_const_value_type;

template <class Exec, class... Views>
inline constexpr bool can_access =
    (Kokkos::SpaceAccessibility<Exec, typename Views::memory_space>::accessible && ...);

template <class Diagonal, class X>
inline constexpr bool rank_suits = Diagonal::rank == 1 ||
                                   static_cast<int>(Diagonal::rank) == static_cast<int>(X::rank);

/// Whether A x = f can be solved for these types. If not, a static_assert has said why, and the caller
/// should compile nothing more.
template <class Scalar, class Matrix, class F, class X>
constexpr bool solvable_types() {
  if constexpr (!requires { typename Matrix::Diagonal; }) {
    static_assert(!sizeof(Matrix), "trispike: A must come from trispike::tridiagonal");
  } else if constexpr (!Kokkos::is_view_v<F> || !Kokkos::is_view_v<X>) {
    static_assert(!sizeof(X), "trispike: f and x must be Kokkos::Views");
  } else if constexpr (!is_scalar<ScalarOf<X>>) {
    static_assert(!sizeof(X), "trispike: x must hold float, double or Kokkos::complex of either");
  } else if constexpr (std::is_const_v<typename X::value_type>) {
    static_assert(!sizeof(X), "trispike: x must not be const");
  } else if constexpr (!std::is_void_v<Scalar> && !std::is_same_v<Scalar, ScalarOf<X>>) {
    static_assert(!sizeof(X), "trispike: x must hold the plan's scalar type");
  } else if constexpr (!std::is_same_v<ScalarOf<F>, ScalarOf<X>> ||
                       !std::is_same_v<typename Matrix::Scalar, ScalarOf<X>>) {
    static_assert(!sizeof(X), "trispike: A, f and x must hold the same scalar type");
  } else if constexpr (X::rank < 1 || X::rank > 4 || static_cast<int>(F::rank) != static_cast<int>(X::rank)) {
    static_assert(!sizeof(X), "trispike: f and x must have the same rank, from 1 to 4");
  } else if constexpr (!rank_suits<typename Matrix::Lower, X> || !rank_suits<typename Matrix::Diagonal, X> ||
                       !rank_suits<typename Matrix::Upper, X>) {
    static_assert(!sizeof(X), "trispike: each diagonal must have rank 1 or the rank of x");
  } else {
    return true;
  }
  return false;
}

template <class Matrix, class F, class X>
inline constexpr bool is_solvable = solvable_types<void, Matrix, F, X>();

/// The same, on an execution space.
template <class Exec, class Scalar, class Matrix, class F, class X>
constexpr bool solvable_on() {
  if constexpr (!Kokkos::is_execution_space_v<Exec>) {
    static_assert(!sizeof(Exec), "trispike: the first argument must be a Kokkos execution space");
  } else if constexpr (solvable_types<Scalar, Matrix, F, X>()) {
    constexpr bool accessible = can_access<Exec, F, X> && Matrix::template accessible_from<Exec>;
    static_assert(accessible, "trispike: the execution space cannot access the memory of A, f or x");
    return accessible;
  }
  return false;
}

}  // namespace trispike::detail
