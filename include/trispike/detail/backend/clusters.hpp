// Launches that Kokkos cannot make: of teams with more than 48 KB of scratch, and of clusters. A cluster is a
// few teams that the GPU runs at the same time, and that can write to one another's scratch. So they may wait
// for one another without a bound.
#pragma once

#include <trispike/detail/backend/direct_launch.hpp>

#include <array>

namespace trispike::detail {

/// A word in scratch that counts the bytes which have come.
using Gate = std::uint64_t;

/// If `most_teams` is not 0, a space also has the functions that Kokkos::Cuda has below.
template <class Exec>
struct Clusters {
  static constexpr int most_teams = 0;
};

template <class Group>
concept ClusteredGroup = requires(const Group& group) {
  group.team.rank_in_cluster();
};

#if defined(KOKKOS_ENABLE_CUDA) && KOKKOS_IMPL_ARCH_NVIDIA_GPU >= 80 && CUDART_VERSION >= 12010

/// The handle of a team that may be in a cluster.
struct CudaMember : CudaTeam {
#if KOKKOS_IMPL_ARCH_NVIDIA_GPU < 90
  static constexpr int most_teams = 1;
#else
  static constexpr int most_teams = 16;

  TRISPIKE_INLINE static int rank_in_cluster() {
    int rank = 0;
#ifdef __CUDA_ARCH__
    asm volatile("mov.u32 %0, %%cluster_ctarank;" : "=r"(rank));
#endif
    return rank;
  }

  /// All threads of the cluster call this, then await_opening() and a barrier of their team, and only then
  /// use the gates.
  TRISPIKE_INLINE static void open([[maybe_unused]] Gate* gates, [[maybe_unused]] int count) {
#ifdef __CUDA_ARCH__
    // The loop is unrolled, since compute-sanitizer tracks only one gate for each instruction that opens one.
    TRISPIKE_UNROLL
    for (int gate = 0; gate < count; ++gate) {
      if (team_rank() == 0)
        asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(address_of(gates + gate)) : "memory");
    }
    asm volatile("fence.mbarrier_init.release.cluster; barrier.cluster.arrive.relaxed;" ::: "memory");
#endif
  }
  TRISPIKE_INLINE static void await_opening() {
#ifdef __CUDA_ARCH__
    asm volatile("barrier.cluster.wait;" ::: "memory");
#endif
  }

  /// One thread of the team says how much will come. A gate is used once.
  TRISPIKE_INLINE static void expect([[maybe_unused]] Gate* gate, [[maybe_unused]] int bytes) {
#ifdef __CUDA_ARCH__
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(address_of(gate)), "r"(bytes)
                 : "memory");
#endif
  }

  /// Writes a real number through a gate of some team of the cluster. The addresses are those that the place
  /// and the gate have in this team.
  template <class Real>
  TRISPIKE_INLINE static void send([[maybe_unused]] int team, [[maybe_unused]] Real* place,
                                   [[maybe_unused]] Real value, [[maybe_unused]] Gate* gate) {
#ifdef __CUDA_ARCH__
    const unsigned to = address_in(team, place), through = address_in(team, gate);
    if constexpr (sizeof(Real) == 8) {
      asm volatile("st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.f64 [%0], %1, [%2];" ::"r"(to),
                   "d"(value), "r"(through)
                   : "memory");
    } else {
      asm volatile("st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.f32 [%0], %1, [%2];" ::"r"(to),
                   "f"(value), "r"(through)
                   : "memory");
    }
#endif
  }

  /// Waits until all that is expected has come. No team may end before then.
  TRISPIKE_INLINE static void await([[maybe_unused]] Gate* gate) {
#ifdef __CUDA_ARCH__
    for (int has_come = 0; has_come == 0;) {
      asm volatile(
          "{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], 0; selp.b32 %0, 1, 0, p; }"
          : "=r"(has_come)
          : "r"(address_of(gate))
          : "memory");
    }
#endif
  }

 private:
#ifdef __CUDA_ARCH__
  TRISPIKE_INLINE static unsigned address_of(const void* scratch) {
    return static_cast<unsigned>(__cvta_generic_to_shared(scratch));
  }
  TRISPIKE_INLINE static unsigned address_in(int team, const void* scratch) {
    unsigned address;
    asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(address) : "r"(address_of(scratch)), "r"(team));
    return address;
  }
#endif
#endif
};

template <>
struct Clusters<Kokkos::Cuda> {
  static constexpr int most_teams = CudaMember::most_teams;

  static std::size_t team_bytes(const Kokkos::Cuda& exec) {
    return exec.cuda_device_prop().sharedMemPerBlockOptin;
  }

  /// As launch_teams(), with this many teams of the league in each cluster. Returns false, and launches
  /// nothing, if the device has no room for such a cluster.
  template <int MaxThreads, int ResidentThreads, class Kernel>
  static bool launch(const std::string& label, const Kokkos::Cuda& exec, const Kernel& kernel, int league,
                     int teams) {
    const auto function = run_teams<MaxThreads, ResidentThreads / MaxThreads, CudaMember, Kernel>;
    const CudaLaunch launch(exec, kernel, league, teams);
    const cudaLaunchConfig_t& config = launch.config();

    // Asking takes longer than a launch, so the last answer is kept.
    const std::array<std::size_t, 4> question{0U + exec.cuda_device(), 0U + teams, config.blockDim.x,
                                              config.dynamicSmemBytes};
    static thread_local std::array<std::size_t, 4> last_question{};
    static thread_local bool has_room = false;
    if (question != last_question) {
      check_cuda(cudaFuncSetAttribute(function, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                      static_cast<int>(team_bytes(exec))));
      int clusters = 1;
      if (teams > 1) {
        check_cuda(cudaFuncSetAttribute(function, cudaFuncAttributeNonPortableClusterSizeAllowed, 1));
        if (cudaOccupancyMaxActiveClusters(&clusters, function, &config) != cudaSuccess)
          cudaGetLastError(), clusters = 0;
      }
      last_question = question, has_room = clusters > 0;
    }
    if (has_room) launch.enqueue(label, function, kernel);
    return has_room;
  }
};

#endif

}  // namespace trispike::detail
