// A thick coil's field, and the self-inductances.
#include <trispike/magnetic_constant.hpp>

#include <numbers>

#include "value_test.hpp"
#include "winding_tables.hpp"

namespace elliptic_test {
namespace {

template <class C>
class Winding : public ValueTest<C> {
 protected:
  /// A relative error in eps, or what rounding to float leaves if that is more.
  static double in_eps(double error) { return std::max(error / ValueTest<C>::eps, 2.0); }
};

TYPED_TEST_SUITE(Winding, Cases, );

/// Relative to the field, or in the winding to the current over the section's longer side if that is more.
double thick_coil_error(Results computed, const Row& row) {
  const auto [inner, outer, length, current, r, z] = row.arguments;
  const bool within = r >= inner && r <= outer && std::abs(z) <= length / 2;
  return std::hypot(difference(computed[0], row.results[0]), difference(computed[1], row.results[1])) /
         std::max(std::hypot(row.results[0].value, row.results[1].value),
                  within ? std::abs(current) / std::max(outer - inner, length) : 0);
}

TYPED_TEST(Winding, ThickCoilFieldMatchesMpmath) {
  this->expect_within(this->in_eps(1e-10), "thick coil", Call::ThickCoil, thick_coil_table, thick_coil_error);
}

TYPED_TEST(Winding, InductancesMatchTheirReferences) {
  this->expect_within(this->in_eps(1e-14), "solenoid L", Call::SolenoidInductance, solenoid_inductance_table,
                      first_error);
  this->expect_within(this->in_eps(1e-12), "thick coil L", Call::ThickCoilInductance,
                      thick_coil_inductance_table, first_error);
  for (const Row& row : ring_inductance_table) {
    const double ratio = row.arguments[1] / row.arguments[0];
    EXPECT_LE(first_error(this->at(Call::LoopInductance, row.arguments), row),
              std::pow(ratio, 4) / 50 + 4 * this->eps)
        << ratio;
  }
}

TYPED_TEST(Winding, AThickCoilHasItsLimitsAndObeysAmperesLaw) {
  const auto field = [](Arguments x) { return TestFixture::at(Call::ThickCoil, x); };
  const double tolerance = this->in_eps(1e-10) * this->eps;
  EXPECT_EQ(field({1, 1, 2, 3, 0.5, 0.25}), this->at(Call::Solenoid, {1, 2, 3, 0.5, 0.25}));
  // A flat spiral's field at its centre is I log(outer / inner) / (2 width).
  EXPECT_NEAR(field({1, 3, 0, 4, 0, 0})[1], std::log(3.0), tolerance);
  // In a long winding, H_z falls linearly from I / L to 0.
  for (const double r : {1.0, 1.5, 2.75, 3.0})
    EXPECT_NEAR(field({1, 3, 0x1p30, 0x1p30, r, 5})[1], (3 - r) / 2, tolerance);
  EXPECT_EQ(field({1, 2, 1, 1, inf, 0}), Results{});
  EXPECT_EQ(field({1, 2, 1, 1, 1.5, -inf}), Results{});
}

TYPED_TEST(Winding, ALongThickCoilStoresTheEnergyOfItsLinearField) {
  // The integral of H^2 over the bore and the winding is pi (3 a^2 + 2 a b + b^2) / (6 L).
  const double inductance = this->at(Call::ThickCoilInductance, {1, 3, 0x1p50, 0x1p25})[0];
  EXPECT_NEAR(inductance / (3 * std::numbers::pi), 1, this->in_eps(1e-12) * this->eps);
}

TYPED_TEST(Winding, BadGeometryGivesNaNAndAFilamentInfinity) {
  const auto gives_nan = [](Call which, Arguments x) { return std::isnan(TestFixture::at(which, x)[0]); };
  const std::array<double, 3> sections[] = {{-1, 1, 1},  {2, 1, 1},  {0, 0, 1},   {1, inf, 1}, {nan, 1, 1},
                                            {1, nan, 1}, {1, 2, -1}, {1, 2, inf}, {1, 2, nan}};
  for (const auto& [inner, outer, length] : sections) {
    EXPECT_TRUE(gives_nan(Call::ThickCoil, {inner, outer, length, 1, 0.5, 0.5}));
    EXPECT_TRUE(gives_nan(Call::ThickCoilInductance, {inner, outer, length, 1}));
  }
  // Bad points, and points on a flat spiral and on a thin solenoid.
  for (const Arguments& x : {Arguments{1, 2, 1, 1, -1, 0},
                             {1, 2, 1, 1, nan, 0},
                             {1, 2, 1, 1, 1, nan},
                             {1, 2, 0, 1, 1.5, 0},
                             {1, 1, 1, 1, 1, 0}})
    EXPECT_TRUE(gives_nan(Call::ThickCoil, x)) << PrintToString(x);
  for (const double bad : {0.0, -1.0, inf, nan}) {
    EXPECT_TRUE(gives_nan(Call::SolenoidInductance, {bad, 1, 1}));
    EXPECT_TRUE(gives_nan(Call::LoopInductance, {bad, 0}));
    EXPECT_EQ(gives_nan(Call::LoopInductance, {1, 2 * bad}), bad != 0);
  }
  EXPECT_TRUE(gives_nan(Call::LoopInductance, {1, 2}));
  EXPECT_EQ(this->at(Call::LoopInductance, {1, 0})[0], inf);
  EXPECT_EQ(this->at(Call::SolenoidInductance, {1, 0, 1})[0], inf);
  EXPECT_EQ(this->at(Call::ThickCoilInductance, {1, 1, 0, 1})[0], inf);
}

TEST(MagneticConstant, FollowsFromTheFineStructureConstant) {
  constexpr double alpha = 7.2973525643e-3, planck = 6.62607015e-34, charge = 1.602176634e-19,
                   light = 299792458;
  EXPECT_NEAR(trispike::mu_0 / (2 * alpha * planck / (charge * charge * light)), 1, 2e-11);
}

}  // namespace
}  // namespace elliptic_test
