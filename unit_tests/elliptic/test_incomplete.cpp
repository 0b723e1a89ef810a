// The incomplete integrals, Carlson's forms, and K and E of the parameter with their derivatives.
#include <trispike/complete_elliptic.hpp>
#include <trispike/incomplete_elliptic.hpp>

#include "any_parameter_tables.hpp"
#include "incomplete_tables.hpp"
#include "value_test.hpp"

namespace elliptic_test {
namespace {

static_assert(std::is_same_v<decltype(trispike::ellint_1(0.5F, 1.0F)), float>);
static_assert(std::is_same_v<decltype(trispike::ellint_2(0.5F, 1)), double>);

template <class C>
using EllipticIncomplete = ValueTest<C>;
TYPED_TEST_SUITE(EllipticIncomplete, Cases, );

TYPED_TEST(EllipticIncomplete, LegendreFormsMatchMpmath) {
  this->expect_within(8, "F(k, phi)", Call::IncompleteF, incomplete_table, first_error);
  this->expect_within(8, "E(k, phi)", Call::IncompleteE, incomplete_table, second_error);
  this->expect_within(8, "Pi(k,nu,phi)", Call::IncompletePi, incomplete_third_kind_table, first_error);
}

TYPED_TEST(EllipticIncomplete, ModuliAboveOneAndAnyParameterMatchMpmath) {
  this->expect_within(8, "F(k > 1)", Call::IncompleteF, large_modulus_table, first_error);
  this->expect_within(8, "E(k > 1)", Call::IncompleteE, large_modulus_table, second_error);
  this->expect_within(8, "Pi(k > 1)", Call::IncompletePi, large_modulus_third_kind_table, first_error);
  this->expect_within(8, "F(m, phi)", Call::IncompleteOfM, any_parameter_table, first_error);
  this->expect_within(8, "E(m, phi)", Call::IncompleteOfM, any_parameter_table, second_error);
  this->expect_within(8, "Pi(m,nu,phi)", Call::IncompletePiOfM, any_parameter_third_kind_table, first_error);
}

// There F(k, phi) = K(1 / k) / k, and Pi(k, nu, phi) = Pi(1 / k, nu / k^2) / k.
TYPED_TEST(EllipticIncomplete, AnAmplitudeThatRoundsPastTheTurningPointStandsForIt) {
  for (const double k : {2.0, 4.0, 1024.0}) {
    const double turning = std::asin(1 / k), just_past = this->rounded(turning * (1 + this->eps));
    const double F = trispike::comp_ellint_1(1 / k) / k,
                 Pi = trispike::comp_ellint_3(1 / k, -3 / (k * k)) / k;
    EXPECT_NEAR(this->at(Call::IncompleteF, {k, just_past})[0] / F, 1, 8 * this->eps);
    EXPECT_NEAR(this->at(Call::IncompletePiOfM, {k * k, -3, -just_past})[0] / Pi, -1, 8 * this->eps);
    EXPECT_TRUE(std::isnan(this->at(Call::IncompleteF, {k, turning * (1 + 4 * this->eps)})[0]));
  }
  for (int i = 0; i < 200; ++i) {
    const auto k = static_cast<typename TestFixture::Real>(1 + this->power(-20, 10));
    EXPECT_TRUE(std::isfinite(this->at(Call::IncompleteE, {k, std::asin(1 / k)})[1])) << k;
  }
}

TYPED_TEST(EllipticIncomplete, CarlsonFormsMatchMpmath) {
  this->expect_within(8, "RF", Call::RF, rf_table, first_error);
  this->expect_within(8, "RD", Call::RD, rd_table, first_error);
  this->expect_within(8, "RJ", Call::RJ, rj_table, scaled_error);
  this->expect_within(8, "RC", Call::RC, rc_table, first_error);
}

TYPED_TEST(EllipticIncomplete, ParameterFormsAndDerivativesMatchMpmath) {
  this->expect_within(4, "K(m)", Call::Parameter, parameter_table, first_error);
  this->expect_within(4, "E(m)", Call::Parameter, parameter_table, second_error);
  this->expect_within(4, "dK/dk", Call::Derivative, derivative_table, first_error);
  this->expect_within(4, "dE/dk", Call::Derivative, derivative_table, second_error);
}

TYPED_TEST(EllipticIncomplete, EdgesGiveTheirLimits) {
  const auto first = [](Call which, Arguments x) { return TestFixture::at(which, x)[0]; };
  for (const double k : {0.0, 0.5, -1.0}) {
    EXPECT_EQ(first(Call::IncompleteF, {k, 0}), 0);
    EXPECT_EQ(first(Call::IncompleteF, {k, -inf}), -inf);
    EXPECT_EQ(this->at(Call::IncompleteE, {k, inf})[1], inf);
    for (const double nu : {-inf, -2.0, 1.0, 5.0}) EXPECT_EQ(first(Call::IncompletePi, {k, nu, 0}), 0);
  }
  EXPECT_EQ(first(Call::IncompleteF, {1, -2}), -inf);
  EXPECT_NEAR(this->at(Call::IncompleteE, {1, 2})[1], 2 - std::sin(2.0), 8 * this->eps);
  EXPECT_EQ(first(Call::IncompletePi, {1, -2, 2}), inf);
  EXPECT_EQ(first(Call::IncompletePi, {0.5, 1, 2}), inf);
  EXPECT_EQ(first(Call::IncompletePi, {0.5, -inf, 2}), 0);

  EXPECT_EQ(first(Call::RF, {0, 1, 0}), inf);
  EXPECT_EQ(first(Call::RF, {0, inf, 1}), 0);
  EXPECT_EQ(first(Call::RD, {1, 1, 0}), inf);
  EXPECT_EQ(first(Call::RJ, {1, 1, 1, 0}), inf);
  EXPECT_EQ(first(Call::RJ, {0, 0, 1, -1}), -inf);
  EXPECT_EQ(first(Call::RC, {1, 0}), inf);
  EXPECT_EQ(first(Call::RC, {0, -1}), 0);

  EXPECT_EQ(this->at(Call::Parameter, {1}), (Results{inf, 1}));
  EXPECT_EQ(this->at(Call::Parameter, {-inf}), (Results{0, inf}));
  EXPECT_EQ(this->at(Call::Derivative, {0}), (Results{0, 0}));
  EXPECT_EQ(this->at(Call::Derivative, {-1}), (Results{-inf, inf}));
}

/// Checks that a call gives NaN exactly where `in_domain` is false, for every choice of edge values.
template <class C, class Domain>
void expect_nan_only_outside(Call which, int count, Domain in_domain) {
  using Limits = std::numeric_limits<typename C::Real>;
  const std::array<double, 10> values{nan, inf, -inf, 0, -1, 1, 0.5, 2, Limits::denorm_min(), Limits::max()};
  std::vector<Arguments> grid(static_cast<std::size_t>(std::pow(10, count)));
  for (std::size_t i = 0; i < grid.size(); ++i)
    grid[i] = {values[i % 10], values[i / 10 % 10], values[i / 100 % 10], values[i / 1000]};
  const auto results = evaluate<typename C::Exec, typename C::Real>(which, grid);
  for (std::size_t i = 0; i < grid.size(); ++i) {
    const Arguments& x = grid[i];
    const bool any_nan = std::any_of(x.begin(), x.begin() + count, [](double y) { return std::isnan(y); });
    EXPECT_EQ(std::isnan(results[i][0]) || std::isnan(results[i][1]), any_nan || !in_domain(x))
        << "call " << static_cast<int>(which) << " at " << PrintToString(x);
  }
}

TYPED_TEST(EllipticIncomplete, TheResultIsNaNExactlyOutsideTheDomain) {
  const auto modulus = [](Arguments x) { return std::abs(x[0]) <= 1; };
  const auto none_negative = [](Arguments x) { return x[0] >= 0 && x[1] >= 0 && x[2] >= 0; };
  expect_nan_only_outside<TypeParam>(Call::Parameter, 1, [](Arguments x) { return x[0] <= 1; });
  expect_nan_only_outside<TypeParam>(Call::Derivative, 1, modulus);
  // Whether size^2 sin^2 stays below 1 all the way to phi.
  const auto before_root = [](double size, double phi) {
    return size <= 1 || (size < inf && std::abs(phi) < std::asin(1 / size));
  };
  const auto of_m = [&](double m, double phi) {
    return m > -inf && before_root(std::sqrt(std::max(m, 0.0)), phi);
  };
  const auto before_pole = [&](Arguments x) { return x[1] <= 1 || of_m(x[1], x[2]); };
  for (const Call which : {Call::IncompleteF, Call::IncompleteE})
    expect_nan_only_outside<TypeParam>(which, 2,
                                       [&](Arguments x) { return before_root(std::abs(x[0]), x[1]); });
  expect_nan_only_outside<TypeParam>(Call::IncompleteOfM, 2, [&](Arguments x) { return of_m(x[0], x[1]); });
  expect_nan_only_outside<TypeParam>(Call::IncompletePi, 3, [&](Arguments x) {
    return before_root(std::abs(x[0]), x[2]) && before_pole(x);
  });
  expect_nan_only_outside<TypeParam>(Call::IncompletePiOfM, 3,
                                     [&](Arguments x) { return of_m(x[0], x[2]) && before_pole(x); });
  expect_nan_only_outside<TypeParam>(Call::RC, 2, [](Arguments x) { return x[0] >= 0; });
  expect_nan_only_outside<TypeParam>(Call::RF, 3, none_negative);
  expect_nan_only_outside<TypeParam>(Call::RD, 3, none_negative);
  expect_nan_only_outside<TypeParam>(Call::RJ, 4, [&](Arguments x) {
    const auto moderate = [](double y) { return y == 0 || (y > 1e-150 && y < 1e150); };
    const bool limit =
        std::count(x.begin(), x.begin() + 3, 0) > 1 || std::count(x.begin(), x.begin() + 3, inf) > 0;
    return none_negative(x) && (x[3] != -1 || limit || std::all_of(x.begin(), x.begin() + 3, moderate));
  });
}

TEST(EllipticScalar, IncompleteSuffixesFollowCmath) {
  using namespace trispike;
  EXPECT_EQ(ellint_1f(0.5, 1), ellint_1(0.5F, 1.0F));
  EXPECT_EQ(ellint_2f(0.5, 1), ellint_2(0.5F, 1.0F));
  EXPECT_EQ(ellint_3f(0.5, 0.25, 1), ellint_3(0.5F, 0.25F, 1.0F));
}

}  // namespace
}  // namespace elliptic_test
