// Solves called from inside a kernel, by one thread or by a whole team.
//
// x has rank 1, or rank 2 with rows along `axis`; its columns have a matrix each or share one. Views may
// be in global or scratch memory. No call allocates. Each returns the worst status of any column, or
// Status::InvalidArgument, with nothing written, if extents disagree or the scratch is too small.
#pragma once

#include <trispike/detail/backend/float_modes.hpp>
#include <trispike/detail/core/fast_math.hpp>
#include <trispike/detail/tridiagonal/in_kernel/overwriting.hpp>
#include <trispike/detail/tridiagonal/in_kernel/tile_call.hpp>
#include <trispike/detail/views/type_checks.hpp>
#include <trispike/matrix.hpp>

namespace trispike {

namespace detail {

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

}  // namespace detail

/// The scratch that thread_solve needs for up to this many rows, and any number of columns.
template <class Scalar>
KOKKOS_FUNCTION std::size_t thread_scratch_bytes(std::int64_t rows) {
  return detail::ThreadCall<Scalar>::scratch_bytes(rows, 1);
}

/// The scratch that team_solve needs for up to this many rows and columns.
template <class Scalar>
KOKKOS_FUNCTION std::size_t team_scratch_bytes(std::int64_t rows, std::int64_t columns = 1) {
  return detail::TeamCall<Scalar>::scratch_bytes(rows, columns);
}

/// Solves A x = f in the calling thread; f may be x. `scratch` is a contiguous View of any type.
/// Method::SpikeCR is the unpivoted method: here it has no rescue, and gives Status::NeedsPivoting.
template <Method method = Method::DiagonalPivoting, class Matrix, class F, class X, class Scratch>
[[nodiscard]] KOKKOS_FUNCTION Status thread_solve(const Matrix& A, const F& f, const X& x,
                                                  const Scratch& scratch, int axis = 0) {
  if constexpr (detail::is_solvable_in_kernel<Matrix, F, X>) {
    detail::check_in_kernel_types<Matrix, X>();
    detail::refuse_hidden_fast_math<detail::ScalarOf<X>>();
    const detail::DefaultFloatModes modes(A, f, x);
    const auto group = [](detail::TileShape shape) { return detail::SerialGroup<0>{shape}; };
    return modes.computed_here(
        detail::ThreadCall<detail::ScalarOf<X>>::template solve<method>(group, A, f, x, scratch, axis));
  } else {
    return Status::InvalidArgument;
  }
}

/// The same by a whole team: every thread and vector lane calls it, with the same arguments, outside any
/// nested parallel loop, and gets the same status. It begins and ends with a team barrier.
template <Method method = Method::DiagonalPivoting, class Member, class Matrix, class F, class X,
          class Scratch>
[[nodiscard]] KOKKOS_FUNCTION Status team_solve(const Member& team, const Matrix& A, const F& f, const X& x,
                                                const Scratch& scratch, int axis = 0) {
  if constexpr (detail::is_solvable_in_kernel<Matrix, F, X>) {
    detail::check_in_kernel_types<Matrix, X>();
    detail::refuse_hidden_fast_math<detail::ScalarOf<X>>();
    const detail::DefaultFloatModes modes(A, f, x);
    const auto group = [&](detail::TileShape shape) { return detail::UserTeamGroup<Member>{team, shape}; };
    return modes.computed_here(
        detail::TeamCall<detail::ScalarOf<X>>::template solve<method>(group, A, f, x, scratch, axis));
  } else {
    return Status::InvalidArgument;
  }
}

/// Solves in place without pivoting and without scratch, and destroys dl, d and du. x may hold SIMD packs.
template <class Matrix, class X>
[[nodiscard]] KOKKOS_FUNCTION Status thread_solve_overwriting(const Matrix& A, const X& x, int axis = 0) {
  if constexpr (detail::is_overwritable<Matrix, X>) {
    const detail::DefaultFloatModes modes(A, x);
    return modes.computed_here(detail::overwriting(A, x, axis).thomas());
  } else {
    return Status::InvalidArgument;
  }
}

/// The same by a whole team, called as team_solve is.
template <class Member, class Matrix, class X>
[[nodiscard]] KOKKOS_FUNCTION Status team_solve_overwriting(const Member& team, const Matrix& A, const X& x,
                                                            int axis = 0) {
  if constexpr (detail::is_overwritable<Matrix, X>) {
    const detail::DefaultFloatModes modes(A, x);
    return modes.computed_here(detail::overwriting(A, x, axis).cyclic_reduction(team));
  } else {
    return Status::InvalidArgument;
  }
}

}  // namespace trispike
