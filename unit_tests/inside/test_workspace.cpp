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

using Steps = std::vector<Step>;

Steps steps_of(const LevelStack& levels, unsigned later_rounds = 0) {
  const LevelStack::Steps steps = levels.steps(later_rounds);
  return {steps.begin(), steps.end()};
}

TEST(LevelStack, FitsTheBytesThatItAsksForAndNoFewer) {
  // 640 tiles make 10 of the next level, and those one.
  const std::size_t bytes = LevelStack::bytes(limits, 3, 640, 16);
  EXPECT_EQ(bytes, 3 * (640 * (48 + 16) + 10 * 48) + (3 + 1) * sizeof(unsigned));
  std::vector<char> memory(bytes);
  const LevelStack levels({memory.data(), bytes}, limits, 3, 640, 16);
  EXPECT_EQ(levels[1].tiles, 10);
  EXPECT_EQ(steps_of(levels), (Steps{{Step::rows, Pass::Reduce, Round::First},
                                     {0, Pass::Reduce, Round::First},
                                     {1, Pass::Whole, Round::First},
                                     {0, Pass::Finish, Round::First},
                                     {Step::rows, Pass::Finish, Round::First}}));
  EXPECT_THROW(LevelStack({memory.data(), bytes - 1}, limits, 3, 640, 16), std::length_error);
}

TEST(LevelStack, NeedsNothingForSystemsOfOneTile) {
  EXPECT_EQ(LevelStack::bytes(limits, 1000, 1), 0);
  const LevelStack levels({nullptr, 0}, limits, 1000, 1);
  EXPECT_TRUE(levels.is_empty());
  EXPECT_EQ(steps_of(levels, Need::Rotate | Need::ShiftTest),
            (Steps{{Step::rows, Pass::Whole, Round::First}}));
}

TEST(LevelStack, RotatesBeforeItGoesDownAndTestsAfterwards) {
  std::vector<char> memory(LevelStack::bytes(limits, 1, 5));
  const LevelStack levels({memory.data(), memory.size()}, limits, 1, 5);
  EXPECT_EQ(steps_of(levels, Need::Rotate | Need::ShiftTest),
            (Steps{{Step::rows, Pass::Reduce, Round::First},
                   {0, Pass::Whole, Round::First},
                   {Step::rows, Pass::Reduce, Round::Rotate},
                   {0, Pass::Whole, Round::Rotate},
                   {Step::rows, Pass::Finish, Round::First},
                   {Step::rows, Pass::Reduce, Round::ShiftTest},
                   {0, Pass::Whole, Round::ShiftTest}}));
}

TEST(LevelStack, LeavesTheTopToTheRanks) {
  std::vector<char> memory(LevelStack::bytes(limits, 1, 5)), for_ranks(48);
  const Workspace workspace{memory.data(), memory.size(), for_ranks.data()};
  const LevelStack levels(workspace, limits, 1, 5);
  EXPECT_EQ(levels[1].records, for_ranks.data());
  EXPECT_EQ(steps_of(levels), (Steps{{Step::rows, Pass::Reduce, Round::First},
                                     {0, Pass::Reduce, Round::First},
                                     {Step::ranks, Pass::Whole, Round::First},
                                     {0, Pass::Finish, Round::First},
                                     {Step::rows, Pass::Finish, Round::First}}));
}

}  // namespace
