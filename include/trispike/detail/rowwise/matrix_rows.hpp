// A matrix's rows one at a time, and their products with a vector.
#pragma once

#include <trispike/detail/backend/row_loop.hpp>
#include <trispike/detail/form/form.hpp>

namespace trispike::detail {

/// |z|, without overflow or underflow on the way.
template <class Scalar>
TRISPIKE_INLINE RealOf<Scalar> modulus(const Scalar& z) {
  return Kokkos::abs(z);
}

/// The rows of one system.
template <class Scalar, class AnyFunctors>
class MatrixRows {
 public:
  TRISPIKE_INLINE MatrixRows(const Form<Scalar, AnyFunctors>& form, const RowRange& range)
      : form_(form),
        range_(range),
        place_(form.place_of(range.system, range.number, range.length, range.begin)),
        shift_(form.shift_of(range.system)),
        pinned_(form.pinned_row(range.number, range.begin)) {}

  TRISPIKE_INLINE bool is_pinned(Index i) const { return i == pinned_; }

  /// The pinned row is x[i] = 0.
  TRISPIKE_INLINE Row<Scalar> row(Index i) const {
    return is_pinned(i) ? Row<Scalar>{Scalar(0), Scalar(1), Scalar(0)} : form_.row(place_, shift_, i);
  }

  /// The unknowns that row i holds, and zero for those that it lacks.
  TRISPIKE_INLINE Row<Scalar> unknowns(const Strided<const Scalar>& x, Index i) const {
    const Index last = place_.length - 1;
    const bool ring = form_.is_periodic(), free = !is_pinned(i) && !form_.is(Trait::Diagonal);
    return {free && (i > 0 || ring) ? range_.at(x, i > 0 ? i - 1 : last) : Scalar(0), range_.at(x, i),
            free && (i < last || ring) ? range_.at(x, i < last ? i + 1 : 0) : Scalar(0)};
  }

 private:
  const Form<Scalar, AnyFunctors>& form_;
  const RowRange& range_;
  SystemOffsets place_;
  Scalar shift_;
  Index pinned_;
};

template <class Scalar>
TRISPIKE_INLINE Scalar product_of(const Row<Scalar>& row, const Row<Scalar>& x, bool is_diffusion) {
  if (is_diffusion)
    return mul_add(row.b, x.b, mul_add(row.a, Scalar(x.b - x.a), times(row.c, Scalar(x.b - x.c))));
  return mul_add(row.b, x.b, mul_add(row.a, x.a, times(row.c, x.c)));
}

/// The moduli of the row's entries, times a factor.
template <class Scalar, class R>
TRISPIKE_INLINE Row<R> moduli_of(const Row<Scalar>& row, R factor, bool is_diffusion) {
  const R a = modulus(times(factor, row.a)), b = modulus(times(factor, row.b)),
          c = modulus(times(factor, row.c));
  return {a, is_diffusion ? a + b + c : b, c};
}

}  // namespace trispike::detail
