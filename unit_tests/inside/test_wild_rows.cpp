// The tests by which a GPU rotates a line at once. An M-matrix must never meet them, or it would lose its
// signs.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>
#include <trispike/detail/general/wild_rows.hpp>
#include <vector>

namespace {

using namespace trispike::detail;
constexpr int partition_rows = 8;

struct Line {
  std::vector<double> a, b, c;

  Line(int length, double diagonal) : a(length, -1), b(length, diagonal), c(length, -1) {}

  bool is_rotated_at_once() const {
    const int length = static_cast<int>(b.size());
    bool is_wild = false, all_oscillate = true;
    for (int first = 0; first < length; first += partition_rows) {
      Rows<double, partition_rows> rows{};
      rows.count = length - first;
      for (int k = 0; k < std::min(rows.count, partition_rows); ++k)
        rows.a[k] = a[first + k], rows.b[k] = b[first + k], rows.c[k] = c[first + k];
      is_wild = is_wild || has_wild_row(rows, length);
      all_oscillate = all_oscillate && oscillates(rows, first, length);
    }
    return is_wild || all_oscillate;
  }
};

TEST(WildRows, IncludeThoseOfTheHelmholtzEquation) {
  EXPECT_TRUE(Line(30, 1.9).is_rotated_at_once());
  EXPECT_TRUE(Line(250, 1.99).is_rotated_at_once());
  EXPECT_TRUE(Line(1021, -1.5).is_rotated_at_once());
}

/// The second line of each length is singular, and the parabola is its null vector.
TEST(WildRows, ExcludeMMatricesThatAreNearlySingular) {
  for (const int length : {1, 2, 3, 8, 9, 250, 1024}) {
    EXPECT_FALSE(Line(length, 2 * std::cos(std::numbers::pi / (length + 1)) + 1e-13).is_rotated_at_once());
    Line line(length, 0);
    for (int i = 0; i < length; ++i) line.b[i] = 2 - 2.0 / ((i + 1) * (length - i));
    EXPECT_FALSE(line.is_rotated_at_once()) << length;
  }
}

/// A matrix with these signs is an M-matrix if its pivots are positive.
TEST(WildRows, ExcludeRandomMMatrices) {
  std::mt19937_64 random(1);
  std::lognormal_distribution<double> size(0, 1);
  for (int trial = 0; trial < 20000; ++trial) {
    Line line(1 + trial % 19, 0);
    double upper = 0;
    for (std::size_t i = 0; i < line.b.size(); ++i) {
      const double pivot = size(random) / 2;
      line.a[i] = -size(random), line.c[i] = -size(random), line.b[i] = pivot + line.a[i] * upper;
      upper = line.c[i] / pivot;
    }
    ASSERT_FALSE(line.is_rotated_at_once()) << trial;
  }
}

}  // namespace
