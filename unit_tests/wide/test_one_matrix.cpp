// One matrix for all, factored once.
#include <gallery/built_scalars.hpp>
#include <support/batch.hpp>
#include <trispike/factorisation.hpp>

#include "columns.hpp"

namespace wide_test {
namespace {

using Exec = Kokkos::DefaultExecutionSpace;
using trispike::Status;
using trispike::Transpose;
constexpr Kind real = gallery::kind_of<double>();

template <class Scalar>
using Factors = trispike::Factorisation<Exec, Scalar>;

template <class Scalar, class Stored = Scalar>
Factors<Scalar> factors_of(const System& system) {
  const Batch<Stored> batch({system}, 0, system.steps, Order::entries_fastest, true);
  const auto factor = [&](const auto& A) {
    return system.periodic ? Factors<Scalar>(Exec(), periodic(A)) : Factors<Scalar>(Exec(), A);
  };
  const bool is_tridiagonal = system.widths.below == 1 && system.widths.above == 1;
  Factors<Scalar> factors =
      is_tridiagonal ? factor(as_diagonals(batch.bands())) : factor(without_systems(batch.bands()));
  Kokkos::fence();
  return factors;
}

template <class Scalar>
std::vector<Answer> solve(const Factors<Scalar>& factors, const std::vector<System>& columns, Order order,
                          Transpose transpose = Transpose::No) {
  const Batch<Scalar> batch(columns, 0, columns[0].steps, order, true);
  const auto [f, x] = batch.vectors();
  const bool in_place = columns.size() % 2 == 1;
  factors.solve(Exec(), f, in_place ? f : x, {transpose});
  const auto statuses = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), factors.status());
  std::vector<Answer> answers;
  for (const Vector& own : batch.solutions(in_place)) answers.push_back({own, statuses(answers.size())});
  return answers;
}

template <class Scalar, class Stored = Scalar>
void expect_contract(const System& system, bool f_suits_columns = true) {
  SCOPED_TRACE(testing::Message() << system.widths << ", " << system.steps << " rows, ring "
                                  << system.periodic);
  const Factors<Scalar> factors = factors_of<Scalar, Stored>(system);
  const Answer alone = solve(factors, {system}, Order::rows_fastest)[0];
  for (const Order order : {Order::rows_fastest, Order::systems_fastest}) {
    const bool is_adjoint = f_suits_columns && order == Order::systems_fastest && system.steps % 2 == 0;
    System solved = is_adjoint ? adjoint_of(system) : system;
    solved.f = system.f;
    const auto columns = columns_of(solved, order == Order::rows_fastest ? 19 : 36);
    const auto answers = solve(factors, columns, order, is_adjoint ? Transpose::Conjugate : Transpose::No);
    EXPECT_EQ(answers[1].status, Status::NonFiniteInput);
    for (const std::size_t number : {std::size_t{0}, std::size_t{2}, columns.size() - 1})
      EXPECT_TRUE(keeps_contract(columns[number], answers[number], gallery::kind_of<Scalar>())) << number;
    EXPECT_TRUE(is_adjoint || alone.status != Status::Ok || support::same_bits(answers[0].x, alone.x));
  }
}

template <class Scalar>
class OneMatrix : public testing::Test {};
TYPED_TEST_SUITE(OneMatrix, gallery::BuiltScalars<testing::Types>);

TYPED_TEST(OneMatrix, KeepsTheContractAndItsBitsForAnyColumns) {
  for (const Widths widths : {bands(1, 1), bands(2, 2), bands(1, 2), bands(4, 3), bands(5, 5)}) {
    for (const bool periodic : {false, true}) {
      for (const long steps : {2, 9, 32, 65, 150}) {
        for (const Family family : {Family::dominant, Family::m_matrix, Family::random, Family::zero_diagonal,
                                    Family::exchanged_rows, Family::scaled_rows, Family::zero_row_sums}) {
          if (widths.below > 4 && steps != 32) continue;
          SCOPED_TRACE(static_cast<int>(family));
          expect_contract<TypeParam>(
              make_system(family, widths, steps, periodic, gallery::kind_of<TypeParam>(), steps),
              family != Family::scaled_rows);
        }
      }
    }
  }
}

TYPED_TEST(OneMatrix, TakesColumnsOfSeveralTilesWithARealMatrix) {
  using Real = trispike::detail::RealOf<TypeParam>;
  constexpr Kind kind = gallery::kind_of<Real>();
  for (System system :
       {hermite_spline(870, kind), hermite_spline(513, kind), constant_bands({1, 3, 1}, 1000, true, kind),
        constant_bands({1, 26, 66, 26, 1}, 1026, true, kind),
        constant_bands({1, 26, 66, 26, 1}, 500, true, kind),
        constant_bands({1, 2, 3, 4, 32, 4, 3, 2, 1}, 4096, true, kind),
        constant_bands({1, -4, 6.5, -4, 1}, 1500, false, kind),
        constant_bands({-1, 2.001, -1}, 5000, true, kind), constant_bands({1, 3, 1}, 8200, false, kind)}) {
    system.f =
        make_system(Family::dominant, bands(1, 1), system.steps, false, gallery::kind_of<TypeParam>()).f;
    expect_contract<TypeParam, Real>(system);
  }
}

