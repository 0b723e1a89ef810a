// The phases of cut systems and of rings, without rotations, for reaches that fit a GPU's registers. It reads
// and leaves the same tips, findings and candidates as PhaseKernel, but rounds differently.
//
// Code that is out of line gets a copy of the stage, so that the kernel's own stays in registers.
#pragma once

#include "delivery.hpp"
#include "merge_pool.hpp"
#include "merged_residual.hpp"
#include "merged_run.hpp"

namespace trispike::detail::wide {

/// An AMD GPU gets only half the reach: its compute unit lacks the registers for a team with split rows.
template <class N>
inline constexpr int widest_merged = (sizeof(N) <= 8 ? 32 : 16) /
                                     (compiled_traits.rules == LaunchRules::hip ? 2 : 1);

/// Calls function<tuning>() with the first tuning that takes this reach. Complex numbers have fewer kernels.
template <class N, int Widest = widest_merged<N>, std::size_t Entry = 0, class Function>
void with_merge_tuning(int reach, const Function& function) {
  constexpr MergeTuning tuning = merge_tunings[Entry];
  if constexpr (RealNumber<N> || tuning.takes_complex) {
    if (reach <= tuning.reach) return function.template operator()<tuning>();
  }
  if constexpr (tuning.reach < Widest) with_merge_tuning<N, Widest, Entry + 1>(reach, function);
}

template <class N, MergeTuning tuning>
struct MergeKernel {
  using Shape = MergeShape<N, 2 * tuning.reach>;
  using Scratch = typename Shape::Scratch;
  static constexpr int lines = Shape::lines, threads = Shape::threads;
  /// A complex row takes twice the registers.
  static constexpr int resident_teams =
      RealNumber<N> ? tuning.resident_teams : (tuning.resident_teams + 1) / 2;
  static constexpr bool is_indexed = true, often_idles = true;

  Job<N> job;
  Steps steps;
  MergePool pool;
  Grid grid{};
  ScratchPlan scratch_plan{};

  /// A task is some of these pieces, each of which is one team's work.
  TRISPIKE_INLINE static Index pieces_of(const Stage<N>& stage, Phase phase) {
    if (is_for_systems(phase)) return (stage.shape().lines - 1) / Shape::threads + 1;
    if (phase == Phase::deliver) return DeliveryTiles(stage, Shape::threads).count;
    return (stage.layout.items(stage.level()) - 1) / Shape::lines + 1;
  }

  template <class Group>
  TRISPIKE_INLINE void operator()(const Group& group, char* memory, int rank, int league) const {
    Scratch& scratch = *reinterpret_cast<Scratch*>(memory);
    if constexpr (Shape::is_split) {
      if (group.partition.part == 0)
        scratch.of_lines[0].rows =
            reinterpret_cast<typename Shape::StoredRows*>(job.chunk.work + job.layout.pool) + 2 * rank;
    }
    const auto work = [&](const Stage<N>& stage, Phase phase, int task, int tasks) TRISPIKE_INLINE_LAMBDA {
      const Index pieces = pieces_of(stage, phase);
      TRISPIKE_NO_UNROLL
      for (Index piece = task; piece < pieces; piece += tasks)
        work_on(group, scratch, stage, phase, piece, rank, task);
    };
    scratch.place.take_tasks(group, job, steps, rank, league, work);
  }

 private:
  template <class Group>
  TRISPIKE_INLINE void work_on(const Group& group, Scratch& scratch, const Stage<N>& stage, Phase phase,
                               Index piece, int rank, int task) const {
    const int thread = group.partition.part;
    if (is_for_systems(phase)) {
      const Index slot = piece * Shape::threads + thread;
      if (slot < stage.shape().lines)
        work_and_note(Stage<N>(stage), phase, slot, steps.of[scratch.place.step].ends_trial != 0);
      return;
    }
    if (phase == Phase::deliver)
      return DeliveryTiles(stage, Shape::threads).deliver(Stage<N>(stage), piece, thread);

    const int line = Kokkos::min(thread / Shape::lanes, Shape::lines - 1);
    MergeRows<Shape, Group> rows{group, stage, scratch.of_lines[line], line,
                                 Kokkos::min(thread - line * Shape::lanes, int{Shape::lanes})};
    // The last runs are the longest, and so go first.
    const Index item = stage.layout.items(stage.level()) - 1 - (piece * Shape::lines + line);
    rows.take(item, phase == Phase::measure ? Wanted::measured : Wanted::not_given_up);
    if (!group.vote(rows.rows > 0)) return;
    if (phase == Phase::measure) return measure_run(rows);
    const bool is_factoring = stage.round.task == Task::factor;
    N* const triangle = (is_factoring ? MergedFactors::first_word<N>(stage.chunk.kept)
                                      : stage.template in_work<N>(stage.layout.pool)) +
                        pool.triangle_start(stage.layout, stage.depth, Kokkos::max(item, Index{0}),
                                            rank * Shape::lines + line, task * Shape::lines + line);
    MergedRun<Shape, Group>(rows, triangle, pool.triangles).run(phase == Phase::reduce);
  }
};

}  // namespace trispike::detail::wide
