// Which stage and which rounds a CPU gave a system. A functor counts how often each row of the matrix is
// read.
#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <random>
#include <trispike/detail/algebra/exchanging_sweep.hpp>
#include <trispike/detail/lean/cpu/tuning.hpp>
#include <trispike/solve.hpp>
#include <vector>

namespace {

using Host = Kokkos::DefaultHostExecutionSpace;
using Vector = Kokkos::View<double*, Kokkos::HostSpace>;

constexpr long tile = trispike::detail::host_tile_rows(8) - trispike::detail::host_block_rows(8);
/// Neighbouring tiles share a panel, so the rows that a test looks at are further apart than a panel is long.
constexpr long long_rows = 64 * tile, near = 2 * tile + 500, far = 60 * tile + 500;

struct CountedDiagonal {
  const double* entries;
  int* reads;

  double operator()(std::int64_t row, std::int64_t /*system*/) const {
    ++std::atomic_ref(reads[row]);
    return entries[row];
  }
};

/// The matrix (-1, diagonal, -1), and f = 0.
class CountedSystem {
 public:
  CountedSystem(long n, double diagonal) : a("a", n), b("b", n), c("c", n), f("f", n), reads_(n) {
    Kokkos::deep_copy(a, -1);
    Kokkos::deep_copy(b, diagonal);
    Kokkos::deep_copy(c, -1);
  }

  void scale_column(long j, double factor) const { c(j - 1) *= factor, b(j) *= factor, a(j + 1) *= factor; }

  void draw_f(double least) const {
    std::mt19937_64 random(1);
    for (std::size_t i = 0; i < f.size(); ++i) f(i) = least + static_cast<double>(random() >> 11) * 0x1p-52;
  }

  void draw_matrix() const {
    std::mt19937_64 random(2);
    for (const Vector& diagonal : {a, b, c}) {
      for (std::size_t i = 0; i < f.size(); ++i)
        diagonal(i) = static_cast<double>(random() >> 11) * 0x1p-52 - 1;
    }
    a(0) = c(f.size() - 1) = 0;
  }

  /// Solves in place, and gives each row's reads, less the look at the middle of a long system.
  const std::vector<int>& solve() { return solve_for(f); }

  const std::vector<int>& solve_for(const Vector& x) {
    const auto A = trispike::tridiagonal(a, CountedDiagonal{b.data(), reads_.data()}, c);
    EXPECT_TRUE(trispike::solve(Host(), A, f, x).ok());
    if (f.size() == long_rows) {
      for (int k = 0; k < trispike::detail::host_sampled_rows; ++k) --reads_[long_rows / 2 + k];
    }
    return reads_;
  }

  Vector a, b, c, f;

 private:
  std::vector<int> reads_;
};

TEST(CpuStages, TheLeanStageReadsAWholeSystemOnce) {
  for (const double diagonal : {2.0, 2.1, -3.0}) {
    CountedSystem system(3000, diagonal);
    system.f(7) = 1;
    EXPECT_EQ(std::ranges::max(system.solve()), 1) << diagonal;
  }
}

TEST(CpuStages, TheSweepWithExchangesTakesWhatTheLeanStageRefuses) {
  CountedSystem system(3000, 0.5);
  system.f(7) = 1;
  // The lean stage gives up within its first block.
  const std::vector<int>& reads = system.solve();
  EXPECT_EQ(reads.front(), 2);
  EXPECT_EQ(reads.back(), 1);
}

TEST(CpuStages, OverlappingTilesGiveALongRandomChainTheBitsOfOneSweep) {
  for (const long n : {4097L, 16320L, 16321L, 100003L}) {
    CountedSystem system(n, 0);
    system.draw_matrix();
    system.draw_f(-1);
    trispike::detail::ExchangingSweep<double> sweep;
    std::vector<trispike::detail::SweptRow<double>> rows;
    rows.reserve(n);
    for (long i = 0; i < n; ++i)
      rows.push_back(sweep.step(system.a(i), system.b(i), system.c(i), system.f(i)));
    std::vector<double> expected(n);
    double last = sweep.finish(), after = 0;
    for (long i = n - 1; i >= 0; rows[i--].substitute(last, after)) expected[i] = last;

    const Vector x("x", n);
    EXPECT_EQ(system.solve_for(x).front(), 1) << n;
    EXPECT_EQ(std::vector(x.data(), x.data() + n), expected) << n;
    // In place, the tiles agree before any of them writes.
    EXPECT_EQ(system.solve().front(), 1 + 2) << n;
    EXPECT_EQ(std::vector(system.f.data(), system.f.data() + n), expected) << n;
  }
}

TEST(CpuStages, AnOrdinaryFTakesOnePassWhereSpikesDecayWithinTheHeads) {
  for (const double diagonal : {2.1, 2.5, 4.0}) {
    for (const double least : {-1.0, 0.0}) {
      CountedSystem system(long_rows, diagonal);
      system.draw_f(least);
      EXPECT_EQ(std::ranges::max(system.solve()), 1) << diagonal << ", f from " << least;
    }
  }
}

TEST(CpuStages, SlowDecayTakesASecondPassOnlyIfItsSpikesDoNotFitTheScratch) {
  CountedSystem fitting(long_rows, 2.01);
  fitting.draw_f(0);
  EXPECT_EQ(fitting.solve(), std::vector(long_rows, 1));
  CountedSystem longer(4 * long_rows * Host().concurrency(), 2.01);
  longer.draw_f(0);
  EXPECT_EQ(longer.solve().back(), 2);
}

TEST(CpuStages, OnlyTheTilesThatATailReachesAreReadAgain) {
  CountedSystem system(long_rows, 3);
  system.f(near) = 1;
  const std::vector<int>& reads = system.solve();
  EXPECT_EQ(reads[near + tile], 2);
  EXPECT_EQ(reads[far], 1);
}

TEST(CpuStages, OnlyLargeSpikesThatMeetTheOtherSignTakeASecondRound) {
  CountedSystem system(long_rows, 3);
  system.scale_column(near, 0x1p-10);
  system.draw_f(0);
  const std::vector<int>& reads = system.solve();
  EXPECT_EQ(reads[far], 1);
  CountedSystem mixed(long_rows, 3);
  mixed.scale_column(near, 0x1p-10);
  mixed.draw_f(0);
  for (long i = 40 * tile; i < long_rows; ++i) mixed.f(i) = -mixed.f(i);
  // The other sign brings one more round, for that tile alone.
  const std::vector<int>& reads_of_mixed = mixed.solve();
  EXPECT_EQ(reads_of_mixed[near], reads[near] + 1);
  EXPECT_EQ(reads_of_mixed[far], 1);
}

TEST(CpuStages, OnlyASuspectTakesTheShiftTest) {
  CountedSystem system(long_rows, 3);
  system.scale_column(near, 0x1p-70);
  system.draw_f(0);
  EXPECT_EQ(system.solve()[far], 2);
}

}  // namespace
