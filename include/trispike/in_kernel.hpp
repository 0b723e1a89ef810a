/// @file
/// Solves that are called from inside a kernel, by one thread or by a whole team.
#pragma once

#include <trispike/banded.hpp>
#include <trispike/detail/in_kernel/calls.hpp>

namespace trispike {

/// @defgroup in_kernel Solving inside a kernel
/// One thread or one team solves a few systems as part of your own kernel. The manual's
/// page is @ref manual_in_kernel.
///
/// x has rank 1, or rank 2 with rows along `axis`. Each column is a system; the columns share one matrix or
/// have one each. If x and f hold SIMD packs, each lane is a column, and A holds the same packs or
/// scalars. A pack is an array of a scalar type that has `[]`, such as `Kokkos::Experimental::simd`. Views
/// may be in global or scratch memory. No call allocates or throws. A call does not compile under
/// `-ffast-math` or similar flags, which @ref manual_building lists.
///
/// @section team_calls Calls by a team
/// Every thread and vector lane of the team makes the call, with the same arguments and outside any nested
/// parallel loop. All of them get the same status. The solve begins and ends with a team barrier.
///
/// @section in_kernel_errors Errors in a kernel
/// A call returns Status::InvalidArgument, and writes nothing, in these cases.
/// - Extents disagree, the axis, Columns::used or a pin is out of range, or there are more than 2^26 rows.
/// - A diagonal starts at the same address as x. Other overlaps with x are also forbidden, but
///   are not detected.
/// - The scratch is too small or not contiguous.
/// - In an overwriting call, two diagonals start at the same address, only some diagonals are shared, or x
///   has 2^31 entries or more.
/// @{

/// Tells how much scratch thread_solve() needs, for any number of columns.
/// @tparam Scalar  The scalar type of x.
/// @param rows  The largest number of rows that will be solved.
/// @return The size in bytes, which also serves for fewer rows.
template <class Scalar>
KOKKOS_FUNCTION constexpr std::size_t thread_scratch_bytes(std::int64_t rows) {
  return detail::ThreadCall<Scalar>::scratch_bytes(rows, 1);
}

/// Tells how much scratch team_solve() needs.
/// @tparam Scalar  The scalar type of x.
/// @param rows  The largest number of rows that will be solved.
/// @param columns  The largest number of columns that will be solved. Each lane of a pack counts.
/// @return The size in bytes, which also serves for fewer rows or columns.
template <class Scalar>
KOKKOS_FUNCTION constexpr std::size_t team_scratch_bytes(std::int64_t rows, std::int64_t columns = 1) {
  return detail::TeamCall<Scalar>::scratch_bytes(rows, columns);
}

/// Tells how much scratch thread_solve() and team_solve() need for a banded or pentadiagonal matrix.
/// @tparam Scalar  The scalar type of x.
/// @param rows  The number of rows.
/// @param half_width  The most diagonals on either side of the main one.
/// @param columns  How many columns are to be solved at once. Any more are solved in turn.
/// @return The size in bytes, which also serves for a narrower matrix.
template <class Scalar>
KOKKOS_FUNCTION constexpr std::size_t banded_scratch_bytes(std::int64_t rows, int half_width,
                                                           std::int64_t columns = 1) {
  return detail::wide::InKernelCall<Scalar>::scratch_bytes(half_width, 0, rows, columns);
}

/// Tells how much scratch thread_solve() and team_solve() need for a block-tridiagonal matrix.
/// @tparam Scalar  The scalar type of x.
/// @param rows  The number of block rows.
/// @param block  The size of the blocks.
/// @param columns  How many columns are to be solved at once. Any more are solved in turn.
/// @return The size in bytes.
template <class Scalar>
KOKKOS_FUNCTION constexpr std::size_t block_scratch_bytes(std::int64_t rows, int block,
                                                          std::int64_t columns = 1) {
  return detail::wide::InKernelCall<Scalar>::scratch_bytes(1, block, rows, columns);
}

/// Solves A x = f in the calling thread.
/// @tparam method  The algorithm. Here Method::SpikeCR has no fallback on rotations, and may give
///   Status::NeedsPivoting for rows that are not diagonally dominant.
/// @tparam bits  Whether x must have the same bits on every CPU and GPU.
/// @param A  The matrix, in any @ref matrices "form" but ragged(). It is not changed.
/// @param f  The right-hand sides: a View with the rank, extents and element type of x. It may be const.
/// @param x  The solutions: a View of rank 1 or 2. It may be f itself, but must not otherwise
///   overlap an argument.
/// @param scratch  A contiguous View of any type, with at least thread_scratch_bytes() bytes that nothing
///   else uses during the call.
/// @param columns  The axis of the rows, the columns in use, and where their statuses go.
/// @return The worst status of any column, or Status::InvalidArgument if the arguments are
///   @ref in_kernel_errors "refused".
template <Method method = Method::DiagonalPivoting, Bits bits = Bits::Fastest, class Matrix, class F, class X,
          class Scratch>
[[nodiscard]] KOKKOS_FUNCTION Status thread_solve(const Matrix& A, const F& f, const X& x,
                                                  const Scratch& scratch, const Columns& columns) {
  return detail::stable_call<detail::ThreadCall, method, bits>(detail::LoneThread{}, A, f, x, scratch,
                                                               columns);
}

/// Is like the overload that takes Columns, for all columns.
/// @param A, f, x, scratch  As for that overload.
/// @param axis  The axis of x along which rows run.
/// @return The worst status of any column.
template <Method method = Method::DiagonalPivoting, Bits bits = Bits::Fastest, class Matrix, class F, class X,
          class Scratch>
[[nodiscard]] KOKKOS_FUNCTION Status thread_solve(const Matrix& A, const F& f, const X& x,
                                                  const Scratch& scratch, int axis = 0) {
  return thread_solve<method, bits>(A, f, x, scratch, Columns{axis});
}

/// Solves A x = f with a whole team.
/// @tparam method  The algorithm. Here Method::SpikeCR has no fallback on rotations, and may give
///   Status::NeedsPivoting for rows that are not diagonally dominant.
/// @tparam bits  Whether x must have the same bits on every CPU and GPU.
/// @param team  The handle of the team, @ref team_calls "all of which" must make this call.
/// @param A  The matrix, in any @ref matrices "form" but ragged(). It is not changed.
/// @param f  The right-hand sides: a View with the rank, extents and element type of x. It may be const.
/// @param x  The solutions: a View of rank 1 or 2. It may be f itself, but must not otherwise
///   overlap an argument.
/// @param scratch  A contiguous View of any type, with at least team_scratch_bytes() bytes that nothing
///   else uses during the call.
/// @param columns  The axis of the rows, the columns in use, and where their statuses go.
/// @return The worst status of any column, or Status::InvalidArgument if the arguments are
///   @ref in_kernel_errors "refused".
template <Method method = Method::DiagonalPivoting, Bits bits = Bits::Fastest, class Member, class Matrix,
          class F, class X, class Scratch>
[[nodiscard]] KOKKOS_FUNCTION Status team_solve(const Member& team, const Matrix& A, const F& f, const X& x,
                                                const Scratch& scratch, const Columns& columns) {
  return detail::stable_call<detail::TeamCall, method, bits>(detail::WholeTeam<Member>{team}, A, f, x,
                                                             scratch, columns);
}

/// Is like the overload that takes Columns, for all columns.
/// @param team, A, f, x, scratch  As for that overload.
/// @param axis  The axis of x along which rows run.
/// @return The worst status of any column.
template <Method method = Method::DiagonalPivoting, Bits bits = Bits::Fastest, class Member, class Matrix,
          class F, class X, class Scratch>
[[nodiscard]] KOKKOS_FUNCTION Status team_solve(const Member& team, const Matrix& A, const F& f, const X& x,
                                                const Scratch& scratch, int axis = 0) {
  return team_solve<method, bits>(team, A, f, x, scratch, Columns{axis});
}

/// Solves in place in the calling thread, by the Thomas algorithm and without scratch.
///
/// It does not pivot. It solves matrices that are diagonally dominant by rows; on others it either meets the
/// error bound or gives Status::NeedsPivoting.
/// @tparam bits  Whether x must have the same bits on every CPU and GPU.
/// @param A  The result of tridiagonal() on three distinct Views of one type that are not const. The call may
///   destroy their entries. Either all three are shared by all columns, or each has the extents of x.
/// @param x  A View of rank 1 or 2 that holds the right-hand sides, which the solutions replace. It must
///   not overlap A.
/// @param columns  The axis of the rows, the columns in use, and where their statuses go.
/// @return The worst status of any column, or Status::InvalidArgument if the arguments are
///   @ref in_kernel_errors "refused".
template <Bits bits = Bits::Fastest, class Matrix, class X>
[[nodiscard]] KOKKOS_FUNCTION Status thread_solve_overwriting(const Matrix& A, const X& x,
                                                              const Columns& columns) {
  return detail::overwriting_call<bits>(detail::LoneThread{}, A, x, columns);
}

/// Is like the overload that takes Columns, for all columns.
/// @param A, x  As for that overload.
/// @param axis  The axis of x along which rows run.
/// @return The worst status of any column.
template <Bits bits = Bits::Fastest, class Matrix, class X>
[[nodiscard]] KOKKOS_FUNCTION Status thread_solve_overwriting(const Matrix& A, const X& x, int axis = 0) {
  return thread_solve_overwriting<bits>(A, x, Columns{axis});
}

/// Solves in place with a whole team and without scratch: on a GPU, by cyclic reduction.
///
/// It does not pivot. It solves matrices that are diagonally dominant by rows; on others it either meets the
/// error bound or gives Status::NeedsPivoting.
/// @tparam bits  Whether x must have the same bits on every CPU and GPU.
/// @param team  The handle of the team, @ref team_calls "all of which" must make this call.
/// @param A  The result of tridiagonal() on three distinct Views of one type that are not const. The call may
///   destroy their entries. Either all three are shared by all columns, or each has the extents of x.
/// @param x  A View of rank 1 or 2 that holds the right-hand sides, which the solutions replace. It must
///   not overlap A.
/// @param columns  The axis of the rows, the columns in use, and where their statuses go.
/// @return The worst status of any column, or Status::InvalidArgument if the arguments are
///   @ref in_kernel_errors "refused".
template <Bits bits = Bits::Fastest, class Member, class Matrix, class X>
[[nodiscard]] KOKKOS_FUNCTION Status team_solve_overwriting(const Member& team, const Matrix& A, const X& x,
                                                            const Columns& columns) {
  return detail::overwriting_call<bits>(detail::WholeTeam<Member>{team}, A, x, columns);
}

/// Is like the overload that takes Columns, for all columns.
/// @param team, A, x  As for that overload.
/// @param axis  The axis of x along which rows run.
/// @return The worst status of any column.
template <Bits bits = Bits::Fastest, class Member, class Matrix, class X>
[[nodiscard]] KOKKOS_FUNCTION Status team_solve_overwriting(const Member& team, const Matrix& A, const X& x,
                                                            int axis = 0) {
  return team_solve_overwriting<bits>(team, A, x, Columns{axis});
}

/// @}

}  // namespace trispike
