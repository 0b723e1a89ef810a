// The flux, vector potential, field gradient and force of a current loop, in the notation of
// loop_field.hpp. Each is a product of ratios of lengths, so nothing cancels near the axis or far away.
// Float is computed in double too.
#pragma once

#include <trispike/detail/elliptic/landen.hpp>
#include <trispike/detail/elliptic/loop_field.hpp>

TRISPIKE_PRECISE_BEGIN
namespace trispike::detail::elliptic {

KOKKOS_FORCEINLINE_FUNCTION bool is_loop_domain(double a, double r, double z) {
  return a > 0 && a < infinity<double> && r >= 0 && !is_nan(z);
}

/// The lengths around a loop, off the wire and at a finite distance, in the arithmetic of Number.
template <class Number>
struct LoopGeometry {
  double near_scale, far_scale;  ///< Powers of two near 1 / alpha and 1 / beta
  Number near_alpha, far_beta;   ///< alpha near_scale and beta far_scale
  Number u, v;                   ///< (a - r) / alpha and z / alpha
  Number sigma, rho, kappa;      ///< a / beta, r / beta and alpha / beta

  KOKKOS_FORCEINLINE_FUNCTION LoopGeometry(double a, double r, double z)
      : near_scale(unit_scale(larger(Kokkos::abs(a - r), Kokkos::abs(z)))),
        far_scale(unit_scale(larger(larger(a, r), Kokkos::abs(z)))),
        near_alpha(norm((Number(a) - Number(r)) * Number(near_scale), Number(z * near_scale))),
        far_beta(norm(Number(a * far_scale) + Number(r * far_scale), Number(z * far_scale))),
        u((Number(a) - Number(r)) * Number(near_scale) / near_alpha),
        v(Number(z * near_scale) / near_alpha),
        sigma(Number(a * far_scale) / far_beta),
        rho(Number(r * far_scale) / far_beta),
        kappa(near_alpha / far_beta * Number(far_scale / near_scale)) {}

  KOKKOS_FORCEINLINE_FUNCTION static Number norm(Number x, Number y) {
    using Kokkos::sqrt;
    return sqrt(x * x + y * y);
  }

