// Gauss-Legendre quadrature, on one panel or on panels that shrink towards a singularity.
#pragma once

#include <trispike/detail/elliptic/elementary.hpp>

TRISPIKE_PRECISE_BEGIN
namespace trispike::detail::elliptic {

/// Calls visit(x, weight) for the positive half of the rule of 16 points on [-1, 1].
template <class Visit>
KOKKOS_INLINE_FUNCTION void for_each_gauss_pair(Visit visit) {
  constexpr double nodes[] = {0.98940093499164993260, 0.94457502307323257608, 0.86563120238783174388,
                              0.75540440835500303390, 0.61787624440264374845, 0.45801677765722738634,
                              0.28160355077925891323, 0.09501250983763744019};
  constexpr double weights[] = {0.02715245941175409485, 0.06225352393864789286, 0.09515851168249278481,
                                0.12462897125553387205, 0.14959598881657673208, 0.16915651939500253819,
                                0.18260341504492358887, 0.18945061045506849629};
  TRISPIKE_NO_UNROLL
  for (int i = 0; i < 8; ++i) visit(nodes[i], weights[i]);
}

/// Calls visit(x, weight) for the nodes of a rule for the mean over [0, extent]. The integrand's
/// singularities must have no positive real part, and lie at least `reach` from 0.
///
/// Each panel takes the outer three quarters of what is left, until that is at most twice the reach. Every
/// panel's error is then of the order of 2.9^-32, or 2e-15.
template <class Visit>
KOKKOS_INLINE_FUNCTION void for_each_graded_node(double extent, double reach, Visit visit) {
  for (double high = 1; high > 0;) {
    const double low = high * extent / 2 > reach ? high / 4 : 0;
    const double middle = (high + low) / 2, half = (high - low) / 2;
    for_each_gauss_pair([&](double x, double weight) {
      TRISPIKE_NO_UNROLL
      for (int side = -1; side <= 1; side += 2) visit((middle + side * x * half) * extent, weight * half);
    });
    high = low;
  }
}

}  // namespace trispike::detail::elliptic
TRISPIKE_PRECISE_END
