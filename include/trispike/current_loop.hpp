/// @file
/// The magnetic field of a circular current loop and of a solenoid, on the host and in kernels.
#pragma once

#include <trispike/detail/elliptic/elementwise.hpp>
#include <trispike/detail/elliptic/loop_functions.hpp>
#include <trispike/magnetic_constant.hpp>

namespace trispike {

/// @defgroup loops One current loop, and a solenoid
/// @ingroup elliptic
/// Fields, fluxes, inductances and forces around one axis.
///
/// The loop is thin, and lies in the plane z = 0 around the axis r = 0. Results are in terms of H, which is
/// in A/m for amperes and metres; in vacuum B = mu_0 H. The result is NaN on the wire. The rules for
/// @ref scalar_calls "calls on numbers" and @ref elementwise "calls on Views" apply.
/// @{

/// The field H in cylindrical components.
/// @tparam Real  `float` or `double`.
template <class Real>
struct LoopField {
  Real radial;  ///< The component that points away from the axis.
  Real axial;   ///< The component along z.
};

/// The derivatives of a LoopField along r and z.
/// @tparam Real  `float` or `double`.
template <class Real>
struct LoopFieldGradient {
  Real radial_dr;  ///< The derivative of the radial component along r.
  Real radial_dz;  ///< The derivative of the radial component along z.
  Real axial_dr;   ///< The derivative of the axial component along r. It equals radial_dz, as H has no curl.
  Real axial_dz;   ///< The derivative of the axial component along z.
};

/// Computes the field H of a loop at a point.
/// @param radius  The loop's radius, which is positive and finite.
/// @param current  The current. A positive one gives a positive axial field at the centre.
/// @param r, z  The point's distance from the axis, which is not negative, and its height.
/// @return A LoopField. Each component is within 16 eps of the field's magnitude.
template <class Radius, class Current, class R, class Z>
KOKKOS_INLINE_FUNCTION auto current_loop_field(Radius radius, Current current, R r, Z z) {
  using Real = detail::elliptic::Promoted<Radius, Current, R, Z>;
  const auto field = detail::elliptic::loop_field<Real>(radius, current, r, z);
  return LoopField<Real>{field.first, field.second};
}

/// Computes the flux of H through the coaxial circle that passes through a point.
/// @param radius  The loop's radius, which is positive and finite.
/// @param current  The current. A positive one gives a positive axial field at the centre.
/// @param r, z  The point's distance from the axis, which is not negative, and its height.
/// @return The flux, within 16 eps. Multiplied by mu_0, it is in webers.
template <class Radius, class Current, class R, class Z>
KOKKOS_INLINE_FUNCTION auto current_loop_flux(Radius radius, Current current, R r, Z z) {
  using Real = detail::elliptic::Promoted<Radius, Current, R, Z>;
  return static_cast<Real>(detail::elliptic::loop_flux(radius, current, r, z));
}

/// Computes the vector potential whose curl is H.
/// @param radius  The loop's radius, which is positive and finite.
/// @param current  The current. A positive one gives a positive axial field at the centre.
/// @param r, z  The point's distance from the axis, which is not negative, and its height.
/// @return Its azimuthal component, which is the flux divided by 2 pi r, within 16 eps. Multiplied by mu_0,
///   it is in tesla metres.
template <class Radius, class Current, class R, class Z>
KOKKOS_INLINE_FUNCTION auto current_loop_vector_potential(Radius radius, Current current, R r, Z z) {
  using Real = detail::elliptic::Promoted<Radius, Current, R, Z>;
  return static_cast<Real>(detail::elliptic::loop_potential(radius, current, r, z));
}

/// Computes the derivatives of a loop's field H at a point.
/// @param radius  The loop's radius, which is positive and finite.
/// @param current  The current. A positive one gives a positive axial field at the centre.
/// @param r, z  The point's distance from the axis, which is not negative, and its height.
/// @return A LoopFieldGradient. Each member is within 16 eps of the norm of the four.
template <class Radius, class Current, class R, class Z>
KOKKOS_INLINE_FUNCTION auto current_loop_field_gradient(Radius radius, Current current, R r, Z z) {
  using Real = detail::elliptic::Promoted<Radius, Current, R, Z>;
  const auto gradient = detail::elliptic::loop_gradient<Real>(radius, current, r, z);
  return LoopFieldGradient<Real>{static_cast<Real>(gradient[0]), static_cast<Real>(gradient[1]),
                                 static_cast<Real>(gradient[1]), static_cast<Real>(gradient[2])};
}

/// Computes the mutual inductance of two coaxial loops.
/// @param first_radius, second_radius  The loops' radii, which are positive and finite.
/// @param z  The height of the second loop above the first.
/// @return The inductance divided by mu_0, in metres, within 16 eps. It is NaN if the loops coincide.
template <class FirstRadius, class SecondRadius, class Z>
KOKKOS_INLINE_FUNCTION auto coaxial_loops_inductance(FirstRadius first_radius, SecondRadius second_radius,
                                                     Z z) {
  using Real = detail::elliptic::Promoted<FirstRadius, SecondRadius, Z>;
  return static_cast<Real>(detail::elliptic::mutual_inductance(first_radius, second_radius, z));
}

/// Computes the axial force on the second of two coaxial loops.
/// @param first_radius, second_radius  The loops' radii, which are positive and finite.
/// @param first_current, second_current  The loops' currents. Currents of the same sign attract.
/// @param z  The height of the second loop above the first.
/// @return The force, within 16 eps. Multiplied by mu_0, it is in newtons. It is NaN if the loops coincide.
template <class FirstRadius, class FirstCurrent, class SecondRadius, class SecondCurrent, class Z>
KOKKOS_INLINE_FUNCTION auto coaxial_loops_force(FirstRadius first_radius, FirstCurrent first_current,
                                                SecondRadius second_radius, SecondCurrent second_current,
                                                Z z) {
  using Real = detail::elliptic::Promoted<FirstRadius, FirstCurrent, SecondRadius, SecondCurrent, Z>;
  return static_cast<Real>(
      detail::elliptic::loop_force<Real>(first_radius, first_current, second_radius, second_current, z));
}

/// Computes the field H of a thin solenoid that is centred on z = 0.
/// @param radius  The winding's radius, which is positive and finite.
/// @param length  The winding's length, which is finite and not negative.
/// @param current  The current of all turns together.
/// @param r, z  The point's distance from the axis, which is not negative, and its height.
/// @return A LoopField. Each component is within 16 eps of the field's magnitude. It is NaN on the winding,
///   where H jumps.
template <class Radius, class Length, class Current, class R, class Z>
KOKKOS_INLINE_FUNCTION auto solenoid_field(Radius radius, Length length, Current current, R r, Z z) {
  using Real = detail::elliptic::Promoted<Radius, Length, Current, R, Z>;
  const auto field = detail::elliptic::sheet_field<Real>(radius, length, current, r, z);
  return LoopField<Real>{static_cast<Real>(field.first), static_cast<Real>(field.second)};
}

/// Enqueues `current_loop_field` at each element of some Views.
/// @param exec  The execution space instance that does the work.
/// @param radius, current, r, z  The inputs. Each is a number, or a View with the rank and
///   extents of the results.
/// @param radial, axial  Distinct Views of any one rank. Each may be an input, but must not
///   otherwise overlap one.
/// @throws std::invalid_argument if extents differ or the Views @ref elementwise "overlap" in another way.
template <class ExecSpace, class Radius, class Current, class R, class Z, class ResultRadial,
          class ResultAxial>
void current_loop_field(const ExecSpace& exec, const Radius& radius, const Current& current, const R& r,
                        const Z& z, const ResultRadial& radial, const ResultAxial& axial) {
  using namespace detail::elliptic;
  elementwise<FieldOfLoop>(
      exec, std::make_tuple(named("radius", radius), named("current", current), named("r", r), named("z", z)),
      named("radial", radial), named("axial", axial));
}

/// Enqueues `current_loop_flux` at each element of some Views.
/// @param exec  The execution space instance that does the work.
/// @param radius, current, r, z  The inputs. Each is a number, or a View with the rank and
///   extents of the result.
/// @param result  A View of any rank. It may be an input, but must not otherwise overlap one.
/// @throws std::invalid_argument if extents differ or the Views @ref elementwise "overlap" in another way.
template <class ExecSpace, class Radius, class Current, class R, class Z, class Result>
void current_loop_flux(const ExecSpace& exec, const Radius& radius, const Current& current, const R& r,
                       const Z& z, const Result& result) {
  using namespace detail::elliptic;
  elementwise<FluxOfLoop>(
      exec, std::make_tuple(named("radius", radius), named("current", current), named("r", r), named("z", z)),
      named("result", result));
}

/// Enqueues `current_loop_vector_potential` at each element of some Views.
/// @param exec  The execution space instance that does the work.
/// @param radius, current, r, z  The inputs. Each is a number, or a View with the rank and
///   extents of the result.
/// @param result  A View of any rank. It may be an input, but must not otherwise overlap one.
/// @throws std::invalid_argument if extents differ or the Views @ref elementwise "overlap" in another way.
template <class ExecSpace, class Radius, class Current, class R, class Z, class Result>
void current_loop_vector_potential(const ExecSpace& exec, const Radius& radius, const Current& current,
                                   const R& r, const Z& z, const Result& result) {
  using namespace detail::elliptic;
  elementwise<PotentialOfLoop>(
      exec, std::make_tuple(named("radius", radius), named("current", current), named("r", r), named("z", z)),
      named("result", result));
}

/// Enqueues `current_loop_field_gradient` at each element of some Views.
/// @param exec  The execution space instance that does the work.
/// @param radius, current, r, z  The inputs. Each is a number, or a View with the rank and
///   extents of the results.
/// @param radial_dr, radial_dz, axial_dr, axial_dz  Distinct Views of any one rank. Each may be an input, but
///   must not otherwise overlap one.
/// @throws std::invalid_argument if extents differ or the Views @ref elementwise "overlap" in another way.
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

/// Enqueues `coaxial_loops_inductance` at each element of some Views.
/// @param exec  The execution space instance that does the work.
/// @param first_radius, second_radius, z  The inputs. Each is a number, or a View with the rank and extents
///   of the result.
/// @param result  A View of any rank. It may be an input, but must not otherwise overlap one.
/// @throws std::invalid_argument if extents differ or the Views @ref elementwise "overlap" in another way.
template <class ExecSpace, class FirstRadius, class SecondRadius, class Z, class Result>
void coaxial_loops_inductance(const ExecSpace& exec, const FirstRadius& first_radius,
                              const SecondRadius& second_radius, const Z& z, const Result& result) {
  using namespace detail::elliptic;
  elementwise<MutualInductance>(exec,
                                std::make_tuple(named("first_radius", first_radius),
                                                named("second_radius", second_radius), named("z", z)),
                                named("result", result));
}

/// Enqueues `coaxial_loops_force` at each element of some Views.
/// @param exec  The execution space instance that does the work.
/// @param first_radius, first_current, second_radius, second_current, z  The inputs. Each is a number, or a
///   View with the rank and extents of the result.
/// @param result  A View of any rank. It may be an input, but must not otherwise overlap one.
/// @throws std::invalid_argument if extents differ or the Views @ref elementwise "overlap" in another way.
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

/// Enqueues `solenoid_field` at each element of some Views.
/// @param exec  The execution space instance that does the work.
/// @param radius, length, current, r, z  The inputs. Each is a number, or a View with the rank and
///   extents of the results.
/// @param radial, axial  Distinct Views of any one rank. Each may be an input, but must not
///   otherwise overlap one.
/// @throws std::invalid_argument if extents differ or the Views @ref elementwise "overlap" in another way.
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

/// @}

}  // namespace trispike
