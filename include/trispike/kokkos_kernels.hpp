// Lines of a Kokkos Kernels sparse matrix. Link to TriSpike::kokkos_kernels; trispike.hpp leaves this out.
#pragma once

#include <trispike/detail/kokkos_kernels/sparse_lines.hpp>
#include <trispike/plan.hpp>

#include <KokkosSparse_CrsMatrix.hpp>
#include <KokkosSparse_Preconditioner.hpp>

namespace trispike {

/// The three middle diagonals of a square CrsMatrix, in new Views of rank 1, filled on `exec`. Entries may
/// be in any order; those that are missing are zero, and those that are repeated are summed.
template <class ExecSpace, class Crs>
auto tridiagonal_part(const ExecSpace& exec, const Crs& matrix) {
  detail::check_lines("trispike::tridiagonal_part", matrix, 1);
  const detail::SparseLines<Crs> lines(exec, matrix);
  lines.extract(exec, matrix, 1);
  return tridiagonal(lines.dl, lines.d, lines.du);
}

/// Solves with the entries (i, i - stride), (i, i) and (i, i + stride) of a CrsMatrix, for Kokkos Kernels's
/// GMRES. On a grid numbered ix + nx iy, a stride of 1 gives the lines along x, and nx those along y.
template <class Crs>
class LinePreconditioner : public KokkosSparse::Experimental::Preconditioner<Crs> {
  using Scalar = typename Crs::non_const_value_type;
  using Exec = typename Crs::execution_space;
  using Device = Kokkos::Device<Exec, typename Crs::memory_space>;

 public:
  /// The stride must divide the number of rows.
  explicit LinePreconditioner(const Crs& matrix, std::int64_t stride = 1) : matrix_(matrix), stride_(stride) {
    detail::check_lines("trispike::LinePreconditioner", matrix, stride);
    lines_ = {Exec(), matrix};
    solution_ = decltype(solution_)("trispike::solution", matrix.numRows());
    plan_ = {Exec(), lines(), table(solution_)};
    lines_.extract(Exec(), matrix_, stride_);
  }

  /// Y = alpha inverse(op(M)) X + beta Y, where op is "N", "T" or "C". It waits for the solve, and throws
  /// std::runtime_error, with Y as it was, if a line fails.
  void apply(const Kokkos::View<const Scalar*, Device>& X, const Kokkos::View<Scalar*, Device>& Y,
             const char op[] = "N", Scalar alpha = 1, Scalar beta = 0) const override {
    const Exec exec;
    switch (detail::checked_operation(op, X.size(), Y.size(), solution_.size())) {
      case Transpose::No:
        plan_.solve(exec, lines(), table(X), table(solution_));
        break;
      case Transpose::Yes:
        plan_.solve(exec, transposed(lines()), table(X), table(solution_));
        break;
      case Transpose::Conjugate:
        plan_.solve(exec, conjugate_transposed(lines()), table(X), table(solution_));
    }
    if (const Report report = plan_.report(exec); !report.ok()) {
      throw std::runtime_error("trispike::LinePreconditioner::apply: the line through row " +
                               std::to_string(report.first_failed) +
                               " failed: " + to_string(report.first_status));
    }
    detail::combine(exec, alpha, solution_, beta, Y);
  }

  /// Reads the matrix again, after its values have changed.
  void compute() override { lines_.extract(Exec(), matrix_, stride_); }

  // The constructor has done the rest.
  void setParameters() override {}
  void initialize() override {}
  bool isInitialized() const override { return true; }
  bool isComputed() const override { return true; }
  bool hasTransposeApply() const override { return true; }

 private:
  /// A line in each column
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
  mutable Plan<Exec, Scalar> plan_;
};

}  // namespace trispike
