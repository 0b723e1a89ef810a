// Times one build of a kernel, outside the library, on the benchmarks' workloads.
#pragma once

#include <support/workload.hpp>
#include <trispike/detail/launch/team_solver.hpp>
#include <trispike/plan.hpp>

namespace tune {

using namespace trispike::detail;
using Exec = Kokkos::DefaultExecutionSpace;

/// Infinite if the answer is wrong, or the workspace more than a tenth of a word a row.
template <class Scalar, class Solver>
double seconds(const Solver& solver, const perf::Workload<Exec, Scalar>& work) {
  const MatrixOperands matrix = operands_of<Scalar>(work.matrix());
  const Operand f = operand_of(work.table(work.f)), x = operand_of(work.table(work.x));
  const Kokkos::View<trispike::Status*> status("status", work.shape.systems);
  const Indexing indexing(checked_shape({"trispike_tune"}, matrix, x, {}), x);
  Problem<Scalar> problem = indexing.problem(indexing.sources<Scalar>(matrix), {}, f, x, status.data());
  Batch batch = join_axes(problem, PlainForm{});
  batch.interleaved = work.shape.interleaved;
  const Kokkos::View<char*> workspace("workspace", solver.workspace_bytes(batch));
  if (workspace.size() > work.x.size() * sizeof(Scalar) / 10) return INFINITY;
  const Grid grid = solver.cut(batch);
  work.copy_f_to_x();
  const double time = perf::median_seconds(
      {"", [&] { solver.enqueue(Exec(), problem, {}, batch, grid, work.shape.method, workspace.data()); }});
  return work.backward_error() <= 30 ? time : INFINITY;
}

}  // namespace tune
