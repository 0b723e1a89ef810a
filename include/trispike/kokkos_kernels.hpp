/// @file
/// Solves along the lines of a Kokkos Kernels sparse matrix.
#pragma once

#include <trispike/detail/kokkos_kernels/sparse_blocks.hpp>
#include <trispike/factorisation.hpp>

#include <KokkosSparse_BsrMatrix.hpp>
#include <KokkosSparse_CrsMatrix.hpp>
#include <KokkosSparse_Preconditioner.hpp>

namespace trispike {

/// @defgroup sparse Kokkos Kernels
/// Line preconditioners for sparse matrices.
///
/// Include `trispike/kokkos_kernels.hpp`, which `trispike.hpp` leaves out, and link to
/// `TriSpike::kokkos_kernels`. The manual's page is @ref manual_kokkos_kernels.
///
/// The entries of a row of the sparse matrix may be in any order. Missing entries count as zero, and repeated
/// ones are summed.
/// @{

/// Copies the three middle diagonals of a sparse matrix into new Views of rank 1.
/// @param exec  The execution space instance on which the copy is enqueued. The call does not wait for it.
/// @param matrix  A square `KokkosSparse::CrsMatrix`.
/// @return A tridiagonal() matrix that owns the new Views.
/// @throws std::invalid_argument if the matrix is not square.
template <class ExecSpace, class Crs>
auto tridiagonal_part(const ExecSpace& exec, const Crs& matrix) {
  detail::check_lines("trispike::tridiagonal_part", matrix, 1);
  const detail::SparseLines<Crs> lines(exec, matrix);
  lines.extract(exec, matrix, 1);
  return tridiagonal(lines.dl, lines.d, lines.du);
}

/// A preconditioner for the GMRES of Kokkos Kernels that solves along the lines of a grid.
///
/// Its matrix M has the entries (i, i - stride), (i, i) and (i, i + stride) of the sparse matrix. On a grid
/// numbered `ix + nx * iy`, a stride of 1 gives the lines along x, and a stride of nx gives those along y. It
/// works on the default instance of the matrix's execution space, and runs one call at a time.
/// @tparam Crs  A `KokkosSparse::CrsMatrix` type.
template <class Crs>
class LinePreconditioner : public KokkosSparse::Experimental::Preconditioner<Crs> {
  using Scalar = typename Crs::non_const_value_type;
  using Exec = typename Crs::execution_space;
  using Device = Kokkos::Device<Exec, typename Crs::memory_space>;

 public:
  /// Allocates the workspace, and enqueues the copy of the lines.
  /// @param matrix  A square matrix. The preconditioner shares its Views, so that compute() can
  ///   read them again.
  /// @param stride  The distance between the rows of two neighbours on a line.
  /// @throws std::invalid_argument if the matrix is not square, or the stride is not a positive divisor of
  ///   the number of rows.
  explicit LinePreconditioner(const Crs& matrix, std::int64_t stride = 1) : matrix_(matrix), stride_(stride) {
    detail::check_lines("trispike::LinePreconditioner", matrix, stride);
    lines_ = {Exec(), matrix};
    solution_ = decltype(solution_)("trispike::solution", matrix.numRows());
    plan_ = {Exec(), lines(), table(solution_)};
    lines_.extract(Exec(), matrix_, stride_);
  }

  /// Computes `Y = alpha inverse(op(M)) X + beta Y`. It waits for the solve, and enqueues the update of Y.
  /// @param X  A View of rank 1 with an entry for each row.
  /// @param Y  A View of the same size, which may be X. It is not read if beta is zero.
  /// @param op  `"N"` for M itself, `"T"` for its transpose, and `"C"` or `"H"` for its conjugate transpose,
  ///   in either case.
  /// @param alpha  The factor of the solution.
  /// @param beta  The factor of the old Y.
  /// @throws std::invalid_argument if X or Y has the wrong size, or op is another letter.
  /// @throws std::runtime_error if the status of any line is not Status::Ok. Y is then unchanged.
  void apply(const Kokkos::View<const Scalar*, Device>& X, const Kokkos::View<Scalar*, Device>& Y,
             const char op[] = "N", Scalar alpha = 1, Scalar beta = 0) const override {
    constexpr const char* function = "trispike::LinePreconditioner::apply";
    const Exec exec;
    switch (detail::checked_operation(function, op, X.size(), Y.size(), solution_.size())) {
      case Transpose::No:
        plan_.solve(exec, lines(), table(X), table(solution_));
        break;
      case Transpose::Yes:
        plan_.solve(exec, transposed(lines()), table(X), table(solution_));
        break;
      case Transpose::Conjugate:
        plan_.solve(exec, conjugate_transposed(lines()), table(X), table(solution_));
    }
    detail::check_solved(function, plan_.report(exec));
    detail::combine(exec, alpha, solution_, beta, Y);
  }

  /// Enqueues a new copy of the lines. Call it after the values of the matrix have changed.
  void compute() override { lines_.extract(Exec(), matrix_, stride_); }

