// Tiles that wait for one another, under a replayed graph and on many streams at once.
#include <gtest/gtest.h>

#include <trispike/plan.hpp>
#include <vector>

namespace streams {

using Exec = Kokkos::DefaultExecutionSpace;
using Table = Kokkos::View<double**, Kokkos::LayoutStride>;

/// Systems (-1, diagonal, -1) with stored entries, solved in place.
struct Job {
  Exec exec;
  Kokkos::View<double*> off, d, x;
  Kokkos::LayoutStride layout;
  trispike::Plan<Exec, double> plan{exec, matrix(), table(x)};

  Job(const Exec& own, long rows, long systems, bool interleaved)
      : exec(own),
        off("off", rows * systems),
        d("d", rows * systems),
        x("x", rows * systems),
        layout(rows, interleaved ? systems : 1, systems, interleaved ? 1 : rows) {
    Kokkos::deep_copy(off, -1);
  }

  Table table(const Kokkos::View<double*>& array) const { return Table(array.data(), layout); }
  decltype(trispike::tridiagonal(Table(), Table(), Table())) matrix() const {
    return trispike::tridiagonal(table(off), table(d), table(off));
  }

  void set(double diagonal, double f) const {
    Kokkos::deep_copy(exec, d, diagonal);
    Kokkos::deep_copy(exec, x, f);
  }
  void solve() const { plan.solve(exec, matrix(), table(x)); }

  std::vector<double> answer() const {
    EXPECT_TRUE(plan.report(exec).ok());
    const auto copy = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), x);
    return {copy.data(), copy.data() + copy.size()};
  }
  std::vector<double> answer_alone(double diagonal, double f) const {
    set(diagonal, f);
    solve();
    return answer();
  }
};

/// Lines and tails, in both layouts
Job job(const Exec& exec, int kind) {
  constexpr long rows[] = {100000, 600000, 5000, 30000}, systems[] = {8, 1, 160, 32};
  return {exec, rows[kind % 4], systems[kind % 4], kind % 4 >= 2};
}

/// Tiles of these are solved, deferred and refused.
constexpr double diagonals[] = {2.1, 2, 0.7};

TEST(Streams, ThatShareTheDeviceKeepTheirBits) {
  constexpr int count = 12;
  std::vector<Job> jobs;
  std::vector<std::vector<double>> alone;
  for (const Exec& exec : Kokkos::Experimental::partition_space(Exec(), std::vector(count, 1))) {
    const int number = static_cast<int>(jobs.size());
    alone.push_back(jobs.emplace_back(job(exec, number)).answer_alone(diagonals[number % 3], 1));
  }
  for (int turn = 0; turn < 20; ++turn) {
    for (int number = 0; number < count; ++number) {
      jobs[number].set(diagonals[number % 3], 1);
      jobs[number].solve();
    }
  }
  for (int number = 0; number < count; ++number)
    EXPECT_TRUE(jobs[number].answer() == alone[number]) << number;
}

TEST(Graphs, TakeNoTipOfAnEarlierReplay) {
#ifdef KOKKOS_ENABLE_CUDA
  const Exec exec = Kokkos::Experimental::partition_space(Exec(), std::vector{1})[0];
  for (int kind = 0; kind < 4; ++kind) {
    const Job replayed = job(exec, kind), fresh = job(exec, kind);
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t launchable = nullptr;
    ASSERT_EQ(cudaStreamBeginCapture(exec.cuda_stream(), cudaStreamCaptureModeGlobal), cudaSuccess);
    replayed.solve();
    ASSERT_EQ(cudaStreamEndCapture(exec.cuda_stream(), &graph), cudaSuccess);
    ASSERT_EQ(cudaGraphInstantiate(&launchable, graph, 0), cudaSuccess);
    for (int turn = 0; turn < 7; ++turn) {
      const double diagonal = diagonals[turn / 2 % 3], f = turn + 1;
      replayed.set(diagonal, f);
      ASSERT_EQ(cudaGraphLaunch(launchable, exec.cuda_stream()), cudaSuccess);
      EXPECT_TRUE(replayed.answer() == fresh.answer_alone(diagonal, f)) << kind << ", turn " << turn;
    }
    EXPECT_EQ(cudaGraphExecDestroy(launchable), cudaSuccess);
    EXPECT_EQ(cudaGraphDestroy(graph), cudaSuccess);
  }
#else
  GTEST_SKIP() << "it needs CUDA";
#endif
}

}  // namespace streams
