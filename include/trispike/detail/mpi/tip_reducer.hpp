// The RecordReducer with which RankLevel solves for the tips of tridiagonal systems.
#pragma once

#include <trispike/detail/dispatch/engine.hpp>
#include <trispike/detail/general/record.hpp>

namespace trispike::detail {

template <class Exec, class Scalar>
struct TipReducer {
  using Record = detail::Record<Scalar>;

  struct Reply {
    Ends<Scalar> ends, probe_ends;
    unsigned flags;
  };

  Reduction reduction;
  bool reproducible;

  static LevelLimits limits() { return Engine<Exec, Scalar>::level_limits(); }

  void solve(const Exec& exec, const Systems& systems, const LevelStack& levels) const {
    if (reproducible) return Engine<Exec, StrictOf<Scalar>>::solve_levels(exec, systems, levels, reduction);
    Engine<Exec, Scalar>::solve_levels(exec, systems, levels, reduction);
  }

  TRISPIKE_INLINE static Reply reply_of(Record& record) {
    return {record.ends(), record.probe_ends(), record.flags};
  }

  TRISPIKE_INLINE static void accept(const Reply& reply, Record& record) {
    record.ends() = reply.ends;
    record.probe_ends() = reply.probe_ends;
    record.flags = reply.flags;
  }
};

}  // namespace trispike::detail
