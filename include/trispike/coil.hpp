/// @file
/// The magnetic field and vector potential of many loops, straight segments or arcs at many points.
#pragma once

#include <trispike/detail/elliptic/coil_arc.hpp>
#include <trispike/detail/elliptic/coil_call.hpp>
#include <trispike/detail/elliptic/coil_loop.hpp>
#include <trispike/detail/elliptic/coil_segment.hpp>
#include <trispike/magnetic_constant.hpp>

namespace trispike {

/// @defgroup coils Coils
/// @ingroup elliptic
/// These calls sum the contributions of many thin elements at each point, in Cartesian components. The
/// elements of one call are circular loops, straight segments or circular arcs.
///
/// The Views may have any layouts, and must be accessible from the execution space. The precision is `float`
/// if every argument but `own` is `float`, and otherwise `double`. The order of the sum depends only on the
/// numbers of elements and points, so a call gives the same bits on every run and for any number of threads.
///
/// A point that is on a wire, or is not finite, gets NaN and changes no other point. An element gives NaN at
/// every point if its radius is not positive, its axis is zero, or one of its values is not finite. A segment
/// of length 0 and an arc of angle 0 add nothing.
///
/// A call enqueues one kernel and does not wait, unless there are thousands of elements and at most
/// 4096 points. In that case it allocates a buffer of partial sums, and waits for `exec` before it
/// frees the buffer.
///
/// @section own_elements Points on the coil's own wires
/// Point i leaves out the element whose index is `own(i)`, so it may lie on that element. The force there on
/// a length dl of wire is mu_0 I dl x H. An index that no element has, such as -1, leaves out nothing. One
/// integer stands for every point.
/// @{

/// Sums the field H of the loops at each point. It is in A/m for amperes and metres.
/// @param exec  The execution space instance that does the work.
/// @param centres  A View of extents (loops, 3) with the x, y and z of each loop's centre.
/// @param axes  A View of extents (loops, 3) with a normal to each loop's plane, of any length.
/// @param radii  A View of rank 1 with the radius of each loop, or one number for all.
/// @param currents  A View of rank 1 with the current of each loop, or one number for all. At a loop's
///   centre, the field of a positive current points along its axis.
/// @param points  A View of extents (points, 3) with the x, y and z of each point.
/// @param field  A View of extents (points, 3), which is overwritten. It must share no element
///   with another argument.
/// @param own  Optional: a View of integers of rank 1, with the
///   @ref own_elements "element that each point leaves out".
/// @throws std::invalid_argument if extents disagree or the result overlaps an input. Nothing has
///   then been written.
template <class ExecSpace, class Centres, class Axes, class Radii, class Currents, class Points, class Field,
          class Own = int>
void coil_field(const ExecSpace& exec, const Centres& centres, const Axes& axes, const Radii& radii,
                const Currents& currents, const Points& points, const Field& field, const Own& own = -1) {
  using namespace detail::elliptic;
  sum_coil<CoilLoop, CoilQuantity::Field>("trispike::coil_field", exec,
                                          std::make_tuple(named("centres", centres), named("axes", axes)),
                                          std::make_tuple(named("radii", radii), named("currents", currents)),
                                          named("points", points), named("field", field), named("own", own));
}

/// Sums the vector potential of the loops, whose curl is H. Multiplied by mu_0, it is in tesla metres.
/// @param exec  The execution space instance that does the work.
/// @param centres  A View of extents (loops, 3) with the x, y and z of each loop's centre.
/// @param axes  A View of extents (loops, 3) with a normal to each loop's plane, of any length.
/// @param radii  A View of rank 1 with the radius of each loop, or one number for all.
/// @param currents  A View of rank 1 with the current of each loop, or one number for all. At a loop's
///   centre, the field of a positive current points along its axis.
/// @param points  A View of extents (points, 3) with the x, y and z of each point.
/// @param potential  A View of extents (points, 3), which is overwritten. It must share no element
///   with another argument.
/// @param own  Optional: a View of integers of rank 1, with the
///   @ref own_elements "element that each point leaves out".
/// @throws std::invalid_argument if extents disagree or the result overlaps an input. Nothing has
///   then been written.
template <class ExecSpace, class Centres, class Axes, class Radii, class Currents, class Points,
          class Potential, class Own = int>
void coil_vector_potential(const ExecSpace& exec, const Centres& centres, const Axes& axes,
                           const Radii& radii, const Currents& currents, const Points& points,
                           const Potential& potential, const Own& own = -1) {
  using namespace detail::elliptic;
  sum_coil<CoilLoop, CoilQuantity::Potential>(
      "trispike::coil_vector_potential", exec,
      std::make_tuple(named("centres", centres), named("axes", axes)),
      std::make_tuple(named("radii", radii), named("currents", currents)), named("points", points),
      named("potential", potential), named("own", own));
}

/// Sums the field H of the straight segments at each point. It is in A/m for amperes and metres.
/// @param exec  The execution space instance that does the work.
/// @param starts, ends  Views of extents (segments, 3) with the x, y and z of each segment's two ends.
/// @param currents  A View of rank 1 with the current of each segment, or one number for all. A positive
///   current flows from the start to the end.
/// @param points  A View of extents (points, 3) with the x, y and z of each point.
/// @param field  A View of extents (points, 3), which is overwritten. It must share no element
///   with another argument.
/// @param own  Optional: a View of integers of rank 1, with the
///   @ref own_elements "element that each point leaves out".
/// @throws std::invalid_argument if extents disagree or the result overlaps an input. Nothing has
///   then been written.
template <class ExecSpace, class Starts, class Ends, class Currents, class Points, class Field,
          class Own = int>
void wire_field(const ExecSpace& exec, const Starts& starts, const Ends& ends, const Currents& currents,
                const Points& points, const Field& field, const Own& own = -1) {
  using namespace detail::elliptic;
  sum_coil<CoilSegment, CoilQuantity::Field>(
      "trispike::wire_field", exec, std::make_tuple(named("starts", starts), named("ends", ends)),
      std::make_tuple(named("currents", currents)), named("points", points), named("field", field),
      named("own", own));
}

/// Sums the vector potential of the straight segments, whose curl is H. Multiplied by mu_0, it is
/// in tesla metres.
/// @param exec  The execution space instance that does the work.
/// @param starts, ends  Views of extents (segments, 3) with the x, y and z of each segment's two ends.
/// @param currents  A View of rank 1 with the current of each segment, or one number for all. A positive
///   current flows from the start to the end.
/// @param points  A View of extents (points, 3) with the x, y and z of each point.
/// @param potential  A View of extents (points, 3), which is overwritten. It must share no element
///   with another argument.
/// @param own  Optional: a View of integers of rank 1, with the
///   @ref own_elements "element that each point leaves out".
/// @throws std::invalid_argument if extents disagree or the result overlaps an input. Nothing has
///   then been written.
template <class ExecSpace, class Starts, class Ends, class Currents, class Points, class Potential,
          class Own = int>
void wire_vector_potential(const ExecSpace& exec, const Starts& starts, const Ends& ends,
                           const Currents& currents, const Points& points, const Potential& potential,
                           const Own& own = -1) {
  using namespace detail::elliptic;
  sum_coil<CoilSegment, CoilQuantity::Potential>(
      "trispike::wire_vector_potential", exec, std::make_tuple(named("starts", starts), named("ends", ends)),
      std::make_tuple(named("currents", currents)), named("points", points), named("potential", potential),
      named("own", own));
}

/// Sums the field H of the arcs at each point. It is in A/m for amperes and metres.
/// @param exec  The execution space instance that does the work.
/// @param centres  A View of extents (arcs, 3) with each arc's centre, or another point on its axis.
/// @param axes  A View of extents (arcs, 3) with the direction of each arc's axis, of any length.
/// @param starts  A View of extents (arcs, 3) with the point at which each arc starts.
/// @param angles  A View of rank 1 with the angle in radians through which each arc turns, right-handed about
///   its axis, or one number for all. It may be negative, or more than a turn.
/// @param currents  A View of rank 1 with the current of each arc, or one number for all. A positive current
///   flows away from the start.
/// @param points  A View of extents (points, 3) with the x, y and z of each point.
/// @param field  A View of extents (points, 3), which is overwritten. It must share no element
///   with another argument.
/// @param own  Optional: a View of integers of rank 1, with the
///   @ref own_elements "element that each point leaves out".
/// @throws std::invalid_argument if extents disagree or the result overlaps an input. Nothing has
///   then been written.
template <class ExecSpace, class Centres, class Axes, class Starts, class Angles, class Currents,
          class Points, class Field, class Own = int>
void arc_field(const ExecSpace& exec, const Centres& centres, const Axes& axes, const Starts& starts,
               const Angles& angles, const Currents& currents, const Points& points, const Field& field,
               const Own& own = -1) {
  using namespace detail::elliptic;
  sum_coil<CoilArc, CoilQuantity::Field>(
      "trispike::arc_field", exec,
      std::make_tuple(named("centres", centres), named("axes", axes), named("starts", starts)),
      std::make_tuple(named("angles", angles), named("currents", currents)), named("points", points),
      named("field", field), named("own", own));
}

/// Sums the vector potential of the arcs, whose curl is H. Multiplied by mu_0, it is in tesla metres.
/// @param exec  The execution space instance that does the work.
/// @param centres  A View of extents (arcs, 3) with each arc's centre, or another point on its axis.
/// @param axes  A View of extents (arcs, 3) with the direction of each arc's axis, of any length.
/// @param starts  A View of extents (arcs, 3) with the point at which each arc starts.
/// @param angles  A View of rank 1 with the angle in radians through which each arc turns, right-handed about
///   its axis, or one number for all. It may be negative, or more than a turn.
/// @param currents  A View of rank 1 with the current of each arc, or one number for all. A positive current
///   flows away from the start.
/// @param points  A View of extents (points, 3) with the x, y and z of each point.
/// @param potential  A View of extents (points, 3), which is overwritten. It must share no element
///   with another argument.
/// @param own  Optional: a View of integers of rank 1, with the
///   @ref own_elements "element that each point leaves out".
/// @throws std::invalid_argument if extents disagree or the result overlaps an input. Nothing has
///   then been written.
template <class ExecSpace, class Centres, class Axes, class Starts, class Angles, class Currents,
          class Points, class Potential, class Own = int>
void arc_vector_potential(const ExecSpace& exec, const Centres& centres, const Axes& axes,
                          const Starts& starts, const Angles& angles, const Currents& currents,
                          const Points& points, const Potential& potential, const Own& own = -1) {
  using namespace detail::elliptic;
  sum_coil<CoilArc, CoilQuantity::Potential>(
      "trispike::arc_vector_potential", exec,
      std::make_tuple(named("centres", centres), named("axes", axes), named("starts", starts)),
      std::make_tuple(named("angles", angles), named("currents", currents)), named("points", points),
      named("potential", potential), named("own", own));
}

/// @}

}  // namespace trispike
