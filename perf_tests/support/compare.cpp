#include "compare.hpp"

#include <trispike/failure_log.hpp>
#include <trispike/solve.hpp>

#include "peers.hpp"

namespace perf {
namespace {

template <class Exec, class Scalar>
void measure(benchmark::State& state, const Case& shape, Where where) {
  const Exec exec;
  const Workload<Exec, Scalar> work(shape);
  const auto matrix = trispike::tridiagonal(work.grid(work.a), work.grid(work.b), work.grid(work.c));
  const auto x = work.grid(work.x), f = shape.in_place ? x : work.grid(work.f);
  trispike::Plan plan(exec, matrix, x, {.method = shape.method, .reproducible = shape.reproducible});
  Contender ours{"TriSpike", [&] {
                   shape.periodic ? plan.solve(exec, periodic(matrix), f, x) : plan.solve(exec, matrix, f, x);
                 }};
  trispike::Report report;
  if (shape.one_shot) ours.run = [&] { report = trispike::solve(exec, matrix, f, x); };
  const trispike::FailureLog log(exec);
  if (shape.logged) ours.run = [&, solve = ours.run] { solve(), log.add(exec, plan.status()); };
  if (shape.in_place) ours.prepare = [&] { work.copy_f_to_x(); };
  const double seconds = median_seconds(ours);

  if (!shape.one_shot) report = plan.report(exec);
  const double error = work.backward_error();
  const bool excused = work.kind.single && shape.matrix != Matrix::dominant &&
                       report.first_status == trispike::Status::NearlySingular;
  if (!report.ok() && !excused) return fail(state, to_string(report.first_status));
  if (error > 30) return fail(state, "the backward error is " + std::to_string(error) + " eps");
  report_time(state, seconds);
  state.counters["error"] = error;
  state.counters["failed"] = static_cast<double>(report.failed);
  state.counters["words"] =
      static_cast<double>(plan.workspace_bytes()) / static_cast<double>(x.size() * sizeof(Scalar));
  state.counters["x_floor"] = seconds / median_seconds({"floor", [&] { work.floor(); }});

  std::string wrong;
  for (Contender& listed : peers_of(work)) {
    const Contender peer = std::move(listed);
    report_peer(state, peer.name, median_seconds(peer), seconds);
    if (work.backward_error() > 1000) wrong += (wrong.empty() ? "wrong: " : ", ") + peer.name;
  }
  state.SetLabel(wrong);
  if (where == Where::DefaultSpaceBesideLapack && !std::is_same_v<Exec, Kokkos::DefaultHostExecutionSpace>) {
    const Kokkos::View<Scalar*, Kokkos::HostSpace> host_x("x", x.size());
    report_peer(state, "LAPACK", median_seconds(lapack_contender(work, host_x)), seconds);
  }
}

template <class Scalar>
void add(const std::string& group, const Case& shape, Where where) {
  if constexpr (trispike::detail::is_built<Scalar>) {
    const auto run = where == Where::Host ? measure<Kokkos::DefaultHostExecutionSpace, Scalar>
                                          : measure<Kokkos::DefaultExecutionSpace, Scalar>;
    add_benchmark(group + "/" + gallery::kind_of<Scalar>().name() + "/" + shape.name(),
                  [=](benchmark::State& state) { run(state, shape, where); });
  }
}

}  // namespace

void compare(const std::string& group, Type type, const Case& shape, Where where) {
  constexpr std::array adders{add<double>, add<float>, add<Kokkos::complex<double>>,
                              add<Kokkos::complex<float>>};
  adders.at(static_cast<int>(type))(group, shape, where);
}

}  // namespace perf
