// Residuals, and the steps of iterative refinement.
#pragma once

#include <trispike/detail/analysis/tally.hpp>

namespace trispike::detail {

inline constexpr int max_refinements = 5;

/// The weights of the forward bound are near eps |f|. In this unit they underflow later.
template <class R>
inline constexpr R weight_unit = sizeof(R) == 8 ? 0x1p-26 : 0x1p-12;

/// Leaves r = f - A x in the work vector, and W = |r| + 4 eps (|A| |x| + |f|), which covers r's own rounding.
/// The backward error is Oettli and Prager's: max |r| / (|A| |x| + |f|). Each row is scaled so that none
/// of these overflows, and what underflows counts as rounding.
template <class Exec, class Scalar, class AnyFunctors>
void measure_residual(const Exec& exec, const Bench<Scalar>& bench, const Form<Scalar, AnyFunctors>& form,
                      const Strided<const Scalar>& f, const Strided<const Scalar>& x) {
  using R = RealOf<Scalar>;
  bench.each_system(
      "trispike::clear", exec, KOKKOS_LAMBDA(Index number) {
        bench.tallies[number].x_norm = bench.tallies[number].backward_error = {};
      });
  bench.each_stretch(
      "trispike::residual", exec, KOKKOS_LAMBDA(const RowRange& own) {
        const MatrixRows<Scalar, AnyFunctors> rows(form, own);
        Greatest x_norm, error;
        for (Index i = own.first; i < own.end; i += own.step) {
          const Row<Scalar> row = rows.row(i), unknowns = rows.unknowns(x, i);
          const auto exponent =
              larger(exponent_bits(row.a), larger(exponent_bits(row.b), exponent_bits(row.c)));
          const R scale = smaller(scale_for(exponent, R(0)), R(1 / Limits<R>::min)) / 64;
          const Scalar rhs = rows.is_pinned(i) ? Scalar(0) : times(scale, own.of(f, i));
          const Scalar residual =
              rhs - rows.product({times(scale, row.a), times(scale, row.b), times(scale, row.c)}, unknowns);
          const Row<R> size = rows.moduli(row, scale);
          const R terms = size.a * modulus(unknowns.a) + size.b * modulus(unknowns.b) +
                          size.c * modulus(unknowns.c) + modulus(rhs) + Limits<R>::min;
          own.of(bench.work, i) = residual / scale;
          own.of(bench.weights, i) =
              (modulus(residual) + 4 * Limits<R>::eps * terms) / weight_unit<R> / scale + Limits<R>::min;
          error.see(modulus(residual) / terms);
          x_norm.see(modulus(unknowns.b));
        }
        x_norm.merge_into(bench.tallies[own.number].x_norm);
        error.merge_into(bench.tallies[own.number].backward_error);
      });
}

/// LAPACK's rule: a system goes on while its error is above rounding, and has halved. Gives how many do.
template <class Exec, class Scalar>
Index count_refining(const Exec& exec, const Bench<Scalar>& bench, bool first_step) {
  return count_items(
      "trispike::count_refining", exec, bench.systems.count(), KOKKOS_LAMBDA(Index number) {
        Tally& tally = bench.tallies[number];
        const double error = tally.backward_error.value();
        tally.refining = error > Limits<Scalar>::eps &&
                         (first_step ? error < 2 : tally.refining && 2 * error <= tally.last_backward_error);
        tally.last_backward_error = error;
        return tally.refining;
      });
}

template <class Exec, class Scalar, class AnyFunctors>
void add_correction(const Exec& exec, const Bench<Scalar>& bench, const Form<Scalar, AnyFunctors>& form,
                    const Strided<Scalar>& x) {
  bench.each_stretch(
      "trispike::add_correction", exec, KOKKOS_LAMBDA(const RowRange& own) {
        if (!bench.tallies[own.number].refining || bench.systems.status[own.number] != Status::Ok) return;
        const Index pinned = form.pinned_row(own.number);
        for (Index i = own.first; i < own.end; i += own.step)
          own.of(x, i) = i == pinned ? Scalar(0) : own.of(x, i) + own.of(bench.work, i);
      });
}

}  // namespace trispike::detail
