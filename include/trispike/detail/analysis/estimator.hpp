// The infinity norm of inverse(A) W, for a diagonal W >= 0, by Hager's method: the entries of a row of the
// inverse have the signs that make its product largest, and that product shows which row to try next.
// Every figure is a maximum, so no sum's order can change a bit.
#pragma once

#include <trispike/detail/analysis/tally.hpp>

#include <bit>

namespace trispike::detail {

/// Each takes a solve with the adjoint and one with A.
inline constexpr int estimator_rounds = 3;

/// In (-1, 1), with no pattern that a matrix might share.
TRISPIKE_INLINE float scatter(Index row) {
  std::uint32_t bits = (static_cast<std::uint32_t>(row) + 1) * 0x9e3779b1U;
  bits = (bits ^ (bits >> 15)) * 0x85ebca6bU;
  return static_cast<float>(bits >> 8) * 0x1p-23F - 1;
}

/// Finds each system's largest row sum; and with `as_weights`, makes W of them all.
template <class Exec, class Scalar, class AnyFunctors>
void measure_rows(const Exec& exec, const Bench<Scalar>& bench, const Form<Scalar, AnyFunctors>& form,
                  bool as_weights) {
  using R = RealOf<Scalar>;
  bench.each_system(
      "trispike::clear", exec, KOKKOS_LAMBDA(Index number) { bench.tallies[number].row_sum = {}; });
  bench.each_stretch(
      "trispike::row_sums", exec, KOKKOS_LAMBDA(const RowRange& own) {
        const MatrixRows<Scalar, AnyFunctors> rows(form, own);
        Greatest largest;
        for (Index i = own.first; i < own.end; i += own.step) {
          const Row<R> size = rows.moduli(rows.row(i), R(1 / row_sum_unit));
          const R sum = rows.is_pinned(i) ? 0 : size.a + size.b + size.c;
          if (as_weights) own.of(bench.weights, i) = sum;
          largest.see(sum);
        }
        largest.merge_into(bench.tallies[own.number].row_sum);
      });
}

/// The right-hand side for the adjoint. It has the matrix's size, so that its solution has that of the
/// condition number.
template <class Exec, class Scalar>
void choose_row(const Exec& exec, const Bench<Scalar>& bench, bool first_round) {
  using R = RealOf<Scalar>;
  bench.each_stretch(
      "trispike::choose_row", exec, KOKKOS_LAMBDA(const RowRange& own) {
        const Tally& tally = bench.tallies[own.number];
        const R unit = static_cast<R>(tally.row_sum.value());
        const Index chosen = tally.peak_row;
        for (Index i = own.first; i < own.end; i += own.step)
          own.of(bench.work, i) = first_round ? unit * R(0.25F + 0.75F * scatter(i)) : i == chosen ? unit : 0;
      });
}

/// Without weights, W is the largest row sum. Where an entry has no sign, any will do.
template <class Exec, class Scalar>
void take_signs(const Exec& exec, const Bench<Scalar>& bench, bool weighted) {
  using R = RealOf<Scalar>;
  bench.each_stretch(
      "trispike::take_signs", exec, KOKKOS_LAMBDA(const RowRange& own) {
        const R unit = static_cast<R>(bench.tallies[own.number].row_sum.value());
        for (Index i = own.first; i < own.end; i += own.step) {
          Scalar& entry = own.of(bench.work, i);
          const R size = modulus(entry);
          const bool has_sign = size >= Limits<R>::min && size <= Limits<R>::max;
          Scalar sign(scatter(i) < 0 ? R(-1) : R(1));
          if constexpr (ComplexNumber<Scalar>) {
            if (has_sign) sign = times(1 / size, entry);
          } else {
            if (has_sign) sign = with_sign_of(R(1), entry);
          }
          entry = times(weighted ? own.of(bench.weights, i) : unit, sign);
        }
      });
}

template <class Exec, class Scalar>
void find_peak(const Exec& exec, const Bench<Scalar>& bench, bool first_round) {
  // A row's number takes the place of the last bits of its entry's size, so one maximum finds both.
  const std::uint64_t peak_row_mask = std::bit_ceil(static_cast<std::uint64_t>(bench.systems.rows)) - 1;
  bench.each_stretch(
      "trispike::find_peak", exec, KOKKOS_LAMBDA(const RowRange& own) {
        Greatest peak;
        for (Index i = own.first; i < own.end; i += own.step)
          peak.see_key((Greatest::key(magnitude(own.of(bench.work, i))) & ~peak_row_mask) | i);
        peak.merge_into(bench.tallies[own.number].peak);
      });
  bench.each_system(
      "trispike::read_peak", exec, KOKKOS_LAMBDA(Index id) {
        const Coordinates system = bench.systems.coordinates(id);
        const Index number = system.dot(bench.systems.number_stride);
        Tally& tally = bench.tallies[number];
        tally.peak_row = static_cast<Index>(tally.peak.bits() & peak_row_mask);
        tally.peak = {};
        Greatest estimate;
        if (!first_round) estimate.see(tally.estimate);
        if (bench.systems.length(number) > 0)
          estimate.see(modulus(*bench.work.at(system.index, tally.peak_row)));
        tally.estimate = estimate.value();
      });
}

/// Leaves a lower bound in each tally's estimate. solve(traits) solves for the work vector in place, with
/// those traits of A toggled. The last solve is with A itself.
template <class Exec, class Scalar, class Solve>
void estimate_inverse(const Exec& exec, const Bench<Scalar>& bench, bool weighted, const Solve& solve) {
  for (int round = 0; round < estimator_rounds; ++round) {
    choose_row(exec, bench, round == 0);
    solve(Trait::Adjoint);
    take_signs(exec, bench, weighted);
    solve(0);
    find_peak(exec, bench, round == 0);
  }
}

}  // namespace trispike::detail
