// A GPU's kernel for any bands and blocks. A worker is a thread, or a team.
#pragma once

#include "item_work.hpp"
#include "step_queue.hpp"

namespace trispike::detail::wide {

template <class Group>
struct Team {
  const Group& group;
  int thread, threads;

  template <class Function>
  TRISPIKE_INLINE void for_each(int count, const Function& function) const {
    TRISPIKE_NO_UNROLL
    for (int i = thread; i < count; i += threads) function(i);
  }
  TRISPIKE_INLINE void barrier() const { group.barrier(threads); }
};

/// What a thread is within its worker.
template <class Group, class N, bool ByTeams>
struct DeviceWorker {
  Team<Group> team;
  Index index;
  char* front;  ///< In scratch, or null

  /// The worker that this thread is in a team's task.
  TRISPIKE_INLINE static DeviceWorker of(const Group& group, int task, char* front) {
    const int thread = group.partition.part, threads = group.shape.partitions();
    return {{group, thread, threads}, ByTeams ? task : Index{task} * threads + thread, front};
  }

  TRISPIKE_INLINE void barrier() const {
    if constexpr (ByTeams) team.barrier();
  }

  /// Whether test(i) holds for some i that is the index of a worker of this team, plus a
  /// multiple of `workers`.
  template <class Test>
  TRISPIKE_INLINE bool team_has_work(Index count, Index workers, const Test& test) const {
    bool found = false;
    const Index step = ByTeams ? workers * team.threads : workers;
    TRISPIKE_NO_UNROLL
    for (Index i = ByTeams ? index + team.thread * workers : index; index < workers && !found && i < count;
         i += step)
      found = test(i);
    return team.group.vote(found);
  }

  TRISPIKE_APART void work(const Stage<N>& stage, Phase phase, Index item) const {
    barrier();
    if (is_for_systems(phase)) {
      if (!ByTeams || team.thread == 0) work_on_system(stage, phase, item);
    } else if constexpr (ByTeams) {
      work_on_item<OneLane<N>, AnyForm>(stage, phase, item, Together<Team<Group>>{team, index, front});
    } else {
      work_alone<OneLane<N>, Pentadiagonal>(stage, phase, item, {index});
    }
    barrier();
  }
};

/// The arguments of one launch. Without steps, it does all the work on systems that are not cut.
template <class N, bool ByTeams>
struct PhaseKernel {
  static constexpr bool is_indexed = true;

  Job<N> job;
  Steps steps;
  bool has_front = false;  ///< Whether the front follows the team's place in scratch
  Grid grid{};
  ScratchPlan scratch_plan{};

  template <class Group>
  TRISPIKE_INLINE void operator()(const Group& group, char* scratch, int rank, int league) const {
    using Worker = DeviceWorker<Group, N, ByTeams>;
    if (job.problem.leftovers.are_none()) return;
    auto& place = *reinterpret_cast<QueuePlace<N>*>(scratch);
    char* const front = has_front ? scratch + sizeof(place) : nullptr;
    if (steps.count == 0) return take_systems(Worker::of(group, rank, front), place.job);
    place.take_tasks(group, job, steps, rank, league,
                     [&](const Stage<N>& stage, Phase phase, int task, int tasks) TRISPIKE_INLINE_LAMBDA {
                       take_items(Worker::of(group, task, front), stage, phase, task, tasks);
                     });
  }

 private:
  template <class Worker>
  struct Driver {
    const Worker& worker;
    const Job<N>& job;
    Chunk chunk;

    TRISPIKE_INLINE void run(Phase phase, int level, Round round) const {
      worker.work({job.problem, job.layout, chunk, level, round}, phase, worker.index);
    }
    TRISPIKE_INLINE bool may_have_work(Phase phase, Round round) const {
      return has_work<N>({job.problem, job.layout, chunk, 0, round}, phase, worker.index);
    }
    TRISPIKE_INLINE void share(Shared /*what*/, int /*level*/) const {}
  };

  /// A worker has the same slot in every chunk.
  template <class Worker>
  TRISPIKE_INLINE void take_systems(const Worker& worker, Job<N>& own) const {
    const Index count = job.problem.systems.count(), lines = job.layout.shape.lines;
    const Task task = steps.task;
    const Outcome* const outcomes = task == Task::solve ? job.chunk.outcomes : nullptr;
    const auto is_left = [=](Index id) { return outcomes == nullptr || outcomes[id] != Outcome::solved; };
    if (!worker.team_has_work(count, lines, is_left)) return;
    if (worker.team.thread == 0) own = job;
    worker.team.barrier();
    const Index slot = worker.index;
    for (Index first = 0; slot < lines && first + slot < count; first += lines) {
      if (!is_left(first + slot)) continue;
      Chunk chunk = own.chunk;
      chunk.first = first;
      chunk.live = Kokkos::min(lines, count - first);
      work_on_chunk(Driver<Worker>{worker, own, chunk}, own.layout, own.problem.method, task);
    }
  }

  template <class Worker>
  TRISPIKE_INLINE static void take_items(const Worker& worker, const Stage<N>& stage, Phase phase, int task,
                                         int tasks) {
    const Index lines = stage.shape().lines, threads = worker.team.threads;
    if (is_for_systems(phase)) {
      for (Index slot = task * threads + worker.team.thread; slot < lines; slot += tasks * threads)
        work_and_note(stage, phase, slot);
      return;
    }
    const Index items = stage.layout.items(stage.level()), workers = stage.level().workers;
    const auto is_left = [&](Index item)
                             TRISPIKE_INLINE_LAMBDA { return has_work(stage, phase, item % lines); };
    if (!worker.team_has_work(items, workers, is_left) || worker.index >= workers) return;
    for (Index item = worker.index; item < items; item += workers) worker.work(stage, phase, item);
  }
};

}  // namespace trispike::detail::wide
