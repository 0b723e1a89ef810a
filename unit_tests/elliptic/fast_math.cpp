// With WITH_REFUSED_CALLS, must not compile under -ffast-math. The one error comes from first_call, not from
// the #include.
#include <trispike/elliptic.hpp>

template <class Real>
Real first_call(Real k) {
  return trispike::comp_ellint_3(k, k) + trispike::comp_ellint_1(k) +
         trispike::current_loop_field(1, 1, k, k).axial;
}

#ifdef WITH_REFUSED_CALLS
template double first_call(double);
#endif
