// One partition in a GPU's lean stage: Thomas's sweep with a spike, under the certificate.
#pragma once

#include <trispike/detail/algebra/certified_merge.hpp>
#include <trispike/detail/algebra/periodic_padding.hpp>

namespace trispike::detail {

/// Leaves x[k] = y[k] + w[k] x_before - upper[k] x[k+1]. Putting each row into the one before it
/// gives the first unknown as a sum over the rows, whose weights are products of `upper`; so the tip
/// needs no sweep back.
///
/// In the diffusion form the rows hold G[k-1], H[k] and G[k]. Its pivots are rebuilt from the slack, as in
/// Diffusion, and subtract nothing.
template <class V, int M, bool IsDiffusion>
class LeanPartition {
  using R = RealOf<V>;

 public:
  using Merge = std::conditional_t<IsDiffusion, CertifiedDiffusionMerge<V>, CertifiedMerge<V>>;
  using Tip = typename Merge::Tip;

  /// `rhs_size` gets the sum of |y|. With `HasCorners`, the tip's `last` is the last real unknown, and the
  /// rows after that must be those of PeriodicPadding.
  template <bool HasCorners>
  TRISPIKE_INLINE Tip reduce(const Rows<V, M>& rows, const Column<V, M>& f, R& rhs_size) {
    const V zero = constant<V>(0), one = constant<V>(1);
    Certificate<V, M> certificate;
    Least<R> least_entry;
    V y = zero, w = one, upper = zero, slack = zero, weight = one;
    Tip tip{};
    tip.last.before = one;
    rhs_size = 0;
    TRISPIKE_UNROLL
    for (int k = 0; k < M; ++k) {
      const ThomasRow<V> row =
          IsDiffusion
              ? ThomasRow<V>(-rows.a[k], mul_add(rows.a[k], V(slack + w), rows.b[k]) + rows.c[k], -rows.c[k])
              : ThomasRow<V>(rows.a[k], rows.b[k], rows.c[k], upper);
      forward_step(row.inverse, row.lower, f.at[k], y, rhs_size);
      y_[k] = y;
      w_[k] = w = k == 0 ? V(-row.lower) : times(V(-row.lower), w);
      upper_[k] = upper = row.upper;
      tip.rhs.upper = mul_add(weight, y, tip.rhs.upper);
      tip.first.before = mul_add(weight, w, tip.first.before);
      if constexpr (IsDiffusion) {
        slack = mul_add(V(-row.lower), slack, times(row.inverse, rows.b[k]));
        tip.slack.upper = mul_add(weight, slack, tip.slack.upper);
        for (const V& entry : {rows.a[k], rows.b[k], rows.c[k]}) least_entry.see(real_part(entry) + R(0));
        certificate.see_pivot(row);
      } else {
        certificate.see(row, w, weight);
      }
      weight = times(V(-upper), weight);
      if (HasCorners ? k < rows.count : k + 1 == M) {
        tip.rhs.lower = y;
        tip.last = {w, -upper};
        if constexpr (IsDiffusion) {
          tip.slack.lower = slack;
        } else {
          tip.first_bound = certificate.first_bound(), tip.last_bound = certificate.last_bound();
        }
      }
    }
    tip.first.after = weight;
    const bool holds =
        certificate.holds() && least_entry.value() >= 0 && rhs_size <= Limits<V>::max * scale_down_factor<V>;
    tip.rhs.upper = certified_if(holds, tip.rhs.upper);
    return tip;
  }

  /// Whether the first rows of a partition already fail the certificate. Its a[0] may be given as zero.
  template <int Few>
  TRISPIKE_INLINE static bool must_fail(const Rows<V, Few>& rows) {
    Certificate<V, M> certificate;
    V w = constant<V>(1), upper = constant<V>(0);
    TRISPIKE_UNROLL
    for (int k = 0; k < Few; ++k) {
      const ThomasRow<V> row(rows.a[k], rows.b[k], rows.c[k], upper);
      w = times(V(-row.lower), w), upper = row.upper;
      certificate.see(row, w, constant<V>(0));
    }
    return !certificate.holds();
  }

  /// The partition's unknowns. The sign of a neighbour that is zero depends on the tile's shape, and so on
  /// the rest of the batch. Adding zero makes that sign positive.
  TRISPIKE_INLINE Column<V, M> expand(const Neighbours<V>& neighbours) const {
    const V before = neighbours.before + constant<V>(0);
    V next = neighbours.after + constant<V>(0);
    Column<V, M> x;
    TRISPIKE_UNROLL
    for (int k = M - 1; k >= 0; --k)
      x.at[k] = next = mul_add(V(-upper_[k]), next, mul_add(w_[k], before, y_[k]));
    return x;
  }

  /// One of the 3 M numbers that expand() needs, for a caller that keeps it elsewhere in the meantime.
  TRISPIKE_INLINE V& kept(int index) {
    const int k = index % M;
    return index < M ? y_[k] : index < 2 * M ? w_[k] : upper_[k];
  }

 private:
  V y_[M], w_[M], upper_[M];
};

}  // namespace trispike::detail
