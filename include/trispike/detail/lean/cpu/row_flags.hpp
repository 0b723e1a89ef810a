// What the levels above a tile must know of its rows, as RowLeaves finds it from scaled rows.
#pragma once

#include <trispike/detail/algebra/rows.hpp>

namespace trispike::detail {

/// Gathers the flags of a block row by row, while the sweep waits for its divisions. Rows that pass the guard
/// are of moderate size, so they need none of RowScales's care for extreme ones.
template <class V, int M>
class RowFlags {
  using R = RealOf<V>;
  using Flags = FlagsOf<V>;

 public:
  /// A block's rows come first. Each column that shares them then has its turn.
  TRISPIKE_HOST_INLINE void see_row(const Rows<V, M>& rows, int k) {
    if (k == 0) is_dominant_ = MaskOf<V>(true);
    scales_.at[k] = scale_for(exponent_of_row(rows, k), R(0));
    is_dominant_ = is_dominant_ && is_dominant(rows, k);
  }
  TRISPIKE_HOST_INLINE void see_rhs(const V& f, int k) {
    total_ = add_magnitude(f, scales_.at[k], k == 0 ? R(0) : total_);
  }

  /// Ends a column's turn at the first `count` rows of a block.
  TRISPIKE_HOST_INLINE void add_to(Flags& flags, const Rows<V, M>& rows, int count) const {
    Flags own = flag_if(R(0) < rows.count, Flag::RealRows) | flag_if(!is_dominant_, Flag::NotDominant);
    if (!all(has(flags, Flag::NonzeroRowSum))) {
      R sum(0);
      for (int k = 0; k < count; ++k) {
        const R of_row = scales_.at[k] * magnitude(V(rows.a[k] + rows.b[k] + rows.c[k]));
        sum = larger(sum, select(R(k) < rows.count, of_row, R(0)));
      }
      own = own | flag_if(sum > R(least_row_sum<V>), Flag::NonzeroRowSum);
    }
    flags =
        joined(flags, own | rhs_size_flag(total_) |
                          flag_if(!(total_ <= R(Limits<V>::max * scale_down_factor<V>)), Flag::ScaledDown));
  }

 private:
  Column<R, M> scales_{};
  R total_{0};
  MaskOf<V> is_dominant_{true};
};

/// For a sweep that needs no flags.
struct NoRowFlags {
  TRISPIKE_HOST_INLINE static void see_row(const auto&... /*row*/) {}
  TRISPIKE_HOST_INLINE static void see_rhs(const auto&... /*row*/) {}
  TRISPIKE_HOST_INLINE static void add_to(const auto&... /*block*/) {}
};

}  // namespace trispike::detail
