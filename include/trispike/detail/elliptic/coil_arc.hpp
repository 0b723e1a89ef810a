// One circular arc of a coil, in any position, and its field at a point. Float is computed in double too.
//
// For a radius a and a point at (r, z), in the notation of arc_integrals.hpp, the radial, azimuthal and
// axial components are
//
//   H = I a / (2 pi beta^3)  integral of (z cos 2 t, z sin 2 t, (a - r) cos^2 t + (a + r) sin^2 t) / d^3,
//   A = I a / (2 pi beta)    integral of (-sin 2 t, cos 2 t, 0) / d.
//
// Far from a nearly closed arc, the contributions of its opposite sides cancel. So, away from the circle, an
// arc of more than half a turn is taken as a whole loop less the gap.
#pragma once

#include <trispike/detail/elliptic/arc_integrals.hpp>
#include <trispike/detail/elliptic/loop_quantities.hpp>

TRISPIKE_PRECISE_BEGIN
namespace trispike::detail::elliptic {

/// An arc as the kernel keeps it: some whole turns, and a rest of less than one.
template <class Real>
struct alignas(2 * sizeof(double)) CoilArc {
  Vector3<double> centre;
  Vector3<double> to_middle, tangent, axis;  ///< Unit vectors at the middle of the rest, right-handed
  double height;                             ///< Of the arc's plane above the centre
  double radius;
  Angle quarter;  ///< A quarter of the rest's angle
  double turns;
  double current;  ///< NaN if the arc is not valid

  template <CoilQuantity>
  KOKKOS_INLINE_FUNCTION static CoilArc make(const Vector3<Real>& on_axis, const Vector3<Real>& direction,
                                             const Vector3<Real>& start, double angle, double amperes) {
    CoilArc arc{};
    arc.centre = converted<double>(on_axis);
    // A negative angle is a positive one about the opposite axis.
    Vector3<double> n = converted<double>(direction);
    n = scaled(n, angle < 0 ? -unit_scale(n) : unit_scale(n));
    // The spoke's rounding error is kept, since the radius may be much shorter than the spoke.
    Vector3<double> spoke, spoke_error;
    for (int i = 0; i < 3; ++i) {
      const DoubleWord step = exact_sum(start[i], -arc.centre[i]);
      spoke[i] = step.value;
      spoke_error[i] = step.error;
    }
    const double scale = unit_scale(spoke);
    const Vector3<double> forward =
        difference(cross(n, scaled(spoke, scale)), cross(scaled(spoke_error, scale), n));
    const double n_length = std::sqrt(dot(n, n)), forward_length = std::sqrt(dot(forward, forward));
    if (!(forward_length > 0 && is_finite(forward_length) && is_finite(angle) && is_finite(amperes))) {
      arc.radius = arc.current = not_a_number<double>;
      return arc;
    }
    arc.axis = {n[0] / n_length, n[1] / n_length, n[2] / n_length};
    arc.height = dot(spoke, arc.axis);
    arc.radius = forward_length / n_length / scale;
    arc.current = amperes;

    // Each whole turn adds pi/2 to a quarter of the angle, so the sine and the cosine reduce it exactly.
    const double size = Kokkos::abs(angle), cosine = std::cos(size / 4), sine = std::sin(size / 4);
    arc.quarter = cosine * sine < 0 ? Angle{Kokkos::abs(sine), Kokkos::abs(cosine)}
                                    : Angle{Kokkos::abs(cosine), Kokkos::abs(sine)};
    // sin^2 q is within 0.11 of the rest's fraction of a turn.
    arc.turns = std::rint(size * (std::numbers::inv_pi / 2) - arc.quarter.sin * arc.quarter.sin);

    const Vector3<double> along{forward[0] / forward_length, forward[1] / forward_length,
                                forward[2] / forward_length};
    const Vector3<double> outward = cross(along, arc.axis);
    const Angle half = arc.quarter.doubled();
    for (int i = 0; i < 3; ++i) {
      arc.to_middle[i] = half.cos * outward[i] + half.sin * along[i];
      arc.tangent[i] = half.cos * along[i] - half.sin * outward[i];
    }
    return arc;
  }

