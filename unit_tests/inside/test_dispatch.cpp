// The kernel, grid and workspace that each shape of batch gets on an H100, in double.
#include <gtest/gtest.h>

#include <trispike/detail/dispatch/kernel_set.hpp>

namespace {

using namespace trispike::detail;
using enum KernelKind;

KernelSet kernels_on(const DeviceTraits& device) {
  return RowKernels<double, PlainForm, h100_tuning<8, 8>>::on(device, device);
}

constexpr DeviceTraits h100 = [] {
  DeviceTraits traits = traits_of_architecture(90);
  traits.multiprocessors = 132;
  return traits;
}();

Batch contiguous(Index rows, Index systems) { return {rows, {systems, 1, 1}, -1, false, false}; }
Batch interleaved(Index rows, Index systems) { return {rows, {systems, 1, 1}, -1, true, false}; }
Batch shared(Batch batch) { return {batch.rows, {batch.extent[0], 1, 1}, 0, batch.interleaved, true}; }

struct Case {
  const char* reason;
  Batch batch;
  KernelKind kind;
  int lines, parts, tiles, head_rows;
};

constexpr std::size_t ample = std::size_t{1} << 40;

TEST(Dispatch, ChoosesTheKernelAndGridOfEachShape) {
  const Case cases[] = {
      {"one short partition", contiguous(3, 65536), tiny, 32, 1, 1, 0},
      {"too few rows to stage", contiguous(256, 1), direct, 1, 32, 1, 0},
      {"just enough to stage", contiguous(257, 1), staged, 1, 33, 1, 0},
      {"short systems share a team", contiguous(256, 65536), staged, 4, 32, 1, 0},
      {"a full staged team", contiguous(1024, 16384), staged, 1, 128, 1, 0},
      {"two short tiles give way to one pass", contiguous(1100, 16384), direct, 1, 138, 1, 0},
      {"two equal tiles with heads", contiguous(2000, 8192), staged, 1, 125, 2, 136},
      {"a small problem saves launches", contiguous(2000, 1), direct, 1, 250, 1, 0},
      {"one long system", contiguous(1 << 24, 1), staged, 1, 128, 16384, 144},
      {"a read fills a sector", interleaved(256, 65536), direct, 8, 32, 1, 0},
      {"fixed bits come before wide reads", interleaved(500, 250000), direct, 4, 63, 1, 0},
      {"twice the rows keep it full", interleaved(1000, 16384), tall, 4, 63, 1, 0},
      {"too long for one pass", interleaved(5000, 5000), direct, 8, 32, 20, 24},
      {"long columns of one matrix", shared(contiguous(1 << 20, 16)), columns, 1, 128, 1024, 144},
      {"many short columns", shared(contiguous(256, 65536)), staged_replay, 4, 32, 1, 0},
      {"the same, interleaved", shared(interleaved(256, 65536)), direct_replay, 16, 32, 1, 0},
      {"long columns share their heads", shared(contiguous(5000, 5000)), staged_replay, 1, 125, 5, 256},
      {"those interleaved", shared(interleaved(5000, 5000)), direct_replay, 8, 63, 10, 240},
      {"too few for a launch that factors", shared(interleaved(256, 8000)), direct, 8, 32, 1, 0},
  };
  const KernelSet set = kernels_on(h100);
  for (const Case& expected : cases) {
    SCOPED_TRACE(expected.reason);
    const KernelChoice choice = choose_kernel(expected.batch, set, ample);
    EXPECT_EQ(choice.kind, expected.kind);
    EXPECT_EQ(choice.grid.shape.lines, expected.lines);
    EXPECT_EQ(choice.grid.shape.parts, expected.parts);
    EXPECT_EQ(choice.grid.tiles.value(), expected.tiles);
    EXPECT_EQ(choice.head_rows, expected.head_rows);
    EXPECT_EQ(choice.workspace_bytes == 0, expected.tiles == 1 && !is_replay(expected.kind));
    const Batch& batch = expected.batch;
    EXPECT_LE(choice.workspace_bytes, workspace_for(batch.rows, batch.count(), batch.one_matrix, false, set));
  }
}

TEST(Dispatch, GivesALongSystemItsRecordsAndHeads) {
  const KernelChoice choice = choose_kernel(contiguous(1 << 24, 1), kernels_on(h100), ample);
  // The second level has a record for each 32 x 4 of the first.
  EXPECT_EQ(choice.workspace_bytes,
            (16384 + 128) * sizeof(Record<double>) + 16384 * sizeof(double) * 2 * 144);
  // Two waves of four teams on each multiprocessor take 16 tiles each at most.
  EXPECT_EQ(choice.finish_teams, 2 * 4 * 132);
}

TEST(Dispatch, KeepsTheWorkspaceWithinItsLimitAndShortensHeadsToFit) {
  const KernelSet set = kernels_on(h100);
  for (Index rows = 100; rows < 3000000; rows += rows / 7) {
    for (const Index systems : {1, 3, 100, 5000}) {
      for (const bool is_share : {false, true})
        ASSERT_LE(workspace_for(rows, systems, true, is_share, set), 0.3 * sizeof(double) * rows * systems)
            << rows;
    }
  }
  const std::size_t all = choose_kernel(contiguous(1 << 24, 1), set, ample).workspace_bytes;
  EXPECT_EQ(choose_kernel(contiguous(1 << 24, 1), set, all - 1).head_rows, 136);
}

TEST(Dispatch, GivesARanksShareItsHeads) {
  const KernelSet set = kernels_on(h100);
  Batch share = interleaved(512, 8192);
  share.is_share = true;
  EXPECT_EQ(choose_kernel(share, set, ample).head_rows, 72);
}

TEST(Dispatch, ReplaysOnlyWithRoomForTheFactors) {
  const Batch batch = shared(contiguous(256, 65536));
  const KernelSet set = kernels_on(h100);
  const std::size_t needed = choose_kernel(batch, set, ample).workspace_bytes;
  EXPECT_EQ(choose_kernel(batch, set, needed).kind, staged_replay);
  EXPECT_EQ(choose_kernel(batch, set, needed - 1).kind, columns);
}

TEST(Dispatch, MakesTeamsOfTheDevicesWholeWarps) {
  DeviceTraits wide = h100;
  wide.warp_threads = 64;
  EXPECT_EQ(choose_kernel(contiguous(100, 1), kernels_on(h100), 0).grid.threads, 32);
  for (Index rows = 1; rows < 5000; rows += 7) {
    for (const Batch& batch : {contiguous(rows, 1), contiguous(rows, 999), interleaved(rows, 999)})
      ASSERT_EQ(choose_kernel(batch, kernels_on(wide), 0).grid.threads % 64, 0) << rows;
  }
}

template <class Scalar, const Tuning& tuning>
void expect_one_order_of_operations(const DeviceTraits& device) {
  const KernelSet set = RowKernels<Scalar, PlainForm, tuning>::on(device, device);
  for (Index rows = 1; rows <= 512; ++rows) {
    for (const Index systems : {1, 2, 3, 5, 1000, 4097, 3000000}) {
      for (const Batch& own : {contiguous(rows, systems), interleaved(rows, systems)}) {
        for (const Batch& batch : {own, shared(own)}) {
          const KernelChoice choice = choose_kernel(batch, set, ample);
          ASSERT_EQ(choice.grid.tiles.value(), 1) << rows << " x " << systems;
          ASSERT_EQ(choice.grid.tile_rows,
                    choice.grid.shape.parts * tuning[rows <= tuning[tiny].rows ? tiny : direct].rows)
              << rows << " x " << systems;
        }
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
  EXPECT_THROW(choose_kernel(contiguous(1024, Index{1} << 31), kernels_on(h100), 0), std::invalid_argument);
}

}  // namespace
