// Who works on a tile. A tile is `lines` runs of rows, from as many systems, each cut into `parts`
// partitions; a lane is one partition of one line. Every crew offers:
//
//   each_lane(parts, f)  f(lane) for the lanes of the first `parts` partitions
//   each(count, f)       f(i) for i < count
//   barrier(active)      for the first `active` lanes, and by default for all
//   any(count, test)     a barrier that tells whether test(i) holds for some i < count; test(i) sees
//                        what each() wrote for i
//   vote(yes)            a barrier that may tell whether some thread voted yes, and otherwise says no
//   Held<State>          what lanes keep between two each_lane: all of them, if `holds`
//   alone                whether it is one thread, which can give up after any lane
#pragma once

#include <trispike/detail/intrinsics.hpp>

namespace trispike::detail {

struct Lane {
  int line, part;
};

struct TileShape {
  int lines, parts;

  TRISPIKE_INLINE constexpr int lanes() const { return lines * parts; }
  /// Lines run fastest, so a round of the merge tree keeps whole warps busy or idle.
  TRISPIKE_INLINE int index(Lane lane) const { return lane.part * lines + lane.line; }
};

/// One state, for a thread that may have several lanes. It holds that of the last lane that it reduced;
/// the others are reduced again on the way back.
template <class State>
struct LastHeld {
  State state;
  int index = -1;

  /// Frees the registers; otherwise they are kept for the sake of threads that have no lane.
  TRISPIKE_INLINE void forget() {
    state = State{};
    index = -1;
  }
  TRISPIKE_INLINE bool holds(int lane_index) const { return lane_index == index; }
  TRISPIKE_INLINE State& operator[](int lane_index) {
    index = lane_index;
    return state;
  }
};

/// A team with a thread for each lane, whose state stays in registers.
template <class Member>
struct ThreadCrew {
  static constexpr bool holds = true, alone = false;

  template <class State>
  using Held = LastHeld<State>;

  const Member& team;
  TileShape shape;
  Lane own;

  TRISPIKE_INLINE int rank() const { return afresh(team.team_rank()); }
  TRISPIKE_INLINE int size() const { return team.team_size(); }
  TRISPIKE_INLINE void barrier(int active = 1 << 30) const { barrier_among(team, active); }
  TRISPIKE_INLINE bool vote(bool yes) const { return team_vote(team, yes); }

  template <class Function>
  TRISPIKE_INLINE void each_lane(int parts, const Function& function) const {
    if (own.part < parts) function(Lane{afresh(own.line), afresh(own.part)});
  }
  /// The count is at most the team's size.
  template <class Function>
  TRISPIKE_INLINE void each(int count, const Function& function) const {
    if (rank() < count) function(rank());
  }
  template <class Test>
  TRISPIKE_INLINE bool any(int count, const Test& test) const {
    return vote(rank() < count && test(rank()));
  }
  /// f(i, later, k) for k < M and i + later below the team's size. Each warp takes 32 consecutive values,
  /// with k fastest across its threads. A thread keeps its i and k, and `later` is a constant.
  template <int M, class Function>
  TRISPIKE_INLINE void each_entry(const Function& function) const {
    const auto thread = static_cast<unsigned>(rank());
    const auto first = static_cast<int>(thread / 32 * 32 + thread % 32 / M);
    TRISPIKE_UNROLL
    for (int round = 0; round < M; ++round) function(first, round * (32 / M), static_cast<int>(thread % M));
  }
};

/// One thread that takes the lanes in turn. It holds all their states if it has StateBytes for each.
template <std::size_t StateBytes>
struct LoopCrew {
  static constexpr bool holds = StateBytes > 0, alone = true;
  static constexpr std::size_t state_bytes = StateBytes;

  template <class State>
  struct AllHeld {
    static_assert(sizeof(State) <= StateBytes,
                  "a lane's state has outgrown the scratch that is planned for it");
    State* states;

    TRISPIKE_INLINE void place(const LoopCrew& crew) { states = reinterpret_cast<State*>(crew.state_memory); }
    TRISPIKE_INLINE void forget() {}
    TRISPIKE_INLINE State& operator[](int index) { return states[index]; }
  };
  template <class State>
  using Held = std::conditional_t<holds, AllHeld<State>, LastHeld<State>>;

  TileShape shape;
  char* state_memory = nullptr;  ///< Aligned for any state

  TRISPIKE_INLINE void barrier(int /*active*/ = 0) const {}
  TRISPIKE_INLINE bool vote(bool yes) const { return yes; }

  template <class Function>
  TRISPIKE_INLINE void each_lane(int parts, const Function& function) const {
    for (int part = 0; part < parts; ++part) {
      for (int line = 0; line < shape.lines; ++line) function(Lane{line, part});
    }
  }
  template <class Function>
  TRISPIKE_INLINE void each(int count, const Function& function) const {
    for (int i = 0; i < count; ++i) function(i);
  }
  template <class Test>
  TRISPIKE_INLINE bool any(int count, const Test& test) const {
    bool found = false;
    for (int i = 0; i < count && !found; ++i) found = test(i);
    return found;
  }
  template <int M, class Function>
  TRISPIKE_INLINE void each_entry(const Function& function) const {
    for (int i = 0; i < shape.lanes(); ++i) {
      for (int k = 0; k < M; ++k) function(i, 0, k);
    }
  }
};

/// A user's team, of any number of threads and vector lanes.
template <class Member>
struct TeamCrew {
  static constexpr bool holds = false, alone = false;

  template <class State>
  using Held = LastHeld<State>;

  const Member& team;
  TileShape shape;

  TRISPIKE_INLINE void barrier(int /*active*/ = 0) const { team.team_barrier(); }
  TRISPIKE_INLINE bool vote(bool /*yes*/) const {
    barrier();
    return false;
  }

  template <class Function>
  TRISPIKE_INLINE void each_lane(int parts, const Function& function) const {
    each(parts * shape.lines, [&](int i) {
      const int part = shape.lines == 1 ? i : i / shape.lines;
      function(Lane{i - part * shape.lines, part});
    });
  }
  template <class Function>
  TRISPIKE_INLINE void each(int count, const Function& function) const {
    Kokkos::parallel_for(Kokkos::TeamVectorRange(team, count), function);
  }
  template <class Test>
  TRISPIKE_INLINE bool any(int count, const Test& test) const {
    barrier();
    const bool found = LoopCrew<0>{shape}.any(count, test);
    barrier();
    return found;
  }
};

}  // namespace trispike::detail
