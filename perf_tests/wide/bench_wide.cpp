// How fast are bands and blocks, in double on the default execution space?
#include <algorithm>
#include <trispike/factorisation.hpp>

#include "workload.hpp"

#ifdef TRISPIKE_HAS_KOKKOS_KERNELS
#include <kokkos_kernels/band_peers.hpp>
#endif
#ifdef TRISPIKE_HAS_VENDOR_PEERS
#include <support/vendor_library.hpp>
#endif

extern "C" void dgbsv_(const int* n, const int* kl, const int* ku, const int* columns, double* ab,
                       const int* ldab, int* pivots, double* b, const int* ldb, int* info);

namespace perf {
namespace {

using Exec = Kokkos::DefaultExecutionSpace;
constexpr bool on_host = std::is_same_v<Exec, Kokkos::DefaultHostExecutionSpace>;

/// The time of a loop over dgbsv on one host thread, without that of bringing each system into its storage.
/// It leaves its answers in x.
double lapack_seconds(const WideWorkload& work) {
  const auto on_the_host = [](const auto& memory, const auto& view) {
    const auto copy = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), memory);
    using View = std::remove_cvref_t<decltype(view)>;
    return std::pair(copy, Kokkos::View<typename View::data_type, Kokkos::LayoutStride, Kokkos::HostSpace>(
                               copy.data(), view.layout()));
  };
  const auto [matrix_memory, entries] = on_the_host(work.matrix_memory, work.entries);
  const auto [f_memory, f] = on_the_host(work.f_memory, work.f);
  const auto [x_memory, x] = on_the_host(work.x_memory, work.x);
  const int m = work.components, n = static_cast<int>(work.rows) * m, reach = (work.reach + 1) * m - 1,
            ldab = 3 * reach + 1, one = 1;
  std::vector<double> ab(std::size_t{1} * ldab * n), b(n);
  std::vector<int> pivots(n);
  double seconds = 0;
  for (std::int64_t system = 0; system < work.systems; ++system) {
    std::ranges::fill(ab, 0);
    for (int i = 0; i < n; ++i) {
      b[i] = f(i / m, system, i % m);
      for (int entry = 0; entry < (2 * work.reach + 1) * m; ++entry) {
        const std::int64_t j = (i / m - work.reach) * m + entry;
        if (j >= 0 && j < n)
          ab[2 * reach + i - j + j * ldab] = entries(entry / m, i / m, system, i % m, entry % m);
      }
    }
    int info = 0;
    const Kokkos::Timer timer;
    dgbsv_(&n, &reach, &reach, &one, ab.data(), &ldab, pivots.data(), b.data(), &n, &info);
    seconds += timer.seconds();
    for (int i = 0; i < n; ++i) x(i / m, system, i % m) = b[i];
  }
  Kokkos::deep_copy(work.x_memory, x_memory);
  return seconds;
}

void time_peers(benchmark::State& state, const WideCase& shape, const WideWorkload& work, double seconds) {
  if (shape.periodic) return;
  const auto report = [&](const std::string& name, double peer_seconds) {
    report_peer(state, name, peer_seconds, seconds);
    if (work.backward_error() > 1000) state.SetLabel("wrong: " + name);
  };
#ifdef TRISPIKE_HAS_KOKKOS_KERNELS
  if (shape.block == 0 && shape.systems > 1) {
    for (const Contender& peer : kokkos_kernels_peers(shape, work)) report(peer.name, median_seconds(peer));
  }
#endif
  if (shape.shared || shape.factored) return;
  if (on_host || shape.systems == 1) {
    // The first pass over a small case finds the caches cold.
    std::vector<double> times(std::clamp<std::size_t>(1'000'000 / work.matrix_memory.size(), 1, 101));
    std::ranges::generate(times, [&] { return lapack_seconds(work); });
    std::ranges::sort(times);
    report("LAPACK", times[times.size() / 2]);
  }
#if defined(TRISPIKE_HAS_VENDOR_PEERS) && defined(KOKKOS_ENABLE_CUDA)
  if (shape.half_width != 2 || !shape.interleaved) return;
  const Kokkos::View<double*> copy("copy", work.matrix_memory.size());
  const auto band = [&](int k) { return copy.data() + k * work.x_memory.size(); };
  const auto restore = [&] {
    Kokkos::deep_copy(copy, work.matrix_memory);
    Kokkos::deep_copy(work.x_memory, work.f_memory);
  };
  report("gpsv", median_seconds(vendor_contender(
                     "gpsv", restore, cusparseDgpsvInterleavedBatch_bufferSizeExt,
                     cusparseDgpsvInterleavedBatch, 0, static_cast<int>(shape.rows), band(0), band(1),
                     band(2), band(3), band(4), work.x_memory.data(), static_cast<int>(shape.systems))));
#endif
}

