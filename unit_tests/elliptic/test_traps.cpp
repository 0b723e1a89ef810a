// A program that traps floating-point exceptions must survive every call that has a finite result.
#include <trispike/complete_elliptic.hpp>

#include <gtest/gtest.h>

#include <algorithm>
#include <cfenv>
#include <cmath>

#include "evaluate.hpp"

namespace elliptic_test {
namespace {

/// Tries every choice of `count` arguments from a list of edge values, of sizes up to `range` and its
/// reciprocal.
template <class Real>
void expect_no_trap(Call which, int count, double range) {
  using Limits = std::numeric_limits<Real>;
  std::vector<Real> values{Limits::denorm_min(),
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
  std::erase_if(values, [&](double x) { return std::abs(x) > range || std::abs(x) < 1 / range; });
  values.push_back(0);
  const int size = static_cast<int>(values.size());
  for (int choice = 0; choice < std::pow(size, count); ++choice) {
    Arguments x{};
    for (int i = 0, rest = choice; i < count; ++i, rest /= size) x[i] = values[rest % size];
    std::feclearexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
    const Results results = call_on_host<Real>(which, x);
    const bool raised = std::fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW) != 0;
    const bool finite =
        std::all_of(results.begin(), results.end(), [](double y) { return std::isfinite(y); });
    EXPECT_FALSE(raised && finite) << "call " << static_cast<int>(which) << " at "
                                   << testing::PrintToString(x);
  }
}

void expect_no_trap(std::initializer_list<Call> calls, int count,
                    double range = std::numeric_limits<double>::infinity()) {
  for (const Call which : calls) {
    expect_no_trap<float>(which, count, range);
    expect_no_trap<double>(which, count, range);
  }
}

TEST(EllipticTraps, AFiniteResultRaisesNoInvalidDivideByZeroOrOverflow) {
  expect_no_trap({Call::Separate, Call::SeparateKc, Call::Parameter, Call::Derivative}, 1);
  expect_no_trap({Call::Pi, Call::PiKc, Call::IncompleteF, Call::IncompleteE, Call::IncompleteOfM, Call::RC,
                  Call::LoopInductance},
                 2);
  expect_no_trap({Call::IncompletePi, Call::IncompletePiOfM, Call::SolenoidInductance, Call::RF, Call::RD,
                  Call::Inductance},
                 3);
  expect_no_trap({Call::RJ, Call::Loop, Call::Flux, Call::Gradient}, 4);
  expect_no_trap({Call::Cel}, 4, 1e75);
  expect_no_trap({Call::Force, Call::Solenoid}, 5, 1e75);
  expect_no_trap({Call::ThickCoil}, 6, 1);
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
