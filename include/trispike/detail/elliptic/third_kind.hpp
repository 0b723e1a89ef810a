// The complete integral of the third kind. Most arguments take a fixed number of Landen steps in double; the
// others take the iteration of landen.hpp, in wider arithmetic.
//
// Let m_j and g_j be the arithmetic and geometric means from 1 and kc, p = 1 - nu, q_0 = sqrt p and
// q_(j+1) = (q_j + m_j g_j / q_j) / 2. Write R_j for the mean of q_j t^2 / (t^2 + q_j^2) under the measure
// dt / sqrt((t^2 + m_j^2) (t^2 + g_j^2)), whose total is K at every step. Then
//
//   Pi = K (1 + kc + R_1 nu rho / q_0) / (p + kc),   rho = (kc - p) / (kc + p),
//   R_j = R_(j+1) + w_j (q_j - (3 - 2 w_j) R_(j+1)),   w_j = m_j g_j / (q_j^2 + m_j g_j).
//
// The recurrence runs backwards, and only its changes to the last mean are summed. So few roundings reach the
// result, and only the final quotient needs more digits than a double has.
#pragma once

#include <trispike/detail/elliptic/landen.hpp>

TRISPIKE_PRECISE_BEGIN
namespace trispike::detail::elliptic {

/// The fixed steps serve each kc and nu from these values up to 1.
inline constexpr double least_fixed_complement = 0x1p-6, least_fixed_characteristic = -0x1p100;

/// sqrt x to the precision of Real or better, for a normal x. For float, a GPU needs one step
/// of Newton's method.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION double root_for(double x) {
  if constexpr (std::is_same_v<Real, float> && has_fast_rsqrt) {
    const double over_root = rough_rsqrt(x), root = x * over_root;
    return root + (x - root * root) * (0.5 * over_root);
  } else {
    return std::sqrt(x);
  }
}

/// Pi to the precision of Real, for kc and nu in those ranges.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION double third_kind_in_fixed_steps(double kc, double nu) {
  // These steps leave x = 1 - g^2 / m^2 below 0.013 for float, and 1.1e-5 for double.
  constexpr int steps = std::is_same_v<Real, float> ? 2 : 3;
  const double p = 1 - nu, over_root = Kokkos::rsqrt(p), over_sum = normal_reciprocal(p + kc);
  double m = 0.5 + 0.5 * kc, product = kc, half_gap = 0, over_q = 2 * (p * over_root) * over_sum;
  double w[steps], w_times_q[steps];
  TRISPIKE_UNROLL
  for (int j = 0; j < steps; ++j) {
    const double g = root_for<Real>(product);
    product = m * g;
    half_gap = 0.5 * (m - g);
    m -= half_gap;
    const double ratio = product * over_q;
    w_times_q[j] = ratio * normal_reciprocal(1 + ratio * over_q);
    w[j] = w_times_q[j] * over_q;
    over_q = 2 * (over_q - over_q * w[j]);
  }

  // Series in x stand for the remaining steps. With mu^2 the mean of m^2 and g^2, and tau = mu / (mu + q),
  // R = mu (1 - tau) (1 + x^2 (1 + x) (2 tau^2 + tau - 3) / 64).
  const double over_m = normal_reciprocal(m), relative_gap = half_gap * over_m,
               x = relative_gap * relative_gap;
  const double mu_change = m * x * polynomial(x, -1.0 / 4, -1.0 / 32, -1.0 / 128), mu = m + mu_change;
  const double rest = normal_reciprocal(1 + mu * over_q), tau = mu * over_q * rest;
  const double correction = x * x * polynomial(x, 1.0 / 64, 1.0 / 64) * polynomial(tau, -3.0, 1.0, 2.0);
  double change = mu_change + mu * (rest * correction - tau);
  TRISPIKE_UNROLL
  for (int j = steps - 1; j >= 0; --j) change += w_times_q[j] - w[j] * (3 - 2 * w[j]) * (m + change);

  // |rho| = 1 - 2 min(p, kc) / (p + kc), which rounds little where p is far from kc.
  const double signed_nu = p < kc ? nu : -nu;
  const double weight = (signed_nu - signed_nu * (2 * smaller(p, kc) * over_sum)) * over_root;
  const double excess = half_pi_tail + half_pi<double> * x * polynomial(x, 1.0 / 4, 9.0 / 64, 25.0 / 256);
  const double small_terms = kc + change * weight, over_divisor = over_m * over_sum;
  if constexpr (std::is_same_v<Real, float>) {
    return (half_pi<double> + excess) * (m * weight + (1 + small_terms)) * over_divisor;
  } else {
    TRISPIKE_KEEP_ORDER
    // The quotient is corrected by the remainder of the division, from an exact numerator and divisor.
    const DoubleWord numerator = exact_product(m, weight) + exact_sum(1, small_terms);
    const DoubleWord exact_p = exact_sum(1, -nu), sum = exact_sum(exact_p.value, kc);
    const double quotient = numerator.value * over_divisor;
    const DoubleWord times_m = exact_product(quotient, m);
    const double remainder = std::fma(-times_m.value, sum.value, numerator.value) + numerator.error -
                             times_m.error * sum.value - times_m.value * (exact_p.error + sum.error);
    return std::fma(quotient, half_pi<double>,
                    quotient * excess + remainder * over_divisor * half_pi<double>);
  }
}

