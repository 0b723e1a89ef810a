// A GPU's solves from the merged factors of a shared matrix, on concurrent threads of the host.
#include "gpu_answers.hpp"

namespace wide_test {
namespace {

/// The last column but one has a NaN.
template <class Scalar>
std::vector<System> columns_of(Family family, Widths widths, long steps, long count, bool periodic) {
  std::vector<System> systems = mixed_systems<Scalar>(widths, steps, count, periodic, false);
  const System matrix = make_system(family, widths, steps, periodic, gallery::kind_of<Scalar>());
  for (System& system : systems) system.entries = matrix.entries;
  return systems;
}

/// A replay does to f what the merges do, so its bits show that no other kernel has stepped in. Narrow bands
/// are not compared, since they have a kernel of their own.
template <class Scalar>
void expect_replay(Widths widths, long steps, bool periodic, long count = 3, bool keeps_factors = true) {
  const int turn = widths.below + widths.block + static_cast<int>(steps);
  const auto systems = columns_of<Scalar>(Family::dominant, widths, steps, count, periodic);
  Way way{all_orders[turn % 3], keeps_factors, true, false, turn % 2 == 0, false};
  EXPECT_EQ(expect_answers_of_a_cpu<Scalar>(systems, way), 1);
  if (widths.block == 0 && std::max(widths.below, widths.above) <= 4) return;
  const Vector replayed = solve<Scalar>(systems, way, true).x[0];
  way.skips_lean_stages = true;
  // Without corners, a short chain would not be merged.
  if (periodic || steps > 512 / (widths.block > 0 ? 4 : 1)) {
    EXPECT_TRUE(support::same_bits(solve<Scalar>({systems[0]}, way, true).x[0], replayed))
        << widths << ", " << steps;
  }
}

TEST(MergedFactors, SolveEveryLengthAroundAChunk) {
  for (const bool periodic : {false, true}) {
    for (const Widths widths : {bands(2, 2), bands(1, 3), bands(5, 5)}) {
      for (long steps = 2 * widths.above; steps <= 4 * widths.above + 1; ++steps)
        expect_replay<double>(widths, steps, periodic);
    }
    for (long steps = 2; steps <= 5; ++steps) expect_replay<double>(blocks(3), steps, periodic);
  }
}

TEST(MergedFactors, SolveInEveryKernel) {
  for (const Widths widths : {bands(4, 4), bands(6, 3), bands(7, 8), bands(11, 11), bands(16, 16)})
    expect_replay<double>(widths, 5 * widths.below + 1, true);
  for (const int block : {2, 5, 9, 14}) expect_replay<double>(blocks(block), block < 6 ? 37 : 5, true);
  for (const Widths widths : {bands(3, 4), blocks(5)}) expect_replay<ComplexIfBuilt>(widths, 19, true);
}

TEST(MergedFactors, SolveThroughSeveralLevels) {
  for (const bool periodic : {false, true}) {
    expect_replay<double>(bands(2, 2), 503, periodic, 35);
    expect_replay<double>(bands(5, 5), 511, periodic);
    expect_replay<double>(blocks(6), 127, periodic);
  }
}

TEST(MergedFactors, LeaveEveryColumnUnlessTheyAreCertified) {
  const Way way{.order = Order::rows_fastest, .keeps_factors = true, .shared = true, .reproducible = false};
  for (const Widths widths : {bands(5, 5), blocks(2)}) {
    for (const Family family : {Family::random, Family::zero_row_sums})
      EXPECT_EQ(expect_answers_of_a_cpu<double>(columns_of<double>(family, widths, 40, 3, true), way), 3);
    // The kernels for whole systems take the columns of a chain.
    EXPECT_EQ(expect_answers_of_a_cpu<double>(columns_of<double>(Family::random, widths, 40, 3, false), way),
              1);
  }
}

TEST(MergedFactors, HoldAPinAtZero) {
  constexpr long steps = 90;
  const Kokkos::View<double**, Kokkos::HostSpace> stored("stored", 5, steps), f("f", steps, 2),
      x("x", steps, 2), expected("expected", steps, 2);
  Kokkos::deep_copy(stored, -1.0);
  for (const long pin : {0, 1, 33, 89}) {
    Kokkos::deep_copy(f, 1.0);
    f(pin, 0) = NAN;
    const auto A = pinned(shifted(trispike::periodic(trispike::banded(stored, 2, 2)), 5.0), pin);
    trispike::Plan(Host(), A, x).solve(Host(), A, f, expected);
    Result result{std::vector(2, Status::InvalidArgument), {}};
    solve_as_a_gpu<double>(
        A, f, x, {.order = Order::rows_fastest, .keeps_factors = true, .reproducible = false}, result);
    EXPECT_EQ(result.trace.left, 0);
    EXPECT_EQ(x(pin, 0), 0);
    for (long i = 0; i < steps; ++i) ASSERT_NEAR(x(i, 0), expected(i, 0), 1e-10) << i;
  }
}

}  // namespace
}  // namespace wide_test
