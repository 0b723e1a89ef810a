// How a batch is cut into tiles. A tile has `lines` runs of rows, from as many systems, and each line is cut
// into `parts` partitions.
#pragma once

#include <trispike/detail/core/problem.hpp>

#include <bit>
#include <cassert>
#include <cstdint>

namespace trispike::detail {

/// A partition of a tile: its line, and its position within that line.
struct PartitionId {
  int line, part;
};

/// The lines of a tile, and the partitions in each line.
struct TileShape {
  int lines, parts;

  TRISPIKE_INLINE constexpr int partitions() const { return lines * parts; }
  /// A partition's index in its tile. The line varies fastest, so that in a round of the merge tree whole
  /// warps are busy or idle.
  TRISPIKE_INLINE int index(PartitionId id) const { return id.part * lines + id.line; }
};

/// What a kernel does with a tile.
enum class Pass {
  Whole,   ///< Each line is a whole system: solve it.
  Reduce,  ///< Hand each line's tip to the level above.
  Finish   ///< Take each line's ends from the level above, and solve it.
};

/// Divides numbers below 2^31 by one multiplication: ceil(2^s / d) n / 2^s, with s = 31 + ceil(log2 d).
class Divisor {
 public:
  Divisor() = default;
  explicit Divisor(Index divisor)
      : value_(static_cast<int>(divisor)),
        shift_(31 + static_cast<int>(std::bit_width(static_cast<unsigned>(divisor - 1)))) {
    assert(divisor > 0 && divisor <= Index{1} << 31);
    factor_ = static_cast<std::uint32_t>(((std::uint64_t{1} << shift_) + divisor - 1) / divisor);
  }

  /// One that a kernel can make. Its product with the numbers that it divides must be below 2^31.
  TRISPIKE_INLINE static Divisor of_small(int divisor) {
    Divisor small;
    small.value_ = divisor, small.factor_ = (small.factor_ - 1) / divisor + 1;
    return small;
  }

  TRISPIKE_INLINE int value() const { return value_; }
  TRISPIKE_INLINE int quotient(int n) const {
    return static_cast<int>((std::uint64_t{factor_} * static_cast<std::uint32_t>(n)) >> shift_);
  }
  /// Gives the remainder, and leaves the quotient in n.
  TRISPIKE_INLINE int divide_in_place(int& n) const {
    const int rest = quotient(n);
    const int remainder = n - rest * value_;
    n = rest;
    return remainder;
  }

 private:
  int value_ = 1;
  int shift_ = 31;
  std::uint32_t factor_ = 1U << 31;
};

/// How one level is cut into tiles. A team's lines are neighbours on axis 0.
struct Grid {
  TileShape shape;
  int threads;
  int teams;
  int tile_rows;
  Index extent[system_axes];
  /// Teams are counted over a bundle of neighbouring groups of lines, then over a system's tiles, and then
  /// over the bundles of axis 0 and the other axes.
  Divisor bundle, tiles, bundles, across_axis_1;
  /// These divide by shape.lines and shape.parts.
  Divisor by_lines, by_parts;
};

/// One line of a tile: its system's id, and the tile's position along that system.
struct LineId {
  Index system;
  int tile;
};

}  // namespace trispike::detail
