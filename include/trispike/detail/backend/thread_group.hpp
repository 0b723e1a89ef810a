// The threads that work on one tile. The kernels are written once, for any of these groups.
#pragma once

#include <trispike/detail/backend/current_device.hpp>
#include <trispike/detail/backend/intrinsics.hpp>
#include <trispike/detail/core/tile_grid.hpp>

#include <cassert>

namespace trispike::detail {

/// Stands for the lambdas in the concept below.
struct AnyCallable {
  template <class... Arguments>
  TRISPIKE_INLINE bool operator()(const Arguments&... /*arguments*/) const {
    return false;
  }
};

/// The threads that work on one tile. All of them make every call, in the same order.
template <class Group>
concept ThreadGroup = requires(const Group& group, int count, bool yes, AnyCallable function) {
  { group.shape } -> std::convertible_to<TileShape>;
  // Calls function(PartitionId) once for each of the first `count` partitions of every line.
  group.for_each_partition(count, function);
  // Calls function(i) once for each i < count.
  group.for_each(count, function);
  // Afterwards, the threads of the first `count` partitions see one another's writes; by default, all do.
  group.barrier(count);
  group.barrier();
  // A barrier that tells whether function(i) holds for some i < count. That call sees what for_each() wrote
  // for the same i.
  { group.any(count, function) } -> std::same_as<bool>;
  // A barrier that tells whether some thread voted yes. A group for which that is costly may always say no.
  { group.vote(yes) } -> std::same_as<bool>;
  // What the partitions keep between two loops over them. Unless the group keeps all states, the caller
  // computes again those that were lost.
  typename Group::template States<int>;
  { Group::keeps_all_states } -> std::convertible_to<bool>;
  // Whether it is one thread, which may then leave a loop early.
  { Group::is_serial } -> std::convertible_to<bool>;
};

/// Room for one state, for a thread that may work on several partitions. It holds the state of the last
/// partition that it reduced; the others are reduced again on the way down the tree.
template <class State>
struct LastPartitionState {
  State state;
  int index = -1;

  /// Resets the state. Otherwise the compiler keeps the old one live in registers, because a thread without a
  /// partition never overwrites it.
  TRISPIKE_INLINE void forget() {
    state = State{};
    index = -1;
  }
  TRISPIKE_INLINE bool holds(int partition_index) const { return partition_index == index; }
  TRISPIKE_INLINE State& operator[](int partition_index) {
    index = partition_index;
    return state;
  }
};

/// A team with a thread for each partition, whose state stays in registers.
template <class Member>
struct ThreadPerPartitionGroup {
  static constexpr bool keeps_all_states = true, is_serial = false;

  template <class State>
  using States = LastPartitionState<State>;

  const Member& team;
  TileShape shape;
  PartitionId partition;

  TRISPIKE_INLINE static ThreadPerPartitionGroup of(const Member& team, const Grid& grid) {
    PartitionId own{0, team.team_rank()};
    own.line = grid.by_lines.divide_in_place(own.part);
    return {team, grid.shape, own};
  }

  /// Calls kernel.solve() for one tile of the kernel's own grid, with these threads. That code is kept out of
  /// line: nvcc does not inline a kernel that grows too large, and then every thread copies its arguments.
  template <class Kernel>
  TRISPIKE_INLINE void call_apart(const Kernel& kernel, char* memory, int tile) const {
    solve_apart(team, kernel, memory, tile);
  }
  template <class Kernel>
  TRISPIKE_OUT_OF_LINE static void solve_apart(const Member member, const Kernel kernel, char* memory,
                                               int tile) {
    kernel.solve(of(member, kernel.grid), assume_scratch(memory), tile);
  }
  /// The same for a kernel that lies in scratch.
  template <class Kernel>
  TRISPIKE_INLINE void call_apart(const Kernel* kernel, char* memory, int tile) const {
    solve_apart_in_scratch(team, kernel, memory, tile);
  }
  template <class Kernel>
  TRISPIKE_OUT_OF_LINE static void solve_apart_in_scratch(const Member member, const Kernel* in_scratch,
                                                          char* memory, int tile) {
    const Kernel& kernel = *assume_scratch(in_scratch);
    kernel.solve(of(member, kernel.grid), assume_scratch(memory), tile);
  }

  TRISPIKE_INLINE int rank() const { return prevent_hoisting(team.team_rank()); }
  TRISPIKE_INLINE int size() const { return team.team_size(); }
  TRISPIKE_INLINE void barrier(int active = 1 << 30) const {
    barrier_among(team, active <= compiled_traits.warp_threads);
  }
  TRISPIKE_INLINE bool vote(bool yes) const { return team_vote(team, yes); }

