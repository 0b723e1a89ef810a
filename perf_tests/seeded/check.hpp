// Checks an answer against the formula of its matrix, without the library.
#pragma once

#include "workload.hpp"

namespace perf::seeded {

/// The library's contract, in eps
inline constexpr double error_bound = 30;

struct Errors {
  Index wrong = 0;   ///< The systems that miss the bound, or whose x is not finite
  double worst = 0;  ///< Of the others, in eps
};

/// The backward errors of x, with rows scaled to size 1; for multiply, the same measure of the product. They
/// are computed in double from entries that were not rounded to the scalar type, and so are good to about 1.
Errors backward_errors(const Workload& work);

/// How many of an Analysis's reciprocal condition numbers are impossible for this kind of matrix.
Index impossible_estimates(const Case& drawn, const void* estimates);

}  // namespace perf::seeded
