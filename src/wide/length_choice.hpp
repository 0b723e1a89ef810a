// The kernels that take a system through the rounds depend on its length. So a ragged batch goes through them
// in parts, from its longest systems to its shortest, and each system gets the bits that it has alone.
#pragma once

#include <trispike/detail/core/problem.hpp>

namespace trispike::detail::wide {

/// Leaves the next part to the rounds. The longer systems have their statuses by now.
struct LengthChoice {
  Systems systems;
  Outcome* outcomes;
  bool has_outcomes;  ///< Whether an earlier stage has written them
  Index shortest = 0, longest = std::numeric_limits<Index>::max();

  /// A system without a valid length counts as empty.
  KOKKOS_FUNCTION void operator()(Index id) const {
    const Index length = Kokkos::max(systems.span_of(id).length, Index{0});
    const bool is_done = length > longest || (has_outcomes && outcomes[id] == Outcome::solved);
    outcomes[id] = is_done ? Outcome::solved : length < shortest ? Outcome::deferred : Outcome::refused;
  }
};

}  // namespace trispike::detail::wide
