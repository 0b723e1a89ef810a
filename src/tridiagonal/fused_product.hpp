// A GPU's lean stage for whole systems whose right-hand side is a product, for one scalar type,
// TRISPIKE_SCALAR. The build compiles this file once for each.
#pragma once

#include "product_kernel.hpp"
#include "spaces.hpp"

namespace trispike::detail {

template <class Exec, class Scalar>
bool FusedProduct<Exec, Scalar>::enqueue(const Exec& exec, const Problem<Scalar>& problem,
                                         const Sources<Scalar>& sources, const Stencil<Scalar>& multiplier,
                                         const Leftovers& leftovers) {
  return launch_product(exec, problem, sources, multiplier, leftovers);
}

#define TRISPIKE_INSTANTIATE(Exec) template struct FusedProduct<Exec, TRISPIKE_SCALAR>;
TRISPIKE_FOR_DEVICE_SPACE(TRISPIKE_INSTANTIATE)

}  // namespace trispike::detail
