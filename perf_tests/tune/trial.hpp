// Times one build of a kernel, outside the library, on the benchmarks' workloads.
#pragma once

#include <support/workload.hpp>
#include <trispike/detail/dispatch/shared_solver.hpp>
#include <trispike/plan.hpp>

namespace tune {

using namespace trispike::detail;
using Exec = Kokkos::DefaultExecutionSpace;

/// Nothing if the kernel cannot take the workload on this device, or only with a workspace of more than
/// 0.3 words a row; infinite if the answer is wrong. `Factor` is the kernel whose factors the solver
/// replays, if it does.
template <class Solver, class Factor, class Scalar>
std::optional<double> seconds(int threads, const perf::Workload<Exec, Scalar>& work) {
  const MatrixOperands matrix = operands_of<Scalar>(work.matrix());
  const Operand f = operand_of(work.table(work.f)), x = operand_of(work.table(work.x));
  const Kokkos::View<trispike::Status*> status("status", work.shape.systems);
  const Indexing indexing(checked_shape({"trispike_tune"}, matrix, x, {}), x);
  Problem<Scalar> problem =
      make_problem(indexing, make_sources<Scalar>(indexing, matrix), {}, f, x, status.data());
  Batch batch = join_axes(problem, PlainForm{});
  batch.interleaved = work.shape.interleaved;
  constexpr bool replays = !std::is_void_v<Factor>;
  KernelSet set{{}, replays, false, tip_level_limits<Scalar>, true};
  KernelLimits& limits = set.kernels.entries[static_cast<int>(Solver::own_kind)];
  limits = Solver::limits_on(Exec());
  limits.tuning.threads = threads;
  if constexpr (replays)
    set.kernels.entries[static_cast<int>(KernelKind::columns)] = Factor::limits_on(Exec());
  const std::optional<KernelChoice> tried = try_kernel(Solver::own_kind, batch, set);
  if (!tried || tried->workspace_bytes > work.x.size() * sizeof(Scalar) * 3 / 10) return std::nullopt;
  const KernelChoice choice = *tried;
  const Kokkos::View<char*> memory("workspace", choice.workspace_bytes);
  const Workspace workspace{memory.data(), memory.size()};
  const Elimination elimination = elimination_for(work.shape.method, false);
  std::function<void()> run;
  if constexpr (replays) {
    run = [&] {
      factor_and_replay<Factor, Solver>(Exec(), problem, PlainForm{}, set, choice, elimination, workspace);
    };
  } else {
    run = [&] { Solver::enqueue(Exec(), problem, {}, choice, elimination, workspace); };
  }
  try {
    run();
  } catch (const std::runtime_error& refusal) {
    // The schedule knows CUDA's limits, and only guesses those of other back ends.
    std::fprintf(stderr, "trispike_tune: skipping a launch: %s\n", refusal.what());
    return std::nullopt;
  }
  work.copy_f_to_x();
  const double time = perf::median_seconds({"", run});
  return work.backward_error() <= 30 ? time : INFINITY;
}

}  // namespace tune
