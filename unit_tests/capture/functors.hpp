// Solves whose kernels are compiled in a file that neither makes a plan nor launches anything else.
#pragma once

#include <trispike/plan.hpp>

namespace capture {

using Exec = Kokkos::DefaultExecutionSpace;
using Plan = trispike::Plan<Exec, double>;
using Vector = Kokkos::View<double*>;

struct Six {
  KOKKOS_FUNCTION double operator()(std::int64_t /*row*/, std::int64_t /*system*/) const { return 6; }
};

/// The ring (-2, 6, -2)
void solve_with_a_functor(const Exec& exec, const Plan& plan, const Vector& x);

/// The ring (-1, -1, 6, -1, -1)
void solve_bands_with_a_functor(const Exec& exec, const Plan& plan, const Vector& x);

}  // namespace capture
