// The field of a thin solenoid: a current sheet of radius a and length L, centred on z = 0.
//
// With n = I / L it is n along the axis inside the sheet, plus the fields of two discs with the magnetic
// charge density +n and -n that close its ends. Those two cancel at more than a length from the sheet, where
// the loop's field is integrated along z instead. Float is computed in double too.
#pragma once

#include <trispike/detail/elliptic/loop_quantities.hpp>
#include <trispike/detail/elliptic/quadrature.hpp>

TRISPIKE_PRECISE_BEGIN
namespace trispike::detail::elliptic {

template <class Wide>
struct DiscField {
  Wide radial;  ///< Equal to the vector potential of a unit current in the rim
  Wide axial;   ///< The solid angle over 4 pi
};

/// The solid angle of a disc over 4 pi, at a distance of a / ratio >= 3 a, from its multipoles:
/// the sum over n >= 1 of -binomial(-1/2, n) ratio^(2n) P_(2n-1)(cosine) / 2.
KOKKOS_INLINE_FUNCTION double distant_solid_angle(double ratio, double cosine) {
  double even = 1, odd = cosine, weight = 1, tail = 0;
  for (int n = 2; n <= 19; ++n) {
    even = ((4 * n - 5) * cosine * odd - (2 * n - 3) * even) / (2 * n - 2);
    odd = ((4 * n - 3) * cosine * even - (2 * n - 2) * odd) / (2 * n - 1);
    weight *= -ratio * ratio * (2 * n - 1) / (2 * n);
    tail += weight * odd;
  }
  return ratio * ratio * (cosine + tail) / 4;
}

template <class Number>
KOKKOS_FORCEINLINE_FUNCTION double sign_of(Number x) {
  const auto rounded = static_cast<double>(x);
  return rounded > 0 ? 1 : rounded < 0 ? -1 : 0;
}

/// 1 inside the infinite cylinder, 0 outside, and the mean on it.
KOKKOS_FORCEINLINE_FUNCTION double inside_cylinder(double a, double r) { return (1 + sign_of(a - r)) / 2; }

/// The field of a disc of unit charge density at `height` above it. With gamma = (a - r) / (a + r), it is
/// a cel(kc, 1, -1, 1) / (pi beta) outwards, and along the axis
/// sign(height) inside / 2 - a height cel(kc, gamma^2, 1, gamma) / (pi beta (a + r)).
template <class Wide>
KOKKOS_INLINE_FUNCTION DiscField<Wide> disc_field(double a, double r, Wide height) {
  const auto z = static_cast<double>(height);
  const double distance = std::hypot(r, z);
  if (distance / 3 >= a)
    return {Wide(loop_potential(a, 1, r, z)), Wide(distant_solid_angle(a / distance, z / distance))};

  const double scale = unit_scale(a);
  const Wide one(1), radius(a * scale), gap = radius - Wide(r * scale), sum = radius + Wide(r * scale);
  const Wide zeta = height * Wide(scale);
  const Wide beta = LoopGeometry<Wide>::norm(sum, zeta);
  // On the cylinder the square of a small height could underflow.
  const Wide alpha =
      r == a ? Wide(larger(Kokkos::abs(z) * scale, 0x1p-1000)) : LoopGeometry<Wide>::norm(gap, zeta);
  const Wide kc = alpha / beta;
  const Wide gamma = r == a ? one : gap / sum;  // cel(kc, 0, 1, 0) = cel(kc, 1, 1, 1).
  const Wide factor = radius / (beta * twice(Wide(half_pi<double>) + Wide(half_pi_tail)));
  return {r == 0 ? Wide(0) : factor * landen<Extended>(kc, one, Wide(-1), one),
          Wide(sign_of(z) * inside_cylinder(a, r) / 2) -
              factor * zeta / sum * landen<Extended>(kc, gamma * gamma, one, gamma)};
}

/// The mean of the loop's field over the length, by Gauss-Legendre quadrature. At a length from the sheet,
/// the error of 16 points is of the order of (2 + sqrt 5)^-32.
KOKKOS_INLINE_FUNCTION Kokkos::pair<double, double> distant_sheet_field(double a, double length,
                                                                        double current, double r, double z) {
  double radial = 0, axial = 0;
  for_each_gauss_pair([&](double node, double weight) {
    const double offset = node * (length / 2);
    const auto below = loop_field(a, current, r, z - offset), above = loop_field(a, current, r, z + offset);
    radial += weight * (below.first / 2 + above.first / 2);
    axial += weight * (below.second / 2 + above.second / 2);
  });
  return {radial, axial};
}

/// {H_r, H_z}.
template <class Real>
KOKKOS_INLINE_FUNCTION Kokkos::pair<double, double> sheet_field(double a, double length, double current,
                                                                double r, double z) {
  constexpr double nan = not_a_number<double>;
  if (!is_loop_domain(a, r, z) || !is_finite(length) || length < 0) return {nan, nan};
  const double overhang = larger(Kokkos::abs(z) - length / 2, 0.0);
  if (r == a && overhang == 0) return {nan, nan};
  // A field from so far away underflows, and the sums of lengths below could overflow.
  if (larger(r, overhang) > 0x1p1000 && larger(a, length) < 0x1p300) return {0 * current, 0 * current};
  if (std::hypot(a - r, overhang) >= length) return distant_sheet_field(a, length, current, r, z);

  return in_wide_arithmetic<Real, Kokkos::pair<double, double>>([=](auto one) {
    using Wide = decltype(one);
    const Wide over_top = Wide(z) - Wide(length / 2), over_bottom = Wide(z) + Wide(length / 2);
    const DiscField<Wide> top = disc_field(a, r, over_top), bottom = disc_field(a, r, over_bottom);
    const Wide inside((sign_of(over_bottom) - sign_of(over_top)) / 2 * inside_cylinder(a, r));
    return Kokkos::pair<double, double>{
        static_cast<double>(top.radial - bottom.radial) / length * current,
        static_cast<double>(inside + (top.axial - bottom.axial)) / length * current};
  });
}

}  // namespace trispike::detail::elliptic
TRISPIKE_PRECISE_END
