// A CPU sweeps a long chain that needs exchanges in overlapping tiles, and keeps x only if they agree. These
// systems look as if they would, and some then do not.
#include <limits>
#include <support/forms.hpp>

namespace {

using namespace support;
using gallery::System;
using trispike::Method;
using trispike::Status;

class LongChains : public OnTarget {
 protected:
  void SetUp() override {
    if (target.runs_team_kernels) GTEST_SKIP() << "only a CPU has overlapping tiles";
  }

  System random_system(long n, std::uint64_t seed) const {
    return gallery::make_system(gallery::family("random"), n, kind, seed);
  }

  /// A random system with one change, away from its middle.
  System spoilt_system(long n, std::mt19937_64& random) const {
    System system = random_system(n, random());
    const long first = static_cast<long>(random() % (n / 3)) + (random() % 2 == 0 ? 0 : 2 * n / 3),
               end = std::min(n, first + 1 + static_cast<long>(random() % 900));
    const auto change = random() % 6;
    for (long i = first; i < end; ++i) {
      if (change == 0) system.a[i] = system.c[i] = -1, system.b[i] = 1.5;
      if (change == 1) system.f[i] = 0;
      if (change == 2) system.b[i] = 0;
    }
    if (change == 3) system.f[first] = kind.round(kind.max() * kind.eps() * kind.eps());
    if (change == 4) system.a[first] = system.b[first] = system.c[first] = 0;
    return system;
  }
};

INSTANTIATE_TEST_SUITE_P(, LongChains, testing::ValuesIn(targets()),
                         [](const auto& parameter) { return parameter.param.name; });

TEST_P(LongChains, KeepTheContractWhereverTheirTilesDisagree) {
  std::mt19937_64 random(41 + testing::GTEST_FLAG(random_seed));
  for (int trial = 0; trial < 60; ++trial) {
    const System system = spoilt_system(4097 + static_cast<long>(random() % 30000), random);
    const Answer answer = solve(target, system),
                 in_place = solve(target, system, Method::DiagonalPivoting, true);
    ASSERT_TRUE(keeps_contract(system, answer, kind)) << trial;
    ASSERT_EQ(in_place.status, answer.status) << trial;
    ASSERT_TRUE(answer.status != Status::Ok || same_bits(in_place.x, answer.x)) << trial;
  }
}

TEST_P(LongChains, GetTheirOwnBitsAmongOthersThatFailOrAreNotTried) {
  std::mt19937_64 random(42 + testing::GTEST_FLAG(random_seed));
  for (const long count : {2, 5, 19}) {
    const long n = 4097 + static_cast<long>(random() % 6000);
    std::vector<System> systems;
    std::vector<Answer> alone;
    for (long i = 0; i < count; ++i) {
      systems.push_back(i % 3 == 0   ? random_system(n, random())
                        : i % 3 == 1 ? spoilt_system(n, random)
                                     : gallery::make_system(gallery::family("dominant"), n, kind, i));
      if (i == 4) systems.back().b[7] = std::numeric_limits<double>::quiet_NaN();
      alone.push_back(solve(target, systems.back()));
    }
    for (const auto& order : {std::array{0, 1, 2, 3}, {1, 0, 2, 3}}) {
      for (const bool in_place : {false, true}) {
        const Arrangement arrangement{.extent = {n, count, 1, 1}, .order = order, .in_place = in_place};
        const std::vector<Answer> answers = solve(target, arrangement, systems);
        for (long i = 0; i < count; ++i) {
          ASSERT_EQ(answers[i].status, alone[i].status) << arrangement << ", system " << i;
          ASSERT_TRUE(alone[i].status != Status::Ok || same_bits(answers[i].x, alone[i].x))
              << arrangement << ", system " << i;
        }
      }
    }
  }
}

/// The systems' numbers then differ from their ids, axes are joined, and a batch goes in turns or in columns.
TEST_P(LongChains, GetTheirOwnBitsInGridsThatShareMatricesAlongSomeAxes) {
  std::mt19937_64 random(44 + testing::GTEST_FLAG(random_seed));
  const Extents grids[] = {{4200, 20, 20, 1}, {4100, 2, 40, 2}, {4500, 3, 4, 5}, {16000, 3, 1, 1}};
  for (int trial = 0; trial < 10; ++trial) {
    Arrangement arrangement{.extent = grids[trial < 2 ? 0 : 1 + trial % 3], .in_place = trial % 4 == 1};
    if (trial % 2 == 1) std::ranges::shuffle(arrangement.order, random);
    arrangement.matrix_order = arrangement.order;
    arrangement.shared = {false, trial % 3 == 2, false, trial % 3 != 1};
    const long n = arrangement.rows();
    std::vector<System> systems;
    for (long i = 0; i < arrangement.systems(); ++i) {
      const long owner = arrangement.matrix_of(i);
      systems.push_back(owner < i ? systems[owner]
                                  : gallery::make_system(gallery::family(i % 3 == 2 ? "Poisson" : "random"),
                                                         n, kind, random()));
      System& system = systems.back();
      system.x.clear();
      system.f = gallery::random_vector(n, kind, random());
      if (i % 4 == 1) std::fill_n(system.f.begin() + n / 2 - 5, 50, 0);
    }
    const std::vector<Answer> answers = solve(target, arrangement, systems);
    for (long i = 0; i < arrangement.systems(); ++i) {
      const Answer alone = solve(target, systems[i]);
      ASSERT_EQ(answers[i].status, alone.status) << arrangement << ", system " << i;
      ASSERT_TRUE(alone.status != Status::Ok || same_bits(answers[i].x, alone.x))
          << arrangement << ", system " << i;
    }
  }
}

TEST_P(LongChains, SuitEveryFormAndOrderOfAxes) {
  std::mt19937_64 random(43 + testing::GTEST_FLAG(random_seed));
  for (int trial = 0; trial < 40; ++trial) {
    Arrangement arrangement{.extent = {4097 + static_cast<long>(random() % 3000), 3, 2, 1},
                            .halo = trial % 3,
                            .in_place = trial % 2 == 0};
    std::ranges::shuffle(arrangement.order, random);
    arrangement.form = random_form(random, arrangement);
    ASSERT_TRUE(solves_form(target, gallery::family("random"), arrangement, trial));
  }
}

}  // namespace
