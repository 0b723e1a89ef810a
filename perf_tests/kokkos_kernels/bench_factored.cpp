// A Factorisation's solve in place, beside Kokkos Kernels's batched solves from stored factors: Pttrs, which
// does not pivot, and Gbtrs where it has that. The matrix is (-1, 2, -1).
#include <KokkosBatched_Pttrf.hpp>
#include <KokkosBatched_Pttrs.hpp>
#include <support/workload.hpp>
#include <trispike/factorisation.hpp>

#if __has_include(<KokkosBatched_Gbtrs.hpp>)
#include <KokkosBatched_Gbtrf.hpp>
#include <KokkosBatched_Gbtrs.hpp>
#define TRISPIKE_HAVE_GBTRS
#endif

namespace factored {

using Exec = Kokkos::DefaultExecutionSpace;
using Work = perf::Workload<Exec, double>;
using Kokkos::ALL;
using Kokkos::subview;
using namespace KokkosBatched;

/// A thread factors each matrix, and then solves each system. Layout is the workload's own.
template <class Layout>
struct Peers {
  using Table = Kokkos::View<double**, Layout>;

  static perf::Contender pttrs(const Work& work) {
    const std::int64_t n = work.shape.rows, matrices = work.shape.shared ? 1 : work.shape.systems;
    const Table d("d", n, matrices), e("e", n - 1, matrices), x(work.x.data(), n, work.shape.systems);
    Kokkos::deep_copy(d, 2);
    Kokkos::deep_copy(e, -1);
    Kokkos::parallel_for(
        "pttrf", matrices, KOKKOS_LAMBDA(int j) {
          SerialPttrf<Algo::Pttrf::Unblocked>::invoke(subview(d, ALL, j), subview(e, ALL, j));
        });
    const auto solve = KOKKOS_LAMBDA(int j) {
      const int own = matrices > 1 ? j : 0;
      SerialPttrs<Uplo::Lower, Algo::Pttrs::Unblocked>::invoke(subview(d, ALL, own), subview(e, ALL, own),
                                                               subview(x, ALL, j));
    };
    return {"Pttrs", [=] { Kokkos::parallel_for("pttrs", x.extent(1), solve); }};
  }

#ifdef TRISPIKE_HAVE_GBTRS
  static perf::Contender gbtrs(const Work& work) {
    const std::int64_t n = work.shape.rows, matrices = work.shape.shared ? 1 : work.shape.systems;
    const Kokkos::View<double***, Layout> band("band", 4, n, matrices);
    const Kokkos::View<int**, Layout> pivots("pivots", n, matrices);
    const Table x(work.x.data(), n, work.shape.systems);
    Kokkos::parallel_for(
        "gbtrf", matrices, KOKKOS_LAMBDA(int j) {
          for (int i = 0; i < n; ++i) {
            band(1, i, j) = band(3, i, j) = -1;
            band(2, i, j) = 2;
          }
          SerialGbtrf<Algo::Gbtrf::Unblocked>::invoke(subview(band, ALL, ALL, j), subview(pivots, ALL, j), 1,
                                                      1);
        });
    const auto solve = KOKKOS_LAMBDA(int j) {
      const int own = matrices > 1 ? j : 0;
      SerialGbtrs<Trans::NoTranspose, Algo::Gbtrs::Unblocked>::invoke(
          subview(band, ALL, ALL, own), subview(pivots, ALL, own), subview(x, ALL, j), 1, 1);
    };
    return {"Gbtrs", [=] { Kokkos::parallel_for("gbtrs", x.extent(1), solve); }};
  }
#endif

  static std::vector<perf::Contender> of(const Work& work) {
    std::vector peers{pttrs(work)};
#ifdef TRISPIKE_HAVE_GBTRS
    peers.push_back(gbtrs(work));
#endif
    return peers;
  }
};

void measure(benchmark::State& state, const perf::Case& shape) {
  const Work work(shape);
  const auto x = work.table(work.x);
  const auto restore = [&] { work.copy_f_to_x(); };
  trispike::Factorisation factors(Exec(), work.matrix(), x);
  const double seconds = perf::median_seconds({"TriSpike", [&] { factors.solve(Exec(), x); }, restore});
  if (!factors.report(Exec()).ok() || work.backward_error() > 30) return perf::fail(state, "a wrong answer");
  perf::report_time(state, seconds);
  state.counters["x_floor"] = seconds / perf::median_seconds({"floor", [&] { work.floor(); }});
  for (perf::Contender& peer :
       shape.interleaved ? Peers<Kokkos::LayoutRight>::of(work) : Peers<Kokkos::LayoutLeft>::of(work)) {
    peer.prepare = restore;
    perf::report_peer(state, peer.name, perf::median_seconds(peer), seconds);
    if (work.backward_error() > 1000) state.SetLabel("wrong: " + peer.name);
  }
}

}  // namespace factored

void perf::register_benchmarks() {
  for (const bool shared : {false, true}) {
    for (const bool interleaved : {false, true}) {
      for (const std::int64_t n : {32, 72, 256, 1000}) {
        const Case shape{Matrix::Poisson, n, (1 << 24) / n, interleaved, shared};
        add_benchmark("factored/double/" + shape.name(),
                      [=](benchmark::State& state) { factored::measure(state, shape); });
      }
    }
  }
}
