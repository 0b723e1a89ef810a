// Accuracy and edge values of the scalar functions, called inside kernels.
#include <trispike/elliptic.hpp>

#include <gtest/gtest.h>

#include <cmath>

#include "tables.hpp"
#include "value_test.hpp"

namespace elliptic_test {
namespace {

namespace internal = trispike::detail::elliptic;
using internal::DoubleWord;

static_assert(std::is_same_v<decltype(trispike::comp_ellint_1(0.5F)), float>);
static_assert(std::is_same_v<decltype(trispike::comp_ellint_2(0)), double>);
static_assert(std::is_same_v<decltype(trispike::comp_ellint_3(0.5F, 0.5F)), float>);
static_assert(std::is_same_v<decltype(trispike::comp_ellint_3(0.5F, 0.5)), double>);
static_assert(std::is_same_v<decltype(trispike::cel(0.5F, 1, 1, 1)), double>);
static_assert(std::is_same_v<decltype(trispike::comp_ellint_12(0.5F)), trispike::EllipticKE<float>>);
static_assert(
    std::is_same_v<decltype(trispike::current_loop_field(1, 1, 0, 0)), trispike::LoopField<double>>);

Exact to_exact(DoubleWord x) { return {x.value, x.error}; }

/// The oracle of the dense sweeps, which DoubleWordIteration checks against mpmath.
DoubleWord wide_cel(DoubleWord kc, DoubleWord p, double a, DoubleWord b) {
  return internal::landen<double>(kc, p, DoubleWord(a), b);
}

DoubleWord wide_complement(double k) {
  const DoubleWord one(1);
  return sqrt((one - DoubleWord(k)) * (one + DoubleWord(k)));
}

Exact wide_third_kind(DoubleWord kc, double nu) {
  return to_exact(wide_cel(kc, DoubleWord(1) - DoubleWord(nu), 1, DoubleWord(1)));
}

Row wide_kinds(double argument, DoubleWord kc) {
  const DoubleWord one(1);
  return {{argument}, {to_exact(wide_cel(kc, one, 1, one)), to_exact(wide_cel(kc, one, 1, kc * kc))}};
}

/// The formula of loop_field.hpp, with D and G from the iteration instead of the fits.
Row wide_field(Arguments x) {
  const DoubleWord one(1), a(x[0]), current(x[1]), r(x[2]), z(x[3]);
  const DoubleWord alpha_squared = (a - r) * (a - r) + z * z;
  const DoubleWord beta = sqrt((a + r) * (a + r) + z * z);
  const DoubleWord kc = sqrt(alpha_squared) / beta;
  const DoubleWord sum = one + kc;
  const DoubleWord D = wide_cel(kc, one, 0, one);
  const DoubleWord G = wide_cel(twice(sqrt(kc)) / sum, one, 1, twice(kc) / (sum * sum)) / sum;
  const DoubleWord C =
      current * a * a / (beta * beta * beta * DoubleWord(internal::half_pi<double>, internal::half_pi_tail));
  const DoubleWord circulation = twice(G) * r / alpha_squared;
  return {x, {to_exact(C * circulation * z), to_exact(C * (circulation * (a - r) + D))}};
}

template <class C>
using EllipticValues = ValueTest<C>;
TYPED_TEST_SUITE(EllipticValues, Cases, );

TYPED_TEST(EllipticValues, FirstAndSecondKindMatchMpmath) {
  for (const Call which : {Call::Separate, Call::Together}) {
    this->expect_within(2, "K(k)", which, modulus_table, first_error);
    this->expect_within(2, "E(k)", which, modulus_table, second_error);
  }
  for (const Call which : {Call::SeparateKc, Call::TogetherKc}) {
    this->expect_within(2, "K(kc)", which, complement_table, first_error);
    this->expect_within(2, "E(kc)", which, complement_table, second_error);
  }
}

TYPED_TEST(EllipticValues, ThirdKindMatchesMpmath) {
  this->expect_within(4, "Pi(k, nu)", Call::Pi, third_kind_table, first_error);
  this->expect_within(4, "Pi(kc, nu)", Call::PiKc, third_kind_complement_table, first_error);
}

TYPED_TEST(EllipticValues, CelMatchesMpmath) {
  this->expect_within(4, "cel", Call::Cel, cel_table, scaled_error);
}

TYPED_TEST(EllipticValues, LoopFieldMatchesMpmath) {
  this->expect_within(16, "H", Call::Loop, loop_table, field_error);
}

TYPED_TEST(EllipticValues, IntegralsHoldTheirBoundsOnADenseSweep) {
  std::vector<Row> moduli, complements, third_kinds;
  for (int i = 0; i < this->sweep_size; ++i) {
    const double k = i % 2 == 0 ? this->rounded(this->uniform(0, 0.999)) : this->near_one();
    const double kc = this->rounded(i % 2 == 0 ? this->uniform(0, 1) : this->power(-60, 0));
    const double nu = this->rounded(1 - this->power(-TestFixture::Limits::digits, 50));
    moduli.push_back(wide_kinds(k, wide_complement(k)));
    complements.push_back(wide_kinds(kc, DoubleWord(kc)));
    third_kinds.push_back({{k, nu}, {wide_third_kind(wide_complement(k), nu)}});
  }
  this->expect_within(2, "K(k)", Call::Separate, moduli, first_error);
  this->expect_within(2, "E(k)", Call::Separate, moduli, second_error);
  this->expect_within(2, "K(kc)", Call::SeparateKc, complements, first_error);
  this->expect_within(2, "E(kc)", Call::SeparateKc, complements, second_error);
  this->expect_within(4, "Pi(k, nu)", Call::Pi, third_kinds, first_error);
}

// The fixed steps of Pi err most where 1 - nu is between kc^2 and kc, and they end at kc = 2^-6.
TYPED_TEST(EllipticValues, ThirdKindHoldsItsBoundWhereItsFixedStepsAreHardest) {
  std::vector<Row> rows;
  for (int i = 0; i < this->sweep_size; ++i) {
    const double kc = this->rounded(this->power(-6.5, 0)),
                 nu = this->rounded(1 - std::pow(kc, this->uniform(0, 2.5)));
    rows.push_back({{kc, nu}, {wide_third_kind(DoubleWord(kc), nu)}});
  }
  this->expect_within(4, "Pi(kc, nu)", Call::PiKc, rows, first_error);
}

// Far out in the plane of the loop the two terms of H_z cancel to a fifth; half the points lie there.
TYPED_TEST(EllipticValues, LoopFieldHoldsItsBoundOnADenseSweep) {
  std::vector<Row> rows;
  for (int i = 0; i < this->sweep_size; ++i) {
    const double a = this->uniform(1, 2);
    const double r = a * (i % 3 == 0   ? this->power(-20, 20)
                          : i % 3 == 1 ? this->power(-2, 4)
                                       : this->near_one());
    const double z = i % 2 == 0 ? r * this->power(-10, -2) : a * this->power(-20, 20);
    rows.push_back(wide_field(
        {this->rounded(a), this->rounded(this->uniform(1, 2)), this->rounded(r), this->rounded(z)}));
  }
  this->expect_within(16, "H", Call::Loop, rows, field_error);
}

TYPED_TEST(EllipticValues, ZeroModulusGivesHalfPiCorrectlyRounded) {
  const double half_pi = this->rounded(std::numbers::pi / 2);
  const Results both{half_pi, half_pi};
  for (const Call which : {Call::Separate, Call::Together}) EXPECT_EQ(this->at(which, {0}), both);
  for (const Call which : {Call::SeparateKc, Call::TogetherKc}) EXPECT_EQ(this->at(which, {1}), both);
  EXPECT_EQ(this->at(Call::Pi, {0, 0})[0], half_pi);
  EXPECT_EQ(this->at(Call::PiKc, {1, 0})[0], half_pi);
}

TYPED_TEST(EllipticValues, SingularitiesGiveTheirLimits) {
  const Results limits{inf, 1};
  for (const double sign : {1.0, -1.0}) {
    for (const Call which : {Call::Separate, Call::Together}) EXPECT_EQ(this->at(which, {sign}), limits);
    for (const Call which : {Call::SeparateKc, Call::TogetherKc})
      EXPECT_EQ(this->at(which, {sign * 0}), limits);
    for (const double nu : {-inf, -3.0, 0.0, 1.0}) {
      EXPECT_EQ(this->at(Call::Pi, {sign, nu})[0], inf);
      EXPECT_EQ(this->at(Call::PiKc, {sign * 0, nu})[0], inf);
    }
  }
  for (const Call which : {Call::Pi, Call::PiKc}) {
    EXPECT_EQ(this->at(which, {0.5, 1})[0], inf);
    EXPECT_EQ(this->at(which, {0.5, -inf})[0], 0);
  }
}

TYPED_TEST(EllipticValues, OutsideTheDomainGivesNaN) {
  const double above_one = 1 + this->eps;
  for (const double bad : {nan, inf, -inf, above_one, -above_one, double{TestFixture::Limits::max()}}) {
    for (const Call which : {Call::Separate, Call::Together, Call::SeparateKc, Call::TogetherKc}) {
      const Results results = this->at(which, {bad});
      EXPECT_TRUE(std::isnan(results[0]) && std::isnan(results[1])) << bad;
    }
    for (const Call which : {Call::Pi, Call::PiKc}) {
      for (const double nu : {0.5, 1.0, -inf}) EXPECT_TRUE(std::isnan(this->at(which, {bad, nu})[0])) << bad;
      for (const double k : {0.0, 0.5, 1.0})
        EXPECT_TRUE(std::isnan(this->at(which, {k, std::abs(bad)})[0])) << bad;
    }
  }
}

TYPED_TEST(EllipticValues, CelDivergesOnlyWhereItsIntegrandDoes) {
  const auto cel = [](Arguments x) { return TestFixture::at(Call::Cel, x)[0]; };
  EXPECT_EQ(cel({0, 2, 1, 1}), inf);
  EXPECT_EQ(cel({0, 2, 1, -1}), -inf);
  EXPECT_EQ(cel({0, -2, 1, 1}), -inf);
  EXPECT_EQ(cel({0.5, 0, 1, 1}), inf);
  EXPECT_EQ(cel({0.5, 0, 1, -1}), -inf);
  EXPECT_EQ(cel({0, 0, 1, 0}), inf);
  EXPECT_EQ(cel({0, 0, 0, 0}), 0);
  EXPECT_NEAR(cel({0, 1, 1, 0}), 1, this->eps);
  EXPECT_NEAR(cel({0, 2, 1, 0}), std::atan(1.0), this->eps);
  EXPECT_NEAR(cel({0, -3, 1, 0}), std::atanh(0.5) / 2, this->eps);
  EXPECT_EQ(cel({0.5, 0, 3, 0}), cel({0.5, 1, 3, 3}));
}

TYPED_TEST(EllipticValues, CelIsNaNExactlyForNonFiniteArguments) {
  const std::array<double, 8> values{nan, inf, -inf, 0, -1, 1, 0x1p-30, 0x1p30};
  std::vector<Arguments> grid(4096);
  for (std::size_t i = 0; i < grid.size(); ++i) {
    grid[i] = {values[i % 8], values[i / 8 % 8], values[i / 64 % 8], values[i / 512]};
  }
  const auto results = evaluate<typename TypeParam::Exec, typename TypeParam::Real>(Call::Cel, grid);
  for (std::size_t i = 0; i < grid.size(); ++i) {
    const bool finite = std::all_of(grid[i].begin(), grid[i].end(), this->in_range);
    ASSERT_EQ(std::isnan(results[i][0]), !finite) << PrintToString(grid[i]);
  }
}

TYPED_TEST(EllipticValues, LoopFieldIsNaNOnTheWireAndForBadGeometry) {
  for (const Arguments& bad : std::vector<Arguments>{{1, 1, 1, 0},
                                                     {1, 1, -0.5, 1},
                                                     {0, 1, 1, 1},
                                                     {-1, 1, 1, 1},
                                                     {inf, 1, 1, 1},
                                                     {nan, 1, 1, 1},
                                                     {1, nan, 1, 1},
                                                     {1, 1, nan, inf},
                                                     {1, 1, inf, nan}}) {
    const Results field = this->at(Call::Loop, bad);
    EXPECT_TRUE(std::isnan(field[0]) && std::isnan(field[1])) << PrintToString(bad);
  }
}

TYPED_TEST(EllipticValues, LoopFieldVanishesWhereSymmetryOrDistanceSaysSo) {
  EXPECT_EQ(this->at(Call::Loop, {1, 1, 0, 0.5})[0], 0);
  EXPECT_EQ(this->at(Call::Loop, {1, 1, 0.5, 0})[0], 0);
  for (const double distant : {inf, double{TestFixture::Limits::max()}}) {
    EXPECT_EQ(this->at(Call::Loop, {1, 1, distant, 1}), (Results{0, 0}));
    EXPECT_EQ(this->at(Call::Loop, {1, 1, distant, -distant}), (Results{0, 0}));
  }
}

// An x86 host iterates in long double, so this is the only test there of the arithmetic of a device.
TEST(EllipticScalar, DoubleWordIterationMatchesMpmath) {
  const auto expect_close = [](Exact computed, const Row& row, double scale) {
    const double error = difference(computed.value, row.results[0]) + computed.correction;
    EXPECT_LE(std::abs(error / scale), std::numeric_limits<double>::epsilon() / 8)
        << PrintToString(row.arguments);
  };
  for (const Row& row : third_kind_table) {
    expect_close(wide_third_kind(wide_complement(row.arguments[0]), row.arguments[1]), row,
                 row.results[0].value);
  }
  for (const Row& row : third_kind_complement_table) {
    const DoubleWord kc(std::abs(row.arguments[0]));
    expect_close(wide_third_kind(kc, row.arguments[1]), row, row.results[0].value);
  }
  for (const Row& row : cel_table) {
    const Arguments& x = row.arguments;
    const DoubleWord kc(std::abs(x[0])), p(x[1]), a(x[2]), b(x[3]);
    const DoubleWord value =
        x[1] > 0 ? internal::landen<double>(kc, p, a, b) : internal::principal_value<double>(kc, p, a, b);
    expect_close(to_exact(value), row, row.results[1].value);
  }
}

TEST(EllipticScalar, IntegersAndSuffixesFollowCmath) {
  using namespace trispike;
  EXPECT_EQ(comp_ellint_1(0), std::numbers::pi / 2);
  EXPECT_EQ(comp_ellint_2(1U), 1);
  EXPECT_EQ(comp_ellint_3(0, -3L), std::numbers::pi / 4);
  EXPECT_EQ(comp_ellint_1f(0.5), comp_ellint_1(0.5F));
  EXPECT_EQ(comp_ellint_2f(0.5), comp_ellint_2(0.5F));
  EXPECT_EQ(comp_ellint_3f(0.5, 0.25), comp_ellint_3(0.5F, 0.25F));
}

}  // namespace
}  // namespace elliptic_test
