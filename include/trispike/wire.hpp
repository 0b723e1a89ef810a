/// @file
/// The magnetic field and vector potential of one straight segment or circular arc, on the host
/// and in kernels.
#pragma once

#include <trispike/detail/elliptic/coil_arc.hpp>
#include <trispike/detail/elliptic/coil_segment.hpp>
#include <trispike/magnetic_constant.hpp>

namespace trispike {

/// @defgroup wires One segment or arc
/// @ingroup elliptic
/// The terms that the @ref coils "coil calls" of the same names sum.
///
/// Positions, directions and results are each a `Kokkos::Array` of x, y and z. The result is NaN on the wire,
/// and for an element that a coil call would find bad. The rules for @ref scalar_calls "calls on numbers"
/// apply, and @ref manual_coils has the error bounds.
/// @{

/// Computes the field H of a straight segment at a point.
/// @param start, end  The segment's two ends.
/// @param current  The current. A positive one flows from the start to the end.
/// @param point  The position at which to evaluate.
/// @return The x, y and z of H, in A/m for amperes and metres.
template <class Coordinate = double, class Current>
KOKKOS_INLINE_FUNCTION auto wire_field(const Kokkos::Array<Coordinate, 3>& start,
                                       const Kokkos::Array<Coordinate, 3>& end, Current current,
                                       const Kokkos::Array<Coordinate, 3>& point) {
  using namespace detail::elliptic;
  using Real = Promoted<Coordinate, Current>;
  return evaluate_element<CoilSegment<Real>, CoilQuantity::Field>(
      converted<Real>(point), converted<Real>(start), converted<Real>(end), static_cast<Real>(current));
}

/// Computes the vector potential of a straight segment at a point.
/// @param start, end  The segment's two ends.
/// @param current  The current. A positive one flows from the start to the end.
/// @param point  The position at which to evaluate.
/// @return The x, y and z of the potential whose curl is H. Multiplied by mu_0, it is in tesla metres.
template <class Coordinate = double, class Current>
KOKKOS_INLINE_FUNCTION auto wire_vector_potential(const Kokkos::Array<Coordinate, 3>& start,
                                                  const Kokkos::Array<Coordinate, 3>& end, Current current,
                                                  const Kokkos::Array<Coordinate, 3>& point) {
  using namespace detail::elliptic;
  using Real = Promoted<Coordinate, Current>;
  return evaluate_element<CoilSegment<Real>, CoilQuantity::Potential>(
      converted<Real>(point), converted<Real>(start), converted<Real>(end), static_cast<Real>(current));
}

/// Computes the field H of a circular arc at a point.
/// @param centre  The arc's centre, or another point on its axis.
/// @param axis  The direction of that axis, of any length.
/// @param start  The point at which the arc starts.
/// @param angle  The angle in radians through which it turns, right-handed about the axis. It may be
///   negative, or more than a turn.
/// @param current  The current. A positive one flows away from the start.
/// @param point  The position at which to evaluate.
/// @return The x, y and z of H, in A/m for amperes and metres.
template <class Coordinate = double, class Angle, class Current>
KOKKOS_INLINE_FUNCTION auto arc_field(const Kokkos::Array<Coordinate, 3>& centre,
                                      const Kokkos::Array<Coordinate, 3>& axis,
                                      const Kokkos::Array<Coordinate, 3>& start, Angle angle, Current current,
                                      const Kokkos::Array<Coordinate, 3>& point) {
  using namespace detail::elliptic;
  using Real = Promoted<Coordinate, Angle, Current>;
  return evaluate_element<CoilArc<Real>, CoilQuantity::Field>(
      converted<Real>(point), converted<Real>(centre), converted<Real>(axis), converted<Real>(start),
      static_cast<Real>(angle), static_cast<Real>(current));
}

/// Computes the vector potential of a circular arc at a point.
/// @param centre  The arc's centre, or another point on its axis.
/// @param axis  The direction of that axis, of any length.
/// @param start  The point at which the arc starts.
/// @param angle  The angle in radians through which it turns, right-handed about the axis. It may be
///   negative, or more than a turn.
/// @param current  The current. A positive one flows away from the start.
/// @param point  The position at which to evaluate.
/// @return The x, y and z of the potential whose curl is H. Multiplied by mu_0, it is in tesla metres.
template <class Coordinate = double, class Angle, class Current>
KOKKOS_INLINE_FUNCTION auto arc_vector_potential(const Kokkos::Array<Coordinate, 3>& centre,
                                                 const Kokkos::Array<Coordinate, 3>& axis,
                                                 const Kokkos::Array<Coordinate, 3>& start, Angle angle,
                                                 Current current, const Kokkos::Array<Coordinate, 3>& point) {
  using namespace detail::elliptic;
  using Real = Promoted<Coordinate, Angle, Current>;
  return evaluate_element<CoilArc<Real>, CoilQuantity::Potential>(
      converted<Real>(point), converted<Real>(centre), converted<Real>(axis), converted<Real>(start),
      static_cast<Real>(angle), static_cast<Real>(current));
}

/// @}

}  // namespace trispike
