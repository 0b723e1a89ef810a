// The candidates for one scalar type, TRISPIKE_SCALAR. The build compiles this file once for each.
#pragma once

#include <cstdio>
#include <set>
#include <tuple>

#include "trial.hpp"
#include "tune.hpp"

namespace tune {

using perf::Matrix;

/// The rows a thread of the narrower candidates, and of all that share a matrix.
template <class Scalar>
inline constexpr int few_rows = sizeof(Scalar) == 16 ? 4 : 8;

inline std::vector<perf::Case> cases_for(KernelKind kind) {
  const bool interleaved =
      kind == KernelKind::direct || kind == KernelKind::tall || kind == KernelKind::direct_replay;
  const auto of = [&](Matrix matrix, std::int64_t rows) {
    return perf::Case{matrix, rows, total_rows / rows, interleaved,
                      kind == KernelKind::columns || is_replay(kind)};
  };
  if (is_replay(kind))
    return {of(Matrix::dominant, 72), of(Matrix::dominant, 256), of(Matrix::dominant, 500)};
  if (kind == KernelKind::tall) return {of(Matrix::dominant, 1000), of(Matrix::random, 1000)};
  std::vector cases{of(Matrix::dominant, 72), of(Matrix::dominant, 256), of(Matrix::dominant, 700)};
  if (kind == KernelKind::staged) {
    for (const Matrix matrix : {Matrix::dominant, Matrix::Poisson, Matrix::random})
      cases.push_back(of(matrix, total_rows));
  } else {
    cases.insert(cases.end(), {of(Matrix::random, 256), of(Matrix::dominant, total_rows / 16)});
  }
  return cases;
}

/// A candidate that takes more workloads wins, and then the one with the least geometric mean of their times.
struct Score {
  int skipped = 0;
  double product = 1;

  bool beats(const Score& other) const {
    return std::tie(skipped, product) < std::tie(other.skipped, other.product);
  }
};

/// Prints a candidate's times, with a dash for each workload that it skips.
template <class Solver, class Factor, class Workloads>
Score print_times(int threads, const Workloads& workloads) {
  Score score;
  for (const auto& work : workloads) {
    if (const std::optional<double> time = seconds<Solver, Factor>(threads, work)) {
      std::printf(" %6.0f", 1e6 * *time);
      score.product *= 1e6 * *time;
    } else {
      std::printf(" %6s", "-");
      ++score.skipped;
    }
  }
  return score;
}

/// Prints every candidate's times as comments, and then the best entry. A candidate has the launch bounds
/// that this architecture leaves it, and is skipped if those make it the same as an earlier one.
template <class Scalar, KernelKind kind, KernelTuning... builds>
void sweep_builds(const char* kind_name) {
  using AnyForm = std::conditional_t<is_replay(kind), FactoredForm, PlainForm>;
  using Columns =
      TeamSolver<Exec, Scalar, KernelKind::columns, KernelTuning{few_rows<Scalar>, 128, 128, 256}>;
  using Factor = std::conditional_t<is_replay(kind), Columns, void>;
  std::vector<perf::Workload<Exec, Scalar>> workloads;
  std::printf("// %s, %s; microseconds for", gallery::kind_of<Scalar>().name(), kind_name);
  for (const perf::Case& shape : cases_for(kind))
    std::printf(" %s", workloads.emplace_back(shape).shape.name().c_str());
  std::string best;
  Score least{static_cast<int>(workloads.size()), 0};
  std::set<std::string> tried;
  const auto try_build = [&](auto solver) {
    using Solver = decltype(solver);
    constexpr KernelTuning build = Solver::built;
    for (int threads = 64; threads <= std::min(build.max_threads, 256); threads *= 2) {
      char entry[64];
      std::snprintf(entry, sizeof entry, "%d, %d, %d, %d, %d", build.rows, threads, build.max_threads,
                    build.resident_threads, build.head_rows);
      if (!tried.insert(entry).second) continue;
      std::printf("\n//   %-22s", entry);
      const Score score = print_times<Solver, Factor>(threads, workloads);
      if (std::isinf(score.product) || !score.beats(least)) continue;
      least = score;
      best = entry;
    }
  };
  (try_build(TeamSolver<Exec, Scalar, kind, builds, AnyForm>{}), ...);
  if (best.empty()) {
    std::printf("\n// No candidate suits this device, so the default stays.\n");
    return;
  }
  std::printf("\nTRISPIKE_TUNE(%zu, %zu, %s, %s);\n", sizeof(Scalar), sizeof(RealOf<Scalar>), kind_name,
              best.c_str());
}

/// Few rows a thread with many threads resident, against twice the rows with the registers that they need.
template <class Scalar>
void sweep() {
  constexpr int few = few_rows<Scalar>, many = 2 * few, heads = 256;
  constexpr int most = sizeof(Scalar) == 4 ? 512 : 256, team = sizeof(Scalar) == 4 ? 128 : 64;
  constexpr KernelTuning narrow{few, 0, 512, 512, heads}, wide{many, 0, most, most, heads};
  sweep_builds<Scalar, KernelKind::staged, KernelTuning{few, 0, 128, 512, heads},
               KernelTuning{many, 0, team, most, heads}>("staged");
  sweep_builds<Scalar, KernelKind::direct, narrow, wide>("direct");
  sweep_builds<Scalar, KernelKind::tall, narrow, wide>("tall");
  sweep_builds<Scalar, KernelKind::columns, KernelTuning{few, 0, 128, 256, heads},
               KernelTuning{few, 0, 128, 384, heads}>("columns");
  sweep_builds<Scalar, KernelKind::staged_replay, KernelTuning{few, 0, 128, 512, heads},
               KernelTuning{few, 0, 128, 768, heads}, KernelTuning{few, 0, 128, 1024, heads}>(
      "staged_replay");
  sweep_builds<Scalar, KernelKind::direct_replay, narrow, KernelTuning{few, 0, 256, 768, heads},
               KernelTuning{few, 0, 1024, 1024, heads}>("direct_replay");
}

template void sweep<TRISPIKE_SCALAR>();

}  // namespace tune