  template <CoilQuantity quantity>
  KOKKOS_FORCEINLINE_FUNCTION void add_to(const Vector3<Real>& point, Vector3<Real>& sum) const {
    const Vector3<double> offset = difference(converted<double>(point), centre);
    Vector3<double> local{dot(offset, to_middle), dot(offset, tangent), dot(offset, axis) - height};
    const double scale = unit_scale(larger(largest_component(local), radius));
    local = scaled(local, scale);

    // The azimuth of the arc's middle, counted from the point's. On the axis any azimuth will do.
    const double r_squared = local[0] * local[0] + local[1] * local[1];
    const bool on_axis = r_squared < smallest_normal<double>;
    const double r = std::sqrt(r_squared), over_r = normal_reciprocal(on_axis ? 1 : r);
    const Angle azimuth = on_axis ? Angle{1, 0} : Angle{local[0] * over_r, -local[1] * over_r};

    const auto [radial, azimuthal, axial] = in_cylinder<quantity>(radius * scale, r, local[2], azimuth);
    const double strength = quantity == CoilQuantity::Field ? current * scale : current;
    const double x = (radial * azimuth.cos + azimuthal * azimuth.sin) * strength;
    const double y = (azimuthal * azimuth.cos - radial * azimuth.sin) * strength;
    for (int i = 0; i < 3; ++i)
      sum[i] += static_cast<Real>(x * to_middle[i] + y * tangent[i] + (axial * strength) * axis[i]);
  }

  struct Cylindrical {
    double radial, azimuthal, axial;
  };

  /// H or A of a unit current, from lengths of at most about 1.
  template <CoilQuantity quantity>
  KOKKOS_FORCEINLINE_FUNCTION Cylindrical in_cylinder(double a, double r, double z, Angle azimuth) const {
    const double over_beta_squared = normal_reciprocal((a + r) * (a + r) + z * z);
    const double alpha_squared = ((a - r) * (a - r) + z * z) * over_beta_squared;
    constexpr double nan = not_a_number<double>;
    if (turns > 0 && alpha_squared <= on_arc_square) return {nan, nan, nan};
    const Angle middle = halved(azimuth);
    // The gap lies opposite the arc, and has the rest of a turn.
    const bool by_gap = quarter.sin > quarter.cos && alpha_squared > 0.25;
    const auto [cos_squared, sin_squared, sin_doubled] =
        arc_integrals<quantity, Real>(alpha_squared, by_gap ? Angle{-middle.sin, middle.cos} : middle,
                                      by_gap ? Angle{quarter.sin, quarter.cos} : quarter);
    const double loops = by_gap ? turns + 1 : turns;
    const double factor = (by_gap ? -a : a) * (std::numbers::inv_pi / 2) * std::sqrt(over_beta_squared);

    if constexpr (quantity == CoilQuantity::Field) {
      Kokkos::pair<double, double> whole{0.0, 0.0};
      if (loops != 0) whole = loop_field(a, loops, r, z);
      const double weight = factor * over_beta_squared;
      return {whole.first + weight * z * (cos_squared - sin_squared), weight * z * sin_doubled,
              whole.second + weight * ((a - r) * cos_squared + (a + r) * sin_squared)};
    } else {
      const double whole = loops != 0 ? loop_potential(a, loops, r, z) : 0;
      return {-factor * sin_doubled, whole + factor * (cos_squared - sin_squared), 0};
    }
  }

  /// Half an angle, up to a multiple of pi. Its tangent is sin / (1 + cos), and also (1 - cos) / sin.
  KOKKOS_FORCEINLINE_FUNCTION static Angle halved(Angle angle) {
    const double wide = 1 + Kokkos::abs(angle.cos);
    const double over_norm = Kokkos::rsqrt(wide * wide + angle.sin * angle.sin);
    return angle.cos < 0 ? Angle{angle.sin * over_norm, wide * over_norm}
                         : Angle{wide * over_norm, angle.sin * over_norm};
  }
};

}  // namespace trispike::detail::elliptic
TRISPIKE_PRECISE_END
