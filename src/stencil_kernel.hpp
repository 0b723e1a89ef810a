// The product of a narrow band and a vector on a GPU.
//
// Finding the terms of a row costs more than summing them. So a thread takes a run of products that are
// equally far apart along one axis, and finds the terms once. Its neighbours have the neighbouring rows, and
// so the unknowns that they share come from L1.
#pragma once

#include <trispike/detail/backend/schedule.hpp>
#include <trispike/detail/backend/team_launch.hpp>
#include <trispike/detail/core/stencil.hpp>
#include <trispike/detail/core/tile_index.hpp>

namespace trispike::detail {

/// The tuned numbers of this kernel, fitted to an H100.
namespace stencil_tuning {

inline constexpr int team_threads = 256, resident_threads = 512;

/// Runs are shorter if they would leave fewer threads than this.
inline constexpr int longest_run = 32, least_threads = 1 << 17;

/// This many neighbouring threads read neighbours in memory.
inline constexpr int neighbours = 32;

/// This many teams of interleaved systems take the same rows before any takes the next.
inline constexpr int bundled_teams = 64;

/// A thread asks L2 for the unknown of the product that is this much later in its run.
inline constexpr int lookahead = 4;

}  // namespace stencil_tuning

/// The runs of a product. Those that start before `long_ones` have `length` products, and the others one
/// fewer.
struct Runs {
  static constexpr int of_rows = system_axes;

  int axis, length;
  Index distance, long_ones;

  /// How far the products of a run are apart in an array.
  template <class T>
  Index step_in(const Strided<T>& array) const {
    return distance * (axis == of_rows ? array.row : array.axis[axis]);
  }
};

/// Chooses the axis that allows the longest runs, and leaves in the batch only their starts. `wanted` is the
/// most products in a run.
inline Runs cut_into_runs(Batch& batch, Index wanted) {
  const auto extent_of = [&](int axis) -> Index& {
    return axis == Runs::of_rows ? batch.rows : batch.extent[axis];
  };
  // Where threads read along an axis, its starts come in whole groups of neighbours.
  const auto unit_of = [&](int axis) {
    return axis == Runs::of_rows || (axis == 0 && batch.interleaved) ? stencil_tuning::neighbours : 1;
  };
  int axis = 0;
  Index longest = 0;
  for (const int other : {2, 1, 0, int{Runs::of_rows}}) {
    const Index length = std::min(wanted, extent_of(other) / unit_of(other));
    if (length > longest) longest = length, axis = other;
  }
  const Index all = extent_of(axis), distance = ((all - 1) / (longest * unit_of(axis)) + 1) * unit_of(axis),
              length = (all - 1) / distance + 1;
  extent_of(axis) = distance;
  return {axis, static_cast<int>(length), distance, all - (length - 1) * distance};
}

inline Grid grid_of_runs(const Batch& starts) {
  using namespace stencil_tuning;
  const auto lines_up_to = [&](int most) {
    return static_cast<int>(std::min<Index>(starts.extent[0], most));
  };
  const int parts =
      balanced_parts(starts.rows, team_threads / (starts.interleaved ? lines_up_to(neighbours) : 1));
  const int lines = lines_up_to(starts.interleaved && parts * neighbours <= team_threads
                                    ? team_threads / parts / neighbours * neighbours
                                    : team_threads / parts);
  constexpr int warp = compiled_traits.warp_threads;
  return make_grid(starts, {lines, parts}, 1, (lines * parts + warp - 1) / warp * warp, bundled_teams);
}

/// With `IsUniform`, no entry changes along a run, and a thread reads each only once.
template <class Scalar, int Reach, bool IsUniform>
struct StencilKernel {
  static constexpr int width = 2 * Reach + 1, at_once = width * sizeof(Scalar) <= 48   ? 4
                                                        : width * sizeof(Scalar) <= 96 ? 2
                                                                                       : 1;

  Stencil<Scalar> stencil;
  Strided<const Scalar> u;
  Strided<Scalar> y;
  Index rows;
  bool is_interleaved;
  Runs runs;
  Grid grid;
  ScratchPlan scratch_plan{};
  Index u_step = runs.step_in(u), y_step = runs.step_in(y), shift_step = runs.step_in(stencil.shift.array);
  Kokkos::Array<Index, width> entry_steps = steps_of_entries();

  Kokkos::Array<Index, width> steps_of_entries() const {
    Kokkos::Array<Index, width> steps{};
    for (int c = 0; c < width; ++c) steps[c] = runs.step_in(stencil[c - Reach].array);
    return steps;
  }

