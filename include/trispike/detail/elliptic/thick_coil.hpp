// The field of a winding of rectangular section, as the mean of a thin solenoid's field over the radius.
//
// As a function of the radius a, that field jumps at a = r, and has logarithmic singularities at
// `a = r +- i h`, where h is the point's height above an end face. So the radii on either side of r are
// integrated apart, on panels that shrink towards r. Float is computed in double too.
#pragma once

#include <trispike/detail/elliptic/solenoid.hpp>

TRISPIKE_PRECISE_BEGIN
namespace trispike::detail::elliptic {

KOKKOS_FORCEINLINE_FUNCTION bool is_winding(double inner, double outer, double length) {
  return inner >= 0 && outer >= inner && outer > 0 && is_finite(outer) && length >= 0 && is_finite(length);
}

/// On an end face the panels stop at this fraction of the section's shorter side. The last one then misses
/// 1e-3 of its own share.
inline constexpr double finest_field_panel = 0x1p-38;

/// {H_r, H_z}.
template <class Real>
KOKKOS_INLINE_FUNCTION Kokkos::pair<double, double> winding_field(double inner, double outer, double length,
                                                                  double current, double r, double z) {
  constexpr double nan = not_a_number<double>;
  if (!is_winding(inner, outer, length) || !is_loop_domain(outer, r, z)) return {nan, nan};
  if (inner == outer) return sheet_field<Real>(outer, length, current, r, z);
  const double width = outer - inner, nearest = smaller(larger(r, inner), outer);
  if (length == 0 && z == 0 && r == nearest) return {nan, nan};

  const double to_face = larger(Kokkos::abs(r - nearest), Kokkos::abs(Kokkos::abs(z) - length / 2));
  const double reach = larger(to_face, finest_field_panel * smaller(width, length));
  // A sheet that rounded to the point's own radius would be NaN there.
  const double least_offset = larger(r == nearest ? 0x1p-52 * r : 0, double{smallest_normal<double>});
  double radial = 0, axial = 0;
  TRISPIKE_NO_UNROLL
  for (int side = -1; side <= 1; side += 2) {
    const double extent = side < 0 ? nearest - inner : outer - nearest;
    if (extent <= smallest_normal<double>) continue;
    for_each_graded_node(extent, reach, [&](double offset, double weight) {
      const double radius = nearest + side * larger(offset, least_offset);
      const auto sheet = sheet_field<Real>(radius, length, current, r, z);
      radial += weight * (extent / width) * sheet.first;
      axial += weight * (extent / width) * sheet.second;
    });
  }
  return {radial, axial};
}

}  // namespace trispike::detail::elliptic
TRISPIKE_PRECISE_END
