// The levels above the tiles of systems that span several. Each tile leaves a record. The records of
// a system are cut into tiles in their turn, until one tile holds them all. Nothing here depends on
// what a record holds.
#pragma once

#include <trispike/detail/backend/schedule.hpp>
#include <trispike/detail/core/ledger.hpp>
#include <trispike/detail/reduction/rounds.hpp>

#include <array>
#include <functional>

namespace trispike::detail {

/// The memory of one solve.
struct Workspace {
  char* memory;  ///< Aligned as a View is
  std::size_t bytes;
  /// If the systems continue on other ranks, the solve leaves one record for each system here, indexed by id.
  /// It then calls exchange(), which solves for those records in place of the top level, and sets the needs.
  void* rank_records = nullptr;
  std::function<void(Round)> exchange{};
  Needs rank_needs{};
  /// Whether the ranks take a round after the first. They all give the same answer. If it is empty,
  /// they take none.
  std::function<bool(Round)> ranks_take{};
  /// How often a team of a GPU looks for another one's tip before it finds that tip itself. No bit
  /// depends on it.
  int patience = 256;
  Leftovers leftovers{};  ///< Only on a GPU
};

/// One step of a solve: a grid of independent tiles, which may start once the step before it is complete.
struct Step {
  /// The values of `level` that are not a level of records: the matrix's rows, and the exchange over ranks.
  static constexpr int rows = -1, ranks = -2;

  int level;
  Pass pass;
  Round round;

  bool operator==(const Step&) const = default;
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
  /// Three rounds go up from the rows to the top, and one goes down.
  static constexpr int max_steps = 4 * (max_depth + 2);

  struct Steps {
    std::array<Step, max_steps> items;
    int count = 0;

    const Step* begin() const { return items.data(); }
    const Step* end() const { return items.data() + count; }
  };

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
  /// The levels of records within this rank.
  int depth() const { return depth_; }
  Needs needs() const { return needs_; }
  void* side_memory() const { return side_memory_; }
  /// The rest of the workspace, which a CPU's kernels use in turn.
  HostScratch host_scratch() const { return host_scratch_; }

  /// Whether the lowest tiles are whole systems, so that there is nothing to reduce.
  bool is_empty() const { return levels_[0].records == nullptr; }

  /// The steps of a whole solve, in their order. `later_rounds` has Need::of() each round after the first
  /// that the method can need. The steps of such a round may be left out where no system needs it.
  Steps steps(unsigned later_rounds) const;

 private:
  LevelStack() = default;

  template <class Allocator>
  void lay_out(Allocator& allocator, const LevelLimits& limits, Index systems, int tiles,
               std::size_t side_bytes);

  Level levels_[max_depth + 1];
  int depth_ = 0;
  void* side_memory_ = nullptr;
  HostScratch host_scratch_;
  Needs needs_;
  bool has_ranks_ = false;
};

}  // namespace trispike::detail