  KOKKOS_FORCEINLINE_FUNCTION LoopIntegrals<double> integrals() const {
    return loop_integrals(static_cast<double>(twice(twice(sigma * rho))), static_cast<double>(kappa * kappa));
  }
};

/// The flux of a unit current over r sigma^2 rho. Landen's transformation turns the textbook flux into
/// (alpha + beta) m1 D(m1), with sqrt m1 = 4 a r / (alpha + beta)^2 and 1 - m1 = 4 kappa / (1 + kappa)^2.
KOKKOS_INLINE_FUNCTION double reduced_flux(const LoopGeometry<double>& at) {
  const double sum = 1 + at.kappa;
  const double k1 = 4 * at.sigma * at.rho / (sum * sum);
  const double x1 = 4 * at.kappa / (sum * sum);
  if (x1 < 0x1p-1000) {
    // kappa may have underflowed, so D = log(4 / sqrt x1) - 1 takes the logarithm of each of its factors.
    const double log_kappa =
        std::log(at.near_alpha / at.far_beta) + (std::log(at.far_scale) - std::log(at.near_scale));
    return 16 * (std::numbers::ln2 - 1 - log_kappa / 2);
  }
  return 16 * loop_integrals(k1 * k1, x1).D / (sum * sum * sum);
}

KOKKOS_INLINE_FUNCTION double loop_flux(double a, double current, double r, double z) {
  if (!is_loop_domain(a, r, z) || (r == a && z == 0)) return not_a_number<double>;
  if (!is_finite(r) || !is_finite(z)) return 0 * current;
  const LoopGeometry<double> at(a, r, z);
  // The flux is symmetric in a and r. Written so, its bits are too.
  const double ratio = at.sigma * at.rho;
  return reduced_flux(at) * (larger(at.sigma, at.rho) * smaller(a, r)) * ratio * current;
}

KOKKOS_INLINE_FUNCTION double mutual_inductance(double a, double r, double z) {
  return is_loop_domain(r, a, z) ? loop_flux(a, 1, r, z) : not_a_number<double>;
}

/// The flux over 2 pi r.
KOKKOS_INLINE_FUNCTION double loop_potential(double a, double current, double r, double z) {
  if (!is_loop_domain(a, r, z) || (r == a && z == 0)) return not_a_number<double>;
  if (!is_finite(r) || !is_finite(z)) return 0 * current;
  const LoopGeometry<double> at(a, r, z);
  return reduced_flux(at) * (std::numbers::inv_pi / 2) * at.sigma * at.sigma * at.rho * current;
}

/// The axial force on the loop (r, z), which is -2 pi r I2 H_r = -8 I1 I2 G sigma^2 rho^2 v / kappa.
template <class Real>
KOKKOS_INLINE_FUNCTION double loop_force(double a, double first_current, double r, double second_current,
                                         double z) {
  if (!is_loop_domain(a, r, z) || !is_loop_domain(r, a, z) || (r == a && z == 0)) return not_a_number<double>;
  if (!is_finite(z)) return 0 * first_current * second_current;
  return in_wide_arithmetic<Real, double>([=](auto one) {
    using Wide = decltype(one);
    const LoopGeometry<Wide> at(a, r, z);
    const Wide ratio = at.sigma * at.rho;
    const Wide shape = Wide(-8 * at.integrals().G) * ratio * ratio * at.v * at.far_beta / at.near_alpha;
    // The scales are applied as two roots, since their quotient alone can overflow.
    const double root = std::sqrt(at.near_scale) / std::sqrt(at.far_scale);
    const double factor = root < 0x1p500 ? at.near_scale / at.far_scale : root;
    return static_cast<double>(shape) * factor * first_current * second_current * (root < 0x1p500 ? 1 : root);
  });
}

/// {dH_r/dr, dH_r/dz, dH_z/dz}. From dD/dm = G / (2 x) and m dG/dm = 3 D / 2 - 2 G, with
/// P = (2 I / pi) sigma^2 / alpha^2 and B = kappa^2 (G - 3 D),
///
///   dH_r/dz = 2 P rho (G (u^2 - v^2) + B v^2),
///   dH_z/dz = P v (2 rho u (B - 2 G) - kappa (3 D kappa^2 + 4 G sigma rho)),
///   dH_r/dr = -dH_z/dz - H_r / r,   H_r / r = 2 P G v kappa.
///
/// These terms cancel to about a quarter, so they are summed in wide arithmetic.
template <class Real>
KOKKOS_INLINE_FUNCTION Kokkos::Array<double, 3> loop_gradient(double a, double current, double r, double z) {
  constexpr double nan = not_a_number<double>;
  if (!is_loop_domain(a, r, z) || (r == a && z == 0)) return {nan, nan, nan};
  if (!is_finite(r) || !is_finite(z)) return {0 * current, 0 * current, 0 * current};
  return in_wide_arithmetic<Real, Kokkos::Array<double, 3>>([=](auto one) {
    using Wide = decltype(one);
    const LoopGeometry<Wide> at(a, r, z);
    const auto integrals = at.integrals();
    const Wide G(integrals.G), three_D = Wide(3) * Wide(integrals.D);
    const Wide u = at.u, v = at.v, kappa = at.kappa;
    const Wide B = kappa * kappa * (G - three_D);
    const Wide cross = twice(at.rho) * (G * (u * u - v * v) + B * v * v);
    const Wide axial = v * (twice(at.rho) * u * (B - twice(G)) -
                            kappa * (three_D * kappa * kappa + twice(twice(G * at.sigma * at.rho))));
    const Wide radial = Wide(0) - axial - twice(G * v * kappa);

    const Wide quarter_turn = Wide(half_pi<double>) + Wide(half_pi_tail);
    const Wide ratio = at.sigma / at.near_alpha;
    // P is applied as two factors, since it can overflow or underflow where the result does not.
    const Wide root = ratio * Wide(at.near_scale);
    const Wide rest = root * Wide(current) / quarter_turn;
    return Kokkos::Array<double, 3>{static_cast<double>(radial * root * rest),
                                    static_cast<double>(cross * root * rest),
                                    static_cast<double>(axial * root * rest)};
  });
}

}  // namespace trispike::detail::elliptic
TRISPIKE_PRECISE_END
