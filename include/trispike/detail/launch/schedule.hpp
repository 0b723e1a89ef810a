// How each level of a problem is cut into tiles that a team can launch.
#pragma once

#include <trispike/detail/launch/tuning.hpp>
#include <trispike/detail/tile/scratch.hpp>
#include <trispike/detail/tile/site.hpp>

namespace trispike::detail {

/// What the schedule must know of a kernel.
struct KernelLimits {
  KernelTuning tuning;
  int scalar_bytes;
  ScratchPlan (*plan_scratch)(TileShape);
  bool replays = false;  ///< Whether it reads kept factors, which the lines of a warp get by broadcast
  bool many_columns = false;
  /// A kernel with one resident team needs only what every device gives a team, so it can leave this as it
  /// is.
  DeviceLimits device = compiled_limits;
};

/// The systems of a problem, with axes that follow one another in every array joined.
struct Batch {
  Index rows;
  Index extent[system_axes];
  int shared_axis;           ///< The longest axis along which the matrix does not change, or -1
  bool interleaved = false;  ///< Whether a team's threads should run across systems, not along rows
  bool one_matrix = false;   ///< Whether it changes along no axis

  Index count() const { return extent[0] * extent[1] * extent[2]; }
};

inline Batch one_system(Index rows) { return {rows, {1, 1, 1}, -1}; }

/// The grid over the rows of a batch. Only a kernel for many columns gets more than one.
Grid cut_rows(const Batch& batch, const KernelLimits& limits);

/// The same for a CPU, with one line a team. It takes several columns if that leaves enough teams.
Grid cut_rows_for_packs(const Batch& batch, int rows_per_part, bool interleaved, Index enough_teams);

/// The grid over a level of `tips` records a system.
Grid cut_records(Index systems, int tips, const KernelLimits& limits);

/// Rows of spike heads that a grid keeps: none if they would take a tenth of a word a row.
int head_rows_of(const Grid& grid, int tuned_rows);

/// The teams of a second pass that may find its tiles finished: whole waves of resident teams, so that none
/// is left to run alone at the end.
int league_for_heads(const Grid& grid, const KernelLimits& limits);

/// Joins neighbouring axes of the arrays where that changes no address.
template <class Scalar, class AnyForm>
Batch join_axes(Problem<Scalar>& problem, const AnyForm& form) {
  Arrays<Scalar>& arrays = problem.arrays;
  const Systems& systems = problem.systems;
  Batch batch{systems.rows, {systems.extent[0], systems.extent[1], systems.extent[2]}, -1};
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
  if (systems.lengths.data != nullptr || form.varies_unseen()) return batch;
  batch.one_matrix = true;
  for (int axis = 0; axis < system_axes; ++axis) {
    const bool shared = arrays.a.axis[axis] == 0 && arrays.b.axis[axis] == 0 && arrays.c.axis[axis] == 0;
    batch.one_matrix = batch.one_matrix && shared;
    if (shared && batch.extent[axis] > (batch.shared_axis < 0 ? 1 : batch.extent[batch.shared_axis])) {
      batch.shared_axis = axis;
    }
  }
  return batch;
}

/// Whether rows are closer in x than systems are, and a tile's offsets fit the staged kernel's 31 bits.
template <class Scalar>
bool suits_staging(const Arrays<Scalar>& arrays, const Batch& batch) {
  // A tile has at most 2^12 rows and 2^5 lines, and only one line if its systems are longer than that.
  const auto fits = [&](const auto& array) {
    return array.row < (1 << 17) && (array.axis[0] < (1 << 24) || batch.rows > (1 << 12));
  };
  return (batch.extent[0] == 1 || arrays.x.row <= arrays.x.axis[0]) && fits(arrays.a) && fits(arrays.b) &&
         fits(arrays.c) && fits(arrays.f) && fits(arrays.x);
}

}  // namespace trispike::detail
