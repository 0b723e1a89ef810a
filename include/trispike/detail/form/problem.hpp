// The arrays of a tridiagonal solve, as the kernels see them.
#pragma once

#include <trispike/detail/core/entries.hpp>
#include <trispike/detail/core/join_axes.hpp>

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

/// Joins the axes of the arrays and of any other, and finds whether the systems have one matrix.
template <class Scalar, class AnyForm>
Batch join_axes(Problem<Scalar>& problem, const AnyForm& form, Index* other_strides = nullptr) {
  Index none[system_axes] = {};
  Arrays<Scalar>& arrays = problem.arrays;
  const Systems& systems = problem.systems;
  Batch batch = join_axes(systems, {arrays.a.axis, arrays.b.axis, arrays.c.axis, arrays.f.axis, arrays.x.axis,
                                    other_strides != nullptr ? other_strides : none});
  const bool is_symmetric = arrays.a.data + arrays.a.row == arrays.c.data;
  batch.is_light =
      (arrays.a.axis[0] != 0) + (arrays.b.axis[0] != 0) + (arrays.c.axis[0] != 0 && !is_symmetric) <= 1;
  // Systems of different lengths have different matrices, shared arrays or not.
  if (systems.is_ragged() || form.varies_outside_arrays()) return batch;
  batch.one_matrix = true;
  for (int axis = 0; axis < system_axes; ++axis) {
    const bool shared = arrays.a.axis[axis] == 0 && arrays.b.axis[axis] == 0 && arrays.c.axis[axis] == 0;
    batch.one_matrix = batch.one_matrix && shared;
  }
  return batch;
}

}  // namespace trispike::detail
