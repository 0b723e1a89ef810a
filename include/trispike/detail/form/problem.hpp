// The arrays of a tridiagonal solve, as the kernels see them.
#pragma once

#include <trispike/detail/core/entries.hpp>
#include <trispike/detail/core/problem.hpp>

namespace trispike::detail {

/// Row i is a[i] x[i-1] + b[i] x[i] + c[i] x[i+1] = f[i]. The a of a system's first row and the c of its last
/// are never read.
template <class Scalar>
struct Arrays {
  Strided<const Scalar> a, b, c, f;
  Strided<Scalar> x;
};

template <class Scalar>
struct Problem {
  Arrays<Scalar> arrays;
  Systems systems;
};

/// Joins neighbouring axes of the arrays where that changes no address.
template <class Scalar, class AnyForm>
Batch join_axes(Problem<Scalar>& problem, const AnyForm& form) {
  Arrays<Scalar>& arrays = problem.arrays;
  const Systems& systems = problem.systems;
  Batch batch{systems.rows, {systems.extent[0], systems.extent[1], systems.extent[2]}};
  Index* const strides[] = {arrays.a.axis, arrays.b.axis, arrays.c.axis, arrays.f.axis, arrays.x.axis};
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
  // Systems of different lengths have different matrices, shared arrays or not.
  if (systems.lengths.data != nullptr || form.varies_outside_arrays()) return batch;
  batch.one_matrix = true;
  for (int axis = 0; axis < system_axes; ++axis) {
    const bool shared = arrays.a.axis[axis] == 0 && arrays.b.axis[axis] == 0 && arrays.c.axis[axis] == 0;
    batch.one_matrix = batch.one_matrix && shared;
  }
  return batch;
}

}  // namespace trispike::detail
