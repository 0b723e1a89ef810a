// A plan's type may be deduced in one place, and named in another. nvcc writes it for the host compiler as it
// was first spelled, so that spelling must be valid in a user's template too.
#include <trispike/factorisation.hpp>
#include <trispike/plan.hpp>

namespace {

using Exec = Kokkos::DefaultExecutionSpace;
using Vector = Kokkos::View<double*>;

[[maybe_unused]] void deduce(const Vector& x) {
  const trispike::Plan plan(Exec(), trispike::tridiagonal(x, x, x), x);
  const trispike::Factorisation factors(Exec(), trispike::tridiagonal(x, x, x), x);
}

template <bool Factored>
auto name_in_a_template(const Vector& x) {
  using Solver =
      std::conditional_t<Factored, trispike::Factorisation<Exec, double>, trispike::Plan<Exec, double>>;
  return [=] { return Solver(Exec(), trispike::tridiagonal(x, x, x), x); }();
}

static_assert(std::is_same_v<decltype(name_in_a_template<false>({})), trispike::Plan<Exec, double>>);
static_assert(std::is_same_v<decltype(name_in_a_template<true>({})), trispike::Factorisation<Exec, double>>);

}  // namespace
