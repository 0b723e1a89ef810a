// Right-hand sides that are products.
#include <gallery/built_scalars.hpp>
#include <trispike/factorisation.hpp>
#include <trispike/multiply.hpp>
#include <trispike/solve.hpp>

#include "columns.hpp"

namespace wide_test {
namespace {

using Exec = Kokkos::DefaultExecutionSpace;
using Scalar = gallery::ComplexIfBuilt;
using trispike::Status;
constexpr Kind kind = gallery::kind_of<Scalar>(), real = gallery::kind_of<double>();

/// Each system of B has u as its f. A rounding error in B u counts as one of the solve, so B is dominant.
void expect_solved(System A, const std::vector<System>& B, const std::vector<Vector>& x, long failed) {
  EXPECT_EQ(failed, B.size() > 2 ? 1 : 0);
  for (std::size_t number = 0; number < B.size(); ++number) {
    if (has_nan(B[number].f)) continue;
    A.f = product(B[number], B[number].f, kind);
    EXPECT_LE(backward_error(A, x[number], kind), 8) << number;
  }
}

TEST(Products, OfAnyBandsSolveAsTheirStoredValuesDo) {
  int turn = 0;
  for (const long steps : {3, 10, 33, 64, 530}) {
    for (const Widths of_B : {bands(0, 0), bands(1, 1), bands(2, 1), bands(4, 4), bands(5, 0)}) {
      for (const bool periodic : {false, true}) {
        ++turn;
        SCOPED_TRACE(testing::Message() << steps << " rows, B has " << of_B << ", ring " << periodic);
        const System A =
            make_system(Family::dominant, turn % 3 == 0 ? bands(2, 2) : bands(1, 1), steps, periodic, kind);
        auto B =
            columns_of(make_system(Family::dominant, of_B, steps, periodic, kind), turn % 7 == 0 ? 2 : 21);
        const bool is_shared = turn % 4 != 1;
        if (!is_shared) B.back().at(1, 0) *= 2;
        const Batch<Scalar> stored({A}, 0, steps, Order::rows_fastest, true),
            batch(B, 0, steps, all_orders[turn % 3], is_shared);
        const auto use = [&](const auto& matrix, const auto& multiplier) {
          const auto [u, x] = batch.vectors();
          const auto report = trispike::solve(Exec(), matrix, trispike::product(multiplier, u), x);
          expect_solved(A, B, batch.solutions(false), report.failed);
          Kokkos::deep_copy(x, 0);
          const trispike::Factorisation<Exec, Scalar> factors(Exec(), matrix);
          factors.solve(Exec(), trispike::product(multiplier, u), x);
          expect_solved(A, B, batch.solutions(false), factors.report(Exec()).failed);
        };
        const auto chain = without_systems(stored.bands());
        periodic ? use(trispike::periodic(chain), trispike::periodic(batch.bands()))
                 : use(chain, batch.bands());
      }
    }
  }
}

TEST(Products, GiveTheCompactDerivativeAlongEachAxis) {
  constexpr long n = 38;
  const double step = 2 * M_PI / n, a = 7 / (9 * step), b = 1 / (36 * step);
  const Kokkos::View<double***> u("u", n, n, n), x("x", n, n, n);
  const auto phase = [&](long k) {
    const long steps = k / n / n + 2 * (k / n % n) + 3 * (k % n);
    return step * static_cast<double>(steps);
  };
  const auto host = Kokkos::create_mirror_view(u);
  for (long k = 0; k < n * n * n; ++k) host(k / n / n, k / n % n, k % n) = std::sin(phase(k));
  Kokkos::deep_copy(u, host);
  for (int axis = 0; axis < 3; ++axis) {
    const trispike::Plan<Exec, double> plan(Exec(), {n, n, n}, {.axis = axis});
    plan.solve(Exec(), trispike::periodic(1. / 3, 1, 1. / 3),
               product(periodic(trispike::pentadiagonal(-b, -a, 0, a, b)), u), x);
    EXPECT_TRUE(plan.report(Exec()).ok());
    const auto found = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), x);
    const double angle = (axis + 1) * step,
                 factor = 2 * (a * std::sin(angle) + b * std::sin(2 * angle)) / (1 + 2 * std::cos(angle) / 3);
    for (long k = 0; k < n * n * n; ++k)
      ASSERT_NEAR(found(k / n / n, k / n % n, k % n), factor * std::cos(phase(k)), 1e-12);
  }
}

