// The plain chain that stands for a ring, or for a matrix whose entries are not plain.
//
// A ring is folded: its steps are taken from both ends in turn, as 0, n - 1, 1, n - 2 and so on. Neighbours
// are then two places apart, so a band becomes one of twice the width, and each pair of steps of blocks
// becomes one block of twice the size. Rows and columns are reordered alike, which keeps the diagonal, its
// dominance and the signs of an M-matrix.
#pragma once

#include <trispike/detail/wide/engine.hpp>

#include "../route_tuning.hpp"

namespace trispike::detail::wide {

struct ChainCopy {
  /// The start of each of the copy's arrays is a multiple of this.
  static constexpr std::size_t alignment = 128;

  Stairs stairs;
  Index steps;
  bool is_shared;

  /// The kernels for whole systems take no band of fewer than five diagonals. A short ring's copy is
  /// narrower, but not so narrow that it would go to another kernel than a longer one's, and round
  /// differently.
  explicit ChainCopy(const MatrixShape& matrix)
      : stairs(matrix.stairs), steps(matrix.steps), is_shared(matrix.is_shared) {
    if (stairs.rows > 1) {
      if (matrix.is_ring)
        stairs = {2 * stairs.rows, 2 * stairs.rows, 2 * stairs.rows}, steps = (steps + 1) / 2;
    } else if (matrix.is_ring || stairs.reach() < 2) {
      const Index inside = std::max<Index>(steps - 1, widest_unrolled_band + 1);
      const auto reach = static_cast<int>(std::min<Index>(2 * stairs.reach(), inside));
      stairs = {reach, reach, 1};
    }
  }

  MatrixShape shape() const { return {stairs, steps, false}; }
  Index rows() const { return steps * stairs.rows; }
  Index entries(Index lines) const { return (is_shared ? 1 : lines) * rows() * stairs.width(); }

  /// Of the matrices, f, x and the statuses
  std::size_t bytes(Index lines, int number_bytes) const {
    return (entries(lines) + 2 * lines * rows()) * number_bytes + lines * sizeof(Status) + 4 * alignment;
  }

  /// The systems that are copied at a time, or 0 if the workspace is too small for one. All turns but the
  /// last take this many.
  Index lines_within(std::size_t workspace, Index systems, int number_bytes) const {
    const auto room = static_cast<std::size_t>(share_of_copies * static_cast<double>(workspace));
    if (bytes(1, number_bytes) > room) return 0;
    const std::size_t common = bytes(0, number_bytes);
    const auto most = static_cast<Index>((room - common) / (bytes(1, number_bytes) - common));
    return (systems - 1) / ((systems - 1) / most + 1) + 1;
  }
};

}  // namespace trispike::detail::wide
