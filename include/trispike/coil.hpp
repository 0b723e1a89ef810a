// The magnetic field and vector potential of many circular loops at many points.
#pragma once

#include <trispike/detail/elliptic/coil_call.hpp>

namespace trispike {

/// Sums H, in A/m for amperes and metres, of thin circular loops at each point.
///
/// The Views may have any layouts, and must be accessible from `exec`. The loops' fields are evaluated in
/// float if every argument is float, otherwise in double. The order of the sum depends only on the two
/// counts, so a call gives the same bits on every run and for any number of threads.
///
/// A point on a wire, or one that is not finite, gets NaN and changes no other point. A loop whose radius is
/// not positive, whose axis is 0, or that has a value that is not finite, gives NaN at every point.
///
/// The call enqueues one kernel and does not fence, unless there are thousands of loops and at most 4096
/// points. Then it allocates a buffer of partial sums, and fences `exec` before it frees that.
///
/// @param exec      The execution space.
/// @param centres   Extents (loops, 3): x, y and z of each loop's centre.
/// @param axes      Extents (loops, 3): a normal to each loop's plane, of any length.
/// @param radii     Extent (loops), or one number for all.
/// @param currents  Extent (loops), or one number for all. A positive current's field points along the axis
/// at the
///                  centre.
/// @param points    Extents (points, 3).
/// @param field     Extents (points, 3), overwritten. It must not overlap another argument.
/// @throws std::invalid_argument before anything is written, if extents disagree, or if `field` starts where
/// an
///         input does or is contiguous and overlaps a contiguous input.
template <class ExecSpace, class Centres, class Axes, class Radii, class Currents, class Points, class Field>
void coil_field(const ExecSpace& exec, const Centres& centres, const Axes& axes, const Radii& radii,
                const Currents& currents, const Points& points, const Field& field) {
  using namespace detail::elliptic;
  sum_coil<CoilQuantity::Field>("trispike::coil_field", exec, named("centres", centres), named("axes", axes),
                                named("radii", radii), named("currents", currents), named("points", points),
                                named("field", field));
}

/// Sums the vector potential whose curl is H, in amperes; times mu_0 it is in tesla metres.
///
/// @param exec, centres, axes, radii, currents, points  As for coil_field, whose other rules hold too.
/// @param potential  Extents (points, 3), overwritten. It must not overlap another argument.
/// @throws std::invalid_argument as coil_field does.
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

}  // namespace trispike
