// The calls with a letter, for C and Fortran. Each returns a code, and throws what guarded() turns into one.
#pragma once

#include "objects.hpp"

namespace trispike::detail::c {

/// Finds the memory of a call's arrays.
class Locator {
 public:
  /// The first element of an array with these extents and strides.
  virtual const void* locate(LetteredLayout::Array which, const char* name, const trispike_array& wanted,
                             bool on_device) = 0;

 protected:
  ~Locator() = default;
};

int gtsv(const char* function, int scalar, int64_t n, int64_t nrhs, Locator& arrays, int64_t ldb);
int gbsv(const char* function, int scalar, int64_t n, int64_t kl, int64_t ku, int64_t nrhs, Locator& arrays,
         int64_t ldab, int64_t ldb);
int solve_lettered(const char* function, int scalar, int64_t rows, int64_t systems, Locator& arrays,
                   int64_t row_stride, int64_t system_stride, int flags, void* stream);
int enqueue_lettered(const char* function, int scalar, trispike_plan* plan, Locator& arrays);

}  // namespace trispike::detail::c
