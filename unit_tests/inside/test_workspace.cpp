// The allocators and the levels stay within the memory that they are given.
#include <gtest/gtest.h>

#include <trispike/detail/reduction/level_stack.hpp>
#include <vector>

namespace {

using namespace trispike::detail;

TEST(Workspace, AlignsArraysAndRefusesToPassItsEnd) {
  alignas(16) char memory[24];
  WorkspaceAllocator allocator(memory, sizeof memory);
  EXPECT_EQ(allocator.allocate<char>(3), memory);
  EXPECT_EQ(static_cast<void*>(allocator.allocate<double>(2)), memory + 8);
  EXPECT_THROW(allocator.allocate<char>(1), std::length_error);
}

/// Records of 48 bytes, of which a team merges 64 x 2.
constexpr LevelLimits limits{
    {{2, 32, 64, 64}, 8, [](TileShape /*shape*/) { return ScratchPlan(); }, traits_of_architecture(90)}, 48};

using Launches = std::vector<std::pair<int, Pass>>;

Launches launches_of(const LevelStack& levels) {
  Launches launches;
  levels.solve([&](int level, Pass pass) { launches.emplace_back(level, pass); });
  return launches;
}

TEST(LevelStack, FitsTheBytesThatItAsksForAndNoFewer) {
  // 640 tiles make 10 of the next level, and those one.
  const std::size_t bytes = LevelStack::bytes(limits, 3, 640, 16);
  EXPECT_EQ(bytes, 3 * (640 * (48 + 16) + 10 * 48));
  std::vector<char> memory(bytes);
  const LevelStack levels({memory.data(), bytes}, limits, 3, 640, 16);
  EXPECT_EQ(levels[1].tiles, 10);
  EXPECT_EQ(launches_of(levels), (Launches{{0, Pass::Reduce}, {1, Pass::Whole}, {0, Pass::Finish}}));
  EXPECT_THROW(LevelStack({memory.data(), bytes - 1}, limits, 3, 640, 16), std::length_error);
}

TEST(LevelStack, NeedsNothingForSystemsOfOneTile) {
  EXPECT_EQ(LevelStack::bytes(limits, 1000, 1), 0);
  EXPECT_TRUE(LevelStack({nullptr, 0}, limits, 1000, 1).is_empty());
}

TEST(LevelStack, LeavesTheTopToTheRanks) {
  std::vector<char> memory(LevelStack::bytes(limits, 1, 5)), for_ranks(48);
  int exchanges = 0;
  const Workspace workspace{memory.data(), memory.size(), for_ranks.data(), [&] { ++exchanges; }};
  const LevelStack levels(workspace, limits, 1, 5);
  EXPECT_EQ(levels[1].records, for_ranks.data());
  EXPECT_EQ(launches_of(levels), (Launches{{0, Pass::Reduce}, {0, Pass::Finish}}));
  EXPECT_EQ(exchanges, 1);
}

}  // namespace
