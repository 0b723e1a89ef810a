// On the host, C's complex arrays need only the alignment of their parts. UBSan checks each access.
#include <gtest/gtest.h>
#include <trispike/trispike.h>

#include <limits>
#include <trispike/detail/core/config.hpp>
#include <vector>

namespace {

/// Solves the rings or chains (i, 4, i) x = f, for which x = 1 + i, in arrays that start at an odd real.
template <class Real, class Solve>
void check(const Solve& solve, int64_t n, int64_t systems, bool interleaved, int flags) {
  const int64_t size = 2 * n * systems, row_stride = interleaved ? systems : 1,
                system_stride = interleaved ? 1 : n;
  std::vector<Real> memory(3 * size + 1);
  Real *const off = &memory[1], *const d = off + size, *const x = d + size;
  for (int64_t k = 0; k < n * systems; ++k) {
    const int64_t row = k % n, at = 2 * (row * row_stride + k / n * system_stride);
    const Real neighbours = (flags & TRISPIKE_PERIODIC) == 0 && (row == 0 || row == n - 1) ? 1 : 2;
    off[at + 1] = 1;
    d[at] = 4;
    x[at] = 4 - neighbours;
    x[at + 1] = 4 + neighbours;
  }
  ASSERT_EQ(solve(n, systems, off, d, off, x, row_stride, system_stride, flags, nullptr), TRISPIKE_OK)
      << trispike_last_error();
  for (int64_t k = 0; k < size; ++k) ASSERT_NEAR(x[k], 1, 30 * std::numeric_limits<Real>::epsilon()) << n;
}

TEST(Alignment, OfItsPartsIsEnoughForAComplexArray) {
  if (!TRISPIKE_HAS_COMPLEX_FLOAT && !TRISPIKE_HAS_COMPLEX_DOUBLE) GTEST_SKIP() << "no complex type is built";
  for (const int64_t n : {2, 37, 2048}) {
    for (const int flags : {0, int{TRISPIKE_PERIODIC}}) {
      for (const bool interleaved : {false, true}) {
        if (TRISPIKE_HAS_COMPLEX_FLOAT) check<float>(trispike_csolve, n, 19, interleaved, flags);
        if (TRISPIKE_HAS_COMPLEX_DOUBLE) check<double>(trispike_zsolve, n, 19, interleaved, flags);
      }
    }
  }
}

}  // namespace
