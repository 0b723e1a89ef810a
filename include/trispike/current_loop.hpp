// The magnetic field of a circular current loop, on host and device.
#pragma once

#include <trispike/detail/elliptic/loop_field.hpp>

namespace trispike {

/// H in cylindrical components: A/m for amperes and metres. In vacuum B = mu_0 H.
template <class Real>
struct LoopField {
  Real radial;
  Real axial;
};

/// The field at distance `r` from the axis and height `z` of a thin loop in the plane z = 0.
/// A positive current gives a positive axial field at the centre. Each component is within 16 eps of
/// the field's magnitude. The result is NaN on the wire, for r < 0, and unless 0 < radius < inf.
template <class Radius, class Current, class R, class Z>
KOKKOS_INLINE_FUNCTION auto current_loop_field(Radius radius, Current current, R r, Z z) {
  using Real = detail::elliptic::Promoted<Radius, Current, R, Z>;
  const auto field = detail::elliptic::loop_field<Real>(radius, current, r, z);
  return LoopField<Real>{field.first, field.second};
}

}  // namespace trispike
