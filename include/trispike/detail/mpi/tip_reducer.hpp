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
    unsigned flags, needs;
  };

  Reduction reduction;
  bool reproducible;

  static LevelLimits limits() { return Engine<Exec, Scalar>::level_limits(); }

  /// Solves the levels on a system's owner, which skips every step on rows. After the ranks have taken
  /// Round::Rotate, the owner starts again from the first round. It takes a round of rotations itself only if
  /// it has several levels.
  void solve(const Exec& exec, const Systems& systems, const LevelStack& levels, Round round) const {
    const auto solve_level =
        reproducible ? Engine<Exec, StrictOf<Scalar>>::solve_level : Engine<Exec, Scalar>::solve_level;
    const unsigned rounds = later_rounds(reduction.elimination, true);
    for (const Step& step : levels.steps(rounds & ~flag_if(levels.depth() == 1, Need::Rotate))) {
      if (step.level != Step::rows && (step.round == Round::ShiftTest) == (round == Round::ShiftTest))
        solve_level(exec, systems, levels, reduction, step);
    }
  }

  TRISPIKE_INLINE static Reply reply_of(Record& record, unsigned needs) {
    return {record.ends(), record.probe_ends(), record.flags,
            needs | flag_if(needs_shift_test(record.flags), Need::MayBeSuspect)};
  }

  TRISPIKE_INLINE static void accept(const Reply& reply, Record& record) {
    record.ends() = reply.ends;
    record.probe_ends() = reply.probe_ends;
    record.flags = reply.flags;
  }
};

}  // namespace trispike::detail
