// The general stage of a GPU. Usually the lean stage has left nothing, and then this should cost no more than
// one empty launch. So one launch works through all the steps of a solve.
#pragma once

#include <trispike/detail/general/record_kernel.hpp>
#include <trispike/detail/general/row_kernel.hpp>

namespace trispike::detail {

/// Teams take tasks in order from a queue, and start a step when all tasks of the earlier ones are done.
/// Those were taken by teams that are running, so a wait ends however few teams run together.
template <class Scalar, class Rows, class Merge>
struct RedoKernel {
  using Records = RecordKernel<Scalar, Merge>;
  static constexpr bool is_indexed = true;
  static constexpr int of_rows = -1;

  /// One pass over the rows, or over the records of a level. A task is `tiles_of_a_task` of its tiles.
  struct Step {
    int level;
    Pass pass;
    int tiles_of_a_task;
    int tasks;
  };
  struct TipLevel {
    Level<Scalar> records;
    Grid grid;
    ScratchPlan scratch_plan;
  };

  Rows row_kernel;
  Grid grid = row_kernel.grid;
  ScratchPlan scratch_plan{};
  int step_count = 0;
  Step steps[LevelStack::max_steps] = {};
  TipLevel levels[LevelStack::max_depth + 1] = {};

  /// Each team of the league gets about this many tasks of a step, so that all end at nearly the same time.
  static constexpr int tasks_of_a_team = 16;

  /// The scratch for tiles of rows of this shape. The levels must take no more than that, or than a team may
  /// have.
  static ScratchPlan plan_scratch(TileShape shape) {
    ScratchPlan plan = Rows::plan_scratch(shape);
    plan.allocate<char>(place_bytes);
    return plan;
  }

  void add_step(int level, Pass pass, int league) {
    const int tiles = level == of_rows ? grid.teams : levels[level].grid.teams;
    const int tiles_of_a_task = std::max(tiles / league / tasks_of_a_team, 1);
    steps[step_count++] = {level, pass, tiles_of_a_task, (tiles - 1) / tiles_of_a_task + 1};
    std::size_t bytes = row_kernel.scratch_plan.used();
    for (const TipLevel& own : levels) bytes = std::max(bytes, own.scratch_plan.used());
    scratch_plan = {};
    scratch_plan.allocate<char>(place_bytes + bytes);
  }

  template <class Group>
  TRISPIKE_INLINE void operator()(const Group& group, char* memory, int rank, int league) const {
    const Rows rows = row_kernel;  // See ThreadPerPartition.
    Ledger* const ledger = rows.redo.ledger;
    const bool has_rows = ledger == nullptr || ledger->last_refusal == ledger->stamp;
    if (ledger != nullptr && rank == 0) {
      group.for_each(1, [&](int /*first*/) {
        ledger->seed = ledger->stamp + 1;
        ledger->expects_refusals = has_rows ? 1 : 0;
      });
    }
    if (!has_rows && ledger->last_deferral != ledger->stamp) return;

    // The place in the queue lives in scratch, since the row kernel has no register to spare.
    Place& place = *reinterpret_cast<Place*>(memory);
    group.for_each(1, [&](int /*first*/) { place = {.ticket = rank - league, .has_rows = has_rows}; });
    for (;;) {
      group.for_each(1, [&](int /*first*/) { advance(place, league); });
      group.barrier();
      if (place.step == step_count) return;
      const Step step = steps[place.step];
      if (step.level == of_rows) {
        // The second pass runs backwards, to find the first pass's last tiles still in the cache.
        const int team = step.pass == Pass::Finish ? grid.teams - 1 - place.tile : place.tile;
        if (rows.has_work(group, team)) rows.solve(group, memory + place_bytes, team, step.pass);
      } else {
        const TipLevel& own = levels[step.level];
        group.call_apart(Records{rows.problem.systems, own.grid, own.records, levels[step.level + 1].records,
                                 step.pass, rows.form.has_corners(), rows.guard, own.scratch_plan, rows.redo},
                         memory + place_bytes, place.tile);
      }
      group.barrier();
    }
  }

 private:
  struct Place {
    int step = 0, tile = 0, end = 0;  ///< The tile in hand, and the end of its task
    int ticket;
    int earlier_tasks = 0;  ///< Those of all steps before this one
    int untold = 0;         ///< The tasks that this team has done, and not yet counted in the ledger
    bool has_rows;
  };
  static constexpr int place_bytes = 32;
  static_assert(sizeof(Place) <= place_bytes);

  /// Moves to the next tile, and waits until it can be done. A launch of one step needs no queue.
  TRISPIKE_INLINE void advance(Place& place, int league) const {
    if (++place.tile < place.end) return;
    Ledger* const ledger = row_kernel.redo.ledger;
    place.untold += place.end > 0 ? 1 : 0;
    place.ticket = step_count == 1 ? place.ticket + league
                                   : static_cast<int>(Kokkos::atomic_fetch_add(&ledger->taken, Signal{1}));
    const int previous_step = place.step;
    for (; place.step < step_count; ++place.step) {
      const int tasks = steps[place.step].level != of_rows || place.has_rows ? steps[place.step].tasks : 0;
      if (place.ticket < place.earlier_tasks + tasks) break;
      place.earlier_tasks += tasks;
    }
    if (step_count > 1 && place.step != previous_step) {
      if (place.untold > 0) {
        Kokkos::memory_fence();
        Kokkos::atomic_add(&ledger->done, static_cast<Signal>(place.untold));
        place.untold = 0;
      }
      while (place.step < step_count &&
             receive_signal(&ledger->done) < static_cast<Signal>(place.earlier_tasks))
        pause_briefly();
    }
    if (place.step == step_count) return;
    const Step& step = steps[place.step];
    const int tiles = step.level == of_rows ? grid.teams : levels[step.level].grid.teams;
    place.tile = (place.ticket - place.earlier_tasks) * step.tiles_of_a_task;
    place.end = place.tile + Kokkos::min(step.tiles_of_a_task, tiles - place.tile);
  }
};

}  // namespace trispike::detail
