// The general stage of a GPU. Usually the lean stage has left nothing, and then this should cost no more than
// one empty launch. So one launch works through all the steps of a solve.
#pragma once

#include <trispike/detail/backend/signals.hpp>
#include <trispike/detail/general/record_kernel.hpp>
#include <trispike/detail/general/row_kernel.hpp>

namespace trispike::detail {

/// Teams take tasks in order from a queue, and start a step when all tasks of the earlier ones are done.
/// Those earlier tasks were taken by teams that are running, so a wait ends however few teams run together.
template <class Scalar, class Rows, class Merge>
struct RedoKernel {
  using Records = RecordKernel<Scalar, Merge, queued_merge_tips>;
  static constexpr bool is_indexed = true, has_seam_exchange = Rows::has_seam_exchange;

  /// A Step in few bytes, since the launch copies all steps. Taking a task from the queue costs a trip to L2,
  /// so each of the first tasks, one for each team of the league, has `long_task` tiles that lie a league
  /// apart. The later tasks have one tile each, so that all teams end at nearly the same time.
  struct Tasks {
    std::int16_t level;
    std::int8_t pass, round;
    int long_task;
  };
  struct TipLevel {
    Record<Scalar>* records;
    int tiles;
    Grid grid;
    ScratchPlan scratch_plan;
  };

  /// Its `level` is the one above the rows, in the first round.
  Rows row_kernel;
  /// The lowest records of Round::ShiftTest, which must not overwrite the ends that deferred tiles still need
  Record<Scalar>* shifted_records = row_kernel.level.records;
  SeamExchange<Scalar> seams{};
  Grid grid = row_kernel.grid;
  ScratchPlan scratch_plan{};
  int step_count = 0;
  Tasks steps[LevelStack::max_steps] = {};
  TipLevel levels[LevelStack::max_depth + 1] = {};

  /// The scratch for tiles of rows of this shape. The levels must take no more than that, or than a
  /// team may have.
  static ScratchPlan plan_scratch(TileShape shape) {
    ScratchPlan plan = Rows::plan_scratch(shape);
    plan.allocate<char>(queue_place_bytes);
    return plan;
  }

  void add_step(Step step, int league) {
    steps[step_count++] = {
        static_cast<std::int16_t>(step.level), static_cast<std::int8_t>(step.pass),
        static_cast<std::int8_t>(step.round),
        std::max(tiles_of(step.level) / league * route_tuning::percent_in_long_tasks / 100, 1)};
    std::size_t bytes = row_kernel.scratch_plan.used();
    for (const TipLevel& own : levels) {
      if (own.scratch_plan.used() > 0) bytes = std::max(bytes, queued_level_bytes + own.scratch_plan.used());
    }
    scratch_plan = {};
    scratch_plan.allocate<char>(queue_place_bytes + bytes);
  }

  template <class Group>
  TRISPIKE_INLINE void operator()(const Group& group, char* memory, int rank, int league) const {
    const Rows rows = row_kernel;  // See ThreadPerPartition.
    Ledger* const ledger = rows.level.redo.ledger;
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
      const int level = steps[place.step].level;
      const auto pass = static_cast<Pass>(steps[place.step].pass);
      if (level == Step::rows) {
        // The second pass runs backwards, to find the first pass's last tiles still in the cache.
        rows.solve(group, memory + queue_place_bytes,
                   pass == Pass::Finish ? grid.teams - 1 - place.tile : place.tile, pass, place.above, seams);
      } else {
        // One copy of the arguments in scratch is far quicker to read than one on each thread's stack.
        char* const arguments = memory + queue_place_bytes;
        group.for_each(1, [&](int /*first*/) {
          const TipLevel& own = levels[level];
          new (arguments) Records{row_kernel.problem.systems,
                                  own.grid,
                                  {records_of(level, place.above.round), own.tiles},
                                  place.above,
                                  pass,
                                  row_kernel.form.has_corners(),
                                  row_kernel.guard,
                                  own.scratch_plan};
        });
        group.barrier();
        group.call_apart(reinterpret_cast<const Records*>(arguments), arguments + queued_level_bytes,
                         place.tile);
      }
      group.barrier();
    }
  }

