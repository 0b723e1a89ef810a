// The ways to give bands and blocks to the host calls and to C, and what those refuse.
#include <trispike/trispike.h>
#include <algorithm>

#include <interface/example_system.hpp>
#include <trispike/factorisation.hpp>
#include <trispike/multiply.hpp>

#include "batch.hpp"

namespace wide_test {

using support::Exec;
using support::holds;
using Complex = Kokkos::complex<double>;
constexpr Kind kind = gallery::kind_of<double>();

template <class View>
View filled(const View& view, typename View::value_type value) {
  Kokkos::deep_copy(view, value);
  return view;
}

Kokkos::View<double*> constant(long n, double value) {
  return filled(Kokkos::View<double*>("constant", n), value);
}

struct BySystem {
  KOKKOS_FUNCTION double operator()(std::int64_t /*row*/, std::int64_t system) const {
    return 10.0 + static_cast<double>(system);
  }
};

#if TRISPIKE_HAS_COMPLEX_DOUBLE
TEST(Pentadiagonal, TakesShortViewsNumbersFunctorsRealPartsAndAShift) {
  const Exec exec;
  const long n = 1500;
  const auto A = shifted(
      trispike::pentadiagonal(constant(n - 2, 1), constant(n - 1, 2), BySystem{}, -3, constant(n, 0.5)),
      Complex(0, 1));
  const Kokkos::View<Complex**> ones = filled(Kokkos::View<Complex**>("ones", 3, n), 1), x("x", 3, n);
  trispike::multiply(exec, A, ones, x, {.axis = 1});
  const auto f = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), x);
  EXPECT_EQ(f(0, 0), Complex(7.5, 1));
  EXPECT_EQ(f(1, 1), Complex(10.5, 1));
  EXPECT_EQ(f(2, 2), Complex(12.5, 1));
  EXPECT_EQ(f(2, n - 1), Complex(15, 1));
  EXPECT_TRUE(trispike::solve(exec, A, x, {.axis = 1}).ok());
  EXPECT_TRUE(holds(Kokkos::View<Complex*>(x.data(), x.size()), 1));
}
#endif

TEST(Pentadiagonal, AddsTheEntriesThatMeetInATinyRingExactly) {
  const Kokkos::View<double*> x = constant(1, 1);
  EXPECT_TRUE(
      trispike::solve(Exec(), shifted(periodic(trispike::pentadiagonal(1, -4, 6, -4, 1)), 1e-10), x).ok());
  EXPECT_TRUE(holds(x, 1e10, 1e-5));
}

TEST(WidePlan, ServesAnyNarrowerMatrixAndSubsets) {
  const Exec exec;
  const Kokkos::View<double**> x("x", 3000, 5);
  const auto ring = [](int half) {
    return periodic(
        trispike::banded(filled(Kokkos::View<double**>("bands", 2 * half + 1, 3000), 1), half, half));
  };
  const trispike::Plan<Exec, double> plan(exec, ring(4), {3000, 5});
  for (int half = 0; half <= 4; ++half) {
    Kokkos::deep_copy(x, 2 * half + 21);
    plan.solve(exec, shifted(ring(half), 20), x, {.first = 1, .step = 2});
    EXPECT_TRUE(plan.report(exec).ok());
    for (int system = 0; system < 5; ++system)
      EXPECT_TRUE(holds(Kokkos::subview(x, Kokkos::ALL, system), system % 2 == 1 ? 1 : 2 * half + 21));
  }
  plan.solve(exec, trispike::tridiagonal(0, 29, 0), x, {.step = 2});
  EXPECT_TRUE(holds(Kokkos::subview(x, Kokkos::ALL, 4), 1));
  EXPECT_THROW(plan.solve(exec, ring(5), x), std::invalid_argument);
}

TEST(WideFactorisation, OutlivesItsMatrixTakesFewerColumnsAndIsRefactored) {
  const Exec exec;
  const Kokkos::View<double*> d = constant(40, 8);
  const auto A = periodic(trispike::pentadiagonal(1, 1, d, 1, 1));
  const trispike::Factorisation<Exec, double> factors(exec, A, {40, 30});
  Kokkos::deep_copy(d, 20);
  const auto x = filled(Kokkos::View<double**>("x", 40, 11), 288);
  factors.solve(exec, x);
  factors.refactor(exec, A);
  factors.solve(exec, x, {.subset = {.first = 10}});
  EXPECT_EQ(factors.status().size(), 11U);
  EXPECT_TRUE(factors.report(exec).ok());
  EXPECT_TRUE(holds(Kokkos::subview(x, Kokkos::ALL, 9), 24, 24 * 1e-14));
  EXPECT_TRUE(holds(Kokkos::subview(x, Kokkos::ALL, 10), 1));
  EXPECT_THROW(factors.refactor(exec, trispike::tridiagonal(1, d, 1)), std::invalid_argument);
}

