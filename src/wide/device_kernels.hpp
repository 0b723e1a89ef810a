// A GPU's kernels for any bands and blocks. A worker is a thread, or a team of one warp.
#pragma once

#include <trispike/detail/backend/team_launch.hpp>

#include "device_tuning.hpp"
#include "item_work.hpp"

namespace trispike::detail::wide {

/// The grid of this many teams, by default of one warp.
inline Grid warp_grid(Index teams, int threads = warp_team_threads) {
  Grid grid{};
  grid.shape = {1, threads};
  grid.threads = threads;
  grid.teams = static_cast<int>(teams);
  return grid;
}

/// The teams that a multiprocessor is asked to hold. Only a GPU like the one that was tuned for can promise
/// many.
constexpr int resident_teams_for(int tuned) {
  return compiled_traits.shared_bytes >= tuned_shared_bytes ? tuned : 1;
}

template <class Group>
struct Warp {
  const Group& group;
  int lane;

  template <class Function>
  TRISPIKE_INLINE void for_each(int count, const Function& function) const {
    TRISPIKE_NO_UNROLL
    for (int i = lane; i < count; i += warp_team_threads) function(i);
  }
  TRISPIKE_INLINE void barrier() const { group.barrier(warp_team_threads); }
};

/// The code that does the work is out of line, and would make every thread copy a kernel's arguments. So a
/// team that has work copies these to the start of its scratch.
template <class N>
struct alignas(16) Job {
  Problem<N> problem;
  Layout layout;
  Chunk chunk;
};

/// What a thread is within its worker.
template <class Group, class N, bool ByTeams>
struct DeviceWorker {
  Warp<Group> warp;
  Index index;
  char* front;  ///< In scratch, or null

  TRISPIKE_INLINE static DeviceWorker of(const Group& group, char* scratch, int rank, bool has_front) {
    const int lane = group.partition.part;
    return {{group, lane},
            ByTeams ? rank : Index{rank} * warp_team_threads + lane,
            has_front ? scratch + sizeof(Job<N>) : nullptr};
  }

  TRISPIKE_INLINE void barrier() const {
    if constexpr (ByTeams) warp.barrier();
  }

  /// Whether test(i) holds for some i that is the index of a worker of this team, plus a multiple of
  /// `workers`.
  template <class Test>
  TRISPIKE_INLINE bool team_has_work(Index count, Index workers, const Test& test) const {
    bool found = false;
    const Index step = ByTeams ? workers * warp_team_threads : workers;
    TRISPIKE_NO_UNROLL
    for (Index i = ByTeams ? index + warp.lane * workers : index; index < workers && !found && i < count;
         i += step)
      found = test(i);
    return warp.group.vote(found);
  }

  TRISPIKE_INLINE const Job<N>& copy_to(char* scratch, const Job<N>& job) const {
    auto* const copy = reinterpret_cast<Job<N>*>(scratch);
    if (warp.lane == 0) *copy = job;
    warp.barrier();
    return *copy;
  }

  TRISPIKE_APART void work(const Stage<N>& stage, Phase phase, Index item) const {
    barrier();
    if (is_for_systems(phase)) {
      if (!ByTeams || warp.lane == 0) work_on_system(stage, phase, item);
    } else if constexpr (ByTeams) {
      work_on_item<OneLane<N>, AnyForm>(stage, phase, item, Together<Warp<Group>>{warp, index, front});
    } else {
      work_alone<OneLane<N>, Pentadiagonal>(stage, phase, item, {index});
    }
    barrier();
  }
};

/// The arguments of one launch. With Phase::begin and `takes_systems`, it is all the work on systems that are
/// not cut; otherwise it is one phase.
template <class N, bool ByTeams>
struct PhaseKernel {
  static constexpr bool is_indexed = true;

  Job<N> job;
  Phase phase;
  int level;
  Round round;
  bool takes_systems;
  Index workers;
  bool has_front = false;
  Grid grid{};
  ScratchPlan scratch_plan{};

  template <class Group>
  TRISPIKE_INLINE void operator()(const Group& group, char* scratch, int rank, int /*league*/) const {
    if (job.problem.leftovers.are_none()) return;
    const auto worker = DeviceWorker<Group, N, ByTeams>::of(group, scratch, rank, has_front);
    takes_systems ? take_systems(worker, scratch) : take_items(worker, scratch);
  }

 private:
  template <class Worker>
  struct Driver {
    const Worker& worker;
    const Job<N>& job;
    Chunk chunk;

    TRISPIKE_INLINE void run(Phase own_phase, int own_level, Round own_round) const {
      worker.work({job.problem, job.layout, chunk, own_level, own_round}, own_phase, worker.index);
    }
    TRISPIKE_INLINE bool may_have_work(Phase own_phase, Round own_round) const {
      return has_work<N>({job.problem, job.layout, chunk, 0, own_round}, own_phase, worker.index);
    }
    TRISPIKE_INLINE void share(Shared /*what*/, int /*level*/) const {}
  };

  /// A worker has the same slot in every chunk.
  template <class Worker>
  TRISPIKE_INLINE void take_systems(const Worker& worker, char* scratch) const {
    const Index count = job.problem.systems.count(), lines = workers;
    const Task task = round.task;
    const Outcome* const outcomes = task == Task::solve ? job.chunk.outcomes : nullptr;
    const auto is_left = [=](Index id) { return outcomes == nullptr || outcomes[id] != Outcome::solved; };
    if (!worker.team_has_work(count, lines, is_left)) return;
    const Job<N>& own = worker.copy_to(scratch, job);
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
  TRISPIKE_INLINE void take_items(const Worker& worker, char* scratch) const {
    const Index lines = job.layout.shape.lines;
    const Index items = is_for_systems(phase) ? lines : job.layout.items(job.layout.levels[level]);
    const auto is_left = [&](Index item) TRISPIKE_INLINE_LAMBDA {
      return has_work<N>({job.problem, job.layout, job.chunk, level, round}, phase, item % lines);
    };
    if (!worker.team_has_work(items, workers, is_left)) return;
    const Job<N>& own = worker.copy_to(scratch, job);
    if (worker.index >= workers) return;
    for (Index item = worker.index; item < items; item += workers)
      worker.work({own.problem, own.layout, own.chunk, level, round}, phase, item);
  }
};

}  // namespace trispike::detail::wide
