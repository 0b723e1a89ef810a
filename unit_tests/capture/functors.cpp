#include "functors.hpp"

namespace capture {

void solve_with_a_functor(const Exec& exec, const Plan& plan, const Vector& x) {
  plan.solve(exec, trispike::periodic(-2, Six{}, -2), x);
}

#if TRISPIKE_HAS_WIDE
void solve_bands_with_a_functor(const Exec& exec, const Plan& plan, const Vector& x) {
  plan.solve(exec, periodic(trispike::pentadiagonal(-1, -1, Six{}, -1, -1)), x);
}
#endif

}  // namespace capture
