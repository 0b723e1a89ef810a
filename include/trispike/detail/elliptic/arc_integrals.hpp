// The integrals along an arc of less than one turn, from one run of Carlson's duplication.
//
// Let 2 t be the azimuth of the wire, counted from that of the point. In units of the beta of loop_field.hpp,
// the distance d between them has d^2 = alpha^2 cos^2 t + sin^2 t. The arc runs from t_1 = t_m - q to
// t_2 = t_m + q, so q is a quarter of its angle.
//
// The textbook subtracts incomplete integrals at the two ends, which cancels for a short arc, and divides by
// alpha^2, which cancels near the rest of the circle. Instead, the addition theorem moves the interval until
// it is centred on the farthest point of the circle. Its half then has an amplitude whose sine s and cosine c
// are, with S = d_1 + d_2 and W = alpha^2 cos t_1 cos t_2 + sin t_1 sin t_2,
//
//   s^2 = 2 sin^2 q (d_1 d_2 - W + 2 cos^2 q) / S^2,
//   c^2 = 2 cos^2 q (d_1 d_2 + W + 2 alpha^2 sin^2 q) / S^2.
//
// With delta^2 = c^2 + alpha^2 s^2, sigma = sin 2 q and V = alpha^2 cos t_1 cos t_2 - sin t_1 sin t_2,
//
//   integral of 1 / d          = 2 s RF(c^2, delta^2, 1),
//   integral of cos^2 t / d    = 2 s^3 RD(c^2, delta^2, 1) / 3 + 2 sigma cos^2 t_m / S,
//   integral of cos^2 t / d^3  = 2 s^3 RD(c^2, 1, delta^2) / 3 + sigma (d_1 d_2 + V) / (alpha^2 d_1 d_2 S),
//   integral of sin 2 t / d    = 2 sigma sin 2 t_m / S,   and of sin 2 t / d^3 that over d_1 d_2.
//
// Every term is positive. Where a sum with W or V would cancel, it is found from the difference, by
// (d_1 d_2)^2 = W^2 + alpha^2 sigma^2 = V^2 + alpha^2 sin^2 2 t_m.
#pragma once

#include <trispike/detail/elliptic/coil_element.hpp>
#include <trispike/detail/elliptic/duplication.hpp>

TRISPIKE_PRECISE_BEGIN
namespace trispike::detail::elliptic {

struct Angle {
  double cos;
  double sin;

  KOKKOS_FORCEINLINE_FUNCTION Angle doubled() const { return {(cos - sin) * (cos + sin), 2 * cos * sin}; }
};

/// Integrals over t. The power of d is 3 for the field, and 1 for the potential.
struct ArcIntegrals {
  double cos_squared;  ///< Of cos^2 t over that power
  double sin_squared;  ///< Of sin^2 t over that power
  double sin_doubled;  ///< Of sin 2 t over that power
};

/// A point within this squared distance of an arc, in units of beta, is on the wire. Turning the point into
/// the arc's frame moves it by nearly as much.
inline constexpr double on_arc_square = 0x1p-102;

/// The integrals to the precision of Real, for 0 <= q <= pi/2. They are NaN on the wire.
template <CoilQuantity quantity, class Real>
KOKKOS_FORCEINLINE_FUNCTION ArcIntegrals arc_integrals(double alpha_squared, Angle middle, Angle q) {
  const Angle first{middle.cos * q.cos + middle.sin * q.sin, middle.sin * q.cos - middle.cos * q.sin};
  const Angle last{middle.cos * q.cos - middle.sin * q.sin, middle.sin * q.cos + middle.cos * q.sin};
  const double first_squared = alpha_squared * first.cos * first.cos + first.sin * first.sin;
  const double last_squared = alpha_squared * last.cos * last.cos + last.sin * last.sin;
  const double cosines = alpha_squared * first.cos * last.cos, sines = first.sin * last.sin;
  // If sin t changes its sign, the arc passes the nearest point of the circle.
  const double gap_squared = sines < 0 ? alpha_squared : smaller(first_squared, last_squared);
  constexpr double nan = not_a_number<double>;
  if (!(gap_squared > on_arc_square)) return {nan, nan, nan};

  const double d_first = std::sqrt(first_squared), d_last = std::sqrt(last_squared);
  const double product = d_first * d_last, over_S = normal_reciprocal(d_first + d_last);
  const double sigma = q.doubled().sin, middle_sine = middle.doubled().sin;
  const double W = cosines + sines;
  const double wide = product + Kokkos::abs(W);
  const double narrow = alpha_squared * sigma * sigma * normal_reciprocal(wide);
  const double s = q.sin * over_S * std::sqrt(2 * (W < 0 ? wide : narrow) + 4 * q.cos * q.cos);
  const double c =
      q.cos * over_S * std::sqrt(2 * (W < 0 ? narrow : wide) + 4 * alpha_squared * q.sin * q.sin);
  const double delta = std::sqrt(c * c + alpha_squared * s * s);
  const double rd_factor = (2.0 / 3) * s * s * s, chord = sigma * over_S;

  if constexpr (quantity == CoilQuantity::Field) {
    const auto [rf, rd] = duplicate<Real, Companion::RD>(c, 1, delta);
    const double V = cosines - sines, sum = product + Kokkos::abs(V);
    const double over_product = normal_reciprocal(product);
    const double quotient =
        (V < 0 ? middle_sine * middle_sine : sum) * normal_reciprocal(V < 0 ? sum : alpha_squared);
    const double cos_squared = rd_factor * rd + chord * over_product * quotient;
    return {cos_squared, 2 * s * rf - alpha_squared * cos_squared, 2 * chord * over_product * middle_sine};
  } else {
    const auto [rf, rd] = duplicate<Real, Companion::RD>(c, delta, 1);
    const double cos_squared = rd_factor * rd + 2 * chord * middle.cos * middle.cos;
    return {cos_squared, 2 * s * rf - cos_squared, 2 * chord * middle_sine};
  }
}

}  // namespace trispike::detail::elliptic
TRISPIKE_PRECISE_END
