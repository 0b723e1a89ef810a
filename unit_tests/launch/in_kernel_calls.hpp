// A kernel around each in-kernel call, for TRISPIKE_SCALAR. CI compiles them for GPUs, and reads their
// registers.
#pragma once

#include <trispike/in_kernel.hpp>

#include "spaces.hpp"

namespace in_kernel_calls {

using Scalar = trispike::detail::TRISPIKE_SCALAR;

enum class Call { thread_solve, thread_solve_overwriting, team_solve, team_solve_overwriting };

/// Without a bound, HIP compiles for teams of 1024 threads, and leaves each thread 128 registers.
using Policy = Kokkos::TeamPolicy<Kokkos::LaunchBounds<256, 1>>;

template <Call call>
struct Caller {
  Kokkos::View<Scalar**> dl, d, du, x;
  Kokkos::View<trispike::Status*> status;
  std::size_t scratch_bytes;

  KOKKOS_FUNCTION void operator()(const Policy::member_type& team) const {
    constexpr bool by_thread = call == Call::thread_solve || call == Call::thread_solve_overwriting;
    const int system =
        by_thread ? team.league_rank() * team.team_size() + team.team_rank() : team.league_rank();
    const auto of = [&](const auto& all) { return Kokkos::subview(all, Kokkos::ALL, system); };
    const auto A = trispike::tridiagonal(of(dl), of(d), of(du));
    const Kokkos::View<char*, Policy::execution_space::scratch_memory_space> scratch(
        by_thread ? team.thread_scratch(1) : team.team_scratch(0), scratch_bytes);
    if constexpr (call == Call::thread_solve) {
      status(system) = trispike::thread_solve(A, of(x), of(x), scratch);
    } else if constexpr (call == Call::thread_solve_overwriting) {
      status(system) = trispike::thread_solve_overwriting(A, of(x));
    } else if constexpr (call == Call::team_solve) {
      status(system) = trispike::team_solve(team, A, of(x), of(x), scratch);
    } else {
      status(system) = trispike::team_solve_overwriting(team, A, of(x));
    }
  }
};

template <Call call>
void launch(const Policy& policy, const Caller<call>& caller) {
  Kokkos::parallel_for("in_kernel_calls", policy, caller);
}

template void launch(const Policy&, const Caller<Call::thread_solve>&);
template void launch(const Policy&, const Caller<Call::thread_solve_overwriting>&);
template void launch(const Policy&, const Caller<Call::team_solve>&);
template void launch(const Policy&, const Caller<Call::team_solve_overwriting>&);

}  // namespace in_kernel_calls
