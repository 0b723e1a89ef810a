// What the coil calls accept, at compile time and at run time.
#pragma once

#include <trispike/detail/elliptic/coil_kernel.hpp>

#include <tuple>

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

/// Whether T gives one number for each row: as a View of rank 1, or as one number for all.
template <class Exec, class T>
constexpr bool is_column() {
  return is_number<T> || is_readable<Exec, T, 1>();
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

/// Sums elements of the kind Kind. `vectors` and then `numbers` are the arguments of its make().
template <template <class> class Kind, CoilQuantity quantity, class Exec, class... Vectors, class... Numbers,
          class Points, class Result, class Own>
void sum_coil(const char* function, const Exec& exec, const std::tuple<Argument<Vectors>...>& vectors,
              const std::tuple<Argument<Numbers>...>& numbers, Argument<Points> points,
              Argument<Result> result, Argument<Own> own) {
  constexpr bool well_formed = (is_readable<Exec, Vectors, 2>() && ...) &&
                               (is_column<Exec, Numbers>() && ...) && is_readable<Exec, Points, 2>() &&
                               is_readable<Exec, Result, 2>() && is_result<Exec, Result>() &&
                               is_column<Exec, Own>() && std::is_integral_v<Element<Own>>;
  static_assert(
      well_formed,
      "trispike: a coil call takes an execution space; the elements' positions and axes (Views of "
      "rank 2); their radii or angles, and currents (Views of rank 1, or numbers); points (rank 2); "
      "a result (rank 2, of non-const float or double); and optionally each point's own element "
      "(integers of rank 1). All Views must be accessible from the execution space.");
  if constexpr (well_formed) {
    using Real = Promoted<Element<Vectors>..., Element<Numbers>..., Element<Points>, Element<Result>>;
    const auto check = [&](auto input, auto leader) {
      check_rows(function, input, leader);
      check_apart(function, input, result);
    };
    const auto parts = std::tuple_cat(vectors, numbers);
    const auto first_part = std::get<0>(parts);
    check_rows(function, result, points);
    std::apply([&](auto... part) { (check(part, first_part), ...); }, parts);
    check(points, points);
    check(own, points);

    const auto element_count = static_cast<std::int64_t>(first_part.value.extent(0));
    const auto point_count = static_cast<std::int64_t>(points.value.extent(0));
    if (point_count == 0) return;
    const auto elements = std::apply(
        [&](auto... part) { return coil_elements<Kind<Real>>(element_count, in_index_order(part.value)...); },
        parts);
    launch_coil<quantity, Real>(function, exec, choose_coil_shape(element_count, point_count), elements,
                                point_count, in_index_order(points.value), in_index_order(own.value),
                                in_index_order(result.value));
  }
}

}  // namespace trispike::detail::elliptic
