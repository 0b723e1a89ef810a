// The rows that pad a periodic system to whole tiles. The ring closes across them, so the padded run's `last`
// must still be the last real unknown, and its `after` the unknown that follows it in the ring. A run of
// nothing but padding is called transparent: first = after and last = before.
#pragma once

#include <trispike/detail/algebra/diffusion_merge.hpp>
#include <trispike/detail/algebra/givens_merge.hpp>
#include <trispike/detail/algebra/rows.hpp>

namespace trispike::detail {

template <class V, int M>
TRISPIKE_INLINE void set_padding(Rows<V, M>& rows, int a, int b, int c) {
  TRISPIKE_UNROLL
  for (int k = 0; k < M; ++k) {
    const MaskOf<V> real = CountOf<V>(k) < rows.count;
    rows.a[k] = select(real, rows.a[k], constant<V>(a));
    rows.b[k] = select(real, rows.b[k], constant<V>(b));
    rows.c[k] = select(real, rows.c[k], constant<V>(c));
  }
}

/// For SPIKE's tips, the padding rows are x[k] = x[k+1]. They couple the last real row to `after`, and are
/// dominant. correct_tip() then replaces the tip's `last` by the last real unknown, which the partition holds
/// in terms of its two neighbours.
template <class Merge, class V, int M>
struct PeriodicPadding {
  using Count = CountOf<V>;
  static constexpr bool diffusion = std::is_same_v<Merge, DiffusionMerge<V>>;

  TRISPIKE_INLINE static void pad(Rows<V, M>& rows) {
    set_padding(rows, 0, diffusion ? 0 : 1, diffusion ? 1 : -1);
  }

  template <class Partition>
  TRISPIKE_INLINE static void correct_tip(const Partition& partition, const Count& count,
                                          typename Merge::Tip& tip) {
    const V zero = constant<V>(0), one = constant<V>(1);
    take_last(partition.expand({zero, zero, zero, zero}), count, zero, tip.rhs.lower);
    take_last(partition.template expand<false>({one, zero, zero, zero}), count, one, tip.last.before);
    take_last(partition.template expand<false>({zero, zero, zero, one}), count, zero, tip.last.after);
    if constexpr (diffusion) take_last(partition.slack(), count, zero, tip.slack.lower);
  }

  TRISPIKE_INLINE static void correct_ends(const Count& /*count*/, Ends<V>& /*ends*/) {}

 private:
  TRISPIKE_INLINE static void take_last(const Column<V, M>& column, const Count& count, const V& if_none,
                                        V& last) {
    last = select(count <= Count(0), if_none, last);
    TRISPIKE_UNROLL
    for (int k = 0; k + 1 < M; ++k) last = select(equals(count, k + 1), column.at[k], last);
  }
};

/// Rotations need no diagonal entry, so the padding rows are x[k-1] = x[k+1], which carry both `last` and
/// `after` through. An odd number of such rows exchanges the two, and correct_ends() undoes that.
template <class V, int M>
struct PeriodicPadding<GivensMerge<V>, V, M> {
  static_assert(M % 2 == 0);
  using Count = CountOf<V>;
  static constexpr bool diffusion = false;

  TRISPIKE_INLINE static void pad(Rows<V, M>& rows) {
    set_padding(rows, 1, 0, -1);
    rows.pads_ring = true;
  }

  template <class Partition>
  TRISPIKE_INLINE static void correct_tip(const Partition& /*partition*/, const Count& count, Tip<V>& tip) {
    correct_ends(count, tip.upper);
    correct_ends(count, tip.lower);
  }

  TRISPIKE_INLINE static void correct_ends(const Count& count, Ends<V>& ends) {
    MaskOf<V> odd(false);
    TRISPIKE_UNROLL
    for (int k = 1; k < M; k += 2) odd = odd || equals(count, k);
    exchange_if(odd, ends.last, ends.after);
  }
};

template <class Merge>
inline constexpr bool rotates = false;
template <class V>
inline constexpr bool rotates<GivensMerge<V>> = true;

/// Merges would round the tips of padding too, in the same way at every level, so the error would grow with
/// the padding's length. A run of nothing but padding therefore enters a merge as the exact transparent tip.
template <class V>
TRISPIKE_INLINE void make_padding_exact(Tip<V>& tip, const FlagsOf<V>& flags) {
  const MaskOf<V> real = has(flags, Flag::RealRows);
  const auto set = [&](Ends<V>& row, int before, int first) {
    row = {select(real, row.before, constant<V>(before)), select(real, row.first, constant<V>(first)),
           select(real, row.last, constant<V>(-before)), select(real, row.after, constant<V>(-first))};
  };
  set(tip.upper, 0, 1);
  set(tip.lower, -1, 0);
}

}  // namespace trispike::detail
