// Where a CPU's threads keep g and the spikes of some panels between the two passes over tiles. The second
// pass then need not eliminate those panels again.
#pragma once

#include <trispike/detail/core/problem.hpp>
#include <trispike/detail/core/workspace.hpp>

#include <optional>

namespace trispike::detail {

/// Each thread has places of its own, and must take the same panels in the same order in both passes. A
/// panel that is not kept leaves its place to the next, so panels whose spikes decay all work in one place,
/// which stays in the cache.
class KeptPanels {
 public:
  KeptPanels() = default;

  /// Starts with no panel kept.
  KeptPanels(HostScratch memory, std::size_t panel_bytes, int threads)
      : memory_(memory.memory),
        place_bytes_(line + HostScratch::rounded(panel_bytes)),
        places_(static_cast<int>((std::max(memory.bytes / threads, line) - line) / place_bytes_)),
        threads_(places_ > 0 ? threads : 0) {
    for (int slot = 0; slot < threads_; ++slot) counts(slot) = {0, 0};
  }

  /// The memory in which each thread can keep so many panels.
  static std::size_t bytes(std::size_t panel_bytes, Index panels, int threads) {
    return threads * (line + panels * (line + HostScratch::rounded(panel_bytes)));
  }

  /// For the first pass: the thread's next free place, if it has one.
  std::optional<WorkspaceAllocator> free_place(Index slot) const {
    if (slot >= threads_ || counts(slot).kept == places_) return {};
    return arrays_at(slot, counts(slot).kept);
  }

  /// Gives that place to this panel.
  void keep(Index slot, Index panel) const { owner(slot, counts(slot).kept++) = panel; }

  /// For the second pass: the panel's place, if it was kept.
  std::optional<WorkspaceAllocator> take(Index slot, Index panel) const {
    if (slot >= threads_) return {};
    Counts& own = counts(slot);
    if (own.taken == own.kept || owner(slot, own.taken) != panel) return {};
    return arrays_at(slot, own.taken++);
  }

  bool has_any() const {
    for (int slot = 0; slot < threads_; ++slot) {
      if (counts(slot).kept > 0) return true;
    }
    return false;
  }

 private:
  static constexpr std::size_t line = HostScratch::alignment;

  struct Counts {
    int kept, taken;
  };

  // A thread's memory starts with its Counts, and each place with the number of its panel.
  char* start_of(Index slot) const { return memory_ + slot * (line + places_ * place_bytes_); }
  char* place_at(Index slot, int place) const { return start_of(slot) + line + place * place_bytes_; }
  Counts& counts(Index slot) const { return *reinterpret_cast<Counts*>(start_of(slot)); }
  Index& owner(Index slot, int place) const { return *reinterpret_cast<Index*>(place_at(slot, place)); }
  WorkspaceAllocator arrays_at(Index slot, int place) const {
    return {place_at(slot, place) + line, place_bytes_ - line};
  }

  char* memory_ = nullptr;
  std::size_t place_bytes_ = 0;
  int places_ = 0, threads_ = 0;
};

}  // namespace trispike::detail
