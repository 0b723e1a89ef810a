// A CPU takes long contiguous systems in turns, and keeps between its passes the panels whose spikes do not
// decay. Neither may change a bit of x.
#include <support/forms.hpp>

namespace {

using namespace support;
using gallery::System;
using trispike::Status;

class KeptPanels : public OnTarget {
 protected:
  void SetUp() override {
    if (target.runs_team_kernels) GTEST_SKIP() << "only a CPU keeps panels";
  }

  /// Weakly dominant rows, with stretches in which spikes are cut or rows must be exchanged.
  System mixed_system(long n, std::mt19937_64& random) const {
    System system = gallery::make_system(gallery::family("Poisson"), n, kind, random());
    for (long i = 0; i < n; ++i) system.b[i] = kind.round(system.b[i] * (1 + 0x1p-12));
    const auto change = random() % 5;
    const long first = static_cast<long>(random() % n), end = std::min(n, first + 3000);
    for (long i = first; i < end; ++i) {
      if (change == 0) system.b[i] *= 2;
      if (change == 1) system.b[i] /= 4;
      if (change == 2) system.f[i] = kind.round(kind.max() * 0x1p-16);
    }
    return system;
  }
};

INSTANTIATE_TEST_SUITE_P(, KeptPanels, testing::ValuesIn(targets()),
                         [](const auto& parameter) { return parameter.param.name; });

TEST_P(KeptPanels, OfLongSystemsGiveTheBitsOfAnInterleavedBatch) {
  std::mt19937_64 random(51 + testing::GTEST_FLAG(random_seed));
  for (const auto& [n, count] : {std::pair{4100L, 150L}, {9001L, 70L}, {30011L, 27L}}) {
    std::vector<System> systems(count);
    for (System& system : systems) system = mixed_system(n, random);
    const Extents extent{n, count, 1, 1};
    const std::vector<Answer> interleaved = solve(target, {.extent = extent, .order = {1, 0, 2, 3}}, systems);
    for (const bool in_place : {false, true}) {
      const std::vector<Answer> answers = solve(target, {.extent = extent, .in_place = in_place}, systems);
      for (long i = 0; i < count; ++i) {
        ASSERT_TRUE(keeps_contract(systems[i], answers[i], kind)) << n << " rows, system " << i;
        ASSERT_EQ(answers[i].status, interleaved[i].status) << n << " rows, system " << i;
        ASSERT_TRUE(answers[i].status != Status::Ok || same_bits(answers[i].x, interleaved[i].x))
            << n << " rows, system " << i;
      }
    }
  }
}

TEST_P(KeptPanels, OfLongSystemsSuitEveryFormAndOrderOfAxes) {
  std::mt19937_64 random(52 + testing::GTEST_FLAG(random_seed));
  for (int trial = 0; trial < 16; ++trial) {
    Arrangement arrangement{.extent = {24001 + static_cast<long>(random() % 3000), 3, 2, 2},
                            .halo = trial % 3,
                            .in_place = trial % 2 == 0};
    std::shuffle(arrangement.order.begin() + 1, arrangement.order.end(), random);
    arrangement.shared[1 + trial % 3] = trial % 4 == 0;
    arrangement.form = random_form(random, arrangement);
    ASSERT_TRUE(solves_form(target, gallery::family("Poisson"), arrangement, trial));
  }
}

}  // namespace
