// From the tallies to the figures and statuses that a user reads.
#pragma once

#include <trispike/detail/analysis/residual.hpp>

namespace trispike::detail {

template <class R>
struct Verdicts {
  R *reciprocal_condition, *backward_error, *forward_error;
  Status* status;
};

/// The status of one of the estimator's solves, whose overflow is the matrix's fault.
TRISPIKE_INLINE Status status_of_matrix(Status status) {
  return status == Status::Overflow ? Status::NearlySingular : status;
}

/// The first time, writes the condition numbers and marks the doubtful systems. A matrix that is only badly
/// scaled is solved well, so `row_scaled` estimates then have the last word on those. The diffusion form is
/// solved well whatever its condition.
template <class Exec, class Scalar>
void judge_condition(const Exec& exec, const Bench<Scalar>& bench, const Verdicts<RealOf<Scalar>>& verdicts,
                     bool row_scaled, bool diffusion) {
  using R = RealOf<Scalar>;
  bench.each_system(
      "trispike::judge_condition", exec, KOKKOS_LAMBDA(Index number) {
        const Status solved = status_of_matrix(bench.systems.status[number]);
        const double condition = Kokkos::max(1.0, row_sum_unit * bench.tallies[number].estimate);
        if (!row_scaled) {
          verdicts.reciprocal_condition[number] =
              solved > Status::NearlySingular ? 0 : static_cast<R>(1 / condition);
        } else if (verdicts.status[number] == Status::Ok) {
          return;
        }
        const bool hopeless = !diffusion && condition * Limits<R>::eps >= 1;
        verdicts.status[number] = Kokkos::max(solved, hopeless ? Status::NearlySingular : Status::Ok);
      });
}

/// Raises each status to that of the latest solve.
template <class Exec, class Scalar>
void judge_solve(const Exec& exec, const Bench<Scalar>& bench, const Verdicts<RealOf<Scalar>>& verdicts) {
  bench.each_system(
      "trispike::judge_solve", exec, KOKKOS_LAMBDA(Index number) {
        verdicts.status[number] = Kokkos::max(verdicts.status[number], bench.systems.status[number]);
      });
}

/// |x - exact| <= |inverse(A)| W, and the estimate is that vector's norm.
template <class Exec, class Scalar>
void judge_errors(const Exec& exec, const Bench<Scalar>& bench, const Verdicts<RealOf<Scalar>>& verdicts,
                  bool with_status) {
  using R = RealOf<Scalar>;
  bench.each_system(
      "trispike::judge_errors", exec, KOKKOS_LAMBDA(Index number) {
        const Tally& tally = bench.tallies[number];
        const Status solved = status_of_matrix(bench.systems.status[number]);
        const double x_norm = tally.x_norm.value();
        const double bound = tally.estimate / (x_norm > 0 ? x_norm : 1) * weight_unit<R>;
        const bool has_bound = solved <= Status::NearlySingular && bound <= Limits<R>::max;
        verdicts.forward_error[number] = has_bound ? static_cast<R>(bound) : R(Limits<R>::infinity);
        verdicts.backward_error[number] = solved == Status::InvalidArgument
                                              ? R(Limits<R>::infinity)
                                              : static_cast<R>(tally.backward_error.value());
        if (with_status) verdicts.status[number] = solved;
      });
}

}  // namespace trispike::detail
