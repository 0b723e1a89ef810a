// The levels above the tiles of systems that span several. Each tile leaves a record. The records of a system
// are cut into tiles in their turn, until one tile holds them all. Nothing here depends on what a record
// holds.
#pragma once

#include <trispike/detail/backend/schedule.hpp>

#include <functional>

namespace trispike::detail {

/// The memory of one solve.
struct Workspace {
  char* memory;  ///< Aligned as a View is
  std::size_t bytes;
  /// If the systems continue on other ranks, the solve leaves one record for each system here, indexed by id.
  /// It then calls exchange(), which solves for those records in place of the top level.
  void* rank_records = nullptr;
  std::function<void()> exchange{};
  /// How often a team of a GPU looks for another one's tip before it finds that tip itself. No bit depends on
  /// it.
  int patience = 256;
};

/// The limits of the kernel that reduces an engine's records, and the size of a record.
struct LevelLimits {
  KernelLimits kernel;
  std::size_t record_bytes;
};

class LevelStack {
 public:
  /// A system has fewer than 2^31 tiles, and each level has at least 64 times fewer than the one below.
  static constexpr int max_depth = 6;
  /// The most passes of a solve, over rows and levels
  static constexpr int max_steps = 2 * max_depth + 1;

  struct Level {
    void* records = nullptr;  ///< Indexed by system, then tile. Null if the tiles below are whole systems.
    int tiles = 0;
    Grid grid;  ///< How the records are cut into the tiles of the next level
  };

  /// Lays the levels out in the workspace, below the level of ranks if there is one. `side_bytes` are for
  /// whatever else the engine keeps of each lowest tile. Throws std::length_error if they do not fit.
  LevelStack(const Workspace& workspace, const LevelLimits& limits, Index systems, int tiles,
             std::size_t side_bytes = 0);

  static std::size_t bytes(const LevelLimits& limits, Index systems, int tiles, std::size_t side_bytes = 0);

  /// The additional scratch that this many CPU threads need to solve the levels.
  static std::size_t host_scratch_bytes(const LevelLimits& limits, Index systems, int tiles, int threads);

  const Level& operator[](int level) const {
    assert(level >= 0 && level <= depth_);
    return levels_[level];
  }
  int depth() const { return depth_; }
  void* side_memory() const { return side_memory_; }
  /// The rest of the workspace, which a CPU's kernels use in turn.
  HostScratch host_scratch() const { return host_scratch_; }

  /// Whether the lowest tiles are whole systems, so that there is nothing to reduce.
  bool is_empty() const { return levels_[0].records == nullptr; }

  /// Goes up the levels and down again. launch(level, pass) runs the kernel on that level's records.
  template <class Launch>
  void solve(const Launch& launch) const {
    assert(!is_empty());
    const int top = exchange_ != nullptr ? depth_ : depth_ - 1;
    for (int level = 0; level < top; ++level) launch(level, Pass::Reduce);
    exchange_ != nullptr ? (*exchange_)() : launch(top, Pass::Whole);
    for (int level = top - 1; level >= 0; --level) launch(level, Pass::Finish);
  }

 private:
  LevelStack() = default;

  template <class Allocator>
  void lay_out(Allocator& allocator, const LevelLimits& limits, Index systems, int tiles,
               std::size_t side_bytes);

  Level levels_[max_depth + 1];
  int depth_ = 0;
  void* side_memory_ = nullptr;
  HostScratch host_scratch_;
  const std::function<void()>* exchange_ = nullptr;
};

}  // namespace trispike::detail
