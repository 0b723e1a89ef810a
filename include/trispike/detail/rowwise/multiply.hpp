// The kernels that multiply a tridiagonal matrix and a vector.
#pragma once

#include <trispike/detail/arguments/indexing.hpp>
#include <trispike/detail/core/stencil.hpp>
#include <trispike/detail/form/compiled_functors.hpp>
#include <trispike/detail/rowwise/matrix_strips.hpp>

namespace trispike::detail {

template <class Exec, class Scalar, class AnyFunctors>
void multiply_rows(const Exec& exec, const Systems& systems, bool rows_fastest,
                   const Form<Scalar, AnyFunctors>& form, const Strided<const Scalar>& x,
                   const Strided<Scalar>& y) {
  static const std::string label = "trispike::multiply";
  for_each_row_bundle(
      label, exec, systems, rows_fastest, KOKKOS_LAMBDA(const BundleOf<Exec>& bundle) {
        const auto own_y = bundle.entries_of(y);
        const bool is_diffusion = form.is_diffusion();
        for_each_matrix_row<true>(
            form, bundle, x,
            [&](Index i, int lane, const Row<Scalar>& row, const Row<Scalar>& unknowns, bool /*is_pinned*/)
                TRISPIKE_INLINE_LAMBDA { own_y(i, lane) = product_of(row, unknowns, is_diffusion); });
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
