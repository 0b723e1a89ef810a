// The infinity norm of inverse(A) W, for a diagonal W >= 0, by Hager's method: the entries of a row of the
// inverse have the signs that make its product largest, and that product shows which row to try next. Every
// reduction is a maximum, so the result does not depend on the order of the threads.
#pragma once

#include <trispike/detail/analysis/arrays.hpp>

#include <bit>

namespace trispike::detail {

/// Each round takes one solve with the adjoint and one with A.
inline constexpr int estimator_rounds = 3;

/// A hash of the row index into [-1, 1), which has no pattern that a matrix might share.
TRISPIKE_INLINE float row_hash(Index row) {
  std::uint32_t bits = (static_cast<std::uint32_t>(row) + 1) * 0x9e3779b1U;
  bits = (bits ^ (bits >> 15)) * 0x85ebca6bU;
  return static_cast<float>(bits >> 8) * 0x1p-23F - 1;
}

/// Finds each system's largest sum of moduli over a row. With `as_weights`, it also stores each row's
/// sum in W.
template <class Exec, class Scalar, class AnyFunctors>
void measure_rows(const Exec& exec, const AnalysisArrays<Scalar>& arrays,
                  const Form<Scalar, AnyFunctors>& form, bool as_weights) {
  using R = RealOf<Scalar>;
  arrays.for_each_system(
      "trispike::clear", exec, KOKKOS_LAMBDA(Index number) { arrays.norms[number].row_sum = {}; });
  arrays.for_each_bundle(
      "trispike::row_sums", exec, KOKKOS_LAMBDA(const BundleOf<Exec>& bundle) {
        const auto weights = bundle.entries_of(arrays.weights);
        const bool is_diffusion = form.is_diffusion(), stores = as_weights;
        LaneMaxima largest(bundle);
        for_each_matrix_row<false>(form, bundle, Strided<const Scalar>{},
                                   [&](Index i, int lane, const Row<Scalar>& row, const Row<Scalar>& /*x*/,
                                       bool is_pinned) TRISPIKE_INLINE_LAMBDA {
                                     const Row<R> size = moduli_of(row, R(1 / row_sum_unit), is_diffusion);
                                     const R sum = is_pinned ? 0 : size.a + size.b + size.c;
                                     if (stores) weights(i, lane) = sum;
                                     largest.see(lane, sum);
                                   });
        largest.merge_into([&](Index number) { return &arrays.norms[number].row_sum; });
      });
}

/// Writes the right-hand side for the adjoint: pseudo-random in the first round, then the unit vector of the
/// peak row. It is scaled by the norm of A, so that its solution has the size of the condition number.
template <class Exec, class Scalar>
void choose_row(const Exec& exec, const AnalysisArrays<Scalar>& arrays, bool first_round) {
  using R = RealOf<Scalar>;
  arrays.for_each_bundle(
      "trispike::choose_row", exec, KOKKOS_LAMBDA(const BundleOf<Exec>& bundle) {
        const auto work = bundle.entries_of(arrays.work);
        R units[BundleOf<Exec>::most_lanes];
        arrays.load_row_sums(bundle, units);
        if (first_round) {
          return bundle.for_each([&](Index i, int lane) TRISPIKE_INLINE_LAMBDA {
            work(i, lane) = units[lane] * R(0.25F + 0.75F * row_hash(i));
          });
        }
        bundle.for_each([&](Index i, int lane) TRISPIKE_INLINE_LAMBDA { work(i, lane) = 0; });
        bundle.for_each_lane([&](int lane, Index number) {
          if (const Index chosen = arrays.norms[number].peak_row; bundle.has_row(chosen))
            work(chosen, lane) = units[lane];
        });
      });
}

/// Replaces the work vector by W times its signs. Unless `weighted`, W is the largest row sum. An entry that
/// is zero, subnormal or not finite gets a pseudo-random sign.
template <class Exec, class Scalar>
void take_signs(const Exec& exec, const AnalysisArrays<Scalar>& arrays, bool weighted) {
  using R = RealOf<Scalar>;
  arrays.for_each_bundle(
      "trispike::take_signs", exec, KOKKOS_LAMBDA(const BundleOf<Exec>& bundle) {
        const auto work = bundle.entries_of(arrays.work);
        const auto sign_of = [&](Index i, int lane) TRISPIKE_INLINE_LAMBDA {
          const Scalar entry = work(i, lane);
          const R size = modulus(entry);
          const bool has_sign = size >= Limits<R>::min && size <= Limits<R>::max;
          const R hashed = row_hash(i);
          Scalar sign(with_sign_of(R(1), has_sign ? real_part(entry) : hashed));
          if constexpr (ComplexNumber<Scalar>) {
            if (has_sign) sign = times(1 / size, entry);
          }
          return sign;
        };
        if (weighted) {
          const auto weights = bundle.entries_of(arrays.weights);
          return bundle.for_each([&](Index i, int lane) TRISPIKE_INLINE_LAMBDA {
            work(i, lane) = times(weights(i, lane), sign_of(i, lane));
          });
        }
        R units[BundleOf<Exec>::most_lanes];
        arrays.load_row_sums(bundle, units);
        bundle.for_each([&](Index i, int lane)
                            TRISPIKE_INLINE_LAMBDA { work(i, lane) = times(units[lane], sign_of(i, lane)); });
      });
}

/// Finds the row of the work vector's largest entry, and raises the system's estimate to
/// that entry's modulus.
template <class Exec, class Scalar>
void find_peak(const Exec& exec, const AnalysisArrays<Scalar>& arrays, bool first_round) {
  // A row's number takes the place of the last bits of its entry's size, so one maximum finds both.
  const std::uint64_t peak_row_mask = std::bit_ceil(static_cast<std::uint64_t>(arrays.systems.rows)) - 1;
  arrays.for_each_bundle(
      "trispike::find_peak", exec, KOKKOS_LAMBDA(const BundleOf<Exec>& bundle) {
        const auto work = bundle.entries_of(arrays.work);
        const std::uint64_t size_mask = ~peak_row_mask;
        LaneMaxima peak(bundle);
        bundle.for_each([&](Index i, int lane) TRISPIKE_INLINE_LAMBDA {
          peak.see_key(lane, (RunningMax::key(magnitude(work(i, lane))) & size_mask) | i);
        });
        peak.merge_into([&](Index number) { return &arrays.norms[number].peak; });
      });
  arrays.for_each_system(
      "trispike::read_peak", exec, KOKKOS_LAMBDA(Index id) {
        const Coordinates system = arrays.systems.coordinates(id);
        const Index number = system.dot(arrays.systems.number_stride);
        const SystemNorms system_norms = arrays.norms[number];
        const auto peak_row = static_cast<Index>(system_norms.peak.bits() & peak_row_mask);
        system_norms.has_new_peak = peak_row != system_norms.peak_row;
        system_norms.peak_row = peak_row;
        system_norms.peak = {};
        RunningMax estimate;
        if (!first_round) estimate.see(system_norms.estimate);
        if (const RowSpan span = arrays.systems.span(system); span.length > 0)
          estimate.see(modulus(*arrays.work.at(Start(system, span.begin), system_norms.peak_row)));
        system_norms.estimate = estimate.value();
      });
}

/// If no system's peak has moved, the next round would only repeat the last.
template <class Exec, class Scalar>
bool has_new_peaks(const Exec& exec, const AnalysisArrays<Scalar>& arrays) {
  return count_items(
             "trispike::count_new_peaks", exec, arrays.systems.count(),
             KOKKOS_LAMBDA(Index number) { return arrays.norms[number].has_new_peak; }) > 0;
}

/// Leaves a lower bound in each system's SystemNorms::estimate. solve(traits) solves for the work vector in
/// place, with those traits of A toggled. The last solve is with A itself.
template <class Exec, class Scalar, class Solve>
void estimate_inverse(const Exec& exec, const AnalysisArrays<Scalar>& arrays, bool weighted,
                      const Solve& solve) {
  for (int round = 0; round < estimator_rounds; ++round) {
    choose_row(exec, arrays, round == 0);
    solve(Trait::Adjoint);
    take_signs(exec, arrays, weighted);
    solve(0);
    find_peak(exec, arrays, round == 0);
    if (round > 0 && round + 1 < estimator_rounds && !has_new_peaks(exec, arrays)) break;
  }
}

}  // namespace trispike::detail
