// A banded or block-tridiagonal matrix without its types, and whether its extents suit x. Calls inside
// kernels use this too, so none of it throws.
#pragma once

#include <trispike/detail/core/matrix_kinds.hpp>
#include <trispike/detail/core/problem.hpp>

namespace trispike::detail {

/// These keep the counts within a row, and within a step, in an int.
inline constexpr int max_half_width = 1 << 26, max_block = 1 << 13;
/// A GPU gives each run to one team, which would take too long beyond these sizes.
inline constexpr int max_device_half_width = 64, max_device_block = 128;

/// As an Operand, with one more axis. A number has rank 0.
struct WideArray {
  static constexpr int max_rank = 5;

  const void* data = nullptr;
  int element_bytes = 0;
  int rank = 0;
  Index extent[max_rank] = {1, 1, 1, 1, 1};
  Index stride[max_rank] = {};
  SourceKind kind = SourceKind::absent;
  double real = 0, imaginary = 0;  ///< Of a number

  /// The array over `count` of these axes, from `first` on. The other indices are 0.
  TRISPIKE_INLINE WideArray over_axes(int first, int count) const {
    WideArray part{data, element_bytes, rank == 0 ? 0 : count};
    for (int axis = 0; axis < part.rank; ++axis) {
      part.extent[axis] = extent[first + axis];
      part.stride[axis] = stride[first + axis];
    }
    return part;
  }
};

enum class WideKind {
  bands,      ///< One array, whose first index is the band
  diagonals,  ///< Five diagonals, each an array or a number
  blocks      ///< Three arrays, whose last two indices are a block's row and column
};

struct WideOperands {
  /// The place of the main diagonal, or of all bands, in `parts`
  static constexpr int centre = 2;

  WideKind kind;
  Index below, above;  ///< The diagonals on each side; of blocks, if it has those
  WideArray parts[2 * centre + 1];
  WideArray shift;
  Bounds<WideArray> bounds;
  unsigned traits = 0;
  Pin pin{};

  TRISPIKE_INLINE bool has_blocks() const { return kind == WideKind::blocks; }
  TRISPIKE_INLINE bool is_ragged() const { return bounds.ends.rank > 0; }
  TRISPIKE_INLINE int half_width() const { return static_cast<int>(below > above ? below : above); }

  /// The bands in the array. A symmetric matrix stores only the main diagonal and the bands below it.
  TRISPIKE_INLINE Index stored_bands() const {
    return below + 1 + ((traits & Trait::Symmetric) != 0 ? 0 : above);
  }

  /// x without the axis of its components, if it has one. Its axes are those of the rows and the systems.
  TRISPIKE_INLINE WideArray lines_of_vector(const WideArray& x) const {
    return x.over_axes(0, has_blocks() ? x.rank - 1 : x.rank);
  }
  /// A part of the matrix without its axes of bands or of components. It has rank 1 if all systems share it.
  TRISPIKE_INLINE WideArray lines_of_part(int part) const {
    const WideArray& array = parts[part];
    return kind == WideKind::bands ? array.over_axes(1, array.rank - 1)
                                   : array.over_axes(0, has_blocks() ? array.rank - 2 : array.rank);
  }
};

/// What is wrong with a matrix, and in which of its parts.
struct WideFault {
  enum What { none, half_width, band_count, block_size, block_shape, rank, rows, systems };

  What what = none;
  int part = 0;
};

/// `axis` must be an axis of x's lines.
TRISPIKE_INLINE WideFault find_fault(const WideOperands& matrix, const WideArray& x, int axis) {
  const WideArray lines = matrix.lines_of_vector(x);
  const Index block = x.extent[x.rank - 1], rows = lines.extent[axis];
  if (matrix.below < 0 || matrix.above < 0 || matrix.below > max_half_width || matrix.above > max_half_width)
    return {WideFault::half_width};
  if (matrix.kind == WideKind::bands && matrix.parts[WideOperands::centre].extent[0] != matrix.stored_bands())
    return {WideFault::band_count, WideOperands::centre};
  if (matrix.has_blocks() && (block < 1 || block > max_block)) return {WideFault::block_size};
  for (int part = 0; part <= 2 * WideOperands::centre; ++part) {
    const WideArray& array = matrix.parts[part];
    if (array.rank == 0) continue;
    if (matrix.has_blocks() &&
        (array.extent[array.rank - 1] != block || array.extent[array.rank - 2] != block))
      return {WideFault::block_shape, part};
    const WideArray own = matrix.lines_of_part(part);
    if (own.rank != 1 && own.rank != lines.rank) return {WideFault::rank, part};
    const int row_axis = own.rank == 1 ? 0 : axis, distance = part - WideOperands::centre;
    const Index unused = (matrix.traits & Trait::Periodic) != 0 ? 0 : distance < 0 ? -distance : distance;
    if (own.extent[row_axis] != rows && own.extent[row_axis] != (rows > unused ? rows - unused : 0))
      return {WideFault::rows, part};
    for (int other = 0; other < own.rank; ++other) {
      if (other != row_axis && own.extent[other] != 1 && own.extent[other] != lines.extent[other])
        return {WideFault::systems, part};
    }
  }
  return {};
}

}  // namespace trispike::detail
