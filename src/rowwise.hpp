// The kernels of Analysis and multiply for one scalar type, TRISPIKE_SCALAR. The build compiles this file
// once for each.
#pragma once

#include <trispike/detail/analysis/analyst.hpp>
#include <trispike/detail/rowwise/multiply.hpp>

#include "spaces.hpp"
#include "stencil_product.hpp"

namespace trispike::detail {

template <class Exec, class Scalar>
void CompiledProduct<Exec, Scalar>::enqueue(const Exec& exec, const Systems& systems, bool rows_fastest,
                                            const Form<Scalar, CompiledFunctors<Exec, Scalar>>& form,
                                            const Strided<const Scalar>& x, const Strided<Scalar>& y) {
  multiply_rows(exec, systems, rows_fastest, form, x, y);
}

template <class Exec, class Scalar>
void CompiledProduct<Exec, Scalar>::enqueue(const Exec& exec, const Systems& systems, bool rows_fastest,
                                            const Stencil<Scalar>& stencil, const Strided<const Scalar>& x,
                                            const Strided<Scalar>& y) {
  multiply_by_stencil<1>(exec, systems, rows_fastest, stencil, x, y);
}

template <class Exec, class Scalar>
Analyst<TridiagonalSubject<Exec, Scalar, CompiledFunctors<Exec, Scalar>>> analyst_of(
    const CompiledAnalyst<Exec, Scalar>& call) {
  return {{call.exec, call.state, call.matrix, call.functors}};
}

template <class Exec, class Scalar>
void CompiledAnalyst<Exec, Scalar>::estimate_condition(bool one_norm) const {
  analyst_of(*this).estimate_condition(one_norm);
}

template <class Exec, class Scalar>
void CompiledAnalyst<Exec, Scalar>::solve(const Operand& f, const Operand& x) const {
  analyst_of(*this).solve(f, x);
}

template <class Exec, class Scalar>
void CompiledAnalyst<Exec, Scalar>::refine(const Operand& f, const Operand& x, int steps,
                                           bool with_status) const {
  analyst_of(*this).refine(f, x, steps, with_status);
}

#define TRISPIKE_INSTANTIATE(Exec)                        \
  template struct CompiledProduct<Exec, TRISPIKE_SCALAR>; \
  template struct CompiledAnalyst<Exec, TRISPIKE_SCALAR>;
TRISPIKE_FOR_DEVICE_SPACE(TRISPIKE_INSTANTIATE)
TRISPIKE_FOR_HOST_SPACES(TRISPIKE_INSTANTIATE)

}  // namespace trispike::detail
