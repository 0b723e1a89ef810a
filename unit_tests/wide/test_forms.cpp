// Symmetric storage, pins, analyses, and the memory that bands and blocks take.
#include <gallery/built_scalars.hpp>
#include <gallery/judge.hpp>
#include <trispike/analysis.hpp>
#include <trispike/factorisation.hpp>
#include <trispike/multiply.hpp>
#include <trispike/solve.hpp>

#include "batch.hpp"

namespace wide_test {
namespace {

using Exec = Kokkos::DefaultExecutionSpace;
using trispike::Status;
using Scalar = gallery::ComplexIfBuilt;
constexpr Kind kind = gallery::kind_of<Scalar>(), real = gallery::kind_of<double>();

template <class View>
auto on_host(const View& view) {
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
}

TEST(SymmetricBands, AreReadFromTheLowerStorage) {
  for (const int half : {0, 1, 2, 7}) {
    for (const long steps : {3, 40, 1100}) {
      for (int form = 0; form < 8; ++form) {
        const bool is_ring = form % 2 == 1, is_hermitian = form / 2 % 2 == 1, is_transposed = form >= 4;
        const auto [system, lower] = symmetric_system(half, steps, is_ring, is_hermitian, kind);
        const auto stored = gallery::to_view<Scalar, Exec>(lower),
                   x = gallery::to_view<Scalar, Exec>(system.f);
        const Kokkos::View<Scalar**, Kokkos::LayoutLeft> ab(stored.data(), half + 1, steps);
        const auto solve = [&](const auto& A) {
          const trispike::Options options{.reproducible = true};
          if (form % 3 != 0) return trispike::solve(Exec(), A, x, options).ok();
          const trispike::Factorisation factors(Exec(), A, x, options);
          factors.solve(Exec(), x);
          return factors.report(Exec()).ok();
        };
        const auto with_ends = [&](const auto& A) { return is_ring ? solve(periodic(A)) : solve(A); };
        const auto hermitian = trispike::hermitian_banded(ab, half);
        const auto symmetric = trispike::symmetric_banded(ab, half);
        EXPECT_TRUE(is_hermitian
                        ? (is_transposed ? with_ends(conjugate_transposed(hermitian)) : with_ends(hermitian))
                        : (is_transposed ? with_ends(transposed(symmetric)) : with_ends(symmetric)));
        EXPECT_LE(backward_error(system, gallery::to_vector(x), kind), 8)
            << half << ", " << steps << ", form " << form;
      }
    }
  }
}

TEST(PinnedBandsAndBlocks, HoldOneRowOfOneSystemOrOfAllAtZero) {
  for (const Widths widths : {bands(2, 2), bands(1, 1), blocks(3)}) {
    for (const long pinned_system : {trispike::every_system, std::int64_t{2}}) {
      for (const bool is_kept : {false, true}) {
        const long steps = 30, pin = is_kept ? 0 : 17;
        std::vector<System> systems(5, make_system(Family::zero_row_sums, widths, steps, true, real));
        for (System& system : systems) std::ranges::fill(system.f, 1);
        const Batch<double> batch(systems, 0, steps, Order::systems_fastest, true);
        Kokkos::View<Status*, Kokkos::HostSpace> status("status", 5);
        batch.with_views([&](const auto& chain, const auto& f, const auto& x) {
          const auto A = pinned(periodic(chain), pin, pinned_system);
          if (is_kept) {
            const trispike::Factorisation factors(Exec(), A, x);
            factors.solve(Exec(), f, x);
            return Kokkos::deep_copy(status, factors.status());
          }
          const trispike::Plan plan(Exec(), A, x);
          for (const int first : {0, 1}) plan.solve(Exec(), A, f, x, {.first = first, .step = 2});
          Kokkos::deep_copy(status, plan.status());
        });
        const System held = with_pin(systems[0], pin);
        const std::vector<Vector> x = batch.solutions(false);
        for (long number = 0; number < 5; ++number) {
          ASSERT_EQ(status(number) == Status::Ok, pinned_system < 0 || number == pinned_system)
              << widths << ", " << number;
          if (status(number) != Status::Ok) continue;
          EXPECT_LE(backward_error(held, x[number], real), 8);
          EXPECT_EQ(x[number][pin * widths.rows()], 0.0);
        }
      }
    }
  }
}

/// The condition number in the infinity norm, from every column of the inverse.
double condition_of(System system) {
  std::vector<double> inverse_sums(system.size());
  for (long j = 0; j < system.size(); ++j) {
    std::ranges::fill(system.f, 0);
    system.f[j] = 1;
    const Vector column = lapack_solution(system);
    for (long i = 0; i < system.size(); ++i) inverse_sums[i] += std::abs(column[i]);
  }
  for (Number& entry : system.entries) entry = std::abs(entry);
  const Vector sums = product(system, Vector(system.size(), 1), {false, true});
  return std::ranges::max(inverse_sums) *
         std::ranges::max(sums, {}, [](Number sum) { return sum.real(); }).real();
}

TEST(WideAnalysis, EstimatesTheConditionAndBoundsTheErrors) {
  for (const Widths widths : {bands(2, 3), bands(1, 1), blocks(4)}) {
    for (const Order order : all_orders) {
      const std::vector<System> systems{make_system(Family::random, widths, 24, false, kind),
                                        make_system(Family::m_matrix, widths, 11, false, kind),
                                        make_system(Family::zero_row_sums, widths, 24, false, kind)};
      const Batch<Scalar> batch(systems, 0, 24, order, false);
      const Kokkos::View<int*> lengths("lengths", 3);
      Kokkos::deep_copy(lengths, 24);
      Kokkos::deep_copy(Kokkos::subview(lengths, 1), 11);
      batch.with_views([&](const auto& full, const auto& f, const auto& x) {
        const auto A = ragged(full, lengths);
        trispike::Analysis analysis(Exec(), A, x);
        EXPECT_EQ(analysis.estimate_condition(Exec(), A).failed, 1);
        const double by_columns =
            1 / on_host(analysis.reciprocal_condition())(0) / condition_of(adjoint_of(systems[0]));
        EXPECT_TRUE(by_columns > 1.0 / 3 && by_columns < 1.001) << by_columns;
        EXPECT_EQ(analysis.solve(Exec(), A, f, x, trispike::Norm::Infinity).failed, 1);
        std::vector<Vector> solutions = batch.solutions(false);
        for (const int i : {0, 1}) {
          const double condition = condition_of(systems[i]),
                       ratio = 1 / on_host(analysis.reciprocal_condition())(i) / condition;
          EXPECT_TRUE(ratio > 1.0 / 3 && ratio < 1.001) << widths << ", " << ratio;
          EXPECT_LE(on_host(analysis.backward_error())(i), 2 * kind.eps());
          const double bound = on_host(analysis.forward_error())(i);
          EXPECT_TRUE(bound > kind.eps() / 2 && bound < 10 * condition * kind.eps()) << bound;
          solutions[i].resize(systems[i].size());
          EXPECT_LE(backward_error(systems[i], solutions[i], kind), 1);
        }
      });
    }
  }
}

TEST(WideAnalysis, BoundsTheErrorOfAGivenSolution) {
  const Kokkos::View<double*> x("x", 50), f("f", 50);
  const auto A = trispike::pentadiagonal(1, -4, 7, -4, 1);
  Kokkos::deep_copy(x, 1);
  trispike::multiply(Exec(), A, x, f);
  Kokkos::deep_copy(Kokkos::subview(x, 20), 1.001);
  trispike::Analysis analysis(Exec(), A, x);
  EXPECT_TRUE(analysis.bound_errors(Exec(), A, f, x).ok());
  const double bound = on_host(analysis.forward_error())(0);
  EXPECT_TRUE(bound > 0.00099 && bound < 0.02) << bound;
  EXPECT_TRUE(analysis.refine(Exec(), A, f, x).ok());
  EXPECT_NEAR(on_host(x)(20), 1, 1e-15);
}

TEST(WideMemory, IsInProportionToTheMatrix) {
  for (const auto& [rows, systems] : {std::pair{2'000'000L, 1L}, {250L, 8000L}}) {
    const Kokkos::View<double**> x("x", rows, systems);
    const Kokkos::View<double***> bands("bands", 5, rows, systems);
    const auto A = trispike::banded(bands, 2, 2);
    const auto bytes = static_cast<double>(sizeof(double) * x.size());
    const auto workspace = static_cast<double>(trispike::Plan(Exec(), A, x).workspace_bytes());
    EXPECT_LE(workspace, 1.2 * 6 * bytes);
    EXPECT_LE(static_cast<double>(trispike::Factorisation(Exec(), A, x).workspace_bytes()) - workspace,
              3.1 * 5 * bytes);
  }
}

}  // namespace
}  // namespace wide_test
