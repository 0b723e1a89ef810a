// One loop of a coil, in any position, and its field at a point in Cartesian components.
//
// Let d lead from the centre to the point, n be the unit axis, z = n.d, U = d.d - a^2 and Q = d.d + a^2. The
// distances alpha and beta of loop_field.hpp have the mean square Q and the product sqrt P, where
// P = U^2 + 4 a^2 z^2. So their arithmetic-geometric mean M needs neither them nor r, if it iterates on the
// squares s and t of the two means:
//
//   s_1 = (Q + t_1) / 2,  t_1 = sqrt P;   t_(j+1) = sqrt(s_j t_j),  s_(j+1) = (s_j + t_j) / 4 + t_(j+1) / 2.
//
// Gauss's series for K - E becomes W = w_1 + w_2 + ..., with w_1 = 1 / (8 s_1) and
// w_(j+1) = w_j (s_j - t_j) / (8 s_(j+1)). Then
//
//   H = I a^2 / (M P) (z (1 - 2 Q W) d + (2 W (U d.d + 2 a^2 z^2) - U / 2) n),   A = 2 I a^2 (W / M) n x d.
//
// There is no division and no logarithm, and the axis is no special case. The terms cancel by a factor of
// log(a / alpha) near the wire, which is less than the a / alpha that the rounding of d costs there anyway.
#pragma once

#include <trispike/detail/elliptic/coil_element.hpp>
#include <trispike/detail/elliptic/coil_fits.hpp>

TRISPIKE_PRECISE_BEGIN
namespace trispike::detail::elliptic {

template <class Real>
struct GaussMean {
  Real over_M;
  Real W;
};

/// From s_1 >= t_1 > 0. Polynomials in 1 - t / s stand for all the steps after that has become small:
/// one step gets there for alpha > 0.11 beta, and two for alpha > 0.002 beta.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION GaussMean<Real> gauss_mean(Real s, Real t) {
  Real W = 0;
  Real numerator = Real(0.125);  // w_j s_j
  while (t < (1 - Real(gauss_tail_reach)) * s) {
    const Real product = s * t;
    const Real over_root = Kokkos::rsqrt(product);
    const Real term = numerator * (over_root * t) * over_root;
    W += term;
    numerator = term * (s - t) * Real(0.125);
    const Real next_t = product * over_root;
    s = ((s + t) * Real(0.5) + next_t) * Real(0.5);
    t = next_t;
  }
  const Real over_root = Kokkos::rsqrt(s);
  const Real over_s = over_root * over_root;
  const Real m = (s - t) * over_s;
  return {over_root * gauss_tail_mean(m), W + numerator * over_s * gauss_tail_sum(m)};
}

/// A loop as the kernel keeps it. Lengths and the axis are scaled by powers of two, which rounds nothing, so
/// that U and z are exactly 0 on the wire where the inputs allow it.
template <class Real>
struct alignas(2 * sizeof(Real)) CoilLoop {
  Vector3<Real> centre;  ///< Times `scale`
  Real scale;            ///< Near 1 / a
  Vector3<Real> axis;    ///< Of a length near 1
  Real radius_squared;   ///< Of the scaled radius
  Real height_factor;    ///< 4 a^2 / axis.axis
  Real strength;         ///< The constant factor of H or A; NaN if the loop is not valid

  template <CoilQuantity quantity>
  KOKKOS_INLINE_FUNCTION static CoilLoop make(const Vector3<Real>& middle, const Vector3<Real>& direction,
                                              Real radius, Real current) {
    const Real factor = unit_scale(radius);
    const Vector3<Real> n = scaled(direction, unit_scale(direction));
    const Real n_squared = dot(n, n), a_squared = (radius * factor) * (radius * factor);
    const bool valid =
        radius > 0 && is_finite(radius) && n_squared > 0 && is_finite(n_squared) && is_finite(current);
    const Real constant =
        divide(a_squared, square_root(n_squared)) * current * (quantity == CoilQuantity::Field ? factor : 2);
    return {scaled(middle, factor),
            factor,
            n,
            a_squared,
            divide(4 * a_squared, n_squared),
            valid ? constant : not_a_number<Real>};
  }

  template <CoilQuantity quantity>
  KOKKOS_FORCEINLINE_FUNCTION void add_to(const Vector3<Real>& point, Vector3<Real>& sum) const {
    Vector3<Real> d;
    for (int i = 0; i < 3; ++i) d[i] = point[i] * scale - centre[i];
    Real a_squared = radius_squared, z_factor = height_factor, constant = strength;
    Real distance_squared = dot(d, d);
    if (distance_squared > distant_square<Real>) {
      // Lengths are measured in units of about the distance instead.
      const Real shrink = unit_scale(d);
      for (int i = 0; i < 3; ++i) d[i] *= shrink;
      a_squared *= shrink * shrink;
      z_factor *= shrink * shrink;
      constant = constant * shrink * shrink * (quantity == CoilQuantity::Field ? shrink : 1);
      distance_squared = dot(d, d);
    }
    const Vector3<Real>& n = axis;
    const Real z = dot(d, n);
    const Real U = distance_squared - a_squared, Q = distance_squared + a_squared;
    const Real height_term = z_factor * z * z;
    const Real P = U * U + height_term;
    // P is 0 on the wire. NaN ends the iteration at once.
    const Real over_product = Kokkos::rsqrt(P >= smallest_normal<Real> ? P : not_a_number<Real>);
    const Real product = P * over_product;
    const auto [over_M, W] = gauss_mean((Q + product) * Real(0.5), product);

    if constexpr (quantity == CoilQuantity::Field) {
      const Real twice_W = 2 * W, factor = over_M * over_product * over_product;
      const Real along_d = z * (1 - Q * twice_W) * factor * constant;
      const Real along_n =
          (U * (twice_W * distance_squared - Real(0.5)) + W * height_term) * factor * constant;
      for (int i = 0; i < 3; ++i) sum[i] = (sum[i] + along_d * d[i]) + along_n * n[i];
    } else {
      const Real factor = constant * (W * over_M);
      sum[0] += factor * (n[1] * d[2] - n[2] * d[1]);
      sum[1] += factor * (n[2] * d[0] - n[0] * d[2]);
      sum[2] += factor * (n[0] * d[1] - n[1] * d[0]);
    }
  }
};

}  // namespace trispike::detail::elliptic
TRISPIKE_PRECISE_END
