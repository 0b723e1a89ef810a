// Fewer and longer axes of systems give teams and SIMD packs more neighbours to take together.
#pragma once

#include <initializer_list>
#include <trispike/detail/core/problem.hpp>

namespace trispike::detail {

/// Joins neighbouring axes wherever that changes no address in any array, and rewrites the arrays' strides.
inline Batch join_axes(const Systems& systems, std::initializer_list<Index*> strides) {
  Batch batch{systems.rows, {systems.extent[0], systems.extent[1], systems.extent[2]}};
  for (int axis = system_axes - 2; axis >= 0; --axis) {
    bool follows = batch.extent[axis + 1] > 1;
    for (const Index* stride : strides)
      follows = follows && stride[axis + 1] == stride[axis] * batch.extent[axis];
    if (!follows) continue;
    batch.extent[axis] *= batch.extent[axis + 1];
    for (int later = axis + 1; later < system_axes; ++later) {
      const bool last = later + 1 == system_axes;
      batch.extent[later] = last ? 1 : batch.extent[later + 1];
      for (Index* stride : strides) stride[later] = last ? 0 : stride[later + 1];
    }
  }
  return batch;
}

}  // namespace trispike::detail
