// The checks on an in-kernel call that the compiler can make. Each failure gives one message.
#pragma once

#include <trispike/detail/core/fast_math.hpp>
#include <trispike/detail/in_kernel/tridiagonal_operands.hpp>

namespace trispike::detail {

template <class Matrix, class F, class X>
KOKKOS_FUNCTION constexpr void check_in_kernel_types() {
  static_assert(X::rank == 1 || X::rank == 2, "trispike: in a kernel, x must have rank 1 or 2");
  static_assert(!has_bounds<Matrix>, "trispike: in a kernel, pass subviews of each system's own length");
  constexpr auto suits = [](int lanes) { return lanes == 1 || lanes == lanes_of<X>; };
  static_assert(suits(lanes_of<typename Matrix::Lower>) && suits(lanes_of<typename Matrix::Diagonal>) &&
                    suits(lanes_of<typename Matrix::Upper>) && suits(lanes_of<decltype(Matrix::shift)>) &&
                    lanes_of<F> == lanes_of<X>,
                "trispike: f must hold the same packs as x, and A either those or scalars");
}

/// Whether a call of thread_solve() or team_solve() may be compiled. If not, one static_assert has said why.
template <class Matrix, class F, class X>
constexpr bool solvable_types_in_kernel() {
  if constexpr (is_solvable<Unpacked<Matrix>, Unpacked<F>, Unpacked<X>>) return has_strict_math<X>;
  return false;
}

template <class Matrix, class F, class X>
inline constexpr bool is_solvable_in_kernel = solvable_types_in_kernel<Matrix, F, X>();

/// Whether an overwriting call may be compiled. If not, one static_assert has said why.
template <class Matrix, class X>
constexpr bool overwritable_types() {
  static_assert(Kokkos::is_view_v<X>, "trispike: x must be a Kokkos::View" TRISPIKE_OTHER_ARRAYS);
  if constexpr (Kokkos::is_view_v<X> && (Matrix::traits & Trait::Refused) == 0) return has_strict_math<X>;
  return false;
}

template <class Matrix, class X>
inline constexpr bool is_overwritable = overwritable_types<Matrix, X>();

template <class Matrix, class X>
KOKKOS_FUNCTION constexpr void check_overwriting_types() {
  check_in_kernel_types<Matrix, X, X>();
  constexpr int lanes = lanes_of<typename Matrix::Diagonal>;
  static_assert(is_three_arrays<LaneOf<X>, Matrix, 0> && lanes_of<typename Matrix::Lower> == lanes &&
                    lanes_of<typename Matrix::Upper> == lanes,
                "trispike: this call takes only trispike::tridiagonal of three Views of one scalar type");
  static_assert(!std::is_const_v<typename Matrix::Lower::value_type> &&
                    !std::is_const_v<typename Matrix::Diagonal::value_type> &&
                    !std::is_const_v<typename Matrix::Upper::value_type> &&
                    !std::is_const_v<typename X::value_type>,
                "trispike: this call overwrites dl, d, du and x, so none may be const");
}

}  // namespace trispike::detail
