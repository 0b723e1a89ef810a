// The product of a tridiagonal matrix and a vector.
#pragma once

#include <trispike/detail/rowwise/matrix_rows.hpp>
#include <trispike/detail/view_checks.hpp>
#include <trispike/matrix.hpp>

namespace trispike {

/// Enqueues y = A x for every system, with rows along options.axis. It allocates nothing and does not wait.
/// y must share no element with x. A pinned row copies x, and a ragged length out of range leaves y alone.
template <class ExecSpace, class Matrix, class X, class Y>
void multiply(const ExecSpace& exec, const Matrix& A, const X& x, const Y& y, const Options& options = {}) {
  if constexpr (detail::solvable_on<ExecSpace, void, Matrix, X, Y>()) {
    using namespace detail;
    using Scalar = ScalarOf<Y>;
    constexpr CallNames names{"trispike::multiply", "x", "y", false};
    const MatrixOperands matrix = operands_of<Scalar>(A);
    const Shape shape = checked_shape(names, matrix, operand_of(y), options);
    check_solve(names, shape, matrix, operand_of(x), operand_of(y));
    if (shape.empty()) return;
    const Indexing indexing(shape, operand_of(y));
    multiply_rows(exec, indexing.systems(matrix.lengths, nullptr), indexing.rows_fastest(),
                  Form<Scalar, decltype(functors_of(A))>(indexing.sources<Scalar>(matrix), functors_of(A)),
                  indexing.strided<const Scalar>(operand_of(x)), indexing.strided<Scalar>(operand_of(y)));
  }
}

}  // namespace trispike
