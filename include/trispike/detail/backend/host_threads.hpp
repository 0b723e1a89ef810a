// How work is shared among a CPU's threads.
#pragma once

#include <trispike/detail/backend/float_modes.hpp>
#include <trispike/detail/core/problem.hpp>
#include <trispike/detail/core/tuning.hpp>
#include <trispike/detail/core/workspace.hpp>

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cassert>
#include <string>

namespace trispike::detail {

template <class Exec>
inline constexpr bool runs_on_host = std::is_same_v<typename Exec::memory_space, Kokkos::HostSpace>;

/// Whether the calling thread is in an OpenMP parallel region. Kokkos would abort at a launch there, or make
/// the threads take turns.
bool in_parallel_region();

/// Whether the calling thread does the work itself, without Kokkos.
template <class Exec>
bool runs_on_calling_thread() {
  return runs_on_host<Exec> && in_parallel_region();
}

/// The threads of a CPU that a call may use. A GPU uses none.
template <class Exec>
int host_threads(const Exec& exec) {
  return !runs_on_host<Exec> ? 0 : in_parallel_region() ? 1 : exec.concurrency();
}

/// Whether all earlier work on a host space is done when its launch returns. Work for one thread then
/// needs no launch.
inline constexpr bool host_launches_are_synchronous =
#ifdef KOKKOS_ENABLE_HPX
    false;
#else
    true;
#endif

/// Whether work for one thread can do without a launch. A profiling tool sees only what is launched.
inline bool may_skip_launch() {
  return host_launches_are_synchronous && !Kokkos::Tools::profileLibraryLoaded();
}

/// Whether the calling thread takes a loop over this many items, each of which is a few instructions.
template <class Exec>
bool loops_on_calling_thread(Index count) {
  return runs_on_host<Exec> &&
         ((count <= loop_tuning::items_of_a_launch && may_skip_launch()) || in_parallel_region());
}

template <class Body>
struct Shares {
  Body body;
  Index count, shares;

  void operator()(Index share) const {
    const Index each = shares == 1 ? count : count / shares, longer = count - each * shares;
    const Index first = share * each + std::min(share, longer), end = first + each + (share < longer ? 1 : 0);
    const DefaultFloatModes modes(body);
    for (Index item = first; item < end; ++item) body(item, share);
  }
};

/// Calls body(item, share) for each item below `count`, in the default floating-point modes. Items are cut
/// into at most `threads` shares, and one thread takes all those of a share.
template <class Exec, class Body>
void parallel_for_shares(const std::string& label, const Exec& exec, Index count, int threads,
                         const Body& body) {
  assert(threads > 0 || count == 0);
  const Shares<Body> work{body, count, std::min<Index>(count, threads)};
  if ((work.shares == 1 && may_skip_launch()) || in_parallel_region()) {
    for (Index share = 0; share < work.shares; ++share) work(share);
  } else {
    Kokkos::parallel_for(label, Kokkos::RangePolicy<Exec, Kokkos::IndexType<Index>>(exec, 0, work.shares),
                         work);
  }
}

}  // namespace trispike::detail