TEST(WideFactorisation, TakesASharedMatrixWhoseFactorsDoNotFit) {
  const Exec exec;
  const Kokkos::View<double**> distinct = filled(Kokkos::View<double**>("d", 1000, 2), 20);
  trispike::Factorisation<Exec, double> factors(exec, periodic(trispike::pentadiagonal(1, 1, distinct, 1, 1)),
                                                {1000, 2});
  const std::size_t bytes = factors.workspace_bytes();
  factors.refactor(exec, periodic(trispike::pentadiagonal(1, 1, constant(1000, 8), 1, 1)));
  const auto x = filled(Kokkos::View<double**>("x", 1000, 2), 36);
  factors.solve(exec, x);
  EXPECT_TRUE(factors.report(exec).ok());
  EXPECT_TRUE(holds(Kokkos::subview(x, Kokkos::ALL, 1), 3, 3 * 1e-14));
  EXPECT_EQ(factors.workspace_bytes(), bytes);
}

TEST(Blocks, RunAlongAnyAxisOfAGridWhoseComponentsComeFirst) {
  const Exec exec;
  const Kokkos::View<double*****> off("off", 2, 2, 4, 5, 6), middle("middle", 2, 2, 4, 5, 6);
  Kokkos::deep_copy(off, 0.5);
  Kokkos::deep_copy(middle, 1);
  Kokkos::deep_copy(Kokkos::subview(middle, 0, 1, Kokkos::ALL, Kokkos::ALL, Kokkos::ALL), 7);
  Kokkos::deep_copy(Kokkos::subview(middle, 1, 0, Kokkos::ALL, Kokkos::ALL, Kokkos::ALL), 7);
  const auto side = trispike::components_last<2>(off);
  const auto A = periodic(trispike::block_tridiagonal(side, trispike::components_last<2>(middle), side));
  const auto u = filled(Kokkos::View<double****>("u", 2, 4, 5, 6), 1000);
  for (int axis = 0; axis < 3; ++axis)
    EXPECT_TRUE(trispike::solve(exec, A, trispike::components_last(u), {.axis = axis}).ok());
  EXPECT_TRUE(holds(Kokkos::View<double*>(u.data(), u.size()), 1));
}

template <class Matrix, class X>
void expect_refusal(const Matrix& A, const X& x, const std::string& words, trispike::Options options = {}) {
  Kokkos::deep_copy(x, 5);
  try {
    static_cast<void>(trispike::solve(Exec(), A, x, options));
    ADD_FAILURE() << "no refusal for " << words;
  } catch (const std::invalid_argument& error) {
    EXPECT_NE(std::string(error.what()).find(words), std::string::npos) << error.what();
  }
  EXPECT_TRUE(holds(Kokkos::View<double*>(x.data(), x.size()), 5));
}

TEST(WideCalls, RefuseBadExtentsBeforeAnythingIsWritten) {
  using trispike::banded, trispike::block_tridiagonal;
  using Table = Kokkos::View<double**, Kokkos::LayoutRight>;
  using Blocks = Kokkos::View<double***>;
  const Table x("x", 10, 3), five("five", 5, 10);
  expect_refusal(banded(five, 2, 1), x, "bands has extents (5, 10), but below is 2 and above is 1");
  expect_refusal(banded(five, -1, 5), x, "each must be from 0 to");
  expect_refusal(trispike::symmetric_banded(five, 2), x, "the half-width is 2");
  expect_refusal(pinned(banded(five, 2, 2), 10), x, "the pin is at row 10");
  expect_refusal(banded(five, 2, 2), x, "x has 3 rows along axis 1", {.axis = 1});
  expect_refusal(banded(Blocks("bands", 5, 10, 2), 2, 2), x, "it needs as many, or 1");
  expect_refusal(banded(five, 2, 2), Kokkos::subview(five, 4, Kokkos::ALL), "overlaps bands");
  expect_refusal(periodic(trispike::pentadiagonal(constant(8, 1), 1, 1, 1, 1)), x, "dll has extents (8)");
  const Blocks square("square", 10, 3, 3);
  expect_refusal(block_tridiagonal(square, Blocks("D", 10, 3, 2), square), x, "D has extents (10, 3, 2)");
  expect_refusal(block_tridiagonal(square, square, square), Table("x", 10, 4), "L has extents (10, 3, 3)");
  expect_refusal(block_tridiagonal(square, square, square), x, "has the components", {.axis = 1});
  if (!Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible) {
    const Blocks large("large", 2, 129, 129);
    expect_refusal(block_tridiagonal(large, large, large), Table("x", 2, 129), "a GPU takes at most 128");
    expect_refusal(banded(Table("wide", 66, 10), 65, 0), x, "a GPU takes at most 64");
  }
}