/// Pi where `modulus` is k or kc; complement(modulus) gives kc in the arithmetic of its argument.
template <class Real, class Complement>
KOKKOS_INLINE_FUNCTION Real third_kind(Real modulus, Real singular_modulus, Real nu, Complement complement) {
  const Real size = Kokkos::abs(modulus);
  if (!(size <= 1 && nu <= 1)) return not_a_number<Real>;
  if (size == singular_modulus || nu == 1) return infinity<Real>;
  const double kc = complement(double{size});
  if (!unlikely_branch(kc < least_fixed_complement || nu < least_fixed_characteristic))
    return static_cast<Real>(third_kind_in_fixed_steps<Real>(kc, nu));
  if (nu == -infinity<Real>) return 0;
  return in_wide_arithmetic<Real>([=](auto one) {
    using Wide = decltype(one);
    return landen<Real>(complement(Wide(size)), one - Wide(nu), one, one);
  });
}

template <class Real>
KOKKOS_INLINE_FUNCTION Real third_kind_of_modulus(Real k, Real nu) {
  return third_kind(k, Real(1), nu, [](auto size) {
    using Kokkos::sqrt;
    const decltype(size) one(1);
    return sqrt((one - size) * (one + size));
  });
}

template <class Real>
KOKKOS_INLINE_FUNCTION Real third_kind_of_complement(Real kc, Real nu) {
  return third_kind(kc, Real(0), nu, [](auto size) { return size; });
}

/// Pi of the parameter m <= 1, for nu <= 1. For m < 0, kc can be so large that the iteration would overflow,
/// and exchanging the sine and the cosine gives cel(1 / kc, 1 / p, 1 / p, 1 / p) / kc instead.
template <class Real>
KOKKOS_INLINE_FUNCTION double third_kind_of_parameter(double m, double nu) {
  if (m == 1 || nu == 1) return infinity<double>;
  if (nu == -infinity<double>) return 0;
  return in_wide_arithmetic<Real, double>([=](auto one) {
    using Kokkos::sqrt;
    using Wide = decltype(one);
    const Wide kc = sqrt(one - Wide(m)), p = one - Wide(nu);
    const Wide weight = m < 0 ? one / p : one;
    return landen<Real>(m < 0 ? one / kc : kc, m < 0 ? weight : p, weight, weight) / (m < 0 ? kc : one);
  });
}

}  // namespace trispike::detail::elliptic
TRISPIKE_PRECISE_END
