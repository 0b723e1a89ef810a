// Residuals, and the steps of iterative refinement.
#pragma once

#include <trispike/detail/analysis/arrays.hpp>

namespace trispike::detail {

inline constexpr int max_refinements = 5;

/// The weights of the forward bound are near eps |f|. They are stored divided by this unit, so that
/// they underflow later.
template <class R>
inline constexpr R weight_unit = sizeof(R) == 8 ? 0x1p-26 : 0x1p-12;

/// Leaves r = f - A x in the work vector, and W = |r| + 4 eps (|A| |x| + |f|), which covers r's own rounding.
/// The backward error is Oettli and Prager's: max |r| / (|A| |x| + |f|). Each row is scaled so that none
/// of these overflows, and what underflows counts as rounding.
template <class Exec, class Scalar, class AnyFunctors>
void measure_residual(const Exec& exec, const AnalysisArrays<Scalar>& arrays,
                      const Form<Scalar, AnyFunctors>& form, const Strided<const Scalar>& f,
                      const Strided<const Scalar>& x) {
  using R = RealOf<Scalar>;
  arrays.for_each_system(
      "trispike::clear", exec, KOKKOS_LAMBDA(Index number) {
        arrays.norms[number].x_norm = arrays.norms[number].backward_error = {};
      });
  arrays.for_each_range(
      "trispike::residual", exec, KOKKOS_LAMBDA(const RowRange& range) {
        const MatrixRows<Scalar, AnyFunctors> rows(form, range);
        RunningMax x_norm, error;
        for (Index i = range.first; i < range.end; i += range.step) {
          const Row<Scalar> row = rows.row(i), unknowns = rows.unknowns(x, i);
          const auto exponent =
              larger(exponent_bits(row.a), larger(exponent_bits(row.b), exponent_bits(row.c)));
          const R scale = smaller(scale_for(exponent, R(0)), R(1 / Limits<R>::min)) / 64;
          const Scalar rhs = rows.is_pinned(i) ? Scalar(0) : times(scale, range.at(f, i));
          const Scalar residual =
              rhs - rows.product({times(scale, row.a), times(scale, row.b), times(scale, row.c)}, unknowns);
          const Row<R> size = rows.moduli(row, scale);
          const R terms = size.a * modulus(unknowns.a) + size.b * modulus(unknowns.b) +
                          size.c * modulus(unknowns.c) + modulus(rhs) + Limits<R>::min;
          range.at(arrays.work, i) = residual / scale;
          range.at(arrays.weights, i) =
              (modulus(residual) + 4 * Limits<R>::eps * terms) / weight_unit<R> / scale + Limits<R>::min;
          error.see(modulus(residual) / terms);
          x_norm.see(modulus(unknowns.b));
        }
        x_norm.merge_into(arrays.norms[range.number].x_norm);
        error.merge_into(arrays.norms[range.number].backward_error);
      });
}

/// Applies LAPACK's stopping rule: a system is refined again if its backward error is above eps and the last
/// step at least halved it. Returns the number of such systems.
template <class Exec, class Scalar>
Index count_refining(const Exec& exec, const AnalysisArrays<Scalar>& arrays, bool first_step) {
  return count_items(
      "trispike::count_refining", exec, arrays.systems.count(), KOKKOS_LAMBDA(Index number) {
        SystemNorms& system_norms = arrays.norms[number];
        const double error = system_norms.backward_error.value();
        system_norms.refining =
            error > Limits<Scalar>::eps &&
            (first_step ? error < 2 : system_norms.refining && 2 * error <= system_norms.last_backward_error);
        system_norms.last_backward_error = error;
        return system_norms.refining;
      });
}

template <class Exec, class Scalar, class AnyFunctors>
void add_correction(const Exec& exec, const AnalysisArrays<Scalar>& arrays,
                    const Form<Scalar, AnyFunctors>& form, const Strided<Scalar>& x) {
  arrays.for_each_range(
      "trispike::add_correction", exec, KOKKOS_LAMBDA(const RowRange& range) {
        if (!arrays.norms[range.number].refining || arrays.systems.status[range.number] != Status::Ok) return;
        const Index pinned = form.pinned_row(range.number, range.begin);
        for (Index i = range.first; i < range.end; i += range.step)
          range.at(x, i) = i == pinned ? Scalar(0) : range.at(x, i) + range.at(arrays.work, i);
      });
}

}  // namespace trispike::detail
