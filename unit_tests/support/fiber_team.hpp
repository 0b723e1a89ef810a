// A GPU's team on a CPU. Each of its threads is a fiber, which runs until it reaches a barrier. So a thread
// that reads what another has not yet written, for want of a barrier, always gets the old value.
#pragma once

#include <Kokkos_Core.hpp>
#include <functional>

namespace support {

/// It offers what the kernels use of Kokkos's team handle.
class FiberTeam {
 public:
  /// Runs body(team) on each of `threads` fibers. Between barriers the fibers run in the order of their
  /// ranks, or the reverse. Throws std::logic_error if they do not all reach the same barriers.
  static void run(int threads, int warp_threads, bool reversed,
                  const std::function<void(const FiberTeam&)>& body);

  int team_rank() const { return rank_; }
  int team_size() const;
  void team_barrier() const;
  /// A warp goes on from here without waiting for the others.
  void warp_barrier() const;
  void team_reduce(const Kokkos::Max<int>& most) const;

 private:
  struct Scheduler;

  FiberTeam(Scheduler& scheduler, int rank) : scheduler_(scheduler), rank_(rank) {}

  Scheduler& scheduler_;
  int rank_;
};

/// An execution space whose kernels run on FiberTeams.
struct Fibers {
  using memory_space = Kokkos::HostSpace;

  static int concurrency() { return 1; }
  static inline bool reversed = false;
};

}  // namespace support
