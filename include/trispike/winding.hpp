/// @file
/// The field of a thick coil, and self-inductances, on the host and in kernels.
#pragma once

#include <trispike/current_loop.hpp>
#include <trispike/detail/elliptic/winding_functions.hpp>

namespace trispike {

/// @defgroup windings Thick coils and self-inductances
/// @ingroup elliptic
/// Windings around the axis r = 0, whose current is uniform over their section.
///
/// The rules for @ref scalar_calls "calls on numbers" and @ref elementwise "calls on Views" apply. A result
/// in `float` is within 2 eps, where a bound below is smaller than that.
/// @{

/// Computes the field H of a winding of rectangular section that is centred on z = 0, inside the winding too.
/// @param inner_radius, outer_radius  The winding's radii, with 0 <= inner <= outer. The outer one is
///   positive and finite.
/// @param length  The winding's length, which is finite and not negative.
/// @param current  The current of all turns together.
/// @param r, z  The point's distance from the axis, which is not negative, and its height.
/// @return A LoopField, within 1e-10 of the field's magnitude; @ref manual_coils has the exact bound. It is
///   NaN on a winding that has no width or no length.
template <class InnerRadius, class OuterRadius, class Length, class Current, class R, class Z>
KOKKOS_INLINE_FUNCTION auto thick_coil_field(InnerRadius inner_radius, OuterRadius outer_radius,
                                             Length length, Current current, R r, Z z) {
  using Real = detail::elliptic::Promoted<InnerRadius, OuterRadius, Length, Current, R, Z>;
  const auto field = detail::elliptic::winding_field<Real>(inner_radius, outer_radius, length, current, r, z);
  return LoopField<Real>{static_cast<Real>(field.first), static_cast<Real>(field.second)};
}

/// Computes the self-inductance of a circular loop of round wire, at low frequency.
/// @param radius  The radius of the wire's centre line, which is positive and finite.
/// @param wire_radius  The radius of the wire's section, from 0 to `radius`.
/// @return The inductance divided by mu_0, in metres. It is a series in x = wire_radius / radius, with a
///   relative error of at most x^4 / 50 + 4 eps. It is infinite for x = 0.
template <class Radius, class WireRadius>
KOKKOS_INLINE_FUNCTION auto current_loop_inductance(Radius radius, WireRadius wire_radius) {
  using Real = detail::elliptic::Promoted<Radius, WireRadius>;
  return static_cast<Real>(detail::elliptic::ring_inductance(radius, wire_radius));
}

/// Computes the self-inductance of a thin solenoid, as a sheet of current.
/// @param radius  The winding's radius, which is positive and finite.
/// @param length  The winding's length, which is finite and not negative.
/// @param turns  The number of turns.
/// @return The inductance divided by mu_0, in metres, with a relative error of at most 1e-14. It is infinite
///   for a length of 0.
template <class Radius, class Length, class Turns>
KOKKOS_INLINE_FUNCTION auto solenoid_inductance(Radius radius, Length length, Turns turns) {
  using Real = detail::elliptic::Promoted<Radius, Length, Turns>;
  return static_cast<Real>(detail::elliptic::winding_inductance(radius, radius, length, turns));
}

/// Computes the self-inductance of a winding of rectangular section.
/// @param inner_radius, outer_radius  The winding's radii, with 0 <= inner <= outer. The outer one is
///   positive and finite.
/// @param length  The winding's length, which is finite and not negative.
/// @param turns  The number of turns.
/// @return The inductance divided by mu_0, in metres, with a relative error of at most 1e-12. It is infinite
///   if the section is a point.
template <class InnerRadius, class OuterRadius, class Length, class Turns>
KOKKOS_INLINE_FUNCTION auto thick_coil_inductance(InnerRadius inner_radius, OuterRadius outer_radius,
                                                  Length length, Turns turns) {
  using Real = detail::elliptic::Promoted<InnerRadius, OuterRadius, Length, Turns>;
  return static_cast<Real>(detail::elliptic::winding_inductance(inner_radius, outer_radius, length, turns));
}

/// Enqueues `thick_coil_field` at each element of some Views.
/// @param exec  The execution space instance that does the work.
/// @param inner_radius, outer_radius, length, current, r, z  The inputs. Each is a number, or a View with the
///   rank and extents of the results.
/// @param radial, axial  Distinct Views of any one rank. Each may be an input, but must not
///   otherwise overlap one.
/// @throws std::invalid_argument if extents differ or the Views @ref elementwise "overlap" in another way.
template <class ExecSpace, class InnerRadius, class OuterRadius, class Length, class Current, class R,
          class Z, class ResultRadial, class ResultAxial>
void thick_coil_field(const ExecSpace& exec, const InnerRadius& inner_radius, const OuterRadius& outer_radius,
                      const Length& length, const Current& current, const R& r, const Z& z,
                      const ResultRadial& radial, const ResultAxial& axial) {
  using namespace detail::elliptic;
  elementwise<FieldOfThickCoil>(
      exec,
      std::make_tuple(named("inner_radius", inner_radius), named("outer_radius", outer_radius),
                      named("length", length), named("current", current), named("r", r), named("z", z)),
      named("radial", radial), named("axial", axial));
}

/// Enqueues `current_loop_inductance` at each element of some Views.
/// @param exec  The execution space instance that does the work.
/// @param radius, wire_radius  The inputs. Each is a number, or a View with the rank and extents
///   of the result.
/// @param result  A View of any rank. It may be an input, but must not otherwise overlap one.
/// @throws std::invalid_argument if extents differ or the Views @ref elementwise "overlap" in another way.
template <class ExecSpace, class Radius, class WireRadius, class Result>
void current_loop_inductance(const ExecSpace& exec, const Radius& radius, const WireRadius& wire_radius,
                             const Result& result) {
  using namespace detail::elliptic;
  elementwise<InductanceOfLoop>(exec,
                                std::make_tuple(named("radius", radius), named("wire_radius", wire_radius)),
                                named("result", result));
}

/// Enqueues `solenoid_inductance` at each element of some Views.
/// @param exec  The execution space instance that does the work.
/// @param radius, length, turns  The inputs. Each is a number, or a View with the rank and
///   extents of the result.
/// @param result  A View of any rank. It may be an input, but must not otherwise overlap one.
/// @throws std::invalid_argument if extents differ or the Views @ref elementwise "overlap" in another way.
template <class ExecSpace, class Radius, class Length, class Turns, class Result>
void solenoid_inductance(const ExecSpace& exec, const Radius& radius, const Length& length,
                         const Turns& turns, const Result& result) {
  using namespace detail::elliptic;
  elementwise<InductanceOfSolenoid>(
      exec, std::make_tuple(named("radius", radius), named("length", length), named("turns", turns)),
      named("result", result));
}

/// Enqueues `thick_coil_inductance` at each element of some Views.
/// @param exec  The execution space instance that does the work.
/// @param inner_radius, outer_radius, length, turns  The inputs. Each is a number, or a View with the rank
///   and extents of the result.
/// @param result  A View of any rank. It may be an input, but must not otherwise overlap one.
/// @throws std::invalid_argument if extents differ or the Views @ref elementwise "overlap" in another way.
template <class ExecSpace, class InnerRadius, class OuterRadius, class Length, class Turns, class Result>
void thick_coil_inductance(const ExecSpace& exec, const InnerRadius& inner_radius,
                           const OuterRadius& outer_radius, const Length& length, const Turns& turns,
                           const Result& result) {
  using namespace detail::elliptic;
  elementwise<InductanceOfThickCoil>(
      exec,
      std::make_tuple(named("inner_radius", inner_radius), named("outer_radius", outer_radius),
                      named("length", length), named("turns", turns)),
      named("result", result));
}

/// @}

}  // namespace trispike
