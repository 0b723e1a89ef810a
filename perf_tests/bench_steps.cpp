// How fast are applications' whole steps, beside the plain fused loop that they would otherwise have?
#include <support/workload.hpp>
#include <trispike/factorisation.hpp>
#include <trispike/multiply.hpp>

namespace perf::steps {

using Exec = Kokkos::DefaultExecutionSpace;
using Index = std::int64_t;
using Range = Kokkos::RangePolicy<Exec, Kokkos::IndexType<Index>>;
using Vector = Kokkos::View<double*>;
constexpr bool on_host = std::is_same_v<Exec, Kokkos::DefaultHostExecutionSpace>;

enum class Kind {
  cubic,          ///< A tridiagonal matrix for all
  quintic,        ///< A pentadiagonal one
  hermite,        ///< The same, but its last two rows must be exchanged
  compact,        ///< A five-point stencil, and then a tridiagonal solve
  stencil,        ///< That stencil alone
  modes,          ///< A tridiagonal matrix with a shift for each system
  diffusion,      ///< The diffusion form, with a conductance for each row of each system
  layers,         ///< As `diffusion`, with a diagonal product for f
  complex_modes,  ///< As `modes`, but each two neighbours along the last axis are the parts of a complex f
};
enum class Call { factorisation, transposed, plan };

struct Step {
  Kind kind;
  Index outer, rows, inner;  ///< The last index is fastest.
  bool is_ring = false;
  Call call = Call::factorisation;

  KOKKOS_FUNCTION bool has_modes() const { return kind == Kind::modes || kind == Kind::complex_modes; }
  KOKKOS_FUNCTION bool is_diffusion() const { return kind == Kind::diffusion || kind == Kind::layers; }
  KOKKOS_FUNCTION int parts() const { return kind == Kind::complex_modes ? 2 : 1; }

  std::string name() const {
    constexpr const char *kinds[] = {"cubic", "quintic",   "hermite", "compact",      "stencil",
                                     "modes", "diffusion", "layers",  "complex_modes"},
                         *calls[] = {"factorisation", "transposed", "plan"};
    return std::string("steps/") + kinds[static_cast<int>(kind)] + (is_ring ? "/ring/" : "/chain/") +
           calls[static_cast<int>(call)] + "/" + std::to_string(outer) + "x" + std::to_string(rows) + "x" +
           std::to_string(inner / parts());
  }
};

/// Rows run along the middle axis of u and x.
struct Field {
  static constexpr double near = 7. / 9, far = 1. / 36;

  Step step;
  Index size = step.outer * step.rows * step.inner, systems = step.outer * step.inner;
  Vector u{"u", static_cast<std::size_t>(size)}, x{"x", u.size()};
  Vector conductances{"G", step.is_diffusion() ? u.size() : 0},
      shifts{"shifts", static_cast<std::size_t>(systems / step.parts())};
  Kokkos::View<double**> bands{"bands", 5, static_cast<std::size_t>(step.rows)};

  template <class Scalar = double>
  auto grid(const Vector& memory) const {
    return Kokkos::View<Scalar***, Kokkos::LayoutRight>(reinterpret_cast<Scalar*>(memory.data()), step.outer,
                                                        step.rows, step.inner / step.parts());
  }
  auto diagonal(int index) const { return Kokkos::subview(bands, index, Kokkos::ALL); }
  KOKKOS_FUNCTION Index start_of(Index system) const {
    return system / step.inner * step.rows * step.inner + system % step.inner;
  }
  KOKKOS_FUNCTION bool is_inside(Index row) const { return step.is_ring || (row >= 0 && row < step.rows); }
  KOKKOS_FUNCTION Index wrapped(Index row) const {
    return row < 0 ? row + step.rows : row < step.rows ? row : row - step.rows;
  }
  KOKKOS_FUNCTION double at(const Vector& vector, Index start, Index row) const {
    return is_inside(row) ? vector(start + wrapped(row) * step.inner) : 0;
  }

  KOKKOS_FUNCTION double rhs(Index start, Index row) const {
    if (step.kind == Kind::layers)
      return conductances(start + row * step.inner) * u(start + row * step.inner);
    if (step.kind != Kind::compact && step.kind != Kind::stencil) return u(start + row * step.inner);
    return near * (at(u, start, row + 1) - at(u, start, row - 1)) +
           far * (at(u, start, row + 2) - at(u, start, row - 2));
  }

