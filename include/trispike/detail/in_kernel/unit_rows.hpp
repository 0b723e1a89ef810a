// The algebra of the overwriting calls, on rows with a unit diagonal. Cyclic reduction runs it both on rows
// in memory and on rows in a warp's registers, with the same bits.
#pragma once

#include <trispike/detail/algebra/thomas.hpp>
#include <trispike/status.hpp>

namespace trispike::detail {

template <class Scalar>
TRISPIKE_INLINE bool is_finite_entry(const Scalar& value) {
  return !saw_nonfinite(check_finite(value, RealOf<Scalar>(0)));
}

template <class Scalar>
TRISPIKE_INLINE Status status_of_pivot(const Scalar& pivot, bool stable) {
  return stable && magnitude(pivot) > 0 ? Status::Ok : Status::NeedsPivoting;
}

/// Rounding leaves a singular matrix with a condition number of about 1 / eps, whatever its length.
template <class R>
TRISPIKE_INLINE Status status_of_condition(R condition) {
  return condition <= 1 / (16 * Limits<R>::eps) ? Status::Ok : Status::NearlySingular;
}

/// A row of cyclic reduction. It is a linear combination of the original rows, and `mark` is the
/// 1-norm of the weights, which is large if the matrix is ill-conditioned. If the row has failed,
/// `mark` is its status, negated.
template <class Scalar>
struct MarkedRow {
  using R = RealOf<Scalar>;

  Scalar a, c;
  R mark;

  /// The reduction is stable while all rows stay dominant.
  TRISPIKE_INLINE static MarkedRow of(const Scalar& a, const Scalar& c, const Scalar& pivot, R condition,
                                      Status earlier) {
    const Status status =
        Kokkos::max(earlier, status_of_pivot(pivot, magnitude(a) + magnitude(c) <= dominance_limit<Scalar>));
    return {a, c, status == Status::Ok ? condition : -R(static_cast<int>(status))};
  }

  TRISPIKE_INLINE static Status failure_in(R mark) {
    return mark < 0 ? static_cast<Status>(static_cast<int>(-Kokkos::bit_cast<PlainOf<R>>(mark))) : Status::Ok;
  }
  TRISPIKE_INLINE static Status status_of(R mark) {
    return mark < 0 ? failure_in(mark) : status_of_condition(mark);
  }
};

/// A row divided by its diagonal entry. The division is a product with two powers of two and a moderate
/// number, so it works at any scale.
template <class Scalar>
struct UnitRow {
  using R = RealOf<Scalar>;

  Scalar a, c;
  R lift, scale;
  Scalar inverse;
  Status status;

  TRISPIKE_INLINE static UnitRow of(const Scalar& a, const Scalar& b, const Scalar& c) {
    UnitRow row;
    row.status = saw_nonfinite(check_finite(a, check_finite(b, check_finite(c, R(0)))))
                     ? Status::NonFiniteInput
                     : Status::Ok;
    row.lift = exponent_bits(b) == 0 ? 1 / Limits<R>::eps : 1;
    const Scalar lifted = times(row.lift, b);
    row.scale = scale_for(exponent_bits(lifted), R(0));
    row.inverse = reciprocal(times(row.scale, lifted));
    row.a = row.divide(a);
    row.c = row.divide(c);
    if (!(magnitude(b) > 0)) row.status = Kokkos::max(row.status, Status::NeedsPivoting);
    return row;
  }

  TRISPIKE_INLINE Scalar divide(const Scalar& value) const {
    return times(times(R(4), inverse), times(scale * R(0.25), times(lift, value)));
  }
  TRISPIKE_INLINE MarkedRow<Scalar> marked() const {
    return MarkedRow<Scalar>::of(a, c, Scalar(1), R(1), status);
  }
};

/// Row i of a system, in the round that couples it to rows i - stride and i + stride.
struct RowPlace {
  int i, stride, rows;

  /// Whether the system has the row this many strides away.
  TRISPIKE_INLINE bool has(int strides) const {
    return strides < 0 ? i + strides * stride >= 0 : i + strides * stride < rows;
  }
};

// In the steps below, `near` has a(k), c(k), mark(k) and x(k) for the row k strides away. They read only the
// entries that lie in the system.

/// Three such rows in registers.
template <class Scalar>
struct HeldRows {
  MarkedRow<Scalar> rows[3];
  Scalar xs[3];

  TRISPIKE_INLINE Scalar a(int k) const { return rows[k + 1].a; }
  TRISPIKE_INLINE Scalar c(int k) const { return rows[k + 1].c; }
  TRISPIKE_INLINE RealOf<Scalar> mark(int k) const { return rows[k + 1].mark; }
  TRISPIKE_INLINE Scalar x(int k) const { return xs[k + 1]; }
};

/// A row's entries on the two unknowns that a round removes from it, and its pivot after that.
template <class Scalar>
struct ReducedRow {
  using R = RealOf<Scalar>;

  Scalar a, c, pivot, inverse;

  template <class Near>
  TRISPIKE_INLINE static ReducedRow of(const Near& near, RowPlace place) {
    const Scalar a = near.a(0), c = place.has(1) ? near.c(0) : Scalar(0);
    const Scalar pivot =
        mul_add(-c, place.has(1) ? near.a(1) : Scalar(0), mul_add(-a, near.c(-1), Scalar(1)));
    return {a, c, pivot, reciprocal(pivot)};
  }

  template <class Near>
  TRISPIKE_INLINE Scalar rhs(const Near& near, RowPlace place) const {
    const Scalar f = mul_add(-a, near.x(-1), near.x(0));
    return times(inverse, place.has(1) ? mul_add(-c, near.x(1), f) : f);
  }

  template <class Near>
  TRISPIKE_INLINE MarkedRow<Scalar> marked(const Near& near, RowPlace place) const {
    const Scalar low = place.i > place.stride ? times(inverse, times(-a, near.a(-1))) : Scalar(0);
    const Scalar high =
        place.i + place.stride + 1 < place.rows ? times(inverse, times(-c, near.c(1))) : Scalar(0);
    const R own = near.mark(0), of_above = place.has(1) ? near.mark(1) : R(0);
    const R condition = mul_add(moderate_modulus(c), magnitude(of_above),
                                mul_add(moderate_modulus(a), magnitude(near.mark(-1)), own));
    return MarkedRow<Scalar>::of(low, high, pivot, condition * moderate_modulus(inverse),
                                 MarkedRow<Scalar>::failure_in(own));
  }
};

/// A row whose neighbours are known.
template <class Scalar>
struct SolvedRow {
  Scalar a, c;
  Status status;

  template <class Near>
  TRISPIKE_INLINE static SolvedRow of(const Near& near, RowPlace place) {
    return {place.has(-1) ? near.a(0) : Scalar(0), place.has(1) ? near.c(0) : Scalar(0),
            MarkedRow<Scalar>::status_of(near.mark(0))};
  }

  template <class Near>
  TRISPIKE_INLINE Scalar unknown(const Near& near, RowPlace place) const {
    Scalar x = near.x(0);
    if (place.has(-1)) x = mul_add(-a, near.x(-1), x);
    if (place.has(1)) x = mul_add(-c, near.x(1), x);
    return x;
  }
};

/// The status that a row gives its column.
template <class Scalar>
TRISPIKE_INLINE Status status_of_unknown(Status of_row, const Scalar& x) {
  return Kokkos::max(of_row, is_finite_entry(x) ? Status::Ok : Status::Overflow);
}

}  // namespace trispike::detail
