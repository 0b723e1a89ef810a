#include <trispike/detail/reduction/level_stack.hpp>

namespace trispike::detail {
namespace {

/// The unit of a level's memory, which is aligned for any scalar.
struct alignas(16) Unit {
  char bytes[16];
};

template <class Allocator>
void* allocate_bytes(Allocator& allocator, std::size_t bytes) {
  return allocator.template allocate<Unit>(static_cast<Index>((bytes + sizeof(Unit) - 1) / sizeof(Unit)));
}

}  // namespace

template <class Allocator>
void LevelStack::lay_out(Allocator& allocator, const LevelLimits& limits, Index systems, int tiles,
                         std::size_t side_bytes) {
  assert(systems > 0 && tiles > 0);
  side_memory_ = allocate_bytes(allocator, systems * tiles * side_bytes);
  if (tiles > 1)
    needs_.words =
        static_cast<unsigned*>(allocate_bytes(allocator, Needs::word_count(systems) * sizeof(unsigned)));
  for (; tiles > 1; tiles = levels_[depth_++].grid.tiles.value()) {
    assert(depth_ < max_depth);
    levels_[depth_] = {allocate_bytes(allocator, systems * tiles * limits.record_bytes), tiles,
                       cut_records(systems, tiles, limits.kernel)};
  }
}

LevelStack::LevelStack(const Workspace& workspace, const LevelLimits& limits, Index systems, int tiles,
                       std::size_t side_bytes) {
  WorkspaceAllocator allocator(workspace.memory, workspace.bytes);
  lay_out(allocator, limits, systems, tiles, side_bytes);
  host_scratch_ = HostScratch{workspace.memory, workspace.bytes}.after(allocator.used());
  if (workspace.rank_records == nullptr) return;
  levels_[depth_].records = workspace.rank_records;
  levels_[depth_].tiles = 1;
  needs_ = workspace.rank_needs;
  has_ranks_ = true;
}

LevelStack::Steps LevelStack::steps(unsigned later_rounds) const {
  Steps steps;
  const auto add = [&](Step step) { steps.items[steps.count++] = step; };
  const int top = has_ranks_ ? depth_ : depth_ - 1;
  const auto go_up = [&](Round round) {
    if (round != Round::First && (is_empty() || (later_rounds & Need::of(round)) == 0)) return;
    for (int level = Step::rows; level < top; ++level) add({level, Pass::Reduce, round});
    add({has_ranks_ ? Step::ranks : top, Pass::Whole, round});
  };
  go_up(Round::First);
  go_up(Round::Rotate);
  for (int level = top - 1; level >= Step::rows; --level) add({level, Pass::Finish, Round::First});
  go_up(Round::ShiftTest);
  return steps;
}

std::size_t LevelStack::bytes(const LevelLimits& limits, Index systems, int tiles, std::size_t side_bytes) {
  ByteCounter counter;
  LevelStack().lay_out(counter, limits, systems, tiles, side_bytes);
  return counter.used();
}

std::size_t LevelStack::host_scratch_bytes(const LevelLimits& limits, Index systems, int tiles, int threads) {
  if (tiles < 2 || threads == 0) return 0;
  const KernelTuning& tuning = limits.kernel.tuning;
  const Index partitions =
      std::min(systems * ((tiles - 1) / tuning.rows + 1), Index{threads} * tuning.max_threads);
  return partitions * (partition_state_bytes + partition_scratch_bytes) + HostScratch::alignment;
}

}  // namespace trispike::detail