  KOKKOS_FUNCTION double entry(Index system, Index start, Index row, int distance) const {
    if (!is_inside(row + distance)) return 0;
    if (step.kind == Kind::stencil) return distance == 0 ? 1 : 0;
    if (step.is_diffusion()) {
      const double before = at(conductances, start, row - 1),
                   after = row + 1 < step.rows ? at(conductances, start, row) : 0;
      return distance == 0 ? 1 + before + after : distance == -1 ? -before : distance == 1 ? -after : 0;
    }
    if (step.call == Call::transposed) return bands(2 - distance, wrapped(row + distance));
    return bands(2 + distance, row) + (step.has_modes() && distance == 0 ? shifts(system / step.parts()) : 0);
  }

  void fill() const {
    using Numbers = Workload<Exec, double>;
    Kokkos::parallel_for(
        "fill", Range(0, size), KOKKOS_CLASS_LAMBDA(Index item) {
          u(item) = Numbers::uniform(item, 0);
          if (step.is_diffusion()) conductances(item) = 2 + Numbers::uniform(item, 1);
          if (item < systems / step.parts()) shifts(item) = 1.01 + Numbers::uniform(item, 2);
          if (item >= step.rows) return;
          const bool is_wide = step.kind == Kind::quintic || step.kind == Kind::hermite;
          const double rows[4][5] = {
              {0, -1, 2, -1, 0}, {1, 26, 66, 26, 1}, {0, 0, 0, 120, 0}, {0, -120, 120, 0, 0}};
          const Index left = step.rows - item, which = !is_wide                                  ? 0
                                                       : step.kind == Kind::hermite && left <= 2 ? 4 - left
                                                                                                 : 1;
          for (int k = 0; k < 5; ++k)
            bands(k, item) = rows[which][k] * (1 + Numbers::uniform(item, 3) / 8) +
                             (k == 2 && !is_wide && !step.has_modes() ? 1 : 0);
        });
  }

  /// Reads u and any conductances once, and writes x. The diagonals of three systems' matrix are as large as
  /// u, and count too.
  void floor() const {
    const double *in = u.data(), *more = step.is_diffusion() ? conductances.data()
                                         : systems == 3      ? bands.data()
                                                             : nullptr;
    double* const out = x.data();
    constexpr Index piece = on_host ? 1024 : 2;
    Kokkos::parallel_for(
        "floor", Range(0, size / piece), KOKKOS_LAMBDA(Index item) {
          if (piece > 2) {
            for (Index i = item * piece; i < (item + 1) * piece; ++i)
              out[i] = 2 * in[i] + (more != nullptr ? more[i] : 0);
          } else {
            using Two = Kokkos::complex<double>;
            const Two own = reinterpret_cast<const Two*>(in)[item];
            reinterpret_cast<Two*>(out)[item] =
                more != nullptr ? own + reinterpret_cast<const Two*>(more)[item] : 2.0 * own;
          }
        });
  }

  /// In eps, beside the largest unknown of all systems.
  double backward_error() const {
    double residual = 0, largest = 0;
    Kokkos::parallel_reduce(
        "check", Range(0, size),
        KOKKOS_CLASS_LAMBDA(Index item, double& worst, double& most) {
          const Index row = item / step.inner % step.rows, start = item - row * step.inner;
          const Index system = item / step.inner / step.rows * step.inner + item % step.inner;
          double sum = rhs(start, row), row_size = 0;
          for (int distance = -2; distance <= 2; ++distance) {
            const double own = entry(system, start, row, distance);
            sum -= own * at(x, start, row + distance), row_size += Kokkos::abs(own);
          }
          worst = Kokkos::abs(sum) < 1e300 ? Kokkos::max(worst, Kokkos::abs(sum) / row_size) : 1e300;
          most = Kokkos::max(most, Kokkos::abs(x(item)));
        },
        Kokkos::Max<double>(residual), Kokkos::Max<double>(largest));
    return residual / largest / gallery::kind_of<double>().eps();
  }

  bool has_thomas() const {
    return step.kind != Kind::quintic && step.kind != Kind::hermite && step.kind != Kind::stencil;
  }
  bool is_shared() const { return step.kind == Kind::cubic || step.kind == Kind::compact; }

