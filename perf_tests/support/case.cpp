#include "case.hpp"

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <sstream>

#include "memory.hpp"

namespace perf {

std::string Case::name() const {
  const char* const matrices[] = {"dominant", "Poisson", "random"};
  const char* const methods[] = {"", "/Givens", "/SpikeCR", "/Monotone"};
  std::string text = matrix == Matrix::diffusion ? (std::ostringstream() << "D" << shift).str()
                                                 : matrices[static_cast<int>(matrix)];
  if (systems > 1) text += interleaved ? "/interleaved" : "/contiguous";
  if (planes > 1) text += "/planes";
  if (periodic) text += "/periodic";
  if (shared) text += "/shared";
  if (reproducible) text += "/reproducible";
  if (one_shot) text += "/one_shot";
  if (logged) text += "/logged";
  if (in_place) text += "/in_place";
  return text + methods[static_cast<int>(method)] + "/n:" + std::to_string(rows);
}

double median_seconds(const Contender& contender) {
  std::vector<double> times;
  const Kokkos::DefaultExecutionSpace exec;
  const Kokkos::Timer total;
  while (times.size() < 3 || (times.size() < 41 && total.seconds() < 0.1)) {
    contender.prepare();
    Kokkos::fence();
    const Kokkos::Timer timer;
    contender.run();
    exec.fence();
    times.push_back(timer.seconds());
  }
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

void add_benchmark(const std::string& name, const std::function<void(benchmark::State&)>& body) {
  const auto unless_too_large = [body](benchmark::State& state) {
    try {
      body(state);
    } catch (const DoesNotFit& reason) {
      // Google Benchmark 1.7 has no other way to skip.
      state.SkipWithError(("skipped: " + std::string(reason.what())).c_str());
    }
  };
  benchmark::RegisterBenchmark(name.c_str(), unless_too_large)
      ->UseManualTime()
      ->Iterations(1)
      ->Unit(benchmark::kMicrosecond);
}

void report_time(benchmark::State& state, double seconds) {
  while (state.KeepRunning()) state.SetIterationTime(seconds);
}

void report_peer(benchmark::State& state, const std::string& name, double peer_seconds, double seconds) {
  state.counters["vs_" + name] = peer_seconds / seconds;
}

}  // namespace perf
