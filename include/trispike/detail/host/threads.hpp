// How work is shared among a CPU's threads, and the scratch memory of each.
#pragma once

#include <trispike/detail/float_modes.hpp>
#include <trispike/detail/tile/problem.hpp>

#include <algorithm>
#include <string>

namespace trispike::detail {

template <class Exec>
inline constexpr bool runs_on_host = std::is_same_v<typename Exec::memory_space, Kokkos::HostSpace>;

/// Whether the calling thread is in an OpenMP parallel region. Kokkos would abort at a launch there, or make
/// the threads take turns.
bool in_parallel_region();

/// Whether the calling thread does the work itself, without Kokkos.
template <class Exec>
bool works_alone() {
  return runs_on_host<Exec> && in_parallel_region();
}

/// The threads of a CPU that a call may use. A GPU uses none.
template <class Exec>
int host_threads(const Exec& exec) {
  return !runs_on_host<Exec> ? 0 : in_parallel_region() ? 1 : exec.concurrency();
}

/// Memory that is cut into equal slots, one for each thread.
struct HostScratch {
  /// The widest SIMD vector, and a cache line
  static constexpr std::size_t alignment = 64;

  char* memory = nullptr;
  std::size_t bytes = 0;

  static constexpr std::size_t rounded(std::size_t size) {
    return (size + alignment - 1) / alignment * alignment;
  }

  /// What follows the first `used` bytes.
  HostScratch after(std::size_t used) const {
    return rounded(used) < bytes ? HostScratch{memory + rounded(used), bytes - rounded(used)} : HostScratch{};
  }

  /// How many of these threads get a slot.
  int slots(std::size_t slot_bytes, int threads) const {
    return static_cast<int>(std::min<std::size_t>(threads, bytes / slot_bytes));
  }
};

template <class Body>
struct Shares {
  Body body;
  Index count, shares;

  void operator()(Index share) const {
    const Index each = count / shares, longer = count % shares;
    const Index first = share * each + std::min(share, longer), end = first + each + (share < longer ? 1 : 0);
    const DefaultFloatModes modes(body);
    for (Index item = first; item < end; ++item) body(item, share);
  }
};

/// Calls body(item, share) for each item below `count`, in the default floating-point modes. Items are cut
/// into at most `threads` shares, and one thread takes all those of a share.
template <class Exec, class Body>
void share_out(const std::string& label, const Exec& exec, Index count, int threads, const Body& body) {
  const Shares<Body> work{body, count, std::min<Index>(count, threads)};
  if (in_parallel_region()) {
    for (Index share = 0; share < work.shares; ++share) work(share);
  } else {
    Kokkos::parallel_for(label, Kokkos::RangePolicy<Exec, Kokkos::IndexType<Index>>(exec, 0, work.shares),
                         work);
  }
}

}  // namespace trispike::detail
