// Inside an OpenMP parallel region, a host call runs on the calling thread.
#include <pthread.h>

#include <trispike/solve.hpp>

#include "host_calls.hpp"

#ifdef KOKKOS_ENABLE_OPENMP
namespace {

using namespace process;
using Table = Kokkos::View<double**, Kokkos::LayoutRight, Kokkos::HostSpace>;

/// With f = 2, its solution is 1.
const auto ring = trispike::periodic(-1, 4, -1);

Table twos(int n, int systems) {
  Table x("x", n, systems);
  Kokkos::deep_copy(x, 2);
  return x;
}

bool holds_ones(const Table& x) {
  return std::all_of(x.data(), x.data() + x.size(), [](double entry) { return std::abs(entry - 1) < 1e-14; });
}

TEST(ParallelRegion, TakesEveryHostCallFromManyThreadsAtOnce) {
  const auto all = every_path(false);
#pragma omp parallel for num_threads(8) schedule(static, 1)
  for (std::size_t i = 0; i < all.size(); ++i) all[i]->run();
  for (const auto& calls : all) EXPECT_TRUE(calls->agrees(false));
}

struct FourOnOneThread {
  pthread_t thread;

  KOKKOS_FUNCTION double operator()(std::int64_t /*row*/, std::int64_t /*system*/) const {
    KOKKOS_IF_ON_HOST((if (pthread_equal(pthread_self(), thread) != 0) return 4;))
    return 5;
  }
};

TEST(ParallelRegion, KeepsTheWorkOnTheCallingThread) {
  const Table x[] = {twos(3000, 40), twos(3000, 40)};
#pragma omp parallel for num_threads(2)
  for (int i = 0; i < 2; ++i) {
    const FourOnOneThread diagonal{pthread_self()};
    EXPECT_TRUE(trispike::solve(Host(), trispike::periodic(-1, diagonal, -1), x[i]).ok());
  }
  EXPECT_TRUE(holds_ones(x[0]) && holds_ones(x[1]));
}

TEST(ParallelRegion, SharesPlansWithTheCodeOutside) {
  for (const int n : {72, 3000}) {
    const Table inside = twos(n, 200), outside = twos(n, 200);
    trispike::Plan<Host, double> for_all_threads(Host(), ring, inside), for_one_thread;
#pragma omp parallel num_threads(2)
#pragma omp single
    {
      for_all_threads.solve(Host(), ring, inside);
      for_one_thread = trispike::Plan(Host(), ring, outside);
    }
    for_one_thread.solve(Host(), ring, outside);
    EXPECT_TRUE(for_all_threads.report(Host()).ok() && holds_ones(inside));
    EXPECT_TRUE(for_one_thread.report(Host()).ok() && holds_ones(outside));
  }
}

TEST(ParallelRegion, MayBeAKokkosKernel) {
  const Table x[] = {twos(3000, 2), twos(10, 2)};
  Kokkos::parallel_for(Kokkos::RangePolicy<Host>(0, 2),
                       [&](int i) { EXPECT_TRUE(trispike::solve(Host(), ring, x[i]).ok()); });
  EXPECT_TRUE(holds_ones(x[0]) && holds_ones(x[1]));
}

}  // namespace
#endif
