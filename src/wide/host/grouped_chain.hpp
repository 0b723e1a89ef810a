// Takes the engine's whole chains of real bands through the elimination of src/wide/lone/, if they come one
// at a time. That gives the bits of a PanelFront, which takes the hard cases. This header includes no kernel.
#pragma once

#include <trispike/detail/wide/stage.hpp>

namespace trispike::detail::wide {

template <class R>
struct GroupedChain {
  /// The pool that solves() needs. It is 0 if groups do not suit these stairs.
  static std::size_t pool_bytes(Stairs stairs, Index steps);

  /// Returns whether it has done the phase Phase::expand for this item.
  static bool solves(const Stage<Strict<R>>& stage, Index item);

  /// Whether measure() can take the place of Phase::measure, for a chunk of one whole chain or ring.
  static bool measures(const Stairs& stairs);
  /// Takes one of some equal shares of the rows.
  static void measure(const Stage<Strict<R>>& stage, Index share, Index shares);
};

}  // namespace trispike::detail::wide
