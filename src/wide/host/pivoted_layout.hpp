// Where a CPU's thread keeps the pivoted factors of a matrix that all its chunks share. They last for one
// solve. This header includes no kernel.
#pragma once

#include <trispike/detail/wide/layout.hpp>

namespace trispike::detail::wide {

/// Starts the memory. The workspace of PivotedLayout::layout follows it.
struct PivotedFacts {
  static constexpr std::size_t room = 128;

  bool are_known = false;
  bool diagonal_way_is_hopeless = false;
  unsigned findings = 0;  ///< Of the way with exchanges
};

/// The layout in which the matrix is eliminated as one system. Its triangle then has U. A record for each
/// pivot follows its front: the pivot's inverse, the place of its row, and the entries below it.
struct PivotedLayout {
  static constexpr int inverse_word = 0, place_word = 1;

  Layout layout;

  explicit PivotedLayout(const ChunkShape& of_columns) : layout(shape_of_one(of_columns)) {}

  static int record_words(const Stairs& stairs) { return stairs.below + stairs.rows + 1; }
  static Index pivots(const ChunkShape& shape) {
    return shape.steps * shape.stairs.rows + shape.stairs.below;
  }
  std::size_t bytes() const { return PivotedFacts::room + layout.work_bytes; }

 private:
  static ChunkShape shape_of_one(ChunkShape shape) {
    shape.lines = shape.workers = shape.lanes = shape.item_runs = 1;
    shape.pool_bytes = 0;
    shape.pool_bytes =
        Layout(shape).pool_bytes + pivots(shape) * record_words(shape.stairs) * shape.number_bytes;
    return shape;
  }
};

}  // namespace trispike::detail::wide
