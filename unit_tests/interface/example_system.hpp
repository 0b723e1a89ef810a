// Views of a system whose solution is all ones, for tests of the interface.
#pragma once

#include <gtest/gtest.h>

#include <gallery/views.hpp>
#include <trispike/solve.hpp>

namespace support {

using Exec = Kokkos::DefaultExecutionSpace;

template <class Space = Exec>
struct Ones {
  using Vector = Kokkos::View<double*, typename Space::memory_space>;
  Vector dl, d, du, f, x;

  /// The matrix is (1, diagonal, 1), and n is at least 2.
  explicit Ones(long n, double diagonal = 4)
      : dl(filled(n, 1)), d(filled(n, diagonal)), du(filled(n, 1)), x(filled(n, -7)) {
    gallery::Vector sums(n, diagonal + 2);
    sums.front() = sums.back() = diagonal + 1;
    f = gallery::to_view<double, Space>(sums);
  }

  static Vector filled(long n, double value) {
    return gallery::to_view<double, Space>(gallery::Vector(n, value));
  }
  auto matrix() const { return trispike::tridiagonal(dl, d, du); }
};

/// Whether every entry of a View of rank 1 is the value, to within the tolerance.
template <class View>
testing::AssertionResult holds(const View& view, double value, double tolerance = 1e-14) {
  const Kokkos::View<typename View::non_const_value_type*, typename View::memory_space> dense("dense",
                                                                                              view.size());
  Kokkos::deep_copy(dense, view);
  for (const gallery::Number entry : gallery::to_vector(dense)) {
    if (!(std::abs(entry - value) <= tolerance))
      return testing::AssertionFailure() << "an entry is " << entry;
  }
  return testing::AssertionSuccess();
}

}  // namespace support
