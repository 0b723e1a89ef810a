// The fixture of the tests that compare scalar functions with a table, in each precision and execution space.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <random>
#include <span>

#include "evaluate.hpp"

namespace elliptic_test {

using testing::PrintToString;

inline constexpr double inf = std::numeric_limits<double>::infinity();
inline constexpr double nan = std::numeric_limits<double>::quiet_NaN();

inline double difference(double computed, Exact exact) { return (computed - exact.value) - exact.correction; }

inline double relative_error(double computed, Exact exact) {
  return std::abs(difference(computed, exact) / exact.value);
}

inline double first_error(Results computed, const Row& row) {
  return relative_error(computed[0], row.results[0]);
}

inline double second_error(Results computed, const Row& row) {
  return relative_error(computed[1], row.results[1]);
}

/// The row's second result is the size that the error of its first is measured against.
inline double scaled_error(Results computed, const Row& row) {
  return std::abs(difference(computed[0], row.results[0]) / row.results[1].value);
}

/// The error of all results, relative to their norm.
inline double field_error(Results computed, const Row& row) {
  double error = 0, norm = 0;
  for (std::size_t i = 0; i < computed.size(); ++i) {
    error = std::hypot(error, difference(computed[i], row.results[i]));
    norm = std::hypot(norm, row.results[i].value);
  }
  return error / norm;
}

template <class ExecSpace, class RealType>
struct Case {
  using Exec = ExecSpace;
  using Real = RealType;
};

template <class C>
class ValueTest : public testing::Test {
 protected:
  using Real = typename C::Real;
  using Limits = std::numeric_limits<Real>;
  static constexpr double eps = Limits::epsilon();
  static constexpr int sweep_size = 100000;

  static bool in_range(double x) { return std::abs(x) <= Limits::max(); }

  /// GCC 12's vectoriser drops a conversion to float and back, unless the float is volatile.
  static double rounded(double x) {
    const volatile Real narrow = static_cast<Real>(x);
    return narrow;
  }

  /// Rows meant for double alone have an argument that is no float, or a result beyond its range.
  static bool fits(const Row& row) {
    const double size = std::max(std::abs(row.results[0].value), std::abs(row.results[1].value));
    return in_range(size) && size >= Limits::min() &&
           std::all_of(row.arguments.begin(), row.arguments.end(),
                       [](double x) { return in_range(x) && rounded(x) == x; });
  }

  static void expect_within(double bound, const char* name, Call which, std::span<const Row> table,
                            double (*error_of)(Results, const Row&)) {
    std::vector<Row> rows;
    std::copy_if(table.begin(), table.end(), std::back_inserter(rows), fits);
    ASSERT_GE(3 * rows.size(), table.size());
    std::vector<Arguments> arguments(rows.size());
    std::transform(rows.begin(), rows.end(), arguments.begin(), [](const Row& row) { return row.arguments; });
    const auto results = evaluate<typename C::Exec, Real>(which, arguments);
    double worst = 0;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const double error = error_of(results[i], rows[i]) / eps;
      ASSERT_LE(error, bound) << name << " at " << PrintToString(arguments[i]);
      worst = std::max(worst, error);
    }
    std::printf("%-12s %6zu points, worst error %.2f eps\n", name, rows.size(), worst);
  }

  static Results at(Call which, Arguments arguments) {
    return evaluate<typename C::Exec, Real>(which, {arguments})[0];
  }

  double uniform(double low, double high) { return std::uniform_real_distribution(low, high)(generator_); }

  double power(double low, double high) { return std::exp2(uniform(low, high)); }

  double near_one() { return rounded(1 - power(-Limits::digits, 0)); }

 private:
  std::mt19937_64 generator_;
};

using Device = Kokkos::DefaultExecutionSpace;
using Host = Kokkos::DefaultHostExecutionSpace;
using Cases = std::conditional_t<
    std::is_same_v<Device, Host>, testing::Types<Case<Host, float>, Case<Host, double>>,
    testing::Types<Case<Device, float>, Case<Device, double>, Case<Host, float>, Case<Host, double>>>;

}  // namespace elliptic_test
