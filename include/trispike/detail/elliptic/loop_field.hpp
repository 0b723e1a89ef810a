// The field of a current loop of radius a at (r, z). With the distances to the nearest and the farthest
// point of the wire,
//
//   alpha^2 = (a - r)^2 + z^2,   beta^2 = (a + r)^2 + z^2,   x = alpha^2 / beta^2 = 1 - m,
//
// and  D = (K - E) / m,  G = ((2 - m) E - 2 (1 - m) K) / m^2,
//
//   H_r = C 2 G (r / beta) z / alpha^2,
//   H_z = C (2 G (r / beta) (a - r) / alpha^2 + D / beta),    C = (2 I / pi) a^2 / beta^2.
//
// The differences in D and G cancel near the axis and far away, so each has its own fit:
// a logarithmic form near the wire and a polynomial in m elsewhere.
#pragma once

#include <trispike/detail/elliptic/log_form.hpp>
#include <trispike/detail/elliptic/loop_field_fits.hpp>

TRISPIKE_PRECISE_BEGIN
namespace trispike::detail::elliptic {

template <class Real>
struct LoopIntegrals {
  Real D;
  Real G;
};

/// m and x = 1 - m are both given, because neither can be had accurately from the other when it is small.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION LoopIntegrals<Real> loop_integrals(Real m, Real x) {
  if (x >= loop_split) return {loop_d(m), loop_g(m)};
  // Where x underflows, G is 1 and the field's term in D is negligible.
  const Real L = -logarithm(Kokkos::max(x, Real(smallest_normal<Real>)));
  return {L / 2 + ((log_4<Real> - 1) + loop_d_remainder(x, L)), 1 + loop_g_remainder(x, L)};
}

/// {H_r, H_z}.
template <class Real>
KOKKOS_INLINE_FUNCTION Kokkos::pair<Real, Real> loop_field(Real a, Real current, Real r, Real z) {
  const Real height = Kokkos::abs(z);
  if (!(a > 0 && a < infinity<Real> && r >= 0 && height >= 0)) {
    return {Real(not_a_number<Real>), Real(not_a_number<Real>)};
  }
  if (r == infinity<Real> || height == infinity<Real>) return {0 * current, 0 * current};

  // Lengths named near_* and far_* are in units of about alpha and about beta.
  const Real near_scale = unit_scale(Kokkos::max(Kokkos::abs(a - r), height));
  const Real near_gap = (a - r) * near_scale;
  const Real near_z = z * near_scale;
  const Real near_alpha_squared = near_gap * near_gap + near_z * near_z;
  const Real far_scale = unit_scale(Kokkos::max(Kokkos::max(a, r), height));
  const Real far_a = a * far_scale;
  const Real far_r = r * far_scale;
  const Real far_z = z * far_scale;
  const Real far_beta_squared = (far_a + far_r) * (far_a + far_r) + far_z * far_z;

  const Real scale_ratio = divide(far_scale, near_scale);
  const auto [D, G] =
      loop_integrals(divide(4 * far_a * far_r, far_beta_squared),
                     divide(near_alpha_squared, far_beta_squared) * scale_ratio * scale_ratio);

  // On the wire this is infinite, and its products with near_gap = near_z = 0 are NaN.
  const Real circulation = divide(2 * G * far_r, near_alpha_squared);
  const Real strength = divide(far_a, far_beta_squared * square_root(far_beta_squared) * half_pi<Real>);
  // The small factor far_a is applied once before the scales and once after, lest its square underflow.
  const Real radial = strength * circulation * near_z * near_scale;
  const Real axial = strength * circulation * near_gap * near_scale + strength * D * far_scale;
  return {radial * far_a * current, axial * far_a * current};
}

}  // namespace trispike::detail::elliptic
TRISPIKE_PRECISE_END
