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
  arrays.for_each_range(
      "trispike::row_sums", exec, KOKKOS_LAMBDA(const RowRange& range) {
        const MatrixRows<Scalar, AnyFunctors> rows(form, range);
        RunningMax largest;
        for (Index i = range.first; i < range.end; i += range.step) {
          const Row<R> size = rows.moduli(rows.row(i), R(1 / row_sum_unit));
          const R sum = rows.is_pinned(i) ? 0 : size.a + size.b + size.c;
          if (as_weights) range.at(arrays.weights, i) = sum;
          largest.see(sum);
        }
        largest.merge_into(arrays.norms[range.number].row_sum);
      });
}

/// Writes the right-hand side for the adjoint: pseudo-random in the first round, then the unit vector of the
/// peak row. It is scaled by the norm of A, so that its solution has the size of the condition number.
template <class Exec, class Scalar>
void choose_row(const Exec& exec, const AnalysisArrays<Scalar>& arrays, bool first_round) {
  using R = RealOf<Scalar>;
  arrays.for_each_range(
      "trispike::choose_row", exec, KOKKOS_LAMBDA(const RowRange& range) {
        const SystemNorms& system_norms = arrays.norms[range.number];
        const R unit = static_cast<R>(system_norms.row_sum.value());
        const Index chosen = system_norms.peak_row;
        for (Index i = range.first; i < range.end; i += range.step)
          range.at(arrays.work, i) = first_round   ? unit * R(0.25F + 0.75F * row_hash(i))
                                     : i == chosen ? unit
                                                   : 0;
      });
}

/// Replaces the work vector by W times its signs. Unless `weighted`, W is the largest row sum. An entry that
/// is zero, subnormal or not finite gets a pseudo-random sign.
template <class Exec, class Scalar>
void take_signs(const Exec& exec, const AnalysisArrays<Scalar>& arrays, bool weighted) {
  using R = RealOf<Scalar>;
  arrays.for_each_range(
      "trispike::take_signs", exec, KOKKOS_LAMBDA(const RowRange& range) {
        const R unit = static_cast<R>(arrays.norms[range.number].row_sum.value());
        for (Index i = range.first; i < range.end; i += range.step) {
          Scalar& entry = range.at(arrays.work, i);
          const R size = modulus(entry);
          const bool has_sign = size >= Limits<R>::min && size <= Limits<R>::max;
          Scalar sign(with_sign_of(R(1), has_sign ? real_part(entry) : R(row_hash(i))));
          if constexpr (ComplexNumber<Scalar>) {
            if (has_sign) sign = times(1 / size, entry);
          }
          entry = times(weighted ? range.at(arrays.weights, i) : unit, sign);
        }
      });
}

/// Finds the row of the work vector's largest entry, and raises the system's estimate to
/// that entry's modulus.
template <class Exec, class Scalar>
void find_peak(const Exec& exec, const AnalysisArrays<Scalar>& arrays, bool first_round) {
  // A row's number takes the place of the last bits of its entry's size, so one maximum finds both.
  const std::uint64_t peak_row_mask = std::bit_ceil(static_cast<std::uint64_t>(arrays.systems.rows)) - 1;
  arrays.for_each_range(
      "trispike::find_peak", exec, KOKKOS_LAMBDA(const RowRange& range) {
        RunningMax peak;
        for (Index i = range.first; i < range.end; i += range.step)
          peak.see_key((RunningMax::key(magnitude(range.at(arrays.work, i))) & ~peak_row_mask) | i);
        peak.merge_into(arrays.norms[range.number].peak);
      });
  arrays.for_each_system(
      "trispike::read_peak", exec, KOKKOS_LAMBDA(Index id) {
        const Coordinates system = arrays.systems.coordinates(id);
        const Index number = system.dot(arrays.systems.number_stride);
        SystemNorms& system_norms = arrays.norms[number];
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
