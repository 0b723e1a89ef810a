// The contract for bands and blocks, on every execution space and scalar type.
#include <algorithm>
#include <gallery/exact_data.hpp>
#include <gallery/judge.hpp>
#include <support/batch.hpp>

#include "fixture.hpp"

namespace wide_test {
namespace {

using trispike::Method;
using trispike::Status;

/// Sizes that give one run; and, in a reproducible solve, several with a long last one, and two levels above
/// those.
std::vector<long> lengths_for(const Widths& widths) {
  const long run = widths.block > 0 ? 16 : 64 * std::max({widths.below, widths.above, 1});
  if (widths.rows() * widths.diagonals() > 30) return {1, 2, 3, 7, widths.block > 0 ? 131 : 100};
  return {1, 2, 3, 4, 5, 6, 9, 40, 8 * run, 8 * run + 1, 17 * run + 3};
}

TEST_P(Wide, KeepsTheContractForEveryFamilyAndWidth) {
  for (const Widths widths : {bands(2, 2), bands(0, 0), bands(1, 1), bands(0, 3), bands(4, 0), bands(1, 3),
                              bands(16, 16), blocks(1), blocks(2), blocks(5), blocks(12)}) {
    for (const long steps : lengths_for(widths)) {
      for (const bool periodic : {false, true}) {
        std::vector<System> systems;
        for (const Family family : regular_families)
          systems.push_back(make_system(family, widths, steps, periodic, kind));
        EXPECT_TRUE(solves(systems, {.options = {.reproducible = steps > 100 && steps % 2 == 1},
                                     .order = static_cast<int>(steps % 3),
                                     .in_place = periodic}));
      }
    }
  }
}

TEST_P(Wide, TakesTheLargestBlocksAndLongWideBands) {
  for (const Family family : {Family::dominant, Family::exchanged_rows}) {
    EXPECT_TRUE(solves(batch(family, blocks(58), 3, false, 1)));
    EXPECT_TRUE(solves(batch(family, bands(64, 21), 150, false, 3)));
    for (const bool periodic : {false, true})
      EXPECT_TRUE(solves(batch(family, bands(20, 1), 4, periodic, 3)));
  }
  for (const Family family : {Family::dominant, Family::wild_stretch}) {
    EXPECT_TRUE(solves(batch(family, blocks(32), 5, true, 1)));
    EXPECT_TRUE(solves(batch(family, bands(16, 9), 8300, false, 1), {.options = {.reproducible = true}}));
  }
}

/// It is short enough for a GPU's sanitizers.
TEST_P(Wide, KeepsTheContractInEveryKernelOfANestedDissection) {
  const std::tuple<Widths, long, bool> cases[] = {
      {bands(2, 2), 101, false}, {bands(2, 1), 230, true},   {bands(2, 2), 4301, false},
      {bands(3, 3), 1200, true}, {bands(4, 3), 1101, false}, {bands(6, 6), 601, true},
      {blocks(2), 60, false},    {blocks(3), 300, true},     {blocks(4), 20, true},
      {blocks(5), 130, false},   {blocks(8), 70, true},      {blocks(10), 9, true},
      {blocks(12), 9, true},     {blocks(16), 9, true},      {blocks(23), 9, true},
      {blocks(32), 9, true}};
  for (const auto& [widths, steps, periodic] : cases) {
    for (const int order : {0, 1, 2}) {
      const bool shared = order == 2;
      EXPECT_TRUE(solves(batch(Family::dominant, widths, steps, periodic, shared ? 17 : 3, shared),
                         {.order = order, .shared = shared}))
          << widths << ", " << steps;
    }
  }
}

TEST_P(Wide, KeepsTheContractInEveryCallLayoutAndForm) {
  std::mt19937_64 random(1);
  const auto below = [&](int end) { return static_cast<int>(random() % end); };
  for (int trial = 0; trial < 150; ++trial) {
    const Widths widths = below(2) == 0 ? blocks(1 + below(4)) : bands(below(7), below(7));
    const Request request{
        below(2) == 0 ? Call::plan : Call::factorisation,
        {.method = below(5) == 0 ? Method::Givens : Method::DiagonalPivoting, .reproducible = below(3) > 0},
        below(3),
        below(3) == 0,
        below(2) == 0,
        below(3) == 0};
    const long steps = below(5) == 0 ? (widths.block > 0 ? 129 : 3100) + below(40) : below(40);
    const bool periodic = below(2) == 0, is_ragged = !request.shared && below(3) == 0;
    const Family family = std::array{Family::dominant, Family::dominant, Family::wild_stretch}[below(3)];
    std::vector<System> systems =
        batch(family, widths, steps, periodic, 1 + below(steps > 100 ? 10 : 40), request.shared);
    for (std::size_t i = 1; is_ragged && i < systems.size(); ++i)
      systems[i] = make_system(family, widths, below(static_cast<int>(steps) + 1), periodic, kind, i);
    ASSERT_TRUE(solves(systems, request)) << "trial " << trial;

    const std::vector<Answer> products =
        target.solve(systems, {Call::multiply, {}, request.order, request.shared, false, request.adjoint});
    for (std::size_t i = 0; i < systems.size(); ++i) {
      System exchanged = systems[i];
      exchanged.f = products[i].x;
      ASSERT_LE(backward_error(exchanged, systems[i].f, kind), 8) << "the product in trial " << trial;
    }
  }
}

TEST_P(Wide, AgreesWithLapack) {
  for (const Widths widths : {bands(2, 2), bands(3, 5), blocks(7)}) {
    const System system = make_system(Family::exchanged_rows, widths, 300, false, kind);
    EXPECT_LE(gallery::forward_error(solve(system).x, lapack_solution(system)), 30 * kind.eps()) << widths;
  }
}

TEST_P(Wide, SolvesTheStencilsOfApplications) {
  const std::vector<double> stencils[] = {{1, -4, 6, -4, 1},
                                          {0.05, 0.5, 1, 0.5, 0.05},
                                          {1, 26, 66, 26, 1},
                                          {1, 76, 230, 76, 1},
                                          {1, 0, 0, 0, 1},
                                          {1, 1, 1, 1, 1},
                                          {1, 120, 1191, 2416, 1191, 120, 1}};
  for (const auto& stencil : stencils) {
    for (const long steps : {8, 101, 1000, 20001}) {
      for (const bool periodic : {false, true})
        EXPECT_TRUE(solves({constant_bands(stencil, steps, periodic, kind)})) << stencil[1];
    }
  }
}

// The left null vector has one sign, or alternates, so an f with its signs has no solution. But with a drift,
// or in a long random medium, it is negligible at most rows. A source there is within rounding of having one.
TEST_P(Wide, ReportsSingularMatrices) {
  for (const Widths widths : {bands(2, 2), bands(3, 1), blocks(3)}) {
    for (const long steps : {6, 100, 3000, 100000}) {
      for (const bool periodic : {false, true}) {
        if (widths.block > 0 && steps > 3000) continue;
        for (const Family family : {Family::zero_row_sums, Family::alternating_sums}) {
          const System source = make_system(family, widths, steps, periodic, kind);
          System spread = source;
          for (long i = 0; i < spread.size(); ++i)
            spread.f[i] = family == Family::alternating_sums && i / widths.rows() % 2 == 1 ? -1 : 1;
          for (const Method method : {Method::DiagonalPivoting, Method::Givens}) {
            SCOPED_TRACE(testing::Message() << widths << ", " << steps << " steps, periodic " << periodic
                                            << ", method " << static_cast<int>(method));
            EXPECT_NE(solve(spread, method).status, Status::Ok);
            const Answer answer = solve(source, method);
            if (answer.status != Status::Ok) continue;
            EXPECT_TRUE(steps > 100 || (widths.below != widths.above && !periodic));
            EXPECT_TRUE(keeps_contract(source, answer, kind));
            EXPECT_LE(gallery::forward_error(product(source, answer.x, kind), source.f),
                      std::sqrt(kind.eps()));
          }
        }
      }
    }
  }
}

TEST_P(Wide, NamesEachFailureAndLeavesTheOtherSystemsTheirBits) {
  for (const Widths widths : {bands(2, 2), blocks(3)}) {
    for (const long steps : {20, 1500}) {
      std::vector<System> systems = batch(Family::dominant, widths, steps, false, 7);
      const std::vector<Answer> before = target.solve(systems, {});
      systems[0].at(7, 1) = NAN;
      systems[1].f.back() = INFINITY;
      for (const int i : {2, 3}) {
        for (int diagonal = -widths.below; diagonal <= widths.above; ++diagonal) {
          for (int column = 0; column < widths.rows(); ++column) systems[i].at(9, diagonal, 0, column) = 0;
        }
      }
      systems[3].at(9, 0) = 0.125;
      systems[3].f[9 * widths.rows()] = kind.max();
      const std::vector<Answer> answers = target.solve(systems, {});
      EXPECT_EQ(answers[0].status, Status::NonFiniteInput);
      EXPECT_EQ(answers[1].status, Status::NonFiniteInput);
      EXPECT_NE(answers[2].status, Status::Ok);
      EXPECT_EQ(answers[3].status, Status::Overflow);
      for (const int i : {4, 5, 6})
        EXPECT_TRUE(answers[i].status == Status::Ok && support::same_bits(answers[i].x, before[i].x));
    }
  }
}

TEST_P(Wide, KeepsTheSignsOfAnMMatrix) {
  for (const Widths widths : {bands(2, 2), bands(7, 1), blocks(4)}) {
    for (const long steps : {50, 17000}) {
      for (const bool periodic : {false, true}) {
        const System system = make_system(Family::m_matrix, widths, steps, periodic, kind);
        for (const Method method : {Method::DiagonalPivoting, Method::Monotone}) {
          const Answer answer = solve(system, method);
          EXPECT_EQ(answer.status, Status::Ok);
          EXPECT_TRUE(keeps_contract(system, answer, kind));
          EXPECT_TRUE(std::ranges::all_of(answer.x, [](Number entry) { return entry.real() >= 0; }))
              << widths << ", " << steps;
        }
      }
    }
  }
  const System system = make_system(Family::zero_diagonal, bands(2, 2), 50, false, kind);
  EXPECT_EQ(solve(system, Method::Monotone).status, Status::NeedsPivoting);
}

TEST_P(Wide, HoldsOnLongSystemsAtEveryRateOfDecay) {
  int turn = 0;
  for (const double rows : {20.0, 80.0, 96.0, 110.0, 700.0, 770.0, 900.0}) {
    const double ratio = std::pow(kind.eps(), 1 / rows);
    for (const bool periodic : {false, true}) {
      const System system = constant_bands({0, -1, ratio + 1 / ratio, -1, 0}, 6001, periodic, kind);
      System source = system;
      std::ranges::fill(source.f, 0);
      source.f[512 + turn * 13] = 1;
      EXPECT_TRUE(
          solves({system, source},
                 {.options = {.reproducible = turn % 4 < 3}, .order = turn % 2, .in_place = turn % 3 == 0}))
          << rows;
      ++turn;
    }
  }
}

// These hashes must be the same on every CPU and GPU, and under any compiler.
// A seeded hill climber: each system keeps any change to an entry that makes the error of an Ok answer no
// smaller. With --gtest_shuffle it climbs for much longer, from the seed of --gtest_random_seed.
TEST_P(Wide, StaysWithinTheBoundUnderAHillClimber) {
  std::mt19937_64 random(testing::UnitTest::GetInstance()->random_seed() * GTEST_FLAG_GET(shuffle));
  const auto uniform = [&] { return static_cast<double>(random() >> 11) * 0x1p-52 - 1; };
  double worst = 0;
  for (const Widths widths : {bands(2, 2), bands(3, 2), blocks(2), blocks(5)}) {
    for (const bool periodic : {false, true}) {
      std::vector<System> best = batch(Family::dominant, widths, 7, periodic, 16);
      for (int i = 0; i < 6; ++i) best[i] = make_system(Family::random, widths, 7, periodic, kind, i);
      std::vector<double> errors(best.size());
      for (int generation = 0; generation < (GTEST_FLAG_GET(shuffle) ? 20000 : 300); ++generation) {
        std::vector<System> changed = best;
        for (System& system : changed) {
          Vector& values = random() % 5 == 0 ? system.f : system.entries;
          Number& value = values[random() % values.size()];
          const double size = std::pow(2.0, -static_cast<double>(random() % 20));
          value = kind.round(value + size * (std::abs(value) + 0.1) * Number(uniform(), uniform()));
        }
        const std::vector<Answer> answers = target.solve(changed, {});
        for (std::size_t i = 0; i < best.size(); ++i) {
          const double error =
              answers[i].status == Status::Ok ? backward_error(changed[i], answers[i].x, kind) : 0;
          if (error < 0.98 * errors[i]) continue;
          best[i] = changed[i];
          errors[i] = error;
          worst = std::max(worst, error);
        }
      }
    }
  }
  std::printf("The worst error in %s is %.1f eps\n", kind.name(), worst);
  EXPECT_LE(worst, 20);
}

}  // namespace
}  // namespace wide_test
