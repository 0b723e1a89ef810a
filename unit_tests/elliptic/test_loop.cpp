// A loop's flux, potential, gradient, inductance and force, and the solenoid's field.
#include "loop_tables.hpp"
#include "value_test.hpp"

namespace elliptic_test {
namespace {

template <class C>
using EllipticLoop = ValueTest<C>;
TYPED_TEST_SUITE(EllipticLoop, Cases, );

TYPED_TEST(EllipticLoop, FluxPotentialAndInductanceMatchMpmath) {
  this->expect_within(16, "flux", Call::Flux, flux_table, first_error);
  this->expect_within(16, "potential", Call::Flux, flux_table, second_error);
  std::vector<Row> rows;
  for (const Row& row : flux_table) {
    const auto [a, current, r, z, unused, also_unused] = row.arguments;
    if (current != 1) continue;
    rows.push_back({{a, r, z}, {row.results[0]}});
    rows.push_back({{r, a, -z}, {row.results[0]}});
  }
  this->expect_within(16, "inductance", Call::Inductance, rows, first_error);
}

TYPED_TEST(EllipticLoop, GradientMatchesMpmath) {
  this->expect_within(16, "gradient", Call::Gradient, gradient_table, field_error);
}

TYPED_TEST(EllipticLoop, ForceMatchesMpmath) {
  this->expect_within(16, "force", Call::Force, force_table, first_error);
}

TYPED_TEST(EllipticLoop, SolenoidMatchesMpmath) {
  this->expect_within(16, "solenoid", Call::Solenoid, solenoid_table, field_error);
}

TYPED_TEST(EllipticLoop, SolenoidHasItsLimitsAndObeysAmperesLaw) {
  const auto field = [](Arguments x) { return TestFixture::at(Call::Solenoid, x); };
  const double tolerance = 32 * this->eps;
  const Results loop = this->at(Call::Loop, {1, 1, 0.5, 0.25});
  EXPECT_NEAR(field({1, 0, 1, 0.5, 0.25})[0], loop[0], tolerance);
  EXPECT_NEAR(field({1, 0, 1, 0.5, 0.25})[1], loop[1], tolerance);
  EXPECT_NEAR(field({1, 0x1p40, 0x1p40, 0.5, 3})[1], 1, tolerance);
  EXPECT_NEAR(field({1, 0x1p40, 0x1p40, 0.5, 0x1p39})[1], 0.5, tolerance);
  // H_z jumps by I / L across the winding.
  EXPECT_NEAR(field({1, 2, 2, 1 - this->eps, 0.5})[1] - field({1, 2, 2, 1 + this->eps, 0.5})[1], 1,
              tolerance);
}

TYPED_TEST(EllipticLoop, SymmetryAndDistanceGiveZero) {
  EXPECT_EQ(this->at(Call::Flux, {1, 1, 0, 0.5}), Results{});
  EXPECT_EQ(this->at(Call::Gradient, {1, 1, 0, 0}), Results{});
  EXPECT_EQ(this->at(Call::Force, {1, 1, 2, 1, 0}), Results{});
  EXPECT_EQ(this->at(Call::Solenoid, {1, 2, 1, 0, 0.5})[0], 0);
  for (const double distant : {inf, double{TestFixture::Limits::max()}}) {
    EXPECT_EQ(this->at(Call::Flux, {1, 1, 1, -distant}), Results{});
    EXPECT_EQ(this->at(Call::Gradient, {1, 1, distant, distant}), Results{});
    EXPECT_EQ(this->at(Call::Force, {1, 1, 1, 1, distant}), Results{});
    EXPECT_EQ(this->at(Call::Solenoid, {1, 2, 1, distant, -distant}), Results{});
  }
}

TYPED_TEST(EllipticLoop, TheWireAndBadGeometryGiveNaN) {
  const auto expect_nan = [](Call which, Arguments x, int count) {
    const Results results = TestFixture::at(which, x);
    for (int i = 0; i < count; ++i)
      EXPECT_TRUE(std::isnan(results[i])) << static_cast<int>(which) << PrintToString(x);
  };
  const std::array<double, 3> bad[] = {{1, 1, 0},   {1, -1, 1},  {0, 1, 1},     {-1, 1, 1},
                                       {inf, 1, 1}, {nan, 1, 1}, {1, nan, inf}, {1, 2, nan}};
  for (const auto& [a, r, z] : bad) {
    expect_nan(Call::Flux, {a, 1, r, z}, 2);
    expect_nan(Call::Gradient, {a, 1, r, z}, 4);
    expect_nan(Call::Inductance, {a, r, z}, 1);
    expect_nan(Call::Inductance, {r, a, z}, 1);
    expect_nan(Call::Force, {a, 1, r, 1, z}, 1);
    expect_nan(Call::Force, {r, 1, a, 1, z}, 1);
    expect_nan(Call::Solenoid, {a, 1, 1, r, z}, 2);
  }
  for (const double length : {-1.0, inf, nan}) expect_nan(Call::Solenoid, {1, length, 1, 0, 0}, 2);
  for (const double z : {0.5, -1.0}) expect_nan(Call::Solenoid, {1, 2, 1, 1, z}, 2);
}

}  // namespace
}  // namespace elliptic_test
