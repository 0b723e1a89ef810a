// A short chain must get the same bits in a ragged batch as it does alone. So what a lean stage leaves of
// such a batch goes through the rounds in two parts: the chains that are long enough to be merged, and the
// others.
#pragma once

#include <trispike/detail/core/problem.hpp>

#include "route_tuning.hpp"

namespace trispike::detail::wide {

struct DeferShortChains {
  Systems systems;
  int block;
  Outcome* outcomes;

  KOKKOS_FUNCTION void operator()(Index id) const {
    if (outcomes[id] != Outcome::solved && systems.span_of(id).length * block < least_merged_leftover_rows)
      outcomes[id] = Outcome::deferred;
  }
};

/// All other systems have their statuses by now.
struct RecallShortChains {
  Outcome* outcomes;

  KOKKOS_FUNCTION void operator()(Index id) const {
    outcomes[id] = outcomes[id] == Outcome::deferred ? Outcome::refused : Outcome::solved;
  }
};

}  // namespace trispike::detail::wide