  template <class Group>
  TRISPIKE_INLINE void operator()(const Group& group, char* /*memory*/, int team, int /*league*/) const {
    // Neighbouring threads take neighbours in memory.
    int slow = group.rank();
    const int fast =
        is_interleaved ? grid.by_lines.divide_in_place(slow) : grid.by_parts.divide_in_place(slow);
    const int line = is_interleaved ? fast : slow, part = is_interleaved ? slow : fast;
    const TileIndex tile(grid, team);
    const Coordinates system = tile.coordinates(line);
    Index row = tile.first_row() + part;
    const bool is_of_rows = runs.axis == Runs::of_rows;
    if (line >= tile.live_lines() || part >= grid.shape.parts || row >= (is_of_rows ? runs.distance : rows))
      return;
    const Index start = is_of_rows       ? row
                        : runs.axis == 0 ? system.index[0]
                        : runs.axis == 1 ? system.index[1]
                                         : system.index[2];

    // In a run of rows, only the first and the last can be near an end of the system. They are taken alone.
    TRISPIKE_NO_UNROLL
    for (int left = runs.length - (start < runs.long_ones ? 0 : 1); left > 0;) {
      const int count = !is_of_rows || left == 1                          ? left
                        : row < Reach                                     ? 1
                        : row + (left - 1) * runs.distance < rows - Reach ? left
                                                                          : left - 1;
      take(system, row, count);
      left -= count, row += count * runs.distance;
    }
  }

 private:
  /// Takes products that all have the same terms. The offsets are in bytes; a missing term reads the row's
  /// own unknown.
  TRISPIKE_INLINE void take(const Coordinates& system, Index row, int count) const {
    bool has_term[width];
    Index offsets[width], places[width] = {}, shift_place = stencil.shift.place_of(system, 0);
    Scalar uniform[width];
    const auto entry = [&](int c) TRISPIKE_INLINE_LAMBDA {
      const Scalar own = stencil[c - Reach].read(places[c]);
      return c == Reach && stencil.is_shifted ? Scalar(own + stencil.shift.read(shift_place)) : own;
    };
    TRISPIKE_UNROLL
    for (int c = 0; c < width; ++c) {
      const auto& diagonal = stencil[c - Reach];
      has_term[c] = prevent_hoisting(stencil.holds(row, c - Reach, rows) ? 1 : 0) != 0;
      offsets[c] = c == Reach
                       ? 0
                       : prevent_hoisting(has_term[c] ? (stencil.wrapped(row + c - Reach, rows) - row) *
                                                            u.row * Index{sizeof(Scalar)}
                                                      : 0);
      if (diagonal.array.data != nullptr)
        places[c] = prevent_hoisting(
            diagonal.place_of(system, has_term[c] ? stencil.wrapped(row + diagonal.offset, rows) : 0));
      uniform[c] = IsUniform && has_term[c] ? entry(c) : Scalar(0);
    }
    const Scalar* input = u.at(system.index, row);
    Scalar* output = y.at(system.index, row);
    // Beyond the end of the run the last product is repeated, so that no branch holds up the reads.
    TRISPIKE_NO_UNROLL
    for (; count > 0; count -= at_once) {
      Scalar sums[at_once] = {};
      TRISPIKE_UNROLL
      for (int k = 0; k < at_once; ++k) {
        if (k + stencil_tuning::lookahead < count)
          prefetch_global(input + stencil_tuning::lookahead * u_step);
        TRISPIKE_UNROLL
        for (int c = 0; c < width; ++c) {
          const Scalar unknown =
              load_global(reinterpret_cast<const Scalar*>(reinterpret_cast<const char*>(input) + offsets[c]));
          const Scalar own = IsUniform || !has_term[c] ? uniform[c] : entry(c);
          if (has_term[c]) sums[k] = mul_add(own, unknown, sums[k]);
        }
        if (k + 1 < count) {
          input = prevent_hoisting(input + u_step), shift_place += shift_step;
          TRISPIKE_UNROLL
          for (int c = 0; c < width; ++c) places[c] += entry_steps[c];
        }
      }
      TRISPIKE_UNROLL
      for (int k = 0; k < at_once; ++k, output += y_step) {
        if (k < count) store_entry(output, sums[k]);
      }
    }
  }
};

/// Tests give their own `run_length`.
template <int Reach, class Exec, class Scalar>
void launch_stencil_kernel(const std::string& label, const Exec& exec, const Stencil<Scalar>& stencil,
                           const Strided<const Scalar>& u, const Strided<Scalar>& y, const Batch& batch,
                           Index run_length = 0) {
  using namespace stencil_tuning;
  assert(stencil.pinned_row < 0);
  Batch starts = batch;
  const Runs runs = cut_into_runs(
      starts, run_length > 0 ? run_length
                             : std::clamp<Index>(batch.count() * batch.rows / least_threads, 1, longest_run));
  const Grid grid = grid_of_runs(starts);
  const auto launch = [&]<bool IsUniform>() {
    launch_teams<team_threads, resident_threads>(
        label, exec,
        StencilKernel<Scalar, Reach, IsUniform>{stencil, u, y, batch.rows, batch.interleaved, runs, grid},
        grid.teams);
  };
  const bool is_uniform = runs.length == 1 || stencil.all([&](const auto& diagonal) {
    return runs.step_in(diagonal.array) == 0;
  });
  is_uniform ? launch.template operator()<true>() : launch.template operator()<false>();
}

}  // namespace trispike::detail
