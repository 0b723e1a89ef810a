// The kernels, grids and workspace that each shape of batch gets on an H100, in double.
#include <gtest/gtest.h>

#include <trispike/detail/dispatch/kernel_set.hpp>

namespace {

using namespace trispike::detail;
using enum KernelKind;
using enum Exchange;

KernelSet kernels_on(const DeviceTraits& device) {
  return Kernels<double, PlainForm, PlainForm, h100_tuning<8, 8>>::on(device, device);
}

constexpr DeviceTraits h100 = [] {
  DeviceTraits traits = traits_of_architecture(90);
  traits.multiprocessors = 132;
  return traits;
}();

Batch contiguous(Index rows, Index systems) { return {rows, {systems, 1, 1}, false}; }
Batch interleaved(Index rows, Index systems) { return {rows, {systems, 1, 1}, true}; }
Batch share_of(Batch batch) {
  batch.is_share = true;
  return batch;
}

struct Case {
  const char* reason;
  Batch batch;
  Exchange exchange;
  KernelKind kind;
  int lines, parts, tiles;
};

TEST(Dispatch, ChoosesTheRouteOfEachShape) {
  const Case cases[] = {
      {"a short partition", contiguous(3, 65536), whole, tiny, 64, 1, 1},
      {"one partition is not staged", contiguous(7, 65536), whole, direct, 64, 1, 1},
      {"short systems share a team", contiguous(256, 65536), whole, staged, 4, 32, 1},
      {"a full staged team", contiguous(1024, 16384), whole, staged, 1, 128, 1},
      {"just over one tile", contiguous(1100, 16384), whole, direct, 1, 138, 1},
      {"two equal tiles", contiguous(1300, 16384), line, lean_staged, 1, 82, 2},
      {"the longest line", contiguous(128 << 10, 1), line, lean_staged, 1, 128, 128},
      {"one long system", contiguous(1 << 24, 1), tails, lean_staged, 1, 128, 16384},
      {"a row of a tile is a cache line", interleaved(64, 65536), whole, direct, 16, 8, 1},
      {"half of one keeps teams small", interleaved(256, 65536), whole, direct, 8, 32, 1},
      {"a small batch saves a launch by narrow tiles", interleaved(1000, 300), whole, direct, 2, 125, 1},
      {"a large one does not", interleaved(1000, 3000), line, lean_direct, 16, 16, 8},
      {"too long for a team", interleaved(5000, 5000), line, lean_direct, 16, 16, 40},
      {"too long for a line", interleaved(50000, 320), tails, lean_direct, 16, 16, 391},
      {"a share has neighbours", share_of(contiguous(256, 65536)), tails, lean_staged, 4, 32, 1},
  };
  const KernelSet set = kernels_on(h100);
  for (const auto& [reason, batch, exchange, kind, lines, parts, tiles] : cases) {
    SCOPED_TRACE(reason);
    const Route route = choose_route(batch, set);
    EXPECT_EQ(route.lean.exchange, exchange);
    EXPECT_EQ(route.lean_kind, kind);
    EXPECT_EQ(route.lean.grid.shape.lines, lines);
    EXPECT_EQ(route.lean.grid.shape.parts, parts);
    EXPECT_EQ(route.lean.grid.tiles.value(), tiles);
  }
}

TEST(Dispatch, KeepsTheWorkspaceWithinItsLimit) {
  const KernelSet set = kernels_on(h100);
  for (Index rows = 100; rows < 3000000; rows += rows / 7) {
    for (const Index systems : {1, 3, 100, 5000})
      ASSERT_LE(workspace_for(rows, systems, false, set), 0.3 * sizeof(double) * rows * systems + 512)
          << rows << " x " << systems;
  }
}

TEST(Dispatch, MakesTeamsOfTheDevicesWholeWarps) {
  DeviceTraits wide = h100;
  wide.warp_threads = 64;
  EXPECT_EQ(choose_route(contiguous(100, 1), kernels_on(h100)).lean.grid.threads, 32);
  for (Index rows = 1; rows < 5000; rows += 7) {
    for (const Batch& batch : {contiguous(rows, 1), contiguous(rows, 999), interleaved(rows, 999)}) {
      const Route route = choose_route(batch, kernels_on(wide));
      ASSERT_EQ(route.lean.grid.threads % 64, 0) << rows;
      ASSERT_EQ(route.general_grid.threads % 64, 0) << rows;
    }
  }
}

/// Both stages have partitions of one size. The lean stage's tiles continue one tree, and the general stage
/// has one tile.
template <class Scalar, const Tuning& tuning>
void expect_one_order_of_operations(const DeviceTraits& device) {
  const KernelSet set = Kernels<Scalar, PlainForm, PlainForm, tuning>::on(device, device);
  for (Index rows = 1; rows <= rows_with_fixed_bits; ++rows) {
    for (const Index systems : {1, 2, 3, 5, 1000, 4097, 3000000}) {
      for (const Batch& batch : {contiguous(rows, systems), interleaved(rows, systems)}) {
        const Route route = choose_route(batch, set);
        const Grid &lean = route.lean.grid, &general = route.general_grid;
        ASSERT_TRUE(route.lean.exchange == whole ||
                    (route.lean.exchange == line && std::has_single_bit(0U + lean.shape.parts)))
            << rows << " x " << systems;
        ASSERT_EQ(general.tiles.value(), 1) << rows << " x " << systems;
        for (const Grid* grid : {&lean, &general})
          ASSERT_EQ(grid->tile_rows,
                    grid->shape.parts * tuning[rows <= tuning[tiny].rows ? tiny : direct].rows)
              << rows << " x " << systems;
      }
    }
  }
}

template <class Scalar>
void expect_one_order_on_every_gpu() {
  constexpr int bytes = sizeof(Scalar), real_bytes = sizeof(RealOf<Scalar>);
  // nvcc does not take a variable template as a constant through a reference, until its value has been used.
  static_assert(default_tuning<bytes, real_bytes>[direct].rows > 0 &&
                amd_tuning<bytes, real_bytes>[direct].rows > 0);
  expect_one_order_of_operations<Scalar, h100_tuning<bytes, real_bytes>>(h100);
  expect_one_order_of_operations<Scalar, default_tuning<bytes, real_bytes>>(traits_of_architecture(75));
  expect_one_order_of_operations<Scalar, amd_tuning<bytes, real_bytes>>(traits_of_amd(64));
}

TEST(Dispatch, CutsAShortSystemAlikeInEveryBatch) {
  expect_one_order_on_every_gpu<float>();
  expect_one_order_on_every_gpu<double>();
  expect_one_order_on_every_gpu<Kokkos::complex<float>>();
  expect_one_order_on_every_gpu<Kokkos::complex<double>>();
}

TEST(Dispatch, RefusesMoreTeamsThanALeagueHolds) {
  EXPECT_THROW(choose_route(contiguous(1024, Index{1} << 31), kernels_on(h100)), std::invalid_argument);
}

}  // namespace
