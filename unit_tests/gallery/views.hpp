// The gallery's vectors as Views.
#pragma once

#include <Kokkos_Core.hpp>

#include "scalars.hpp"

namespace gallery {

template <class Scalar, class Space = Kokkos::DefaultExecutionSpace>
auto to_view(const Vector& values) {
  Kokkos::View<Scalar*, typename Space::memory_space> view(
      Kokkos::view_alloc("values", Kokkos::WithoutInitializing), values.size());
  const auto mirror = Kokkos::create_mirror(Kokkos::WithoutInitializing, view);
  for (std::size_t i = 0; i < values.size(); ++i) mirror(i) = narrow<Scalar>(values[i]);
  Kokkos::deep_copy(view, mirror);
  return view;
}

template <class View>
Vector to_vector(const View& view) {
  const auto mirror = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, view);
  Vector values(mirror.size());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = widen(mirror(i));
  return values;
}

}  // namespace gallery
