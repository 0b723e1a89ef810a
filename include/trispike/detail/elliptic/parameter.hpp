// K and E of the parameter m = k^2, and their derivatives. Float is computed in double too.
#pragma once

#include <trispike/detail/elliptic/loop_field.hpp>

TRISPIKE_PRECISE_BEGIN
namespace trispike::detail::elliptic {

/// {K, E}. For m < 0, with x = 1 - m, they are K' / sqrt x and E' sqrt x, where K' and E' have kc^2 = 1 / x.
KOKKOS_INLINE_FUNCTION Kokkos::pair<double, double> kinds_of_parameter(double m) {
  if (m == -infinity<double>) return {0.0, double{infinity<double>}};
  const double x = 1 - m;
  const double stretch = m < 0 ? x : 1;
  const auto at = from_complementary_parameter(m < 0 ? 1 / stretch : x);
  const double root = std::sqrt(stretch);
  return {first_kind(at) / root, second_kind(at) * root};
}

KOKKOS_INLINE_FUNCTION double first_kind_of_parameter(double m) { return kinds_of_parameter(m).first; }

KOKKOS_INLINE_FUNCTION double second_kind_of_parameter(double m) { return kinds_of_parameter(m).second; }

/// dK/dk = k (D + k^2 G / kc^2), with the D and G of loop_field.hpp. No term cancels.
KOKKOS_INLINE_FUNCTION double first_kind_derivative(double k) {
  if (!(Kokkos::abs(k) <= 1)) return not_a_number<double>;
  const double x = (1 - k) * (1 + k);
  if (x == 0) return k * infinity<double>;
  const auto [D, G] = loop_integrals(k * k, x);
  return k * (D + k * k * G / x);
}

/// dE/dk = -k D.
KOKKOS_INLINE_FUNCTION double second_kind_derivative(double k) {
  if (!(Kokkos::abs(k) <= 1)) return not_a_number<double>;
  const double x = (1 - k) * (1 + k);
  if (x == 0) return -k * infinity<double>;
  return -k * loop_integrals(k * k, x).D;
}

}  // namespace trispike::detail::elliptic
TRISPIKE_PRECISE_END