  /// Does nothing, because the constructor takes the only parameter.
  void setParameters() override {}

  /// Does nothing, because the constructor has allocated everything.
  void initialize() override {}

  /// Tells Kokkos Kernels that initialize() need not be called.
  /// @return Always true.
  bool isInitialized() const override { return true; }

  /// Tells Kokkos Kernels that the constructor has copied the lines.
  /// @return Always true.
  bool isComputed() const override { return true; }

  /// Tells Kokkos Kernels that apply() can transpose.
  /// @return Always true.
  bool hasTransposeApply() const override { return true; }

 private:
  /// Views a vector as a table that has one grid line in each column.
  template <class Vector>
  auto table(const Vector& vector) const {
    return Kokkos::View<typename Vector::value_type**, Kokkos::LayoutRight, Device>(
        vector.data(), vector.size() / stride_, stride_);
  }
  auto lines() const { return tridiagonal(table(lines_.dl), table(lines_.d), table(lines_.du)); }

  Crs matrix_;
  std::int64_t stride_;
  detail::SparseLines<Crs> lines_;
  Kokkos::View<Scalar*, Device> solution_;
  Plan<Exec, Scalar> plan_;
};

/// A LinePreconditioner for a matrix of blocks, whose lines are block-tridiagonal. It factors them once.
///
/// Its matrix M has the blocks (i, i - stride), (i, i) and (i, i + stride) of the sparse matrix.
/// @tparam Bsr  A `KokkosSparse::Experimental::BsrMatrix` type.
template <class Bsr>
class BlockLinePreconditioner : public KokkosSparse::Experimental::Preconditioner<Bsr> {
  using Scalar = typename Bsr::non_const_value_type;
  using Exec = typename Bsr::execution_space;
  using Device = Kokkos::Device<Exec, typename Bsr::memory_space>;

 public:
  /// Allocates the workspace, and enqueues the factoring of the lines.
  /// @param matrix  A square matrix. The preconditioner shares its Views, so that compute() can
  ///   read them again.
  /// @param stride  The distance between the block rows of two neighbours on a line.
  /// @throws std::invalid_argument if the matrix is not square, its blocks are larger than the
  ///   execution space takes, or the stride is not a positive divisor of the number of block rows.
  explicit BlockLinePreconditioner(const Bsr& matrix, std::int64_t stride = 1)
      : matrix_(matrix), stride_(stride) {
    detail::check_lines("trispike::BlockLinePreconditioner", matrix, stride);
    lines_ = {Exec(), matrix};
    solution_ = decltype(solution_)("trispike::solution", matrix.numPointRows());
    lines_.extract(Exec(), matrix_, stride_);
    factors_ = {Exec(), lines_.matrix(stride_), lines_.table(solution_, stride_)};
  }

  /// Computes `Y = alpha inverse(op(M)) X + beta Y`. It waits for the solve, and enqueues the update of Y.
  /// @param X, Y, op, alpha, beta  As for LinePreconditioner::apply().
  /// @throws std::invalid_argument if X or Y has the wrong size, or op is another letter.
  /// @throws std::runtime_error if the status of any line is not Status::Ok. Y is then unchanged.
  void apply(const Kokkos::View<const Scalar*, Device>& X, const Kokkos::View<Scalar*, Device>& Y,
             const char op[] = "N", Scalar alpha = 1, Scalar beta = 0) const override {
    constexpr const char* function = "trispike::BlockLinePreconditioner::apply";
    const Exec exec;
    const Transpose transpose = detail::checked_operation(function, op, X.size(), Y.size(), solution_.size());
    factors_.solve(exec, lines_.table(X, stride_), lines_.table(solution_, stride_), {transpose});
    detail::check_solved(function, factors_.report(exec));
    detail::combine(exec, alpha, solution_, beta, Y);
  }

  /// Enqueues a new factoring of the lines. Call it after the values of the matrix have changed.
  void compute() override {
    lines_.extract(Exec(), matrix_, stride_);
    factors_.refactor(Exec(), lines_.matrix(stride_));
  }

  /// Does nothing, because the constructor takes the only parameter.
  void setParameters() override {}

  /// Does nothing, because the constructor has allocated everything.
  void initialize() override {}

  /// Tells Kokkos Kernels that initialize() need not be called.
  /// @return Always true.
  bool isInitialized() const override { return true; }

  /// Tells Kokkos Kernels that the constructor has copied the lines.
  /// @return Always true.
  bool isComputed() const override { return true; }

  /// Tells Kokkos Kernels that apply() can transpose.
  /// @return Always true.
  bool hasTransposeApply() const override { return true; }

 private:
  Bsr matrix_;
  std::int64_t stride_;
  detail::SparseBlockLines<Bsr> lines_;
  Kokkos::View<Scalar*, Device> solution_;
  Factorisation<Exec, Scalar> factors_;
};

/// @}

}  // namespace trispike
