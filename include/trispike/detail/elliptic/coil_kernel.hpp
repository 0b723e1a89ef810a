// The kernels that sum the elements of a coil at many points. They use no atomics.
#pragma once

#include <trispike/detail/elliptic/coil_element.hpp>
#include <trispike/detail/elliptic/coil_shape.hpp>
#include <trispike/detail/elliptic/pack.hpp>
#include <trispike/detail/elliptic/traversal.hpp>

TRISPIKE_PRECISE_BEGIN
namespace trispike::detail::elliptic {

/// The caller's description of the elements, which are of the type Kept. Each part is a Strided or, for a
/// number, a Uniform.
template <class Kept, class... Parts>
struct CoilElements {
  using Element = Kept;

  std::int64_t count;
  Pack<Parts...> parts;
};

template <class Kept, class... Parts>
CoilElements<Kept, Parts...> coil_elements(std::int64_t count, Parts... parts) {
  return {count, pack(parts...)};
}

template <class Real, class T>
KOKKOS_FORCEINLINE_FUNCTION Vector3<Real> load_row(const Strided<T, 2>& vectors, std::int64_t i) {
  return {static_cast<Real>(vectors[{i, 0}]), static_cast<Real>(vectors[{i, 1}]),
          static_cast<Real>(vectors[{i, 2}])};
}

template <class Real, class Numbers>
KOKKOS_FORCEINLINE_FUNCTION Real load_row(const Numbers& numbers, std::int64_t i) {
  return static_cast<Real>(numbers[Indices<1>{i}]);
}

/// Makes element i from the rows that are `loaded` already, and row i of each remaining part.
template <class Kept, CoilQuantity quantity, class Real, class Head, class... Tail, class... Rows>
KOKKOS_FORCEINLINE_FUNCTION Kept load_element(const Pack<Head, Tail...>& parts, std::int64_t i,
                                              const Rows&... loaded) {
  if constexpr (sizeof...(Tail) == 0) {
    return Kept::template make<quantity>(loaded..., load_row<Real>(parts.head, i));
  } else {
    return load_element<Kept, quantity, Real>(parts.tail, i, loaded..., load_row<Real>(parts.head, i));
  }
}

/// Each team stages its elements in scratch, a tile at a time. A slot sums its share of a tile in Real, and
/// adds that to its total in double.
template <CoilQuantity quantity, class Real, class Elements, class Points, class Own, class Result>
struct CoilKernel {
  using Kept = typename Elements::Element;

  CoilShape shape;
  Elements elements;
  std::int64_t point_count;
  Points points;
  Own own;  ///< The element that each point leaves out
  Strided<Result, 2> result;
  /// Indexed (point, component, slice), and written instead of `result` if there are slices.
  double* slice_sums;

  KOKKOS_FUNCTION int slots() const { return shape.width * shape.lanes; }

  KOKKOS_FUNCTION std::size_t scratch_bytes() const {
    return coil_tile * sizeof(Kept) + 3 * sizeof(double) * slots();
  }

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    auto* const tile =
        static_cast<Kept*>(team.team_shmem().get_shmem_aligned(scratch_bytes(), alignof(Kept)));
    auto* const totals = reinterpret_cast<double*>(tile + coil_tile);
    const int blocks = static_cast<int>(shape.blocks);
    const std::int64_t slice = team.league_rank() / blocks;
    const std::int64_t first_point = std::int64_t{team.league_rank() % blocks} * shape.width;
    const std::int64_t end = smaller((slice + 1) * shape.elements_per_slice, elements.count);

    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, 3 * slots()), [&](int i) { totals[i] = 0; });
    for (std::int64_t first = slice * shape.elements_per_slice; first < end; first += coil_tile) {
      const int count = static_cast<int>(smaller(end - first, std::int64_t{coil_tile}));
      Kokkos::parallel_for(Kokkos::TeamThreadRange(team, count), [&](int i) {
        tile[i] = load_element<Kept, quantity, Real>(elements.parts, first + i);
      });
      team.team_barrier();
      Kokkos::parallel_for(Kokkos::TeamThreadRange(team, slots()),
                           [&](int slot) { add_tile(tile, first, count, first_point, slot, totals); });
      team.team_barrier();
    }
    if (elements.count == 0) team.team_barrier();
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, shape.width), [&](int i) {
      if (first_point + i < point_count) store(totals + i, first_point + i, slice);
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_tile(const Kept* tile, std::int64_t first, int count,
                                            std::int64_t first_point, int slot, double* totals) const {
    const std::int64_t point = first_point + (slot & (shape.width - 1));
    if (point >= point_count) return;
    const Vector3<Real> position = load_row<Real>(points, point);
    Vector3<Real> sum{};
    const auto left_out = load_row<std::int64_t>(own, point);
    const int skipped =
        left_out >= first && left_out < first + count ? static_cast<int>(left_out - first) : -1;
    for (int i = slot / shape.width; i < count; i += shape.lanes) {
      if (i != skipped) tile[i].template add_to<quantity>(position, sum);
    }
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

template <CoilQuantity quantity, class Real, class Exec, class Elements, class Points, class Own,
          class Result>
void launch_coil(const char* label, const Exec& exec, const CoilShape& shape, const Elements& elements,
                 std::int64_t point_count, const Points& points, const Own& own,
                 const Strided<Result, 2>& result) {
  Kokkos::View<double*, typename Exec::memory_space> slice_sums;
  if (shape.slices > 1) {
    slice_sums =
        decltype(slice_sums)(Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, std::string(label)),
                             3 * point_count * shape.slices);
  }
  const CoilKernel<quantity, Real, Elements, Points, Own, Result> kernel{
      shape, elements, point_count, points, own, result, slice_sums.data()};
  constexpr bool on_host = Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible;
  Kokkos::TeamPolicy<Exec, Kokkos::LaunchBounds<coil_tile>> teams(
      exec, static_cast<int>(shape.blocks * shape.slices), on_host ? 1 : coil_tile);
  teams.set_scratch_size(0, Kokkos::PerTeam(kernel.scratch_bytes() + alignof(typename Elements::Element)));
  Kokkos::parallel_for(label, teams, kernel);
  if (shape.slices > 1) {
    Kokkos::parallel_for(label, Kokkos::RangePolicy<Exec>(exec, 0, 3 * point_count),
                         SliceSumKernel<Result>{slice_sums.data(), shape.slices, result});
    exec.fence("trispike: a coil's partial sums are about to be freed");
  }
}

}  // namespace trispike::detail::elliptic
TRISPIKE_PRECISE_END
