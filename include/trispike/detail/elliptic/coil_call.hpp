// What the coil calls accept, at compile time and at run time.
#pragma once

#include <trispike/detail/elliptic/coil_kernel.hpp>

namespace trispike::detail::elliptic {

/// Whether T is a View of numbers of the given rank that Exec can read.
template <class Exec, class T, std::size_t Rank>
constexpr bool is_readable() {
  if constexpr (Kokkos::is_execution_space_v<Exec> && Kokkos::is_view_v<T>) {
    return is_number<Element<T>> && T::rank() == Rank &&
           Kokkos::SpaceAccessibility<Exec, typename T::memory_space>::accessible;
  } else {
    return false;
  }
}

/// Wraps a View, without reordering its axes, or a number.
template <class T>
auto in_index_order(const T& argument) {
  if constexpr (Kokkos::is_view_v<T>) {
    Strided<typename T::value_type, T::rank()> strided{argument.data(), {}};
    for (std::size_t axis = 0; axis < T::rank(); ++axis) strided.strides[axis] = argument.stride(axis);
    return strided;
  } else {
    return Uniform<T>{argument};
  }
}

/// Throws unless a View has as many rows as `leader`, and 3 columns if it has any.
template <class T, class Leader>
void check_rows(const char* function, Argument<T> argument, Argument<Leader> leader) {
  if constexpr (Kokkos::is_view_v<T>) {
    const auto fail = [&](const std::string& problem) {
      throw std::invalid_argument(std::string(function) + ": " + argument.name + " has extents " +
                                  extents_text(argument.value) + problem);
    };
    if constexpr (T::rank() == 2) {
      if (argument.value.extent(1) != 3) fail(" but needs 3 columns, for x, y and z");
    }
    if (argument.value.extent(0) != leader.value.extent(0))
      fail(std::string(" but ") + leader.name + " has " + extents_text(leader.value));
  }
}

template <CoilQuantity quantity, class Exec, class Centres, class Axes, class Radii, class Currents,
          class Points, class Result>
void sum_coil(const char* function, const Exec& exec, Argument<Centres> centres, Argument<Axes> axes,
              Argument<Radii> radii, Argument<Currents> currents, Argument<Points> points,
              Argument<Result> result) {
  constexpr bool well_formed = is_readable<Exec, Centres, 2>() && is_readable<Exec, Axes, 2>() &&
                               (is_number<Radii> || is_readable<Exec, Radii, 1>()) &&
                               (is_number<Currents> || is_readable<Exec, Currents, 1>()) &&
                               is_readable<Exec, Points, 2>() && is_readable<Exec, Result, 2>() &&
                               is_result<Exec, Result>();
  static_assert(well_formed,
                "trispike: a coil call takes an execution space, centres and axes (Views of rank 2), radii "
                "and currents (Views of "
                "rank 1, or numbers), points (rank 2) and a result (rank 2, of non-const float or double). "
                "All Views must be "
                "accessible from the execution space.");
  if constexpr (well_formed) {
    using Real = Promoted<Element<Centres>, Element<Axes>, Element<Radii>, Element<Currents>, Element<Points>,
                          Element<Result>>;
    const auto check = [&](auto input, auto leader) {
      check_rows(function, input, leader);
      check_apart(function, input, result);
    };
    check_rows(function, result, points);
    check(centres, centres);
    check(axes, centres);
    check(radii, centres);
    check(currents, centres);
    check(points, points);

    const auto loop_count = static_cast<std::int64_t>(centres.value.extent(0));
    const auto point_count = static_cast<std::int64_t>(points.value.extent(0));
    if (point_count == 0) return;
    const auto loops = coil_loops(loop_count, in_index_order(centres.value), in_index_order(axes.value),
                                  in_index_order(radii.value), in_index_order(currents.value));
    launch_coil<quantity, Real>(function, exec, choose_coil_shape(loop_count, point_count), loops,
                                point_count, in_index_order(points.value), in_index_order(result.value));
  }
}

}  // namespace trispike::detail::elliptic
