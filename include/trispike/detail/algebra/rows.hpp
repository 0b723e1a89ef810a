// A partition's rows, and their scaling by powers of two.
#pragma once

#include <trispike/detail/core/flags.hpp>

namespace trispike::detail {

/// Row k is a[k] x[k-1] + b[k] x[k] + c[k] x[k+1]. Rows from `count` on are identity rows that pad.
template <class V, int M>
struct Rows {
  V a[M], b[M], c[M];
  CountOf<V> count;
  bool pads_ring = false;  ///< Whether those rows are instead x[k-1] = x[k+1]; see PeriodicPadding
};

template <class V, int M>
struct Column {
  V at[M];
};

/// Zeroes a of a system's first row and c of its last, and makes identity rows of those past its end.
template <class V, int M>
TRISPIKE_INLINE void pad(Rows<V, M>& rows, const MaskOf<V>& opens_system) {
  using Count = CountOf<V>;
  const V zero = constant<V>(0);
  rows.a[0] = select(opens_system, zero, rows.a[0]);
  rows.c[M - 1] = select(Count(M) < rows.count, rows.c[M - 1], zero);
  if (!any(rows.count < Count(M))) return;
  TRISPIKE_UNROLL
  for (int k = 0; k < M; ++k) {
    rows.a[k] = select(Count(k) < rows.count, rows.a[k], zero);
    rows.b[k] = select(Count(k) < rows.count, rows.b[k], constant<V>(1));
    rows.c[k] = select(Count(k + 1) < rows.count, rows.c[k], zero);
  }
}

template <class V, int M>
TRISPIKE_INLINE void pad(Column<V, M>& f, const CountOf<V>& count) {
  if (!any(count < CountOf<V>(M))) return;
  TRISPIKE_UNROLL
  for (int k = 0; k < M; ++k) f.at[k] = select(CountOf<V>(k) < count, f.at[k], constant<V>(0));
}

/// Sets entries[index], or does nothing if the index is out of range.
template <class V, int M>
TRISPIKE_INLINE void set_entry(V (&entries)[M], const CountOf<V>& index, int value) {
  TRISPIKE_UNROLL
  for (int k = 0; k < M; ++k) entries[k] = select(equals(index, k), constant<V>(value), entries[k]);
}

/// The factor on f and x of a system that is Flag::ScaledDown. Scaling by it is exact, and leaves room
/// for the intermediate values of any system that is not singular to working precision.
template <class V>
inline constexpr auto scale_down_factor = Limits<V>::eps* Limits<V>::eps;

/// The exponent bits of the row's size, |a| + |b| + |c|.
template <class V, int M>
TRISPIKE_INLINE auto exponent_of_row(const Rows<V, M>& rows, int k) {
  return exponent_bits(magnitude(rows.a[k]) + magnitude(rows.c[k]) + magnitude(rows.b[k]));
}

template <class V, int M>
TRISPIKE_INLINE MaskOf<V> is_dominant(const Rows<V, M>& rows, int k) {
  if constexpr (ComplexNumber<V>) {
    return RealOf<V>(2) * add_square(rows.a[k], square(rows.c[k])) <= square(rows.b[k]);
  } else {
    return magnitude(rows.a[k]) + magnitude(rows.c[k]) <= magnitude(rows.b[k]);
  }
}

/// Whether scaled rows are diagonally dominant. Then every pivot passes as 1x1, and |w| + |v| <= 1.
template <class V, int M>
TRISPIKE_INLINE MaskOf<V> is_dominant(const Rows<V, M>& rows) {
  MaskOf<V> dominant(true);
  TRISPIKE_UNROLL
  for (int k = 0; k < M; ++k) dominant = dominant && is_dominant(rows, k);
  return dominant;
}

/// A scaled row whose sum is no larger than this sums to zero but for rounding.
template <class V>
inline constexpr auto least_row_sum = 16 * Limits<V>::eps;

/// Flag::NonzeroRowSum, for scaled rows. In most matrices the first row settles it.
template <class V, int M>
TRISPIKE_INLINE FlagsOf<V> row_sum_flag(const Rows<V, M>& rows) {
  const auto has_sum = [&](int k) {
    return magnitude(V(rows.a[k] + rows.b[k] + rows.c[k])) > RealOf<V>(least_row_sum<V>) &&
           CountOf<V>(k) < rows.count;
  };
  MaskOf<V> found = has_sum(0);
  if (!all(found)) {
    TRISPIKE_UNROLL
    for (int k = 1; k < M; ++k) found = found || has_sum(k);
  }
  return flag_if(found, Flag::NonzeroRowSum);
}

/// Brings every row's size into [2, 4). Pivots then compare like with like, a rotation spreads no row's
/// rounding over a much smaller one, no product overflows, and what underflows is negligible.
template <class V, int M>
class RowScales {
  using R = RealOf<V>;
  using Mask = MaskOf<V>;
  using Flags = FlagsOf<V>;

