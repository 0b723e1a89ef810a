// How fast is the host's path, on the threads that OMP_NUM_THREADS gives it?
#include <support/compare.hpp>
#include <support/workload.hpp>
#include <trispike/plan.hpp>

namespace {

using namespace perf;
using Host = Kokkos::DefaultHostExecutionSpace;
using Work = Workload<Host, double>;

/// Thomas's algorithm on contiguous systems. A ring takes a second right-hand side, by Sherman and Morrison.
void thomas_loop(const Work& work, double* upper, double* spike) {
  const std::int64_t n = work.shape.rows;
  for (std::int64_t first = 0; first < n * work.shape.systems; first += n) {
    const double *a = &work.a(first), *b = &work.b(first), *c = &work.c(first), *f = &work.f(first);
    double* const x = &work.x(first);
    // In a ring, the last unknown is set aside: x = g + spike * last.
    const std::int64_t rows = work.shape.periodic ? n - 1 : n;
    double u = 0, y = 0, s = 1;
    for (std::int64_t i = 0; i < rows; ++i) {
      const double inverse = 1 / (b[i] - a[i] * u);
      upper[i] = u = c[i] * inverse;
      x[i] = y = (f[i] - a[i] * y) * inverse;
      if (rows < n) spike[i] = s = -a[i] * s * inverse;
    }
    for (std::int64_t i = rows - 2; i >= 0; --i) x[i] = y = x[i] - upper[i] * y;
    if (rows == n) continue;
    s = 1;
    for (std::int64_t i = rows - 1; i >= 0; --i) spike[i] = s = spike[i] - upper[i] * s;
    x[rows] = (f[rows] - a[rows] * x[rows - 1] - c[rows] * x[0]) /
              (b[rows] + a[rows] * spike[rows - 1] + c[rows] * spike[0]);
    for (std::int64_t i = 0; i < rows; ++i) x[i] += spike[i] * x[rows];
  }
}

/// The time of one of many calls in a row.
template <class Call>
double seconds_a_call(const Call& call) {
  constexpr int calls = 200;
  return median_seconds({"",
                         [&] {
                           for (int i = 0; i < calls; ++i) call();
                         }}) /
         calls;
}

/// The counter x_Thomas is the time, less that of an empty Kokkos launch, over that of a Thomas loop.
void add_small_call(const Case& shape) {
  add_benchmark("cpu_small/double/" + shape.name(), [=](benchmark::State& state) {
    const Work work(shape);
    const auto A = work.matrix();
    const auto f = work.table(work.f), x = work.table(work.x);
    const Host host;
    trispike::Plan plan(host, A, x);
    const double seconds = seconds_a_call(
        [&] { shape.periodic ? plan.solve(host, periodic(A), f, x) : plan.solve(host, A, f, x); });
    if (!plan.report(host).ok() || work.backward_error() > 30) return fail(state, "a wrong answer");
    std::vector<double> scratch(2 * shape.rows);
    const double thomas = seconds_a_call([&] {
      thomas_loop(work, scratch.data(), scratch.data() + shape.rows);
      benchmark::ClobberMemory();
    });
    if (work.backward_error() > 30) return fail(state, "a wrong answer from the Thomas loop");
    const std::string label = "empty";
    const double launch = seconds_a_call(
        [&] { Kokkos::parallel_for(label, Kokkos::RangePolicy<Host>(host, 0, 1), [](int /*i*/) {}); });
    report_time(state, seconds);
    state.counters["launch_us"] = 1e6 * launch;
    state.counters["x_Thomas"] = (seconds - launch) / thomas;
  });
}

/// Along each axis of a grid: a matrix for each line, and one for all, as chains and as rings.
void add_grid(std::int64_t side, int dimensions) {
  const std::int64_t systems = dimensions == 2 ? side : side * side;
  for (int axis = 0; axis < dimensions; ++axis) {
    Case shape{
        .rows = side, .systems = systems, .interleaved = axis > 0, .planes = axis == 1 ? systems / side : 1};
    compare("cpu_grid", Type::Double, shape, Where::Host);
    shape.shared = true;
    compare("cpu_grid", Type::Double, shape, Where::Host);
    shape.corners = shape.periodic = true;
    compare("cpu_grid", Type::Double, shape, Where::Host);
  }
}

}  // namespace

void perf::register_benchmarks() {
  constexpr std::int64_t total = 6'000'000;
  for (const Type type : all_types) {
    for (const Matrix matrix : {Matrix::dominant, Matrix::Poisson, Matrix::random})
      compare("cpu_long", type, {matrix, total}, Where::Host);
    for (const double shift : {0.1, 0.01})
      compare("cpu_long", type, {.matrix = Matrix::diffusion, .rows = total, .shift = shift}, Where::Host);
    compare("cpu_long", type, {.rows = total, .in_place = true}, Where::Host);
  }
  compare("cpu_long", Type::Double, {.rows = total, .reproducible = true}, Where::Host);
  for (const bool interleaved : {false, true}) {
    for (const std::int64_t n : {3, 5, 10, 32, 72, 128, 256, 1000, 1100, 2100})
      compare("cpu_batch", Type::Double, {Matrix::dominant, n, total / n, interleaved}, Where::Host);
    for (const std::int64_t n : {256, 1100, 2100})
      compare("cpu_batch", Type::Double, {Matrix::random, n, total / n, interleaved}, Where::Host);
  }
  compare("cpu_batch", Type::Double, {Matrix::Poisson, 50'000, total / 50'000}, Where::Host);
  add_grid(180, 3);
  add_grid(2400, 2);
  for (const std::int64_t n : {10, 30, 100, 300, 1000}) add_small_call({.rows = n});
  add_small_call({.rows = 32, .systems = 6, .corners = true, .periodic = true});
}
