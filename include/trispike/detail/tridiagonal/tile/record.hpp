// What a tile leaves in the workspace for the level above.
#pragma once

#include <trispike/detail/tridiagonal/partition/tip.hpp>

namespace trispike::detail {

/// One line of one tile, in the workspace. On the way down, its ends and the probe's take the place of its
/// tip, and it gains the system's Flag::OfSystem.
template <class Scalar>
struct Record {
  Tip<Scalar> tip;
  RhsPair<Scalar> probe;
  unsigned flags;
  int rows;  ///< Of a tile of the lowest level, which has no probe yet; above that, -1

  TRISPIKE_INLINE bool has_probe() const { return rows < 0; }
  TRISPIKE_INLINE Ends<Scalar>& ends() { return tip.upper; }
  TRISPIKE_INLINE Ends<Scalar>& probe_ends() { return tip.lower; }
};

}  // namespace trispike::detail
