// How good an answer is, in higher precision; and LAPACK as the reference.
#pragma once

#include <optional>

#include "system.hpp"

namespace gallery {

/// Row i of A x
std::complex<long double> row_times(const System& system, const Vector& x, long i);

/// |f - A x| / (eps (|A| |x| + |f|)) in the infinity norm, with |x| at least the least normal number: the
/// worse of that for the system as given and with every row scaled to size 1. Infinite unless x is finite.
double backward_error(const System& system, const Vector& x, Kind kind);

/// max |x - reference| / max |reference|
double forward_error(const Vector& x, const Vector& reference);

/// LAPACK's estimate, in double precision, for the matrix with every row scaled to size 1. A lower bound
/// that reaches `enough` may be returned in its place, since that takes a tenth of the time.
double scaled_condition(const System& system, double enough = std::numeric_limits<double>::infinity());

/// 1 / (|A| |inverse(A)|) in the 1-norm, from every column of the inverse.
double reciprocal_condition(const System& system);

/// The answer of LAPACK's gtsv in the kind's own precision, unless it meets a zero pivot.
std::optional<Vector> lapack_solve(const System& system, Kind kind);

/// What LAPACK's gtsvx says in the kind's own precision. `singular` is its info > 0.
struct Expertise {
  bool singular;
  double reciprocal_condition, forward_error;
};
Expertise lapack_expertise(const System& system, Kind kind);

/// max |f - A x| / (|A| |x| + |f|), row by row
double componentwise_error(const System& system, const Vector& x);

/// max |x - exact| / max |x|, from a residual in higher precision.
double true_error(const System& system, const Vector& x);

}  // namespace gallery
