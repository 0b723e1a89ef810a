// Lets the teams of one launch do tasks that depend on earlier ones.
#pragma once

#include <trispike/detail/backend/thread_group.hpp>
#include <trispike/detail/core/workspace.hpp>

namespace trispike::detail {

/// Teams claim the tasks in order, and a task waits only for earlier ones. Those have been claimed, and so
/// by teams that are running. No team therefore waits for one that the device has yet to start.
class TaskQueue {
 public:
  /// The counters must be zero, and are zero again after the launch.
  explicit TaskQueue(TaskCounters* counters) : counters_(counters) {}

  /// Calls run(task) for some of the tasks, each once the first needed_before(task) tasks are done and their
  /// writes are visible. No later task may be done before those. All teams of the league make this call.
  /// `claimed` is a word of the team's scratch, which run() may overwrite.
  template <class Group, class Needed, class Run>
  TRISPIKE_INLINE void work(const Group& group, int& claimed, int league, int tasks,
                            const Needed& needed_before, const Run& run) const {
    for (int task = tasks;;) {
      const bool is_awaited = task < needed_before(tasks - 1);
      group.for_each(1, [&](int /*first*/) { claimed = next(is_awaited, league, tasks, needed_before); });
      group.barrier();
      task = claimed;
      if (task >= tasks) return;
      group.barrier();
      run(task);
      group.barrier();
    }
  }

 private:
  /// `is_awaited` tells whether this team has just done a task that others need.
  template <class Needed>
  TRISPIKE_INLINE int next(bool is_awaited, int league, int tasks, const Needed& needed_before) const {
    if (is_awaited) {
      Kokkos::memory_fence();
      Kokkos::atomic_inc(&counters_->done);
    }
    const int task = Kokkos::atomic_fetch_add(&counters_->claimed, 1);
    if (task < tasks && needed_before(task) > 0) {
      while (Kokkos::atomic_load(&counters_->done) < needed_before(task)) {
      }
      Kokkos::memory_fence();
    }
    // Each team stops at its first claim beyond the tasks, and the last task has seen every count. So no team
    // uses the counters after the last such claim.
    if (task == tasks + league - 1) *counters_ = {};
    return task;
  }

  TaskCounters* counters_;
};

}  // namespace trispike::detail
