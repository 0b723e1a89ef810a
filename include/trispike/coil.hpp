/// @file
/// The magnetic field and vector potential of many circular loops at many points.
#pragma once

#include <trispike/detail/elliptic/coil_call.hpp>

namespace trispike {

/// @defgroup coils Coils
/// @ingroup elliptic
/// These calls sum the contributions of many thin circular loops at each point, in Cartesian components.
///
/// The Views may have any layouts, and must be accessible from the execution space. The loops are evaluated
/// in `float` if every argument is `float`, and otherwise in `double`. The order of the sum depends only on
/// the numbers of loops and points, so a call gives the same bits on every run and for any number of threads.
///
/// A point that is on a wire, or is not finite, gets NaN and changes no other point. A loop gives NaN at
/// every point if its radius is not positive, its axis is zero, or one of its values is not finite.
///
/// A call enqueues one kernel and does not wait, unless there are thousands of loops and at most 4096 points.
/// In that case it allocates a buffer of partial sums, and waits for `exec` before it frees the buffer.
/// @{

/// Sums the field H of the loops at each point. It is in A/m for amperes and metres.
/// @param exec  The execution space instance that does the work.
/// @param centres  A View of extents (loops, 3) with the x, y and z of each loop's centre.
/// @param axes  A View of extents (loops, 3) with a normal to each loop's plane, of any length.
/// @param radii  A View of rank 1 with the radius of each loop, or one number for all.
/// @param currents  A View of rank 1 with the current of each loop, or one number for all. At a loop's
///   centre, the field of a positive current points along its axis.
/// @param points  A View of extents (points, 3) with the x, y and z of each point.
/// @param field  A View of extents (points, 3), which is overwritten. It must share no element with another
///   argument.
/// @throws std::invalid_argument if extents disagree or the result overlaps an input. Nothing has then been
///   written.
template <class ExecSpace, class Centres, class Axes, class Radii, class Currents, class Points, class Field>
void coil_field(const ExecSpace& exec, const Centres& centres, const Axes& axes, const Radii& radii,
                const Currents& currents, const Points& points, const Field& field) {
  using namespace detail::elliptic;
  sum_coil<CoilQuantity::Field>("trispike::coil_field", exec, named("centres", centres), named("axes", axes),
                                named("radii", radii), named("currents", currents), named("points", points),
                                named("field", field));
}

/// Sums the vector potential whose curl is H. It is in amperes; multiplied by mu_0, it is in tesla metres.
/// @param exec  The execution space instance that does the work.
/// @param centres  A View of extents (loops, 3) with the x, y and z of each loop's centre.
/// @param axes  A View of extents (loops, 3) with a normal to each loop's plane, of any length.
/// @param radii  A View of rank 1 with the radius of each loop, or one number for all.
/// @param currents  A View of rank 1 with the current of each loop, or one number for all. At a loop's
///   centre, the field of a positive current points along its axis.
/// @param points  A View of extents (points, 3) with the x, y and z of each point.
/// @param potential  A View of extents (points, 3), which is overwritten. It must share no element with
///   another argument.
/// @throws std::invalid_argument if extents disagree or the result overlaps an input. Nothing has then been
///   written.
template <class ExecSpace, class Centres, class Axes, class Radii, class Currents, class Points,
          class Potential>
void coil_vector_potential(const ExecSpace& exec, const Centres& centres, const Axes& axes,
                           const Radii& radii, const Currents& currents, const Points& points,
                           const Potential& potential) {
  using namespace detail::elliptic;
  sum_coil<CoilQuantity::Potential>("trispike::coil_vector_potential", exec, named("centres", centres),
                                    named("axes", axes), named("radii", radii), named("currents", currents),
                                    named("points", points), named("potential", potential));
}

/// @}

}  // namespace trispike
