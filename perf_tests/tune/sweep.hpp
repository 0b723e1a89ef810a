// The candidates for one scalar type, TRISPIKE_SCALAR. The build compiles this file once for each.
#pragma once

#include <cstdio>
#include <set>

#include "trial.hpp"
#include "tune.hpp"

namespace tune {

using perf::Matrix;

/// Workloads that spend their time in kernels of this kind.
inline std::vector<perf::Case> cases_for(KernelKind kind) {
  const bool interleaved = kind == KernelKind::lean_direct || kind == KernelKind::direct;
  const auto of = [&](Matrix matrix, std::int64_t rows) {
    return perf::Case{matrix, rows, total_rows / rows, interleaved};
  };
  if (kind == KernelKind::tiny) return {of(Matrix::dominant, 3), of(Matrix::random, 4)};
  const std::int64_t longest = interleaved ? total_rows / 64 : total_rows;
  if (kind == KernelKind::lean_staged || kind == KernelKind::lean_direct)
    return {of(Matrix::dominant, 2100), of(Matrix::dominant, 5000), of(Matrix::dominant, longest)};
  return {of(Matrix::dominant, 72), of(Matrix::dominant, 256), of(Matrix::random, 256),
          of(Matrix::random, longest)};
}

/// The entry of one kind with the least product of times so far.
struct Best {
  std::string entry;
  double product = INFINITY;
};

/// Prints the times of a tuning's kernels as comments, for each team size. An entry has the launch bounds
/// that this architecture leaves it.
template <class Scalar, const Tuning& tuning>
void try_tuning(ByKind<Best>& best) {
  using Built = Candidate<Scalar, tuning>;
  for (int kind = 0; kind < kernel_kinds; ++kind) {
    std::vector<perf::Workload<Exec, Scalar>> workloads;
    std::printf("// %s, %s; microseconds for", gallery::kind_of<Scalar>().name(), kernel_names[kind]);
    for (const perf::Case& shape : cases_for(static_cast<KernelKind>(kind)))
      std::printf(" %s", workloads.emplace_back(shape).shape.name().c_str());
    std::set<int> tried;
    for (const int threads : {64, 128, 256}) {
      Built::threads = threads;
      const KernelTuning own = Built::on(device_traits(Exec())).kernels.entries[kind].tuning;
      if (!tried.insert(own.threads).second) continue;
      char entry[64];
      std::snprintf(entry, sizeof entry, "%d, %d, %d, %d", own.rows, own.threads, own.max_threads,
                    own.resident_threads);
      std::printf("\n//   %-20s", entry);
      double product = 1;
      for (const auto& work : workloads) {
        const double microseconds = 1e6 * seconds<Built>(work);
        std::printf(" %6.0f", microseconds);
        product *= microseconds;
      }
      if (product < best.entries[kind].product) best.entries[kind] = {entry, product};
    }
    std::printf("\n");
  }
}

/// But for the tiny one, the kernels of a candidate have `Rows` rows a thread, and `Resident` threads on a
/// multiprocessor.
template <int Bytes, int Rows, int Resident>
inline constexpr Tuning candidate = [] {
  const int staged = std::min(128, 8192 / (Bytes * Rows));
  return Tuning{{{Rows, 0, staged, Resident},
                 {Rows, 0, 256, Resident},
                 {Rows, 0, staged, Resident},
                 {Rows, 0, std::min(Resident, 512), Resident},
                 {4, 0, 64, 2 * Resident}}};
}();

/// Few rows a thread with many threads resident, against twice the rows with the registers that they need.
/// All entries get the same rows, so that short systems keep their bits in every layout.
template <class Scalar>
void sweep() {
  constexpr int bytes = sizeof(Scalar), few = bytes == 4 ? 8 : 4;
  // nvcc does not take a variable template as a constant through a reference, until its value has been used.
  static_assert(candidate<bytes, few, 512>.entries[0].rows + candidate<bytes, few, 768>.entries[0].rows +
                    candidate<bytes, 2 * few, 256>.entries[0].rows +
                    candidate<bytes, 2 * few, 512>.entries[0].rows >
                0);
  ByKind<Best> of_few, of_many;
  try_tuning<Scalar, candidate<bytes, few, 512>>(of_few);
  try_tuning<Scalar, candidate<bytes, few, 768>>(of_few);
  try_tuning<Scalar, candidate<bytes, 2 * few, 256>>(of_many);
  try_tuning<Scalar, candidate<bytes, 2 * few, 512>>(of_many);
  const auto product_of = [](const ByKind<Best>& best) {
    double product = 1;
    for (const Best& own : best.entries) product *= own.product;
    return product;
  };
  const ByKind<Best>& best = product_of(of_few) < product_of(of_many) ? of_few : of_many;
  if (std::isinf(product_of(best))) {
    std::printf("// No candidate suits this device, so the default stays.\n");
    return;
  }
  for (int kind = 0; kind < kernel_kinds; ++kind)
    std::printf("TRISPIKE_TUNE(%d, %zu, %s, %s);\n", bytes, sizeof(RealOf<Scalar>), kernel_names[kind],
                best.entries[kind].entry.c_str());
}

template void sweep<TRISPIKE_SCALAR>();

}  // namespace tune