  /// Thomas's algorithm with a thread for each system. With `factors`, it only leaves the inverse pivots and
  /// the upper entries of one matrix in `kept`; otherwise that is room for each system's. A ring's first
  /// unknown is eliminated last, and `spike` is the response of the others to it.
  void thomas(const Vector& kept, const Vector& spike, bool factors) const {
    const bool shares = is_shared();
    Kokkos::parallel_for(
        "Thomas", Range(0, factors ? 1 : systems), KOKKOS_CLASS_LAMBDA(Index system) {
          const Index start = start_of(system), n = step.rows, first = step.is_ring ? 1 : 0;
          const auto out = [&](Index row) -> double& {
            return factors ? spike(row) : x(start + row * step.inner);
          };
          const auto upper_of = [&](Index row) -> double& {
            return kept(shares ? n + row : start + row * step.inner);
          };
          double y = 0, upper = 0;
          for (Index row = first; row < n; ++row) {
            const double a = entry(system, start, row, -1);
            double inverse = 0, f = 0;
            if (shares && !factors) {
              inverse = kept(row), f = rhs(start, row);
            } else {
              inverse = 1 / (entry(system, start, row, 0) - a * upper);
              upper_of(row) = upper = inverse * entry(system, start, row, 1);
              f = !factors       ? rhs(start, row)
                  : row == 1     ? -a
                  : row + 1 == n ? -entry(system, start, row, 1)
                                 : 0;
              if (factors) kept(row) = inverse;
            }
            out(row) = y = inverse * (f - a * y);
          }
          for (Index row = n - 2; row >= first; --row) out(row) = y = out(row) - upper_of(row) * y;
          if (!step.is_ring || factors) return;
          const double a = bands(1, 0), c = bands(3, 0);
          const double end = out(0) =
              (rhs(start, 0) - a * out(n - 1) - c * y) / (bands(2, 0) + a * spike(n - 1) + c * spike(1));
          for (Index row = 1; row < n; ++row) out(row) += spike(row) * end;
        });
  }
};

template <class Scalar = double, class Matrix, class Rhs>
double time_solve(benchmark::State& state, const Field& field, const Matrix& A, const Rhs& f) {
  const Exec exec;
  const auto x = field.grid<Scalar>(field.x);
  const auto time = [&](const auto& solver, const std::function<void()>& solve) {
    const double seconds = median_seconds({"TriSpike", solve});
    state.counters["failed"] = static_cast<double>(solver.report(exec).failed);
    state.counters["words"] =
        static_cast<double>(solver.workspace_bytes()) / static_cast<double>(8 * field.size);
    return seconds;
  };
  if (field.step.call == Call::plan) {
    const trispike::Plan plan(exec, A, x, {.axis = 1});
    return time(plan, [&] { plan.solve(exec, A, f, x); });
  }
  const trispike::Factorisation factors(exec, A, x, {.axis = 1});
  state.counters["refactor_us"] = 1e6 * median_seconds({"refactor", [&] { factors.refactor(exec, A); }});
  const auto transpose =
      field.step.call == Call::transposed ? trispike::Transpose::Yes : trispike::Transpose::No;
  return time(factors, [&] { factors.solve(exec, f, x, {transpose}); });
}

template <class Complex, class Matrix>
double time_complex_solve([[maybe_unused]] benchmark::State& state, [[maybe_unused]] const Field& field,
                          [[maybe_unused]] const Matrix& A) {
  if constexpr (trispike::detail::is_built<Complex>) {
    return time_solve<Complex>(state, field, A, field.grid<Complex>(field.u));
  } else {
    throw std::logic_error("the library was built without complex numbers");
  }
}

double time_step(benchmark::State& state, const Field& field) {
  const auto u = field.grid(field.u);
  const auto three = trispike::tridiagonal(field.diagonal(1), field.diagonal(2), field.diagonal(3));
  const auto stencil =
      periodic(trispike::pentadiagonal(-Field::far, -Field::near, 0, Field::near, Field::far));
  const auto closed_or_not = [&](const auto& A) {
    return field.step.is_ring ? time_solve(state, field, periodic(A), u) : time_solve(state, field, A, u);
  };
  switch (field.step.kind) {
    case Kind::cubic:
      return closed_or_not(three);
    case Kind::compact:
      return time_solve(state, field, periodic(three), product(stencil, u));
    case Kind::stencil:
      return median_seconds(
          {"TriSpike", [&] { multiply(Exec(), stencil, u, field.grid(field.x), {.axis = 1}); }});
    case Kind::modes:
      return time_solve(state, field, shifted(three, field.shifts), u);
    case Kind::complex_modes:
      return time_complex_solve<Kokkos::complex<double>>(state, field, shifted(three, field.shifts));
    case Kind::diffusion:
      return time_solve(state, field, trispike::diffusion(field.grid(field.conductances), 1), u);
    case Kind::layers: {
      const auto G = field.grid(field.conductances);
      return time_solve(state, field, trispike::diffusion(G, 1), product(trispike::diagonal(G), u));
    }
    default:
      return closed_or_not(trispike::banded(field.bands, 2, 2));
  }
}

void add(const Step& step) {
  add_benchmark(step.name(), [=](benchmark::State& state) {
    require_memory(on_host, 32.0 * static_cast<double>(step.outer * step.rows * step.inner));
    const Field field{step};
    field.fill();
    const double seconds = time_step(state, field), error = state.counters["error"] = field.backward_error();
    if (!(error <= 30) || state.counters["failed"] > 0)
      return fail(state, "the backward error is " + std::to_string(error) + " eps, or a system failed");
    report_time(state, seconds);
    state.counters["x_floor"] = seconds / median_seconds({"floor", [&] { field.floor(); }});
    // A thread for each system cannot take a few long ones.
    if (!field.has_thomas() || field.systems < 100) return;
    const Vector kept("kept", field.is_shared() ? 2 * step.rows : field.size), spike("spike", step.rows);
    if (field.is_shared()) field.thomas(kept, spike, true);
    report_peer(state, "Thomas", median_seconds({"Thomas", [&] { field.thomas(kept, spike, false); }}),
                seconds);
    if (field.backward_error() > 1000) state.SetLabel("wrong: Thomas");
  });
}

void add_each_axis(Kind kind, Index n, bool is_ring, Call call) {
  for (Step step : {Step{kind, n * n, n, 1, is_ring, call},
                    {kind, n, n, n, is_ring, call},
                    {kind, 1, n, n * n, is_ring, call}}) {
    step.inner *= step.parts();
    add(step);
  }
}

void add_either_layout(Kind kind, Index rows, bool is_ring, Call call) {
  const Index columns = (on_host ? 6'000'000 : 25'000'000) / rows;
  add({kind, columns, rows, 1, is_ring, call}), add({kind, 1, rows, columns, is_ring, call});
}

}  // namespace perf::steps

