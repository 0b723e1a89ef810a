// The GPU's kernels with a concurrent thread for each partition, so that a missing barrier fails.
#include <support/call_views.hpp>
#include <support/fiber_team.hpp>
#include <support/forms.hpp>

#include "fiber_targets.hpp"

namespace {

using namespace support;
using trispike::Method;

std::vector<Target> fiber_targets() {
  std::vector<Target> all;
  for_each_built_scalar([&]<class Scalar>() {
    for (const Target& target : fiber_targets_of<Scalar>()) all.push_back(target);
  });
  return all;
}

class Teams : public OnTarget {
 protected:
  /// Some tiles pass the guard and some take the fallback; one value is near overflow. The answers must be
  /// right, and the same in whichever order the threads run.
  void tour(const Arrangement& arrangement,
            const char* family = "dominant with a stretch of (1, 1, 1)") const {
    auto systems = make_batch(gallery::family(family), arrangement, kind);
    if (!arrangement.shared[1])
      systems.back() = make_batch(gallery::family("dominant"), arrangement, kind).back();
    systems.back().x[1] = kind.round(kind.max() / 64);
    gallery::set_solution(systems.back(), systems.back().x, kind);
    std::vector<Answer> answers[2];
    for (const bool reversed : {false, true}) {
      Fibers::reversed = reversed;
      answers[reversed] = solve(target, arrangement, systems);
    }
    for (std::size_t i = 0; i < systems.size(); ++i) {
      ASSERT_TRUE(keeps_contract(systems[i], answers[0][i], kind)) << arrangement;
      ASSERT_TRUE(same_bits(answers[0][i].x, answers[1][i].x)) << arrangement;
    }
  }
};

INSTANTIATE_TEST_SUITE_P(, Teams, testing::ValuesIn(fiber_targets()),
                         [](const auto& parameter) { return parameter.param.name; });

TEST_P(Teams, SolveOneMatrixASystem) {
  for (const long n : {3, 5, 72, 1000, 2500}) {
    for (const Method method : all_methods) {
      tour({.extent = {n, 5, 1, 1}, .options = {.method = method}});
      tour({.extent = {n, 5, 1, 1}, .options = {.method = method}, .order = {1, 0, 2, 3}, .in_place = true});
    }
  }
}

TEST_P(Teams, SolveALongSystemInOnePassOrTwo) { tour({.extent = {20000, 2, 1, 1}}); }

TEST_P(Teams, SolveSeveralRightHandSides) {
  tour({.extent = {2040, 3, 1, 1}, .shared = {false, true}, .in_place = true}, "dominant");
}

TEST_P(Teams, SolveMatrixForms) {
  const Form ring{
      Trait::Periodic | Trait::Pinned, {Given::constant, Given::array, Given::functor, Given::array}, 3};
  for (const Form& form :
       {ring, Form{Trait::Periodic}, Form{Trait::Periodic | Trait::Symmetric | Trait::Diffusion}}) {
    for (const auto& order : {std::array{0, 1, 2, 3}, {1, 0, 2, 3}}) {
      Fibers::reversed = order[0] == 1;
      EXPECT_TRUE(solves_form(target, gallery::family("dominant with a stretch of (1, 1, 1)"),
                              {.extent = {2500, 3, 1, 1}, .order = order, .form = form}));
    }
  }
}

TEST_P(Teams, SolveSystemsFromTheirBegins) {
  for (const int n : {72, 2500}) {
    for (const auto& order : {std::array{0, 1, 2, 3}, {1, 0, 2, 3}})
      tour({.extent = {n, 4, 1, 1},
            .order = order,
            .lengths = {n, 0, n - 9, n / 2},
            .begins = {0, n, 9, n / 3}});
  }
}

TEST(Shares, OfARankTakeTheirEndsFromTheRanks) {
  for_each_built_scalar([]<class Scalar>() {
    for (const long n : {381, 512}) {
      for (const auto& order : {std::array{0, 1, 2, 3}, {1, 0, 2, 3}}) {
        EXPECT_TRUE(solves_form(
            share_target_of<Scalar>(), gallery::family("dominant"),
            {.extent = {n, 5, 1, 1}, .order = order, .in_place = true, .form = {Trait::Periodic}}));
      }
    }
  });
}

TEST(FiberTeam, ShowsAMissingBarrierAndThreadsThatDisagree) {
  const auto neighbours_seen = [](bool with_barrier) {
    std::vector<int> written(64);
    int seen = 0;
    FiberTeam::run(64, 32, false, [&](const FiberTeam& team) {
      written[team.team_rank()] = 1;
      with_barrier ? team.team_barrier() : team.warp_barrier();
      seen += written[(team.team_rank() + 1) % 64];
    });
    return seen;
  };
  EXPECT_EQ(neighbours_seen(true), 64);
  EXPECT_EQ(neighbours_seen(false), 63);
  EXPECT_THROW(FiberTeam::run(2, 32, false,
                              [](const FiberTeam& team) {
                                if (team.team_rank() == 0) team.team_barrier();
                              }),
               std::logic_error);
}

}  // namespace