template <class Matrix, class X>
void measure(benchmark::State& state, const WideCase& shape, const WideWorkload& work, const Matrix& A,
             const X& f, const X& x) {
  const Exec exec;
  double seconds = 0, factoring_seconds = 0;
  const auto time = [&](const auto& solver, const std::function<void()>& solve) {
    seconds = median_seconds({"TriSpike", solve});
    state.counters["failed"] = static_cast<double>(solver.report(exec).failed);
    state.counters["words"] =
        static_cast<double>(solver.workspace_bytes()) / static_cast<double>(x.size() * sizeof(double));
  };
  if (shape.factored) {
    trispike::Factorisation factors(exec, A, x);
    factoring_seconds = median_seconds({"refactor", [&] { factors.refactor(exec, A); }});
    time(factors, [&] { factors.solve(exec, f, x); });
  } else {
    const trispike::Plan plan(exec, A, x);
    time(plan, [&] { plan.solve(exec, A, f, x); });
  }
  const double error = state.counters["error"] = work.backward_error();
  if (error > std::max(30, 5 * (2 * work.reach + 1) * work.components) || state.counters["failed"] > 0)
    return fail(state, "the backward error is " + std::to_string(error) + " eps, or a system failed");
  report_time(state, seconds);
  state.counters["x_floor"] = seconds / median_seconds({"floor", [&] { work.floor(); }});
  if (shape.factored) state.counters["refactor_in_solves"] = factoring_seconds / seconds;
  time_peers(state, shape, work, seconds);
}

void add(const WideCase& shape) {
  add_benchmark(shape.name(), [=](benchmark::State& state) {
    const WideWorkload work(shape);
    const auto measure_form = [&](const auto& A, const auto& f, const auto& x) {
      shape.periodic ? measure(state, shape, work, periodic(A), f, x) : measure(state, shape, work, A, f, x);
    };
    shape.block > 0 ? measure_form(work.blocks(), work.f, work.x)
                    : measure_form(work.bands(), WideWorkload::lines(work.f), WideWorkload::lines(work.x));
  });
}

}  // namespace

void register_benchmarks() {
  const std::int64_t total = on_host ? 4'000'000 : 1 << 24;
  for (const bool interleaved : {false, true}) {
    for (const int half_width : {2, 3, 4}) {
      for (const std::int64_t n : {32, 256, 1000}) add({half_width, 0, n, total / n, interleaved});
    }
    for (const int half_width : {2, 3, 4})
      add({.half_width = half_width,
           .rows = 256,
           .systems = total / 256,
           .interleaved = interleaved,
           .random = true});
    add({.half_width = 2,
         .rows = 256,
         .systems = total / 256,
         .interleaved = interleaved,
         .hyperdiffusion = 2});
    for (const int half_width : {2, 4}) {
      for (const bool periodic : {false, true})
        add({half_width, 0, 256, total / 256, interleaved, false, true, periodic, true});
      add({half_width, 0, 256, 1000, interleaved, false, true, false, true});
    }
  }
  for (const int hyperdiffusion : {0, 2, 8})
    add({.half_width = 2, .rows = total, .hyperdiffusion = hyperdiffusion});
  add({.half_width = 2, .rows = 256, .systems = total / 256, .interleaved = true, .periodic = true});
  for (const bool random : {false, true}) {
    for (const int half_width : {6, 16})
      add({.half_width = half_width,
           .rows = 256,
           .systems = total / 1024,
           .interleaved = true,
           .random = random});
    for (const int half_width : {2, 4, 8}) {
      for (const std::int64_t n : {90, 1000, 500'000})
        add({.half_width = half_width, .rows = n, .random = random});
    }
    add({.block = 15, .rows = 64, .systems = on_host ? 500 : 16384, .random = random});
  }
  add({.half_width = 2, .rows = total, .random = true});
  add({.block = 16, .rows = 64, .systems = 64});
  add({.block = 16, .rows = 1024});
  for (const int block : {2, 3, 5, 7, 8, 11, 12}) {
    const std::int64_t lines = on_host ? 250'000 / (block * block) : 16384;
    for (const bool factored : {false, true}) {
      add({.block = block, .rows = 64, .systems = lines, .factored = factored});
      if (!on_host) add({.block = block, .rows = 64, .systems = 2048, .factored = factored});
    }
  }
  const std::int64_t lines = on_host ? 2000 : 16384;
  for (const std::int64_t n : {32, 128}) add({.block = 5, .rows = n, .systems = lines});
  add({.block = 5, .rows = 64, .systems = lines, .interleaved = true});
  add({.block = 5, .rows = 64, .systems = lines, .random = true});
  add({.block = 5, .rows = 64, .systems = lines, .periodic = true});
  add({.block = 32, .rows = 64, .systems = lines / 16});
  add({.block = 5, .rows = on_host ? 1 << 18 : 1 << 20});
}

}  // namespace perf
