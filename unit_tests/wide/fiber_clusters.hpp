// An execution space on which the host plays a GPU that has clusters. Each team of a cluster is a thread.
#pragma once

#include <atomic>
#include <latch>
#include <thread>
#include <trispike/detail/backend/clusters.hpp>
#include <utility>

#include "fiber_gpu.hpp"

namespace wide_test {

struct ClusteredGpu : Gpu {
  /// The largest cluster that it has room for, and the size of the last that it has launched
  static inline int room = 16, last_size = 0;
};

template <class Body>
void for_each_item(const std::string& label, const ClusteredGpu& /*gpu*/, std::int64_t count,
                   const Body& body) {
  for_each_item(label, Gpu(), count, body);
}

class FiberCluster {
  using Gate = trispike::detail::Gate;
  /// A gate holds the bytes that are still to come, and this much more until it knows what to expect.
  static constexpr Gate unknown = Gate{1} << 40;

 public:
  struct Member {
    const support::FiberTeam& team;
    FiberCluster& cluster;
    int own;

    int team_rank() const { return team.team_rank(); }
    void team_barrier() const { team.team_barrier(); }
    void warp_barrier() const { team.warp_barrier(); }
    template <class Reducer>
    void team_reduce(const Reducer& reducer) const {
      team.team_reduce(reducer);
    }
    int rank_in_cluster() const { return own; }

    void open(Gate* gates, int count) const {
      if (std::exchange(cluster.is_open_[own], 1) != 0) return;
      std::fill_n(gates, count, unknown);
      cluster.opening_.count_down();
    }
    void await_opening() const { cluster.opening_.wait(); }
    static void expect(Gate* gate, int bytes) { std::atomic_ref(*gate) -= unknown - bytes; }
    template <class Real>
    void send(int other, Real* place, Real value, Gate* gate) const {
      *in(other, place) = value;
      std::atomic_ref(*in(other, gate)) -= sizeof(Real);
    }
    static void await(Gate* gate) {
      while (std::atomic_ref(*gate) != 0) std::this_thread::yield();
    }

    template <class T>
    T* in(int other, T* place) const {
      return reinterpret_cast<T*>(cluster.scratch(other) +
                                  (reinterpret_cast<char*>(place) - cluster.scratch(own)));
    }
  };

  /// What a team reads before it is written is NaN.
  FiberCluster(int teams, std::size_t bytes)
      : words_(bytes / 16 + 1), memory_(teams * words_, {~0ULL, ~0ULL}), is_open_(teams), opening_(teams) {}

  char* scratch(int team) { return reinterpret_cast<char*>(memory_.data() + team * words_); }

 private:
  struct alignas(16) Word {
    std::uint64_t low, high;
  };

  std::size_t words_;
  std::vector<Word> memory_;
  std::vector<int> is_open_;
  std::latch opening_;
};

}  // namespace wide_test

template <>
struct trispike::detail::Clusters<wide_test::ClusteredGpu> {
  using Gpu = wide_test::ClusteredGpu;
  static constexpr int most_teams = 16;

  static std::size_t team_bytes(const Gpu& /*gpu*/) { return compiled_traits.shared_bytes - 1024; }

  template <int MaxThreads, int ResidentThreads, class Kernel>
  static bool launch(const std::string& /*label*/, const Gpu& gpu, const Kernel& kernel, int league,
                     int teams) {
    using Member = wide_test::FiberCluster::Member;
    if (teams > Gpu::room || kernel.scratch_plan.used() > team_bytes(gpu)) return false;
    Gpu::last_size = teams;
    for (int first = 0; first < league; first += teams) {
      wide_test::FiberCluster cluster(teams, kernel.scratch_plan.used());
      std::vector<std::thread> threads(teams);
      for (int own = 0; own < teams; ++own) {
        threads[own] = std::thread([&, own] {
          support::FiberTeam::run(kernel.grid.threads, compiled_traits.warp_threads, Gpu::reversed,
                                  [&](const support::FiberTeam& team) {
                                    const Member member{team, cluster, own};
                                    kernel(ThreadPerPartitionGroup<Member>::of(member, kernel.grid),
                                           cluster.scratch(own), first + own, league);
                                  });
        });
      }
      for (std::thread& thread : threads) thread.join();
    }
    return true;
  }
};