 public:
  TRISPIKE_INLINE Flags scale_matrix(Rows<V, M>& rows) {
    auto lowest = exponent_of_row(rows, 0);
    auto highest = lowest;
    TRISPIKE_UNROLL
    for (int k = 0; k < M; ++k) {
      const auto exponent = exponent_of_row(rows, k);
      scale_[k] = scale_for(exponent, R(0));
      lowest = smaller(lowest, exponent);
      highest = larger(highest, exponent);
    }
    any_extreme_ = any(scale_for(lowest, R(0)) > R(Limits<V>::max) || scale_for(highest, R(0)) <= R(0));
    const Flags flags = any_extreme_ ? prepare_extreme_rows(rows) : Flags(0);
    TRISPIKE_UNROLL
    for (int k = 0; k < M; ++k) multiply_row(rows, k, scale_[k]);
    return flags;
  }

  /// Scales f as its rows were scaled. The result has Flag::ScaledDown if f is so large that x
  /// may be near overflow.
  TRISPIKE_INLINE Flags scale_column(Column<V, M>& f, const Mask& scaled_down) const {
    Flags flags(0);
    if (any(scaled_down) || any_extreme_) {
      R check(0);
      const R unit = select(scaled_down, R(scale_down_factor<V>), R(1));
      TRISPIKE_UNROLL
      for (int k = 0; k < M; ++k) {
        check = check_finite(f.at[k], check);
        f.at[k] = times(select(scale_[k] < R(0), unit * R(lift), unit), f.at[k]);
      }
      flags = flag_if(saw_nonfinite(check), Flag::NonFiniteRhs);
    }
    R total(0);
    TRISPIKE_UNROLL
    for (int k = 0; k < M; ++k) {
      f.at[k] = times(scale_[k], f.at[k]);
      total = total + magnitude(f.at[k]);
    }
    return flags | rhs_size_flag(total) |
           flag_if(!(total <= R(Limits<V>::max * scale_down_factor<V>)), Flag::ScaledDown);
  }

 private:
  /// Makes a subnormal number normal.
  static constexpr auto lift = 1 / Limits<V>::eps;

  TRISPIKE_INLINE static void multiply_row(Rows<V, M>& rows, int k, const R& factor) {
    rows.a[k] = times(factor, rows.a[k]);
    rows.b[k] = times(factor, rows.b[k]);
    rows.c[k] = times(factor, rows.c[k]);
  }

  /// A subnormal row's scale would overflow, so the row is first multiplied by `lift`, and a negative scale
  /// records that. If the size of a finite row overflows, it gets the least normal scale, which brings each
  /// entry below 4.
  TRISPIKE_INLINE Flags prepare_extreme_rows(Rows<V, M>& rows) {
    R check(0);
    TRISPIKE_UNROLL
    for (int k = 0; k < M; ++k) {
      check = check_finite(rows.a[k], check_finite(rows.b[k], check_finite(rows.c[k], check)));
      const Mask subnormal = scale_[k] > R(Limits<V>::max);
      multiply_row(rows, k, select(subnormal, R(lift), R(1)));
      const R scale = scale_for(exponent_of_row(rows, k), R(0));
      const Mask zero_row = scale > R(Limits<V>::max);
      scale_[k] = select(zero_row, R(1), select(subnormal, -scale, scale));
      scale_[k] = select(scale <= R(0), R(Limits<V>::min), scale_[k]);
    }
    return flag_if(saw_nonfinite(check), Flag::NonFiniteMatrix);
  }

  R scale_[M];
  bool any_extreme_;
};

}  // namespace trispike::detail