TEST(KeptFactors, KeepTheDigitsOfAPointSourcesTail) {
  for (const std::vector<double>& stencil :
       {std::vector<double>{-1, 2.25, -1}, {-0.125, -1, 2.5, -1, -0.125}}) {
    System system = constant_bands(stencil, 1000, false, real);
    std::ranges::fill(system.f, 0);
    system.f[123] = 1;
    const Vector x = solve(factors_of<double>(system), {system}, Order::rows_fastest)[0].x,
                 expected = lapack_solution(system);
    ASSERT_LT(expected.back().real(), 1e-140);
    for (long row = 0; row < system.steps; ++row)
      ASSERT_NEAR(x[row].real() / expected[row].real(), 1, 1e-12) << row;
  }
}

TEST(KeptFactors, ReportSingularMatricesAndScaleExtremeColumns) {
  for (const bool periodic : {false, true}) {
    System singular = constant_bands({-1, 2, -1}, 700, periodic, real);
    if (!periodic) singular.at(0, 0) = singular.at(699, 0) = 1;
    EXPECT_NE(solve(factors_of<double>(singular), {singular}, Order::rows_fastest)[0].status, Status::Ok);

    std::vector<System> columns(4, constant_bands({1, 26, 66, 26, 1}, 70, periodic, real));
    for (Number& entry : columns[1].f) entry *= 1e307;
    for (Number& entry : columns[2].f) entry *= 1e-307;
    const auto answers = solve(factors_of<double>(columns[0]), columns, Order::systems_fastest);
    for (int number = 0; number < 4; ++number)
      EXPECT_TRUE(keeps_contract(columns[number], answers[number], real));
  }
}

TEST(KeptFactors, TakeMemoryForTheMatrixAndNotForTheColumns) {
  constexpr long rows = 1000, count = 5000;
  const Kokkos::View<double**> x("x", count, rows);
  for (const System& system : {hermite_spline(rows, real), constant_bands({1, 4, 1}, rows, true, real)}) {
    const Factors<double> factors = factors_of<double>(system);
    factors.solve(Exec(), Kokkos::subview(x, std::pair(0L, count / 2), Kokkos::ALL), {.axis = 1});
    const std::size_t before = factors.workspace_bytes();
    factors.solve(Exec(), x, {.axis = 1});
    EXPECT_TRUE(factors.report(Exec()).ok());
    EXPECT_EQ(factors.status().size(), count);
    EXPECT_LE(factors.workspace_bytes() - before, 4 * count);
  }
}

TEST(KeptFactors, FollowARefactorisationToAnyMatrix) {
  const Factors<double> factors =
      factors_of<double>(make_system(Family::dominant, bands(2, 2), 90, false, real));
  for (const Family family :
       {Family::exchanged_rows, Family::random, Family::zero_row_sums, Family::m_matrix}) {
    const auto columns = columns_of(make_system(family, bands(2, 2), 90, false, real), 40);
    const Batch<double> batch({columns[0]}, 0, 90, Order::rows_fastest, true);
    factors.refactor(Exec(), without_systems(batch.bands()));
    EXPECT_TRUE(keeps_contract(columns[39], solve(factors, columns, Order::systems_fastest)[39], real));
  }
}

TEST(KeptFactors, RefuseWhatHasNoRowsOrOtherRows) {
  const Kokkos::View<double*> d("d", 8);
  const Kokkos::View<double**> x("x", 3, 8);
  Kokkos::deep_copy(d, 4);
  EXPECT_THROW(Factors<double>(Exec(), trispike::tridiagonal(d, 4, d)), std::invalid_argument);
  EXPECT_THROW(Factors<double>(Exec(), trispike::tridiagonal(1, x, 1)), std::invalid_argument);
  const Factors<double> factors(Exec(), trispike::tridiagonal(1, d, 1), {.axis = 1});
  EXPECT_NO_THROW(factors.solve(Exec(), x));
  for (const int axis : {0, 2, -2})
    EXPECT_THROW(factors.solve(Exec(), x, {.axis = axis}), std::invalid_argument);
  EXPECT_THROW(
      Factors<double>(Exec(), trispike::tridiagonal(1, d, 1), x, {.axis = 1}).solve(Exec(), x, {.axis = 0}),
      std::invalid_argument);
}

/// A GPU's plan keeps the factors of a long matrix for as long as that stays the same.
TEST(KeptFactors, OfAPlanFollowEveryChangeOfTheMatrix) {
  constexpr long rows = 600, count = 1030;
  System system = make_system(Family::dominant, bands(1, 1), rows, true, real);
  const trispike::Plan<Exec, double> plan(Exec(), {rows, count});
  for (int change = 0; change < 5; ++change) {
    if (change == 2) system.at(rows - 1, 0) *= 2;
    if (change == 3) system.periodic = false;
    if (change == 4) system = make_system(Family::zero_diagonal, bands(1, 1), rows, false, real);
    const auto columns = columns_of(system, count);
    const Batch<double> batch(columns, 0, rows, all_orders[change % 2], true);
    const auto A = as_diagonals(batch.bands());
    const auto x = batch.vectors().first;
    system.periodic ? plan.solve(Exec(), periodic(A), x) : plan.solve(Exec(), A, x);
    EXPECT_EQ(plan.report(Exec()).failed, 1);
    EXPECT_TRUE(keeps_contract(columns.back(), {batch.solutions(true).back(), Status::Ok}, real)) << change;
  }
}

}  // namespace
}  // namespace wide_test