/// gbsv's storage of a system of bands, with NaN wherever it has no entry.
std::vector<double> lapack_storage(const System& system, long ldab) {
  const auto [below, above, block] = system.widths;
  std::vector<double> ab(ldab * system.steps, NAN);
  for (long i = 0; i < system.steps; ++i) {
    for (int d = -below; d <= above; ++d) {
      if (system.is_inside(i, d)) ab[below + above - d + (i + d) * ldab] = system.at(i, d).real();
    }
  }
  return ab;
}

TEST(LapackStorage, IsTakenByCAndAsAView) {
  const System system = make_system(Family::random, bands(3, 2), 50, false, kind);
  std::vector<double> ab = lapack_storage(system, 10), b = gallery::narrowed<double>(system.f);
  const auto expect_solved = [&] {
    EXPECT_LE(backward_error(system, {b.begin(), b.end()}, kind), 8);
    std::ranges::copy(gallery::narrowed<double>(system.f), b.begin());
  };
  EXPECT_EQ(trispike_dgbsv(50, 3, 2, 1, ab.data(), 10, b.data(), 50), TRISPIKE_OK);
  expect_solved();

  trispike_plan* plan = nullptr;
  ASSERT_EQ(trispike_plan_create_banded(&plan, TRISPIKE_DOUBLE, 50, 1, 3, 2, 0, nullptr), TRISPIKE_OK);
  EXPECT_EQ(trispike_plan_set_strides(plan, TRISPIKE_D, 10, 0), TRISPIKE_OK);
  EXPECT_EQ(trispike_denqueue(plan, nullptr, ab.data() + 3, nullptr, b.data(), b.data()), TRISPIKE_OK);
  EXPECT_EQ(trispike_plan_wait(plan, nullptr), TRISPIKE_OK);
  EXPECT_EQ(trispike_plan_destroy(plan), TRISPIKE_OK);
  expect_solved();

  const Kokkos::View<double**, Kokkos::LayoutLeft, Kokkos::HostSpace> all(ab.data(), 10, 50);
  const auto A = trispike::lapack_banded(Kokkos::subview(all, std::pair(3, 9), Kokkos::ALL), 3, 2);
  EXPECT_TRUE(trispike::solve(Kokkos::DefaultHostExecutionSpace(), A,
                              Kokkos::View<double*, Kokkos::HostSpace>(b.data(), 50))
                  .ok());
  expect_solved();

  EXPECT_EQ(trispike_dgbsv(50, 3, 2, 1, ab.data(), 8, b.data(), 50), TRISPIKE_ERROR_ARGUMENT);
  EXPECT_EQ(trispike_dgbsv(50, -1, 2, 1, ab.data(), 80, b.data(), 50), TRISPIKE_ERROR_ARGUMENT);
  EXPECT_EQ(trispike_dgbsv(50, 3, 2, 1, nullptr, 10, b.data(), 50), TRISPIKE_ERROR_ARGUMENT);
}

TEST(Blocks, AreTakenByCColumnByColumn) {
  const System system = make_system(Family::random, blocks(3), 20, true, kind);
  std::vector<double> parts[3], x = gallery::narrowed<double>(system.f);
  for (int entry = 0; entry < 20 * 9; ++entry) {
    for (int d = -1; d <= 1; ++d)
      parts[d + 1].push_back(system.at(entry / 9, d, entry % 3, entry / 3 % 3).real());
  }
  trispike_plan* plan = nullptr;
  EXPECT_EQ(trispike_plan_create_blocks(&plan, TRISPIKE_DOUBLE, 20, 1, 0, 0, nullptr),
            TRISPIKE_ERROR_ARGUMENT);
  ASSERT_EQ(trispike_plan_create_blocks(&plan, TRISPIKE_DOUBLE, 20, 1, 3,
                                        TRISPIKE_PERIODIC | TRISPIKE_REPRODUCIBLE, nullptr),
            TRISPIKE_OK);
  EXPECT_EQ(trispike_denqueue(plan, parts[0].data(), parts[1].data(), parts[2].data(), x.data(), x.data()),
            TRISPIKE_OK);
  EXPECT_EQ(trispike_plan_wait(plan, nullptr), TRISPIKE_OK);
  EXPECT_EQ(trispike_plan_destroy(plan), TRISPIKE_OK);
  EXPECT_LE(backward_error(system, {x.begin(), x.end()}, kind), 8);
}

}  // namespace wide_test
