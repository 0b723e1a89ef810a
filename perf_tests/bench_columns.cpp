// The in-kernel calls as a climate model makes them: a team has some columns in global memory, stored side by
// side, with one matrix or one each. The peers are a plain Thomas algorithm and cyclic reduction.
#include <support/workload.hpp>
#include <trispike/in_kernel.hpp>

namespace perf {

using Exec = Kokkos::DefaultExecutionSpace;
using Member = Kokkos::TeamPolicy<Exec>::member_type;
using Table = Kokkos::View<double**, Kokkos::LayoutRight, Kokkos::MemoryUnmanaged>;
using Teams = Kokkos::View<double***, Kokkos::LayoutRight>;
using trispike::Status;
constexpr bool on_host = std::is_same_v<Exec, Kokkos::DefaultHostExecutionSpace>;

enum class Solver { team_solve, thread_solve, team_solve_overwriting, thomas, cyclic_reduction };

/// A shared matrix is factored first. On a CPU the loops over the columns are vectorised.
KOKKOS_INLINE_FUNCTION void thomas(const Member& team, const Table& a, const Table& b, const Table& c,
                                   const Table& x) {
  const int n = x.extent_int(0), columns = x.extent_int(1), matrices = b.extent_int(1);
  // A GPU's thread takes a column, and a CPU's all of them.
  const auto sweep = [&](int count, const auto& step, bool upward) {
    Kokkos::parallel_for(Kokkos::TeamVectorRange(team, on_host ? 1 : count), [&](int task) {
      for (int k = 1; k < n; ++k) {
        const int i = upward ? n - 1 - k : k, first = on_host ? 0 : task, end = on_host ? count : task + 1;
#if defined(__GNUC__) && !defined(__clang__) && !defined(__NVCC__)
#pragma GCC ivdep
#endif
        for (int j = first; j < end; ++j) step(i, j);
      }
    });
    team.team_barrier();
  };
  const auto each = [&](int count, const auto& step) {
    Kokkos::parallel_for(Kokkos::TeamVectorRange(team, count), step);
    team.team_barrier();
  };
  each(matrices, [&](int j) { b(0, j) = 1 / b(0, j); });
  const auto factor = [&](int i, int j) {
    a(i, j) *= b(i - 1, j);
    b(i, j) = 1 / (b(i, j) - a(i, j) * c(i - 1, j));
  };
  if (matrices == 1) {
    sweep(1, factor, false);
    sweep(
        columns, [&](int i, int j) { x(i, j) -= a(i, 0) * x(i - 1, j); }, false);
    each(columns, [&](int j) { x(n - 1, j) *= b(n - 1, 0); });
    sweep(
        columns, [&](int i, int j) { x(i, j) = (x(i, j) - c(i, 0) * x(i + 1, j)) * b(i, 0); }, true);
    return;
  }
  sweep(
      columns, [&](int i, int j) { factor(i, j), x(i, j) -= a(i, j) * x(i - 1, j); }, false);
  each(columns, [&](int j) { x(n - 1, j) *= b(n - 1, j); });
  sweep(
      columns, [&](int i, int j) { x(i, j) = (x(i, j) - c(i, j) * x(i + 1, j)) * b(i, j); }, true);
}

KOKKOS_INLINE_FUNCTION void cyclic_reduction(const Member& team, const Table& a, const Table& b,
                                             const Table& c, const Table& x) {
  const int n = x.extent_int(0), columns = x.extent_int(1), matrices = b.extent_int(1);
  const auto each = [&](int first, int step, int count, const auto& update) {
    Kokkos::parallel_for(Kokkos::TeamVectorRange(team, (n - first + step - 1) / step * count),
                         [&](int task) { update(first + task / count * step, task % count); });
    team.team_barrier();
  };
  int stride = 1;
  for (; 2 * stride <= n; stride *= 2) {
    each(2 * stride - 1, 2 * stride, columns, [&](int i, int j) {
      const int m = matrices == 1 ? 0 : j;
      x(i, j) -= a(i, m) / b(i - stride, m) * x(i - stride, j) +
                 (i + stride < n ? c(i, m) / b(i + stride, m) * x(i + stride, j) : 0);
    });
    each(2 * stride - 1, 2 * stride, matrices, [&](int i, int m) {
      const int above = Kokkos::min(i + stride, n - 1);
      const double low = a(i, m) / b(i - stride, m), high = i + stride < n ? c(i, m) / b(above, m) : 0;
      b(i, m) -= low * c(i - stride, m) + high * a(above, m);
      a(i, m) = -low * a(i - stride, m);
      c(i, m) = -high * c(above, m);
    });
  }
  for (; stride > 0; stride /= 2) {
    each(stride - 1, 2 * stride, columns, [&](int i, int j) {
      const int m = matrices == 1 ? 0 : j;
      x(i, j) = (x(i, j) - (i >= stride ? a(i, m) * x(i - stride, j) : 0) -
                 (i + stride < n ? c(i, m) * x(i + stride, j) : 0)) /
                b(i, m);
    });
  }
}

/// A matrix that the columns share is passed as Views of rank 1.
template <Solver solver, bool shared>
struct ColumnsKernel {
  Teams a, b, c, x;
  std::size_t bytes;