void perf::register_benchmarks() {
  using namespace steps;
  const Index cube = on_host ? 190 : 500, smaller_cube = on_host ? 190 : 390;
  for (const Call call : {Call::factorisation, Call::plan}) {
    for (const bool is_ring : {false, true}) {
      add_each_axis(Kind::cubic, cube, is_ring, call);
      for (const Index rows : {230, 900}) add_either_layout(Kind::quintic, rows, is_ring, call);
    }
    for (const Index rows : {1100, 5000}) add_either_layout(Kind::cubic, rows, false, call);
    add_each_axis(Kind::compact, smaller_cube, true, call);
  }
  for (const Call call : {Call::factorisation, Call::transposed}) {
    for (const Index rows : {870, 3900}) add_either_layout(Kind::hermite, rows, false, call);
  }
  for (const Index rows : {2, 8, 32}) add_either_layout(Kind::cubic, rows, rows > 2, Call::factorisation);
  add({Kind::cubic, 1, on_host ? 2'000'000 : 5'000'000, 3, false, Call::plan});
  add_each_axis(Kind::stencil, smaller_cube, true, Call::plan);
  add_each_axis(Kind::modes, smaller_cube, false, Call::plan);
  if (trispike::detail::is_built<Kokkos::complex<double>>)
    add_each_axis(Kind::complex_modes, smaller_cube, false, Call::plan);
  for (const Kind kind : {Kind::diffusion, Kind::layers})
    add_each_axis(kind, smaller_cube, false, Call::plan);
}
