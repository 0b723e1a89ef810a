/// @file
/// The product of a matrix and a vector.
#pragma once

#include <trispike/banded.hpp>
#include <trispike/detail/arguments/checks.hpp>
#include <trispike/detail/form/from_operands.hpp>
#include <trispike/detail/plan/wide_problem.hpp>
#include <trispike/detail/rowwise/matrix_rows.hpp>
#include <trispike/detail/views/operands_of.hpp>
#include <trispike/detail/views/type_checks.hpp>

namespace trispike {

/// @addtogroup repeated
/// @{

/// Enqueues y = A x for every system, as LAPACK's `lagtm` computes it.
///
/// The call gives no statuses. It allocates nothing and does not wait, unless a pentadiagonal() has functors.
/// A pinned row copies its entry of x. A system whose ragged length is out of range keeps its y.
/// @param exec  The execution space instance that does the work.
/// @param A  The matrix, in any @ref matrices "form".
/// @param x  A View with the rank, extents and scalar type of y. It may be const.
/// @param y  The products: a View of rank 1 to 4. It must share no element with x or A.
/// @param options  The axis along which rows run. The method has no effect.
/// @throws std::invalid_argument if the arguments are @ref errors "refused". Nothing has then been written.
template <class ExecSpace, class Matrix, class X, class Y>
void multiply(const ExecSpace& exec, const Matrix& A, const X& x, const Y& y, const Options& options = {}) {
  using namespace detail;
  using Scalar = ScalarOf<Y>;
  [[maybe_unused]] constexpr CallNames names{"trispike::multiply", "x", "y", false};
  if constexpr (!solvable_on<ExecSpace, void, Matrix, X, Y>()) {
    return;
  } else if constexpr (WideMatrix<Matrix>) {
    const Shape shape = checked_shape(names, operands_of<Scalar>(A), operand_of(y), options);
    check_solve(names, shape, operands_of<Scalar>(A), operand_of(x), operand_of(y));
    if (shape.empty()) return;
    const Operand lines = lines_of(shape, operand_of(y));
    const Indexing indexing(shape, lines);
    ComputedDiagonals<ExecSpace, Scalar> computed;
    wide::Engine<ExecSpace, Scalar>::multiply(
        exec,
        wide_problem<Scalar>(indexing, computed.evaluate(exec, shape, lines, A), operand_of(x), operand_of(y),
                             nullptr),
        indexing.rows_fastest());
    if (computed.bytes() > 0) exec.fence("trispike::multiply");
  } else {
    const MatrixOperands matrix = operands_of<Scalar>(A);
    const Shape shape = checked_shape(names, matrix, operand_of(y), options);
    check_solve(names, shape, matrix, operand_of(x), operand_of(y));
    if (shape.empty()) return;
    const Indexing indexing(shape, operand_of(y));
    const Systems systems = indexing.systems(matrix.lengths, nullptr);
    const Sources<Scalar> sources = make_sources<Scalar>(indexing, matrix);
    const auto input = indexing.strided<const Scalar>(operand_of(x));
    const auto output = indexing.strided<Scalar>(operand_of(y));
    using AnyFunctors = decltype(functors_of(A));
    const AnyFunctors functors = functors_of(A);
    if constexpr (needs_own_kernels<ExecSpace, AnyFunctors>) {
      static_assert(!device_has_fast_math<AnyFunctors>, TRISPIKE_FAST_MATH_MESSAGE);
      multiply_rows(exec, systems, indexing.rows_fastest(), Form<Scalar, AnyFunctors>(sources, functors),
                    input, output);
    } else {
      CompiledProduct<ExecSpace, Scalar>::enqueue(
          exec, systems, indexing.rows_fastest(),
          {sources, for_compiled_kernels<ExecSpace, Scalar>(functors)}, input, output);
    }
  }
}

/// @}

}  // namespace trispike
