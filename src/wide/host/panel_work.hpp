// The items that a CPU takes through a PanelFront. Each of these types is a choice for work_alone().
#pragma once

#include "../item_work.hpp"
#include "panel_front.hpp"

namespace trispike::detail::wide {

/// A PanelFront keeps no factors and makes no rotations.
inline bool suits_panels(const Round& round) {
  return round.way != Way::rotations && (round.task == Task::solve || round.task == Task::refine);
}

template <class Lanes, class Known>
using PanelSolver = RunSolver<Lanes, Known, Alone, PanelFront<typename Lanes::V, Known>>;

/// Any stairs, at any level
struct InPanels {
  template <class Lanes>
  static bool takes(const Stage<typename Lanes::Number>& stage, Phase phase, Index item, Alone worker) {
    if (phase == Phase::measure || !suits_panels(stage.round)) return false;
    run_apart<PanelSolver<Lanes, AnyForm>>(stage, item, worker, phase == Phase::reduce);
    return true;
  }
};

/// Whole chains of small blocks of this size or more, whose loops are too short to pay for their counting.
template <int Size = 2>
struct BlocksInPanels {
  template <class Lanes>
  static bool takes(const Stage<typename Lanes::Number>& stage, Phase phase, Index item, Alone worker) {
    const Form form = stage.form();
    if (form.stairs != Stairs{Size, Size, Size}) {
      if constexpr (Size < largest_unrolled_panel)
        return BlocksInPanels<Size + 1>::template takes<Lanes>(stage, phase, item, worker);
      return false;
    }
    if (form.is_open || !suits_panels(stage.round)) return false;
    using Diagonal = FixedForm<Size, Size, false, Way::diagonal>;
    using Exchanges = FixedForm<Size, Size, false, Way::exchanges>;
    if (phase == Phase::measure) {
      run_apart<Residual<Lanes, Exchanges, Alone>>(stage, item, worker);
    } else if (form.way == Way::diagonal) {
      run_apart<PanelSolver<Lanes, Diagonal>>(stage, item, worker, false);
    } else {
      run_apart<PanelSolver<Lanes, Exchanges>>(stage, item, worker, false);
    }
    return true;
  }
};

}  // namespace trispike::detail::wide
