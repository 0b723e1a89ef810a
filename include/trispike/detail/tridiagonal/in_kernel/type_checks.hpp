// The checks on an in-kernel call that the compiler can make. Each failure gives one message.
#pragma once

#include <trispike/detail/core/fast_math.hpp>
#include <trispike/detail/tridiagonal/in_kernel/overwriting.hpp>
#include <trispike/detail/views/type_checks.hpp>

namespace trispike::detail {

template <class Matrix, class X>
KOKKOS_FUNCTION constexpr void check_in_kernel_types() {
  static_assert(X::rank == 1 || X::rank == 2, "trispike: in a kernel, x must have rank 1 or 2");
  static_assert(std::is_same_v<decltype(Matrix::lengths), None>,
                "trispike: in a kernel, pass subviews of each system's own length");
}

/// Whether a stable call may be compiled. If not, one static_assert has said why.
template <class Matrix, class F, class X>
constexpr bool solvable_types_in_kernel() {
  if constexpr (is_solvable<Matrix, F, X>) return has_strict_math<X>;
  return false;
}

template <class Matrix, class F, class X>
inline constexpr bool is_solvable_in_kernel = solvable_types_in_kernel<Matrix, F, X>();

/// The same for an overwriting call.
template <class Matrix, class X>
constexpr bool overwritable_types() {
  static_assert(Kokkos::is_view_v<X>, "trispike: x must be a Kokkos::View" TRISPIKE_OTHER_ARRAYS);
  if constexpr (Kokkos::is_view_v<X> && (Matrix::traits & Trait::Refused) == 0) return has_strict_math<X>;
  return false;
}

template <class Matrix, class X>
inline constexpr bool is_overwritable = overwritable_types<Matrix, X>();

template <class Matrix, class X>
KOKKOS_FUNCTION auto overwriting(const Matrix& A, const X& x, int axis) {
  check_in_kernel_types<Matrix, X>();
  using Scalar = ScalarOf<typename Matrix::Diagonal>;
  static_assert(is_three_arrays<Scalar, Matrix, 0>,
                "trispike: this call takes only trispike::tridiagonal of three Views of one scalar type");
  static_assert(!std::is_const_v<typename Matrix::Lower::value_type> &&
                    !std::is_const_v<typename Matrix::Diagonal::value_type> &&
                    !std::is_const_v<typename Matrix::Upper::value_type> &&
                    !std::is_const_v<typename X::value_type>,
                "trispike: this call overwrites dl, d, du and x, so none may be const");
  refuse_hidden_fast_math<Scalar>();
  return Overwriting<Scalar, ScalarOf<X>>(A, x, axis);
}

}  // namespace trispike::detail
