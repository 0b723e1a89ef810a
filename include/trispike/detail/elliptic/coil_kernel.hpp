// The kernels that sum the loops of a coil at many points. They use no atomics.
#pragma once

#include <trispike/detail/elliptic/coil_loop.hpp>
#include <trispike/detail/elliptic/coil_shape.hpp>
#include <trispike/detail/elliptic/traversal.hpp>

TRISPIKE_PRECISE_BEGIN
namespace trispike::detail::elliptic {

/// Row i of an (n, 3) array.
template <class Real, class Vectors>
KOKKOS_FORCEINLINE_FUNCTION Vector3<Real> load_vector(const Vectors& vectors, std::int64_t i) {
  return {static_cast<Real>(vectors[{i, 0}]), static_cast<Real>(vectors[{i, 1}]),
          static_cast<Real>(vectors[{i, 2}])};
}

/// The caller's description of the loops. Each member is a Strided or, for a number, a Uniform.
template <class Centres, class Axes, class Radii, class Currents>
struct CoilLoops {
  std::int64_t count;
  Centres centres;
  Axes axes;
  Radii radii;
  Currents currents;

  template <CoilQuantity quantity, class Real>
  KOKKOS_FORCEINLINE_FUNCTION CoilLoop<Real> load(std::int64_t i) const {
    const Indices<1> at{i};
    return make_coil_loop<quantity>(load_vector<Real>(centres, i), load_vector<Real>(axes, i),
                                    static_cast<Real>(radii[at]), static_cast<Real>(currents[at]));
  }
};

template <class... Parts>
CoilLoops<Parts...> coil_loops(std::int64_t count, Parts... parts) {
  return {count, parts...};
}

/// Each team stages its loops in scratch, a tile at a time. A slot sums its share of a tile in Real, and adds
/// that to its total in double.
template <CoilQuantity quantity, class Real, class Loops, class Points, class Result>
struct CoilKernel {
  CoilShape shape;
  Loops loops;
  std::int64_t point_count;
  Points points;
  Strided<Result, 2> result;
  double*
      slice_sums;  ///< Indexed (point, component, slice), and written instead of `result` if there are slices

  KOKKOS_FUNCTION int slots() const { return shape.width * shape.lanes; }

  KOKKOS_FUNCTION std::size_t scratch_bytes() const {
    return coil_tile * sizeof(CoilLoop<Real>) + 3 * sizeof(double) * slots();
  }

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    auto* const tile = static_cast<CoilLoop<Real>*>(
        team.team_shmem().get_shmem_aligned(scratch_bytes(), alignof(CoilLoop<Real>)));
    auto* const totals = reinterpret_cast<double*>(tile + coil_tile);
    const int blocks = static_cast<int>(shape.blocks);
    const std::int64_t slice = team.league_rank() / blocks;
    const std::int64_t first_point = std::int64_t{team.league_rank() % blocks} * shape.width;
    const std::int64_t end = smaller((slice + 1) * shape.loops_per_slice, loops.count);

    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, 3 * slots()), [&](int i) { totals[i] = 0; });
    for (std::int64_t first = slice * shape.loops_per_slice; first < end; first += coil_tile) {
      const int count = static_cast<int>(smaller(end - first, std::int64_t{coil_tile}));
      Kokkos::parallel_for(Kokkos::TeamThreadRange(team, count),
                           [&](int i) { tile[i] = loops.template load<quantity, Real>(first + i); });
      team.team_barrier();
      Kokkos::parallel_for(Kokkos::TeamThreadRange(team, slots()),
                           [&](int slot) { add_tile(tile, count, first_point, slot, totals); });
      team.team_barrier();
    }
    if (loops.count == 0) team.team_barrier();
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, shape.width), [&](int i) {
      if (first_point + i < point_count) store(totals + i, first_point + i, slice);
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_tile(const CoilLoop<Real>* tile, int count, std::int64_t first_point,
                                            int slot, double* totals) const {
    const std::int64_t point = first_point + (slot & (shape.width - 1));
    if (point >= point_count) return;
    const Vector3<Real> position = load_vector<Real>(points, point);
    Vector3<Real> sum{};
    for (int i = slot / shape.width; i < count; i += shape.lanes) add_loop<quantity>(tile[i], position, sum);
    for (int component = 0; component < 3; ++component) totals[component * slots() + slot] += sum[component];
  }

  /// Adds up the partial sums of one point, whose first total is totals[0].
  KOKKOS_FORCEINLINE_FUNCTION void store(const double* totals, std::int64_t point, std::int64_t slice) const {
    Vector3<double> sum{};
    for (int slot = 0; slot < slots(); slot += shape.width) {
      for (int component = 0; component < 3; ++component)
        sum[component] += totals[component * slots() + slot];
    }
    for (int component = 0; component < 3; ++component) {
      if (shape.slices > 1) {
        slice_sums[(3 * point + component) * shape.slices + slice] = sum[component];
      } else {
        result[{point, component}] = static_cast<Result>(sum[component]);
      }
    }
  }
};

/// Adds up the slices, in order. One thread takes one component at one point.
template <class Result>
struct SliceSumKernel {
  const double* slice_sums;
  std::int64_t slices;
  Strided<Result, 2> result;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    double sum = 0;
    for (std::int64_t slice = 0; slice < slices; ++slice) sum += slice_sums[i * slices + slice];
    result[{i / 3, i % 3}] = static_cast<Result>(sum);
  }
};

template <CoilQuantity quantity, class Real, class Exec, class Loops, class Points, class Result>
void launch_coil(const char* label, const Exec& exec, const CoilShape& shape, const Loops& loops,
                 std::int64_t point_count, const Points& points, const Strided<Result, 2>& result) {
  Kokkos::View<double*, typename Exec::memory_space> slice_sums;
  if (shape.slices > 1) {
    slice_sums =
        decltype(slice_sums)(Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, std::string(label)),
                             3 * point_count * shape.slices);
  }
  const CoilKernel<quantity, Real, Loops, Points, Result> kernel{shape,  loops,  point_count,
                                                                 points, result, slice_sums.data()};
  constexpr bool on_host = Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible;
  Kokkos::TeamPolicy<Exec, Kokkos::LaunchBounds<coil_tile>> teams(
      exec, static_cast<int>(shape.blocks * shape.slices), on_host ? 1 : coil_tile);
  teams.set_scratch_size(0, Kokkos::PerTeam(kernel.scratch_bytes() + alignof(CoilLoop<Real>)));
  Kokkos::parallel_for(label, teams, kernel);
  if (shape.slices > 1) {
    Kokkos::parallel_for(label, Kokkos::RangePolicy<Exec>(exec, 0, 3 * point_count),
                         SliceSumKernel<Result>{slice_sums.data(), shape.slices, result});
    exec.fence("trispike: a coil's partial sums are about to be freed");
  }
}

}  // namespace trispike::detail::elliptic
TRISPIKE_PRECISE_END
