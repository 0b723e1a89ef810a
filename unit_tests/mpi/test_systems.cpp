// The contract, for systems that are cut anywhere.
#include <algorithm>
#include <gallery/judge.hpp>
#include <gallery/m_matrices.hpp>
#include <solver/m_matrix_checks.hpp>
#include <support/forms.hpp>

#include "spread_targets.hpp"

namespace {

using namespace support;
using gallery::System;
using trispike::Method;
using trispike::Status;
using Pattern = std::vector<long>;

class Spread : public OnTarget {};
INSTANTIATE_TEST_SUITE_P(, Spread, testing::ValuesIn(spread_targets()),
                         [](const auto& parameter) { return parameter.param.name; });

// Blocks of 1, 2 and 16 rows are singular in the families with a zero diagonal, (1, 1, 1) and a resonance.
TEST_P(Spread, SolvesTheGalleryCutAtTheWorstRows) {
  int turn = 0;
  for (const Pattern& pattern : {Pattern{1}, {2, 3}, {16}, {0, 17, 1}, {31, 0, 0, 8}, {1025, 1, 2500}}) {
    const long n = share_rows(pattern);
    for (const gallery::Family& family : gallery::families()) {
      ++turn;
      ASSERT_TRUE(solves(
          target, family,
          {.extent = {n, 1, 1, 1}, .options = {.method = all_methods[turn % 3]}, .in_place = turn % 2 == 0}))
          << testing::PrintToString(pattern);
    }
  }
}

TEST_P(Spread, SolvesLongSharesOfSeveralLevels) {
  const long n = share_rows({5000, 800003, 0, 1, 9, 0, 77});
  for (const char* name : {"dominant", "random"})
    EXPECT_TRUE(solves(target, gallery::family(name), {.extent = {n, 1, 1, 1}}));
}

TEST_P(Spread, SolvesLinesThatTakeOnePassInEitherLayout) {
  const long n = share_rows({256, 515, 0, 4093});
  for (const auto& order : {std::array{0, 1, 2, 3}, {1, 0, 2, 3}}) {
    for (const char* name : {"dominant", "dominant with a stretch of (1, 1, 1)"}) {
      for (const unsigned traits : {0U, unsigned{Trait::Periodic}}) {
        EXPECT_TRUE(solves_form(
            target, gallery::family(name),
            {.extent = {n, 19, 1, 1}, .order = order, .in_place = traits != 0, .form = {traits}}));
      }
    }
  }
}

TEST_P(Spread, ClosesRingsOfFewRows) {
  int turn = 0;
  for (const Pattern& pattern :
       {Pattern{1, 0, 0, 0, 0, 0, 0}, {1, 1, 0, 0, 0, 0, 0}, {0, 1, 0, 1, 0, 0, 0}, {1}, {2, 1}, {8, 7}}) {
    const long n = share_rows(pattern);
    for (const unsigned trait : {0U, unsigned{Trait::Transposed}, Trait::Symmetric | Trait::Hermitian}) {
      for (const char* name : {"dominant", "random", "(1, 1, 1)"}) {
        ASSERT_TRUE(solves_form(target, gallery::family(name),
                                {.extent = {n, 3, 1, 1},
                                 .options = {.method = all_methods[++turn / 2 % 3]},
                                 .form = {Trait::Periodic | trait}}));
      }
    }
  }
}

TEST_P(Spread, ARingOfTwoRowsKeepsWhatItsCouplingsCancel) {
  if (share_rows({1, 1, 0, 0, 0, 0, 0}) != 2) GTEST_SKIP() << "it needs two ranks";
  const double large = 0x1p70;
  const System system{{large, large}, {1, 2}, {-large, -large}, {3, 8}, {}};
  const Answer answer = solve(target, {.extent = {2, 1, 1, 1}, .form = {Trait::Periodic}}, {system})[0];
  EXPECT_EQ(answer.status, Status::Ok);
  EXPECT_LE(gallery::forward_error(answer.x, {3, 4}), 4 * kind.eps());
}

TEST_P(Spread, RandomBatchesFormsAndCutsKeepTheContract) {
  std::mt19937_64 random(2012 + testing::GTEST_FLAG(random_seed));
  for (int trial = 0; trial < 100; ++trial) {
    Arrangement arrangement = random_arrangement(random);
    arrangement.short_off_diagonals = false;
    arrangement.lengths.clear();
    Pattern pattern(rank_count());
    long left = arrangement.rows();
    for (long& rows : pattern)
      left -= rows = random() % 4 == 0 ? std::min<long>(left, random() % 2) : random() % (left / 2 + 1);
    pattern[random() % pattern.size()] += left;
    share_rows(pattern);
    if (trial % 3 != 0) arrangement.form = random_form(random, arrangement);
    ASSERT_TRUE(
        solves_form(target, gallery::families()[random() % gallery::families().size()], arrangement, trial))
        << testing::PrintToString(pattern);
  }
}

TEST_P(Spread, SolvesManyRightHandSidesOfOneMatrix) {
  for (const auto& [rows, columns] : {std::pair{64L, 2100L}, {3000L, 9L}}) {
    const long n = share_rows({rows, 3, 0, rows / 2, 1, 2, 5});
    for (const unsigned traits : {0U, Trait::Periodic | Trait::Symmetric}) {
      EXPECT_TRUE(solves_form(target, gallery::family("dominant with a stretch of (1, 1, 1)"),
                              {.extent = {n, columns, 1, 1}, .shared = {false, true}, .form = {traits}}));
    }
  }
}

TEST_P(Spread, ADiffusionMatrixKeepsItsRowSums) {
  const long n = share_rows({1500, 1, 0, 40});
  for (const unsigned periodic : {0U, unsigned{Trait::Periodic}}) {
    // Constants solve it, and only H says which.
    const System system{
        gallery::Vector(n), gallery::Vector(n, 0.5), gallery::Vector(n, 0x1p66), gallery::Vector(n, 1.5), {}};
    const Answer answer =
        solve(target, {.extent = {n, 1, 1, 1}, .form = {Trait::Symmetric | Trait::Diffusion | periodic}},
              {system})[0];
    EXPECT_EQ(answer.status, Status::Ok);
    EXPECT_LE(gallery::forward_error(answer.x, gallery::Vector(n, 3)), 50 * kind.eps());
  }
}

TEST_P(Spread, APointSourceSpreadsWithoutANegativeEntry) {
  for (const Pattern& pattern : {Pattern{1}, {40, 0, 3}, {700, 2500}}) {
    const long n = share_rows(pattern);
    for (const bool ring : {false, true}) {
      System system = gallery::system_of(
          n, kind,
          [](long) {
            return gallery::Row{-10, 21, -10};
          },
          ring);
      system.f[n / 3] = 1;
      for (const Method method : {Method::DiagonalPivoting, Method::Monotone}) {
        const Answer answer = solve(target, system, method);
        EXPECT_EQ(answer.status, Status::Ok);
        for (const gallery::Number entry : answer.x)
          ASSERT_GE(entry.real(), 0) << "n " << n << ", ring " << ring;
      }
    }
  }
}

// In the longer shares the far spikes are below rounding, and yet they bring all that the last ranks get.
TEST_P(Spread, ATailCrossesRanks) {
  for (const Pattern& pattern : {Pattern{20}, {60}, {45, 0, 130}, {300, 5000}}) {
    const long n = share_rows(pattern);
    for (const bool ring : {false, true}) {
      std::vector systems(4, gallery::system_of(
                                 n, kind,
                                 [](long) {
                                   return gallery::Row{-1, 3, -1};
                                 },
                                 ring));
      systems[0].f[0] = systems[1].f[n - 1] = systems[2].f[n / 2] = 1;
      systems[3].f.assign(n, 1);
      const std::vector<Answer> answers =
          solve(target, {.extent = {n, 4, 1, 1}, .form = {ring ? Trait::Periodic : 0U}}, systems);
      for (int i = 0; i < 4; ++i)
        ASSERT_TRUE(keeps_digits(systems[i], answers[i], kind)) << "; n " << n << ", system " << i;
    }
  }
}

// One batch has systems for the neighbours, for the owners, for a round of rotations and for the shift test.
TEST_P(Spread, RandomMMatricesKeepTheirDigits) {
  std::uint64_t seed = first_seed();
  for (const Pattern& pattern : {Pattern{3}, {1, 40, 0, 2}, {100}, {700, 64}, {5000, 9, 1100}}) {
    const long n = share_rows(pattern), count = 70;
    if (n < 3) continue;
    for (const bool ring : {false, true}) {
      std::vector<gallery::DrawnSystem> drawn;
      std::vector<System> systems;
      for (long number = 0; number < count; ++number) {
        drawn.push_back(gallery::random_m_system(n, kind, ++seed, ring));
        systems.push_back(drawn.back().system);
      }
      Arrangement arrangement{.extent = {n, count, 1, 1},
                              .options = {.reproducible = n % 2 == 1 && ring},
                              .in_place = ring,
                              .form = {ring ? Trait::Periodic : 0U}};
      const std::vector<Answer> answers = solve(target, arrangement, systems);
      for (long number = 0; number < count; ++number)
        ASSERT_TRUE(keeps_promise(drawn[number], answers[number], kind));
      arrangement.extent[1] = 1;
      for (long number = 0; number < count; number += 7)
        ASSERT_TRUE(same_bits(solve(target, arrangement, {systems[number]})[0].x, answers[number].x))
            << drawn[number].name;
    }
  }
}

TEST_P(Spread, LargeSpikesMeetARankThatOnlyRotates) {
  const long n = share_rows({60, 5000});
  System system = gallery::diffusion_with_a_jump(n, kind, 32);
  system.f.assign(n, 1);
  for (const int rotating : {0, 1})
    EXPECT_TRUE(is_solved(
        system, solve(target, system, own_rank() == rotating ? Method::Givens : Method::DiagonalPivoting),
        kind));
}

TEST_P(Spread, ASingularSystemHasOneStatusWhateverTheOthersHold) {
  for (const long rows : {1, 20}) {
    const long n = share_rows({rows, rows, 0, 0, 0, 0, 0});
    if (n > 1) expect_one_status_in_any_batch(target, n);
  }
}

TEST_P(Spread, MonotoneSolvesAJunctionInEveryEntry) {
  const System system = gallery::junction(kind);
  Pattern pattern(rank_count(), system.size() / rank_count());
  pattern[0] += system.size() % rank_count();
  share_rows(pattern);
  const Answer answer = solve(target, system, Method::Monotone);
  EXPECT_TRUE(is_solved(system, answer, kind));
  EXPECT_LE(gallery::entrywise_error(answer.x, gallery::wide_solution(system), 0, kind), 2000);
}

TEST_P(Spread, ASingularMatrixIsReported) {
  for (const long n : {120, 12000}) {
    std::vector<gallery::SingularSystem> all = gallery::singular_systems(n, kind);
    std::ranges::move(gallery::scaled_singular_systems(n, kind), std::back_inserter(all));
    for (auto& [name, system, source] : all) {
      Pattern pattern(rank_count(), system.size() / rank_count());
      pattern[0] += system.size() % rank_count();
      share_rows(pattern);
      system.f[source] = 1;
      EXPECT_NE(solve(target, system).status, Status::Ok) << name << ", n " << n;
    }
  }
}

TEST_P(Spread, AFailureOnOneRankIsKnownToAllAndChangesNoOtherSystem) {
  for (const Pattern& pattern : {Pattern{9, 0, 20}, {70, 0, 90}, {1300, 5, 0, 5, 5, 5, 5}}) {
    const long n = share_rows(pattern), count = 100;
    const Arrangement arrangement{.extent = {n, count, 1, 1}, .order = {1, 0, 2, 3}};
    std::vector<System> systems = make_batch(gallery::family("dominant"), arrangement, kind);
    const std::vector<Answer> before = solve(target, arrangement, systems);
    std::vector<Status> expected(count, Status::Ok);
    systems[0].b[n - 1] = NAN;
    expected[0] = Status::NonFiniteInput;
    systems[50].a[n / 2] = systems[50].b[n / 2] = systems[50].c[n / 2] = 0;
    expected[50] = Status::NearlySingular;
    // Only one unknown overflows, and no other depends on it.
    System& overflowing = systems[99];
    overflowing.a[4] = overflowing.c[4] = overflowing.c[3] = overflowing.a[5] = 0;
    overflowing.b[4] = 0.125;
    overflowing.f[4] = kind.max();
    expected[99] = Status::Overflow;
    const std::vector<Answer> after = solve(target, arrangement, systems);
    for (long number = 0; number < count; ++number) {
      // Rotations need not turn a zero row into an exactly zero pivot.
      const Status status = after[number].status;
      EXPECT_EQ(status == Status::Singular ? Status::NearlySingular : status, expected[number]) << number;
      EXPECT_TRUE(expected[number] != Status::Ok || same_bits(after[number].x, before[number].x)) << number;
    }
  }
}

// Spikes fall below rounding within 20 to 45 rows in float, and 40 to 100 in double.
TEST_P(Spread, BitsDoNotShowWhetherTipsWentToNeighboursOrToOwners) {
  for (const Pattern& pattern : {Pattern{30}, {45, 0, 60}, {100}, {259, 1001}, {5000, 120}}) {
    const long n = share_rows(pattern);
    for (const bool ring : {false, true}) {
      for (const double diagonal : {2.5, -3.0}) {
        const auto with_diagonal = [&](double b) {
          return gallery::system_of(
              n, kind,
              [&](long) {
                return gallery::Row{-1, b, -1};
              },
              ring);
        };
        std::vector<System> systems(3, with_diagonal(diagonal));
        std::ranges::fill(systems[0].f, 0);
        systems[0].f[pattern[0] - 1] = 1;
        systems[1].f = gallery::make_system(gallery::family("dominant"), n, kind).f;
        systems[2].f = systems[1].f;
        const Arrangement arrangement{.extent = {n, 3, 1, 1}, .form = {ring ? Trait::Periodic : 0U}};
        const std::vector<Answer> decaying = solve(target, arrangement, systems);
        systems[2].b = with_diagonal(2.001).b;
        const std::vector<Answer> mixed = solve(target, arrangement, systems);
        for (const int i : {0, 1}) {
          ASSERT_TRUE(is_solved(systems[i], decaying[i], kind)) << n;
          ASSERT_TRUE(same_bits(decaying[i].x, mixed[i].x)) << "n " << n << ", system " << i;
        }
      }
    }
  }
}

TEST_P(Spread, SolvesNearOverflowOnOneRankOnly) {
  const long n = share_rows({1100, 7});
  for (const long row : {0L, 1099L, n - 1}) {
    System system = gallery::make_system(gallery::family("dominant"), n, kind);
    system.f[row] = kind.max();
    EXPECT_TRUE(is_solved(system, solve(target, system), kind)) << row;
  }
}

TEST_P(Spread, SolvesOnSubCommunicatorsInTheirOwnOrder) {
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, own_rank() % 2, -own_rank(), &half);
  const long n = share_rows({40 + own_rank() % 2, 3}, half);
  EXPECT_TRUE(solves(target, gallery::family("random"), {.extent = {n, 70, 1, 1}}));
  MPI_Comm_free(&half);
}

}  // namespace