TEST(Products, OfADiagonalMayBeInPlaceInASubsetAndRagged) {
  constexpr long steps = 41, count = 20;
  const System A = make_system(Family::dominant, bands(1, 1), steps, false, kind);
  auto B = columns_of(make_system(Family::dominant, bands(0, 0), steps, false, kind), count);
  B[3].at(7, 0) *= 4;
  const Batch<Scalar> stored({A}, 0, steps, Order::rows_fastest, true);
  const Kokkos::View<int*> lengths("lengths", count);
  Kokkos::deep_copy(lengths, steps - 1);
  for (const Order order : {Order::rows_fastest, Order::systems_fastest}) {
    const Batch<Scalar> batch(B, 0, steps, order, false);
    const auto x = batch.vectors().first;
    const auto rhs =
        product(trispike::diagonal(Kokkos::subview(batch.bands().parts.p2, 0, Kokkos::ALL, Kokkos::ALL)), x);
    const trispike::Plan<Exec, Scalar> plan(Exec(), {steps, count});
    plan.solve(Exec(), as_diagonals(stored.bands()), rhs, x, {.first = 1, .step = 2});
    EXPECT_EQ(batch.solutions(true)[2], B[2].f);
    plan.solve(Exec(), as_diagonals(stored.bands()), rhs, x, {.first = 0, .step = 2});
    const auto before = batch.solutions(true);
    expect_solved(A, B, before, plan.report(Exec()).failed);
    plan.solve(Exec(), ragged(as_diagonals(stored.bands()), lengths), rhs, x);
    EXPECT_EQ(batch.solutions(true)[3].back(), before[3].back());
    EXPECT_NE(batch.solutions(true)[3].front(), before[3].front());
  }
}

TEST(Products, AreStoredForAMatrixThatItsFactorsDoNotServe) {
  const System A = constant_bands({-1, 2 + 1e-14, -1}, 50, true, real);
  const auto B = columns_of(make_system(Family::dominant, bands(2, 2), 50, false, real), 2);
  const Batch<double> stored({A}, 0, 50, Order::rows_fastest, true),
      batch(B, 0, 50, Order::systems_fastest, true);
  const auto [u, x] = batch.vectors();
  const auto report =
      trispike::solve(Exec(), periodic(as_diagonals(stored.bands())), product(batch.bands(), u), x);
  EXPECT_LE(report.first_status, Status::NearlySingular);
  expect_solved(A, B, batch.solutions(false), 0);
}

TEST(Products, AreRefusedBeforeAnythingIsWritten) {
  const Kokkos::View<double**> u("u", 9, 3), x("x", 9, 3), longer("longer", 10, 3);
  const Kokkos::View<int*> lengths("lengths", 3);
  Kokkos::deep_copy(x, 7);
  const auto A = trispike::tridiagonal(1, 4, 1);
  const auto expect_refusal = [&](const auto& rhs) {
    EXPECT_THROW((void)trispike::solve(Exec(), A, rhs, x), std::invalid_argument);
  };
  expect_refusal(product(A, x));
  expect_refusal(product(A, longer));
  expect_refusal(product(trispike::diagonal(longer), u));
  expect_refusal(product(trispike::diagonal(x), u));
  expect_refusal(product(ragged(A, lengths), u));
  EXPECT_EQ(Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), x)(4, 1), 7);
}

}  // namespace
}  // namespace wide_test
