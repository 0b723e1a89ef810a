// Thomas's sweep down a whole chain of the diffusion form, whose rows hold G[k-1], H[k] and G[k].
#pragma once

#include <trispike/detail/algebra/certificate.hpp>

namespace trispike::detail {

/// The roundings of a running sum add up. Beyond this many terms, the diffusion form takes the tree of the
/// general stage, whose error grows only with their logarithm.
inline constexpr int most_diffusion_terms = 32;

/// The state of the sweep. It carries the slack, 1 + upper, so that nothing is subtracted.
template <class V>
struct DiffusionChain {
  using R = RealOf<V>;

  V slack = constant<V>(0);
  R terms{0};  ///< The effective number of terms in the latest row's running sum
  R least_entry{0}, most_terms{0};

  TRISPIKE_INLINE ThomasRow<V> next(const V& a, const V& b, const V& c, Certificate<V>& guard) {
    const V row_sum = mul_add(a, slack, b);
    const ThomasRow<V> row(-a, row_sum + c, -c);
    slack = times(row.inverse, row_sum);
    least_entry = smaller(smaller(least_entry, real_part(b)), smaller(real_part(a), real_part(c)));
    terms = mul_add(magnitude(row.upper), terms, R(1));
    most_terms = larger(terms, most_terms);
    guard.see_pivot(row);
    return row;
  }

  /// Makes the certificate fail if a G or an H was negative, or if a running sum had too many terms.
  TRISPIKE_INLINE void conclude(Certificate<V>& guard) const {
    guard.require(both(R(0) <= least_entry, most_terms <= R(most_diffusion_terms)));
  }
};

}  // namespace trispike::detail