  KOKKOS_FUNCTION void operator()(const Member& team) const {
    const auto own = [&](const Teams& all) {
      return Table(&all(team.league_rank(), 0, 0), all.extent(1), all.extent(2));
    };
    const auto diagonal = [&](const Teams& all) {
      if constexpr (shared) {
        return Kokkos::View<double*, Kokkos::MemoryUnmanaged>(own(all).data(), all.extent(1));
      } else {
        return own(all);
      }
    };
    const auto A = trispike::tridiagonal(diagonal(a), diagonal(b), diagonal(c));
    const Table y = own(x);
    const Kokkos::View<char*, Exec::scratch_memory_space> scratch(team.team_scratch(0), bytes);
    Status status = Status::Ok;
    if constexpr (solver == Solver::team_solve) status = trispike::team_solve(team, A, y, y, scratch);
    if constexpr (solver == Solver::thread_solve) status = trispike::thread_solve(A, y, y, scratch);
    if constexpr (solver == Solver::team_solve_overwriting)
      status = trispike::team_solve_overwriting(team, A, y);
    if constexpr (solver == Solver::thomas) thomas(team, own(a), own(b), own(c), y);
    if constexpr (solver == Solver::cyclic_reduction) cyclic_reduction(team, own(a), own(b), own(c), y);
    if (status != Status::Ok) y(0, 0) = Kokkos::Experimental::quiet_NaN_v<double>;
  }
};

struct ColumnsCase {
  int rows, columns;
  bool shared;
  int threads, lanes;
};

using Entries = Kokkos::MDRangePolicy<Kokkos::Rank<3>>;

/// The matrix is (-1, 2.5, -1), and the solution is 1 + j / 8 in column j.
void fill_rhs(const Entries& entries, const Teams& x) {
  Kokkos::parallel_for(
      "rhs", entries, KOKKOS_LAMBDA(int team, int i, int j) {
        x(team, i, j) = (1 + j / 8.0) * (i == 0 || i + 1 == x.extent_int(1) ? 1.5 : 0.5);
      });
}

int wrong_entries(const Entries& entries, const Teams& x) {
  int count = 0;
  Kokkos::parallel_reduce(
      "check", entries,
      KOKKOS_LAMBDA(int team, int i, int j, int& sum) {
        sum += Kokkos::abs(x(team, i, j) - (1 + j / 8.0)) < 1e-13 ? 0 : 1;
      },
      count);
  return count;
}

/// The time, or infinity if an answer is wrong. On a CPU the data fit its cache, as a model's do.
template <Solver solver, bool shared>
double seconds_with(const ColumnsCase& shape) {
  const int teams = on_host ? 8 : 5400;
  const Teams x("x", teams, shape.rows, shape.columns);
  const auto diagonal = [&] {
    return Teams("diagonal", teams, shape.rows, shape.shared ? 1 : shape.columns);
  };
  const bool has_scratch = solver == Solver::team_solve || solver == Solver::thread_solve;
  // A team that is larger than the least scratch serves takes more columns at once, given the room.
  const std::size_t bytes =
      std::max(trispike::team_scratch_bytes<double>(shape.rows, shape.columns),
               shape.threads * shape.lanes > 128 && shape.columns > 1 ? std::size_t{40} << 10 : 0);
  const ColumnsKernel<solver, shared> kernel{diagonal(), diagonal(), diagonal(), x, has_scratch ? bytes : 0};
  Kokkos::TeamPolicy<Exec, Kokkos::LaunchBounds<512>> policy(teams, shape.threads, shape.lanes);
  policy.set_scratch_size(0, Kokkos::PerTeam(kernel.bytes + 16));
  const Entries entries({0, 0, 0}, {teams, shape.rows, shape.columns});
  const auto restore = [&] {
    Kokkos::deep_copy(kernel.a, -1);
    Kokkos::deep_copy(kernel.b, 2.5);
    Kokkos::deep_copy(kernel.c, -1);
    fill_rhs(entries, x);
  };
  const double seconds =
      median_seconds({"", [&] { Kokkos::parallel_for("columns", policy, kernel); }, restore});
  return wrong_entries(entries, x) == 0 ? seconds : INFINITY;
}

template <Solver solver>
double seconds_of(const ColumnsCase& shape) {
  if constexpr (solver < Solver::thomas) {
    if (shape.shared) return seconds_with<solver, true>(shape);
  }
  return seconds_with<solver, false>(shape);
}

template <Solver solver>
void add(const std::string& name, const ColumnsCase& shape) {
  const std::string title = "columns/" + name + (shape.shared ? "/shared" : "/own") +
                            "/columns:" + std::to_string(shape.columns) +
                            "/team:" + std::to_string(shape.threads) + "x" + std::to_string(shape.lanes) +
                            "/n:" + std::to_string(shape.rows);
  add_benchmark(title, [shape](benchmark::State& state) {
    const double seconds = seconds_of<solver>(shape), by_thomas = seconds_of<Solver::thomas>(shape),
                 by_reduction = seconds_of<Solver::cyclic_reduction>(shape);
    if (std::isinf(seconds + by_thomas + by_reduction)) return fail(state, "an answer is wrong");
    report_time(state, seconds);
    report_peer(state, "Thomas", by_thomas, seconds);
    report_peer(state, "CR", by_reduction, seconds);
  });
}

void register_benchmarks() {
  using Team = std::pair<int, int>;
  for (const auto& [threads, lanes] :
       on_host ? std::vector<Team>{{1, 1}}
               : std::vector<Team>{{32, 1}, {64, 1}, {96, 1}, {128, 1}, {8, 16}, {32, 16}}) {
    for (const int rows : {72, 128}) {
      for (const auto& [columns, shared] : {std::pair{1, false}, {16, false}, {13, true}, {43, true}}) {
        const ColumnsCase shape{rows, columns, shared, threads, lanes};
        add<Solver::team_solve>("team_solve", shape);
        add<Solver::team_solve_overwriting>("team_solve_overwriting", shape);
        if (on_host) add<Solver::thread_solve>("thread_solve", shape);
      }
    }
  }
}

}  // namespace perf
