// The magnetic field of a circular current loop and of a solenoid, on host and device.
//
// The loop is thin, and lies in the plane z = 0 around the axis r = 0. The result is NaN on the wire.
// A call is evaluated in float if every argument is float, otherwise in double. The scalar forms run on the
// host and in kernels, and never throw. Outside the domain the result is NaN.
#pragma once

#include <trispike/detail/elliptic/elementwise.hpp>
#include <trispike/detail/elliptic/loop_functions.hpp>

namespace trispike {

/// H in cylindrical components: A/m for amperes and metres. In vacuum B = mu_0 H.
template <class Real>
struct LoopField {
  Real radial;
  Real axial;
};

/// The derivatives of a LoopField along r and z. radial_dz equals axial_dr, since H has no curl off the wire.
template <class Real>
struct LoopFieldGradient {
  Real radial_dr;
  Real radial_dz;
  Real axial_dr;
  Real axial_dz;
};

/// The loop's H, as a LoopField. Each component is within 16 eps of the field's magnitude.
/// @param radius  Positive and finite.
/// @param current  A positive current gives a positive axial field at the centre.
/// @param r, z  The distance from the axis, not negative, and the height.
template <class Radius, class Current, class R, class Z>
KOKKOS_INLINE_FUNCTION auto current_loop_field(Radius radius, Current current, R r, Z z) {
  using Real = detail::elliptic::Promoted<Radius, Current, R, Z>;
  const auto field = detail::elliptic::loop_field<Real>(radius, current, r, z);
  return LoopField<Real>{field.first, field.second};
}

/// The flux of H through the coaxial circle of radius r at height z, within 16 eps. Times mu_0 it is in
/// webers.
/// @param radius, current, r, z  As for current_loop_field.
template <class Radius, class Current, class R, class Z>
KOKKOS_INLINE_FUNCTION auto current_loop_flux(Radius radius, Current current, R r, Z z) {
  using Real = detail::elliptic::Promoted<Radius, Current, R, Z>;
  return static_cast<Real>(detail::elliptic::loop_flux(radius, current, r, z));
}

/// The azimuthal vector potential whose curl is H, within 16 eps. It is the flux over 2 pi r; times mu_0 it
/// is in tesla metres.
/// @param radius, current, r, z  As for current_loop_field.
template <class Radius, class Current, class R, class Z>
KOKKOS_INLINE_FUNCTION auto current_loop_vector_potential(Radius radius, Current current, R r, Z z) {
  using Real = detail::elliptic::Promoted<Radius, Current, R, Z>;
  return static_cast<Real>(detail::elliptic::loop_potential(radius, current, r, z));
}

/// The derivatives of H, as a LoopFieldGradient. Each is within 16 eps of the norm of the four.
/// @param radius, current, r, z  As for current_loop_field.
template <class Radius, class Current, class R, class Z>
KOKKOS_INLINE_FUNCTION auto current_loop_field_gradient(Radius radius, Current current, R r, Z z) {
  using Real = detail::elliptic::Promoted<Radius, Current, R, Z>;
  const auto gradient = detail::elliptic::loop_gradient<Real>(radius, current, r, z);
  return LoopFieldGradient<Real>{static_cast<Real>(gradient[0]), static_cast<Real>(gradient[1]),
                                 static_cast<Real>(gradient[1]), static_cast<Real>(gradient[2])};
}

/// The mutual inductance of two coaxial loops over mu_0, in metres, within 16 eps. It is NaN if they
/// coincide.
/// @param first_radius, second_radius  Positive and finite.
/// @param z  The height of the second loop above the first.
template <class FirstRadius, class SecondRadius, class Z>
KOKKOS_INLINE_FUNCTION auto coaxial_loops_inductance(FirstRadius first_radius, SecondRadius second_radius,
                                                     Z z) {
  using Real = detail::elliptic::Promoted<FirstRadius, SecondRadius, Z>;
  return static_cast<Real>(detail::elliptic::mutual_inductance(first_radius, second_radius, z));
}

/// The axial force on the second of two coaxial loops, within 16 eps. Times mu_0 it is in newtons. It is NaN
/// if they coincide.
/// @param first_radius, second_radius  Positive and finite.
/// @param first_current, second_current  Currents of one sign attract.
/// @param z  The height of the second loop above the first.
template <class FirstRadius, class FirstCurrent, class SecondRadius, class SecondCurrent, class Z>
KOKKOS_INLINE_FUNCTION auto coaxial_loops_force(FirstRadius first_radius, FirstCurrent first_current,
                                                SecondRadius second_radius, SecondCurrent second_current,
                                                Z z) {
  using Real = detail::elliptic::Promoted<FirstRadius, FirstCurrent, SecondRadius, SecondCurrent, Z>;
  return static_cast<Real>(
      detail::elliptic::loop_force<Real>(first_radius, first_current, second_radius, second_current, z));
}

/// The H of a thin solenoid centred on z = 0, as a LoopField. Each component is within 16 eps of the field's
/// magnitude. It is NaN on the winding, where H jumps.
/// @param radius, r, z  As for current_loop_field.
/// @param length  Finite and not negative.
/// @param current  That of all turns together.
template <class Radius, class Length, class Current, class R, class Z>
KOKKOS_INLINE_FUNCTION auto solenoid_field(Radius radius, Length length, Current current, R r, Z z) {
  using Real = detail::elliptic::Promoted<Radius, Length, Current, R, Z>;
  const auto field = detail::elliptic::sheet_field<Real>(radius, length, current, r, z);
  return LoopField<Real>{static_cast<Real>(field.first), static_cast<Real>(field.second)};
}

/// current_loop_field at each element, in one kernel on `exec`, which is not fenced.
/// @param radius, current, r, z  Views with the rank and extents of the result, or numbers.
/// @param radial, axial  Distinct Views of any rank. Each may be an input, but must not otherwise overlap
///        one.
/// @throws std::invalid_argument if extents differ, or if contiguous Views overlap in that way.
template <class ExecSpace, class Radius, class Current, class R, class Z, class ResultRadial,
          class ResultAxial>
void current_loop_field(const ExecSpace& exec, const Radius& radius, const Current& current, const R& r,
                        const Z& z, const ResultRadial& radial, const ResultAxial& axial) {
  using namespace detail::elliptic;
  elementwise<FieldOfLoop>(
      exec, std::make_tuple(named("radius", radius), named("current", current), named("r", r), named("z", z)),
      named("radial", radial), named("axial", axial));
}

/// current_loop_flux at each element, in one kernel on `exec`, which is not fenced.
/// @param radius, current, r, z  Views with the rank and extents of the result, or numbers.
/// @param result  A View of any rank. It may be an input, but must not otherwise overlap one.
/// @throws std::invalid_argument if extents differ, or if contiguous Views overlap in that way.
template <class ExecSpace, class Radius, class Current, class R, class Z, class Result>
void current_loop_flux(const ExecSpace& exec, const Radius& radius, const Current& current, const R& r,
                       const Z& z, const Result& result) {
  using namespace detail::elliptic;
  elementwise<FluxOfLoop>(
      exec, std::make_tuple(named("radius", radius), named("current", current), named("r", r), named("z", z)),
      named("result", result));
}

/// current_loop_vector_potential at each element, in one kernel on `exec`, which is not fenced.
/// @param radius, current, r, z  Views with the rank and extents of the result, or numbers.
/// @param result  A View of any rank. It may be an input, but must not otherwise overlap one.
/// @throws std::invalid_argument if extents differ, or if contiguous Views overlap in that way.
template <class ExecSpace, class Radius, class Current, class R, class Z, class Result>
void current_loop_vector_potential(const ExecSpace& exec, const Radius& radius, const Current& current,
                                   const R& r, const Z& z, const Result& result) {
  using namespace detail::elliptic;
  elementwise<PotentialOfLoop>(
      exec, std::make_tuple(named("radius", radius), named("current", current), named("r", r), named("z", z)),
      named("result", result));
}

/// current_loop_field_gradient at each element, in one kernel on `exec`, which is not fenced.
/// @param radius, current, r, z  Views with the rank and extents of the result, or numbers.
/// @param radial_dr, radial_dz, axial_dr, axial_dz  Distinct Views of any rank. Each may be an input, but
///        must not otherwise overlap one.
/// @throws std::invalid_argument if extents differ, or if contiguous Views overlap in that way.
template <class ExecSpace, class Radius, class Current, class R, class Z, class ResultRadialDr,
          class ResultRadialDz, class ResultAxialDr, class ResultAxialDz>
void current_loop_field_gradient(const ExecSpace& exec, const Radius& radius, const Current& current,
                                 const R& r, const Z& z, const ResultRadialDr& radial_dr,
                                 const ResultRadialDz& radial_dz, const ResultAxialDr& axial_dr,
                                 const ResultAxialDz& axial_dz) {
  using namespace detail::elliptic;
  elementwise<GradientOfLoop>(
      exec, std::make_tuple(named("radius", radius), named("current", current), named("r", r), named("z", z)),
      named("radial_dr", radial_dr), named("radial_dz", radial_dz), named("axial_dr", axial_dr),
      named("axial_dz", axial_dz));
}

/// coaxial_loops_inductance at each element, in one kernel on `exec`, which is not fenced.
/// @param first_radius, second_radius, z  Views with the rank and extents of the result, or numbers.
/// @param result  A View of any rank. It may be an input, but must not otherwise overlap one.
/// @throws std::invalid_argument if extents differ, or if contiguous Views overlap in that way.
template <class ExecSpace, class FirstRadius, class SecondRadius, class Z, class Result>
void coaxial_loops_inductance(const ExecSpace& exec, const FirstRadius& first_radius,
                              const SecondRadius& second_radius, const Z& z, const Result& result) {
  using namespace detail::elliptic;
  elementwise<MutualInductance>(exec,
                                std::make_tuple(named("first_radius", first_radius),
                                                named("second_radius", second_radius), named("z", z)),
                                named("result", result));
}

/// coaxial_loops_force at each element, in one kernel on `exec`, which is not fenced.
/// @param first_radius, first_current, second_radius, second_current, z  Views with the rank and extents of
///        the result, or numbers.
/// @param result  A View of any rank. It may be an input, but must not otherwise overlap one.
/// @throws std::invalid_argument if extents differ, or if contiguous Views overlap in that way.
template <class ExecSpace, class FirstRadius, class FirstCurrent, class SecondRadius, class SecondCurrent,
          class Z, class Result>
void coaxial_loops_force(const ExecSpace& exec, const FirstRadius& first_radius,
                         const FirstCurrent& first_current, const SecondRadius& second_radius,
                         const SecondCurrent& second_current, const Z& z, const Result& result) {
  using namespace detail::elliptic;
  elementwise<CoaxialForce>(
      exec,
      std::make_tuple(named("first_radius", first_radius), named("first_current", first_current),
                      named("second_radius", second_radius), named("second_current", second_current),
                      named("z", z)),
      named("result", result));
}

/// solenoid_field at each element, in one kernel on `exec`, which is not fenced.
/// @param radius, length, current, r, z  Views with the rank and extents of the result, or numbers.
/// @param radial, axial  Distinct Views of any rank. Each may be an input, but must not otherwise overlap
///        one.
/// @throws std::invalid_argument if extents differ, or if contiguous Views overlap in that way.
template <class ExecSpace, class Radius, class Length, class Current, class R, class Z, class ResultRadial,
          class ResultAxial>
void solenoid_field(const ExecSpace& exec, const Radius& radius, const Length& length, const Current& current,
                    const R& r, const Z& z, const ResultRadial& radial, const ResultAxial& axial) {
  using namespace detail::elliptic;
  elementwise<FieldOfSolenoid>(exec,
                               std::make_tuple(named("radius", radius), named("length", length),
                                               named("current", current), named("r", r), named("z", z)),
                               named("radial", radial), named("axial", axial));
}

}  // namespace trispike
