/// @file
/// A solve in one call, and the rules that every call from the host follows.
#pragma once

#include <trispike/plan.hpp>

namespace trispike {

/// @defgroup solving Solving from the host
/// One call or a plan, for one system or a batch.
///
/// solve() solves once, and a Plan solves repeatedly. The rules below also hold for Factorisation, Analysis,
/// multiply() and the calls over MPI ranks. The manual's page is @ref manual_interface.
///
/// @section spaces Execution spaces and scalar types
/// `exec` is an instance of Kokkos's default execution space, its default host space or `Kokkos::Serial`, and
/// must be able to access every View. x holds `float`, `double` or a `Kokkos::complex` of either, and the
/// library must have been built for that type. A wrong type, rank or memory space is a compile error.
///
/// @section batches Batches
/// x is a `Kokkos::View` of rank 1 to 4, in `LayoutLeft`, `LayoutRight` or `LayoutStride`. Rows run along
/// Options::axis, and every other index names a system. Systems are numbered from 0 over those indices, with
/// the last index varying fastest. A call without rows or without systems succeeds.
///
/// @section aliasing Aliasing
/// Inputs may share memory with one another. x must not share an element with the matrix, and no two of its
/// indices may name the same element. Unless a call says otherwise, f and x may be the same elements in the
/// same order; any other overlap between them is refused. Slices of one allocation that interleave without
/// sharing an element are valid.
///
/// @section statuses Statuses
/// A system that cannot be solved causes no exception. It gets a Status that says why, and the other
/// systems are solved as usual. Status::Ok means that x is finite and meets the bound on the backward
/// error in @ref manual_accuracy.
///
/// @section errors Errors
/// A call throws `std::invalid_argument`, before it writes anything, in these cases. The message names the
/// function, the argument and the values.
/// - The extents of A, f and x disagree, or x has other extents than those that the object was made for.
/// - An axis, a method, a pin or a subset is out of range.
/// - A View that is not empty has no memory, or the rules on aliasing are broken.
/// - The object was default-constructed or moved from.
/// - The problem needs 2^31 - 1 teams or more.
///
/// If an allocation fails, Kokkos's exception reaches the caller.
/// @{

/// Solves A x = f for every system, and waits for the result.
///
/// Each call allocates a workspace. To solve repeatedly, or to see the status of every system, use a Plan.
/// @param exec  The execution space instance that does the work.
/// @param A  The matrix, in any @ref matrices "form".
/// @param f  The right-hand sides: a View with the rank, extents and scalar type of x, which may be
///   const; or a product().
/// @param x  The solutions: a View of rank 1 to 4. It may be f itself, but must not otherwise
///   @ref aliasing "overlap" f or A.
/// @param options  The axis along which rows run, and the method.
/// @return A summary of the systems' statuses. Any Status can occur.
/// @throws std::invalid_argument if the arguments are @ref errors "refused". Nothing has then been written.
template <class ExecSpace, class Matrix, class F, class X>
requires(!std::is_same_v<X, Options>) [[nodiscard]] Report
    solve(const ExecSpace& exec, const Matrix& A, const F& f, const X& x, const Options& options = {}) {
  if constexpr (detail::solvable_on<ExecSpace, void, Matrix, F, X>()) {
    using Scalar = detail::ScalarOf<X>;
    constexpr detail::CallNames names{"trispike::solve"};
    const auto& matrix = detail::operands_of<Scalar>(A);
    const auto& rhs = detail::operand_of(f);
    const detail::Operand& solution = detail::operand_of(x);
    if (detail::solves_lone_system<ExecSpace, Scalar>(matrix, rhs, solution, options)) return {};
    const detail::PlanState<ExecSpace, Scalar> plan(
        exec, detail::checked_shape(names, matrix, solution, options), detail::Statuses::of_one_solve, 1,
        detail::is_product<F> ? detail::Sharing::products : detail::Sharing::plain);
    plan.solve(names, exec, A, rhs, solution);
    return plan.report(exec);
  } else {
    return {};
  }
}

/// Solves every system in place, and waits for the result.
/// @param exec  The execution space instance that does the work.
/// @param A  The matrix, in any @ref matrices "form".
/// @param x  A View of rank 1 to 4 that holds the right-hand sides, which the solutions replace. It must not
///   @ref aliasing "overlap" A.
/// @param options  The axis along which rows run, and the method.
/// @return A summary of the systems' statuses. Any Status can occur.
/// @throws std::invalid_argument if the arguments are @ref errors "refused". Nothing has then been written.
template <class ExecSpace, class Matrix, class X>
[[nodiscard]] Report solve(const ExecSpace& exec, const Matrix& A, const X& x, const Options& options = {}) {
  return solve(exec, A, x, x, options);
}

/// @}

}  // namespace trispike
