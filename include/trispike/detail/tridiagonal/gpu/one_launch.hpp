// A small problem's two passes, and the level between them, in one launch.
#pragma once

#include <trispike/detail/backend/task_queue.hpp>
#include <trispike/detail/tridiagonal/gpu/row_kernel.hpp>
#include <trispike/detail/tridiagonal/levels/record_kernel.hpp>

namespace trispike::detail {

/// The tasks are the teams of the three launches that this one replaces, in their order. A team of the level
/// must need no more threads or scratch than one of the rows.
template <class Rows, class Records>
struct OneLaunchKernel {
  Rows rows;
  Records records;
  TaskQueue queue;
  Grid grid = rows.grid;
  ScratchPlan scratch_plan = rows.scratch_plan;

  template <class Group>
  TRISPIKE_INLINE void operator()(const Group& group, char* memory, int /*rank*/, int league) const {
    const int first_of_level = grid.teams, first_to_finish = first_of_level + records.grid.teams;
    const auto needed_before = [&](int task) {
      return task < first_of_level ? 0 : task < first_to_finish ? first_of_level : first_to_finish;
    };
    const auto run = [&](int task) TRISPIKE_INLINE_LAMBDA {
      if (task >= first_of_level && task < first_to_finish)
        return records(group.for_grid(records.grid), memory, task - first_of_level, records.grid.teams);
      Rows own = rows;
      own.pass = task < first_of_level ? Pass::Reduce : Pass::Finish;
      own(group, memory, task - needed_before(task), grid.teams);
    };
    queue.work(group, *reinterpret_cast<int*>(memory), league, first_to_finish + grid.teams, needed_before,
               run);
  }
};

}  // namespace trispike::detail
