// Lets one launch run many phases in order. Teams draw tickets for tasks, and a task starts when all tasks of
// earlier steps are done. Only a team that is running holds a ticket, so no wait can last for ever.
#pragma once

#include <trispike/detail/backend/signals.hpp>
#include <trispike/detail/backend/team_launch.hpp>
#include <trispike/detail/wide/phases.hpp>

#include "queues.hpp"

namespace trispike::detail::wide {

/// Does a system's part of a phase, and notes what the system needs next.
///
/// A correction shows a singular matrix only if it comes from the same factors as x. OpenBandKernel rounds
/// unlike the kernel that refines, so its rounds are trials: a system that is in doubt is solved again
/// first.
template <class N>
TRISPIKE_APART void work_and_note(const Stage<N>& stage, Phase phase, Index slot, bool ends_trial = false) {
  const bool may_repeat = ends_trial && has_work(stage, phase, slot) && verdict_on(stage, slot).is_in_doubt();
  work_on_system(stage, phase, slot);
  signed char& next = stage.progress(slot).round;
  if (may_repeat && next > stage.round.index) {
    const Round planned = round_at(stage.problem.method, next);
    if (planned.task == Task::refine && planned.way == stage.round.way) --next;
    if (next == stage.round.index) report(&Queues::of(stage).agenda, 1U << Agenda::repeat);
  }
  if (next != Progress::finished)
    report(&Queues::of(stage).agenda, 1U << (next == Progress::to_deliver ? +Agenda::deliver : next));
}

/// For the kernels whose layout merges tips: the first round's residuals are skipped unless they report.
template <class N>
TRISPIKE_INLINE void report_and_note(const Stage<N>& stage, Index slot, unsigned findings) {
  report(&stage.findings(slot), findings);
  if ((findings & Finding::Uncertified) != 0) report(&Queues::of(stage).agenda, 1U << Agenda::first_measure);
}

struct Step {
  unsigned char phase : 7, ends_trial : 1;
  unsigned char level, round;
  unsigned char need;  ///< Its bit of the agenda
  int tasks;
};

/// The code that does the work is out of line, and would make every thread copy a kernel's arguments. So a
/// team that has work copies these to its scratch.
template <class N>
struct alignas(16) Job {
  Problem<N> problem;
  Layout layout;
  Chunk chunk;
};

/// The steps of one launch.
struct Steps {
  static constexpr int most = 72;

  Task task = Task::solve;
  int count = 0;
  int launch = 0;      ///< The index of its counters. A launch of one step needs none.
  unsigned needs = 0;  ///< The bits of all its steps
  Step of[most] = {};
};

/// A team's place in the queue, in its scratch. Its first thread moves it on.
template <class N>
struct QueuePlace {
  Job<N> job;
  int step, ticket;
  int earlier_tasks;  ///< Those of all steps before this one
  int awaited;        ///< The tasks that the team knows to be done
  bool has_task;

  /// Calls work(stage, phase, task, tasks) for each task that the team draws.
  template <class Group, class Work>
  TRISPIKE_INLINE void take_tasks(const Group& group, const Job<N>& given, const Steps& steps, int rank,
                                  int league, const Work& work) {
    Queues& queues = *reinterpret_cast<Queues*>(given.chunk.work + given.layout.queue);
    if ((peek(&queues.agenda) & steps.needs) == 0) return;
    const bool leads = group.partition.part == 0;
    if (leads) step = earlier_tasks = awaited = 0, ticket = rank - league, has_task = false;
    for (;;) {
      if (leads) {
        const bool is_first = !has_task;
        advance(steps, queues, league);
        if (is_first && has_task) job = given;
      }
      group.barrier();
      if (!has_task) return;
      const Step own = steps.of[step];
      const Round round = steps.task == Task::solve ? round_at(job.problem.method, own.round)
                                                    : Round{Way::diagonal, steps.task};
      work(Stage<N>{job.problem, job.layout, job.chunk, own.level, round}, static_cast<Phase>(own.phase),
           ticket - earlier_tasks, own.tasks);
      group.barrier();
    }
  }

 private:
  TRISPIKE_INLINE void advance(const Steps& steps, Queues& queues, int league) {
    if (steps.count == 1) {
      ticket += league;
      has_task = ticket < steps.of[0].tasks;
      return;
    }
    Queues::Counters& counters = queues.of_launches[steps.launch];
    if (has_task) {
      Kokkos::memory_fence();
      Kokkos::atomic_add(&counters.done, Signal{1});
    }
    const auto drawn = static_cast<int>(Kokkos::atomic_fetch_add(&counters.taken, Signal{1}));
    int at = step, earlier = earlier_tasks;
    const auto await_earlier = [&]() TRISPIKE_INLINE_LAMBDA {
      if (awaited < earlier) await_signal(&counters.done, static_cast<Signal>(awaited = earlier));
    };
    bool is_needed = has_task;
    for (int need = has_task ? steps.of[at].need : -1; at < steps.count; ++at) {
      if (steps.of[at].need != need) {
        need = steps.of[at].need;
        await_earlier();
        is_needed = (peek(&queues.agenda) >> need) % 2 != 0;
      }
      if (!is_needed) continue;
      if (drawn - earlier < steps.of[at].tasks) break;
      earlier += steps.of[at].tasks;
    }
    has_task = at < steps.count;
    if (has_task) await_earlier();
    step = at, ticket = drawn, earlier_tasks = earlier;
  }
};

}  // namespace trispike::detail::wide
