// A Factorisation, for operands whose types have been checked.
#pragma once

#include <trispike/detail/plan/kept_columns.hpp>
#include <trispike/detail/plan/kept_lone_band.hpp>
#include <trispike/detail/plan/wide_factors.hpp>
#include <trispike/detail/rowwise/matrix_copy.hpp>

namespace trispike::detail {

template <class Exec, class Scalar>
struct FactorisationState {
  Shape shape;  ///< Of the first x, or of one column
  bool takes_any_x;
  int default_axis = 0;
  PlanState<Exec, Scalar> plan{};
  MatrixCopy<Exec, Scalar> matrix{};
  WideFactors<Exec, Scalar> wide{};
  KeptColumns<Exec, Scalar> columns{};
  KeptLoneBand<Exec, Scalar> band{};
  Index systems = shape.systems();  ///< Of the last x

  template <class Matrix>
  void start(const CallNames& names, const Exec& exec, const Matrix& A, const Operand& x) {
    if constexpr (WideMatrix<Matrix>) {
      wide = {exec, shape, operands_of<Scalar>(A), lines_of(shape, x)};
    } else {
      matrix = {exec, operands_of<Scalar>(A), x};
    }
    copy(names, exec, A);
    columns = {exec, shape, stencils()};
    band = {exec, lone_band()};
    band.assign(lone_band());
    plan_for(exec, shape);
    TeamScratch<Exec>::reserve(exec);
  }

  template <class Matrix>
  void refactor(const CallNames& names, const Exec& exec, const Matrix& A) {
    check_not_empty(names, shape);
    check_same_engine(names, WideMatrix<Matrix>, static_cast<bool>(wide));
    copy(names, exec, A);
    if (columns.bytes() > 0) columns.assign(exec, shape, stencils());
    band.assign(lone_band());
    // A plan that was sized for the one-matrix engine's factors has too little workspace once they are gone.
    if (!columns && plan.shared.is_certified()) return plan_for(exec, plan.shape);
    factor_bands(exec);
  }

  /// `f` is an Operand or a Product.
  template <class Rhs>
  void solve(const CallNames& names, const Exec& exec, const Rhs& f, const Operand& x,
             const Selection& selection) {
    const Shape own = shape_of(names, x, selection.axis);
    if constexpr (runs_on_host<Exec> && std::is_same_v<Rhs, Operand>) {
      if (solves_lone_column(own, f, x, selection)) {
        systems = 1;
        *plan.status.data() = Status::Ok;
        return;
      }
    }
    const MatrixOperands tridiagonal =
        matrix.operands().toggled(selection.transpose == Transpose::No    ? 0U
                                  : selection.transpose == Transpose::Yes ? Trait::Transposed
                                                                          : Trait::Adjoint);
    const Operand& input = operand_or(f, x);
    wide ? check_vectors(names, own, input, x) : check_solve(names, own, tridiagonal, input, x);
    const auto& rhs = checked_rhs<Scalar>(names, f, x, own, wide ? wide.bounds() : tridiagonal.bounds);
    const Subset subset = checked_subset(names, own, selection.subset);
    if (own.systems() > plan.shape.systems()) plan_for(exec, own);
    systems = own.systems();
    if (own.empty() || subset.first >= own.extent[subset.axis]) return;

    const Indexing indexing(own, wide ? wide.lines_for(own, x) : x, subset);
    const auto by_engine = [&](const Operand& given, const Leftovers& leftovers) {
      if constexpr (has_wide) {
        if (wide) return wide.solve(exec, plan, indexing, given, x, selection.transpose, leftovers);
      }
      plan.enqueue(exec, indexing, tridiagonal, NoFunctors{}, given, x, leftovers);
    };
    const one_matrix::Factors factors = columns.factors(selection.transpose);
    if (!columns || !plan.shared.exists() || !plan.shared.takes(own, factors.reach, true))
      return by_engine(stored_rhs(exec, rhs, x, subset), {});
    plan.enqueue_columns(exec, indexing, subset, factors, selection.transpose == Transpose::Conjugate, rhs, x,
                         by_engine);
  }

  std::size_t bytes() const {
    return plan.workspace.size() + matrix.bytes() + wide.bytes() + columns.bytes() + band.bytes();
  }

 private:
  /// A CPU's short cuts serve a factorisation that was made for one column.
  bool has_short_cuts() const {
    return runs_on_host<Exec> && shape.systems() == 1 && shape.block == 0 && allows_short_cut(shape.options);
  }

  typename KeptLoneBand<Exec, Scalar>::Band lone_band() const {
    return wide && !columns && has_short_cuts() ? wide.lone_band(shape) : std::nullopt;
  }

  /// Returns whether a short cut has stored x. Otherwise nothing is written, whatever is wrong with the call.
  bool solves_lone_column(const Shape& own, const Operand& f, const Operand& x,
                          const Selection& selection) const {
    const LoneColumn column = lone_column_of(f, x, own.options.axis, line_along);
    if (!has_short_cuts() || !column.is_valid<Scalar>() || x.rank != own.rank || x.extent != own.extent ||
        !takes_all(selection.subset) ||
        (selection.transpose == Transpose::Conjugate && ComplexNumber<Scalar>))
      return false;
    const auto* const input = static_cast<const Scalar*>(f.data);
    auto* const output = static_cast<Scalar*>(const_cast<void*>(x.data));
    if (columns) return plan.solves_column(columns.factors(selection.transpose), input, output);
    return selection.transpose == Transpose::No && band.solves(input, output);
  }

  template <class Matrix>
  void copy(const CallNames& names, const Exec& exec, const Matrix& A) {
    if constexpr (WideMatrix<Matrix>) {
      wide.assign(names, exec, shape, A);
    } else {
      matrix.assign(names, exec, shape, A);
    }
  }

  typename KeptColumns<Exec, Scalar>::Pair stencils() const {
    if (shape.empty()) return std::nullopt;
    const Operand x = dense_like({nullptr, sizeof(Scalar), shape.rank, shape.extent}, {});
    const auto stencil = [&](bool is_transposed) {
      if (wide) return wide.shared_stencil(shape, is_transposed);
      return shared_stencil_of<Scalar>(
          shape, x, matrix.operands().toggled(is_transposed ? Trait::Transposed : 0U), shape.rows() == 2);
    };
    const auto own = stencil(false), transposed = stencil(true);
    if (!own || !transposed) return std::nullopt;
    return std::array{*own, *transposed};
  }

  void plan_for(const Exec& exec, const Shape& planned) {
    plan = PlanState<Exec, Scalar>(exec, planned, Statuses::lent, 1, columns.sharing_for(planned));
    factor_bands(exec);
  }

  void factor_bands([[maybe_unused]] const Exec& exec) {
    if constexpr (has_wide) {
      if (wide) columns ? wide.forget_factors() : wide.factor(exec, shape, plan);
    }
  }

  Shape shape_of(const CallNames& names, const Operand& x, int axis) const {
    check_not_empty(names, shape);
    if (takes_any_x) return checked_columns(names, shape, x, axis == -1 ? default_axis : axis);
    check_same_axis(names, shape, axis);
    if (!wide) return checked_shape_within(names, shape, x);
    Shape own = shape;
    if (wide.is_shared() && x.rank == shape.rank + (shape.block > 0 ? 1 : 0))
      own.extent = checked_shape_within(names, shape, lines_of(shape, x)).extent;
    return own;
  }
};

}  // namespace trispike::detail
