// Solves the systems that a kernel for whole systems has left. Usually there are none, so this should cost
// few launches. A system is one run on each level, and so one thread can take it through several phases in
// one.
#pragma once

#include <optional>

#include "../launcher.hpp"

namespace trispike::detail::wide {

/// A driver that joins the phases which follow one another on the same stage.
template <class Exec, class N>
struct JoiningLauncher {
  const Exec& exec;
  const Problem<N>& problem;
  const Layout& layout;
  Chunk chunk;
  mutable std::optional<Phases<N>> pending{};
  mutable bool is_rotated = false;

  void run(Phase phase, int level, int round) const {
    const bool rotated = level > 0 && !is_of_attempt(phase);
    // The last two phases are the same in either round.
    const bool any_round = phase == Phase::deliver || phase == Phase::conclude;
    if (pending && (pending->stage.is_lowest != (level == 0) || is_rotated != rotated ||
                    (pending->stage.round != round && !any_round)))
      flush();
    if (!pending) pending.emplace(Phases<N>{{problem, layout, chunk, level, rotated, round}, true});
    is_rotated = rotated;
    pending->add(phase);
  }

  void flush() const {
    static const std::string label = "trispike::solve_unfinished";
    if (pending) launch_phases(label, exec, chunk.live, *pending);
    pending.reset();
  }

  static bool may_need_residuals() { return true; }
  static void share(Shared /*what*/, int /*level*/) {}
};

template <class Exec, class N>
void solve_unfinished(const Exec& exec, const Problem<N>& problem, const Layout& layout, const Chunk& chunk,
                      bool has_factors) {
  assert(layout.depth <= 2 && layout.levels[0].runs == 1);
  const JoiningLauncher<Exec, N> launcher{exec, problem, layout, chunk};
  if (!has_factors) factor_chunk(launcher, layout, problem.method);
  solve_chunk(launcher, layout, problem.method);
  launcher.flush();
}

}  // namespace trispike::detail::wide
