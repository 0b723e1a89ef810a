#include "fiber_team.hpp"

#include <ucontext.h>

#include <algorithm>
#include <memory>
#include <stdexcept>
#include <vector>

namespace support {

struct FiberTeam::Scheduler {
  enum class Place { running, warp_barrier, team_barrier, end };

  struct Fiber {
    ucontext_t context{};
    Place place = Place::running;
    int value = 0;
  };

  static constexpr std::size_t stack_bytes = 256 * 1024;
  static inline thread_local Scheduler* current = nullptr;

  const std::function<void(const FiberTeam&)>& body;
  std::vector<Fiber> fibers;
  ucontext_t home{};
  int running = 0;

  static void enter() {
    Scheduler& self = *current;
    const int rank = self.running;
    self.body(FiberTeam(self, rank));
    self.fibers[rank].place = Place::end;
  }

  void start(int rank) {
    static thread_local std::vector<std::unique_ptr<char[]>> stacks;
    if (std::ssize(stacks) <= rank) stacks.emplace_back(new char[stack_bytes]);
    ucontext_t& context = fibers[rank].context;
    getcontext(&context);
    context.uc_stack.ss_sp = stacks[rank].get();
    context.uc_stack.ss_size = stack_bytes;
    context.uc_link = &home;
    makecontext(&context, enter, 0);
  }

  void wait(int rank, Place place) {
    fibers[rank].place = place;
    swapcontext(&fibers[rank].context, &home);
  }

  /// Where the fibers from `first` up to `end` have stopped.
  Place common_place(int first, int end) const {
    for (int rank = first; rank < end; ++rank) {
      if (fibers[rank].place != fibers[first].place)
        throw std::logic_error("a team's threads are at different barriers");
    }
    return fibers[first].place;
  }

  void run_warp(int first, int end, bool reversed) {
    do {
      for (int turn = first; turn < end; ++turn) {
        running = reversed ? first + end - 1 - turn : turn;
        swapcontext(&home, &fibers[running].context);
      }
    } while (common_place(first, end) == Place::warp_barrier);
  }
};

void FiberTeam::run(int threads, int warp_threads, bool reversed,
                    const std::function<void(const FiberTeam&)>& body) {
  Scheduler scheduler{body, std::vector<Scheduler::Fiber>(threads)};
  Scheduler::current = &scheduler;
  for (int rank = 0; rank < threads; ++rank) scheduler.start(rank);
  const int warps = (threads - 1) / warp_threads + 1;
  do {
    for (int turn = 0; turn < warps; ++turn) {
      const int first = (reversed ? warps - 1 - turn : turn) * warp_threads;
      scheduler.run_warp(first, std::min(first + warp_threads, threads), reversed);
    }
  } while (scheduler.common_place(0, threads) != Scheduler::Place::end);
  Scheduler::current = nullptr;
}

int FiberTeam::team_size() const { return static_cast<int>(scheduler_.fibers.size()); }
void FiberTeam::team_barrier() const { scheduler_.wait(rank_, Scheduler::Place::team_barrier); }
void FiberTeam::warp_barrier() const { scheduler_.wait(rank_, Scheduler::Place::warp_barrier); }

void FiberTeam::team_reduce(const Kokkos::Max<int>& most) const {
  scheduler_.fibers[rank_].value = most.reference();
  team_barrier();
  for (const Scheduler::Fiber& fiber : scheduler_.fibers) most.join(most.reference(), fiber.value);
  team_barrier();
}

}  // namespace support
