// Many systems at once: every axis, layout and choice of kernel.
#include <algorithm>
#include <support/batch.hpp>

namespace {

using namespace support;
using gallery::System;
using trispike::Status;

TRISPIKE_ON_EVERY_TARGET(Batches);

constexpr std::array left{0, 1, 2, 3}, right{3, 2, 1, 0};

TEST_P(Batches, SolveAlongEveryAxisInEveryOrderAndLeaveHalosAlone) {
  std::array order = left;
  do {
    for (int axis = 0; axis < 4; ++axis) {
      for (const long halo : {0, 2}) {
        Arrangement arrangement{.extent = {5, 3, 9, 4}, .options = {axis}, .order = order, .halo = halo};
        arrangement.extent[axis] = 37;
        ASSERT_TRUE(solves(target, gallery::family("random"), arrangement));
      }
    }
  } while (std::next_permutation(order.begin(), order.end()));
}

TEST_P(Batches, SolveWhereTheKernelChanges) {
  for (long full = 8; full <= 8192; full *= 2) {
    for (const long n : {full - 1, full, full + 1, full + full / 8}) {
      for (const auto& order : {left, right}) {
        for (const bool shared : {false, true}) {
          for (const char* name : {"dominant", "random"}) {
            ASSERT_TRUE(
                solves(target, gallery::family(name),
                       {.extent = {n, n < 300 ? 67 : 19, 1, 1}, .order = order, .shared = {false, shared}}));
          }
        }
      }
    }
  }
}

// Enough of them that a team takes several.
TEST_P(Batches, LongRunsOfRightHandSidesShareAMatrix) {
  int turn = 0;
  for (const auto& [n, columns] : {std::pair{20L, 70001L}, {72L, 33001L}, {1000L, 2100L}, {20001L, 150L}}) {
    for (const auto& order : {left, right}) {
      for (const char* name : {"dominant", "dominant with a stretch of (1, 1, 1)"}) {
        EXPECT_TRUE(solves(target, gallery::family(name),
                           {.extent = {n, columns, 1, 1},
                            .options = {.method = all_methods[++turn % 3]},
                            .order = order,
                            .shared = {false, true},
                            .in_place = turn % 5 < 2}));
      }
    }
  }
}

TEST_P(Batches, AFailingSystemChangesNoBitOfTheOthers) {
  for (const long n : {3L, 72L, 1000L, 5002L}) {
    for (const auto& order : {left, right}) {
      const Arrangement arrangement{.extent = {n, 21, 1, 1}, .order = order};
      std::vector<System> systems = make_batch(gallery::family("dominant"), arrangement, kind);
      systems[6] = gallery::make_system(gallery::family("(1, 1, 1)"), n, kind);
      const std::vector<Answer> before = solve(target, arrangement, systems);
      systems[1].b[n / 2] = NAN;
      systems[4] = gallery::make_system(gallery::family("last column zero"), n, kind);
      systems[7].f[n - 1] = INFINITY;
      systems[10].a[1] = systems[10].c[1] = 0;
      systems[10].b[1] = 0.125;
      systems[10].f[1] = kind.max();
      const std::vector<Answer> after = solve(target, arrangement, systems);
      for (int number = 0; number < 21; ++number) {
        const bool spoilt = number % 3 == 1 && number <= 10;
        EXPECT_EQ(after[number].status != Status::Ok, spoilt) << number << ", " << arrangement;
        EXPECT_TRUE(spoilt || same_bits(after[number].x, before[number].x)) << number << ", " << arrangement;
      }
    }
  }
}

// On a CPU some of them are solved without pivots, and the others after them.
TEST_P(Batches, MatricesOfEveryFamilySideBySideGetTheBitsThatTheyGetAmongTheirOwn) {
  const auto& families = gallery::families();
  const long count = std::ssize(families);
  int turn = 0;
  for (const auto& [n, columns] : {std::pair{37L, 1L}, {13L, 8L}, {300L, 1L}}) {
    for (const auto& order : {left, std::array{1, 0, 2, 3}}) {
      const Arrangement arrangement{.extent = {n, count, columns, 1},
                                    .order = order,
                                    .shared = {false, false, true},
                                    .in_place = ++turn % 4 < 2};
      std::vector<System> mixed;
      std::vector<Answer> apart;
      for (long index = 0; index < count; ++index) {
        const std::vector<System> own =
            make_batch(families[index], {.extent = {n, columns, 1, 1}, .shared = {false, true}}, kind);
        std::vector<System> alike;
        for (long copy = 0; copy < count; ++copy) alike.insert(alike.end(), own.begin(), own.end());
        const std::vector<Answer> answers = solve(target, arrangement, alike);
        mixed.insert(mixed.end(), own.begin(), own.end());
        apart.insert(apart.end(), answers.begin() + index * columns, answers.begin() + (index + 1) * columns);
      }
      const std::vector<Answer> answers = solve(target, arrangement, mixed);
      for (long number = 0; number < count * columns; ++number) {
        SCOPED_TRACE(testing::Message() << families[number / columns].name << ", " << arrangement);
        ASSERT_TRUE(keeps_contract(mixed[number], answers[number], kind));
        ASSERT_EQ(answers[number].status, apart[number].status);
        ASSERT_TRUE(answers[number].status != Status::Ok || same_bits(answers[number].x, apart[number].x));
      }
    }
  }
}

TEST_P(Batches, ABadRightHandSideOfASharedMatrixFailsAlone) {
  for (const auto& [n, columns] : {std::pair{10L, 70000L}, {250L, 8400L}, {3000L, 800L}}) {
    for (const auto& order : {left, right}) {
      const Arrangement arrangement{.extent = {n, columns, 1, 1}, .order = order, .shared = {false, true}};
      std::vector<System> systems = make_batch(gallery::family("dominant"), arrangement, kind);
      for (long number = 0; number < columns; number += 7) systems[number].f[number % n] = NAN;
      for (long number = 3; number < columns; number += 7) systems[number].f[number % n] = kind.max();
      const std::vector<Answer> answers = solve(target, arrangement, systems);
      for (long number = 0; number < columns; ++number) {
        if (number % 7 == 0) {
          ASSERT_EQ(answers[number].status, Status::NonFiniteInput) << number << ", " << arrangement;
        } else {
          ASSERT_TRUE(is_solved(systems[number], answers[number], kind)) << number << ", " << arrangement;
        }
      }
    }
  }
}

TEST_P(Batches, ALengthOutOfRangeFailsItsSystemAlone) {
  for (const int n : {40, 5000}) {
    Arrangement arrangement{.extent = {n, 4, 1, 1}, .lengths = {0, n, 0, 7}};
    const std::vector<System> systems = make_batch(gallery::family("dominant"), arrangement, kind);
    arrangement.lengths = {-1, n, n + 1, 7};
    const std::vector<Answer> answers = solve(target, arrangement, systems);
    for (const int bad : {0, 2}) {
      EXPECT_EQ(answers[bad].status, Status::InvalidArgument);
      EXPECT_TRUE(is_solved(systems[bad + 1], answers[bad + 1], kind));
    }
  }
}

TEST_P(Batches, TheSameCallGivesTheSameBits) {
  for (const char* name : {"dominant", "random"}) {
    const Arrangement arrangement{.extent = {70001, 3, 1, 1}};
    const std::vector<System> systems = make_batch(gallery::family(name), arrangement, kind);
    const std::vector<Answer> first = solve(target, arrangement, systems);
    for (int again = 0; again < 3; ++again) {
      const std::vector<Answer> answers = solve(target, arrangement, systems);
      for (int number = 0; number < 3; ++number) EXPECT_TRUE(same_bits(answers[number].x, first[number].x));
    }
  }
}

TEST_P(Batches, RandomFamiliesSizesLayoutsAndMethodsKeepTheContract) {
  std::mt19937_64 random(2012 + testing::GTEST_FLAG(random_seed));
  for (int trial = 0; trial < 1000; ++trial) {
    const gallery::Family& family = gallery::families()[random() % gallery::families().size()];
    ASSERT_TRUE(solves(target, family, random_arrangement(random), trial));
  }
}

}  // namespace
