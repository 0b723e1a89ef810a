// What is known about a run of rows. Flags travel up the merge tree with the tips, joined by OR.
#pragma once

#include <trispike/detail/partition/arithmetic.hpp>
#include <trispike/status.hpp>

namespace trispike::detail {

struct Flag {
  enum : unsigned {
    Unstable = 1U << 0,  ///< The guard failed, so the tile is solved by rotations.
    SmallPivot = 1U << 1,
    ZeroPivot = 1U << 2,
    NonFiniteMatrix = 1U << 3,
    /// Some row's sum is above rounding. Without one, constants are a null vector: the usual singular
    /// matrix (Neumann, periodic), and one whose last pivot gathers too much rounding to look small.
    RowSum = 1U << 4,
    Negative = 1U << 5,        ///< Some G or H of the diffusion form
    RealRows = 1U << 6,        ///< Not all padding. Only a general form sets it.
    OfMatrix = (1U << 7) - 1,  ///< All the above. Those below belong to one right-hand side.
    NonFiniteRhs = 1U << 7,
    Shrunk = 1U << 8,  ///< x may be near overflow, so f and x are counted in a larger unit.
    Overflow = 1U << 9,
    Finished = 1U << 10  ///< The first pass stored this tile's x, all but the heads of its spikes.
  };
};

TRISPIKE_INLINE unsigned flag_if(bool condition, unsigned flag) { return condition ? flag : 0U; }
TRISPIKE_INLINE bool has(unsigned flags, unsigned flag) { return (flags & flag) != 0U; }

/// The status of a system that is not empty, from the flags of all its rows.
TRISPIKE_INLINE Status status_of(unsigned flags) {
  if (has(flags, Flag::NonFiniteMatrix | Flag::NonFiniteRhs)) return Status::NonFiniteInput;
  if (has(flags, Flag::ZeroPivot)) return Status::Singular;
  if (has(flags, Flag::Negative)) return Status::NeedsPivoting;
  if (has(flags, Flag::Overflow)) return Status::Overflow;
  if (has(flags, Flag::SmallPivot) || !has(flags, Flag::RowSum)) return Status::NearlySingular;
  return Status::Ok;
}

}  // namespace trispike::detail
