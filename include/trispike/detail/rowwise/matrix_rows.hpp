// A matrix's rows one at a time, and their products with a vector.
#pragma once

#include <trispike/detail/arguments/indexing.hpp>
#include <trispike/detail/backend/row_loop.hpp>
#include <trispike/detail/core/stencil.hpp>
#include <trispike/detail/form/compiled_functors.hpp>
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
  using R = RealOf<Scalar>;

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

  TRISPIKE_INLINE Scalar product(const Row<Scalar>& row, const Row<Scalar>& x) const {
    if (form_.is_diffusion()) return row.b * x.b + (row.a * (x.b - x.a) + row.c * (x.b - x.c));
    return mul_add(row.b, x.b, mul_add(row.a, x.a, times(row.c, x.c)));
  }

  /// The moduli of the row's entries, times a factor.
  TRISPIKE_INLINE Row<R> moduli(const Row<Scalar>& row, R factor) const {
    const R a = modulus(times(factor, row.a)), b = modulus(times(factor, row.b)),
            c = modulus(times(factor, row.c));
    return {a, form_.is_diffusion() ? a + b + c : b, c};
  }

 private:
  const Form<Scalar, AnyFunctors>& form_;
  const RowRange& range_;
  SystemOffsets place_;
  Scalar shift_;
  Index pinned_;
};

template <class Exec, class Scalar, class AnyFunctors>
void multiply_rows(const Exec& exec, const Systems& systems, bool rows_fastest,
                   const Form<Scalar, AnyFunctors>& form, const Strided<const Scalar>& x,
                   const Strided<Scalar>& y) {
  static const std::string label = "trispike::multiply";
  for_each_row_range(
      label, exec, systems, rows_fastest, KOKKOS_LAMBDA(const RowRange& range) {
        const MatrixRows<Scalar, AnyFunctors> rows(form, range);
        for (Index i = range.first; i < range.end; i += range.step)
          range.at(y, i) = rows.product(rows.row(i), rows.unknowns(x, i));
      });
}

/// multiply_rows() as the library has compiled it.
template <class Exec, class Scalar>
struct CompiledProduct {
  static void enqueue(const Exec& exec, const Systems& systems, bool rows_fastest,
                      const Form<Scalar, CompiledFunctors<Exec, Scalar>>& form,
                      const Strided<const Scalar>& x, const Strided<Scalar>& y);
  /// A faster kernel, for a stencil without a pin.
  static void enqueue(const Exec& exec, const Systems& systems, bool rows_fastest,
                      const Stencil<Scalar>& stencil, const Strided<const Scalar>& x,
                      const Strided<Scalar>& y);
};

}  // namespace trispike::detail
