// Times one build of a kernel, outside the library, on the benchmarks' workloads.
#pragma once

#include <support/workload.hpp>
#include <trispike/detail/launch/shared_solver.hpp>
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
  Problem<Scalar> problem = indexing.problem(indexing.sources<Scalar>(matrix), {}, f, x, status.data());
  Batch batch = join_axes(problem, PlainForm{});
  batch.interleaved = work.shape.interleaved;
  KernelLimits limits = Solver::limits_on(Exec());
  limits.tuning.threads = threads;
  constexpr bool replays = !std::is_void_v<Factor>;
  std::optional<Grid> grid;
  std::size_t bytes = 0;
  if constexpr (replays) {
    grid = cut_for_replay(batch, Factor::limits_on(Exec()), limits);
    bytes = kept_factor_bytes(Factor::limits_on(Exec()));
  } else {
    grid = cut_rows(batch, limits);
    bytes = Levels<Scalar>::bytes(batch.count(), grid->tiles.value(),
                                  head_rows_of(*grid, limits.tuning.head_rows));
  }
  if (!grid || bytes > work.x.size() * sizeof(Scalar) * 3 / 10) return std::nullopt;
  const Kokkos::View<char*> memory("workspace", bytes);
  const Workspace<Scalar> workspace{memory.data(), bytes};
  const trispike::Method method = work.shape.method;
  const Grid cut = *grid;
  std::function<void()> run;
  if constexpr (replays) {
    run = [&] {
      factor_and_replay<Factor, Solver>(Exec(), problem, PlainForm{}, batch, cut, method, workspace);
    };
  } else {
    run = [&] { Solver::enqueue(Exec(), problem, {}, batch, cut, method, workspace); };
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
