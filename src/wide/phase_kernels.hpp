// A GPU's kernels for the phases. A thread takes an item, or a crew does.
#pragma once

#include <trispike/detail/backend/team_launch.hpp>

#include "chunk_work.hpp"

namespace trispike::detail::wide {

/// The statuses by which a kernel for whole systems leaves a system to the phases. With the second, it has
/// found that the attempt would fail its guard.
inline constexpr Status unfinished = Status::NeedsPivoting, unstable = Status::Singular;

/// Some phases in turn, on one stage. There can be several only if each system is one item of them all.
template <class N>
struct Phases {
  Stage<N> stage;
  bool only_unfinished = false;
  std::uint64_t phases = 0;
  unsigned rounds = 0;
  int count = 0;

  void add(Phase phase, int round) {
    assert(count < 64 / phase_bits);
    phases |= static_cast<std::uint64_t>(phase) << phase_bits * count;
    rounds |= round << count++;
  }

  /// Ok if the item's system needs no more work.
  TRISPIKE_INLINE Status status_of(Index item) const {
    if (!only_unfinished) return unfinished;
    const Index slot = slot_of(item);
    const Status status = slot < stage.chunk.live
                              ? stage.systems.status[stage.systems.number(stage.chunk.first + slot)]
                              : Status::Ok;
    return status == unfinished || status == unstable ? status : Status::Ok;
  }

  /// Calls function(phase, round) for each phase that the item needs.
  template <class AnyCrew, class Function>
  TRISPIKE_INLINE void for_each(Index item, const AnyCrew& crew, const Function& function) const {
    const Status status = status_of(item);
    if (status == Status::Ok) return;
    TRISPIKE_NO_UNROLL
    for (int turn = 0; turn < count; ++turn) {
      crew.barrier();
      const auto phase = static_cast<Phase>((phases >> phase_bits * turn) % (1U << phase_bits));
      if (phase == Phase::factor && status == unstable) {
        report(stage.matrix_flags + slot_of(item), Finding::Unstable);
      } else {
        function(phase, static_cast<int>((rounds >> turn) % 2));
      }
    }
  }

 private:
  TRISPIKE_INLINE Index slot_of(Index item) const {
    return stage.level.runs > 1 ? item % stage.shape.lines : item;
  }

  static constexpr int phase_bits = 4;
  static_assert(static_cast<int>(Phase::conclude) < 1 << phase_bits);
};

template <class N, class AnyStairs>
struct ThreadKernel {
  static constexpr bool is_indexed = true;

  Phases<N> phases;
  Index items;
  Grid grid;
  ScratchPlan scratch_plan{};

  template <class Group>
  TRISPIKE_INLINE void operator()(const Group& group, char* /*memory*/, int rank, int league) const {
    for_each_team(group, grid, rank, league, [&](int team) TRISPIKE_INLINE_LAMBDA {
      const Index item = Index{team} * warp_team_threads + group.partition.part;
      if (item >= items) return;
      phases.for_each(item, Alone(), [&](Phase phase, int round) TRISPIKE_INLINE_LAMBDA {
        is_of_attempt(phase) ? run_attempt<OneRun<N>, AnyStairs>(phases.stage, phase, item)
                             : run_checks<AnyStairs>(phases.stage, phase, round, item);
      });
    });
  }
};

template <class N>
struct CrewKernel {
  static constexpr bool is_indexed = true;

  Phases<N> phases;
  Grid grid;
  ScratchPlan scratch_plan;
  bool has_scratch;

  template <class Group>
  TRISPIKE_INLINE void operator()(const Group& group, char* memory, int rank, int league) const {
    const Crew<Group, N> crew{group, group.partition.part,
                              has_scratch ? reinterpret_cast<N*>(memory) : nullptr};
    // Usually no item has work. The threads find that out side by side.
    bool has_work = false;
    crew.for_each((grid.teams - 1 - rank) / league + 1, [&](int turn) TRISPIKE_INLINE_LAMBDA {
      has_work = has_work || phases.status_of(rank + turn * league) != Status::Ok;
    });
    if (!group.vote(has_work)) return;
    for_each_team(group, grid, rank, league, [&](int item) TRISPIKE_INLINE_LAMBDA {
      phases.for_each(item, crew, [&](Phase phase, int round) TRISPIKE_INLINE_LAMBDA {
        is_of_attempt(phase) ? run_attempt<OneRun<N>, Stairs>(phases.stage, phase, item, crew)
                             : run_checks(phases.stage, phase, round, item, crew);
      });
    });
  }
};

}  // namespace trispike::detail::wide
