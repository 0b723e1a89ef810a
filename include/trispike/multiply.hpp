/// @file
/// The product of a matrix and a vector.
#pragma once

#include <trispike/banded.hpp>
#include <trispike/detail/plan/product.hpp>

namespace trispike {

/// @addtogroup repeated
/// @{

/// Enqueues y = A x for every system, as LAPACK's `lagtm` computes it.
///
/// The call gives no statuses. It allocates nothing and does not wait, unless a pentadiagonal() has functors.
/// A pinned row copies its entry of x. A system whose ragged() rows are out of range keeps its y.
/// @param exec  The execution space instance that does the work.
/// @param A  The matrix, in any @ref matrices "form".
/// @param x  A View with the rank, extents and scalar type of y. It may be const.
/// @param y  The products: a View of rank 1 to 4. It must share no element with x or A.
/// @param options  The axis along which rows run. The method has no effect.
/// @throws std::invalid_argument if the arguments are @ref errors "refused". Nothing has then been written.
template <class ExecSpace, class Matrix, class X, class Y>
void multiply(const ExecSpace& exec, const Matrix& A, const X& x, const Y& y, const Options& options = {}) {
  static_assert(!detail::is_product<X>, "trispike::multiply: x must be a Kokkos::View");
  if constexpr (!detail::is_product<X> && detail::solvable_on<ExecSpace, void, Matrix, X, Y>()) {
    detail::ProductCall<detail::ScalarOf<Y>, Matrix>({"trispike::multiply", "x", "y", false}, A,
                                                     detail::operand_of(x), detail::operand_of(y), options)
        .enqueue(exec);
  }
}

/// @}

}  // namespace trispike
