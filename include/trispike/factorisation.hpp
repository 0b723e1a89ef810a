// Factor once, solve many: what LAPACK's gttrf and gttrs do.
#pragma once

#include <trispike/detail/rowwise/matrix_copy.hpp>
#include <trispike/plan.hpp>

namespace trispike {

/// Owns all that its solves need, so the matrix's Views and functors may change or go. What it keeps is the
/// matrix: factors would be more to read, so each solve computes them in registers. So a singular
/// matrix is reported by each solve. It runs one solve at a time.
template <class ExecSpace, class Scalar>
class Factorisation {
 public:
  using StatusView = typename Plan<ExecSpace, Scalar>::StatusView;

  /// A factorisation of nothing, to be assigned to. So is one that has been moved from.
  Factorisation() = default;

  /// Enqueues the work on `exec`. Takes only extents and layout from x.
  template <class Matrix, class X>
  Factorisation(const ExecSpace& exec, const Matrix& A, const X& x, const Options& options = {}) {
    if constexpr (detail::solvable_on<ExecSpace, Scalar, Matrix, X, X>()) {
      constexpr detail::CallNames names{"trispike::Factorisation"};
      const detail::MatrixOperands matrix = detail::operands_of<Scalar>(A);
      const detail::Shape shape = detail::checked_shape(names, matrix, detail::operand_of(x), options);
      *state_ = {{exec, shape}, {exec, matrix, detail::operand_of(x)}, shape.systems()};
      state_->matrix.assign(names, exec, shape, A);
      detail::TeamScratch<ExecSpace>::reserve(exec);
    }
  }

  /// Enqueues the change to another matrix, of any form that takes no more room. It allocates nothing.
  template <class Matrix>
  void refactor(const ExecSpace& exec, const Matrix& A) {
    constexpr bool suits =
        detail::matrix_suits<Matrix, Scalar> && detail::can_access_matrix<ExecSpace, Matrix>;
    static_assert(suits, "trispike: A must suit the factorisation's scalar type and execution space");
    if constexpr (suits)
      state_->matrix.assign({"trispike::Factorisation::refactor"}, exec, state_->plan.shape, A);
  }

  /// Enqueues the solve, as Plan::solve does. Where the matrix is shared, x may have fewer systems than
  /// the x that it was made for. Systems outside the subset keep their x and their status.
  template <class F, class X>
  requires(!std::is_same_v<X, Selection>) void solve(const ExecSpace& exec, const F& f, const X& x,
                                                     const Selection& selection = {}) {
    if constexpr (detail::solvable_on<ExecSpace, Scalar, detail::Tridiagonal<int, int, int>, F, X>()) {
      using detail::Trait;
      constexpr detail::CallNames names{"trispike::Factorisation::solve"};
      const detail::Operand input = detail::operand_of(f), output = detail::operand_of(x);
      const detail::Shape shape = detail::checked_shape_within(names, state_->plan.shape, output);
      const detail::MatrixOperands matrix =
          state_->matrix.operands().toggled(selection.transpose == Transpose::No    ? 0U
                                            : selection.transpose == Transpose::Yes ? Trait::Transposed
                                                                                    : Trait::Adjoint);
      detail::check_solve(names, shape, matrix, input, output);
      const Subset subset = detail::checked_subset(names, shape, selection.subset);
      state_->systems = shape.systems();
      if (shape.empty() || subset.first >= shape.extent[subset.axis]) return;
      state_->plan.enqueue(exec, {shape, output, subset}, matrix, detail::NoFunctors{}, input, output);
    }
  }

  /// The same in place: x holds f.
  template <class X>
  void solve(const ExecSpace& exec, const X& x, const Selection& selection = {}) {
    solve(exec, x, x, selection);
  }

  /// One status for each system of the last x: that of its latest solve, or Ok if it has had none.
  StatusView status() const {
    return Kokkos::subview(state_->plan.status, std::pair<std::int64_t, std::int64_t>(0, state_->systems));
  }

  /// Waits for `exec`, and sums up the statuses.
  Report report(const ExecSpace& exec) const {
    return detail::Reporter<ExecSpace>::summarise(exec, state_->plan.status.data(), state_->systems);
  }

  /// What it has allocated besides the statuses.
  std::size_t workspace_bytes() const { return state_->plan.workspace.size() + state_->matrix.bytes(); }

 private:
  struct State {
    detail::PlanState<ExecSpace, Scalar> plan;
    detail::MatrixCopy<ExecSpace, Scalar> matrix;
    std::int64_t systems = 0;
  };
  detail::MoveOnly<State> state_;
};

template <class ExecSpace, class Matrix, class X>
Factorisation(const ExecSpace&, const Matrix&, const X&, const Options& = {})
    -> Factorisation<ExecSpace, detail::PlannedScalar<X>>;

}  // namespace trispike
