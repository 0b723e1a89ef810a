// Is a team's call as fast as the solvers that applications write into their own kernels?
//
// As in column physics, a team brings its column into scratch, solves it there, and stores x.
#include <support/workload.hpp>
#include <trispike/in_kernel.hpp>

namespace perf {

using Exec = Kokkos::DefaultExecutionSpace;
using Member = Kokkos::TeamPolicy<Exec>::member_type;
using Column = Kokkos::View<double*, Exec::scratch_memory_space, Kokkos::MemoryUnmanaged>;
using trispike::Method;
using trispike::Status;

template <Method method>
struct TeamSolve {
  static int spare_words(int n) {
    return static_cast<int>(trispike::team_scratch_bytes<double>(n) / sizeof(double)) + 1;
  }
  KOKKOS_FUNCTION static Status solve(const Member& team, const Column& a, const Column& b, const Column& c,
                                      const Column& x, const Column& spare) {
    return trispike::team_solve<method>(team, trispike::tridiagonal(a, b, c), x, x, spare);
  }
};

struct TeamSolveOverwriting {
  static int spare_words(int /*n*/) { return 0; }
  KOKKOS_FUNCTION static Status solve(const Member& team, const Column& a, const Column& b, const Column& c,
                                      const Column& x, const Column& /*spare*/) {
    return trispike::team_solve_overwriting(team, trispike::tridiagonal(a, b, c), x);
  }
};

struct PlainThomas {
  static int spare_words(int /*n*/) { return 0; }
  KOKKOS_FUNCTION static Status solve(const Member& team, const Column& a, const Column& b, const Column& c,
                                      const Column& x, const Column& /*spare*/) {
    const int n = x.extent_int(0);
    Kokkos::single(Kokkos::PerTeam(team), [&] {
      double upper = 0, y = 0;
      for (int i = 0; i < n; ++i) {
        const double inverse = 1 / (b(i) - a(i) * upper);
        c(i) = upper = c(i) * inverse;
        x(i) = y = (x(i) - a(i) * y) * inverse;
      }
      for (int i = n - 2; i >= 0; --i) x(i) = y = x(i) - c(i) * y;
    });
    team.team_barrier();
    return Status::Ok;
  }
};

/// Parallel cyclic reduction, between two copies of the rows.
struct PlainPcr {
  static int spare_words(int n) { return 4 * n; }
  KOKKOS_FUNCTION static Status solve(const Member& team, const Column& a, const Column& b, const Column& c,
                                      const Column& x, const Column& spare) {
    struct Rows {
      double *a, *b, *c, *f;
    };
    const int n = x.extent_int(0);
    Rows from{a.data(), b.data(), c.data(), x.data()}, to{&spare(0), &spare(n), &spare(2 * n), &spare(3 * n)};
    for (int stride = 1; stride < n; stride *= 2) {
      Kokkos::parallel_for(Kokkos::TeamVectorRange(team, n), [&](int i) {
        const int below = Kokkos::max(i - stride, 0), above = Kokkos::min(i + stride, n - 1);
        const double low = -from.a[i] / from.b[below], high = -from.c[i] / from.b[above];
        to.a[i] = low * from.a[below];
        to.b[i] = from.b[i] + low * from.c[below] + high * from.a[above];
        to.c[i] = high * from.c[above];
        to.f[i] = from.f[i] + low * from.f[below] + high * from.f[above];
      });
      team.team_barrier();
      Kokkos::kokkos_swap(from, to);
    }
    Kokkos::parallel_for(Kokkos::TeamVectorRange(team, n), [&](int i) { x(i) = from.f[i] / from.b[i]; });
    team.team_barrier();
    return Status::Ok;
  }
};

template <class Solver>
struct ColumnKernel {
  const double *a, *b, *c, *f;
  double* x;
  int n, spare_words;

  KOKKOS_FUNCTION void operator()(const Member& team) const {
    const auto& scratch = team.team_scratch(0);
    const Column lower(scratch, n), diagonal(scratch, n), upper(scratch, n), column(scratch, n),
        spare(scratch, spare_words);
    const std::int64_t first = std::int64_t{n} * team.league_rank();
    Kokkos::parallel_for(Kokkos::TeamVectorRange(team, n), [&](int i) {
      lower(i) = a[first + i];
      diagonal(i) = b[first + i];
      upper(i) = c[first + i];
      column(i) = f[first + i];
    });
    team.team_barrier();
    const Status status = Solver::solve(team, lower, diagonal, upper, column, spare);
    Kokkos::parallel_for(Kokkos::TeamVectorRange(team, n),
                         [&](int i) { x[first + i] = status == Status::Ok ? column(i) : 0; });
  }
};

/// The time at the solver's best team size, or infinity if its answer is wrong.
template <class Solver>
double best_seconds(const Workload<Exec, double>& work) {
  const int n = static_cast<int>(work.shape.rows), spare_words = Solver::spare_words(n);
  const ColumnKernel<Solver> kernel{
      work.a.data(), work.b.data(), work.c.data(), work.f.data(), work.x.data(), n, spare_words};
  const bool on_host = std::is_same_v<Exec, Kokkos::DefaultHostExecutionSpace>;
  double best = INFINITY;
  for (const int threads : on_host ? std::vector{1} : std::vector{32, 64, 96, 128}) {
    Kokkos::TeamPolicy<Exec> policy(static_cast<int>(work.shape.systems), threads);
    policy.set_scratch_size(0, Kokkos::PerTeam(4 * Column::shmem_size(n) + Column::shmem_size(spare_words)));
    work.copy_f_to_x();
    best = std::min(best, median_seconds({"", [&] { Kokkos::parallel_for("columns", policy, kernel); }}));
    if (work.backward_error() > 30) return INFINITY;
  }
  return best;
}

template <class Solver>
void add(const std::string& name, std::int64_t n) {
  add_benchmark("team/" + name + "/n:" + std::to_string(n), [n](benchmark::State& state) {
    const Workload<Exec, double> work({.rows = n, .systems = (1 << 24) / n});
    const double seconds = best_seconds<Solver>(work), thomas = best_seconds<PlainThomas>(work),
                 pcr = best_seconds<PlainPcr>(work);
    if (std::isinf(seconds + thomas + pcr)) return fail(state, "an answer is wrong");
    report_time(state, seconds);
    report_peer(state, "Thomas", thomas, seconds);
    report_peer(state, "PCR", pcr, seconds);
    state.counters["x_floor"] = seconds / median_seconds({"floor", [&] { work.floor(); }});
  });
}

void register_benchmarks() {
  for (const std::int64_t n : {72, 128}) {
    add<TeamSolve<Method::DiagonalPivoting>>("DiagonalPivoting", n);
    add<TeamSolve<Method::SpikeCR>>("SpikeCR", n);
    add<TeamSolveOverwriting>("overwriting", n);
  }
}

}  // namespace perf
