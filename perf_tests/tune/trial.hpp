// Times one tuning of the kernels, outside the library, on the benchmarks' workloads.
#pragma once

#include <support/workload.hpp>
#include <trispike/detail/dispatch/team_solver.hpp>
#include <trispike/plan.hpp>

namespace tune {

using namespace trispike::detail;
using Exec = Kokkos::DefaultExecutionSpace;

/// The kernels of a tuning. The team size needs no kernel of its own, so it is set at run time.
template <class Scalar, const Tuning& tuning>
struct Candidate : Kernels<Scalar, PlainForm, PlainForm, tuning> {
  static inline int threads = 0;

  static KernelSet on(const DeviceTraits& device) {
    KernelSet set = Kernels<Scalar, PlainForm, PlainForm, tuning>::on(device);
    for (KernelLimits& kernel : set.kernels.entries)
      kernel.tuning.threads = std::min(threads, kernel.tuning.max_threads);
    return set;
  }
};

/// Infinite if the device refuses a launch, or if the answer is wrong.
template <class Built, class Scalar>
double seconds(const perf::Workload<Exec, Scalar>& work) {
  const MatrixOperands matrix = operands_of<Scalar>(work.matrix());
  const Operand f = operand_of(work.table(work.f)), x = operand_of(work.table(work.x));
  const Kokkos::View<trispike::Status*> status("status", work.shape.systems);
  const Indexing indexing(checked_shape({"trispike_tune"}, matrix, x, {}), x);
  const Problem<Scalar> problem =
      make_problem(indexing, make_sources<Scalar>(indexing, matrix), {}, f, x, status.data());
  const Exec exec;
  const Kokkos::View<char*> memory(
      "workspace", workspace_for(work.shape.rows, work.shape.systems, false, Built::on(device_traits(exec))));
  const Workspace workspace{memory.data(), memory.size()};
  const auto run = [&] {
    TeamSolver<Exec, Scalar, Built, PlainForm, PlainForm>(exec, problem, {}, {},
                                                          Elimination::diagonal_pivoting, workspace)
        .enqueue();
  };
  try {
    run();
  } catch (const std::runtime_error& refusal) {
    // The schedule knows CUDA's limits, and only guesses those of other back ends.
    std::fprintf(stderr, "trispike_tune: skipping a launch: %s\n", refusal.what());
    return INFINITY;
  }
  work.copy_f_to_x();
  const double time = perf::median_seconds({"", run});
  return work.backward_error() <= 30 ? time : INFINITY;
}

}  // namespace tune
