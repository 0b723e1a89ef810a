// What a tile leaves in the workspace for the level above.
#pragma once

#include <trispike/detail/algebra/tip.hpp>

#include <cstdint>

namespace trispike::detail {

/// One line of one tile, in the workspace. On the way down the levels, the line's ends and the probe's
/// overwrite the tip, and the flags gain the system's Flag::OfSystem bits.
template <class Scalar>
struct Record {
  Tip<Scalar> tip;
  RhsPair<Scalar> probe;
  unsigned flags;
  std::int16_t rows;  ///< The rows of a tile of the lowest level, which has no probe yet; -1 on higher levels

  TRISPIKE_INLINE bool has_probe() const { return rows < 0; }
  TRISPIKE_INLINE Ends<Scalar>& ends() { return tip.upper; }
  TRISPIKE_INLINE Ends<Scalar>& probe_ends() { return tip.lower; }
};

}  // namespace trispike::detail
