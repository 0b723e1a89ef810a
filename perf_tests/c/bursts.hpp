// Times small calls. The contenders take turns in short bursts, so that a change in the machine's speed
// affects all alike.
#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <support/case.hpp>
#include <vector>

namespace perf {

/// Solves so many times, and tells whether all solves succeeded.
using Burst = std::function<bool(int64_t repeats)>;

template <class Solve>
Burst burst_of(const Solve& solve) {
  return [=](int64_t repeats) {
    bool ok = true;
    for (int64_t i = 0; i < repeats; ++i) ok = solve() && ok;
    return ok;
  };
}

inline double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

/// The counters are the median seconds of the first contender's solve, and the median ratio of each other's
/// to that.
inline void compare(benchmark::State& state, const std::vector<std::pair<std::string, Burst>>& contenders,
                    int64_t repeats) {
  std::vector<std::vector<double>> figures(contenders.size());
  for ([[maybe_unused]] auto iteration : state) {
    for (std::size_t i = 0; i < contenders.size(); ++i) {
      const auto start = std::chrono::steady_clock::now();
      if (!contenders[i].second(repeats)) return perf::fail(state, "a solve failed");
      const double seconds =
          std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / repeats;
      figures[i].push_back(i == 0 ? seconds : seconds / figures[0].back());
    }
  }
  for (std::size_t i = 0; i < contenders.size(); ++i)
    state.counters[contenders[i].first] = median(figures[i]);
}

}  // namespace perf
