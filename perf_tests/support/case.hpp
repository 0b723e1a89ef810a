// What a benchmark solves, how it is timed, and how the figures are reported.
#pragma once

#include <benchmark/benchmark.h>

#include <cstdint>
#include <functional>
#include <string>
#include <trispike/options.hpp>

namespace perf {

/// With U uniform on (-1, 1): (U, 3.5 + U/2, U); (-1, 2, -1); (U, U, U); (-1, 2 + Case::shift, -1).
enum class Matrix { dominant, Poisson, random, diffusion };

struct Case {
  Matrix matrix = Matrix::dominant;
  std::int64_t rows = 0;
  std::int64_t systems = 1;
  bool interleaved = false;  ///< Whether neighbouring systems, not rows, are neighbours in memory
  bool shared = false;       ///< Whether all systems have one matrix
  bool in_place = false;
  bool corners = false;  ///< Whether the unused ends of the off-diagonals are like their other entries
  trispike::Method method = trispike::Method::DiagonalPivoting;
  double shift = 0;
  bool periodic = false;  ///< Whether those ends are the corners of a ring
  /// Interleaved systems come in this many groups, one after another, as along the middle axis of a grid.
  std::int64_t planes = 1;
  bool reproducible = false;
  bool one_shot =
      false;  ///< Whether trispike::solve is timed, with its allocation and its report, and not a plan
  bool logged = false;  ///< Whether each solve is added to a FailureLog

  std::string name() const;
};

/// A way to solve a case. `prepare` restores what `run` overwrites, and is not timed.
struct Contender {
  std::string name;
  std::function<void()> run;
  std::function<void()> prepare = [] {};
};

/// The median time from a call until its work is complete, over a tenth of a second of calls.
double median_seconds(const Contender& contender);

/// Registers a benchmark whose body calls report_time once.
void add_benchmark(const std::string& name, const std::function<void(benchmark::State&)>& body);
void report_time(benchmark::State& state, double seconds);
/// Adds the counter "vs_NAME": how many times faster than that peer.
void report_peer(benchmark::State& state, const std::string& name, double peer_seconds, double seconds);
/// Marks the benchmark as failed, and makes the program's exit status say so.
void fail(benchmark::State& state, const std::string& reason);

/// Each benchmark program defines this.
void register_benchmarks();
/// Runs those that the arguments choose, and gives the exit status.
int run(int argc, char** argv);

}  // namespace perf
