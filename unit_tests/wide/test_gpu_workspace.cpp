// Every route of a GPU must fit the workspace that a plan has made for it. No kernel runs here, so the
// batches can be of any size.
#include <gtest/gtest.h>

#include <climb/random.hpp>
#include <support/fiber_team.hpp>
#include <wide/dissection_kernels.hpp>
#include <wide/solver.hpp>

namespace wide_test {
namespace {

namespace detail = trispike::detail;
namespace wide = detail::wide;
using detail::Index;

/// The library finds the two functions below by their second argument.
struct IdleGpu : support::Fibers {};

template <class Body>
void for_each_item(const std::string& /*label*/, const IdleGpu& /*gpu*/, Index count, const Body& /*body*/) {
  EXPECT_GT(count, 0);
}

template <class Kernel>
void launch_host_teams(const std::string& /*label*/, const IdleGpu& /*gpu*/, const Kernel& /*kernel*/,
                       int league, detail::HostScratch /*scratch*/) {
  EXPECT_GT(league, 0);
}

template <class N>
void expect_every_route_to_fit() {
  using Solver = wide::Solver<IdleGpu, N, true>;
  climb::Random random(1);
  const auto in_octaves = [&](int octaves) {
    return 1 + random.below(Index{1} << random.below(octaves + 1));
  };
  alignas(128) static char memory[128];
  for (int turn = 0; turn < 3000; ++turn) {
    const auto reach = static_cast<int>(in_octaves(5)), other = static_cast<int>(1 + random.below(reach));
    const bool has_blocks = reach > 1 && random.one_in(2), is_shared = random.one_in(2);
    const Index steps = in_octaves(18),
                count = std::min(in_octaves(18), (Index{1} << 24) / (steps * reach) + 1);
    const wide::Stairs stairs =
        has_blocks ? wide::Stairs{reach, reach, reach} : wide::Stairs{reach, other, 1};
    wide::Problem<N> problem{wide::Matrix<N>::of_rows(stairs, {memory, 1, {is_shared ? 0 : steps, 0, 0}}, 1),
                             {},
                             {},
                             {steps, {count, 1, 1}, {1, 0, 0}, {}, nullptr},
                             trispike::Method::DiagonalPivoting};
    wide::Matrix<N>& matrix = problem.matrix;
    matrix.open_before = matrix.open_after = matrix.is_ring = random.one_in(2);
    if (random.one_in(4)) matrix.pin = {0, -1};
    if (random.one_in(6)) problem.systems.bounds.ends.data = memory;
    const wide::Settings settings{count, random.one_in(8), 0};
    const wide::MatrixShape shape = wide::shape_of(problem);
    SCOPED_TRACE(testing::Message() << "turn " << turn << ": reach " << reach << ", " << count << " x "
                                    << steps);
    const std::size_t bytes =
        wide::most_workspace_bytes(shape.stairs.symmetric(), steps, settings, 1, Solver::machine());
    const std::span<char> workspace(memory, bytes);
    ASSERT_NO_THROW(Solver::solve(IdleGpu(), problem, settings, workspace, nullptr, nullptr));
    // Another kernel would give other bits. Wider steps need more scratch than this GPU has.
    if (const wide::Dissection way = wide::dissection_of(shape, settings, Solver::machine());
        way.has_fixed_bits && reach <= 16) {
      EXPECT_TRUE(
          wide::dissect(IdleGpu(), problem, way, workspace.subspan(wide::outcome_bytes(settings)), nullptr));
    }
    if (wide::tries_copies(shape, settings, Solver::machine())) {
      EXPECT_GT(wide::ChainCopy(shape).lines_within(bytes - wide::outcome_bytes(settings), count, sizeof(N)),
                0);
    }
    if (Solver::kept_bytes(shape, settings) == 0) continue;
    if (wide::has_merged_factors(shape, settings, Solver::machine())) {
      const std::size_t of_matrix = steps * shape.stairs.rows * shape.stairs.width() * sizeof(N);
      EXPECT_LE(Solver::kept_bytes(shape, settings), 2 * of_matrix + wide::MergedFactors::findings_bytes);
    }
    wide::MatrixShape narrower = shape;
    if (!has_blocks) narrower.stairs = wide::stairs_of(other, other, 0, steps);
    if (wide::has_merged_factors(narrower, settings, Solver::machine())) {
      EXPECT_LE(Solver::kept_bytes(narrower, settings), Solver::kept_bytes(shape, settings));
    }
    ASSERT_NO_THROW(Solver::factor(IdleGpu(), problem, settings, workspace, memory));
    ASSERT_NO_THROW(Solver::solve(IdleGpu(), problem, settings, workspace, memory, nullptr));
  }
}

TEST(GpuWorkspace, HoldsEveryRoute) {
  expect_every_route_to_fit<detail::Strict<double>>();
  expect_every_route_to_fit<detail::StrictComplex<float>>();
  expect_every_route_to_fit<detail::StrictComplex<double>>();
}

}  // namespace
}  // namespace wide_test
