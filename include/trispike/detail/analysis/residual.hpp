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
  arrays.for_each_bundle(
      "trispike::residual", exec, KOKKOS_LAMBDA(const BundleOf<Exec>& bundle) {
        const auto own_f = bundle.entries_of(f);
        const auto work = bundle.entries_of(arrays.work);
        const auto weights = bundle.entries_of(arrays.weights);
        const bool is_diffusion = form.is_diffusion();
        LaneMaxima x_norm(bundle), error(bundle);
        const auto take_row = [&](Index i, int lane, const Row<Scalar>& row, const Row<Scalar>& unknowns,
                                  bool is_pinned) TRISPIKE_INLINE_LAMBDA {
          const auto exponent =
              larger(exponent_bits(row.a), larger(exponent_bits(row.b), exponent_bits(row.c)));
          const R scale = smaller(scale_for(exponent, R(0)), R(1 / Limits<R>::min)) / 64;
          const Scalar rhs = is_pinned ? Scalar(0) : times(scale, own_f(i, lane));
          const Row<Scalar> scaled{times(scale, row.a), times(scale, row.b), times(scale, row.c)};
          const Scalar residual = rhs - product_of(scaled, unknowns, is_diffusion);
          const Row<R> size = moduli_of(row, scale, is_diffusion);
          R terms = mul_add(size.a, modulus(unknowns.a), modulus(rhs) + Limits<R>::min);
          terms = mul_add(size.c, modulus(unknowns.c), mul_add(size.b, modulus(unknowns.b), terms));
          work(i, lane) = residual / scale;
          weights(i, lane) =
              (modulus(residual) + 4 * Limits<R>::eps * terms) / weight_unit<R> / scale + Limits<R>::min;
          error.see(lane, modulus(residual) / terms);
          x_norm.see(lane, modulus(unknowns.b));
        };
        for_each_matrix_row<true>(form, bundle, x, take_row);
        x_norm.merge_into([&](Index number) { return &arrays.norms[number].x_norm; });
        error.merge_into([&](Index number) { return &arrays.norms[number].backward_error; });
      });
}

/// Applies LAPACK's stopping rule: a system is refined again if its backward error is above eps and the last
/// step at least halved it. Returns the number of such systems.
template <class Exec, class Scalar>
Index count_refining(const Exec& exec, const AnalysisArrays<Scalar>& arrays, bool first_step) {
  return count_items(
      "trispike::count_refining", exec, arrays.systems.count(), KOKKOS_LAMBDA(Index number) {
        const SystemNorms system_norms = arrays.norms[number];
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
  arrays.for_each_bundle(
      "trispike::add_correction", exec, KOKKOS_LAMBDA(const BundleOf<Exec>& bundle) {
        const auto own_x = bundle.entries_of(x), work = bundle.entries_of(arrays.work);
        bool is_refined[BundleOf<Exec>::most_lanes], any_is_refined = false;
        bundle.for_each_lane([&](int lane, Index number) {
          is_refined[lane] = arrays.norms[number].refining && arrays.systems.status[number] == Status::Ok;
          any_is_refined = any_is_refined || is_refined[lane];
        });
        if (!any_is_refined) return;
        bundle.for_each([&](Index i, int lane) TRISPIKE_INLINE_LAMBDA {
          if (is_refined[lane]) own_x(i, lane) += work(i, lane);
        });
        bundle.for_each_lane([&](int lane, Index number) {
          const Index pinned = form.pinned_row(number, bundle.begin);
          if (is_refined[lane] && bundle.has_row(pinned)) own_x(pinned, lane) = Scalar(0);
        });
      });
}

}  // namespace trispike::detail
