// Hides the time that a team's copies to scratch take.
#pragma once

#include <trispike/detail/backend/scratch_copies.hpp>

#include "../device_tuning.hpp"

namespace trispike::detail::wide {

/// Calls use(turn, refill) for each turn, once the copies that fetch(turn) started have arrived, until
/// `use` returns false. `use` calls refill() once, as soon as the scratch of the turn `Ahead` after its
/// own is free.
template <int Ahead, int Threads = warp_team_threads, class Group, class Fetch, class Use>
TRISPIKE_INLINE void pipeline(const Group& group, int turns, const Fetch& fetch, const Use& use) {
  const auto start = [&](int turn) TRISPIKE_INLINE_LAMBDA {
    if (turn < turns) fetch(turn);
    close_copies();
  };
  group.barrier(Threads);
  TRISPIKE_NO_UNROLL
  for (int turn = 0; turn < Ahead; ++turn) start(turn);
  TRISPIKE_NO_UNROLL
  for (int turn = 0; turn < turns; ++turn) {
    finish_copies_but<Ahead - 1>();
    group.barrier(Threads);
    if (!use(turn, [&]() TRISPIKE_INLINE_LAMBDA { start(turn + Ahead); })) break;
  }
  finish_copies();
  group.barrier(Threads);
}

}  // namespace trispike::detail::wide
