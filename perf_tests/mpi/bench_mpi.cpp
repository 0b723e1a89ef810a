// How does a solve scale over 1, 2, 4, .. of the ranks that were started?
//
// Counters: communication is the microseconds that a rank spends in MPI, on average, waits included, and
// local_work the rest. x_local and x_floor are the time over that of every rank solving, or streaming, its
// rows alone.
#include <trispike/mpi.hpp>

#include <support/workload.hpp>

#ifdef TRISPIKE_HAVE_SCALAPACK
#include "scalapack.hpp"
#endif

namespace {

using perf::Case;
using Host = Kokkos::DefaultHostExecutionSpace;
constexpr int repeats = 5;

struct Group {
  MPI_Comm communicator;
  int rank, size;

  double reduced(double own, MPI_Op operation) const {
    MPI_Allreduce(MPI_IN_PLACE, &own, 1, MPI_DOUBLE, operation, communicator);
    return own;
  }

  /// The median of the slowest rank's times.
  double seconds(const perf::Contender& contender, int runs = repeats) const {
    std::vector<double> times;
    for (int run = 0; run < runs; ++run) {
      contender.prepare();
      MPI_Barrier(communicator);
      const Kokkos::Timer timer;
      contender.run();
      Kokkos::fence();
      times.push_back(reduced(timer.seconds(), MPI_MAX));
    }
    std::sort(times.begin(), times.end());
    return times[runs / 2];
  }
};

/// In eps, for rows of size 1 to 6 and systems whose x are alike in size. A batch is interleaved.
template <class Work>
double backward_error(const Group& group, const Work& work) {
  const auto on_host = [](const auto& array) {
    return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), array);
  };
  const auto a = on_host(work.a), b = on_host(work.b), c = on_host(work.c), f = on_host(work.f),
             own = on_host(work.x);
  const int step = static_cast<int>(work.shape.systems);
  const int previous = group.rank > 0 ? group.rank - 1 : MPI_PROC_NULL,
            next = group.rank + 1 < group.size ? group.rank + 1 : MPI_PROC_NULL;
  std::vector<double> x(own.size() + 2 * step);
  std::copy_n(own.data(), own.size(), &x[step]);
  MPI_Sendrecv(&x[own.size()], step, MPI_DOUBLE, next, 0, x.data(), step, MPI_DOUBLE, previous, 0,
               group.communicator, MPI_STATUS_IGNORE);
  MPI_Sendrecv(&x[step], step, MPI_DOUBLE, previous, 0, &x[step + own.size()], step, MPI_DOUBLE, next, 0,
               group.communicator, MPI_STATUS_IGNORE);
  double residual = 0, size = 0;
  for (std::size_t i = 0; i < own.size(); ++i) {
    const double error = std::abs(f(i) - a(i) * x[i] - b(i) * own(i) - c(i) * x[i + 2 * step]);
    residual = std::max(residual, std::isfinite(error) ? error : INFINITY);
    size = std::max(size, std::abs(b(i) * own(i)) + std::abs(f(i)));
  }
  return group.reduced(residual, MPI_MAX) / group.reduced(size, MPI_MAX) / Work::kind.eps();
}

template <class Exec>
void measure(benchmark::State& state, const Group& group, const Case& share) {
  const perf::Workload<Exec, double> work(share);
  const auto A = work.matrix();
  const auto f = work.table(work.f), x = work.table(work.x);
  trispike::mpi::Plan plan(Exec(), group.communicator, A, x);
  plan.solve(Exec(), A, f, x);
  const double before = plan.communication_seconds();
  const double seconds = group.seconds({"", [&] { plan.solve(Exec(), A, f, x); }});
  const double in_mpi = group.reduced(plan.communication_seconds() - before, MPI_SUM) / group.size / repeats;
  if (!plan.report(Exec()).ok() || !(backward_error(group, work) <= 30))
    return perf::fail(state, "a wrong answer");
  perf::report_time(state, seconds);
  state.counters["communication"] = 1e6 * in_mpi;
  state.counters["local_work"] = 1e6 * (seconds - in_mpi);
  trispike::Plan alone(Exec(), A, x);
  state.counters["x_local"] = seconds / group.seconds({"", [&] { alone.solve(Exec(), A, f, x); }});
  state.counters["x_floor"] = seconds / group.seconds({"", [&] { work.floor(); }});

#ifdef TRISPIKE_HAVE_SCALAPACK
  if (!std::is_same_v<Exec, Host> || share.systems > 1) return;
  const auto span = [](const auto& array) { return perf::Scalapack::Array(array.data(), array.size()); };
  perf::Scalapack scalapack(group.communicator, span(work.a), span(work.b), span(work.c), span(work.f),
                            work.x.data());
  for (const perf::Contender& peer : scalapack.contenders()) {
    perf::report_peer(state, peer.name, group.seconds(peer, 3), seconds);
    if (!(backward_error(group, work) <= 1000)) state.SetLabel("wrong: " + peer.name);
  }
#endif
}

template <class Exec>
void add(const std::string& scaling, int ranks, Case share) {
  share.corners = true;
  const std::string name =
      scaling + "/" + Exec::name() + "/ranks:" + std::to_string(ranks) + "/" + share.name();
  perf::add_benchmark(name, [=](benchmark::State& state) {
    Group group{MPI_COMM_NULL, 0, ranks};
    MPI_Comm_rank(MPI_COMM_WORLD, &group.rank);
    MPI_Comm_split(MPI_COMM_WORLD, group.rank < ranks ? 0 : 1, 0, &group.communicator);
    group.rank < ranks ? measure<Exec>(state, group, share) : perf::report_time(state, 0);
    MPI_Comm_free(&group.communicator);
  });
}

template <class Exec>
void add_scaling(std::int64_t total) {
  using perf::Matrix;
  int started = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &started);
  for (int ranks = 1; ranks <= started; ranks *= 2) {
    for (const Matrix matrix : {Matrix::dominant, Matrix::Poisson})
      add<Exec>("strong", ranks, {matrix, total / ranks});
    add<Exec>("strong", ranks, {Matrix::dominant, std::max(1024 / ranks, 1), total / 1024, true});
    add<Exec>("weak", ranks, {Matrix::dominant, total / 8});
    add<Exec>("weak", ranks, {Matrix::dominant, 128, total / 1024, true});
  }
}

}  // namespace

void perf::register_benchmarks() {
  add_scaling<Host>(1 << 23);
  if (!std::is_same_v<Kokkos::DefaultExecutionSpace, Host>)
    add_scaling<Kokkos::DefaultExecutionSpace>(1 << 24);
}
