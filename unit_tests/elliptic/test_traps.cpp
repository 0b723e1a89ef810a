// A program that traps floating-point exceptions must survive every call that has a finite result.
#include <gtest/gtest.h>

#include <algorithm>
#include <cfenv>
#include <cmath>

#include "evaluate.hpp"

namespace elliptic_test {
namespace {

/// Tries every choice of `count` arguments from a list of edge values.
template <class Real>
void expect_no_trap(Call which, int count) {
  using Limits = std::numeric_limits<Real>;
  const std::vector<Real> values{0,
                                 Limits::denorm_min(),
                                 Limits::min(),
                                 1e-20F,
                                 0.5,
                                 1 - Limits::epsilon() / 2,
                                 1,
                                 2,
                                 1e20F,
                                 Limits::max(),
                                 -1,
                                 -Limits::max()};
  const int size = static_cast<int>(values.size());
  for (int choice = 0; choice < std::pow(size, count); ++choice) {
    // The volatile values keep the arithmetic between the two calls that clear and read the flags.
    volatile Real x[4] = {};
    for (int i = 0, rest = choice; i < count; ++i, rest /= size) x[i] = values[rest % size];
    const auto beyond_cel = [](double y) { return y != 0 && (std::abs(y) < 1e-75 || std::abs(y) > 1e75); };
    if (which == Call::Cel && std::any_of(x, x + 4, beyond_cel)) continue;
    std::feclearexcept(FE_ALL_EXCEPT);
    const auto results = call<Real>(which, x[0], x[1], x[2], x[3]);
    const volatile Real first = results.first, second = results.second;
    const bool raised = std::fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW) != 0;
    EXPECT_FALSE(raised && std::isfinite(first) && std::isfinite(second))
        << "call " << static_cast<int>(which) << " at "
        << testing::PrintToString(Arguments{x[0], x[1], x[2], x[3]});
  }
}

TEST(EllipticTraps, AFiniteResultRaisesNoInvalidDivideByZeroOrOverflow) {
  for (const auto& [which, count] : {std::pair{Call::Separate, 1},
                                     {Call::SeparateKc, 1},
                                     {Call::Pi, 2},
                                     {Call::PiKc, 2},
                                     {Call::Cel, 4},
                                     {Call::Loop, 4}}) {
    expect_no_trap<float>(which, count);
    expect_no_trap<double>(which, count);
  }
}

TEST(EllipticTraps, SecondKindIsQuietWhereTheFirstDiverges) {
  const volatile double one = 1, zero = 0;
  std::feclearexcept(FE_ALL_EXCEPT);
  const volatile double sum = trispike::comp_ellint_2(one) + trispike::comp_ellint_2_kc(zero);
  EXPECT_EQ(std::fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW), 0);
  EXPECT_TRUE(sum == 2);
}

}  // namespace
}  // namespace elliptic_test
