// Systems that start at rows of their own, in every kernel. All other rows hold NaN.
#include <gallery/judge.hpp>
#include <support/forms.hpp>

namespace {

using namespace support;
using gallery::System;
using trispike::Status;

TRISPIKE_ON_EVERY_TARGET(Begins);

/// In some batches most systems have the same begin, so that whole packs do.
Arrangement arrangement_with_begins(std::mt19937_64& random) {
  const auto below = [&](long end) { return static_cast<int>(random() % end); };
  Arrangement arrangement = random_arrangement(random);
  arrangement.shared = {};
  arrangement.options.reproducible = below(6) == 0;
  arrangement.lengths.clear();
  const int n = static_cast<int>(arrangement.rows()), usual_begin = below(3) == 0 ? below(n / 4 + 1) : -1;
  for (long number = 0; number < arrangement.systems(); ++number) {
    const int begin = usual_begin >= 0 && below(20) > 0 ? usual_begin : below(n + 1);
    arrangement.begins.push_back(begin);
    arrangement.lengths.push_back(below(3) == 0 ? n - begin : below(n - begin + 1));
  }
  return arrangement;
}

/// The arrangement, as far as the target can take it.
Arrangement for_target(const Target& target, Arrangement arrangement) {
  if (target.plays_teams) arrangement.options.reproducible = false;
  return arrangement;
}

TEST_P(Begins, GiveASystemTheAnswerOfItsRowsAlone) {
  std::mt19937_64 random(28 + testing::GTEST_FLAG(random_seed));
  for (int trial = 0; trial < 150; ++trial) {
    Arrangement arrangement = for_target(target, arrangement_with_begins(random));
    const std::vector<System> systems = make_batch(gallery::family("dominant"), arrangement, kind, trial);
    const std::vector<Answer> answers = solve(target, arrangement, systems);
    for (std::size_t number = 0; number < systems.size(); number += 1 + systems.size() / 10) {
      const Answer alone = solve(target, systems[number], arrangement.options.method);
      ASSERT_EQ(answers[number].status, Status::Ok) << number << ", " << arrangement;
      ASSERT_LE(gallery::forward_error(answers[number].x, alone.x), 30 * kind.eps())
          << number << ", " << arrangement;
    }
  }
}

TEST_P(Begins, ChangeNoBitAndNoStatus) {
  std::mt19937_64 random(29 + testing::GTEST_FLAG(random_seed));
  for (int trial = 0; trial < 300; ++trial) {
    const gallery::Family& family = gallery::families()[random() % gallery::families().size()];
    Arrangement arrangement = for_target(target, arrangement_with_begins(random));
    if (target.runs_team_kernels && arrangement.rows() > 512 && !arrangement.options.reproducible) continue;
    const std::vector<System> systems = make_batch(family, arrangement, kind, trial);
    const std::vector<Answer> found = solve(target, arrangement, systems);
    arrangement.begins.clear();
    const std::vector<Answer> expected = solve(target, arrangement, systems);
    for (std::size_t number = 0; number < systems.size(); ++number) {
      ASSERT_EQ(found[number].status, expected[number].status) << family.name << ", " << arrangement;
      ASSERT_TRUE(found[number].status != Status::Ok || same_bits(found[number].x, expected[number].x))
          << number << " of " << family.name << ", " << arrangement;
    }
  }
}

TEST_P(Begins, SuitEveryForm) {
  std::mt19937_64 random(30 + testing::GTEST_FLAG(random_seed));
  for (int trial = 0; trial < 600; ++trial) {
    const gallery::Family& family = gallery::families()[random() % gallery::families().size()];
    Arrangement arrangement = for_target(target, arrangement_with_begins(random));
    arrangement.form = random_form(random, arrangement);
    if (arrangement.form.is(Trait::Periodic)) arrangement.short_off_diagonals = false;
    ASSERT_TRUE(solves_form(target, family, arrangement, trial));
  }
}

TEST_P(Begins, SuitSystemsOfManyTiles) {
  constexpr int n = 160000;
  for (const char* name :
       {"dominant", "Poisson with Dirichlet rows", "dominant with a stretch of (1, 1, 1)"}) {
    for (const auto& order : {std::array{0, 1, 2, 3}, {1, 0, 2, 3}}) {
      EXPECT_TRUE(solves_form(target, gallery::family(name),
                              {.extent = {n, 5, 1, 1},
                               .order = order,
                               .in_place = order[0] == 0,
                               .lengths = {n - 1, 0, 4096, 77777, 20},
                               .begins = {1, n, n - 4096, 5003, 99999}}));
    }
  }
}

TEST_P(Begins, OutOfRangeFailTheirSystemAlone) {
  for (const int n : {40, 5000}) {
    Arrangement arrangement{
        .extent = {n, 6, 1, 1}, .lengths = {0, n - 3, 0, 7, 0, 0}, .begins = {-1, 3, 5, 9, n, n + 1}};
    const std::vector<System> systems = make_batch(gallery::family("dominant"), arrangement, kind);
    arrangement.lengths = {4, n - 3, -1, 7, 1, 0};
    const std::vector<Answer> answers = solve(target, arrangement, systems);
    for (const int bad : {0, 2, 4, 5}) EXPECT_EQ(answers[bad].status, Status::InvalidArgument) << bad;
    for (const int good : {1, 3}) EXPECT_TRUE(is_solved(systems[good], answers[good], kind));
  }
}

}  // namespace
