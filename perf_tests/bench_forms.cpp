// What do the matrix forms, a Factorisation and a condition estimate cost, beside a plain solve?
//
// Counters: x_plain is the time over that of Plan::solve on the stored matrix, and x_floor over the plain
// solve's memory floor.
#include <support/workload.hpp>
#include <trispike/trispike.hpp>

namespace forms {

using Exec = Kokkos::DefaultExecutionSpace;
using Work = perf::Workload<Exec, double>;
constexpr std::int64_t total = 1 << 24;

/// Between off-diagonals of -1, this lets spikes decay in time for one pass, as the dominant workload's do.
constexpr double dominant_diagonal = 4;

struct Diagonal {
  KOKKOS_FUNCTION double operator()(std::int64_t row, std::int64_t system) const {
    return dominant_diagonal + static_cast<double>(static_cast<int>(row + system) & 255) / 256;
  }
};

/// In eps, for a matrix whose rows have sizes from 1 to 10.
template <class Matrix>
double backward_error(const Matrix& A, const Work& work) {
  const auto product = work.allocate(true);
  trispike::multiply(Exec(), A, work.table(work.x), work.table(product));
  double residual = 0, x_norm = 0;
  Kokkos::parallel_reduce(
      "residual", Work::Range(0, work.x.size()),
      KOKKOS_LAMBDA(std::int64_t i, double& most, double& largest) {
        const double own = Kokkos::abs(product(i) - work.f(i));
        most = Kokkos::max(most, own < 1 ? own : 1);
        largest = Kokkos::max(largest, Kokkos::abs(work.x(i)));
      },
      Kokkos::Max<double>(residual), Kokkos::Max<double>(x_norm));
  return residual / x_norm / Work::kind.eps();
}

void report_beside_plain(benchmark::State& state, const Work& work, double seconds) {
  const auto A = work.matrix();
  const auto f = work.table(work.f), x = work.table(work.x);
  trispike::Plan plan(Exec(), A, x);
  perf::report_time(state, seconds);
  state.counters["x_plain"] = seconds / perf::median_seconds({"", [&] { plan.solve(Exec(), A, f, x); }});
  state.counters["x_floor"] = seconds / perf::median_seconds({"", [&] { work.floor(); }});
}

template <bool Factored = false, class Make>
void add(const std::string& form, const perf::Case& shape, const Make& make_matrix) {
  perf::add_benchmark(form + "/double/" + shape.name(), [=](benchmark::State& state) {
    const Work work(shape);
    const auto A = make_matrix(work);
    const auto f = work.table(work.f), x = work.table(work.x);
    std::conditional_t<Factored, trispike::Factorisation<Exec, double>, trispike::Plan<Exec, double>> solver(
        Exec(), A, x);
    const double seconds = perf::median_seconds({"", [&] {
                                                   if constexpr (Factored) {
                                                     solver.solve(Exec(), f, x);
                                                   } else {
                                                     solver.solve(Exec(), A, f, x);
                                                   }
                                                 }});
    if (!solver.report(Exec()).ok() || !(backward_error(A, work) <= 30))
      return perf::fail(state, "a wrong answer");
    report_beside_plain(state, work, seconds);
  });
}

void add_condition(const perf::Case& shape) {
  perf::add_benchmark("condition/double/" + shape.name(), [=](benchmark::State& state) {
    const Work work(shape);
    const auto A = work.matrix();
    trispike::Analysis analysis(Exec(), A, work.table(work.x));
    bool ok = true;
    const double seconds =
        perf::median_seconds({"", [&] { ok = analysis.estimate_condition(Exec(), A).ok(); }});
    // Gershgorin's discs keep the condition number within 6, and the diagonal alone makes it 1.2 or so.
    const auto figures =
        Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), analysis.reciprocal_condition());
    for (std::size_t i = 0; i < figures.size(); ++i) ok = ok && figures(i) > 1.0 / 6 && figures(i) < 0.9;
    if (!ok) return perf::fail(state, "a wrong estimate");
    report_beside_plain(state, work, seconds);
  });
}

}  // namespace forms

void perf::register_benchmarks() {
  using namespace forms;
  const auto plain = [](const Work& work) { return work.matrix(); };
  const auto ring = [](const Work& work) {
    return periodic(trispike::symmetric(work.table(work.b), work.table(work.c)));
  };
  for (const std::int64_t n : {total, std::int64_t{72}, std::int64_t{100}, std::int64_t{1000}}) {
    for (const bool interleaved : {false, true}) {
      if (interleaved && n == total) continue;
      const Case shape{.rows = n, .systems = total / n, .interleaved = interleaved, .corners = true};
      add("transposed", shape, [](const Work& work) { return transposed(work.matrix()); });
      add("periodic", shape, [](const Work& work) { return periodic(work.matrix()); });
      add("shifted", shape, [](const Work& work) { return shifted(work.matrix(), 0.5); });
      add("constant", shape,
          [](const Work&) { return trispike::tridiagonal(-1.0, dominant_diagonal, -1.0); });
      add("functor", shape, [](const Work&) { return trispike::tridiagonal(-1.0, Diagonal{}, -1.0); });
      add("diffusion", shape, [](const Work& work) { return trispike::diffusion(work.table(work.b), 1.0); });
      add<true>("factored", shape, plain);
      add_condition(shape);
      if (n == total) continue;
      Case shared = shape;
      shared.shared = true;
      add<true>("factored", shared, plain);
      add<true>("factored_periodic", shared, ring);
    }
  }
}
