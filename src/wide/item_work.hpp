// Chooses the code for one thread's item: unrolled for the commonest stairs, and otherwise general.
#pragma once

#include <trispike/detail/wide/phases.hpp>
#include <trispike/detail/wide/replay.hpp>

namespace trispike::detail::wide {

/// Calls Work::run() out of line, since the code of each kind of Work is large.
template <class Work, class N, class... Arguments>
TRISPIKE_APART void run_apart(const Stage<N>& stage, Arguments... arguments) {
  Work::run(stage, arguments...);
}

template <class Lanes, class Known>
TRISPIKE_INLINE void replay_item(const Stage<typename Lanes::Number>& stage, Phase phase, Index item,
                                 Alone worker) {
  const bool makes_tip = phase == Phase::reduce;
  if (stage.shape().shares_factors)
    return run_apart<Replay<Lanes, Known, typename Lanes::Number>>(stage, item, worker, makes_tip);
  run_apart<Replay<Lanes, Known, typename Lanes::V>>(stage, item, worker, makes_tip);
}

/// Stairs that have unrolled code: for closed runs, and perhaps for open ones.
template <int Reach, int Rows, bool AlsoOpen = false>
struct Unrolled {
  /// Returns whether it has taken the item.
  template <class Lanes>
  TRISPIKE_INLINE static bool takes(const Stage<typename Lanes::Number>& stage, Phase phase, Index item,
                                    Alone worker) {
    const Form form = stage.form();
    if (stage.depth > 0 || form.stairs.below != Reach || form.stairs.above != Reach ||
        form.stairs.rows != Rows)
      return false;
    if (phase == Phase::measure) {
      run_apart<Residual<Lanes, FixedForm<Reach, Rows, false, Way::exchanges>, Alone>>(stage, item, worker);
      return true;
    }
    if (form.way == Way::rotations || stage.round.task == Task::factor || (form.is_open && !AlsoOpen))
      return false;
    form.is_open ? eliminate<Lanes, AlsoOpen>(stage, phase, item, worker)
                 : eliminate<Lanes, false>(stage, phase, item, worker);
    return true;
  }

 private:
  template <class Lanes, bool IsOpen>
  TRISPIKE_INLINE static void eliminate(const Stage<typename Lanes::Number>& stage, Phase phase, Index item,
                                        Alone worker) {
    using Diagonal = FixedForm<Reach, Rows, IsOpen, Way::diagonal>;
    using Exchanges = FixedForm<Reach, Rows, IsOpen, Way::exchanges>;
    const bool makes_tip = IsOpen && phase == Phase::reduce;
    if (stage.round.task == Task::replay) return replay_item<Lanes, Diagonal>(stage, phase, item, worker);
    if (stage.round.way == Way::diagonal)
      return run_apart<RunSolver<Lanes, Diagonal, Alone>>(stage, item, worker, makes_tip);
    run_apart<RunSolver<Lanes, Exchanges, Alone>>(stage, item, worker, makes_tip);
  }
};

template <class Lanes, class... AnyUnrolled>
TRISPIKE_INLINE void work_alone(const Stage<typename Lanes::Number>& stage, Phase phase, Index item,
                                Alone worker) {
  if (phase == Phase::deliver) return run_apart<Delivery<Lanes, Alone>>(stage, item, worker);
  if ((AnyUnrolled::template takes<Lanes>(stage, phase, item, worker) || ...)) return;
  if (phase == Phase::measure) return run_apart<Residual<Lanes, AnyForm, Alone>>(stage, item, worker);
  if (stage.round.task == Task::replay) return replay_item<Lanes, AnyForm>(stage, phase, item, worker);
  run_apart<RunSolver<Lanes, AnyForm, Alone>>(stage, item, worker, phase == Phase::reduce);
}

using Pentadiagonal = Unrolled<2, 1, true>;

}  // namespace trispike::detail::wide