 private:
  struct Place {
    Level<Scalar> above{};
    int step = 0, tile = 0, end = 0;  ///< The tile in hand, and the end of its task
    int ticket;
    int earlier_tasks = 0;  ///< The tasks of all steps before the current one
    int untold = 0;         ///< The tasks that this team has done, and not yet counted in the ledger
    int awaited = 0;        ///< The tasks that this team knows to be done
    bool has_rows;
  };
  static_assert(sizeof(Place) <= queue_place_bytes && sizeof(Records) <= queued_level_bytes);

  TRISPIKE_INLINE int tiles_of(int level) const {
    return level == Step::rows ? grid.teams : levels[level].grid.teams;
  }

  TRISPIKE_INLINE Record<Scalar>* records_of(int level, Round round) const {
    return level == 0 && round == Round::ShiftTest ? shifted_records : levels[level].records;
  }

  /// Moves to the next tile, and waits until it can be done. A launch of one step needs no queue.
  TRISPIKE_INLINE void advance(Place& place, int league) const {
    if (place.end - place.tile > league) {
      place.tile += league;
      return;
    }
    place.untold += place.end > 0 ? 1 : 0;
    place.ticket = step_count == 1 ? place.ticket + league
                                   : static_cast<int>(Kokkos::atomic_fetch_add(&ledger().taken, Signal{1}));
    for (; place.step < step_count; ++place.step) {
      const int tasks = tasks_of_step(place, league);
      if (place.ticket < place.earlier_tasks + tasks) break;
      place.earlier_tasks += tasks;
    }
    if (place.step == step_count) return tell(place);
    await_earlier_tasks(place);

    const Tasks& step = steps[place.step];
    const int task = place.ticket - place.earlier_tasks, in_long_tasks = step.long_task * league;
    place.tile = task < league ? task : task - league + in_long_tasks;
    const bool is_long = task < league && !has_no_rows(step, place);
    place.end = is_long ? Kokkos::min(in_long_tasks, tiles_of(step.level)) : place.tile + 1;
    Level<Scalar> above = row_kernel.level;
    above.round = static_cast<Round>(step.round);
    above.records = records_of(step.level + 1, above.round);
    above.tiles = levels[step.level + 1].tiles;
    if (step.level != Step::rows) above.tile_rows = 0;
    if (step.level != Step::rows || above.round == Round::ShiftTest) above.redo = above.redo.of_systems();
    above.skips_finished = finishes_after_seams(step) && peek(&ledger().last_split) == ledger().stamp;
    place.above = above;
  }

  /// The number of tasks in the current step. Every team gets the same answer, whenever it asks: the systems'
  /// Needs are complete before a round begins, and no bit of their union is cleared afterwards. Only the
  /// first task of the solve clears that union. Only the first step can leave a tile unfinished.
  TRISPIKE_INLINE int tasks_of_step(Place& place, int league) const {
    const Tasks& step = steps[place.step];
    const auto round = static_cast<Round>(step.round);
    if (round != Round::First && step_count > 1) {
      if (step.level == Step::rows) await_earlier_tasks(place);
      if (!has(peek(&row_kernel.level.needs.of_any()), Need::of(round))) return 0;
    }
    if (has_no_rows(step, place)) return place.step == 0 ? 1 : 0;
    if (finishes_after_seams(step)) {
      await_earlier_tasks(place);
      if (peek(&ledger().last_unfinished) != ledger().stamp) return 0;
    }
    return tiles_of(step.level) - (step.long_task - 1) * league;
  }

  TRISPIKE_INLINE bool finishes_after_seams(const Tasks& step) const {
    return seams.cards != nullptr && step.level == Step::rows && static_cast<Pass>(step.pass) == Pass::Finish;
  }

  TRISPIKE_INLINE static bool has_no_rows(const Tasks& step, const Place& place) {
    return step.level == Step::rows && static_cast<Round>(step.round) == Round::First && !place.has_rows;
  }

  TRISPIKE_INLINE void tell(Place& place) const {
    if (step_count == 1 || place.untold == 0) return;
    Kokkos::memory_fence();
    Kokkos::atomic_add(&ledger().done, static_cast<Signal>(place.untold));
    place.untold = 0;
  }

  TRISPIKE_INLINE void await_earlier_tasks(Place& place) const {
    if (place.awaited == place.earlier_tasks) return;
    tell(place);
    await_signal(&ledger().done, static_cast<Signal>(place.earlier_tasks));
    place.awaited = place.earlier_tasks;
  }

  TRISPIKE_INLINE Ledger& ledger() const { return *row_kernel.level.redo.ledger; }
};

}  // namespace trispike::detail
