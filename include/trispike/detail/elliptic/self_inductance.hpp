// Self-inductances over mu_0, for a current that is uniform over the section. Float is computed
// in double too.
//
// A winding's inductance is its turns squared, times the mean mutual inductance of two of its filaments. That
// mean is taken over their gap in radius, their gap in height and the smaller radius. Every term is positive,
// so neither a short nor a long coil cancels, and the only singularity is a logarithm where both gaps vanish.
#pragma once

#include <trispike/detail/elliptic/thick_coil.hpp>

TRISPIKE_PRECISE_BEGIN
namespace trispike::detail::elliptic {

/// Rayleigh and Niven's series for a ring of round wire, to second order in the wire's radius.
KOKKOS_INLINE_FUNCTION double ring_inductance(double radius, double wire_radius) {
  const bool valid = wire_radius >= 0 && wire_radius <= radius && radius > 0 && is_finite(radius);
  if (!valid) return not_a_number<double>;
  if (wire_radius == 0) return infinity<double>;
  const double ratio = wire_radius / radius;
  const double log_ratio = ratio > 0x1p-1000 ? std::log(ratio) : std::log(wire_radius) - std::log(radius);
  const double L = 3 * std::numbers::ln2 - log_ratio;
  return radius * (L - 1.75 + ratio * ratio * (L / 8 + 1.0 / 24));
}

/// The mutual inductance of loops of radii b and b + gap, at most about 1, which are z apart. It is the flux
/// of loop_quantities.hpp, but takes the gap itself, which may be far below the rounding error of b.
KOKKOS_INLINE_FUNCTION double filament_inductance(double b, double gap, double z) {
  const double alpha = std::hypot(gap, z), beta = std::hypot(2 * b + gap, z);
  const double over_sum = 1 / (alpha + beta), root = 4 * b * (b + gap) * over_sum, k1 = root * over_sum;
  return root * k1 * loop_integrals(k1 * k1, 4 * (alpha * over_sum) * (beta * over_sum)).D;
}

/// The mean of function(gap) over pairs of points on a line of the given extent. The gap has the density
/// 2 (1 - gap / extent). `reach` is as in for_each_graded_node().
template <class Function>
KOKKOS_INLINE_FUNCTION double mean_over_pairs(double extent, double reach, Function function) {
  if (extent == 0) return function(0.0);
  double sum = 0;
  for_each_graded_node(
      extent, reach, [&](double gap, double weight) { sum += weight * (1 - gap / extent) * function(gap); });
  return 2 * sum;
}

/// Panels stop at these fractions of a line that ends in the logarithm, and of the shorter side of a
/// rectangle that has it in a corner. The error of the last panel is then below the rounding errors.
inline constexpr double finest_line_panel = 0x1p-46, finest_corner_panel = 0x1p-16;

/// A longer winding's inductance falls as 1 / length to all digits.
inline constexpr double longest_winding = 0x1p60;

KOKKOS_INLINE_FUNCTION double winding_inductance(double inner, double outer, double length, double turns) {
  if (!is_winding(inner, outer, length) || is_nan(turns)) return not_a_number<double>;
  if (inner == outer && length == 0) return infinity<double>;
  const double scale = unit_scale(outer), bore = inner * scale, width = (outer - inner) * scale;
  const bool endless = length / longest_winding > outer;
  const double height = endless ? longest_winding * (outer * scale) : length * scale;
  const double finest = larger(finest_corner_panel * smaller(width, height),
                               finest_line_panel * smaller(larger(width, height), 1.0));

  const double mean = mean_over_pairs(width, finest, [=](double gap) {
    return mean_over_pairs(height, larger(gap, finest), [=](double z) {
      if (width == 0) return filament_inductance(bore, 0, z);
      // The inductance is singular where beta = 0, at b = (-gap +- i z) / 2.
      const double reach = larger(bore + gap / 2, z / 2);
      double sum = 0;
      for_each_graded_node(width - gap, larger(reach, 0x1p-12), [&](double offset, double weight) {
        sum += weight * filament_inductance(bore + offset, gap, z);
      });
      return sum;
    });
  });
  return (endless ? mean * longest_winding * (outer / length) : mean) / scale * turns * turns;
}

}  // namespace trispike::detail::elliptic
TRISPIKE_PRECISE_END
