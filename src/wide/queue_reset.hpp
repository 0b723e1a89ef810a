// The first launch for a chunk on a GPU, which resets its queues.
#pragma once

#include <trispike/detail/backend/scratch_copies.hpp>
#include <trispike/detail/backend/team_launch.hpp>

#include "queues.hpp"

namespace trispike::detail::wide {

/// One team. If a lean stage has solved every system of the chunk, the agenda stays empty, and all later
/// launches end at once.
struct QueueReset {
  static constexpr int threads = 256, resident_teams = 1;
  static constexpr bool is_indexed = true, often_idles = true;
  struct Scratch {};

  Queues* queues;
  const Outcome* outcomes;  ///< Those of the chunk, or null
  Index count;
  Grid grid{};
  ScratchPlan scratch_plan{};

  template <class Group>
  TRISPIKE_INLINE void operator()(const Group& group, char* /*scratch*/, int /*rank*/, int /*league*/) const {
    const int thread = group.partition.part;
    if (thread < Queues::most) queues->of_launches[thread] = {};
    const bool has_work = group.vote(outcomes == nullptr || sees_unsolved(thread));
    if (thread == 0) queues->agenda = has_work ? 1U << Agenda::always : 0;
  }

 private:
  /// Outcomes are read 16 at a time. Those before the first aligned piece and after the last are read singly,
  /// one by each thread.
  TRISPIKE_INLINE bool sees_unsolved(int thread) const {
    static_assert(Outcome::solved == Outcome{} && sizeof(Outcome) == 1);
    constexpr Index size = Piece<Outcome>::size;
    const auto offset = static_cast<Index>(reinterpret_cast<std::uintptr_t>(outcomes) % size);
    const Index head = Kokkos::min(size - offset, count), pieces = (count - head) / size;
    const Index last = head + pieces * size + thread;
    std::uint64_t bits = 0;
    TRISPIKE_UNROLL_BY_4
    for (Index piece = thread; piece < pieces; piece += threads) {
      const auto words = Kokkos::bit_cast<Piece<std::uint64_t>>(
          reinterpret_cast<const Piece<Outcome>*>(outcomes + head)[piece]);
      bits |= words.words[0] | words.words[1];
    }
    return bits != 0 || (thread < head && outcomes[thread] != Outcome::solved) ||
           (last < count && outcomes[last] != Outcome::solved);
  }
};

}  // namespace trispike::detail::wide
