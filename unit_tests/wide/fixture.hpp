// The tests that run on every execution space and scalar type.
#pragma once

#include "targets.hpp"

namespace wide_test {

class Wide : public testing::TestWithParam<Target> {
 protected:
  std::vector<System> batch(Family family, Widths widths, long steps, bool periodic, long count,
                            bool shared = false) const {
    std::vector<System> systems;
    for (long number = 0; number < count; ++number) {
      systems.push_back(make_system(family, widths, steps, periodic, kind, number + 1));
      if (shared) systems.back().entries = systems[0].entries;
    }
    return systems;
  }

  testing::AssertionResult solves(const std::vector<System>& systems, const Request& request = {}) const {
    const std::vector<Answer> answers = target.solve(systems, request);
    for (std::size_t i = 0; i < systems.size(); ++i) {
      if (auto result = keeps_contract(systems[i], answers[i], kind); !result)
        return result << "; system " << i;
    }
    return testing::AssertionSuccess();
  }

  /// With `cuts`, a system of more than eight runs is cut on any machine.
  Answer solve(const System& system, trispike::Method method = trispike::Method::DiagonalPivoting,
               bool cuts = false) const {
    return target.solve({system}, {.options = {.method = method, .reproducible = cuts}})[0];
  }

  const Target& target = GetParam();
  const Kind kind = target.kind;
};

}  // namespace wide_test
