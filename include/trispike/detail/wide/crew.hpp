// The threads that share the work on one run. Each number is still computed by one thread, in one order, so a
// crew gives the bits that a thread gives alone.
#pragma once

#include <trispike/detail/wide/stage.hpp>

namespace trispike::detail::wide {

struct Alone {
  static constexpr bool is_serial = true;

  template <class Function>
  TRISPIKE_INLINE static void for_each(int count, const Function& function) {
    for (int i = 0; i < count; ++i) function(i);
  }
  TRISPIKE_INLINE static void barrier() {}
};

/// All threads of a team. In every loop, a thread gets the same indices.
template <class Group, class N>
struct Crew {
  static constexpr bool is_serial = false;

  const Group& group;
  int rank;
  N* scratch;  ///< Level::crew_words() numbers, or null if a team cannot have so many

  template <class Function>
  TRISPIKE_INLINE void for_each(int count, const Function& function) const {
    TRISPIKE_NO_UNROLL
    for (int i = rank; i < count; i += warp_team_threads) function(i);
  }
  TRISPIKE_INLINE void barrier() const { group.barrier(warp_team_threads); }
};

/// Calls function(step, row) for every row of some steps.
template <class AnyCrew, class Function>
TRISPIKE_INLINE void for_each_row(const AnyCrew& crew, int steps, int rows, const Function& function) {
  if constexpr (AnyCrew::is_serial) {
    for (int step = 0; step < steps; ++step) {
      for (int row = 0; row < rows; ++row) function(step, row);
    }
  } else {
    crew.for_each(steps * rows, [&](int i) TRISPIKE_INLINE_LAMBDA { function(i / rows, i % rows); });
  }
}

/// The fallback's words for one run. Those of a crew are together.
template <class AnyCrew, class N>
TRISPIKE_INLINE Slab<N> fallback_slab(const Stage<N>& stage, std::size_t offset, Index item, Index words) {
  if constexpr (AnyCrew::is_serial) {
    return Slab<N>::of(stage.chunk.work_memory + offset, item, stage.level.runs * stage.shape.lines, words);
  } else {
    return {stage.template in_work<N>(offset) + item * words, 1};
  }
}

/// Room for the front of one run, or for a row for each thread of its crew.
template <class N, class AnyStairs>
class FrontMemory {
 public:
  template <class AnyCrew>
  TRISPIKE_INLINE FrontMemory(const Stage<N>& stage, Index item, [[maybe_unused]] const AnyCrew& crew)
      : slab_(fallback_slab<AnyCrew>(stage, stage.level.fronts, item, stage.level.front_words())),
        row_(slab_) {
    if constexpr (!AnyCrew::is_serial) {
      if (crew.scratch != nullptr) slab_.data = crew.scratch;
      row_ = slab_.from(crew.rank * (stage.level.stairs.width() | 1));
    }
  }
  TRISPIKE_INLINE Slab<N> from(int word) const { return slab_.from(word); }
  TRISPIKE_INLINE Slab<N> own_row() const { return row_; }

 private:
  Slab<N> slab_, row_;
};

/// With fixed stairs the numbers are a thread's own, and so can stay in registers.
template <class N, int Reach, int Rows>
class FrontMemory<N, FixedStairs<Reach, Rows>> {
 public:
  TRISPIKE_INLINE FrontMemory(const Stage<N>& /*stage*/, Index /*item*/, Alone /*crew*/) {}
  TRISPIKE_INLINE Slab<N> from(int word) const { return {words_ + word, 1}; }
  TRISPIKE_INLINE Slab<N> own_row() const { return from(0); }

 private:
  mutable N words_[Level{{Reach, Rows}}.front_words()];
};

}  // namespace trispike::detail::wide