  template <class Function>
  TRISPIKE_INLINE void for_each_partition(int parts, const Function& function) const {
    if (partition.part < parts)
      function(PartitionId{prevent_hoisting(partition.line), prevent_hoisting(partition.part)});
  }
  /// Calls function(i) for each i < count. The count is at most the team's size.
  template <class Function>
  TRISPIKE_INLINE void for_each(int count, const Function& function) const {
    assert(count <= size());
    if (rank() < count) function(rank());
  }
  template <class Function>
  TRISPIKE_INLINE void on_last_thread(const Function& function) const {
    if (rank() == size() - 1) function();
  }
  /// Like for_each(), but the compiler may compute what depends only on i once, outside a loop
  /// around the call.
  template <class Function>
  TRISPIKE_INLINE void for_each_once(int count, const Function& function) const {
    if (team.team_rank() < count) function(team.team_rank());
  }
  template <class Test>
  TRISPIKE_INLINE bool any(int count, const Test& test) const {
    return vote(rank() < count && test(rank()));
  }
  /// Visits the M rows of every partition so that neighbouring threads get neighbouring rows. It calls
  /// function(i, later, k) for row k of partition i + later, for all partitions below the team's size. Each
  /// warp takes as many consecutive partitions as it has threads. A thread keeps its i and k, and `later` is
  /// a compile-time constant, so the thread's addresses differ by constants.
  template <int M, class Function>
  TRISPIKE_INLINE void for_each_entry(const Function& function) const {
    const auto thread = static_cast<unsigned>(rank());
    constexpr int warp = compiled_traits.warp_threads;
    const auto first = static_cast<int>(thread / warp * warp + thread % warp / M);
    TRISPIKE_UNROLL
    for (int round = 0; round < M; ++round) function(first, round * (warp / M), static_cast<int>(thread % M));
  }
};

/// One thread that takes the partitions in turn. If StateBytes is not 0 it keeps all their states, in that
/// many bytes each.
template <std::size_t StateBytes>
struct SerialGroup {
  static constexpr bool keeps_all_states = StateBytes > 0, is_serial = true;
  static constexpr std::size_t state_bytes = StateBytes;

  template <class State>
  struct AllPartitionStates {
    static_assert(sizeof(State) <= StateBytes,
                  "a partition's state has outgrown the scratch that is planned for it");
    State* states;

    TRISPIKE_INLINE void place(const SerialGroup& group) {
      states = reinterpret_cast<State*>(group.state_memory);
    }
    TRISPIKE_INLINE void forget() {}
    TRISPIKE_INLINE State& operator[](int index) { return states[index]; }
  };
  template <class State>
  using States = std::conditional_t<keeps_all_states, AllPartitionStates<State>, LastPartitionState<State>>;

  TileShape shape;
  char* state_memory = nullptr;  ///< Aligned for any state

  template <class Kernel>
  TRISPIKE_INLINE void call_apart(const Kernel& kernel, char* memory, int tile) const {
    kernel.solve(SerialGroup{kernel.grid.shape, state_memory}, memory, tile);
  }
  template <class Kernel>
  TRISPIKE_INLINE void call_apart(const Kernel* kernel, char* memory, int tile) const {
    call_apart(*kernel, memory, tile);
  }

  TRISPIKE_INLINE void barrier(int /*active*/ = 0) const {}
  TRISPIKE_INLINE bool vote(bool yes) const { return yes; }

  template <class Function>
  TRISPIKE_INLINE void for_each_partition(int parts, const Function& function) const {
    for (int part = 0; part < parts; ++part) {
      for (int line = 0; line < shape.lines; ++line) function(PartitionId{line, part});
    }
  }
  template <class Function>
  TRISPIKE_INLINE void for_each(int count, const Function& function) const {
    for (int i = 0; i < count; ++i) function(i);
  }
  template <class Function>
  TRISPIKE_INLINE void on_last_thread(const Function& function) const {
    function();
  }
  template <class Function>
  TRISPIKE_INLINE void for_each_once(int count, const Function& function) const {
    for_each(count, function);
  }
  template <class Test>
  TRISPIKE_INLINE bool any(int count, const Test& test) const {
    bool found = false;
    for (int i = 0; i < count; ++i) found = test(i) || found;
    return found;
  }
  template <int M, class Function>
  TRISPIKE_INLINE void for_each_entry(const Function& function) const {
    for (int i = 0; i < shape.partitions(); ++i) {
      for (int k = 0; k < M; ++k) function(i, 0, k);
    }
  }
};

/// A user's team, of any number of threads and vector lanes.
template <class Member>
struct UserTeamGroup {
  static constexpr bool keeps_all_states = false, is_serial = false;

  template <class State>
  using States = LastPartitionState<State>;

  const Member& team;
  TileShape shape;

  TRISPIKE_INLINE void barrier(int active = 1 << 30) const {
    barrier_among(team, active <= compiled_traits.warp_threads);
  }
  TRISPIKE_INLINE bool vote(bool yes) const {
    if (has_native_vote) return team_vote(team, yes);
    barrier();
    return false;
  }

  template <class Function>
  TRISPIKE_INLINE void for_each_partition(int parts, const Function& function) const {
    for_each(parts * shape.lines, [&](int i) {
      const int part = shape.lines == 1 ? i : i / shape.lines;
      function(PartitionId{i - part * shape.lines, part});
    });
  }
  template <class Function>
  TRISPIKE_INLINE void for_each(int count, const Function& function) const {
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
    // This is Kokkos's TeamVectorRange loop, written out. The compiler would unroll the original, and hoist
    // what depends on the rank: both cost registers, and so resident teams.
    TRISPIKE_NO_UNROLL
    for (int i = prevent_hoisting(static_cast<int>(threadIdx.y * blockDim.x + threadIdx.x)); i < count;
         i += workers_of(team))
      function(i);
#else
    Kokkos::parallel_for(Kokkos::TeamVectorRange(team, count), function);
#endif
  }
  template <class Function>
  TRISPIKE_INLINE void for_each_once(int count, const Function& function) const {
    for_each(count, function);
  }
  template <class Test>
  TRISPIKE_INLINE bool any(int count, const Test& test) const {
    if (has_native_vote) {
      bool own = false;
      for_each(count, [&](int i) { own = own || test(i); });
      return vote(own);
    }
    barrier();
    const bool found = SerialGroup<0>{shape}.any(count, test);
    barrier();
    return found;
  }
};

}  // namespace trispike::detail
