// Times one build of a kernel, outside the library, on the benchmarks' workloads.
#pragma once

#include <support/workload.hpp>
#include <trispike/detail/launch/shared_solver.hpp>
#include <trispike/plan.hpp>

namespace tune {

using namespace trispike::detail;
using Exec = Kokkos::DefaultExecutionSpace;

/// Infinite if the kernel cannot take the workload, the answer is wrong, or the workspace is more than a
/// tenth of a word a row. `Factor` is the kernel whose factors the solver replays, if it does.
template <class Factor, class Scalar, class Solver>
double seconds(const Solver& solver, const perf::Workload<Exec, Scalar>& work) {
  const MatrixOperands matrix = operands_of<Scalar>(work.matrix());
  const Operand f = operand_of(work.table(work.f)), x = operand_of(work.table(work.x));
  const Kokkos::View<trispike::Status*> status("status", work.shape.systems);
  const Indexing indexing(checked_shape({"trispike_tune"}, matrix, x, {}), x);
  Problem<Scalar> problem = indexing.problem(indexing.sources<Scalar>(matrix), {}, f, x, status.data());
  Batch batch = join_axes(problem, PlainForm{});
  batch.interleaved = work.shape.interleaved;
  using Shared = SharedSolver<Scalar, Factor>;
  constexpr bool replays = !std::is_void_v<Factor>;
  std::size_t bytes = solver.workspace_bytes(batch);
  if constexpr (replays) bytes = Shared::workspace_bytes;
  if (bytes > work.x.size() * sizeof(Scalar) / 10) return INFINITY;
  const Kokkos::View<char*> memory("workspace", bytes);
  const Workspace<Scalar> workspace{memory.data(), bytes};
  const Grid grid = solver.cut(batch);
  const trispike::Method method = work.shape.method;
  std::function<void()> run;
  if constexpr (replays) {
    run = [&] { Shared::enqueue(solver, Exec(), problem, PlainForm{}, batch, method, workspace); };
  } else {
    run = [&] { solver.enqueue(Exec(), problem, {}, batch, grid, method, workspace); };
  }
  work.copy_f_to_x();
  const double time = perf::median_seconds({"", run});
  return work.backward_error() <= 30 ? time : INFINITY;
}

}  // namespace tune
