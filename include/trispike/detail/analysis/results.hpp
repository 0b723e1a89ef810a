// Turns each system's norms into the figures and the status that a user reads.
#pragma once

#include <trispike/detail/analysis/residual.hpp>

namespace trispike::detail {

template <class R>
struct AnalysisResults {
  R *reciprocal_condition, *backward_error, *forward_error;
  Status* status;
};

/// The status of one of the estimator's solves. Its right-hand side is moderate, so an overflow means that
/// the matrix is nearly singular.
TRISPIKE_INLINE Status status_of_matrix(Status status) {
  return status == Status::Overflow ? Status::NearlySingular : status;
}

/// Without `row_scaled`, writes the reciprocal condition numbers and marks the systems that look singular. A
/// matrix that is only badly scaled is solved well, so a second call with `row_scaled` estimates decides the
/// status of the marked ones. The diffusion form is solved well whatever its condition.
template <class Exec, class Scalar>
void store_condition(const Exec& exec, const AnalysisArrays<Scalar>& arrays,
                     const AnalysisResults<RealOf<Scalar>>& results, bool row_scaled, bool diffusion) {
  using R = RealOf<Scalar>;
  arrays.for_each_system(
      "trispike::store_condition", exec, KOKKOS_LAMBDA(Index number) {
        const Status solved = status_of_matrix(arrays.systems.status[number]);
        const double condition = Kokkos::max(1.0, row_sum_unit * arrays.norms[number].estimate);
        if (!row_scaled) {
          results.reciprocal_condition[number] =
              solved > Status::NearlySingular ? 0 : static_cast<R>(1 / condition);
        } else if (results.status[number] == Status::Ok) {
          return;
        }
        const bool singular = !diffusion && condition * Limits<R>::eps >= 1;
        results.status[number] = Kokkos::max(solved, singular ? Status::NearlySingular : Status::Ok);
      });
}

/// Raises each status to that of the latest solve.
template <class Exec, class Scalar>
void merge_solve_status(const Exec& exec, const AnalysisArrays<Scalar>& arrays,
                        const AnalysisResults<RealOf<Scalar>>& results) {
  arrays.for_each_system(
      "trispike::merge_solve_status", exec, KOKKOS_LAMBDA(Index number) {
        results.status[number] = Kokkos::max(results.status[number], arrays.systems.status[number]);
      });
}

/// Writes the backward error and the forward bound. |x - exact| <= |inverse(A)| W, and the estimate is
/// that vector's norm.
template <class Exec, class Scalar>
void store_error_bounds(const Exec& exec, const AnalysisArrays<Scalar>& arrays,
                        const AnalysisResults<RealOf<Scalar>>& results, bool with_status) {
  using R = RealOf<Scalar>;
  arrays.for_each_system(
      "trispike::store_error_bounds", exec, KOKKOS_LAMBDA(Index number) {
        const SystemNorms system_norms = arrays.norms[number];
        const Status solved = status_of_matrix(arrays.systems.status[number]);
        const double x_norm = system_norms.x_norm.value();
        const double bound = system_norms.estimate / (x_norm > 0 ? x_norm : 1) * weight_unit<R>;
        const bool has_bound = solved <= Status::NearlySingular && bound <= Limits<R>::max;
        results.forward_error[number] = has_bound ? static_cast<R>(bound) : R(Limits<R>::infinity);
        results.backward_error[number] = solved == Status::InvalidArgument
                                             ? R(Limits<R>::infinity)
                                             : static_cast<R>(system_norms.backward_error.value());
        if (with_status) results.status[number] = solved;
      });
}

}  // namespace trispike::detail
