// A Givens rotation of two equations.
#pragma once

#include <trispike/detail/algebra/guard.hpp>

namespace trispike::detail {

/// Takes the column (p, q) of an upper and a lower equation to (length, 0). The equation that keeps the
/// unknown is `kept = c* upper + s* lower`, and the equation that loses it is `rest = c lower - s upper`.
///
/// (c, s) = (p, q) r. Any r removes the unknown exactly, and an r that is a little off only scales both
/// equations a little; so a rough root will do, provided that the length is taken as (|p|^2 + |q|^2) r. C and
/// S are each V or, where the entry is an earlier rotation's length, real.
template <class C, class S>
struct Rotation {
  C c;
  S s;

  template <class V>
  TRISPIKE_INLINE V kept(const V& upper, const V& lower) const {
    return mul_add(conjugate(s), lower, kept_of_upper(upper));
  }
  template <class V>
  TRISPIKE_INLINE V rest(const V& upper, const V& lower) const {
    return mul_add(c, lower, rest_of_upper(upper));
  }

  // For a column in which one equation has no entry.
  template <class V>
  TRISPIKE_INLINE V kept_of_upper(const V& upper) const {
    return times(conjugate(c), upper);
  }
  template <class V>
  TRISPIKE_INLINE V kept_of_lower(const V& lower) const {
    return times(conjugate(s), lower);
  }
  template <class V>
  TRISPIKE_INLINE V rest_of_upper(const V& upper) const {
    return times(S(-s), upper);
  }
  template <class V>
  TRISPIKE_INLINE V rest_of_lower(const V& lower) const {
    return times(c, lower);
  }

  /// The rotation with c and s multiplied by a factor, so that its kept() gives a scaled equation.
  TRISPIKE_INLINE Rotation scaled(const RealOf<C>& factor) const {
    return {times(factor, c), times(factor, s)};
  }
};

/// The rotation of (p, q), where p is nonzero() or an earlier length; so no length is zero.
template <class C, class S>
TRISPIKE_INLINE Rotation<C, S> rotation_of(const C& p, const S& q, RealOf<C>& length) {
  const RealOf<C> sum = add_square(q, square(p));
  const RealOf<C> root = rough_rsqrt(sum);
  length = sum * root;
  return {times(root, p), times(root, q)};
}

/// Checks the pivots of a QR factorisation of scaled rows. For each pivot r there is a vector z with
/// `|z| >= 1` and `|A z| <= r`, so a small pivot proves that the matrix is ill-conditioned.
template <class R>
class PivotCheck {
 public:
  TRISPIKE_INLINE explicit PivotCheck(const GuardOf<R>& guard) : least_(guard.least_rotated_pivot) {}

  TRISPIKE_INLINE void see(const R& pivot) {
    small_ = small_ || pivot < least_;
    zero_ = zero_ || pivot < R(64 * Limits<R>::negligible);
  }
  TRISPIKE_INLINE FlagsOf<R> flags() const {
    return flag_if(small_, Flag::SmallPivot) | flag_if(zero_, Flag::ZeroPivot);
  }

 private:
  R least_;
  MaskOf<R> small_{false}, zero_{false};
};

}  // namespace trispike::detail
