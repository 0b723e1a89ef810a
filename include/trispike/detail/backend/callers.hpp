// The threads that make an in-kernel call: one alone, or a team.
#pragma once

#include <trispike/detail/backend/thread_group.hpp>

namespace trispike::detail {

struct LoneThread {
  TRISPIKE_INLINE static SerialGroup<0> group(TileShape shape) { return {shape}; }
  TRISPIKE_INLINE static int workers() { return 1; }

  /// One thread calls function(), and all get its result. A team has barriers before and after that.
  template <class Function>
  TRISPIKE_INLINE static auto once(const Function& function) {
    return function();
  }
};

template <class Member>
struct WholeTeam {
  const Member& team;

  TRISPIKE_INLINE UserTeamGroup<Member> group(TileShape shape) const { return {team, shape}; }
  TRISPIKE_INLINE int workers() const { return workers_of(team); }

  /// A barrier that gives the worst of the statuses that the threads and their lanes pass.
  TRISPIKE_INLINE Status worst_of(Status own) const {
    if (has_native_vote && !team_vote(team, own != Status::Ok)) return Status::Ok;
    // No team has more lanes than this, so the range reaches every one.
    constexpr int most_lanes = 64;
    int worst = 0;
    Kokkos::parallel_reduce(
        Kokkos::TeamVectorRange(team, team.team_size() * most_lanes),
        [&](int /*task*/, int& most) { most = Kokkos::max(most, static_cast<int>(own)); },
        Kokkos::Max<int>(worst));
    team.team_barrier();
    return static_cast<Status>(worst);
  }

  template <class Function>
  TRISPIKE_INLINE auto once(const Function& function) const {
    decltype(function()) result{};
    team.team_barrier();
    Kokkos::single(
        Kokkos::PerTeam(team), [&](decltype(result)& own) { own = function(); }, result);
    team.team_barrier();
    return result;
  }
};

/// Reports Status::Ok for every column of a call that has no rows.
template <class Caller>
TRISPIKE_INLINE Status report_empty(const Caller& caller, Index columns, Status* statuses) {
  if (statuses == nullptr) return Status::Ok;
  const auto group = caller.group({});
  group.for_each(static_cast<int>(columns), [&](int column) { statuses[column] = Status::Ok; });
  group.barrier();
  return Status::Ok;
}

}  // namespace trispike::detail
